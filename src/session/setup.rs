//! What a session runs on, and starting that.

use std::path::PathBuf;

use url::Url;
use webrain_browser::{Browser, Engine, Launch, Machine, Proxy};
use webrain_net::{Client, Options, Request, Response};
use webrain_policy::{AddressPolicy, Source, Zone};

use crate::settings::Settings;
use crate::{Error, Result};

/// The browser that a session needs. What is `None` or off was not asked for.
#[derive(Clone, Default, PartialEq)]
pub struct Setup {
    /// The engine; Chrome if none is named.
    pub engine: Option<Engine>,
    /// Whether to show a window.
    pub headed: bool,
    /// A running browser to attach to.
    pub cdp_url: Option<String>,
    /// The folders of the user's own browsers, one of which is to be used. Only a setting fills it.
    pub attach: Vec<PathBuf>,
    /// In an attached browser: a context of its own, not the profile with what it is signed in to.
    pub isolated: bool,
    /// The proxy of its pages and requests.
    pub proxy: Option<Proxy>,
    /// A profile that lasts. The session then has a browser to itself, and never expires.
    pub profile: Option<PathBuf>,
    /// The addresses that its pages may reach.
    pub policy: AddressPolicy,
}

impl Setup {
    /// What the settings ask for.
    pub fn of(settings: &Settings) -> Result<Self> {
        Ok(Self {
            engine: settings.engine.as_deref().map(str::parse).transpose().map_err(Error::usage)?,
            headed: settings.headed,
            cdp_url: settings.cdp_url.clone(),
            attach: settings.attach_folders.clone(),
            proxy: settings.proxy.as_deref().map(str::parse).transpose().map_err(Error::usage)?,
            policy: settings.addresses(),
            ..Self::default()
        })
    }

    /// Whether a caller that asks for `wanted` may go on in this session: a command need not repeat the flags of the
    /// one before. The user's own browser is an exception, which must be asked for each time.
    pub(super) fn serves(&self, wanted: &Self) -> bool {
        self.cdp_url == wanted.cdp_url
            && self.attach == wanted.attach
            && wanted.engine.is_none_or(|engine| engine == self.engine.unwrap_or_default())
            && (self.headed || !wanted.headed)
            && (wanted.proxy.is_none() || wanted.proxy == self.proxy)
            && (wanted.policy == AddressPolicy::default() || wanted.policy == self.policy)
    }

    /// What sessions must have in common to share a browser. `None` for a session that needs one to itself.
    pub(super) fn sharing(&self) -> Option<Sharing> {
        let engine = self.engine.unwrap_or_default();
        if !engine.is_chromium() || self.cdp_url.is_some() || !self.attach.is_empty() || self.profile.is_some() {
            return None;
        }
        Some((engine, self.headed, self.policy.clone()))
    }

    /// The same, in a browser that webrain starts.
    pub fn launched(self) -> Self {
        Self { cdp_url: None, attach: Vec::new(), ..self }
    }

    /// Whether a person can reach its pages in a window.
    pub fn has_window(&self) -> bool {
        self.headed || !self.attach.is_empty()
    }

    /// How its engine is started.
    pub fn launch(&self, settings: &Settings) -> Result<Launch> {
        let engine = self.engine.unwrap_or_default();
        Ok(Launch {
            engine,
            program: program(engine, settings).ok_or_else(|| Machine::this_one().not_found(engine))?,
            headed: self.headed,
            profile: self.profile.clone(),
            // In a shared browser, each context has its own.
            proxy: self.proxy.clone().filter(|_| self.sharing().is_none()),
            scratch: scratch(settings),
            policy: self.policy.clone(),
        })
    }
}

pub(super) type Sharing = (Engine, bool, AddressPolicy);

/// The folder of the private profiles.
pub fn scratch(settings: &Settings) -> PathBuf {
    settings.folders.cache.join("scratch")
}

