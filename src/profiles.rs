//! Lasting browser profiles. One process at a time holds each, and serves a socket beside it for the user's others.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::task::JoinHandle;
use webrain_vault::Account;

use crate::settings::Settings;

/// The folder of the account's profile.
pub fn folder(settings: &Settings, account: &Account) -> PathBuf {
    settings.folders.data.join("profiles").join(account.file_name())
}

/// Where the process that holds the account's profile listens.
pub fn socket_path(settings: &Settings, account: &Account) -> PathBuf {
    folder(settings, account).with_added_extension("socket")
}

/// The profiles that this process holds, each with the task that serves its socket.
#[derive(Default)]
pub struct OpenProfiles(Mutex<Vec<(Account, JoinHandle<()>)>>);

impl OpenProfiles {
    fn held(&self) -> MutexGuard<'_, Vec<(Account, JoinHandle<()>)>> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|(_, serving)| !serving.is_finished());
        held
    }

    /// The id of the account's session, spelled as when it was opened, if this process holds its profile.
    pub fn session_id(&self, account: &Account) -> Option<String> {
        self.held().iter().find(|(held, _)| held == account).map(|(held, _)| held.to_string())
    }

    /// Notes that this process holds the profile for as long as `serving` runs.
    pub fn add(&self, account: Account, serving: JoinHandle<()>) {
        self.held().push((account, serving));
    }

    /// Gives up the profile's socket. A call that came through it still gets its answer.
    pub async fn release(&self, account: &Account) {
        let released = self.held().extract_if(.., |(held, _)| held == account).next();
        if let Some((_, serving)) = released {
            serving.abort();
            let _ = serving.await;
        }
    }
}
