//! Real browsers, driven as a person would drive them.
//!
//! A [`Browser`] holds [`Context`]s, each with its own cookies and tabs. A [`Tab`] is read as a [`View`] and acted on
//! through [`Target`]s. Each action waits for the work that it starts, and [`Context::report`] says what changed.
//! No CDP type leaves this crate.

mod act;
mod browser;
mod capture;
mod context;
mod cookies;
mod credentials;
mod download;
mod emulate;
mod engine;
mod error;
mod grids;
mod inspect;
mod launch;
mod lightpanda;
mod page;
mod pdf;
mod platform;
mod presentation;
mod process;
mod profile;
mod proxy;
mod report;
mod router;
mod scratch;
mod secrets;
mod serve;
mod settle;
mod storage;
mod stuck;
mod survey;
mod tab;
mod target;
mod view;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use act::signin;
pub use act::{Button, Click, Condition, Direction, Done, History, Scan, Visit};
pub use browser::Browser;
pub use capture::{Capture, Screenshot};
pub use context::{Context, ContextOptions, TabOptions};
pub use cookies::Cookie;
pub use emulate::Emulation;
pub use engine::{Ability, Engine};
pub use error::{Error, Result};
pub use inspect::{Document, Metrics, Point, Size};
pub use launch::Launch;
pub use page::gate::{Blocking, FileRule};
pub use page::logs::{Message, Request};
pub use pdf::Print;
pub use proxy::Proxy;
pub use report::Report;
pub use scratch::remove_stale_profiles;
pub use serve::Served;
pub use storage::Storage;
pub use survey::{Area, Screen, Survey, Word};
pub use tab::{Tab, TabId};
pub use target::Target;
pub use view::{Control, Described, Ref, View, quote};

/// No lock here guards an invariant that a panic could leave half kept, so poisoning is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A string field of a loosely parsed message; empty if it is not there.
pub(crate) fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// At most `most` characters, and a mark if there were more. Secrets are masked first: half of one is not recognised.
pub(crate) fn clip(text: &str, most: usize) -> String {
    let text = &*if text.len() > most { webrain_redact::global().text(text) } else { text.into() };
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}
