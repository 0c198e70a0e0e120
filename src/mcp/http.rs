//! Streamable HTTP at `/mcp`, behind checks of the Host, the Origin and a bearer token.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use rmcp::ErrorData;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

use super::Server;
use super::input::{self, MOST_BYTES};
use crate::settings::Settings;
use crate::{App, Caller, Context, Error, Result};

/// The header that tells the clients of the revisions before 2026-07-28 apart.
pub(super) const SESSION_HEADER: &str = "mcp-session-id";
/// A person can leave a chat for hours, and a forgotten MCP session holds next to nothing.
const MCP_SESSION_IDLE: Duration = Duration::from_secs(12 * 3600);

/// A server that is listening, but not yet answering.
pub struct Http {
    listener: TcpListener,
    guard: Guard,
    caller: Caller,
    own_token: bool,
}

struct Guard {
    on_loopback: bool,
    hosts: Vec<String>,
    token: String,
}

struct Shared {
    guard: Guard,
    app: Arc<App>,
    service: StreamableHttpService<Server, LocalSessionManager>,
}

/// Reads `PORT`, which is on loopback, or `ADDRESS:PORT`.
pub fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    let address = port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "give a port, or an address and a port such as 0.0.0.0:8931")
}

/// The file in which a running server leaves its address for `doctor`.
pub fn address_file(settings: &Settings) -> PathBuf {
    settings.folders.cache.join("run/http-address")
}

/// The token of the settings, or else the kept one, which is made on first use.
pub fn token(settings: &Settings) -> Result<String> {
    if let Some(token) = &settings.token {
        return Ok(token.trim().to_owned());
    }
    let path = settings.folders.data.join("token");
    match std::fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let token = format!("{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>());
            webrain_vault::write_private(&path, token.as_bytes()).during(path.display())?;
            Ok(token)
        }
        kept => Ok(kept.during(path.display())?.trim().to_owned()),
    }
}

impl Http {
    /// Takes the port.
    pub async fn bind(address: SocketAddr, mut caller: Caller) -> Result<Self> {
        let listener = TcpListener::bind(address).await;
        let listener = listener.during(format!("cannot listen on {address}")).or_try("choose another port")?;
        let settings = &mut caller.settings;
        let (own_token, token) = (settings.token.is_none(), token(settings)?);
        if token.is_empty() {
            return Err(Error::usage("the token is empty").next("set WEBRAIN_TOKEN to a long random text"));
        }
        settings.token = Some(token.clone());
        let guard = Guard::new(address, token, settings);
        let (file, server) = (address_file(settings), Self { listener, guard, caller, own_token });
        webrain_vault::write_private(&file, server.url()?.as_bytes()).during(file.display())?;
        Ok(server)
    }

    fn url(&self) -> Result<String> {
        let mut address = self.listener.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        Ok(format!("http://{address}/mcp"))
    }

    /// What to paste into a client. A token that the user chose is theirs already, and is not repeated.
    pub fn client_settings(&self) -> Result<String> {
        let token = if self.own_token { &self.guard.token } else { "${WEBRAIN_TOKEN}" };
        let server =
            json!({"type": "http", "url": self.url()?, "headers": {"Authorization": format!("Bearer {token}")}});
        Ok(json!({"mcpServers": {"webrain": server}}).to_string())
    }

    /// Answers requests until the app stops.
    pub async fn serve(self, app: Arc<App>) -> Result<()> {
        let address_file = address_file(&self.caller.settings);
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(MCP_SESSION_IDLE);
        // rmcp would open each stream with an empty event, which revisions before 2025-11-25 do not know.
        sessions.session_config.sse_retry = None;
        // We check the Host and the size ourselves, so that a refusal can name the setting or the limit.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_sse_retry(None)
            .with_max_request_body_bytes(usize::MAX)
            .with_cancellation_token(app.stopping.child_token());
        let server = Server::new(Arc::clone(&app), self.caller);
        let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config);
        let shared = Arc::new(Shared { guard: self.guard, app: Arc::clone(&app), service });
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, Router::new().fallback(handle).with_state(shared)).into_future();
        let served = app.stopping.run_until_cancelled(serving).await;
        let _ = std::fs::remove_file(address_file);
        Ok(served.unwrap_or(Ok(()))?)
    }
}

async fn handle(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let path = request.uri().path().trim_end_matches('/');
    if let Err((status, message)) = shared.guard.admit(request.headers(), path) {
        let challenge = match request.headers().get(header::AUTHORIZATION) {
            Some(_) => r#"Bearer realm="webrain", error="invalid_token""#,
            None => r#"Bearer realm="webrain""#,
        };
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, challenge)]);
        return (challenge, refusal(status, ErrorData::invalid_request(message, None))).into_response();
    }
    match *request.method() {
        Method::POST => shared.post(request).await,
        Method::DELETE => shared.delete(request).await,
        _ => shared.service.handle(request).await.into_response(),
    }
}

