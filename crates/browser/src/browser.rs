//! One running browser: started by us, or attached to.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use webrain_cdp::{Connection, Session};
use webrain_policy::AddressPolicy;

use crate::launch::{Launch, Process};
use crate::router::Router;
use crate::{Context, ContextOptions, Error, Result, lock, text};

const TIME_TO_SAVE: Duration = Duration::from_secs(10);

/// A handle to a browser. One that we launched exits when the last handle, context and tab are dropped.
#[derive(Clone)]
pub struct Browser(pub(crate) Arc<BrowserInner>);

pub(crate) struct BrowserInner {
    pub root: Session,
    pub router: Arc<Router>,
    pub policy: AddressPolicy,
    /// Whether a person may be using its windows too.
    pub shared: bool,
    process: Mutex<Option<Process>>,
}

impl Browser {
    /// Starts Chrome.
    pub async fn launch(launch: &Launch) -> Result<Self> {
        let router = Arc::new(Router::new(true));
        let (process, connection) = launch.start(router.clone())?;
        let browser = Self::new(&connection, router, launch.policy.clone(), launch.headed);
        if browser.follow_new_tabs().await.is_err() {
            return Err(process.failure().await);
        }
        *lock(&browser.0.process) = Some(process);
        Ok(browser)
    }

    /// Attaches to the browser at a `ws:` or `wss:` address. Its own tabs are left alone.
    pub async fn connect(url: &str, policy: AddressPolicy) -> Result<Self> {
        let router = Arc::new(Router::new(false));
        // The query of a hosted browser's address holds its key.
        let shown = url.split('?').next().unwrap_or_default();
        let failed = |cause: String| Error::Connect { url: shown.into(), cause };
        let connection = Connection::over_websocket(url, router.clone()).await.map_err(|e| failed(e.to_string()))?;
        let browser = Self::new(&connection, router, policy, true);
        browser.follow_new_tabs().await.map_err(|error| failed(error.to_string()))?;
        Ok(browser)
    }

    fn new(connection: &Connection, router: Arc<Router>, policy: AddressPolicy, shared: bool) -> Self {
        Self(Arc::new(BrowserInner { root: connection.root(), router, policy, shared, process: Mutex::default() }))
    }

    /// New tabs wait for us before their first request, so that a popup is under the policy from the start.
    async fn follow_new_tabs(&self) -> Result<(), webrain_cdp::Error> {
        let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{ "type": "page" }] });
        self.0.root.call("Target.setAutoAttach", params).await.map(drop)
    }

    /// A context with cookies and storage of its own, which are never written to disk.
    pub async fn new_context(&self, options: ContextOptions) -> Result<Context> {
        let mut params = json!({ "disposeOnDetach": true });
        if let Some(proxy) = &options.proxy {
            params["proxyServer"] = proxy.as_str().into();
        }
        let created = self.0.root.call("Target.createBrowserContext", params).await?;
        Ok(Context::new(self.clone(), Some(text(&created["browserContextId"])), options))
    }

    /// The context of the profile itself, with whatever it is signed in to.
    pub fn default_context(&self, options: ContextOptions) -> Context {
        Context::new(self.clone(), None, options)
    }

    /// Whether we launched it.
    pub fn is_ours(&self) -> bool {
        self.0.router.owns_browser
    }

    /// Whether the browser has exited or the connection to it is lost.
    pub fn is_gone(&self) -> bool {
        self.0.root.connection().is_closed()
    }

    /// Ends a browser that we launched, letting a lasting profile be saved. Of another, only the connection ends.
    pub async fn close(&self) {
        let process = lock(&self.0.process).take();
        match process {
            Some(process) if process.keeps_profile() => {
                self.0.root.send("Browser.close", json!({}));
                process.end(TIME_TO_SAVE).await;
            }
            Some(process) => process.end(Duration::ZERO).await,
            None => {}
        }
        self.0.root.connection().close();
    }
}

impl Drop for BrowserInner {
    fn drop(&mut self) {
        self.root.connection().close();
    }
}
