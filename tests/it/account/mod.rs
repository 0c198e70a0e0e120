//! The vault, signing in, and keeping a signed-in state.

mod app;
mod attach;
mod basic;
mod challenge;
mod login;
mod state;
mod vault;
mod watch;

use std::path::Path;

use crate::support::Home;

pub const PASSWORD: &str = "Marker \"pw\" & <71>+ø";
pub const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

/// Adds the entry `shop main` for the user `ann`.
pub async fn set_entry(home: &Home, url: &str, flags: &str, secrets: &str) {
    home.run_with_input(&format!("vault set shop main --url {url} --username ann {flags}"), secrets).await.ok();
}

/// Asserts that no file under `folder` holds the start of the password, in UTF-8 or UTF-16, or the seed.
pub fn assert_no_secret_on_disk(folder: &Path) {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path()) {
        if path.is_symlink() {
            continue;
        }
        assert_no_secret_on_disk(&path);
        let content = if path.is_file() { std::fs::read(&path).unwrap_or_default() } else { Vec::new() };
        let text = String::from_utf8_lossy(&content);
        let marks = ["Marker \"", "Marker \\\"", "Marker+%22", "Marker%20%22", "M\0a\0r\0k\0e\0r\0 \0\"", SEED];
        assert!(!marks.iter().any(|mark| text.contains(mark)), "{} holds a secret", path.display());
    }
}
