//! What can go wrong with a vault. No message quotes a secret.

use std::path::{Path, PathBuf};

use crate::Account;

pub(crate) type Result<T> = std::result::Result<T, VaultError>;

/// A failure, with its cause and the next step. The vault is unchanged after any of them.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum VaultError {
    #[error(
        "{name:?} is not a usable {what} name: use up to 64 letters, digits and . _ - @ + (120 bytes in UTF-8), \
         starting with a letter or digit"
    )]
    BadName { what: &'static str, name: String },
    #[error("{given:?} is not a usable address: {why}")]
    BadAddress { given: String, why: String },
    #[error("the {what} {why}")]
    BadValue { what: &'static str, why: String },
    #[error("the TOTP seed {0}; give the base32 key that the site shows, or its otpauth:// address")]
    BadSeed(&'static str),
    #[error(
        "the vault has no entry {account} ({known}); add it at a terminal: \
         webrain vault set {service} {profile} --url URL --username NAME",
        service = account.service(), profile = account.profile()
    )]
    NoEntry { account: Account, known: String },
    #[error("no state is saved for {0}; sign in, then call save_state")]
    NoState(Account),
    #[error("the vault is kept under a passphrase; set WEBRAIN_VAULT_PASSPHRASE")]
    NeedsPassphrase,
    #[error("wrong passphrase: WEBRAIN_VAULT_PASSPHRASE does not unlock the vault")]
    WrongPassphrase,
    #[error("the vault's key could not be read from the system keyring ({0}); unlock the keyring and try again")]
    Keyring(String),
    #[error("{} is damaged: {why}; restore it from a backup, or move it away to start afresh", path.display())]
    Damaged { path: PathBuf, why: String },
    #[error("{} has format version {found}, from a newer webrain; update webrain", path.display())]
    Newer { path: PathBuf, found: u64 },
    #[error("could not use {}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
}

impl VaultError {
    pub(crate) fn damaged(path: &Path, why: impl ToString) -> Self {
        Self::Damaged { path: path.to_owned(), why: why.to_string() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
