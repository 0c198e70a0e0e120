//! `profiles`: what the vault holds, without its secrets.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::{Entry, Vault};

use crate::{Call, Effects, Reply, Result, Shared, Tool, secrets};

/// The accounts that login can sign in to, without their secrets.
#[derive(Deserialize, JsonSchema)]
pub struct Profiles {}

impl Tool for Profiles {
    type Output = Reply;

    const NAME: &str = "profiles";
    const EFFECTS: Effects = Effects::READS.offline();
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];

    async fn run(self, call: &Call) -> Result<Reply> {
        Reply::own_data(entries(&secrets::vault(call.settings()))?)
    }
}

/// The entries of a vault.
#[derive(Serialize)]
pub(crate) struct ProfileList {
    pub profiles: Vec<ProfileRow>,
}

#[derive(Serialize)]
pub(crate) struct ProfileRow {
    #[serde(flatten)]
    pub entry: Entry,
    pub totp: bool,
    pub saved_state: bool,
}

/// Every entry, without its secrets.
pub(crate) fn entries(vault: &Vault) -> Result<ProfileList> {
    let mut profiles = Vec::new();
    for (entry, totp) in vault.list()? {
        profiles.push(ProfileRow { saved_state: vault.has_state(&entry.account), entry, totp });
    }
    Ok(ProfileList { profiles })
}