impl Shared {
    async fn post(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let Ok(mut body) = axum::body::to_bytes(body, MOST_BYTES).await.map(Vec::from) else {
            return refusal(StatusCode::PAYLOAD_TOO_LARGE, input::too_large());
        };
        match input::messages(&mut body) {
            Ok(messages) => self.deliver(head, messages).await,
            Err(error) => refusal(StatusCode::BAD_REQUEST, error),
        }
    }

    /// rmcp takes one message at a time. The answers to a batch share one stream of events.
    async fn deliver(&self, head: Parts, messages: Vec<Value>) -> Response {
        let mut responses = Vec::new();
        for message in messages {
            let request = Request::from_parts(head.clone(), Body::from(message.to_string()));
            let response = self.service.handle(request).await.into_response();
            match response.status() {
                StatusCode::ACCEPTED => {}
                StatusCode::OK => responses.push(response.into_parts()),
                _ => return response,
            }
        }
        let Some((head, _)) = responses.first() else { return StatusCode::ACCEPTED.into_response() };
        let (head, bodies) = (head.clone(), responses.into_iter().map(|(_, body)| body.into_data_stream()));
        Response::from_parts(head, Body::from_stream(futures_util::stream::select_all(bodies)))
    }

    /// Ends an MCP session, and with it that client's default session.
    async fn delete(&self, request: Request) -> Response {
        let client = request.headers().get(SESSION_HEADER).and_then(|id| id.to_str().ok()).map(str::to_owned);
        let response = self.service.handle(request).await.into_response();
        let Some(client) = client.filter(|_| response.status().is_success()) else { return response };
        self.app.sessions.client_left(&client).await;
        // The Python SDK reports rmcp's 202 as a failure.
        StatusCode::NO_CONTENT.into_response()
    }
}

fn refusal(status: StatusCode, error: ErrorData) -> Response {
    (status, Json(json!({"jsonrpc": "2.0", "error": error}))).into_response()
}

impl Guard {
    /// Clients elsewhere must not reach this machine's network through us, unless the user says so.
    fn new(address: SocketAddr, token: String, settings: &mut Settings) -> Self {
        let on_loopback = address.ip().is_loopback();
        settings.allow_private.get_or_insert(on_loopback);
        Self { on_loopback, hosts: settings.allow_hosts.clone(), token }
    }

    fn admit(&self, headers: &HeaderMap, path: &str) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|authority| self.knows(&authority)) {
            return Err((StatusCode::FORBIDDEN, "this Host is not allowed; start webrain with --allow-hosts NAME"));
        }
        let same = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        if !text(header::ORIGIN).is_none_or(same) {
            return Err((StatusCode::FORBIDDEN, "this Origin is not allowed: web pages may not call webrain"));
        }
        // Not 401, which would send a client that looks for OAuth's addresses on a longer search.
        if path != "/mcp" {
            return Err((StatusCode::NOT_FOUND, "MCP is served at /mcp"));
        }
        let given = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        // Comparing digests takes a time that says nothing of the token.
        if given.is_none_or(|given| Sha256::digest(given) != Sha256::digest(&self.token)) {
            return Err((StatusCode::UNAUTHORIZED, "send `Authorization: Bearer TOKEN`, with the server's token"));
        }
        Ok(())
    }

    /// DNS rebinding needs a name, so a server that listens to a network may be called by any address.
    fn knows(&self, authority: &Authority) -> bool {
        let host = authority.host();
        let listed = |name: &String| name.eq_ignore_ascii_case(host) || name.eq_ignore_ascii_case(authority.as_str());
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || !self.on_loopback)
            || self.hosts.iter().any(listed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_on_a_network_refuses_private_addresses_unless_told() {
        let refuses = |address, allow_private| {
            let mut settings = Settings { allow_private, ..Settings::default() };
            Guard::new(parse_address(address).unwrap(), String::new(), &mut settings);
            settings.addresses().refuse_private
        };
        assert!(refuses("0.0.0.0:8", None) && !refuses("0.0.0.0:8", Some(true)) && !refuses("8", None));
    }

    #[test]
    fn only_a_server_on_a_network_answers_to_any_address() {
        let knows = |on_loopback, host: &str| {
            Guard { on_loopback, hosts: vec!["Box.test".into()], token: String::new() }.knows(&host.parse().unwrap())
        };
        for host in ["localhost:1", "127.0.0.1", "[::1]:8", "box.test:8"] {
            assert!(knows(true, host), "{host}");
        }
        assert!(knows(false, "192.0.2.7:8") && !knows(true, "192.0.2.7:8"));
        assert!(!knows(false, "localhost.other.test") && !knows(false, "127.0.0.1.other.test"));
    }
}
