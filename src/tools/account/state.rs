//! `save_state` and `restore_state`: a session's cookies and storage, kept encrypted in the vault.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_vault::Account;

use super::names::Names;
use crate::registry::Recorded;
use crate::secrets::{self, with_vault};
use crate::session::{State, StateSummary};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

/// Save the session's cookies, local storage and IndexedDB, encrypted, for restore_state.
///
/// It saves the profile `service:profile` if that is open, and otherwise your session. Session storage is not saved.
#[derive(Deserialize, JsonSchema)]
pub struct SaveState {
    #[serde(flatten)]
    names: Names,
}

#[derive(Serialize)]
struct Saved {
    #[serde(flatten)]
    summary: StateSummary,
    saved: String,
}

impl Tool for SaveState {
    type Output = Recorded;

    const NAME: &str = "save_state";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let account = self.names.account()?;
        let entries = secrets::vault(call.settings()).list()?;
        let origins = entries.into_iter().find(|(entry, _)| entry.account == account).map(|(entry, _)| entry.origins);
        let nothing_to_save =
            || Error::new("the session has no cookies or storage, so any earlier state was kept").next("sign in first");
        let session = call.running_session()?.ok_or_else(nothing_to_save)?;
        let state = State::of(&session.context, &origins.unwrap_or_default()).await?;
        if state.cookies.is_empty() && state.storage.is_empty() {
            return Err(nothing_to_save());
        }
        let mut reply = Reply::own_data(Saved { summary: state.summary(), saved: account.to_string() })?;
        let bytes = serde_json::to_vec(&state)?;
        with_vault(call.settings(), move |vault| vault.save_state(&account, &bytes)).await?;
        let skipped: usize = state.storage.iter().map(|origin| origin.skipped).sum();
        if skipped > 0 {
            reply = reply
                .with_note(format!("{skipped} IndexedDB records cannot leave the browser; `launch` keeps those too"));
        }
        Ok(Recorded::call(reply.with_notes(session.context.storage_left_out())))
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}

/// Give the session the cookies and storage that save_state saved. Navigate afterwards.
///
/// It restores into the profile `service:profile` if that is open, and otherwise into your session.
#[derive(Deserialize, JsonSchema)]
pub struct RestoreState {
    #[serde(flatten)]
    names: Names,
}

#[derive(Serialize)]
struct Restored {
    #[serde(flatten)]
    summary: StateSummary,
    restored: String,
}

impl Tool for RestoreState {
    type Output = Recorded;

    const NAME: &str = "restore_state";
    const EFFECTS: Effects = Effects::ACTS.offline();
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let account = self.names.account()?;
        let restored = account.to_string();
        let bytes = with_vault(call.settings(), move |vault| {
            // A signed-in page may show the account's secrets. A state needs no entry, though.
            let _ = secrets::unlock(vault, &account);
            vault.load_state(&account)
        });
        let state: State = serde_json::from_slice(&bytes.await?)?;
        let summary = state.add_to(&call.session().await?.context).await?;
        Ok(Recorded::call(Reply::own_data(Restored { summary, restored })?))
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}
