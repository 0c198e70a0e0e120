//! A bare MCP client over Streamable HTTP, which shows the statuses and headers that SDKs hide.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use crate::Home;

/// A running `webrain mcp --http`, which is killed when this is dropped.
pub struct HttpServer {
    /// A client made from the settings that the server printed.
    pub client: HttpClient,
    /// The process.
    pub child: Child,
}

impl Home {
    /// Starts `webrain mcp` with `flags` on a free loopback port.
    pub async fn http(&self, flags: &str) -> HttpServer {
        let mut child = self.command(&format!("mcp --http 0 {flags}")).stderr(Stdio::inherit()).spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let printed: Value = serde_json::from_str(&line.expect("the server prints its settings")).unwrap();
        let settings = &printed["mcpServers"]["webrain"];
        let token = settings["headers"]["Authorization"].as_str().unwrap().trim_start_matches("Bearer ");
        HttpServer { client: HttpClient::new(settings["url"].as_str().unwrap(), token), child }
    }
}

/// One client of `webrain mcp --http`.
#[derive(Clone)]
pub struct HttpClient {
    http: reqwest::Client,
    /// The server's `/mcp` address.
    pub url: String,
    /// The bearer token.
    pub token: String,
    /// The `Mcp-Session-Id`, after a handshake.
    pub session: Option<String>,
}

impl HttpClient {
    /// A client that has not shaken hands, and so speaks the sessionless revision 2026-07-28.
    pub fn new(url: &str, token: &str) -> Self {
        #[expect(deprecated, reason = "the client needs a provider, although it makes no TLS connection")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("a plain client");
        Self { http, url: url.into(), token: token.into(), session: None }
    }

    /// Another client, which has shaken hands and has a session of its own.
    pub async fn initialized(&self) -> Self {
        let mut client = Self { session: None, ..self.clone() };
        let about = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about});
        let message = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let response = client.request("POST").json(&message).send().await.expect("the server answers");
        client.session = response.headers()["mcp-session-id"].to_str().ok().map(str::to_owned);
        response.text().await.expect("the handshake ends");
        let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        client.request("POST").json(&done).send().await.expect("the server answers");
        client
    }

    /// A request with the headers that the protocol asks for.
    pub fn request(&self, method: &str) -> reqwest::RequestBuilder {
        let request = self.http.request(method.parse().expect("a method"), &self.url);
        let request = request.header("accept", "application/json, text/event-stream");
        let request = if self.token.is_empty() { request } else { request.bearer_auth(&self.token) };
        self.session.iter().fold(request, |request, session| request.header("mcp-session-id", session))
    }

    /// Calls a tool, named without its prefix. Gives its text, as an error if the call failed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let name = format!("webrain_{tool}");
        let mut request = self.request("POST");
        let mut params = json!({"name": name, "arguments": arguments});
        if self.session.is_none() {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            request = request.header("mcp-protocol-version", "2026-07-28");
            request = request.header("mcp-method", "tools/call").header("mcp-name", name);
        }
        let request = request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}));
        let response = request.send().await.map_err(|error| error.to_string())?;
        let (status, body) = (response.status(), response.text().await.map_err(|error| error.to_string())?);
        let mut messages = body.lines().filter_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok());
        let message: Value =
            messages.find(|message: &Value| message["result"].is_object()).ok_or(format!("{status}: {body}"))?;
        let text = message["result"]["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        if message["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Buys in [`crate::Site::shop`] as `buyer`, and fails unless the order and the cookie are that buyer's alone.
    pub async fn check_out(&self, shop: &str, buyer: &str) -> Result<(), String> {
        self.call("navigate", json!({"url": format!("{shop}?buyer={buyer}")})).await?;
        self.call("type", json!({"target": "Full name", "text": buyer})).await?;
        self.call("select", json!({"target": "Country", "value": "Portugal"})).await?;
        self.call("click", json!({"target": "checkbox \"I agree\""})).await?;
        let done = self.call("click", json!({"target": "Place order"})).await?;
        let expected = format!("Order: {buyer}, pt, on; cookies: buyer={buyer}.");
        if done.contains(&expected) { Ok(()) } else { Err(format!("no {expected:?} in: {done}")) }
    }
}
