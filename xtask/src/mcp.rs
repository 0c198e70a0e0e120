//! A minimal MCP client on a server's stdio, for benchmarks and the soak.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Result;

/// A server, which ends when this is dropped.
pub struct Client {
    child: Child,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
    responses: HashMap<u64, Value>,
}

impl Client {
    /// Starts the server and shakes hands.
    pub fn start(server: &mut Command) -> Result<Self> {
        let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdout = BufReader::new(child.stdout.take().ok_or("no stdout")?);
        let mut client = Self { child, stdout, last_id: 0, responses: HashMap::new() };
        let about = json!({"name": "xtask", "version": "1"});
        client
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about}))?;
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(client)
    }

    /// The server's process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Calls one of webrain's tools, named without its prefix, and gives its text. A failed call is an error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<String> {
        let id = self.begin(tool, arguments)?;
        Ok(self.finish(id)??)
    }

    /// Starts a call, and gives its id.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> Result<u64> {
        self.ask("tools/call", json!({"name": format!("webrain_{tool}"), "arguments": arguments}))
    }

    /// Waits for a call's text, which is the inner error if the tool failed.
    pub fn finish(&mut self, id: u64) -> Result<Result<String, String>> {
        let result = self.result(id)?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        Ok(if result["isError"] == true { Err(text) } else { Ok(text) })
    }

    /// Gives up on a call.
    pub fn cancel(&mut self, id: u64) -> Result {
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}))
    }

    /// Sends a request, and gives its result.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let id = self.ask(method, params)?;
        self.result(id)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        Ok(self.last_id)
    }

    fn result(&mut self, id: u64) -> Result<Value> {
        loop {
            if let Some(mut message) = self.responses.remove(&id) {
                return message.get_mut("result").map(Value::take).ok_or_else(|| message.to_string().into());
            }
            let line = (&mut self.stdout).lines().next().ok_or("the server ended before it answered")??;
            let message: Value = serde_json::from_str(&line)?;
            self.responses.extend(message["id"].as_u64().map(|id| (id, message)));
        }
    }

    fn send(&mut self, message: &Value) -> Result {
        Ok(self.child.stdin.as_mut().ok_or("no stdin")?.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.child.wait();
    }
}
