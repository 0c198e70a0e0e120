//! One running browser: launched by us, or attached to.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use serde_json::json;
use webrain_cdp::Connection;
use webrain_policy::AddressPolicy;

use crate::page::context::BrowserInfo;
use crate::page::popup_gate::PopupGate;
use crate::page::router::Router;
use crate::page::user_agent;
use crate::process::child::Process;
use crate::process::profile;
use crate::{Engine, Error, Launch, Result, lock, text};

/// How long a browser gets to save a persistent profile before it is killed.
const PROFILE_SAVE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the user has to allow a connection to their browser.
const CONSENT_TIMEOUT: Duration = Duration::from_secs(600);
const ENGINE_PROBE_TIMEOUT: Duration = Duration::from_secs(3);

/// A handle to a browser. One that we launched exits when the last handle, context and tab are dropped.
#[derive(Clone)]
pub struct Browser(pub(super) Arc<BrowserInner>);

pub(super) struct BrowserInner {
    pub info: BrowserInfo,
    pub router: Arc<Router>,
    /// A notice for each context, if the browser lacks commands that we use.
    pub version_warning: OnceLock<String>,
    /// Its WebSocket address, if it is not on a pipe.
    endpoint: Option<String>,
    has_persistent_profile: bool,
    process: Mutex<Option<Process>>,
}

impl Browser {
    /// Starts an engine.
    pub async fn launch(launch: &Launch) -> Result<Self> {
        let router = Arc::new(Router::new(true));
        if let Some(folder) = &launch.profile {
            profile::claim(folder).await?;
        }
        let (process, connection, endpoint) = if launch.engine.is_chromium() {
            let (process, connection) = launch.start(router.clone())?;
            (process, Ok(connection), None)
        } else {
            let server = launch.serve(0).await?;
            (server.process, Connection::over_websocket(&server.url, router.clone()).await, Some(server.url))
        };
        let Ok(connection) = connection else { return Err(process.launch_error().await) };
        let info = BrowserInfo {
            root: connection.root(),
            engine: launch.engine,
            policy: launch.policy.clone(),
            interactive: launch.headed,
            popup_gate: None,
        };
        let browser = Self::new(info, router, endpoint, launch.profile.is_some());
        match browser.attach_to_new_tabs().await {
            Ok(()) => {}
            Err(webrain_cdp::Error::Timeout { seconds, .. }) => {
                return Err(process.timeout_error(Duration::from_secs(seconds)));
            }
            Err(_) => return Err(process.launch_error().await),
        }
        *lock(&browser.0.process) = Some(process);
        Ok(browser)
    }

    /// Attaches to the browser at a `ws:` or `wss:` address. Its own tabs are left alone.
    pub async fn connect(url: &str, policy: AddressPolicy) -> Result<Self> {
        Self::connect_to(None, url, policy).await
    }

    async fn connect_to(engine: Option<Engine>, url: &str, policy: AddressPolicy) -> Result<Self> {
        let router = Arc::new(Router::new(false));
        // The query of a hosted browser's address holds its key.
        let without_query = url.split('?').next().unwrap_or_default();
        let failed = |error: webrain_cdp::Error| Error::Connect { url: without_query.into(), cause: error.to_string() };
        let connection = Connection::over_websocket(url, router.clone()).await.map_err(failed)?;
        let engine = match engine {
            Some(known) => known,
            None => engine_behind(&connection).await,
        };
        let info = BrowserInfo { root: connection.root(), engine, policy, interactive: true, popup_gate: None };
        let browser = Self::new(info, router, Some(url.into()), false);
        browser.attach_to_new_tabs().await.map_err(failed)?;
        Ok(browser)
    }

