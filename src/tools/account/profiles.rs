//! `profiles`: what the vault holds, without its secrets.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use webrain_vault::Vault;

use crate::{Call, Effect, Reply, Result, Shared, Tool, secrets};

/// The accounts that login can sign in to, without their secrets.
#[derive(Deserialize, JsonSchema)]
pub struct Profiles {}

impl Tool for Profiles {
    const NAME: &str = "profiles";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];

    async fn run(self, call: &Call) -> Result<Reply> {
        Reply::data(entries(&secrets::vault(call.settings()))?)
    }
}

/// Every entry, as `{profiles: [...]}`.
pub(crate) fn entries(vault: &Vault) -> Result<Value> {
    let described = vault.list()?.into_iter().map(|(entry, totp)| {
        let saved_state = vault.has_state(&entry.account);
        let mut row = json!(entry);
        (row["totp"], row["saved_state"]) = (totp.into(), saved_state.into());
        row
    });
    Ok(json!({"profiles": described.collect::<Vec<_>>()}))
}
