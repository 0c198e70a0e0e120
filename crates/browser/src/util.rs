//! Small helpers that every layer uses.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex. No lock here guards an invariant that a panic could break, so poisoning is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A JSON string as a `String`; empty if the value is missing or of another type.
pub(crate) fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The first `max_chars` characters, with an ellipsis if there were more.
pub(crate) fn clip(text: &str, max_chars: usize) -> String {
    if text.len() <= max_chars {
        return text.to_owned();
    }
    // Redact before cutting: the redactor would not recognise half a secret.
    let text = webrain_redact::global().text(text);
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

/// Whether `pattern`, in which `*` stands for anything, is a part of `url`.
pub(crate) fn url_matches(url: &str, pattern: &str) -> bool {
    let mut rest = url;
    for part in pattern.split('*') {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    true
}

/// Several times as quick as the standard ones on the small keys of a view, and seeded at random like them.
pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub(crate) type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;
