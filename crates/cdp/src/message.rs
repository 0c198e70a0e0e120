//! Lenient parsing: a message's envelope at once, and its body only on demand.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope<'a> {
    pub id: Option<u64>,
    pub method: Option<&'a str>,
    pub session_id: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    pub error: Option<Value>,
}

/// A notification from the browser.
#[derive(Debug)]
pub struct Event<'a> {
    /// Its name, such as `Page.frameNavigated`.
    pub method: &'a str,
    /// The session that it belongs to, or `None` for the browser itself.
    pub session: Option<&'a str>,
    /// Its parameters, as JSON text.
    pub params: &'a str,
}

impl Event<'_> {
    /// The parameters. Indexing a field that is not there gives null, so no change of shape is fatal.
    pub fn value(&self) -> Value {
        serde_json::from_str(self.params).unwrap_or_default()
    }
}

/// Parses JSON that a page wrote, in which a string may hold half of a UTF-16 pair.
pub fn parse<T: DeserializeOwned>(json: String) -> serde_json::Result<T> {
    let mut bytes = json.into_bytes();
    replace_lone_surrogates(&mut bytes);
    serde_json::from_slice(&bytes)
}

/// Overwrites each lone surrogate escape, which `serde_json` rejects, with that of U+FFFD.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    let unit = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        if json[at] != b'\\' {
            at += 1;
            continue;
        }
        at += match unit(json, at) {
            Some(0xd800..=0xdbff) if matches!(unit(json, at + 6), Some(0xdc00..=0xdfff)) => 12,
            Some(0xd800..=0xdfff) => {
                json[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            _ => 2,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_surrogates_become_replacement_characters_and_pairs_survive() {
        let json = r#"["a\ud83d", "\udc00\ud83c\udf0a", "\\ud83d", "\ud83d\ud83c\udf0a"]"#;
        assert_eq!(parse::<Vec<String>>(json.into()).unwrap(), ["a\u{fffd}", "\u{fffd}🌊", r"\ud83d", "\u{fffd}🌊"]);
    }
}
