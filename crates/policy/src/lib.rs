//! What webrain may reach: one set of rules for addresses and one for files, shared by every tool and engine.

mod address;
mod credentials;
pub mod exports;
mod files;
pub mod names;

pub use address::{AddressPolicy, Refusal, Source, WATCH_PATH, Zone};
pub use credentials::{has_credentials, without_credentials};
pub use files::{FilePolicy, FileRefusal, Places};
