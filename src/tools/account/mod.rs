//! The `account` group: signing in, and keeping that state.

mod challenge;
pub mod cookie_file;
mod cookies;
mod launch;
mod login;
pub(crate) mod profiles;
mod state;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::{Account, Vault, VaultError};

pub(crate) use self::cookie_file::as_netscape;
use self::launch::for_account;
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
