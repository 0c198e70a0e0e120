//! Real browsers, driven as a person would drive them.
//!
//! A [`Browser`] holds [`Context`]s, each with its own cookies and tabs. A [`Tab`] is read as a [`View`] and acted on
//! through [`Target`]s. Each action waits for the work that it starts, and [`Context::report`] says what changed.
//! No CDP type leaves this crate.
//!
//! The modules are layers. Each imports only from those listed before it:
//!
//! 1. `script`, `view`, `error`, `engine`, `proxy` and other plain types: no I/O.
//! 2. `process`: starting and ending an engine.
//! 3. `page`: the state of tabs and contexts, kept up to date from the browser's events.
//! 4. `handle`: [`Browser`], [`Context`] and [`Tab`], and reading a tab's view.
//! 5. `settle` and `target`: waiting for a page's work, and finding an element.
//! 6. `act`: the actions.
//! 7. `capture`, `report` and `record`: screenshots, PDFs, logs, what an action changed, and what a replay must see.

mod act;
mod capture;
mod checks;
mod credentials;
mod engine;
mod error;
mod generated;
mod geometry;
mod handle;
mod mock;
mod page;
mod process;
mod proxy;
mod record;
mod report;
mod script;
mod secrets;
mod settle;
mod target;
mod util;
mod view;

pub use act::emulate::Emulation;
pub use act::keys::types_character;
pub use act::mouse::{Button, Click};
pub use act::navigate::{History, Visit};
pub use act::result::ActionResult;
pub use act::scroll::Direction;
pub use act::takeover::{Takeover, UserInput};
pub use act::wait::Condition;
pub use capture::inspect::Document;
pub use capture::pdf::Print;
pub use capture::screencast::Screencast;
pub use capture::screens::{PageCapture, Screen};
pub use capture::screenshot::{Capture, Screenshot};
pub use checks::{Checks, address_regex};
pub use engine::{Capability, Engine};
pub use error::{Error, Result};
pub use geometry::{Area, Metrics, Overflow, OverflowingElement, Point, Size};
pub use handle::browser::Browser;
pub use handle::context::Context;
pub use handle::cookies::Cookie;
pub use handle::tab::Tab;
pub use handle::user_tabs::UserTab;
pub use mock::{Mock, MockEffect, MockResponse};
pub use page::console::{Location, Message};
pub use page::context::ContextOptions;
pub use page::logs::Request;
pub use page::memory::Scan;
pub use page::policy::{Blocking, FileRule};
pub use page::scripts::Script;
pub use page::state::TabId;
pub use page::tab::{Picture, TabOptions};
pub use process::launch::Launch;
pub use process::machine::Machine;
pub use process::scratch::remove_stale_profiles;
pub use process::serve::CdpServer;
pub use proxy::Proxy;
pub use record::{Change, Drift, Expectation, Recorder, StepStart};
pub use report::Report;
pub use script::{Role, Storage, Word};
pub use settle::Unfinished;
pub use target::{By, Locator, StableTarget, Target};
pub(crate) use util::{clip, lock, text};
pub use view::{Control, ElementSummary, Ref, View, quote};
