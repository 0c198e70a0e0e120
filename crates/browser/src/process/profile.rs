//! A persistent profile folder: who has it open, and keeping its session cookies.

use std::path::Path;
use std::time::Duration;

use super::platform::profile_owner;
use crate::{Error, Result};

/// Chrome keeps session cookies only if it is to restore its last session.
pub(crate) const KEEP_SESSION_COOKIES: &str = "--restore-last-session";
/// The browser of a webrain that has just ended takes a moment to save and exit.
const RETRY_DELAYS_MS: [u64; 5] = [100, 200, 400, 800, 1600];

/// Refuses a profile that another browser has open, which would hand its windows to that one and exit.
pub(crate) async fn claim(folder: &Path) -> Result<()> {
    for pause in RETRY_DELAYS_MS {
        if profile_owner(folder).is_some() {
            tokio::time::sleep(Duration::from_millis(pause)).await;
        }
    }
    if let Some(owner) = profile_owner(folder) {
        return Err(Error::Invalid(format!("the profile {} is in use by {owner}; close that first", folder.display())));
    }
    forget_tabs(folder);
    Ok(())
}

/// The record of the last session's tabs holds what was typed into them, and would make Chrome load them again.
pub(crate) fn forget_tabs(folder: &Path) {
    for name in ["Sessions", "Sessions_Encrypted"] {
        let _ = std::fs::remove_dir_all(folder.join("Default").join(name));
    }
}
