//! The state of tabs and contexts, kept up to date from the browser's events.
//!
//! Handling an event never waits for a reply, so a frozen page cannot hold back the event that reports its dialog.

pub(crate) mod attach;
mod certificates;
pub(crate) mod console;
pub(crate) mod console_text;
pub(crate) mod context;
mod download_limit;
mod downloads;
mod events;
pub(crate) mod frame;
mod hints;
pub(crate) mod intercept;
mod lightpanda;
pub(crate) mod lines;
pub(crate) mod logs;
pub(crate) mod memory;
mod mocks;
mod obscura;
mod pdf_viewer;
pub(crate) mod policy;
pub(crate) mod popup_gate;
pub(crate) mod router;
pub(crate) mod scripts;
pub(crate) mod state;
pub(crate) mod stream;
pub(crate) mod tab;
pub(crate) mod tab_list;
pub(crate) mod user_agent;
mod watchdog;
pub(crate) mod workers;
pub(crate) mod world;
