//! The vault itself: entries and saved states, read without a lock and changed under one.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use secrecy::{ExposeSecret, SecretString};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use zeroize::Zeroizing;

use crate::entry::checked_username;
use crate::error::{Result, VaultError};
use crate::key::{Key, KeySource};
use crate::{Account, Credentials, Entry, KeyLocation, disk};

const MAX_STATE_BYTES: usize = 128 << 20;
const CHECK_CONTEXT: &str = "key check";

/// A vault's folder and what unlocks it. The vault is made by the first write.
#[derive(Debug, Clone)]
pub struct Vault {
    folder: PathBuf,
    passphrase: Option<SecretString>,
    use_keyring: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    version: u64,
    key: KeySource,
    /// An empty text, encrypted. It tells a wrong key from a damaged entry, and keeps two keys from being mixed in one vault.
    check: String,
    entries: Vec<StoredEntry>,
}

#[derive(Serialize, Deserialize)]
struct StoredEntry {
    #[serde(flatten)]
    entry: Entry,
    totp: bool,
    secrets: String,
}

#[derive(Serialize, Deserialize)]
struct SavedState {
    version: u64,
    state: String,
}

#[derive(Serialize, Deserialize)]
struct Refusals {
    version: u64,
    times: Vec<SystemTime>,
}

impl Vault {
    /// Touches nothing yet. A new vault is kept under `passphrase` if there is one, else under a key in the system
    /// keyring, else under a key in an owner-only file.
    pub fn at(folder: impl Into<PathBuf>, passphrase: Option<SecretString>) -> Self {
        let passphrase = passphrase.filter(|passphrase| !passphrase.expose_secret().is_empty());
        Self { folder: folder.into(), passphrase, use_keyring: true }
    }

    /// Keeps a new vault's key out of the system keyring.
    #[must_use]
    pub fn without_keyring(self) -> Self {
        Self { use_keyring: false, ..self }
    }

    /// Every entry, and whether it has a seed. This needs no key, so nothing returned is authenticated.
    pub fn list(&self) -> Result<Vec<(Entry, bool)>> {
        let entries = self.index()?.map(|index| index.entries).unwrap_or_default();
        Ok(entries.into_iter().map(|stored| (stored.entry, stored.totp)).collect())
    }

    /// Unlocks the vault, opens every entry, and says where the key is; `None` if there is no vault yet.
    pub fn verify(&self) -> Result<Option<KeyLocation>> {
        let Some(index) = self.index()? else { return Ok(None) };
        let key = self.unlock(&index)?;
        for stored in &index.entries {
            self.decrypt(&key, stored)?;
        }
        Ok(Some(index.key.location(&self.folder)))
    }

    /// An entry, authenticated, with its secrets.
    pub fn get(&self, account: &Account) -> Result<(Entry, Credentials)> {
        let (index, position) = self.find(account)?;
        let stored = &index.entries[position];
        Ok((stored.entry.clone(), self.decrypt(&self.unlock(&index)?, stored)?))
    }

    /// Adds an entry or replaces that of the same account, and says whether it replaced one.
    pub fn set(&self, entry: Entry, credentials: &Credentials) -> Result<bool> {
        let _lock = disk::lock(&self.folder)?;
        let (mut index, key) = self.unlock_or_create()?;
        let (before, account) = (index.entries.len(), entry.account.clone());
        index.entries.retain(|stored| stored.entry.account != entry.account);
        let replaced = index.entries.len() < before;
        index.entries.push(encrypt(&key, entry, credentials));
        index.entries.sort_by_cached_key(|stored| stored.entry.account.file_name());
        disk::write(&self.index_path(), &index)?;
        self.forget_refusals(&account);
        Ok(replaced)
    }

    /// Changes an entry's username and keeps the rest.
    pub fn set_username(&self, account: &Account, username: &str) -> Result<()> {
        let username = checked_username(username)?;
        let _lock = disk::lock(&self.folder)?;
        let (mut index, position) = self.find(account)?;
        let key = self.unlock(&index)?;
        self.forget_refusals(account);
        let stored = &mut index.entries[position];
        *stored = encrypt(&key, Entry { username, ..stored.entry.clone() }, &self.decrypt(&key, stored)?);
        disk::write(&self.index_path(), &index)
    }

    /// Removes an account's entry and its saved state.
    pub fn remove(&self, account: &Account) -> Result<()> {
        let _lock = disk::lock(&self.folder)?;
        let state = self.state_path(account);
        match self.find(account) {
            Ok((mut index, position)) => {
                self.unlock(&index)?;
                index.entries.remove(position);
                disk::write(&self.index_path(), &index)?;
            }
            Err(VaultError::NoEntry { .. }) if state.exists() => {}
            Err(error) => return Err(error),
        }
        if state.exists() {
            std::fs::remove_file(&state).map_err(VaultError::io(&state))?;
        }
        Ok(())
    }

    /// Encrypts a browser's state for `account`, which needs no entry.
    pub fn save_state(&self, account: &Account, state: &[u8]) -> Result<()> {
        if state.len() > MAX_STATE_BYTES {
            let why = "is larger than 128 MB; keep it in a profile instead, with launch".into();
            return Err(VaultError::BadValue { what: "state", why });
        }
        let _lock = disk::lock(&self.folder)?;
        if let Err(newer @ VaultError::Newer { .. }) = disk::read::<IgnoredAny>(&self.state_path(account)) {
            return Err(newer);
        }
        let (index, key) = self.unlock_or_create()?;
        if !self.index_path().exists() {
            disk::write(&self.index_path(), &index)?;
        }
        let state = key.encrypt(state, &state_context(account));
        disk::write(&self.state_path(account), &SavedState { version: disk::VERSION, state })
    }

