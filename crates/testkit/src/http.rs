//! `webrain mcp --http`.

use std::convert::Infallible;
use std::ops::Deref;
use std::process::Stdio;
use std::sync::{Arc, OnceLock};

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;
use tokio::sync::mpsc;

use crate::client::{PROTOCOL_VERSION, SESSIONLESS_VERSION};
use crate::{Client, Home};

/// A running `webrain mcp --http`, which is killed when this is dropped.
pub struct HttpServer {
    /// The address and token that the server printed.
    pub endpoint: Endpoint,
    /// The process.
    pub child: Child,
    home: Home,
}

impl Home {
    /// Starts `webrain mcp` with `flags` on a free loopback port.
    pub async fn http(&self, flags: &str) -> HttpServer {
        let mut child = self.command(&format!("mcp --http 0 {flags}")).stderr(Stdio::inherit()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let printed: Value = serde_json::from_str(&line.expect("the server prints its settings")).unwrap();
        let settings = &printed["mcpServers"]["webrain"];
        let token = settings["headers"]["Authorization"].as_str().unwrap().trim_start_matches("Bearer ");
        HttpServer { endpoint: Endpoint::new(settings["url"].as_str().unwrap(), token), child, home: self.clone() }
    }
}

impl HttpServer {
    /// A client with an MCP session of its own.
    pub async fn connect(&self) -> HttpClient {
        self.connect_with_version(PROTOCOL_VERSION).await
    }

    /// A client of the protocol revision that has no sessions.
    pub async fn connect_sessionless(&self) -> HttpClient {
        self.connect_with_version(SESSIONLESS_VERSION).await
    }

    async fn connect_with_version(&self, version: &str) -> HttpClient {
        let endpoint = Endpoint { session: Arc::default(), ..self.endpoint.clone() };
        let (sender, incoming) = mpsc::unbounded_channel();
        let transport = Posts { endpoint: endpoint.clone(), sender, incoming };
        HttpClient { client: Client::connect(&self.home, transport, version).await, endpoint }
    }
}

/// A [`Client`] over HTTP. A call that is refused with an HTTP status gets an error that starts with that status.
pub struct HttpClient {
    client: Client,
    /// For further requests in this client's session.
    pub endpoint: Endpoint,
}

impl Deref for HttpClient {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

/// An address with its credentials, for tests of statuses and headers.
#[derive(Clone)]
pub struct Endpoint {
    http: reqwest::Client,
    /// The address.
    pub url: String,
    /// The bearer token, or nothing.
    pub token: String,
    session: Arc<OnceLock<String>>,
}

impl Endpoint {
    /// An endpoint with no MCP session.
    pub fn new(url: &str, token: &str) -> Self {
        #[expect(deprecated, reason = "the client needs a provider, although it makes no TLS connection")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("a plain client");
        Self { http, url: url.into(), token: token.into(), session: Arc::default() }
    }

    /// A request with the headers that the protocol asks for.
    pub fn request(&self, method: &str) -> reqwest::RequestBuilder {
        let mut request = self.http.request(method.parse().expect("a method"), &self.url);
        if !self.token.is_empty() {
            request = request.bearer_auth(&self.token);
        }
        if let Some(session) = self.session.get() {
            request = request.header("mcp-session-id", session);
        }
        request.header("accept", "application/json, text/event-stream")
    }

    /// Posts any text as JSON. Gives the response's body, or its status and body if it is a refusal.
    pub async fn post(&self, body: impl Into<String>) -> Result<String, String> {
        self.send(self.request("POST").header("content-type", "application/json").body(body.into())).await
    }

    async fn send(&self, request: reqwest::RequestBuilder) -> Result<String, String> {
        let response = request.send().await.map_err(|error| error.to_string())?;
        if let Some(session) = response.headers().get("mcp-session-id") {
            self.session.get_or_init(|| session.to_str().unwrap().into());
        }
        let status = response.status();
        let body = response.text().await.map_err(|error| error.to_string())?;
        if status.is_success() { Ok(body) } else { Err(format!("{status}: {body}")) }
    }
}

/// A transport that only posts. `rmcp`'s own keeps a stream open and replaces a lost session, which would hide the
/// idle and evicted sessions that tests look for.
struct Posts {
    endpoint: Endpoint,
    sender: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    incoming: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
}

impl Transport<RoleClient> for Posts {
    type Error = Infallible;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        let message = json!(message);
        let mut request = self.endpoint.request("POST").json(&message);
        // The sessionless revision repeats these parts of a message in headers.
        if let Some(version) = message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str() {
            request = request.header("mcp-protocol-version", version);
            request = request.header("mcp-method", message["method"].as_str().unwrap());
            if let Some(name) = message["params"]["name"].as_str() {
                request = request.header("mcp-name", name);
            }
        }
        let (endpoint, sender) = (self.endpoint.clone(), self.sender.clone());
        async move {
            let body = endpoint.send(request).await.unwrap_or_else(|refusal| {
                json!({"jsonrpc": "2.0", "id": message["id"], "error": {"code": 0, "message": refusal}}).to_string()
            });
            for line in body.lines() {
                if let Ok(message) = serde_json::from_str(line.trim_start_matches("data:")) {
                    // The client may have gone meanwhile.
                    let _ = sender.send(message);
                }
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