/// An engine's program: the one in the settings, else the one in the cache, else one in the usual places.
///
/// Where a downloaded Chrome would not start, the system's own comes before it.
pub fn program(engine: Engine, settings: &Settings) -> Option<PathBuf> {
    let named = match engine {
        Engine::Chrome => &settings.chrome,
        Engine::HeadlessShell => &settings.headless_shell,
        Engine::Lightpanda => &settings.lightpanda,
        Engine::Obscura => &settings.obscura,
    };
    let downloaded = || crate::engine_cache::installed(engine, settings);
    let found = if engine.is_chromium() && Machine::this_one().restricts_downloaded_chrome {
        named.clone().or_else(|| engine.find()).or_else(downloaded)
    } else {
        named.clone().or_else(downloaded).or_else(|| engine.find())
    };
    // Without a window, the headless shell can stand in for Chrome.
    if found.is_none() && engine == Engine::Chrome && !settings.headed {
        return program(Engine::HeadlessShell, settings);
    }
    found
}

/// Launches or attaches to a browser, which the caller must close.
pub async fn start_browser(setup: &Setup, settings: &Settings) -> Result<Browser> {
    Ok(match &setup.cdp_url {
        Some(address) => Browser::connect(websocket_of(address).await?.as_str(), setup.policy.clone()).await?,
        None => Browser::launch(&setup.launch(settings)?).await?,
    })
}

/// Reads an address as people write it: a WebSocket's, an `http:` one, `host:port`, or a port alone.
pub fn parse_cdp_url(address: &str) -> Result<Url> {
    let address = match address.trim() {
        port if port.parse::<u16>().is_ok() => format!("http://127.0.0.1:{port}"),
        whole if whole.contains("://") => whole.to_owned(),
        host => format!("http://{host}"),
    };
    let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"));
    url.ok_or_else(|| {
        Error::usage("the CDP address cannot be read").next("write it as http://127.0.0.1:9222 or ws://...")
    })
}

/// Checks a browser's address that a tool was given. It must not be a way into the user's own browser.
pub async fn check_cdp_argument(address: &str, policy: &AddressPolicy) -> Result<()> {
    let mut url = parse_cdp_url(address)?;
    let is_chromes_socket = url.scheme() == "ws" && url.path().starts_with("/devtools/browser");
    // The policy knows only web addresses. This cannot fail between two of those.
    let _ = url.set_scheme("http");
    if policy.resolve(&url, Source::Caller).await? == Zone::Private && is_chromes_socket {
        // A browser whose user has switched remote debugging on has a socket, but no page that names it.
        let answer = ask_version(&url).await;
        if answer.is_ok_and(|answer| answer.status == 404) {
            return Err(Error::new("that is the user's own browser").next("only they can allow it, with --attach"));
        }
    }
    Ok(())
}

async fn ask_version(endpoint: &Url) -> Result<Response> {
    let mut version = endpoint.join("/json/version")?;
    version.set_query(endpoint.query());
    let mut request = Request::get(version, Source::Caller);
    request.timeout = Some(std::time::Duration::from_secs(10));
    Ok(Client::new(Options::default())?.send(request).await?)
}

/// An `http:` endpoint names its WebSocket at `/json/version`.
async fn websocket_of(address: &str) -> Result<Url> {
    let url = parse_cdp_url(address)?;
    if url.scheme().starts_with("ws") {
        return Ok(url);
    }
    let ask = async {
        let body = ask_version(&url).await?.bytes().await?;
        let version: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
        let named =
            version["webSocketDebuggerUrl"].as_str().ok_or_else(|| Error::new("/json/version names no WebSocket"))?;
        // A browser in a container or behind a tunnel does not know the address by which we reach it.
        let (named, mut socket) = (Url::parse(named)?, url.clone());
        let _ = socket.set_scheme(if url.scheme() == "https" { "wss" } else { "ws" });
        socket.set_path(named.path());
        socket.set_query(named.query().or(url.query()));
        Ok::<_, Error>(socket)
    };
    // The query of a hosted browser's address holds its key.
    let cause = |error: Error| url.query().map_or(error.to_string(), |query| error.to_string().replace(query, "…"));
    let origin = url.origin().ascii_serialization();
    ask.await.map_err(|error| webrain_browser::Error::Connect { url: origin, cause: cause(error) }.into())
}
