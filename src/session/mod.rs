//! Sessions: each has a browser context of its own, and a history. The browser starts when the first one is needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use webrain_browser::{Browser, Context, ContextOptions, Launch, Tab};
use webrain_policy::Source;
use webrain_scrape::http::{Client, Options, Request};

use crate::settings::Settings;
use crate::tools::browse::History;
use crate::{Call, Context as _, Error, Result};

/// One agent's cookies, tabs and refs.
pub struct Session {
    /// Its tabs and cookies.
    pub context: Context,
    history: Mutex<History>,
}

impl Session {
    /// The actions taken so far.
    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The browser and its sessions.
#[derive(Default)]
pub struct Sessions(tokio::sync::Mutex<Registry>);

#[derive(Default)]
struct Registry {
    browser: Option<Browser>,
    by_client: HashMap<String, Arc<Session>>,
}

impl Sessions {
    /// Closes what we opened.
    pub async fn close_all(&self) {
        let Registry { browser, by_client } = std::mem::take(&mut *self.0.lock().await);
        let Some(browser) = browser else { return };
        if !browser.is_ours() {
            futures_util::future::join_all(by_client.values().map(|session| session.context.close())).await;
        }
        browser.close().await;
    }
}

impl Call {
    /// The call's session, if it has a browser already.
    pub async fn running_session(&self) -> Result<Option<Arc<Session>>> {
        if let Some(id) = self.session_id() {
            return Err(Error::usage(format!("there is no session {id:?}")).next("leave session_id out"));
        }
        let session = self.app().sessions.0.lock().await.by_client.get(&self.caller().client).cloned();
        Ok(session.filter(|session| !session.context.browser().is_gone()))
    }

    /// The call's session, starting a browser if need be.
    pub async fn session(&self) -> Result<Arc<Session>> {
        if let Some(session) = self.running_session().await? {
            return Ok(session);
        }
        let settings = self.settings();
        let mut registry = self.app().sessions.0.lock().await;
        let browser = match registry.browser.clone().filter(|browser| !browser.is_gone()) {
            Some(browser) => browser,
            None => {
                registry.by_client.clear();
                registry.browser.insert(start(settings).await?).clone()
            }
        };
        if let Some(session) = registry.by_client.get(&self.caller().client) {
            return Ok(session.clone());
        }
        let options =
            ContextOptions { downloads: Some(settings.folders.output.clone()), proxy: settings.proxy.clone() };
        let context = match browser.is_ours() {
            true => browser.new_context(options).await?,
            false => browser.default_context(ContextOptions::default()),
        };
        let session = Arc::new(Session { context, history: Mutex::default() });
        registry.by_client.insert(self.caller().client.clone(), session.clone());
        Ok(session)
    }

    /// The current tab of the call's session. It is an error if no page has been opened.
    pub async fn tab(&self) -> Result<Tab> {
        let session = self.running_session().await?;
        let tab = session.and_then(|session| session.context.current());
        tab.ok_or_else(|| Error::new("no page is open").next("navigate to one"))
    }
}

async fn start(settings: &Settings) -> Result<Browser> {
    if let Some(address) = &settings.cdp_url {
        return Ok(Browser::connect(&websocket_of(address).await?, settings.addresses()).await?);
    }
    let launch = Launch {
        program: settings.chrome.clone().map_or_else(webrain_browser::find_chrome, Ok)?,
        headed: settings.headed,
        profile: None,
        scratch: settings.folders.cache.join("scratch"),
        policy: settings.addresses(),
    };
    Ok(Browser::launch(&launch).await?)
}

/// An `http:` endpoint names its WebSocket at `/json/version`.
async fn websocket_of(address: &str) -> Result<String> {
    let url = webrain_scrape::parse_address(address).during("CDP_URL")?;
    if url.scheme().starts_with("ws") {
        return Ok(url.into());
    }
    let ask = async {
        let request = Request::get(url.join("/json/version")?, Source::Caller);
        let body = Client::new(Options::default())?.send(request).await?.bytes().await?;
        let version: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        version["webSocketDebuggerUrl"]
            .as_str()
            .map(String::from)
            .ok_or_else(|| Error::new("it names no WebSocket at /json/version"))
    };
    let origin = url.origin().ascii_serialization();
    ask.await.map_err(|cause| webrain_browser::Error::Connect { url: origin, cause: cause.to_string() }.into())
}
