//! Runs the official MCP conformance suite, in those scenarios that need none of its own fixtures. Needs Node 22.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::Result;
use crate::bench::sessions::HttpServer;
use crate::shell::{npm, root, webrain};

const SCENARIOS: [&str; 9] = [
    "server-initialize",
    "ping",
    "tools-list",
    "logging-set-level",
    "completion-complete",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
];

pub fn run(_: &[String]) -> Result {
    let suite = npm("conformance", &["@modelcontextprotocol/conformance@0.1.16"])?.join(".bin/conformance");
    let home = tempfile::tempdir()?;
    let server = HttpServer::start(&webrain()?, home.path())?;
    let mut proxy = Command::new("node");
    proxy.arg(root().join("xtask/token-proxy.mjs")).args([&server.client.url, &server.client.token]);
    let mut proxy = proxy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let url =
        BufReader::new(proxy.stdout.take().ok_or("no stdout")?).lines().next().ok_or("the proxy did not start")??;
    let mut failed = Vec::new();
    for scenario in SCENARIOS {
        let ran =
            Command::new(&suite).args(["server", "--url", &url, "--scenario", scenario]).current_dir(&home).output()?;
        let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
        println!(
            "{scenario}: {}",
            said.lines().find(|line| ran.status.success() && line.starts_with("Passed")).unwrap_or(&said)
        );
        failed.extend((!ran.status.success()).then_some(scenario));
    }
    // Waiting closes its stdin, which ends it.
    proxy.wait()?;
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}
