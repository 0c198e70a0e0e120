//! Measuring and cutting text by characters, never by bytes.

use std::borrow::Cow;

use serde_json::Value;

/// The room kept for saying that a middle is left out.
const GAP_CHARS: usize = 34;

/// The characters that `value` takes as JSON.
pub fn json_size(value: &Value) -> usize {
    value.to_string().chars().count()
}

/// The first `chars` characters of `text`.
pub fn head(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// `text` with its middle left out if it is longer than `chars`, saying so.
pub fn shorten(text: &str, chars: usize) -> Cow<'_, str> {
    let total = text.chars().count();
    if total <= chars {
        return text.into();
    }
    let kept = chars.saturating_sub(GAP_CHARS);
    let tail = &text[head(text, total - kept / 4).len()..];
    format!("{}…[{} characters left out]…{tail}", head(text, kept - kept / 4), total - kept).into()
}
