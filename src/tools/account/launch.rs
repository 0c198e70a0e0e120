//! `launch` and `close_launch`: a browser on a lasting profile, as the session `service:profile`.
//!
//! The process that opens a profile serves a socket beside it. Other processes of the user send their calls there.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use webrain_browser::{ActionResult, Visit};
use webrain_vault::Account;

use super::{Names, with_vault};
use crate::mcp::socket::{Client, Listener, Socket};
use crate::platform::has_display;
use crate::registry::Arguments;
use crate::session::Setup;
use crate::tools::browse::given;
use crate::{Answer, Call, Context, Effect, Error, Reply, Result, Tool, Way, secrets};

/// The profiles that this process holds, each with the task that serves its socket.
#[derive(Default)]
pub struct OpenProfiles {
    held: Mutex<Vec<(Account, JoinHandle<()>)>>,
    changing: tokio::sync::Mutex<()>,
}

impl OpenProfiles {
    fn held(&self) -> MutexGuard<'_, Vec<(Account, JoinHandle<()>)>> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|(_, serving)| !serving.is_finished());
        held
    }
}

/// The id of the account's session, if this process holds its profile.
fn session_here(call: &Call, account: &Account) -> Option<String> {
    let held = call.app().accounts.profiles.held().iter().find(|(held, _)| held == account)?.0.to_string();
    call.app().sessions.has(&held).then_some(held)
}

fn folder(call: &Call, account: &Account) -> PathBuf {
    call.settings().folders.data.join("profiles").join(account.file_name())
}

fn socket(call: &Call, account: &Account) -> PathBuf {
    folder(call, account).with_added_extension("socket")
}

/// Has the process that holds the profile answer a call. `None` if no other process holds it.
async fn forward(call: &Call, account: &Account, name: &str, arguments: &Arguments) -> Result<Option<Answer>> {
    if call.app().accounts.profiles.held().iter().any(|(held, _)| held == account) {
        return Ok(None);
    }
    match Client::connect(&socket(call, account)).await {
        Some(holder) => holder.call(call, name, arguments).await,
        None => Ok(None),
    }
}

/// Answers a call whose `session_id` is a profile that another process holds.
pub(crate) async fn route(call: &Call, name: &str, arguments: &mut Arguments) -> Result<Option<Answer>> {
    let names = arguments.get("session_id").and_then(Value::as_str).and_then(|id| id.split_once(':'));
    let Some(account) = names.and_then(|(service, profile)| Account::new(service, profile).ok()) else {
        return Ok(None);
    };
    if let Some(id) = session_here(call, &account) {
        arguments.insert("session_id".into(), id.into());
        return Ok(None);
    }
    forward(call, &account, name, arguments).await
}

/// Does the work of a tool that names an account, and records it in the session's history.
///
/// It works on the session that the caller named, else on the account's open profile in whichever process holds that,
/// else on the caller's own session.
pub(super) async fn for_account<T, F>(
    call: &Call,
    tool: &T,
    names: &Names,
    work: impl FnOnce(Call, Account) -> F,
) -> Result<Reply>
where
    T: Tool + Serialize + Sync,
    F: Future<Output = Result<Reply>>,
{
    let (mut call, account) = (call.clone(), names.account()?);
    if call.session_id().is_none() {
        if let Some(reply) = elsewhere(&call, &account, T::NAME, json!({})).await? {
            return Ok(reply);
        }
        call.shared.session_id = session_here(&call, &account);
    }
    let reply = work(call.clone(), account).await?;
    if let Some(session) = call.running_session().await?.filter(|_| reply.failure().is_none()) {
        session.history().record(tool, &ActionResult::default());
    }
    Ok(reply)
}

/// The holder's answer as a reply of our own, so that it also serves as a step of `run`.
async fn elsewhere(call: &Call, account: &Account, tool: &str, mut arguments: Value) -> Result<Option<Reply>> {
    (arguments["service"], arguments["profile"]) = (account.service().into(), account.profile().into());
    let Some(answer) = forward(call, account, tool, &serde_json::from_value(arguments)?).await? else {
        return Ok(None);
    };
    match serde_json::from_str::<Value>(&answer.text) {
        Ok(data) if data.get("error").is_none() => {
            let reply = answer.remarks.into_iter().fold(Reply::data(data)?, Reply::with_note);
            Ok(Some(if answer.code == 0 { reply } else { reply.failed() }))
        }
        _ if call.way() == Way::Mcp => Err(Error::new(answer.text)),
        _ => Err(Error::new(answer.remarks.join("\n").trim_start_matches("error: "))),
    }
}

