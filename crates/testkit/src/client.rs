//! The one MCP client of the tests and `xtask`, on `rmcp`.

use std::sync::Mutex;

use base64::Engine;
use rmcp::model::{ClientConfig, ClientRequest, CustomRequest, ProgressNotificationParam, ProtocolVersion};
use rmcp::service::{
    ClientLifecycleMode, ClientServiceExt, NotificationContext, PeerRequestOptions, RequestHandle, RunningService,
    ServiceError,
};
use rmcp::transport::Transport;
use rmcp::{ClientHandler, RoleClient};
use serde_json::{Value, json};

use crate::{Home, step};

/// The protocol revision that clients ask for, unless a test names another.
pub(crate) const PROTOCOL_VERSION: &str = "2025-06-18";
pub(crate) const SESSIONLESS_VERSION: &str = "2026-07-28";

/// A connection to a server. Calls may run at the same time.
pub struct Client {
    /// The server's folders.
    pub home: Home,
    service: RunningService<RoleClient, Handler>,
}

struct Handler {
    config: ClientConfig,
    progress: Mutex<Vec<Value>>,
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
    pub(crate) async fn connect(home: &Home, transport: impl Transport<RoleClient> + 'static, version: &str) -> Self {
        let revision: ProtocolVersion = serde_json::from_value(json!(version)).unwrap();
        let lifecycle = match version {
            SESSIONLESS_VERSION => ClientLifecycleMode::Discover { preferred_versions: vec![revision.clone()] },
            _ => ClientLifecycleMode::Initialize,
        };
        let handler =
            Handler { config: ClientConfig::default().with_protocol_version(revision), progress: Mutex::default() };
        let service = handler.serve_with_lifecycle(transport, lifecycle).await.expect("the handshake succeeds");
        Self { home: home.clone(), service }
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
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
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
        let mut params = json!({"name": format!("webrain_{tool}")});
        params["arguments"] = arguments;
        self.send_request("tools/call", params).await
    }

    /// The same for a step, such as `type e4 rope --submit`.
    pub async fn send(&self, step: &str) -> Pending {
        let (tool, arguments) = self.parse_step(step);
        self.send_call(&tool, arguments).await
    }

    /// Calls a tool, named without its prefix.
    pub async fn call(&self, tool: &str, arguments: Value) -> Answer {
        self.send_call(tool, arguments).await.answer().await
    }

    /// Calls a tool and gives its text, as an error if the tool or the protocol failed.
    pub async fn try_call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        self.send_call(tool, arguments).await.try_answer().await?.to_result()
    }

    /// The tool that a step names, and its arguments.
    pub fn parse_step(&self, step: &str) -> (String, Value) {
        step::parse(&self.home, step)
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
        self.try_answer().await.unwrap_or_else(|error| panic!("the call has no result: {error}"))
    }

    /// The same, or the message of a protocol error.
    pub async fn try_answer(self) -> Result<Answer, String> {
        self.result().await.map(Answer).map_err(|error| error["message"].as_str().unwrap_or_default().to_owned())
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

    /// Its first text block. A second one only says that the first comes from the page.
    pub fn text(&self) -> String {
        self.texts().first().copied().unwrap_or_default().to_owned()
    }

    /// Its text, as an error if the call failed.
    pub fn to_result(&self) -> Result<String, String> {
        if self.is_error() { Err(self.text()) } else { Ok(self.text()) }
    }

    /// The first text block that is JSON. Notes may surround it.
    pub fn json_text(&self) -> Option<&str> {
        self.texts().into_iter().find(|block| serde_json::from_str::<Value>(block).is_ok())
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

    /// The JSON of a call that must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        let text = self.ok();
        serde_json::from_str(self.json_text().unwrap_or_else(|| panic!("not JSON: {text}"))).unwrap()
    }

    /// The text of a call that must have failed.
    #[track_caller]
    pub fn fails(&self) -> String {
        assert!(self.is_error(), "the call succeeded: {}", self.text());
        self.text()
    }
}
