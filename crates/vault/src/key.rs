//! The vault's key: where it is kept, and encryption with it.

use std::fmt;
use std::path::{Path, PathBuf};

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit, Payload};
use argon2::{Algorithm, Argon2, Params, Version};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::disk;
use crate::error::{Result, VaultError};

const KEYRING_SERVICE: &str = "webrain vault";
const KEY_FILE: &str = "vault.key";
/// RFC 9106's second recommended setting. Format version 1 fixes it, so a damaged file cannot ask for more.
const ARGON2_KIB: u32 = 64 * 1024;
const ARGON2_PASSES: u32 = 3;
const ARGON2_LANES: u32 = 4;

/// Where a vault's key comes from. It is chosen when the vault is made.
#[derive(Debug, Clone, PartialEq)]
pub enum KeyLocation {
    /// Derived from the passphrase by Argon2id.
    Passphrase,
    /// The system's keyring.
    Keyring,
    /// An owner-only file.
    File(PathBuf),
}

impl fmt::Display for KeyLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passphrase => f.write_str("the passphrase in WEBRAIN_VAULT_PASSPHRASE (Argon2id)"),
            Self::Keyring => f.write_str("the system keyring"),
            Self::File(path) => write!(f, "the owner-only file {}", path.display()),
        }
    }
}

/// What the vault's file records in order to find the key again.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "lowercase")]
pub(crate) enum KeySource {
    Passphrase { salt: String },
    Keyring { id: String },
    File,
}

impl KeySource {
    pub fn location(&self, folder: &Path) -> KeyLocation {
        match self {
            Self::Passphrase { .. } => KeyLocation::Passphrase,
            Self::Keyring { .. } => KeyLocation::Keyring,
            Self::File => KeyLocation::File(folder.join(KEY_FILE)),
        }
    }
}

pub(crate) struct Key(Zeroizing<[u8; 32]>);

impl Key {
    pub fn create(folder: &Path, passphrase: Option<&SecretString>, use_keyring: bool) -> Result<(Self, KeySource)> {
        let unique = format!("{:032x}", rand::random::<u128>());
        if let Some(passphrase) = passphrase {
            return Ok((Self::derive(folder, passphrase, &unique)?, KeySource::Passphrase { salt: unique }));
        }
        let key = Self(Zeroizing::new(rand::random()));
        let text = Zeroizing::new(STANDARD.encode(*key.0));
        if use_keyring && keyring::Entry::new(KEYRING_SERVICE, &unique).and_then(|it| it.set_password(&text)).is_ok() {
            return Ok((key, KeySource::Keyring { id: unique }));
        }
        let path = folder.join(KEY_FILE);
        if path.exists() {
            // It may be all that can open a vault that was moved away, so it is kept and used again.
            return Ok((Self::load(folder, &KeySource::File, None)?, KeySource::File));
        }
        disk::write_private(&path, text.as_bytes()).map_err(VaultError::io(&path))?;
        Ok((key, KeySource::File))
    }

    pub fn load(folder: &Path, source: &KeySource, passphrase: Option<&SecretString>) -> Result<Self> {
        match source {
            KeySource::Passphrase { salt } => {
                Self::derive(folder, passphrase.ok_or(VaultError::NeedsPassphrase)?, salt)
            }
            KeySource::Keyring { id } => {
                let text = keyring::Entry::new(KEYRING_SERVICE, id).and_then(|entry| entry.get_password());
                let text = text.map_err(|error| VaultError::Keyring(error.to_string()))?;
                Self::decode(text).ok_or_else(|| VaultError::Keyring("what it holds is not a key".into()))
            }
            KeySource::File => {
                let path = folder.join(KEY_FILE);
                let text = std::fs::read_to_string(&path).map_err(VaultError::io(&path))?;
                Self::decode(text).ok_or_else(|| VaultError::damaged(&path, "it does not hold a key"))
            }
        }
    }

    fn decode(text: String) -> Option<Self> {
        let bytes = Zeroizing::new(STANDARD.decode(Zeroizing::new(text).trim()).ok()?);
        Some(Self(Zeroizing::new(bytes.as_slice().try_into().ok()?)))
    }

    fn derive(folder: &Path, passphrase: &SecretString, salt: &str) -> Result<Self> {
        let mut key = Zeroizing::new([0; 32]);
        Params::new(ARGON2_KIB, ARGON2_PASSES, ARGON2_LANES, None)
            .map(|params| Argon2::new(Algorithm::Argon2id, Version::V0x13, params))
            .and_then(|argon| {
                argon.hash_password_into(passphrase.expose_secret().as_bytes(), salt.as_bytes(), &mut *key)
            })
            .map_err(|error| VaultError::damaged(folder, error))?;
        Ok(Self(key))
    }

    /// Encrypts `plain` and ties it to `context`. The result is base64 of a fresh nonce and the ciphertext.
    pub fn encrypt(&self, plain: &[u8], context: &str) -> String {
        let nonce: [u8; 12] = rand::random();
        let encrypted = self.cipher().encrypt(&nonce.into(), Payload { msg: plain, aad: context.as_bytes() });
        STANDARD.encode([&nonce[..], &encrypted.expect("AES-GCM takes messages of up to 64 GB")].concat())
    }

    /// `None` if the key, the context or any byte differs from when it was encrypted.
    pub fn decrypt(&self, encrypted: &str, context: &str) -> Option<Zeroizing<Vec<u8>>> {
        let bytes = STANDARD.decode(encrypted).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<12>()?;
        self.cipher().decrypt(&(*nonce).into(), Payload { msg, aad: context.as_bytes() }).ok().map(Zeroizing::new)
    }

    fn cipher(&self) -> Aes256Gcm {
        Aes256Gcm::new((&*self.0).into())
    }
}
