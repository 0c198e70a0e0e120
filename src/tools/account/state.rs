//! `save_state` and `restore_state`: a session's cookies and storage, kept encrypted in the vault.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webrain_browser::{Context, Cookie, Storage};
use webrain_vault::Account;

use super::{Names, for_account, with_vault};
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool, secrets};

/// All that keeps a session signed in, except session storage, which belongs to one tab.
#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// Its cookies.
    pub cookies: Vec<Cookie>,
    /// What each origin has stored.
    pub storage: Vec<Storage>,
}

impl State {
    pub(super) async fn of(context: &Context, further_origins: &[String]) -> Result<Self> {
        Ok(Self { storage: context.storage(further_origins).await?, cookies: context.cookies().await? })
    }

    /// Gives a context this state, and says how much of it there is. A cookie that the browser drops is named.
    pub(super) async fn add_to(&self, context: &Context) -> Result<Value> {
        // One invalid cookie fails them all, and the browser does not say which.
        if context.set_cookies(&self.cookies).await.is_err() {
            futures_util::future::join_all(self.cookies.chunks(1).map(|one| context.set_cookies(one))).await;
        }
        context.add_storage(&self.storage).await?;
        let kept = context.cookies().await?;
        let kept: std::collections::HashSet<_> = kept.iter().map(key).collect();
        let dropped: Vec<_> = self.cookies.iter().filter(|cookie| !kept.contains(&key(cookie))).collect();
        let mut summary = self.summary();
        if !dropped.is_empty() {
            summary["cookies"] = (self.cookies.len() - dropped.len()).into();
            summary["expired_or_invalid"] =
                dropped.iter().map(|cookie| format!("{} of {}", cookie.name, cookie.domain)).collect();
        }
        Ok(summary)
    }

    fn summary(&self) -> Value {
        let origin = |it: &Storage| json!({"origin": it.origin, "local_storage": it.local.len(), "indexed_db": it.databases.len()});
        json!({"cookies": self.cookies.len(), "origins": self.storage.iter().map(origin).collect::<Vec<_>>()})
    }
}

fn key(cookie: &Cookie) -> [&str; 4] {
    [&cookie.name, cookie.domain.trim_start_matches('.'), &cookie.path, &cookie.value]
}

/// Save the session's cookies, local storage and IndexedDB, encrypted, for restore_state.
///
/// It saves the profile `service:profile` if that is open, and otherwise your session. Session storage is not saved.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct SaveState {
    #[serde(flatten)]
    names: Names,
}

impl Tool for SaveState {
    const NAME: &str = "save_state";
    const EFFECT: Effect = Effect::Acts;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        for_account(call, &self, &self.names, save).await
    }
}

async fn save(call: Call, account: Account) -> Result<Reply> {
    let entries = secrets::vault(call.settings()).list()?;
    let origins = entries.into_iter().find(|(entry, _)| entry.account == account).map(|(entry, _)| entry.origins);
    let session = call.running_session().await?;
    let state = match &session {
        Some(session) => State::of(&session.context, &origins.unwrap_or_default()).await?,
        None => State::default(),
    };
    if state.cookies.is_empty() && state.storage.is_empty() {
        let error = Error::new("the session has no cookies or storage, so any earlier state was kept");
        return Err(error.next("sign in first"));
    }
    let (bytes, mut summary) = (serde_json::to_vec(&state)?, state.summary());
    summary["saved"] = account.to_string().into();
    with_vault(&call, move |vault| vault.save_state(&account, &bytes)).await?;
    let skipped: usize = state.storage.iter().map(|origin| origin.skipped).sum();
    let skipped =
        (skipped > 0).then(|| format!("{skipped} IndexedDB records cannot leave the browser; launch keeps those too"));
    let notes = skipped.into_iter().chain(session.and_then(|session| session.context.storage_left_out()));
    Ok(notes.fold(Reply::data(summary)?, Reply::with_note))
}

/// Give the session the cookies and storage that save_state saved. Navigate afterwards.
///
/// It restores into the profile `service:profile` if that is open, and otherwise into your session.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct RestoreState {
    #[serde(flatten)]
    names: Names,
}

impl Tool for RestoreState {
    const NAME: &str = "restore_state";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        for_account(call, &self, &self.names, restore).await
    }
}

async fn restore(call: Call, account: Account) -> Result<Reply> {
    let name = account.to_string();
    let bytes = with_vault(&call, move |vault| {
        // A signed-in page may show the account's secrets. A state needs no entry, though.
        let _ = secrets::unlock(vault, &account);
        vault.load_state(&account)
    });
    let state: State = serde_json::from_slice(&bytes.await?)?;
    let mut summary = state.add_to(&call.session().await?.context).await?;
    summary["restored"] = name.into();
    Reply::data(summary)
}
