//! Removes known secrets from text, plain or in the encodings that pages and servers commonly apply.
//!
//! ```
//! let redactor = webrain_redact::Redactor::default();
//! redactor.add("p@ss word");
//! assert_eq!(redactor.text("GET /in?pw=p%40ss+word"), "GET /in?pw=[secret]");
//! ```

mod names;
mod pattern;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use serde_json::Value;

pub use names::is_secret_name;
use pattern::Pattern;

/// What stands in for a secret.
pub const MASK: &str = "[secret]";

/// A longer JSON key is not one of the program's own.
const MAX_FIELD_NAME_BYTES: usize = 20;

/// The redactor that every output of this process goes through.
pub fn global() -> &'static Redactor {
    static GLOBAL: Redactor = Redactor { patterns: RwLock::new(Vec::new()) };
    &GLOBAL
}

/// A set of secrets that only grows.
#[derive(Default)]
pub struct Redactor {
    patterns: RwLock<Vec<Pattern>>,
}

impl std::fmt::Debug for Redactor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

impl Redactor {
    /// Masks `secret` from now on. A secret of fewer than six characters is masked only as a whole word.
    pub fn add(&self, secret: &str) {
        // Pages trim what they are given, and spaces at the ends are not worth guarding.
        let secret = secret.trim();
        let mut patterns = self.patterns.write().unwrap_or_else(PoisonError::into_inner);
        if !secret.is_empty() && !patterns.iter().any(|known| known.is_for(secret)) {
            patterns.push(Pattern::new(secret));
        }
    }

    /// Whether no secret is known yet.
    pub fn is_empty(&self) -> bool {
        self.patterns.read().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// `text` with each secret replaced by [`MASK`]. Apply it before cutting text: half a secret is not recognised.
    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.text_except(text, |_| false)
    }

    /// Like [`Redactor::text`], for text that holds the caller's own markup, which a short secret may happen to spell.
    pub fn text_except<'t>(&self, text: &'t str, is_markup: impl Fn(&Range<usize>) -> bool) -> Cow<'t, str> {
        let patterns = self.patterns.read().unwrap_or_else(PoisonError::into_inner);
        let mut found: Vec<_> = patterns.iter().flat_map(|pattern| pattern.find(text)).collect();
        found.retain(|range| !is_markup(range) && !is_inside_mask(text, range));
        if found.is_empty() {
            return Cow::Borrowed(text);
        }
        found.sort_by_key(|range| range.start);
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for range in found {
            if range.start >= done {
                masked.push_str(&text[done..range.start]);
                masked.push_str(MASK);
            }
            done = done.max(range.end);
        }
        masked.push_str(&text[done..]);
        Cow::Owned(masked)
    }

    /// Whether `text` holds a secret that cannot be there by chance, as an ordinary word could.
    pub fn finds_distinctive(&self, text: &str) -> bool {
        let patterns = self.patterns.read().unwrap_or_else(PoisonError::into_inner);
        patterns.iter().any(|pattern| pattern.distinctive && pattern.find(text).next().is_some())
    }

    /// Masks `text` in place.
    pub fn in_place(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.text(text) {
            *text = masked;
        }
    }

    /// Masks the strings and keys of `value`, so that it stays valid JSON.
    pub fn json(&self, value: &mut Value) {
        self.json_except(value, |_, _| false);
    }

    /// Like [`Redactor::json`], but members whose key and text are the caller's own markup are left alone.
    pub fn json_except(&self, value: &mut Value, is_markup: impl Fn(&str, &str) -> bool) {
        if self.is_empty() {
            return;
        }
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => self.in_place(text),
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => {
                    if members.keys().any(|key| matches!(self.key(key), Cow::Owned(_))) {
                        let old = std::mem::take(members);
                        *members = old.into_iter().map(|(key, value)| (self.key(&key).into_owned(), value)).collect();
                    }
                    for (key, member) in members {
                        if !member.as_str().is_some_and(|text| is_markup(key, text)) {
                            pending.push(member);
                        }
                    }
                }
                Value::Number(number) => {
                    let digits = number.to_string();
                    if digits.len() >= pattern::MIN_SUBSTRING_CHARS && self.text(&digits) == MASK {
                        *value = MASK.into();
                    }
                }
                Value::Null | Value::Bool(_) => {}
            }
        }
    }

    /// A key of plain lower-case words is the program's own, even if somebody's password is `title`.
    fn key<'t>(&self, key: &'t str) -> Cow<'t, str> {
        let is_field_name =
            key.len() <= MAX_FIELD_NAME_BYTES && key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        self.text_except(key, |_| is_field_name)
    }
}

