//! `launch` and `close_launch`: a browser on a lasting profile, as the session `service:profile`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::Visit;
use webrain_vault::Account;

use super::names::Names;
use super::sessions::Closed;
use crate::arguments::given;
use crate::platform::has_display;
use crate::session::Setup;
use crate::socket::{Listener, Server};
use crate::{Access, Call, Context, Effects, Error, Reply, Result, Tool, profiles, secrets};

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

#[derive(Serialize)]
struct Launched {
    session_id: String,
    joined: bool,
    headless: bool,
    url: String,
}

impl Tool for Launch {
    type Output = Reply;

    const NAME: &str = "launch";
    const EFFECTS: Effects = Effects::CHANGES;

    async fn run(self, call: &Call) -> Result<Reply> {
        let account = self.names.account()?;
        let mut url = given(&self.url).map(webrain_net::parse_address).transpose()?;
        let open_id = open_session_id(call, &account);
        let joined = open_id.is_some();
        let session_id = open_id.unwrap_or_else(|| account.to_string());
        if !joined {
            let headed = !self.headless.unwrap_or(!has_display());
            open(call, &account, headed).await?;
            // A signed-in page may show the account's secrets. A profile needs no entry, though.
            let unlocked = secrets::with_vault(call.settings(), move |vault| secrets::unlock(vault, &account)).await;
            if let (Ok((entry, _)), None, true) = (unlocked, &url, headed) {
                url = Some(entry.url);
            }
        }
        let call = call.clone().in_session(Some(session_id.clone()));
        let tab = call.session().await?.context.tab().await?;
        if let Some(url) = url {
            let loaded = tab.navigate(&Visit::to(url)).await;
            loaded.during(format!("the session {session_id} is open, but its page is not"))?;
        }
        Reply::own_data(Launched { session_id, joined, headless: !call.setup()?.headed, url: tab.url() })
    }

    fn access(&self) -> Access {
        Access::Exclusive
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}

/// Opens the profile's session, and serves it to the user's other processes.
async fn open(call: &Call, account: &Account, headed: bool) -> Result<()> {
    let (app, settings, id) = (call.app(), call.settings(), account.to_string());
    let folder = profiles::folder(settings, account);
    app.profiles.release(account).await;
    let listener =
        Listener::bind(&profiles::socket_path(settings, account)).during(format!("cannot use {}", folder.display()))?;
    let Some(listener) = listener else {
        return Err(Error::new(format!("another webrain is opening or closing {id}")).next("call again"));
    };
    webrain_vault::create_private_dir(&folder).during(format!("cannot make {}", folder.display()))?;
    let setup = Setup { headed, profile: Some(folder), engine: None, ..Setup::of(settings)?.launched() };
    app.sessions.open(&id, setup, call.caller()).await?;
    let sessions = Arc::clone(&app.sessions);
    let server = Server { listener, replaceable: false, dispatcher: call.dispatcher() };
    app.profiles.add(account.clone(), tokio::spawn(server.serve(Arc::clone(app), move |_| !sessions.has(&id))));
    Ok(())
}

/// The id of the account's session, if its profile is open in this process.
fn open_session_id(call: &Call, account: &Account) -> Option<String> {
    call.app().profiles.session_id(account).filter(|id| call.app().sessions.has(id))
}

/// Close the browser that launch opened. Its profile is kept.
#[derive(Deserialize, JsonSchema)]
pub struct CloseLaunch {
    #[serde(flatten)]
    names: Names,
}

impl Tool for CloseLaunch {
    type Output = Reply;

    const NAME: &str = "close_launch";
    const EFFECTS: Effects = Effects::ACTS.offline();

    async fn run(self, call: &Call) -> Result<Reply> {
        let account = self.names.account()?;
        let Some(id) = open_session_id(call, &account) else {
            return Err(Error::new(format!("the profile {account} is not open")).next("`launch` opens it"));
        };
        call.app().sessions.close(&id).await;
        call.app().profiles.release(&account).await;
        Reply::own_data(Closed { closed: &id })
    }

    fn access(&self) -> Access {
        Access::Exclusive
    }

    fn account(&self) -> Option<Result<Account>> {
        Some(self.names.account())
    }
}