/// Open a browser on a profile that lasts, as the session `service:profile`.
///
/// What it is signed in to survives restarts. If another webrain of this user has it open, that browser is joined.
#[derive(Deserialize, JsonSchema)]
pub struct Launch {
    #[serde(flatten)]
    names: Names,
    /// A page to open; in a window, the vault entry's by default.
    url: Option<String>,
    /// Show no window. By default one is shown if there is a display.
    headless: Option<bool>,
}

impl Tool for Launch {
    const NAME: &str = "launch";
    const EFFECT: Effect = Effect::Changes;
    const LASTING: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let account = self.names.account()?;
        let mut url = given(&self.url).map(webrain_net::parse_address).transpose()?;
        if let Some(reply) =
            elsewhere(call, &account, Self::NAME, json!({"url": url, "headless": self.headless})).await?
        {
            return Ok(reply);
        }
        let _changing = call.app().accounts.profiles.changing.lock().await;
        let mut call = call.clone();
        call.shared.session_id = session_here(&call, &account);
        let joined = call.session_id().is_some();
        if !joined {
            let headed = !self.headless.unwrap_or(!has_display());
            open(&call, &account, headed).await?;
            call.shared.session_id = Some(account.to_string());
            // A signed-in page may show the account's secrets. A profile needs no entry, though.
            let wanted = account.clone();
            let entry = with_vault(&call, move |vault| secrets::unlock(vault, &wanted)).await.ok();
            url = url.or(entry.filter(|_| headed).map(|(entry, _)| entry.url));
        }
        let context = call.session().await?.context.clone();
        let tab = context.tab().await?;
        if let Some(url) = url {
            let _turn = context.turn().await;
            tab.navigate(&Visit::to(url))
                .await
                .during(format!("the session {account} is open, but its page is not"))?;
        }
        Reply::data(
            json!({"session_id": call.session_id(), "joined": joined, "headless": !call.setup()?.headed, "url": tab.url()}),
        )
    }
}

async fn open(call: &Call, account: &Account, headed: bool) -> Result<()> {
    let (app, folder, id) = (call.app(), folder(call, account), account.to_string());
    release(call, account).await;
    let listener = Listener::bind(&socket(call, account)).during(format!("cannot use {}", folder.display()))?;
    let listener =
        listener.ok_or_else(|| Error::new(format!("another webrain is opening or closing {id}")).next("call again"))?;
    webrain_vault::create_private_dir(&folder).during(format!("cannot make {}", folder.display()))?;
    let setup = Setup { headed, profile: Some(folder), cdp_url: None, engine: None, ..Setup::of(call.settings())? };
    app.sessions.open(&id, setup, call).await?;
    let (served, watched) = (Arc::clone(app), Arc::clone(app));
    let serving = Socket { listener, replaceable: false }.serve(served, move |_| !watched.sessions.has(&id));
    app.accounts.profiles.held().push((account.clone(), tokio::spawn(serving)));
    Ok(())
}

/// Gives up the profile's socket. A call that came through it still gets its answer.
async fn release(call: &Call, account: &Account) {
    let serving = call.app().accounts.profiles.held().extract_if(.., |(held, _)| held == account).next();
    if let Some((_, serving)) = serving {
        serving.abort();
        let _ = serving.await;
    }
}

/// Close the browser that launch opened. Its profile is kept.
#[derive(Deserialize, JsonSchema)]
pub struct CloseLaunch {
    #[serde(flatten)]
    names: Names,
}

impl Tool for CloseLaunch {
    const NAME: &str = "close_launch";
    const EFFECT: Effect = Effect::Changes;

    async fn run(self, call: &Call) -> Result<Reply> {
        let account = self.names.account()?;
        if let Some(reply) = elsewhere(call, &account, Self::NAME, json!({})).await? {
            return Ok(reply);
        }
        let _changing = call.app().accounts.profiles.changing.lock().await;
        let id = session_here(call, &account)
            .ok_or_else(|| Error::new(format!("the profile {account} is not open")).next("launch opens it"))?;
        call.app().sessions.close(&id).await;
        release(call, &account).await;
        Reply::data(json!({"closed": id}))
    }
}
