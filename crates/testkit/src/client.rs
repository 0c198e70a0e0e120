//! The one MCP client of the tests and `xtask`, on `rmcp`.

use std::sync::{Arc, Mutex};

use base64::Engine;
use rmcp::model::{ClientConfig, ProgressNotificationParam};
use rmcp::service::{NotificationContext, PeerRequestOptions, RequestHandle, RunningService, ServiceError};
use rmcp::transport::Transport;
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use serde_json::{Value, json};

use crate::{Home, step};

/// A connection to a server. Calls may run at the same time.
pub struct Client {
    /// The server's folders.
    pub home: Home,
    service: RunningService<RoleClient, Handler>,
}

struct Handler {
    config: ClientConfig,
    progress: Arc<Mutex<Vec<Value>>>,
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn on_progress(&self, params: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.lock().unwrap().push(json!(params));
    }
}

impl Client {
    /// Connects, and asks for the protocol revision `version`.
    pub(crate) async fn connect(
        home: &Home,
        transport: impl Transport<RoleClient> + 'static,
        version: &str,
    ) -> Result<Self, String> {
        let config = ClientConfig::default().with_protocol_version(serde_json::from_value(json!(version)).unwrap());
        let service = Handler { config, progress: Arc::default() }.serve(transport).await;
        Ok(Self { home: home.clone(), service: service.map_err(|error| error.to_string())? })
    }

    /// What the server said of itself in the handshake.
    pub fn server_info(&self) -> Value {
        json!(*self.service.peer_info().expect("the handshake is done"))
    }

    /// The parameters of each progress notification so far.
    pub fn progress(&self) -> Vec<Value> {
        self.service.service().progress.lock().unwrap().clone()
    }

    /// Sends any request. Gives its result, or its JSON-RPC error.
    pub async fn request(&self, method: &str, params: Value) -> Result<Value, Value> {
        self.send_request(method, params).await.result().await
    }

    async fn send_request(&self, method: &str, params: Value) -> Pending {
        let request = serde_json::from_value(json!({"method": method, "params": params})).expect("an MCP request");
        Pending(self.service.send_cancellable_request(request, PeerRequestOptions::no_options()).await)
    }

    /// The tools that the server lists.
    pub async fn tools(&self) -> Vec<Value> {
        self.request("tools/list", json!({})).await.unwrap()["tools"].as_array().unwrap().clone()
    }

    /// Sends a call to a tool, named without its prefix, and does not wait for the answer.
    ///
    /// On stdio, calls reach the server in the order in which they were sent.
    pub async fn send_call(&self, tool: &str, arguments: Value) -> Pending {
        self.send_request("tools/call", json!({"name": format!("webrain_{tool}"), "arguments": arguments})).await
    }

    /// The same for a step, such as `type e4 rope --submit`.
    pub async fn send(&self, step: &str) -> Pending {
        let (tool, arguments) = step::parse(&self.home, step);
        self.send_call(&tool, arguments).await
    }

    /// Calls a tool, named without its prefix.
    pub async fn call(&self, tool: &str, arguments: Value) -> Answer {
        self.send_call(tool, arguments).await.answer().await
    }

    /// Runs a step.
    pub async fn step(&self, step: &str) -> Answer {
        self.send(step).await.answer().await
    }

    /// The text of a step that must succeed.
    pub async fn ok(&self, step: &str) -> String {
        let answer = self.step(step).await;
        assert!(!answer.is_error(), "`{step}` failed: {}", answer.text());
        answer.text()
    }

    /// The JSON of a step that must succeed.
    pub async fn json(&self, step: &str) -> Value {
        self.step(step).await.json()
    }

    /// The text of a step that must fail.
    pub async fn fails(&self, step: &str) -> String {
        let answer = self.step(step).await;
        assert!(answer.is_error(), "`{step}` succeeded: {}", answer.text());
        answer.text()
    }

    /// Runs steps in turn, and gives each as `> step` with its answer below. A failure starts with `FAILED: `.
    pub async fn transcript(&self, steps: &[&str]) -> String {
        let mut transcript = String::new();
        for step in steps {
            let answer = self.step(step).await;
            let mark = if answer.is_error() { "FAILED: " } else { "" };
            transcript += &format!("> {step}\n{mark}{}\n", answer.text());
        }
        transcript
    }

    /// Ends the connection.
    pub async fn disconnect(&mut self) {
        self.service.close().await.expect("the client's task does not panic");
    }
}

/// A request that has been sent.
pub struct Pending(Result<RequestHandle<RoleClient>, ServiceError>);

impl Pending {
    /// Waits for the result, or the JSON-RPC error. A broken connection is an error with only a `message`.
    pub async fn result(self) -> Result<Value, Value> {
        let response = match self.0 {
            Ok(handle) => handle.await_response().await,
            Err(error) => Err(error),
        };
        match response {
            Ok(result) => Ok(json!(result)),
            Err(ServiceError::McpError(error)) => Err(json!(error)),
            Err(error) => Err(json!({"message": error.to_string()})),
        }
    }

    /// Waits for the answer to a tool call.
    pub async fn answer(self) -> Answer {
        Answer(self.result().await.unwrap_or_else(|error| panic!("the call has no result: {error}")))
    }

    /// Tells the server that the answer is no longer wanted.
    pub async fn cancel(self) {
        self.0.expect("the request was sent").cancel(None).await.expect("the server is connected");
    }
}

/// The result of a tool call.
#[derive(Debug)]
pub struct Answer(pub Value);

impl Answer {
    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.0["content"].as_array().unwrap().iter().filter(move |block| block["type"] == kind)
    }

    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.0["isError"] == true
    }

    /// Its text blocks.
    pub fn texts(&self) -> Vec<&str> {
        self.blocks("text").map(|block| block["text"].as_str().unwrap()).collect()
    }

    /// All of its text.
    pub fn text(&self) -> String {
        self.texts().join("\n")
    }

    /// Its images, decoded from base64.
    pub fn images(&self) -> Vec<Vec<u8>> {
        let decode = |block: &Value| base64::engine::general_purpose::STANDARD.decode(block["data"].as_str().unwrap());
        self.blocks("image").map(|block| decode(block).unwrap()).collect()
    }

    /// The text of a call that must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> String {
        assert!(!self.is_error(), "the call failed: {}", self.text());
        self.text()
    }

    /// The JSON of a call that must have succeeded: the first text block that is JSON, since notes may surround it.
    #[track_caller]
    pub fn json(&self) -> Value {
        let text = self.ok();
        let json = self.texts().into_iter().find_map(|block| serde_json::from_str(block).ok());
        json.unwrap_or_else(|| panic!("not JSON: {text}"))
    }

    /// The text of a call that must have failed.
    #[track_caller]
    pub fn fails(&self) -> String {
        assert!(self.is_error(), "the call succeeded: {}", self.text());
        self.text()
    }
}
