//! Quoting, escaping and normalising text from a page.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Text in double quotes, on one line.
pub fn quote(text: &str) -> String {
    serde_json::Value::from(defuse(text)).to_string()
}

/// Alters whatever in page text could pass for our fence or for a ref.
pub(crate) fn defuse(text: &str) -> Cow<'_, str> {
    static FORGERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)<(\s*/\s*page\b|\s*page\s*>)|\[(e\d+)\]").expect("the pattern is valid"));
    FORGERY.replace_all(text, |found: &regex::Captures<'_>| match found.get(1) {
        Some(fence) => format!("‹{}", fence.as_str()),
        None => format!("({})", &found[2]),
    })
}

/// Lower case, single spaces and plain quotes.
pub(crate) fn normalise(text: &str) -> String {
    let plain = text.split_whitespace().collect::<Vec<_>>().join(" ");
    plain.to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"")
}