/// Text may pass a redactor twice, and the secret may be the word `secret`.
fn is_inside_mask(text: &str, range: &Range<usize>) -> bool {
    (range.end.saturating_sub(MASK.len())..=range.start)
        .any(|start| text.as_bytes()[start..].starts_with(MASK.as_bytes()))
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
    use serde_json::json;

    use super::*;

    fn with_secrets(secrets: &[&str]) -> Redactor {
        let redactor = Redactor::default();
        for secret in secrets {
            redactor.add(secret);
        }
        redactor
    }

    #[test]
    fn common_encodings_are_masked() {
        let redactor = with_secrets(&["Tr\"ø  <&*😀'9"]);
        for form in [
            "Tr\"ø  <&*😀'9",
            "Tr\"ø <&*😀'9",
            "TR\"Ø <&*😀'9",
            "Tr%22%C3%B8++%3C%26*%F0%9F%98%80%279",
            "Tr%22%c3%b8%20%20%3c%26%2a%f0%9f%98%80'9",
            "Tr%2522%25C3%25B8%2520%2520%253C%2526*%25F0%259F%2598%2580'9",
            r#"Tr\"\u00f8  \u003c\u0026*\ud83d\ude00'9"#,
            r#"Tr\\\"\\u00f8  <&*\u{1f600}\'9"#,
            r#"Tr"\xf8 \<&\*😀'9"#,
            "Tr&quot;&#248;&nbsp; &lt;&amp;*&#x1F600;&#039;9",
            "Tr\"\"ø  <&*😀'9",
            "Tr%5C%22%C3%B8%20%20%3C%26*%F0%9F%98%80'9",
            "547222c3b820203c262af09f98802739",
        ] {
            assert_eq!(redactor.text(&format!("a={form};")), "a=[secret];", "{form}");
        }
    }

    #[test]
    fn base64_is_masked_at_every_alignment() {
        let redactor = with_secrets(&["marker>>>???pw"]);
        for user in ["", "a:", "ab:", "abc:"] {
            let plain = format!("{user}marker>>>???pw!");
            let standard = STANDARD.encode(&plain);
            let in_a_query = standard.replace('+', "%2B").replace('/', "%2F");
            for form in [URL_SAFE_NO_PAD.encode(&plain), standard, in_a_query] {
                let left = redactor.text(&form).replace(MASK, "");
                assert!(left.len() <= user.len() * 4 / 3 + 6, "{form} left {left}");
            }
        }
    }

    #[test]
    fn a_short_secret_is_masked_only_as_a_word() {
        let redactor = with_secrets(&["e4"]);
        assert_eq!(redactor.text("e4, e41, cafe4, ?p%3De4"), "[secret], e41, cafe4, ?p%3D[secret]");
    }

    #[test]
    fn a_plain_word_does_not_mask_labels_of_another_case() {
        assert_eq!(with_secrets(&["password"]).text("Password: password"), "Password: [secret]");
    }

    #[test]
    fn overlapping_secrets_leave_no_piece_and_masking_twice_changes_nothing() {
        let redactor = with_secrets(&["abcdefgh", "efghijkl", "secret"]);
        let once = redactor.text("<abcdefghijkl> secret").into_owned();
        assert_eq!(once, "<[secret]> [secret]");
        assert_eq!(redactor.text(&once), once);
    }

    #[test]
    fn json_keeps_its_shape() {
        let mut value = json!({"title": "title", "Marker-77": ["x Marker-77", 20240131, 200]});
        with_secrets(&["title", "Marker-77", "20240131", "200"]).json(&mut value);
        assert_eq!(value, json!({"title": "[secret]", "[secret]": ["x [secret]", "[secret]", 200]}));
    }

    #[test]
    fn a_very_long_secret_is_masked() {
        let secret = "k€y-".repeat(300);
        assert_eq!(with_secrets(&[&secret]).text(&format!("<{secret}>")), "<[secret]>");
    }
}
