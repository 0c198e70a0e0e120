//! One secret as a regular expression. Encoders disagree on which characters they escape, so instead of listing
//! whole encoded forms, each character may appear in any of its escaped forms.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use regex::{Regex, RegexBuilder, escape};

/// Below this many characters a secret turns up by chance inside other words and in encoded data.
pub const MIN_SUBSTRING_CHARS: usize = 6;
/// Above this many characters a secret is a machine's key, which is matched as written and in base64 and hex.
const MAX_ESCAPED_CHARS: usize = 1024;
/// A secret of this many characters is unlikely to be an ordinary word.
const DISTINCTIVE_CHARS: usize = 14;
/// The same for one that has digits or punctuation.
const DISTINCTIVE_MIXED_CHARS: usize = 8;

pub struct Pattern {
    secret: String,
    regex: Regex,
    short: bool,
    pub distinctive: bool,
}

impl Pattern {
    pub fn new(secret: &str) -> Self {
        let length = secret.chars().count();
        let short = length < MIN_SUBSTRING_CHARS;
        // Style sheets and host names change case. An ordinary word is matched in its own case only, or the secret
        // `password` would mask every "Password" label.
        let distinctive = length >= DISTINCTIVE_CHARS
            || (length >= DISTINCTIVE_MIXED_CHARS && !secret.chars().all(char::is_alphabetic));
        let plain = if length > MAX_ESCAPED_CHARS { escape(secret) } else { any_escaping(secret) };
        let mut forms = vec![if distinctive { format!("(?i:{plain})") } else { plain }];
        if !short {
            forms.extend((0..3).map(|shift| base64(secret.as_bytes(), shift)));
            forms.push(format!("(?i:{})", secret.bytes().map(|byte| format!("{byte:02x}")).collect::<String>()));
        }
        let regex = RegexBuilder::new(&forms.join("|")).size_limit(usize::MAX).build();
        Self { secret: secret.to_owned(), regex: regex.expect("every character is escaped"), short, distinctive }
    }

    pub fn is_for(&self, secret: &str) -> bool {
        self.secret == secret
    }

    pub fn find(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.regex.find_iter(text).map(|found| found.range()).filter(move |range| !self.short || is_word(text, range))
    }
}

fn is_word(text: &str, range: &Range<usize>) -> bool {
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let after_escape = matches!(before.as_bytes(), [.., b'%', _, _] | [.., b'\\', _]);
    (after_escape || !before.ends_with(char::is_alphanumeric)) && !after.starts_with(char::is_alphanumeric)
}

fn any_escaping(secret: &str) -> String {
    let words = secret.split_whitespace().map(|word| word.chars().map(escapes_of).collect::<String>());
    words.collect::<Vec<_>>().join(&format!(r"(?:\s|\+|%2[bB]|\\+t|%09|&nbsp;|{})+", escapes_of(' ')))
}

fn escapes_of(character: char) -> String {
    let code = u32::from(character);
    let literal = escape(character.encode_utf8(&mut [0; 4]));
    let percent: String = character.to_string().bytes().map(|byte| format!("%(?:25)*{byte:02x}")).collect();
    let utf16: String = character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let entity = match character {
        '&' => "|&amp;(?:amp;)*",
        '<' => "|&lt;",
        '>' => "|&gt;",
        '"' => "|&quot;|\"\"",
        '\'' => "|&apos;",
        _ => "",
    };
    let escaped = format!(r"{percent}|{utf16}|\\+x{code:02x}|\\+u\{{{code:x}\}}|&#0*{code};|&#x0*{code:x};{entity}");
    // JSON, scripts and Markdown put a backslash before punctuation.
    let backslashes = if character.is_ascii_punctuation() { r"(?:\\|%5[cC])*" } else { "" };
    format!("(?:{backslashes}(?:(?i:{escaped})|{literal}))")
}

/// The base64 digits that depend on `secret` alone, when it starts `shift` bytes into a group of three.
fn base64(secret: &[u8], shift: usize) -> String {
    let bytes = [&[0; 2][..shift], secret].concat();
    let digits = STANDARD_NO_PAD.encode(&bytes);
    let own = &digits[(shift * 8).div_ceil(6)..bytes.len() * 8 / 6];
    own.replace('+', r"(?:[+\- ]|%2[bB])").replace('/', r"(?:[/_]|\\/|%2[fF])")
}
