//! The nine Weles tools, as a thin layer over our own browser. `mcp::weles` serves them.

mod page;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::{Emulation, Tab, TabOptions};

use crate::arguments::{Arguments, decode};
use crate::session::Setup;
use crate::{Call, Error, Result};

/// A tool's name, what it does, and its arguments as `name:type`, with `!` after a required one.
pub const TOOLS: [(&str, &str, &str); 9] = [
    ("weles_browser_start", "Start a browser", "headless:boolean browser:string locale:string proxy:string"),
    ("weles_browser_close", "Close a browser and its pages", "browserId:string!"),
    ("weles_page_new", "Open a page", "browserId:string!"),
    ("weles_page_goto", "Load an address", "pageId:string! url:string! waitUntil:string timeout:number"),
    ("weles_page_text", "The text of the page or of an element", "pageId:string! selector:string timeout:number"),
    ("weles_page_click", "Click an element", "pageId:string! selector:string! timeout:number"),
    ("weles_page_fill", "Set a field", "pageId:string! selector:string! value:string! timeout:number"),
    (
        "weles_page_screenshot",
        "Take a screenshot",
        "pageId:string! path:string fullPage:boolean type:string quality:number",
    ),
    ("weles_page_evaluate", "The awaited value of a JavaScript expression", "pageId:string! expression:string!"),
];

/// The JSON schema of a row's arguments.
pub fn schema(arguments: &str) -> Arguments {
    let typed = || arguments.split(' ').filter_map(|argument| argument.split_once(':'));
    let properties: Arguments =
        typed().map(|(name, kind)| (name.into(), json!({"type": kind.trim_end_matches('!')}))).collect();
    let required: Vec<_> = typed().filter(|(_, kind)| kind.ends_with('!')).map(|(name, _)| name).collect();
    [("type", json!("object")), ("properties", json!(properties)), ("required", json!(required))]
        .into_iter()
        .map(|(key, value)| (key.into(), value))
        .collect()
}

/// One client's browsers and pages. Each browser is a session of the [`crate::App`], under the same id.
#[derive(Default)]
pub struct Weles {
    last_browser: AtomicU64,
    last_page: AtomicU64,
    browsers: Mutex<HashMap<String, Started>>,
}

struct Started {
    locale: Option<String>,
    pages: HashMap<String, Tab>,
}

#[derive(Deserialize)]
struct Start {
    headless: Option<bool>,
    browser: Option<String>,
    locale: Option<String>,
    proxy: Option<Proxy>,
}

/// An address, or Playwright's object.
#[derive(Deserialize)]
#[serde(untagged)]
enum Proxy {
    Address(String),
    Parts { server: String, username: Option<String>, password: Option<String> },
}

impl Weles {
    /// Runs a tool, and gives the text of its reply.
    pub async fn call(&self, call: &Call, name: &str, arguments: Arguments) -> Result<String> {
        let id = |key: &str| arguments.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
        let reply = match name {
            "weles_browser_start" => json!({"browserId": self.start(call, decode(arguments)?).await?}),
            "weles_browser_close" => {
                let id = id("browserId");
                self.browsers().remove(&id).ok_or_else(|| unknown("browserId", &id))?;
                call.app().sessions.close(&id).await;
                json!({"closed": id})
            }
            "weles_page_new" => json!({"pageId": self.new_page(call, &id("browserId")).await?}),
            _ if TOOLS.iter().any(|(known, ..)| *known == name) => {
                let id = id("pageId");
                let tab = self.browsers().values().find_map(|started| started.pages.get(&id).cloned());
                return page::call(call, &tab.ok_or_else(|| unknown("pageId", &id))?, name, arguments).await;
            }
            _ => return Err(unknown("tool", name)),
        };
        Ok(reply.to_string())
    }

    fn browsers(&self) -> MutexGuard<'_, HashMap<String, Started>> {
        self.browsers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn start(&self, call: &Call, Start { headless, browser, locale, proxy }: Start) -> Result<String> {
        let mut settings = call.settings().clone();
        settings.headed = headless.map_or(settings.headed, |headless| !headless);
        // `chromium` is what Weles clients say when they have no preference.
        settings.engine = browser.filter(|name| name != "chromium").or(settings.engine);
        settings.proxy = proxy.map(Proxy::into_address).transpose()?.or(settings.proxy);
        crate::secrets::learn(&settings);
        let id = format!("browser-{}", self.last_browser.fetch_add(1, Ordering::Relaxed) + 1);
        call.app().sessions.open(&id, Setup::of(&settings)?, call.caller()).await?;
        self.browsers().insert(id.clone(), Started { locale, pages: HashMap::new() });
        Ok(id)
    }

    async fn new_page(&self, call: &Call, browser: &str) -> Result<String> {
        let locale = self.browsers().get(browser).ok_or_else(|| unknown("browserId", browser))?.locale.clone();
        let call = call.clone().in_session(Some(browser.into()));
        let tab = call.session().await?.context.new_tab(TabOptions::default()).await?;
        if locale.is_some() {
            tab.emulate(&Emulation { locale, ..Emulation::default() }).await?;
        }
        let id = format!("page-{}", self.last_page.fetch_add(1, Ordering::Relaxed) + 1);
        self.browsers().get_mut(browser).ok_or_else(|| unknown("browserId", browser))?.pages.insert(id.clone(), tab);
        Ok(id)
    }
}

impl Proxy {
    fn into_address(self) -> Result<String> {
        let (server, username, password) = match self {
            Self::Address(address) | Self::Parts { server: address, username: None, .. } => return Ok(address),
            Self::Parts { server, username: Some(username), password } => (server, username, password),
        };
        let mut url = url::Url::parse(&if server.contains("://") { server } else { format!("http://{server}") })?;
        let set = url.set_username(&username).and(url.set_password(password.as_deref()));
        set.map_err(|()| Error::usage("the proxy's server is not an address"))?;
        Ok(url.into())
    }
}

fn unknown(what: &str, id: &str) -> Error {
    Error::usage(format!("unknown {what}: {id}"))
}
