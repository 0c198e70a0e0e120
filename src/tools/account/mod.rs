//! The `account` group: signing in, and keeping that state.

mod challenge;
mod cookies;
mod launch;
mod login;
pub(crate) mod profiles;
mod state;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::{Account, Vault, VaultError};

pub(crate) use self::cookies::as_netscape;
use self::launch::Place;
pub(crate) use self::launch::route;
use crate::{Call, Error, Result, Spec, secrets};

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<login::Login>(),
    Spec::of::<profiles::Profiles>(),
    Spec::of::<launch::Launch>(),
    Spec::of::<launch::CloseLaunch>(),
    Spec::of::<challenge::SolveChallenge>(),
    Spec::of::<cookies::Cookies>(),
    Spec::of::<cookies::SetCookies>(),
    Spec::of::<state::SaveState>(),
    Spec::of::<state::RestoreState>(),
];

/// What this group keeps between calls.
#[derive(Default)]
pub struct Accounts {
    logins: login::Logins,
    profiles: launch::OpenProfiles,
    windows: challenge::Windows,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Names {
    /// The site's name in the vault.
    service: String,
    /// Which account there.
    profile: String,
}

impl Names {
    fn account(&self) -> Result<Account> {
        Account::new(&self.service, &self.profile).map_err(Error::usage)
    }
}

/// Uses the vault off the runtime's threads: Argon2 takes a while, and a keyring may ask the user.
async fn with_vault<T: Send + 'static>(
    call: &Call,
    work: impl FnOnce(&Vault) -> Result<T, VaultError> + Send + 'static,
) -> Result<T> {
    let vault = secrets::vault(call.settings());
    Ok(tokio::task::spawn_blocking(move || work(&vault)).await??)
}

/// Whether a window can be shown. Only on Linux and its kin can there be a user with no screen.
fn has_display() -> bool {
    // The browser inherits this process's environment, not the caller's.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(target_os = "macos", windows)) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}
