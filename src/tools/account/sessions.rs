//! The tools that open, close and list sessions.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_policy::Source;

use crate::arguments::given;
use crate::session::{DEFAULT_SESSION, Setup, Slot, check_cdp_argument, parse_cdp_url};
use crate::text::head;
use crate::{Access, Call, Effects, Error, Reply, Result, Tool};

const MAX_ID_CHARS: usize = 64;
/// How much of an address a list shows.
const LISTED_URL_CHARS: usize = 200;

/// Open a session with cookies and tabs of its own; give its session_id to other tools.
///
/// It outlives a reconnect, and closes when it has been idle for 30 minutes.
#[derive(Deserialize, JsonSchema)]
pub struct Open {
    /// A name of letters, digits, - and _; otherwise one is made.
    session_id: Option<String>,
    /// chrome, headless-shell, lightpanda or obscura.
    engine: Option<String>,
    /// A running browser to attach to.
    ///
    /// The first session there uses its profile's cookies, in a tab of its own. Further ones are isolated.
    cdp_url: Option<String>,
    /// As in http://user:password@host:port or socks5://host:port.
    proxy: Option<String>,
}

impl Tool for Open {
    type Output = Reply;

    const NAME: &str = "open_session";
    const EFFECTS: Effects = Effects::CHANGES;
    const POSITIONAL: &[&str] = &["session_id"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let id = given(&self.session_id).map_or_else(|| format!("s{:08x}", rand::random::<u32>()), str::to_owned);
        if id == DEFAULT_SESSION
            || id.chars().count() > MAX_ID_CHARS
            || !id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        {
            return Err(Error::usage(format!("a session cannot be called \"{id:.80}\""))
                .next("use up to 64 letters, digits, - and _, other than \"default\""));
        }
        let sessions = &call.app().sessions;
        let mut setup = Setup { isolated: true, ..Setup::of(call.settings())? };
        if let Some(engine) = given(&self.engine) {
            setup.engine = Some(engine.parse().map_err(Error::usage)?);
            setup = setup.launched();
        }
        if let Some(address) = given(&self.cdp_url) {
            check_cdp_argument(address, &setup.policy).await?;
            setup = Setup { cdp_url: Some(address.to_owned()), ..setup.launched() };
            setup.isolated = sessions.is_attached_to(address);
        }
        if let Some(proxy) = given(&self.proxy) {
            let proxy: webrain_browser::Proxy = proxy.parse().map_err(Error::usage)?;
            crate::secrets::learn_proxy(&proxy);
            // A proxy is an address that the caller has us connect to, like any other.
            let server = proxy.to_string();
            let host = server.split_once("://").map_or("", |(_, host)| host);
            setup.policy.resolve(&format!("http://{host}").parse()?, Source::Caller).await?;
            setup.proxy = Some(proxy);
        }
        sessions.open(&id, setup, call.caller()).await?;
        let slot = sessions.find(Some(&id), call.caller())?;
        Reply::own_data(slot.map(|slot| SessionRow::of(&slot, None)))
    }

    fn access(&self) -> Access {
        Access::Exclusive
    }
}

/// Close a session, with its tabs and cookies.
#[derive(Deserialize, JsonSchema)]
pub struct Close {
    /// Otherwise your default session.
    session_id: Option<String>,
}

/// The reply of a tool that closes a session.
#[derive(Serialize)]
pub struct Closed<'a> {
    pub closed: &'a str,
}

impl Tool for Close {
    type Output = Reply;

    const NAME: &str = "close_session";
    const EFFECTS: Effects = Effects::ACTS.offline();
    const POSITIONAL: &[&str] = &["session_id"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let id = given(&self.session_id).unwrap_or(DEFAULT_SESSION);
        crate::hand_over::wait_for_control(&call.clone().in_session(Some(id.to_owned()))).await?;
        call.app().sessions.close_for(id, call.caller()).await?;
        Reply::own_data(Closed { closed: id })
    }

    fn access(&self) -> Access {
        Access::Exclusive
    }
}

/// List the named sessions and your default one.
#[derive(Deserialize, JsonSchema)]
pub struct List {}

impl Tool for List {
    type Output = Reply;

    const NAME: &str = "list_sessions";
    const EFFECTS: Effects = Effects::READS.offline();

    async fn run(self, call: &Call) -> Result<Reply> {
        let mut list = SessionList { sessions: Vec::new(), other_clients: 0 };
        for (idle, slot) in call.app().sessions.list() {
            if slot.name.is_some() || slot.client == call.caller().client {
                list.sessions.push(SessionRow::of(&slot, Some(idle)));
            } else {
                list.other_clients += 1;
            }
        }
        Reply::own_data(list)
    }

    fn access(&self) -> Access {
        Access::Background
    }
}

#[derive(Serialize)]
struct SessionList {
    sessions: Vec<SessionRow>,
    other_clients: usize,
}

#[derive(Serialize)]
struct SessionRow {
    session_id: String,
    engine: &'static str,
    tabs: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cdp_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle_seconds: Option<u64>,
}

impl SessionRow {
    fn of(slot: &Slot, idle: Option<Duration>) -> Self {
        // The rest of a hosted browser's address holds its key.
        let attached = slot.setup.cdp_url.as_deref().and_then(|address| parse_cdp_url(address).ok());
        let mut row = Self {
            session_id: slot.name.as_deref().unwrap_or(DEFAULT_SESSION).to_owned(),
            engine: slot.setup.engine.unwrap_or_default().name(),
            tabs: 0,
            url: None,
            cdp_url: attached.map(|url| url.origin().ascii_serialization()),
            proxy: slot.setup.proxy.as_ref().map(ToString::to_string),
            idle_seconds: idle.map(|idle| idle.as_secs()),
        };
        if let Some(session) = slot.running() {
            row.engine = session.context.browser().engine().name();
            row.tabs = session.context.tabs().len();
            row.url = session.context.current().map(|tab| head(&tab.url(), LISTED_URL_CHARS).to_owned());
        }
        row
    }
}
