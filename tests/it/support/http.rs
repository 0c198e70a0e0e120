//! The program as an HTTP server.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;
use webrain_testkit::HttpClient;

use super::Home;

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
