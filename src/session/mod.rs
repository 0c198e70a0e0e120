//! Sessions: each has cookies, tabs and a history of its own. Its browser starts when it is first needed.

mod attached;
pub mod cookie_file;
mod history;
mod loss;
mod registry;
mod setup;
mod slot;
mod state;
mod user_window;

pub use self::history::{History, RecordedStep, STEPS_HEADER, STEPS_VERSION};
pub use self::registry::{DEFAULT_SESSION, Sessions};
pub use self::setup::{Setup, check_cdp_argument, parse_cdp_url, program, scratch, start_browser};
pub use self::slot::Session;
pub(crate) use self::slot::Slot;
pub use self::state::{State, StateSummary};
