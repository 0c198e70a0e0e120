//! Runs the real program in temporary folders.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::step::split_words;

/// Environment variables that start like this configure webrain, so a test must not inherit them.
const SETTING_PREFIXES: [&str; 6] = ["WEBRAIN_", "CDP_", "EMBED_", "HF_", "SEARXNG_", "BRAVE_"];
const INHERITED_SETTINGS: [&str; 3] = ["WEBRAIN_CHROME", "WEBRAIN_HEADLESS_SHELL", "WEBRAIN_LOG"];

/// A user's machine: an empty `WEBRAIN_HOME`, an empty working folder and an environment. Clones share the folders.
#[derive(Clone)]
pub struct Home {
    root: Arc<Root>,
    variables: Vec<(String, String)>,
}

struct Root {
    folder: TempDir,
    webrain: PathBuf,
}

impl Root {
    fn join(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }
}

impl Drop for Root {
    /// A command may have left a background server.
    fn drop(&mut self) {
        if self.join("state/run/commands.lock").exists() {
            let stop = |arguments: &[&str]| {
                let mut command = std::process::Command::new(&self.webrain);
                command.args(arguments).env("WEBRAIN_HOME", self.join("state"));
                command.output().is_ok_and(|output| output.status.success())
            };
            // Benchmarks also run version 0.1.0, which has no `--all`.
            if !stop(&["stop", "--all"]) {
                stop(&["stop"]);
            }
        }
    }
}

impl Default for Home {
    fn default() -> Self {
        let webrain = std::env::var_os("CARGO_BIN_EXE_webrain");
        Self::with_binary(webrain.expect("cargo names the binary to the webrain package's integration tests"))
    }
}

impl Home {
    /// New, empty folders for the build under test.
    pub fn new() -> Self {
        Self::default()
    }

    /// New, empty folders for the `webrain` at this path.
    pub fn with_binary(webrain: impl Into<PathBuf>) -> Self {
        let root = Root { folder: TempDir::new().unwrap(), webrain: webrain.into() };
        std::fs::create_dir(root.join("state")).unwrap();
        std::fs::create_dir(root.join("work")).unwrap();
        Self { root: Arc::new(root), variables: Vec::new() }
    }

    /// The path of `webrain`.
    pub fn binary(&self) -> &Path {
        &self.root.webrain
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.variables.push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    /// `WEBRAIN_HOME`.
    pub fn state(&self) -> PathBuf {
        self.root.join("state")
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join("work").join(name)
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
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            let is_setting = SETTING_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
            if is_setting && !INHERITED_SETTINGS.contains(&&*name) {
                command.env_remove(&*name);
            }
        }
        command.env("WEBRAIN_NO_KEYRING", "true");
        command.env("WEBRAIN_HOME", self.state()).envs(self.variables.clone()).current_dir(self.path(""));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// `webrain` with the arguments in `line`, which are quoted as in a shell.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(self.binary());
        command.args(split_words(line));
        command
    }

    /// Runs a command to its end.
    pub async fn run(&self, line: &str) -> Output {
        self.run_with_input(line, "").await
    }

    /// Runs a command to its end, with `input` on its stdin.
    pub async fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        // The command may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref()).await;
        Output::from(child.wait_with_output().await.unwrap())
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Output {
    /// Its exit code, or -1 after a signal.
    pub code: i32,
    /// Its stdout.
    pub stdout: String,
    /// Its stderr.
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Output {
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
