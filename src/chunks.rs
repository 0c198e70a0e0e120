//! `chunks`: a row for each passage of a page, in place of one for the page.

use serde_json::{Value, json};
use webrain_extract::passages::{self, Outline, Passage};

use crate::Result;
use crate::arguments::within;

const MIN_CHARS: u32 = 20;
const MAX_CHARS: u32 = 10_000_000;

/// The most characters of a passage, if the caller wants passages.
pub fn size(chunks: Option<u32>) -> Result<Option<usize>> {
    chunks.map(|chars| Ok(within("chunks", chars, MIN_CHARS..=MAX_CHARS)? as usize)).transpose()
}

/// Cuts `content` into passages. Secrets are masked first, since one that was cut in two would not be found.
pub fn split(content: &str, outline: &Outline, max_chars: usize) -> Vec<Passage> {
    passages::split(&webrain_redact::global().text(content), outline, max_chars)
}

/// The row of a page once for each of its passages, with `anchor` and `headings`. A page with none keeps one row.
pub fn rows(mut page: Value, passages: Vec<Passage>) -> impl Iterator<Item = Value> {
    if let Some(members) = page.as_object_mut() {
        members.insert("content".to_owned(), Value::Null);
        members.retain(|name, _| name != "anchor" && name != "headings");
        members.shift_insert(1, "anchor".to_owned(), Value::Null);
        members.shift_insert(2, "headings".to_owned(), json!([]));
    }
    let bare = passages.is_empty().then(|| page.clone());
    let filled = passages.into_iter().map(move |Passage { anchor, headings, content }| {
        let mut row = page.clone();
        (row["anchor"], row["headings"], row["content"]) = (json!(anchor), json!(headings), json!(content));
        row
    });
    filled.chain(bare)
}