    /// Attaches to the user's own browser, which may first ask them. None of its tabs is attached to.
    pub async fn attach(url: String) -> Result<Self> {
        let router = Arc::new(Router::new(false));
        let failed = |error: webrain_cdp::Error| match error.to_string() {
            cause if cause.contains("403 Forbidden") => Error::Declined,
            cause => Error::Connect { url: url.clone(), cause },
        };
        let root =
            Connection::over_websocket_within(&url, router.clone(), CONSENT_TIMEOUT).await.map_err(failed)?.root();
        let popup_gate = Some(Arc::new(PopupGate::new(root.clone())));
        let info = BrowserInfo {
            root,
            engine: Engine::Chrome,
            policy: AddressPolicy::default(),
            interactive: true,
            popup_gate,
        };
        let browser = Self::new(info, router, None, false);
        browser.read_version().await.map_err(failed)?;
        let params = json!({ "discover": true, "filter": [{ "type": "page" }] });
        browser.0.info.root.call("Target.setDiscoverTargets", params).await.map_err(failed)?;
        Ok(browser)
    }

    fn new(info: BrowserInfo, router: Arc<Router>, endpoint: Option<String>, has_persistent_profile: bool) -> Self {
        Self(Arc::new(BrowserInner {
            info,
            router,
            version_warning: OnceLock::new(),
            endpoint,
            has_persistent_profile,
            process: Mutex::default(),
        }))
    }

    /// A further connection to the same process. Lightpanda and Obscura have a tab and cookies for each.
    pub(crate) async fn connect_again(&self) -> Result<Self> {
        Self::connect_to(
            Some(self.engine()),
            self.0.endpoint.as_deref().unwrap_or_default(),
            self.0.info.policy.clone(),
        )
        .await
    }

    /// Its engine.
    pub fn engine(&self) -> Engine {
        self.0.info.engine
    }

    /// The user agent that its pages send.
    pub async fn user_agent(&self) -> Result<String> {
        match self.0.router.user_agent.get() {
            Some(overridden) => Ok(text(&overridden["userAgent"])),
            None => Ok(text(&self.0.info.root.call("Browser.getVersion", json!({})).await?["userAgent"])),
        }
    }

    /// Asks for its version, and notes a warning if that is too old.
    async fn read_version(&self) -> Result<serde_json::Value, webrain_cdp::Error> {
        let version = self.0.info.root.call("Browser.getVersion", json!({})).await?;
        if let Some(warning) = self.engine().version_warning(&text(&version["product"])) {
            self.0.version_warning.get_or_init(|| warning);
        }
        Ok(version)
    }

    /// Makes new tabs wait for us before their first request, so that a popup is under the policy from the start.
    async fn attach_to_new_tabs(&self) -> Result<(), webrain_cdp::Error> {
        let mut filter = vec![json!({ "type": "page" })];
        let version = self.read_version().await?;
        if self.is_ours()
            && let Some(params) = user_agent::override_for(&version)
        {
            self.0.router.user_agent.get_or_init(|| params);
            filter.extend(["shared_worker", "service_worker"].map(|kind| json!({ "type": kind })));
        }
        let params = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
        self.0.info.root.call("Target.setAutoAttach", params).await?;
        Ok(())
    }

    /// Whether we launched it.
    pub fn is_ours(&self) -> bool {
        self.0.router.owns_browser
    }

    /// Whether the browser has exited or the connection to it is lost.
    pub fn is_gone(&self) -> bool {
        self.0.info.root.connection().is_closed()
    }

    /// Ends a browser that we launched, letting it save a persistent profile. Of another, only the connection ends.
    pub async fn close(&self) {
        let process = lock(&self.0.process).take();
        if let Some(process) = process {
            if self.0.has_persistent_profile {
                self.0.info.root.send("Browser.close", json!({}));
                process.end(PROFILE_SAVE_TIMEOUT).await;
            } else {
                process.end(Duration::ZERO).await;
            }
        }
        self.0.info.root.connection().close();
    }
}

/// Lightpanda and Obscura call themselves Chrome, but only they know this command, and each refuses it in its own words.
async fn engine_behind(connection: &Connection) -> Engine {
    let probe = connection.root().call("LP.getMarkdown", json!({})).timeout(ENGINE_PROBE_TIMEOUT).await;
    match probe.err().map(|refusal| refusal.to_string()).unwrap_or_default() {
        refusal if refusal.contains("NoBrowserContext") => Engine::Lightpanda,
        refusal if refusal.contains("No page") => Engine::Obscura,
        _ => Engine::Chrome,
    }
}

impl Drop for BrowserInner {
    fn drop(&mut self) {
        self.info.root.connection().close();
    }
}
