//! Makes an input from a parser's examples by a few random edits.

use std::ops::Range;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::parsers::Parser;

const MAX_BYTES: usize = 64 << 10;

/// Characters of every width, ones whose length changes with their case, and those that quote or separate.
const SPECIAL_CHARACTERS: &[&str] = &[
    "é", "港", "😀", "İ", "ẞ", "\u{212a}", "\u{a0}", "\u{2003}", "\u{200b}", "\u{feff}", "\u{301}", "“", "”", "٣", "²",
    "\0", "\r\n", "\n", "\t", " ", "\"", "'", "\\", "`", "%", "&", "#", "<", ">", "(", ")", "[", "]", "{", "}", "|",
    ",", ";", ":", "=", "-", "*", ".", "/",
];

const NUMBERS: &[&str] =
    &["0", "-1", "999", "65535", "4294967295", "9223372036854775807", "18446744073709551615", "1e308", "NaN", "inf"];

pub fn input(parser: &Parser, random: &mut StdRng) -> Vec<u8> {
    let mut bytes = pick(parser.examples, random).to_vec();
    for _ in 0..1 << random.random_range(0..4) {
        let (place, replacement) = edit(&bytes, parser, random);
        bytes.splice(place, replacement);
        bytes.truncate(MAX_BYTES);
    }
    bytes
}

fn edit(bytes: &[u8], parser: &Parser, random: &mut StdRng) -> (Range<usize>, Vec<u8>) {
    let span = span(bytes, random);
    let before = span.start..span.start;
    match random.random_range(0..100) {
        0..15 => (span, Vec::new()),
        15..35 => (before, pick(SPECIAL_CHARACTERS, random).to_vec()),
        35..45 => (span, pick(SPECIAL_CHARACTERS, random).to_vec()),
        45..75 => (before, example_fragment(parser, random).to_vec()),
        75..87 => {
            let start = (span.start..bytes.len()).find(|&at| bytes[at].is_ascii_digit()).unwrap_or(span.start);
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            (start..start + digits, pick(NUMBERS, random).to_vec())
        }
        87..90 => (span.start..bytes.len(), Vec::new()),
        90..93 => (before, vec![random.random()]),
        93..99 => (before, bytes[span].repeat(random.random_range(1..8))),
        // Long runs find deep recursion, and work that grows faster than its input.
        _ => (before, example_fragment(parser, random).repeat(1 << random.random_range(4..13))),
    }
}

/// A piece of one of the examples: a whole tag, if it starts in one.
fn example_fragment(parser: &Parser, random: &mut StdRng) -> &'static [u8] {
    let example = pick(parser.examples, random);
    let span = span(example, random);
    let start = example[..span.start].iter().rposition(|&byte| byte == b'<');
    let end = example[span.end..].iter().position(|&byte| byte == b'>');
    start.zip(end).map_or(&example[span.clone()], |(start, end)| &example[start..=span.end + end])
}

fn span(bytes: &[u8], random: &mut StdRng) -> Range<usize> {
    let (start, longest) = (random.random_range(0..=bytes.len()), 1 << random.random_range(0..7));
    start..bytes.len().min(start + random.random_range(1..=longest))
}

fn pick(texts: &[&'static str], random: &mut StdRng) -> &'static [u8] {
    texts.choose(random).expect("the list is not empty").as_bytes()
}
