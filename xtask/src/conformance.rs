//! Runs the official MCP conformance suite, in those scenarios that need none of its own fixtures.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use webrain_testkit::Home;

use crate::Result;
use crate::blocking::block_on;
use crate::shell::{conda, npm, output, root, webrain};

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

/// The suite needs Node 22. Where the system's is older, it comes from conda-forge.
fn recent_node() -> Result<PathBuf> {
    let major: u32 =
        output(Command::new("node").args(["--print", "parseInt(process.versions.node)"]))?.trim().parse()?;
    Ok(if major >= 22 { "node".into() } else { conda("node", &["nodejs=22"])?.join("node") })
}

pub fn run(_: &[String]) -> Result {
    let suite = npm("conformance", &["@modelcontextprotocol/conformance@0.1.16"])?
        .join("@modelcontextprotocol/conformance/dist/index.js");
    let node = recent_node()?;
    let home = Home::with_binary(webrain()?);
    let server = block_on(home.http(""));
    let mut proxy = Command::new("node");
    proxy.arg(root().join("xtask/token-proxy.mjs")).args([&server.endpoint.url, &server.endpoint.token]);
    let mut proxy = proxy.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let url =
        BufReader::new(proxy.stdout.take().ok_or("no stdout")?).lines().next().ok_or("the proxy did not start")??;
    let mut failed = Vec::new();
    for scenario in SCENARIOS {
        let output = Command::new(&node)
            .arg(&suite)
            .args(["server", "--url", &url, "--scenario", scenario])
            .current_dir(home.path(""))
            .output()?;
        let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        println!(
            "{scenario}: {}",
            printed.lines().find(|line| output.status.success() && line.starts_with("Passed")).unwrap_or(&printed)
        );
        if !output.status.success() {
            failed.push(scenario);
        }
    }
    // Waiting closes its stdin, which ends it.
    proxy.wait()?;
    if failed.is_empty() { Ok(()) } else { Err(format!("failed: {}", failed.join(", ")).into()) }
}
