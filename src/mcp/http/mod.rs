//! Streamable HTTP at `/mcp`, behind checks of the Host, the Origin and a bearer token.

mod guard;

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use rmcp::ErrorData;
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use self::guard::Guard;
use super::server::{Server, client_of};
use crate::protocol::input::{self, MAX_BYTES};
use crate::settings::Settings;
use crate::{App, Caller, Context, Error, Result};

/// A person can leave a chat for hours.
const MCP_SESSION_IDLE: Duration = Duration::from_secs(12 * 3600);
/// Each holds about 150 KB, and some clients open one for every call and never end it.
const MAX_MCP_SESSIONS: usize = 256;

/// A server that is listening, but not yet answering.
pub struct Http {
    listener: TcpListener,
    guard: Guard,
    caller: Caller,
    own_token: bool,
}

struct Endpoint {
    guard: Guard,
    app: Arc<App>,
    service: StreamableHttpService<Server, LocalSessionManager>,
    mcp_sessions: Arc<LocalSessionManager>,
    /// The ids of the MCP sessions, the longest unused first.
    clients: Mutex<Vec<String>>,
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
        let mcp_sessions = Arc::new(sessions);
        let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::clone(&mcp_sessions), config);
        let endpoint = Arc::new(Endpoint {
            guard: self.guard,
            app: Arc::clone(&app),
            service,
            mcp_sessions,
            clients: Mutex::default(),
        });
        let listener = self.listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let serving = axum::serve(listener, Router::new().fallback(handle).with_state(endpoint)).into_future();
        let served = app.stopping.run_until_cancelled(serving).await;
        let _ = std::fs::remove_file(address_file);
        Ok(served.unwrap_or(Ok(()))?)
    }
}

async fn handle(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Response {
    let path = request.uri().path().trim_end_matches('/');
    if let Err((status, message)) = endpoint.guard.admit(request.headers(), path) {
        let challenge = match request.headers().get(header::AUTHORIZATION) {
            Some(_) => r#"Bearer realm="webrain", error="invalid_token""#,
            None => r#"Bearer realm="webrain""#,
        };
        let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, challenge)]);
        return (challenge, refusal(status, ErrorData::invalid_request(message, None))).into_response();
    }
    match *request.method() {
        Method::POST => endpoint.post(request).await,
        Method::DELETE => endpoint.delete(request).await,
        _ => endpoint.service.handle(request).await.into_response(),
    }
}

impl Endpoint {
    async fn post(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let Ok(mut body) = axum::body::to_bytes(body, MAX_BYTES).await.map(Vec::from) else {
            return refusal(StatusCode::PAYLOAD_TOO_LARGE, input::too_large());
        };
        if let Some(client) = client_of(&head.headers) {
            let mut clients = self.clients();
            if let Some(at) = clients.iter().position(|known| known == client) {
                clients[at..].rotate_left(1);
            }
        }
        let response = match input::messages(&mut body) {
            Ok(messages) => self.deliver(head, messages).await,
            Err(error) => refusal(StatusCode::BAD_REQUEST, error),
        };
        if let Some(displaced) = client_of(response.headers()).and_then(|new| self.admit(new)) {
            let _ = self.mcp_sessions.close_session(&displaced.as_str().into()).await;
            self.app.sessions.close_default(&displaced).await;
        }
        response
    }

    fn clients(&self) -> MutexGuard<'_, Vec<String>> {
        self.clients.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a new MCP session. Past the limit, gives the one to end: the longest unused that has no browser session.
    fn admit(&self, client: &str) -> Option<String> {
        let mut clients = self.clients();
        let mut displaced = None;
        if clients.len() >= MAX_MCP_SESSIONS {
            let at = clients.iter().position(|old| !self.app.sessions.has_default(old));
            displaced = Some(clients.remove(at.unwrap_or(0)));
        }
        clients.push(client.to_owned());
        displaced
    }

    /// rmcp takes one message at a time. The answers to a batch share one stream of events.
    async fn deliver(&self, head: Parts, messages: Vec<Value>) -> Response {
        let mut responses = Vec::new();
        for message in messages {
            let mut request = Request::from_parts(head.clone(), Body::from(message.to_string()));
            if input::is_call(&message) {
                request.extensions_mut().insert(self.app.queue.ticket(client_of(&head.headers).unwrap_or_default()));
            }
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
        let client = client_of(request.headers()).map(str::to_owned);
        let response = self.service.handle(request).await.into_response();
        let Some(client) = client.filter(|_| response.status().is_success()) else { return response };
        self.clients().retain(|known| *known != client);
        self.app.sessions.close_default(&client).await;
        // The Python SDK reports rmcp's 202 as a failure.
        StatusCode::NO_CONTENT.into_response()
    }
}

fn refusal(status: StatusCode, error: ErrorData) -> Response {
    (status, Json(json!({"jsonrpc": "2.0", "error": error}))).into_response()
}
