//! Where secrets become known to the redactor, and the outputs that go through it.

use std::io::{self, Write};
use std::ops::Range;

use serde_json::Value;
use webrain_redact::global;
use webrain_vault::{Account, Credentials, Entry, ExposeSecret, Vault, VaultError};

use crate::settings::Settings;

/// A shorter token or key is a placeholder such as `test`, and masking that word would only damage pages.
const MIN_KEY_BYTES: usize = 8;

/// The caller's vault. Its methods block.
pub fn vault(settings: &Settings) -> Vault {
    let vault = Vault::at(settings.folders.data.join("vault"), settings.vault_passphrase.clone().map(Into::into));
    if settings.no_keyring { vault.without_keyring() } else { vault }
}

/// Uses the vault off the runtime's threads: Argon2 takes a while, and a keyring may ask the user.
pub async fn with_vault<T: Send + 'static>(
    settings: &Settings,
    work: impl FnOnce(&Vault) -> Result<T, VaultError> + Send + 'static,
) -> crate::Result<T> {
    let vault = vault(settings);
    Ok(tokio::task::spawn_blocking(move || work(&vault)).await??)
}

/// An entry with its secrets, which are masked in every output from here on.
pub fn unlock(vault: &Vault, account: &Account) -> Result<(Entry, Credentials), VaultError> {
    let (entry, credentials) = vault.get(account)?;
    for secret in credentials.secrets() {
        global().add(secret.expose_secret());
    }
    Ok((entry, credentials))
}

/// Masks the tokens and keys among `settings` from here on.
pub fn learn(settings: &Settings) {
    let Settings { token, vault_passphrase, embed_api_key, brave_api_key, proxy, .. } = settings;
    if let Some(Ok(proxy)) = proxy.as_deref().map(str::parse) {
        learn_proxy(&proxy);
    }
    let keys = [token, vault_passphrase, embed_api_key, brave_api_key];
    for key in keys.into_iter().flatten() {
        learn_key(key);
    }
}

fn learn_key(key: &str) {
    if key.len() >= MIN_KEY_BYTES {
        global().add(key);
    }
}

/// Masks a proxy's password from here on.
pub fn learn_proxy(proxy: &webrain_browser::Proxy) {
    if let Some(password) = proxy.password() {
        learn_key(&password);
    }
}

/// Masks a reply's text, but not the refs, roles and tags that a short password may happen to spell.
pub(crate) fn mask_reply(text: &mut String) {
    if let std::borrow::Cow::Owned(masked) = global().text_except(text, |found| is_markup(text, found)) {
        *text = masked;
    }
}

/// Masks a reply's data, but not its refs.
pub(crate) fn mask_data(data: &mut Value) {
    global().json_except(data, |key, text| key == "ref" && is_ref(text));
}

fn is_ref(word: &str) -> bool {
    word.strip_prefix('e').is_some_and(|number| number.len() < 7 && number.parse::<u32>().is_ok())
}

fn is_markup(text: &str, found: &Range<usize>) -> bool {
    let (before, word, after) = (&text[..found.start], &text[found.clone()], &text[found.end..]);
    match word {
        "page" => (before.ends_with('<') || before.ends_with("</")) && after.starts_with('>'),
        "button" | "link" | "textbox" | "checkbox" | "radio" | "combobox" => after.starts_with(" \""),
        _ if is_ref(word) => {
            let line = before.rsplit('\n').next().unwrap_or_default();
            (before.ends_with('[') && after.starts_with(']')) || line.starts_with("gone:")
        }
        _ => false,
    }
}

/// One entry of the log, which reaches stderr masked once it is whole.
#[derive(Default)]
pub(crate) struct LogEntry(Vec<u8>);

impl Write for LogEntry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for LogEntry {
    fn drop(&mut self) {
        let _ = io::stderr().write_all(global().text(&String::from_utf8_lossy(&self.0)).as_bytes());
    }
}

#[test]
fn a_secret_that_spells_a_ref_leaves_the_refs_alone() {
    global().add("e4");
    let mut view = "button \"Go\" [e4]\nyour password is e4\ngone: e3 e4".to_owned();
    mask_reply(&mut view);
    assert_eq!(view, "button \"Go\" [e4]\nyour password is [secret]\ngone: e3 e4");
    let mut data = serde_json::json!([{"ref": "e4", "value": "e4"}]);
    mask_data(&mut data);
    assert_eq!(data, serde_json::json!([{"ref": "e4", "value": "[secret]"}]));
}
