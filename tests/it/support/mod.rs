//! Runs the real program in folders of its own: as a command, or as an MCP server.

mod http;
pub mod processes;
#[cfg(target_os = "linux")]
pub mod screen;
mod server;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use webrain::registry::words;
use webrain::settings::SETTINGS;
pub use webrain_testkit::Site;

pub use self::server::{Answer, Server};

/// A user's machine: an empty `WEBRAIN_HOME`, an empty working folder and an environment. Clones share the folders.
#[derive(Clone)]
pub struct Home {
    root: Arc<Root>,
    variables: Vec<(String, String)>,
}

struct Root(TempDir);

impl Drop for Root {
    /// A command may have left a background server.
    fn drop(&mut self) {
        let state = self.0.path().canonicalize().unwrap().join("state");
        if state.join("run/commands.lock").exists() {
            let _ = std::process::Command::new(env!("CARGO_BIN_EXE_webrain"))
                .arg("stop")
                .env("WEBRAIN_HOME", state)
                .output();
        }
    }
}

impl Default for Home {
    fn default() -> Self {
        let home = Self { root: Arc::new(Root(TempDir::new().unwrap())), variables: Vec::new() };
        std::fs::create_dir(home.state()).unwrap();
        std::fs::create_dir(home.path("")).unwrap();
        home
    }
}

impl Home {
    /// New, empty folders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.variables.push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    /// `WEBRAIN_HOME`.
    pub fn state(&self) -> PathBuf {
        self.root.0.path().canonicalize().unwrap().join("state")
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.0.path().canonicalize().unwrap().join("work").join(name)
    }

    /// Writes a file in the working folder.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Reads a file in the working folder.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Any program, in this machine's folder and environment, with all three streams piped.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for setting in SETTINGS.iter().filter(|setting| !matches!(setting.key, "chrome" | "headless_shell")) {
            command.env_remove(setting.variable);
        }
        command.env("WEBRAIN_NO_KEYRING", "true");
        command.env("WEBRAIN_HOME", self.state()).envs(self.variables.clone()).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// `webrain` with the arguments in `line`, which are quoted as in a shell.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_webrain"));
        command.args(words::split(line).expect("closed quotes"));
        command
    }

    /// Runs a command to its end.
    pub async fn run(&self, line: &str) -> Ran {
        self.run_with_input(line, "").await
    }

    /// Runs a command to its end, with `input` on its stdin.
    pub async fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        // The command may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref()).await;
        Ran::from(child.wait_with_output().await.unwrap())
    }

    /// Starts `webrain mcp` with `flags`, and shakes hands with it.
    pub async fn mcp(&self, flags: &str) -> Server {
        let server = Server::spawn(self, flags);
        server.initialize("2025-06-18").await;
        server
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    /// Its exit code, or -1 after a signal.
    pub code: i32,
    /// Its stdout.
    pub stdout: String,
    /// Its stderr.
    pub stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    /// Stdout of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}\n{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Stdout as JSON, of a command that must have succeeded.
    #[track_caller]
    pub fn json(self) -> Value {
        let text = self.ok();
        serde_json::from_str(&text).unwrap_or_else(|error| panic!("{error}: {text}"))
    }

    /// Stderr of a command that must have exited with `code`.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Asserts that `text` holds `part`, and shows it if not.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Asserts that `text` does not hold `part`, and shows it if it does.
#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}
