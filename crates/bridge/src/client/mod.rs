//! JSON-RPC 2.0 over a child's standard streams, for any MCP server.
//!
//! The streams are served by threads, not tasks, so that a client can still close its session from `Drop` while a panic
//! or an exit is taking the runtime down.

mod link;
mod process;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use webrain_redact::Redactor;

use crate::Error;
use link::Link;

const PROTOCOL_REVISION: &str = "2024-11-05";
const MAX_TOOL_PAGES: usize = 100;

/// How a client treats its server.
#[derive(Clone)]
pub struct Options {
    /// How long a request may take; two minutes by default.
    pub deadline: Duration,
    /// Secrets to keep out of errors and warnings.
    pub redactor: Arc<Redactor>,
    /// Offered to the server as its one MCP root. The Playwright server keeps its files there, and refuses others.
    pub workspace: Option<PathBuf>,
    /// Receives warnings and the server's own stderr, a line at a time; by default they go to stderr.
    pub log: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        let log = Arc::new(|line: &str| eprintln!("{line}"));
        Self { deadline: Duration::from_secs(120), redactor: Arc::default(), workspace: None, log }
    }
}

/// A tool that a server offers.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct ToolInfo {
    /// Its name.
    pub name: String,
    /// What it does, if the server says.
    pub description: Option<String>,
}

/// A running MCP server. Dropping the client ends the server's process and its descendants, and blocks until then.
pub struct Client {
    link: Arc<Link>,
    deadline: Duration,
}

impl Client {
    /// Starts `command` with only `PATH` and `HOME` in its environment, and completes the handshake.
    pub async fn start(command: &str, args: &[String], options: Options) -> Result<Self, Error> {
        let capabilities = if options.workspace.is_some() { json!({"roots": {}}) } else { json!({}) };
        let client = Self { deadline: options.deadline, link: Link::spawn(command, args, options)? };
        let about = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
        let hello = json!({"protocolVersion": PROTOCOL_REVISION, "capabilities": capabilities, "clientInfo": about});
        client.request("initialize", hello, Duration::ZERO).await?;
        client.link.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(client)
    }

    /// Changes how long later requests may take.
    pub fn set_deadline(&mut self, deadline: Duration) {
        self.deadline = deadline;
    }

    /// Sends a request and waits for its result, for the usual deadline or `at_least`, whichever is longer.
    pub async fn request(&self, method: &str, params: Value, at_least: Duration) -> Result<Value, Error> {
        let deadline = self.deadline.max(at_least);
        let (answer, answered) = tokio::sync::oneshot::channel();
        let _pending = self.link.request(method, params, |result| drop(answer.send(result)));
        match tokio::time::timeout(deadline, answered).await {
            Ok(Ok(result)) => result,
            _ => Err(self.no_answer(method, deadline)),
        }
    }

    /// Calls a tool. A result marked `isError` is an error.
    pub async fn call_tool(&self, name: &str, arguments: Value, at_least: Duration) -> Result<Value, Error> {
        self.checked(name, self.request("tools/call", json!({"name": name, "arguments": arguments}), at_least).await?)
    }

    /// Every tool that the server offers.
    pub async fn list_tools(&self) -> Result<Vec<ToolInfo>, Error> {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        let command = || self.link.command.clone();
        for _ in 0..MAX_TOOL_PAGES {
            let reply = self.request("tools/list", params, Duration::ZERO).await?;
            let page = Vec::<ToolInfo>::deserialize(&reply["tools"]);
            tools.extend(page.map_err(|_| Error::NoToolList { command: command(), reply: self.quote_json(&reply) })?);
            let Some(cursor) = reply["nextCursor"].as_str() else { return Ok(tools) };
            params = json!({"cursor": cursor});
        }
        Err(Error::TooManyTools { command: command(), limit: MAX_TOOL_PAGES })
    }

    pub(crate) fn call_tool_blocking(&self, name: &str, arguments: Value, deadline: Duration) -> Result<Value, Error> {
        let deadline = deadline.min(self.deadline);
        let (answer, answered) = mpsc::channel();
        let params = json!({"name": name, "arguments": arguments});
        let _pending = self.link.request("tools/call", params, move |result| drop(answer.send(result)));
        self.checked(name, answered.recv_timeout(deadline).map_err(|_| self.no_answer("tools/call", deadline))??)
    }

    /// What the server said, made fit for an error.
    pub(crate) fn quote(&self, text: &str) -> String {
        self.link.quote(text)
    }

    pub(crate) fn quote_json(&self, value: &Value) -> String {
        self.quote(&value.to_string())
    }

    fn checked(&self, name: &str, result: Value) -> Result<Value, Error> {
        if result["isError"] == true {
            let content = self.quote_json(&result["content"]);
            return Err(Error::ToolFailed { command: self.link.command.clone(), name: name.into(), content });
        }
        Ok(result)
    }

    fn no_answer(&self, method: &str, deadline: Duration) -> Error {
        let seconds = deadline.as_millis() as f64 / 1000.0;
        Error::NoAnswer { command: self.link.command.clone(), method: method.into(), seconds }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.link.end();
    }
}
