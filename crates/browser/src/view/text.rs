//! Escaping, quoting and normalising a page's text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

/// Alters whatever in page text could pass for our fence or for a ref.
pub(crate) fn escape_fence(text: &str) -> Cow<'_, str> {
    static FENCE_OR_REF: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)<(\s*/\s*page\b|\s*page\s*>)|\[(e\d+)\]").expect("the pattern is valid"));
    if !text.bytes().any(|byte| byte == b'<' || byte == b'[') {
        return text.into();
    }
    FENCE_OR_REF.replace_all(text, |found: &regex::Captures<'_>| match found.get(1) {
        Some(fence) => format!("‹{}", fence.as_str()),
        None => format!("({})", &found[2]),
    })
}

/// Text in double quotes, on one line.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(escape_fence(text)).to_string()
}

/// Lower case, single spaces and plain quotes.
pub(crate) fn normalise(text: &str) -> String {
    let mut normalised = String::with_capacity(text.len());
    push_normalised(&mut normalised, text);
    normalised
}

pub(super) fn push_normalised(out: &mut String, text: &str) {
    let start = out.len();
    for word in text.split_whitespace() {
        if out.len() > start {
            out.push(' ');
        }
        if word.is_ascii() {
            out.push_str(word);
        } else {
            out.push_str(&word.to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\""));
        }
    }
    out[start..].make_ascii_lowercase();
}

/// Whether a character is of a script that has no spaces between words, or joins particles to them.
fn is_unspaced(c: char) -> bool {
    // Thai to Myanmar; Khmer; Chinese, Japanese and Korean, with their half-width forms and rare characters.
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{ff65}'..='\u{ffdc}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a character is part of a word that spaces set apart.
pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}

/// Whether `wanted` is in `text` and begins and ends at [word borders](https://www.unicode.org/reports/tr29/).
pub(super) fn contains_words(text: &str, wanted: &str) -> bool {
    let is_border = |at: usize| {
        let (before, after) = text.split_at(at);
        let always_separates = |c: char| c == ' ' || is_unspaced(c);
        // Unicode joins letters across a colon, for Swedish abbreviations.
        let is_label_end = before.ends_with(':') && after.starts_with(char::is_alphabetic);
        if before.ends_with(always_separates) || after.starts_with(always_separates) || is_label_end {
            return true;
        }
        let start = before.rfind(' ').map_or(0, |space| space + 1);
        let mut borders = text[start..].split_word_bound_indices().map(|(offset, _)| start + offset);
        after.is_empty() || borders.find(|&border| border >= at) == Some(at)
    };
    text.match_indices(wanted).any(|(start, _)| is_border(start) && is_border(start + wanted.len()))
}
