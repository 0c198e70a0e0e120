//! The tools that open, close and list sessions.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use webrain_policy::Source;

use super::registry::{Owner, Slot};
use super::setup::parse_cdp_url;
use super::{DEFAULT, Setup, unknown};
use crate::tools::browse::given;
use crate::{Call, Effect, Error, Reply, Result, Spec, Tool};

pub(crate) static TOOLS: &[Spec] = &[Spec::of::<Open>(), Spec::of::<Close>(), Spec::of::<List>()];

/// Open a session with cookies and tabs of its own; give its session_id to other tools.
///
/// It outlives a reconnect, and closes when it has been idle for 30 minutes.
#[derive(Deserialize, JsonSchema)]
struct Open {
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
    const NAME: &str = "open_session";
    const EFFECT: Effect = Effect::Changes;
    const POSITIONAL: &[&str] = &["session_id"];
    const LASTING: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let id = given(&self.session_id).map_or_else(|| format!("s{:08x}", rand::random::<u32>()), str::to_owned);
        if id == DEFAULT || id.chars().count() > 64 || !id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(Error::usage(format!("a session cannot be called \"{id:.80}\""))
                .next("use up to 64 letters, digits, - and _, other than \"default\""));
        }
        let sessions = &call.app().sessions;
        let mut setup = Setup { isolated: true, ..Setup::of(call.settings())? };
        if let Some(engine) = given(&self.engine) {
            (setup.engine, setup.cdp_url) = (Some(engine.parse().map_err(Error::usage)?), None);
        }
        if let Some(address) = given(&self.cdp_url) {
            let mut url = parse_cdp_url(address)?;
            let _ = url.set_scheme("http");
            setup.policy.resolve(&url, Source::Caller).await?;
            setup.cdp_url = Some(address.to_owned());
            setup.isolated = sessions.slots().iter().any(|slot| slot.setup.cdp_url == setup.cdp_url);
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
        sessions.open(&id, setup, call).await?;
        Reply::data(describe(&*sessions.named(&id).ok_or_else(|| unknown(&id, call))?))
    }
}

/// Close a session, with its tabs and cookies.
#[derive(Deserialize, JsonSchema)]
struct Close {
    /// Otherwise your default session.
    session_id: Option<String>,
}

impl Tool for Close {
    const NAME: &str = "close_session";
    const EFFECT: Effect = Effect::Acts;
    const POSITIONAL: &[&str] = &["session_id"];
    const LASTING: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let id = given(&self.session_id).unwrap_or(DEFAULT);
        let owner =
            if id == DEFAULT { Owner::Client(call.caller().client.clone()) } else { Owner::Name(id.to_owned()) };
        if !call.app().sessions.close_owned(&owner).await {
            return Err(unknown(id, call));
        }
        Reply::data(json!({"closed": id}))
    }
}

/// List the named sessions and your default one.
#[derive(Deserialize, JsonSchema)]
struct List {}

impl Tool for List {
    const NAME: &str = "list_sessions";
    const EFFECT: Effect = Effect::Reads;
    const LASTING: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let slots = call.app().sessions.slots();
        let mine = slots
            .iter()
            .filter(|slot| !matches!(&slot.owner, Owner::Client(client) if *client != call.caller().client));
        let described = |slot: &std::sync::Arc<Slot>| {
            let mut session = describe(slot);
            session["idle_seconds"] = slot.idle().as_secs().into();
            session
        };
        let sessions: Vec<_> = mine.map(described).collect();
        Reply::data(json!({"sessions": sessions, "other_clients": slots.len() - sessions.len()}))
    }
}

fn describe(slot: &Slot) -> Value {
    let (setup, running) = (&slot.setup, slot.running());
    let id = if let Owner::Name(name) = &slot.owner { name } else { DEFAULT };
    let engine =
        running.as_ref().map_or(setup.engine.unwrap_or_default(), |session| session.context.browser().engine());
    let tabs = running.as_ref().map_or(0, |session| session.context.tabs().len());
    let mut session = json!({"session_id": id, "engine": engine.name(), "tabs": tabs});
    let url = running.and_then(|session| session.context.current()).map(|tab| tab.url());
    let attached = setup.cdp_url.as_deref().and_then(|address| parse_cdp_url(address).ok());
    let attached = attached.map(|url| url.origin().ascii_serialization());
    for (key, value) in [("url", url), ("cdp_url", attached), ("proxy", setup.proxy.as_ref().map(ToString::to_string))]
    {
        if let Some(value) = value {
            session[key] = crate::reply::paging::head(&value, 200).into();
        }
    }
    session
}
