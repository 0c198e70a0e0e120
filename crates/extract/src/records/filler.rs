//! Telling records from what only looks like them: empty boxes, placeholders, and the copies in a carousel.

use std::collections::HashSet;

use serde_json::Value;

use super::Extraction;
use crate::dom::Node;
use crate::text::contains_ignoring_case;

/// What a template or a theme has in an item until it is filled.
const PLACEHOLDERS: [&str; 8] = [
    "loading",
    "placeholder",
    "product title",
    "product name",
    "example product title",
    "your product's name",
    "undefined",
    "null",
];
/// Two records that share a longer text than this are one; shorter ones may be equal by chance.
const MAX_CHANCE_BYTES: usize = 60;

impl Extraction<'_> {
    /// Takes out the records that are filler or come twice. Equal rows of a table stay, since each may count.
    pub fn without_filler(self) -> Self {
        let half = self.data.len() / 2;
        let is_twice = half > 1 && self.data[..half] == self.data[half..];
        let mut seen = HashSet::new();
        let is_real = |(item, record): &(Node, Value)| {
            let is_row = item.name() == "tr" || item.attr("role") == Some("row");
            let is_distinctive = is_twice
                || record["url"].is_string()
                || record["image"].is_string()
                || texts(record).any(|text| text.len() > MAX_CHANCE_BYTES);
            !is_filler(*item, record) && (is_row || !is_distinctive || seen.insert(record.to_string()))
        };
        let (items, data) = self.items.iter().copied().zip(self.data.iter().cloned()).filter(is_real).unzip();
        Self { items, data }
    }
}

fn texts(record: &Value) -> impl Iterator<Item = &str> {
    record.as_object().into_iter().flat_map(|fields| fields.values()).filter_map(Value::as_str)
}

fn is_filler(item: Node, record: &Value) -> bool {
    let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    let is_placeholder = |text: &str| {
        let words = text.trim_end_matches(|c: char| !c.is_alphabetic());
        PLACEHOLDERS.iter().any(|known| words.eq_ignore_ascii_case(known))
            || (text.starts_with("{{") && text.ends_with("}}"))
    };
    let opening = record["title"].as_str().or_else(|| texts(record).next()).unwrap_or_default();
    record.as_object().is_some_and(|fields| fields.values().all(is_blank))
        || (item.name() != "tr" && (is_placeholder(opening) || contains_ignoring_case(opening, "lorem ipsum")))
        || item.has_class_word(&["skeleton", "shimmer"])
        || item.attr("aria-busy") == Some("true")
}
