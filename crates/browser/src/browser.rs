//! One running browser: started by us, or attached to.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::json;
use webrain_cdp::{Connection, Session};
use webrain_policy::AddressPolicy;

use crate::process::Process;
use crate::router::Router;
use crate::{Context, ContextOptions, Engine, Error, Launch, Proxy, Result, lock, text};

const TIME_TO_SAVE: Duration = Duration::from_secs(10);
const PROBE_LIMIT: Duration = Duration::from_secs(3);

/// A handle to a browser. One that we launched exits when the last handle, context and tab are dropped.
#[derive(Clone)]
pub struct Browser(pub(crate) Arc<BrowserInner>);

pub(crate) struct BrowserInner {
    pub root: Session,
    pub router: Arc<Router>,
    pub policy: AddressPolicy,
    /// Whether a person may be using its windows too.
    pub shared: bool,
    /// What each context must be told, if the browser lacks commands that we use.
    pub too_old: OnceLock<String>,
    /// Its WebSocket, if it is not on a pipe.
    endpoint: Option<String>,
    engine: Engine,
    time_to_save: Duration,
    process: Mutex<Option<Process>>,
}

impl Browser {
    /// Starts an engine.
    pub async fn launch(launch: &Launch) -> Result<Self> {
        let router = Arc::new(Router::new(true));
        if let Some(profile) = &launch.profile {
            crate::profile::claim(profile).await?;
        }
        let (process, connection, endpoint) = if launch.engine.is_chromium() {
            let (process, connection) = launch.start(router.clone())?;
            (process, Ok(connection), None)
        } else {
            let served = launch.serve(0).await?;
            (served.process, Connection::over_websocket(&served.url, router.clone()).await, Some(served.url))
        };
        let Ok(connection) = connection else { return Err(process.failure().await) };
        let mut inner = BrowserInner::new(&connection, router, launch.engine, launch.policy.clone(), endpoint);
        inner.shared = launch.headed;
        inner.time_to_save = if launch.profile.is_some() { TIME_TO_SAVE } else { Duration::ZERO };
        let browser = Self(Arc::new(inner));
        match browser.follow_new_tabs().await {
            Ok(()) => {}
            Err(webrain_cdp::Error::Timeout { seconds, .. }) => {
                return Err(process.silence(Duration::from_secs(seconds)));
            }
            Err(_) => return Err(process.failure().await),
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
        // Lightpanda calls itself Chrome, but only it knows this command, and refuses it in these words.
        let probe = connection.root().call("LP.getMarkdown", json!({})).within(PROBE_LIMIT).await;
        let is_lightpanda = probe.is_err_and(|refusal| refusal.to_string().contains("NoBrowserContext"));
        let engine = if is_lightpanda { Engine::Lightpanda } else { Engine::Chrome };
        let browser = Self(Arc::new(BrowserInner::new(&connection, router, engine, policy, Some(url.into()))));
        browser.follow_new_tabs().await.map_err(|error| failed(error.to_string()))?;
        Ok(browser)
    }

    /// A further connection to the same process. Lightpanda has one tab and one set of cookies for each.
    pub(crate) async fn connect_again(&self) -> Result<Self> {
        Self::connect(self.0.endpoint.as_deref().unwrap_or_default(), self.0.policy.clone()).await
    }

    /// Its engine.
    pub fn engine(&self) -> Engine {
        self.0.engine
    }

    /// New tabs wait for us before their first request, so that a popup is under the policy from the start.
    async fn follow_new_tabs(&self) -> Result<(), webrain_cdp::Error> {
        let mut filter = vec![json!({ "type": "page" })];
        let version = self.0.root.call("Browser.getVersion", json!({})).await?;
        if let Some(warning) = self.engine().too_old(&text(&version["product"])) {
            self.0.too_old.get_or_init(|| warning);
        }
        if self.is_ours()
            && let Some(identity) = crate::presentation::identity(&version)
        {
            self.0.router.identity.get_or_init(|| identity);
            filter.extend(["shared_worker", "service_worker"].map(|kind| json!({ "type": kind })));
        }
        let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        self.0.root.call("Target.setAutoAttach", params).await.map(drop)
    }

    /// A context with cookies and storage of its own, which are never written to disk.
    pub async fn new_context(&self, options: ContextOptions) -> Result<Context> {
        let mut params = json!({ "disposeOnDetach": true });
        if let Some(proxy) = &options.proxy {
            params["proxyServer"] =
                if self.engine().is_chromium() { proxy.for_chromium()? } else { proxy.full() }.into();
            params["proxyBypassList"] = self.engine().is_chromium().then_some(Proxy::NO_BYPASS).into();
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
        if let Some(process) = process {
            if !self.0.time_to_save.is_zero() {
                self.0.root.send("Browser.close", json!({}));
            }
            process.end(self.0.time_to_save).await;
        }
        self.0.root.connection().close();
    }
}

impl BrowserInner {
    fn new(
        connection: &Connection,
        router: Arc<Router>,
        engine: Engine,
        policy: AddressPolicy,
        endpoint: Option<String>,
    ) -> Self {
        let (too_old, time_to_save, process) = Default::default();
        Self { root: connection.root(), router, policy, shared: true, too_old, endpoint, engine, time_to_save, process }
    }
}

impl Drop for BrowserInner {
    fn drop(&mut self) {
        self.root.connection().close();
    }
}
