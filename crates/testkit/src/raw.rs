//! `webrain mcp` without a client, for messages that no client library would send.

use std::fmt::Display;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use crate::Home;

/// A server on stdio, which is killed when this is dropped.
pub struct RawServer {
    child: Child,
    stdout: Lines<BufReader<ChildStdout>>,
    unclaimed: Vec<Value>,
    _home: Home,
}

impl RawServer {
    /// Starts it, with no handshake.
    pub fn start(home: &Home) -> Self {
        let mut child = home.command("mcp").spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, stdout, unclaimed: Vec::new(), _home: home.clone() }
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.id().expect("the server is running")
    }

    /// Writes one line to its stdin.
    pub async fn send(&mut self, line: impl Display) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    /// Takes the first message that `matches`, and waits for one if need be.
    pub async fn receive(&mut self, matches: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unclaimed.iter().position(&matches) {
                return self.unclaimed.remove(index);
            }
            let line = self.stdout.next_line().await.unwrap().expect("the server is running");
            self.unclaimed.push(serde_json::from_str(&line).unwrap());
        }
    }

    /// The whole response to the request `id`.
    pub async fn response(&mut self, id: &str) -> String {
        self.receive(|message| message["id"] == id).await.to_string()
    }

    /// Sends a request, and gives the whole response.
    pub async fn request(&mut self, id: &str, method: &str, params: Value) -> String {
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
        self.response(id).await
    }

    /// Does the handshake of the protocol revision `version`.
    pub async fn initialize(&mut self, version: &str) {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": client});
        self.request("hello", "initialize", params).await;
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
    }
}
