//! Encrypted credentials, one-time codes and saved browser states. Nothing here knows of browsers.
//!
//! A vault is one folder. `vault.json` lists the entries in the clear, each with its password and seed encrypted by
//! AES-256-GCM; `states/` holds one encrypted file for each account. Every method blocks.

mod account;
mod disk;
mod entry;
mod error;
mod key;
mod seed;
mod store;

pub use account::Account;
pub use disk::{create_private_dir, write_private};
pub use entry::{Credentials, Entry};
pub use error::VaultError;
pub use key::KeyLocation;
pub use secrecy::{ExposeSecret, SecretString};
pub use seed::Seed;
pub use store::Vault;
