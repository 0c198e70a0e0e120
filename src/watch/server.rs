//! The HTTP server of the watch pages. Each session's page is under a key of its own.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Response, Sse};
use axum::serve::ListenerExt;
use sha2::{Digest, Sha256};
use tokio_util::sync::{CancellationToken, DropGuard};
use webrain_policy::WATCH_PATH;

use super::events::events;
use super::live::Live;
use crate::host_check::{HostCheck, parse_address};
use crate::settings::Settings;
use crate::{Context, Error, Result};

const MAX_INPUT_BYTES: usize = 64 << 10;
const SECURITY_HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
         frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
];

/// Sessions share a server, since a setting may name its one port.
static SERVERS: Mutex<Vec<Weak<Server>>> = Mutex::new(Vec::new());

/// A server, which stops listening when it is dropped.
pub(super) struct Server {
    asked: SocketAddr,
    bound: SocketAddr,
    pages: Arc<Pages>,
    _running: DropGuard,
}

struct Pages {
    hosts: HostCheck,
    /// By the digest of the key, so that the time that a comparison takes says nothing of the key.
    by_key: Mutex<Vec<(Vec<u8>, Weak<Live>)>>,
}

impl Server {
    /// The server at the address of the settings, which is started if it is not running.
    pub fn shared(settings: &Settings) -> Result<Arc<Self>> {
        let asked = parse_address(settings.watch_address.as_deref().unwrap_or("0"));
        let asked = asked.map_err(|how| Error::usage("watch_address cannot be read").next(how))?;
        let mut servers = SERVERS.lock().unwrap_or_else(PoisonError::into_inner);
        servers.retain(|server| server.strong_count() > 0);
        if let Some(running) = servers.iter().filter_map(Weak::upgrade).find(|server| server.asked == asked) {
            return Ok(running);
        }
        let started = Self::start(asked, settings).during(format!("cannot serve the watch page at {asked}"));
        let server = Arc::new(started.or_try("give --watch-address a port that is free")?);
        servers.push(Arc::downgrade(&server));
        Ok(server)
    }

    fn start(asked: SocketAddr, settings: &Settings) -> std::io::Result<Self> {
        let listener = std::net::TcpListener::bind(asked)?;
        listener.set_nonblocking(true)?;
        let bound = listener.local_addr()?;
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        let pages = Arc::new(Pages { hosts: HostCheck::new(bound, &settings.allow_hosts), by_key: Mutex::default() });
        let stop = CancellationToken::new();
        let router = Router::new().fallback(answer).with_state(Arc::clone(&pages));
        tokio::spawn(
            axum::serve(listener, router).with_graceful_shutdown(stop.clone().cancelled_owned()).into_future(),
        );
        Ok(Self { asked, bound, pages, _running: stop.drop_guard() })
    }

    /// Serves a session's page under a new key, and gives its address.
    pub fn publish(&self, live: &Arc<Live>) -> String {
        let key = format!("{:032x}", rand::random::<u128>());
        let mut by_key = self.pages.by_key.lock().unwrap_or_else(PoisonError::into_inner);
        by_key.retain(|(_, live)| live.strong_count() > 0);
        by_key.push((Sha256::digest(&key).to_vec(), Arc::downgrade(live)));
        let mut address = self.bound;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}{WATCH_PATH}{key}/")
    }
}

impl Pages {
    /// The session whose key is in `path`, and the rest of the path.
    fn find<'a>(&self, path: &'a str) -> Option<(Arc<Live>, &'a str)> {
        let (key, rest) = path.strip_prefix(WATCH_PATH)?.split_once('/')?;
        let (digest, by_key) =
            (Sha256::digest(key).to_vec(), self.by_key.lock().unwrap_or_else(PoisonError::into_inner));
        let live = by_key.iter().find(|(known, _)| *known == digest)?.1.upgrade()?;
        if live.ended.is_cancelled() { None } else { Some((live, rest)) }
    }
}

async fn answer(State(pages): State<Arc<Pages>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let mut response = match (pages.hosts.admit(&request.headers), pages.find(request.uri.path())) {
        (Err(refusal), _) => refusal.into_response(),
        (_, None) => (StatusCode::NOT_FOUND, "no session is here; ask for its address with `watch`").into_response(),
        (_, Some((live, name))) => route(live, &request.method, name, body).await,
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn route(live: Arc<Live>, method: &Method, name: &str, body: Body) -> Response {
    let file = |kind, text| ([(header::CONTENT_TYPE, kind)], text).into_response();
    match (method.as_str(), name) {
        ("GET", "") => Html(include_str!("page/index.html")).into_response(),
        ("GET", "watch.js") => file("text/javascript; charset=utf-8", include_str!("page/watch.js")),
        ("GET", "watch.css") => file("text/css; charset=utf-8", include_str!("page/watch.css")),
        ("GET", "events") => Sse::new(events(live)).into_response(),
        ("POST", "take-over") => {
            live.take_over().await;
            StatusCode::OK.into_response()
        }
        // Spawned, so that a page that closes meanwhile cannot leave it half done.
        ("POST", "hand-back") => {
            let _ = tokio::spawn(async move { live.hand_back().await }).await;
            StatusCode::OK.into_response()
        }
        ("POST", "input") => input(&live, body).await.into_response(),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn input(live: &Live, body: Body) -> Result<(), (StatusCode, String)> {
    let too_large =
        |_| (StatusCode::PAYLOAD_TOO_LARGE, format!("input is at most {} KB at a time", MAX_INPUT_BYTES >> 10));
    let bytes = axum::body::to_bytes(body, MAX_INPUT_BYTES).await.map_err(too_large)?;
    let inputs =
        serde_json::from_slice(&bytes).map_err(|_| (StatusCode::BAD_REQUEST, "that is no input".to_owned()))?;
    live.send(inputs).await.map_err(|error| (StatusCode::CONFLICT, error.in_one_line()))
}
