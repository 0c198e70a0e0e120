//! What webrain may reach: one set of rules for addresses and one for files, shared by every tool and engine.

mod address;
mod certificates;
mod credentials;
pub mod exports;
mod files;
pub mod names;

pub use address::{AddressPolicy, Refusal, Source, WATCH_PATH, Zone};
pub use certificates::{certificate_accepted_note, how_to_trust, is_loopback_name};
pub use credentials::{has_credentials, without_credentials};
pub use files::{FilePolicy, FileRefusal, Places};
