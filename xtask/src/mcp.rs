//! A minimal MCP client on a server's stdio, for benchmarks.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::Result;

/// A server that answers one call at a time, and ends when this is dropped.
pub struct Client {
    child: Child,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
}

impl Client {
    /// Starts the server and shakes hands.
    pub fn start(server: &mut Command) -> Result<Self> {
        let mut child = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let stdout = BufReader::new(child.stdout.take().ok_or("no stdout")?);
        let mut client = Self { child, stdout, last_id: 0 };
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
        let result = self.request("tools/call", json!({"name": format!("webrain_{tool}"), "arguments": arguments}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        if result["isError"] == true { Err(text.into()) } else { Ok(text) }
    }

    /// Sends a request, and gives its result.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}))?;
        for line in (&mut self.stdout).lines() {
            let mut message: Value = serde_json::from_str(&line?)?;
            if message["id"] == self.last_id {
                return message.get_mut("result").map(Value::take).ok_or_else(|| message.to_string().into());
            }
        }
        Err(format!("the server ended during {method}").into())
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
