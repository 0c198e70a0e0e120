//! The other programs that do a job: Playwright MCP, and commands.

use std::env::consts::OS;
use std::env::{join_paths, split_paths, var_os};
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};
use webrain_testkit::{Answer, Home, Output, split_words};

use crate::Result;
use crate::bench::gauntlet;
use crate::blocking::{Server, block_on};
use crate::shell;

const PYTHON_PACKAGES: [&str; 2] = ["pandas==2.3.3", "lxml==6.0.2"];

/// The peers on one machine. Their browsers end when this is dropped.
pub struct Peers {
    home: Home,
    agent_browser: PathBuf,
    playwright: Server,
}

impl Peers {
    pub fn start(home: Home) -> Result<Self> {
        let modules = gauntlet::install_peers()?;
        let python = shell::venv("pandas", &PYTHON_PACKAGES)?;
        let path = join_paths([python].into_iter().chain(split_paths(&var_os("PATH").unwrap_or_default())))?;
        let sockets = home.state();
        let home = home
            .env("PATH", path)
            .env("AGENT_BROWSER_EXECUTABLE_PATH", gauntlet::chromium())
            .env("AGENT_BROWSER_SOCKET_DIR", sockets);

        let mut node = home.program("node");
        node.arg(modules.join("@playwright/mcp/cli.js")).args(["--headless", "--isolated", "--executable-path"]);
        node.arg(gauntlet::chromium());
        let cpu = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let os = if OS == "macos" { "darwin" } else { OS };
        let agent_browser = modules.join(format!("agent-browser/bin/agent-browser-{os}-{cpu}"));
        Ok(Self { playwright: Server(block_on(home.mcp_from(node))), agent_browser, home })
    }

    pub fn call_playwright(&self, tool: &str, arguments: &str) -> Result {
        let params = json!({"name": tool, "arguments": serde_json::from_str::<Value>(arguments)?});
        let result = block_on(self.playwright.0.request("tools/call", params)).map_err(|error| error.to_string())?;
        Answer(result).to_result()?;
        Ok(())
    }

    pub fn run(&self, line: &str) -> Result {
        let words = split_words(line);
        let program = if words[0] == "agent-browser" { self.agent_browser.clone() } else { words[0].clone().into() };
        let mut command = self.home.program(program);
        command.args(&words[1..]).stdin(Stdio::null());
        let ended = Output::from(block_on(async { command.output().await })?);
        if ended.code == 0 { Ok(()) } else { Err(format!("{}: {}{}", words[0], ended.stdout, ended.stderr).into()) }
    }
}

impl Drop for Peers {
    fn drop(&mut self) {
        let _ = self.run("agent-browser close");
    }
}
