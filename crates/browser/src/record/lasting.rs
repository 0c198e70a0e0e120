//! The parts of a page's text that will be the same in a replay, and may be written down.

use std::sync::LazyLock;

use regex::Regex;

use crate::Tab;
use crate::generated::{GAP, without_generated};
use crate::script::Role;
use crate::view::{Kind, Line, Part, join};

const MAX_PHRASE_BYTES: usize = 160;

/// What the view writes into a line, and the page does not: pictures, marks, an item's number, and escaped text.
static VIEW_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"\((?:image:|options:|progress|drawing:|not loaded|not read)[^)]*\)|~~|[\^_]\{[^}]*\}|\^[^ ]*|‹|\(e[0-9]+\)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A piece of a line as a phrase to expect, if it has words. Punctuation at its ends belonged to what was left out.
pub(super) fn phrase_of(piece: &str) -> Option<&str> {
    let mut phrase = piece.trim_start_matches(|c: char| c.is_whitespace() || "|.,;:)]”·–—".contains(c));
    if phrase.len() > MAX_PHRASE_BYTES {
        let start = &phrase[..phrase.floor_char_boundary(MAX_PHRASE_BYTES)];
        phrase = start.rsplit_once(' ').map_or(start, |(whole_words, _)| whole_words);
    }
    let phrase = phrase.trim_end_matches(|c: char| c.is_whitespace() || "|,;([“#·–—".contains(c));
    let is_progress = phrase.ends_with('…') || phrase.ends_with("...");
    Some(phrase).filter(|phrase| phrase.contains(char::is_alphanumeric) && !is_progress)
}

pub(super) struct Lasting<'a> {
    pub tab: &'a Tab,
    /// What the session has typed.
    pub typed: &'a [String],
    /// The secrets that its steps were given.
    pub secrets: &'a webrain_redact::Redactor,
}

impl Lasting<'_> {
    pub fn without_secrets(&self, text: &str) -> String {
        let text = self.tab.page.passwords.text(text);
        let text = self.secrets.text(&text);
        webrain_redact::global().text(&text).replace(webrain_redact::MASK, GAP)
    }

    /// A text with a gap for all that may differ in a replay, or must not be written down.
    pub fn text(&self, text: &str) -> String {
        without_generated(&VIEW_MARKUP.replace_all(&self.without_secrets(text), GAP), self.typed)
    }

    /// The same for a line, with gaps also where its controls show no text, and for the buttons at its ends.
    pub fn line(&self, line: &Line) -> String {
        let is_content = |part: &Part| match part {
            Part::Control(control) => control.role != Role::Button,
            other => other.has_words(),
        };
        let first = line.parts.iter().position(is_content).unwrap_or_default();
        let end = line.parts.iter().rposition(is_content).map_or(line.parts.len(), |last| last + 1);
        let content = join(&line.parts[first..end], |part| match part {
            Part::Control(control) if control.is_named_by_text => control.name.as_str().into(),
            Part::Control(_) => GAP.into(),
            Part::Text(words) => words.into(),
            Part::CellBorder => "|".into(),
        });
        let gap_if = |is_cut: bool| if is_cut { GAP } else { "" };
        let text = [gap_if(first > 0), &content, gap_if(end < line.parts.len())].concat();
        let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        // The number that a row or an item starts with is its id or its place.
        let after_number = text.trim_start_matches(char::is_numeric);
        let is_numbered = match line.kind {
            Kind::Row => after_number.starts_with(" |"),
            Kind::Item => after_number.starts_with(". "),
            _ => false,
        };
        if is_numbered {
            text = format!("{GAP}{after_number}");
        }
        self.text(&text)
    }
}
