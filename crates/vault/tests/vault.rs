//! The vault through its public interface, on real files.

use std::fs;
use std::path::Path;

use webrain_vault::{Account, Credentials, Entry, ExposeSecret, KeyLocation, Vault, VaultError};

const PASSWORD: &str = " Marker-pässword-71 ";
const SEED: &str = "GEZDGNBVGY3TQOJQ";

fn account(profile: &str) -> Account {
    Account::new("shop", profile).unwrap()
}

fn vault(folder: &Path, passphrase: Option<&str>) -> Vault {
    Vault::at(folder, passphrase.map(Into::into)).without_keyring()
}

fn set(vault: &Vault, profile: &str) -> Result<bool, VaultError> {
    let entry = Entry::new(account(profile), "https://shop.example/in", "ann", &[])?;
    vault.set(entry, &Credentials::new(PASSWORD.into(), SEED)?)
}

#[test]
fn an_entry_is_kept_changed_and_removed_with_its_state() {
    let folder = tempfile::tempdir().unwrap();
    let vault = vault(folder.path(), None);
    assert_eq!(vault.verify().unwrap(), None);
    assert!(!set(&vault, "main").unwrap());
    assert!(set(&vault, "MAIN").unwrap());
    vault.set_username(&account("main"), "bea").unwrap();
    vault.save_state(&account("main"), PASSWORD.as_bytes()).unwrap();

    let (entry, credentials) = vault.get(&account("main")).unwrap();
    assert_eq!((&*entry.username, credentials.password.expose_secret()), ("bea", PASSWORD));
    assert_eq!(vault.list().unwrap(), [(entry, true)]);
    assert_eq!(*vault.load_state(&account("main")).unwrap(), PASSWORD.as_bytes());
    assert_eq!(vault.verify().unwrap(), Some(KeyLocation::File(folder.path().join("vault.key"))));
    for file in ["vault.json", "vault.key", "states/shop~main~state"].map(|name| folder.path().join(name)) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(!text.contains("Marker") && !text.contains(SEED));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
    }

    assert!(vault.get(&account("other")).unwrap_err().to_string().contains("no entry shop:other (it has shop:MAIN)"));
    vault.remove(&account("main")).unwrap();
    assert!(matches!(vault.load_state(&account("main")), Err(VaultError::NoState(_))));
    assert!(matches!(vault.remove(&account("main")), Err(VaultError::NoEntry { .. })));
}

#[test]
fn a_wrong_or_missing_passphrase_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    set(&vault(folder.path(), Some("right")), "main").unwrap();
    let before = fs::read(folder.path().join("vault.json")).unwrap();
    assert!(matches!(set(&vault(folder.path(), Some("wrong")), "other"), Err(VaultError::WrongPassphrase)));
    assert!(matches!(vault(folder.path(), None).remove(&account("main")), Err(VaultError::NeedsPassphrase)));
    assert_eq!(fs::read(folder.path().join("vault.json")).unwrap(), before);
    assert_eq!(vault(folder.path(), Some("right")).verify().unwrap(), Some(KeyLocation::Passphrase));
    assert!(!folder.path().join("vault.key").exists());
}

#[test]
fn edited_names_and_origins_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let vault = vault(folder.path(), None);
    set(&vault, "main").unwrap();
    let path = folder.path().join("vault.json");
    let original = fs::read_to_string(&path).unwrap();
    for (from, to) in [("shop.example\"", "other.example\""), ("\"main\"", "\"work\""), ("\"shop\"", "\"bank\"")] {
        fs::write(&path, original.replace(from, to)).unwrap();
        assert!(vault.verify().unwrap_err().to_string().contains("was changed outside webrain"), "{from}");
    }
}

#[test]
fn a_state_does_not_open_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let vault = vault(folder.path(), None);
    vault.save_state(&account("a"), b"{}").unwrap();
    fs::copy(folder.path().join("states/shop~a~state"), folder.path().join("states/shop~b~state")).unwrap();
    assert!(matches!(vault.load_state(&account("b")), Err(VaultError::Damaged { .. })));
}

#[test]
fn a_damaged_or_newer_vault_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let vault = vault(folder.path(), None);
    set(&vault, "main").unwrap();
    let path = folder.path().join("vault.json");
    let original = fs::read_to_string(&path).unwrap();
    for (content, cause) in [(&original[..90], "is damaged"), ("", "is damaged"), (r#"{"version":2}"#, "newer webrain")]
    {
        fs::write(&path, content).unwrap();
        assert!(set(&vault, "other").unwrap_err().to_string().contains(cause));
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

#[test]
fn a_newer_saved_state_is_neither_read_nor_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (vault, account) = (vault(folder.path(), None), Account::new("shop", "main").unwrap());
    vault.save_state(&account, b"state").unwrap();
    fs::write(folder.path().join("states/shop~main~state"), r#"{"version":2}"#).unwrap();
    assert!(vault.load_state(&account).unwrap_err().to_string().contains("newer webrain"));
    assert!(vault.save_state(&account, b"state").unwrap_err().to_string().contains("newer webrain"));
}

#[test]
fn writers_that_start_at_once_lose_no_entry() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let vault = vault(folder.path(), None);
            scope.spawn(move || (0..5).for_each(|n| assert!(!set(&vault, &format!("p{writer}-{n}")).unwrap())));
        }
    });
    let vault = vault(folder.path(), None);
    assert_eq!(vault.list().unwrap().len(), 20);
    vault.verify().unwrap();
}
