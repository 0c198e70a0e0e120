//! The Weles tools, as a thin layer over our own browser. `mcp::weles` serves them.

mod network;
mod page;
pub mod tools;
mod waiting;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::{Emulation, TabOptions};

use self::page::OpenPage;
use self::tools::{REFUSED, Tool};
use crate::arguments::{Arguments, decode};
use crate::session::{Setup, cookie_file};
use crate::{Call, Error, Result};

/// The arguments of `weles_browser_start` that a model may not give, and what each would choose.
const REFUSED_ARGUMENTS: [(&str, &str); 2] = [
    ("chromiumPath", "a program; the user sets WEBRAIN_CHROME"),
    ("userDataDir", "a profile; use weles_browser_storage"),
];

/// One client's browsers and pages. Each browser is a session of the [`crate::App`], under the same id.
#[derive(Default)]
pub struct Weles {
    last_browser: AtomicU64,
    last_page: AtomicU64,
    browsers: Mutex<HashMap<String, Started>>,
}

struct Started {
    locale: Option<String>,
    pages: HashMap<String, Arc<OpenPage>>,
}

#[derive(Deserialize)]
struct Start {
    headless: Option<bool>,
    browser: Option<String>,
    os: Option<String>,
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
        if let Some((_, action)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
            return Err(Error::usage(format!("{name} is not supported: webrain cannot {action}")));
        }
        let reply = match Tool::named(name).ok_or_else(|| unknown("tool", name))?.name {
            "weles_browser_start" => self.start(call, arguments).await?,
            "weles_browser_close" => {
                let id = id("browserId");
                self.browsers().remove(&id).ok_or_else(|| unknown("browserId", &id))?;
                call.app().sessions.close(&id).await;
                json!({"closed": id})
            }
            "weles_browser_storage" => {
                apply_storage(&self.in_browser(call, &id("browserId"))?, id("path").as_ref()).await?
            }
            "weles_page_new" => json!({"pageId": self.new_page(call, &id("browserId")).await?}),
            _ => {
                let (browser, page) = self.find_page(&id("pageId"))?;
                return page::call(&self.in_browser(call, &browser)?, &page, name, arguments).await;
            }
        };
        Ok(reply.to_string())
    }

    /// The call, in the session of this browser.
    fn in_browser(&self, call: &Call, id: &str) -> Result<Call> {
        if !self.browsers().contains_key(id) {
            return Err(unknown("browserId", id));
        }
        Ok(call.clone().in_session(Some(id.into())))
    }

    /// A page, and the id of its browser.
    fn find_page(&self, id: &str) -> Result<(String, Arc<OpenPage>)> {
        let browsers = self.browsers();
        let found = browsers.iter().find_map(|(browser, it)| Some((browser.clone(), it.pages.get(id)?.clone())));
        found.ok_or_else(|| unknown("pageId", id))
    }

    fn browsers(&self) -> MutexGuard<'_, HashMap<String, Started>> {
        self.browsers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn start(&self, call: &Call, arguments: Arguments) -> Result<Value> {
        for (name, choice) in REFUSED_ARGUMENTS {
            if arguments.get(name).is_some_and(|value| !value.is_null()) {
                return Err(Error::usage(format!("{name} is refused: a caller may not choose {choice}")));
            }
        }
        let Start { headless, browser, os, locale, proxy } = decode(arguments)?;
        let mut settings = call.settings().clone();
        settings.headed = headless.map_or(settings.headed, |headless| !headless);
        // `chromium` is what Weles clients say when they have no preference.
        settings.engine = browser.filter(|name| name != "chromium").or(settings.engine);
        settings.proxy = proxy.map(Proxy::into_address).transpose()?.or(settings.proxy);
        crate::secrets::learn(&settings);
        let id = format!("browser-{}", self.last_browser.fetch_add(1, Ordering::Relaxed) + 1);
        call.app().sessions.open(&id, Setup::of(&settings)?, call.caller()).await?;
        self.browsers().insert(id.clone(), Started { locale, pages: HashMap::new() });
        let mut reply = json!({"browserId": id});
        if os.is_some_and(|os| os != std::env::consts::OS) {
            reply["note"] = format!("os is not applied: pages see {}", std::env::consts::OS).into();
        }
        Ok(reply)
    }

    async fn new_page(&self, call: &Call, browser: &str) -> Result<String> {
        let locale = self.browsers().get(browser).ok_or_else(|| unknown("browserId", browser))?.locale.clone();
        let tab = self.in_browser(call, browser)?.session().await?.context.new_tab(TabOptions::default()).await?;
        if locale.is_some() {
            tab.emulate(&Emulation { locale, ..Emulation::default() }).await?;
        }
        let id = format!("page-{}", self.last_page.fetch_add(1, Ordering::Relaxed) + 1);
        let page = Arc::new(OpenPage { tab, cleared: Default::default() });
        self.browsers().get_mut(browser).ok_or_else(|| unknown("browserId", browser))?.pages.insert(id.clone(), page);
        Ok(id)
    }
}

async fn apply_storage(call: &Call, path: &Path) -> Result<Value> {
    let state = cookie_file::parse(&cookie_file::read_file(&call.files().read_unseen(path)?)?, None)?;
    let kept = state.add_to(&call.session().await?.context).await?;
    Ok(json!({"cookies": kept.cookies, "origins": state.storage.len()}))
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
