//! Escaping, quoting and normalising a page's text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Alters whatever in page text could pass for our fence or for a ref.
pub(crate) fn escape_fence(text: &str) -> Cow<'_, str> {
    static FENCE_OR_REF: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)<(\s*/\s*page\b|\s*page\s*>)|\[(e\d+)\]").expect("the pattern is valid"));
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
    let plain = text.split_whitespace().collect::<Vec<_>>().join(" ");
    plain.to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}