    /// Whether a state is saved for `account`.
    pub fn has_state(&self, account: &Account) -> bool {
        self.state_path(account).exists()
    }

    /// The state last saved for `account`.
    pub fn load_state(&self, account: &Account) -> Result<Zeroizing<Vec<u8>>> {
        let path = self.state_path(account);
        let (Some(saved), Some(index)) = (disk::read::<SavedState>(&path)?, self.index()?) else {
            return Err(VaultError::NoState(account.clone()));
        };
        let state = self.unlock(&index)?.decrypt(&saved.state, &state_context(account));
        state.ok_or_else(|| VaultError::damaged(&path, "it was changed, or saved for another account or vault"))
    }

    /// When the site refused the entry as it now stands, `within` the time up to now.
    pub fn refusals(&self, account: &Account, within: Duration) -> Result<Vec<SystemTime>> {
        let times = disk::read::<Refusals>(&self.refusals_path(account))?.into_iter().flat_map(|it| it.times);
        Ok(times.filter(|time| time.elapsed().is_ok_and(|age| age < within)).collect())
    }

    /// Records that the site has refused the entry, and forgets refusals older than `kept_for`.
    pub fn note_refusal(&self, account: &Account, kept_for: Duration) -> Result<()> {
        let _lock = disk::lock(&self.folder)?;
        let times = [self.refusals(account, kept_for)?, vec![SystemTime::now()]].concat();
        disk::write(&self.refusals_path(account), &Refusals { version: disk::VERSION, times })
    }

    fn forget_refusals(&self, account: &Account) {
        // Usually there are none, and any that stay expire by themselves.
        let _ = std::fs::remove_file(self.refusals_path(account));
    }

    fn refusals_path(&self, account: &Account) -> PathBuf {
        self.folder.join("refusals").join(account.file_name())
    }

    fn index_path(&self) -> PathBuf {
        self.folder.join("vault.json")
    }

    fn state_path(&self, account: &Account) -> PathBuf {
        self.folder.join("states").join(account.file_name() + "state")
    }

    fn index(&self) -> Result<Option<Index>> {
        disk::read(&self.index_path())
    }

    fn find(&self, account: &Account) -> Result<(Index, usize)> {
        let missing = |known: String| VaultError::NoEntry { account: account.clone(), known };
        let index = self.index()?.filter(|index| !index.entries.is_empty());
        let index = index.ok_or_else(|| missing("it is empty".into()))?;
        match index.entries.iter().position(|stored| stored.entry.account == *account) {
            Some(position) => Ok((index, position)),
            None => {
                let names: Vec<_> = index.entries.iter().take(10).map(|it| it.entry.account.to_string()).collect();
                let more = if index.entries.len() > names.len() { " and more" } else { "" };
                Err(missing(format!("it has {}{more}", names.join(", "))))
            }
        }
    }

    fn unlock(&self, index: &Index) -> Result<Key> {
        let key = Key::load(&self.folder, &index.key, self.passphrase.as_ref())?;
        match (key.decrypt(&index.check, CHECK_CONTEXT), index.key.location(&self.folder)) {
            (Some(_), _) => Ok(key),
            (None, KeyLocation::Passphrase) => Err(VaultError::WrongPassphrase),
            (None, location) => {
                Err(VaultError::damaged(&self.index_path(), format!("the key in {location} does not fit it")))
            }
        }
    }

    fn unlock_or_create(&self) -> Result<(Index, Key)> {
        if let Some(index) = self.index()? {
            let key = self.unlock(&index)?;
            return Ok((index, key));
        }
        let (key, source) = Key::create(&self.folder, self.passphrase.as_ref(), self.use_keyring)?;
        let check = key.encrypt(&[], CHECK_CONTEXT);
        Ok((Index { version: disk::VERSION, key: source, check, entries: Vec::new() }, key))
    }

    fn decrypt(&self, key: &Key, stored: &StoredEntry) -> Result<Credentials> {
        let plain = key.decrypt(&stored.secrets, &entry_context(&stored.entry));
        let Some((password, seed)) = plain.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()?.split_once('\n'))
        else {
            let why = format!("the entry {} was changed outside webrain (vault set replaces it)", stored.entry.account);
            return Err(VaultError::damaged(&self.index_path(), why));
        };
        Credentials::new(password.into(), seed)
    }
}

fn encrypt(key: &Key, entry: Entry, credentials: &Credentials) -> StoredEntry {
    let seed = credentials.seed.as_ref().map_or("", |seed| seed.as_given());
    let plain = Zeroizing::new([credentials.password.expose_secret(), seed].join("\n"));
    StoredEntry {
        secrets: key.encrypt(plain.as_bytes(), &entry_context(&entry)),
        totp: credentials.seed.is_some(),
        entry,
    }
}

fn entry_context(entry: &Entry) -> String {
    let Entry { account, url, username, origins } = entry;
    json!(["entry", account.service(), account.profile(), url, username, origins]).to_string()
}

fn state_context(account: &Account) -> String {
    json!(["state", account.file_name()]).to_string()
}
