//! Comparing texts as `expect` does: letter case counts and layout does not, and no word or number is cut in two.

use std::ops::Range;

use super::model::{Line, Part, View, join};
use super::text::is_word_char;

/// What may stand between the digits of one number or time.
const NUMBER_JOINERS: [char; 3] = ['.', ',', ':'];

pub(crate) const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// Spaces, line breaks and the bars between cells, all of which a change of style can add or take away.
fn is_layout(c: char) -> bool {
    c.is_whitespace() || c == '|'
}

/// Whether `before` and `after` meet in the middle of a word or a number.
fn meet_within_word(before: &str, after: &str) -> bool {
    let ends_in_digit = |text: &str| text.ends_with(char::is_numeric);
    let starts_with_digit = |text: &str| text.starts_with(char::is_numeric);
    (before.ends_with(is_word_char) && after.starts_with(is_word_char))
        || (ends_in_digit(before) && after.strip_prefix(NUMBER_JOINERS).is_some_and(starts_with_digit))
        || (starts_with_digit(after) && before.strip_suffix(NUMBER_JOINERS).is_some_and(ends_in_digit))
}

/// Whether `after` starts with an amount that a minus sign at the end of `before` makes negative.
fn is_negated(before: &str, after: &str) -> bool {
    let has_sign = before.strip_suffix(['-', '−']).is_some_and(|rest| !rest.ends_with(is_word_char));
    has_sign && after.trim_start_matches(CURRENCY_SIGNS).starts_with(char::is_numeric)
}

/// Each word, number and other character.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_layout);
        let mut ends = rest.char_indices().map(|(at, c)| at + c.len_utf8());
        let (token, after) = rest.split_at(ends.find(|&end| !meet_within_word(&rest[..end], &rest[end..]))?);
        rest = after;
        Some(match token {
            "‘" | "’" => "'",
            "“" | "”" => "\"",
            other => other,
        })
    })
}

/// Whether a text has nothing to compare.
pub(crate) fn is_blank(text: &str) -> bool {
    text.chars().all(is_layout)
}

/// Whether two texts say the same.
pub(crate) fn is_same_text(a: &str, b: &str) -> bool {
    tokens(a).eq(tokens(b))
}

/// Whether `text` has the words of `phrase`, one after another.
pub(crate) fn has_phrase(text: &str, phrase: &str) -> bool {
    let wanted: Vec<_> = tokens(phrase).collect();
    let starts_at = |(at, _): (usize, &str)| {
        let (before, after) = text.split_at(at);
        !meet_within_word(before, after)
            && !is_negated(before, after)
            && tokens(after).take(wanted.len()).eq(wanted.iter().copied())
    };
    match wanted.first() {
        None => false,
        Some(&"'" | &"\"") => text.match_indices(['\'', '‘', '’', '"', '“', '”']).any(starts_at),
        Some(&first) => text.match_indices(first).any(starts_at),
    }
}

impl Line {
    /// What the page says in this line. What a field holds is not a part of that, since it may only have been typed.
    fn said(&self) -> String {
        join(&self.parts, |part| match part {
            Part::Control(control) if control.is_field() => control.name.as_str().into(),
            other => other.plain(),
        })
    }
}

impl View {
    /// What the page says in these lines.
    pub(crate) fn said_in(&self, lines: Range<usize>) -> String {
        self.lines[lines].iter().map(Line::said).collect::<Vec<_>>().join("\n")
    }

    /// Whether the page says this phrase. Only the lines around its longest word are read, unless that word is common.
    pub(crate) fn has_phrase(&self, phrase: &str) -> bool {
        let longest = tokens(phrase).filter(|token| token.is_ascii()).max_by_key(|token| token.len());
        let lines = self.lines_with(&longest.unwrap_or_default().to_ascii_lowercase());
        // Each word may have a line of its own.
        let reach = tokens(phrase).count();
        if lines.len() * reach > self.lines.len() / 2 {
            return has_phrase(self.index.said.get_or_init(|| self.said_in(0..self.lines.len())), phrase);
        }
        let says_something = |&at: &usize| !is_blank(&self.lines[at].said());
        let around = |at: usize| {
            let first = (0..at).rev().filter(says_something).nth(reach);
            let end = (at + 1..self.lines.len()).filter(says_something).nth(reach);
            first.unwrap_or(0)..end.unwrap_or(self.lines.len())
        };
        lines.into_iter().any(|at| has_phrase(&self.said_in(around(at)), phrase))
    }

    /// The line that has most of a phrase's words, with the next one if the phrase is longer than it.
    pub(crate) fn nearest_to(&self, phrase: &str) -> Option<String> {
        let wanted: Vec<_> = tokens(phrase).collect();
        let likeness = |at: usize| {
            let text = self.lines[at].said();
            let shared = wanted.iter().filter(|word| tokens(&text).any(|own| own.eq_ignore_ascii_case(word)));
            (shared.map(|word| word.len()).sum::<usize>(), std::cmp::Reverse(text.len()))
        };
        let best = (0..self.lines.len()).max_by_key(|&at| likeness(at)).filter(|&at| likeness(at).0 > 0)?;
        let count = if tokens(&self.lines[best].said()).count() < wanted.len() { 2 } else { 1 };
        Some(self.said_in(best..self.lines.len().min(best + count)).replace('\n', " | "))
    }
}

#[test]
fn a_phrase_is_whole_words_and_numbers_in_any_layout() {
    for (text, phrase) in [
        ("Total | $15.00", "Total $15.00"),
        ("Total$15\nDone", "Total | $15"),
        ("You have 5.", "5"),
        ("Pages 1-5", "5"),
        ("It’s “in”", "\"in\""),
        ("注文しました", "注文"),
    ] {
        assert!(has_phrase(text, phrase), "{phrase} is in {text}");
    }
    for text in ["15", "5.99", "1,5", "-5", "12:5", "5th", ""] {
        assert!(!has_phrase(text, "5"), "5 is not in {text}");
    }
    assert!(!has_phrase("Unsaved", "saved") && !has_phrase("Not saved", "Saved") && !has_phrase("a", " | "));
    assert!(is_same_text(" Rope | 1 | 5", "Rope 1\n5") && !is_same_text("Rope 1 5", "Rope 15"));
}
