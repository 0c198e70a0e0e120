//! Hard pages, run side by side on webrain and three other browser servers. The tasks are in `xtask/gauntlet`.

use std::path::PathBuf;
use std::process::Command;

use crate::{Result, shell};

const PACKAGES: [&str; 7] = [
    "@playwright/mcp@0.0.86",
    "agent-browser@0.41.2",
    "chrome-devtools-mcp@1.13.0",
    "gpt-tokenizer@3",
    "react@18.3.1",
    "react-dom@18.3.1",
    "ws@8",
];
const SERVERS: [&str; 4] = ["webrain", "playwright", "devtools", "agent-browser"];

/// Installs the other browser servers, and gives their `node_modules`.
pub fn install_peers() -> Result<PathBuf> {
    let modules = shell::npm("gauntlet", &PACKAGES)?;
    // Its install script, which we do not run, would make these executable.
    shell::run(Command::new("chmod").args(["-R", "+x"]).arg(modules.join("agent-browser/bin")))?;
    Ok(modules)
}

/// The browser that every contestant gets.
pub fn chromium() -> PathBuf {
    shell::root().join("xtask/gauntlet/chromium")
}

/// `words` are servers, and the flags `--only TASKS`, `--trace` and `--json FILE`.
pub fn run(words: &[String]) -> Result {
    let modules = install_peers()?;
    let mut node = Command::new("node");
    node.arg(shell::root().join("xtask/gauntlet/main.mjs"))
        .env("GAUNTLET_DEPS", modules)
        .env("WEBRAIN", shell::webrain()?);
    shell::run(if words.is_empty() { node.args(SERVERS) } else { node.args(words) })
}
