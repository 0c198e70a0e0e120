//! Filling passages with blocks, and cutting the blocks that fit in none.

use super::blocks::{Block, Kind};

/// Where a text that is too long is cut, the best places first: lines, sentences, words.
const BREAKS: [&[&str]; 3] = [&["\n"], &[". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "、"]];
/// A term, such as a function in a reference, starts a new passage once this part of one is full.
const TERM_BREAK_PART: usize = 3;

pub(super) struct Packer {
    max_chars: usize,
    passages: Vec<String>,
    current: String,
    chars: usize,
}

fn count(text: &str) -> usize {
    text.chars().count()
}

impl Packer {
    pub fn new(max_chars: usize) -> Self {
        Self { max_chars: max_chars.max(1), passages: Vec::new(), current: String::new(), chars: 0 }
    }

    pub fn finish(mut self) -> Vec<String> {
        self.flush();
        self.passages
    }

    pub fn add_block(&mut self, &Block { kind, gap, text }: &Block) {
        let is_term = text.starts_with("**") && text.ends_with("**");
        if is_term && self.chars * TERM_BREAK_PART > self.max_chars {
            self.flush();
        }
        let lines = || text.split('\n').collect::<Vec<_>>();
        match kind {
            _ if count(text) <= self.max_chars => self.add(gap, text),
            Kind::Table => match lines().split_at_checked(2) {
                Some((header, rows)) if !rows.is_empty() => self.add_framed(gap, &(header.join("\n") + "\n"), rows, ""),
                _ => self.add_text(gap, text, &BREAKS),
            },
            Kind::FencedCode => match lines().as_slice() {
                [opening, code @ .., closing] if closing.ends_with(['`', '~']) && !code.is_empty() => {
                    self.add_framed(gap, &format!("{opening}\n"), code, &format!("\n{closing}"));
                }
                _ => self.add_text(gap, text, &BREAKS),
            },
            Kind::Heading | Kind::Text => self.add_text(gap, text, &BREAKS),
        }
    }

    /// Adds a piece that fits in a passage: to this one, or else to the next.
    fn add(&mut self, gap: &str, piece: &str) {
        if self.room_after(gap) < count(piece.trim_end()) {
            self.flush();
        }
        for part in [if self.current.is_empty() { "" } else { gap }, piece] {
            self.current += part;
            self.chars += count(part);
        }
    }

    fn room_after(&self, gap: &str) -> usize {
        if self.current.is_empty() { self.max_chars } else { self.max_chars.saturating_sub(self.chars + count(gap)) }
    }

    fn flush(&mut self) {
        let passage = self.current.trim_end().trim_start_matches('\n');
        if !passage.is_empty() {
            self.passages.push(passage.to_owned());
        }
        self.current.clear();
        self.chars = 0;
    }

    /// Adds lines in runs that each have `head` before them and `tail` after.
    fn add_framed(&mut self, gap: &str, head: &str, mut lines: &[&str], tail: &str) {
        let frame = count(head) + count(tail);
        while let Some((first, rest)) = lines.split_first() {
            let mut chars = frame + count(first);
            if chars > self.max_chars {
                self.flush();
                self.add_text("", first, &BREAKS);
                self.flush();
                lines = rest;
                continue;
            } else if chars > self.room_after(gap) {
                self.flush();
            }
            let room = self.room_after(gap);
            let fits = |line: &&&str| {
                chars += "\n".len() + count(line);
                chars <= room
            };
            let (run, later) = lines.split_at(1 + rest.iter().take_while(fits).count());
            self.add(gap, &format!("{head}{}{tail}", run.join("\n")));
            lines = later;
            if !lines.is_empty() {
                self.flush();
            }
        }
    }

    /// Adds a text of any length, cut at the best of these kinds of break that will do.
    fn add_text(&mut self, mut gap: &str, text: &str, breaks: &[&[&str]]) {
        if count(text.trim_end()) <= self.max_chars {
            return self.add(gap, text);
        }
        let (signs, finer) = breaks.split_first().map_or((None, breaks), |(signs, finer)| (Some(*signs), finer));
        let mut start = 0;
        for (at, character) in text.char_indices() {
            let end = at + character.len_utf8();
            // With no kind of break left, it is cut after any character.
            if end == text.len() || signs.is_none_or(|signs| signs.iter().any(|sign| text[start..end].ends_with(sign)))
            {
                self.add_text(std::mem::take(&mut gap), &text[start..end], finer);
                start = end;
            }
        }
    }
}
