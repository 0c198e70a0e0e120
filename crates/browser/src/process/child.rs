//! An engine's process: what it writes to stderr, why it failed, and ending it with its children.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin};
use tokio::sync::watch;
use tokio::time::timeout;

use super::machine::Machine;
use super::scratch::PrivateProfile;
use crate::{Error, clip};

const KEPT_LINES: usize = 64;
const QUOTED_LINES: usize = 8;
const STDERR_TIMEOUT: Duration = Duration::from_secs(2);

/// An engine that we started, in a process group of its own. The group ends when this is dropped.
pub(crate) struct Process {
    child: Child,
    group: Option<u32>,
    /// Waiting for a child closes its stdin, which here would end it.
    _stdin: Option<ChildStdin>,
    program: PathBuf,
    stderr: watch::Receiver<VecDeque<String>>,
    private_profile: Option<PrivateProfile>,
}

impl Process {
    pub fn new(mut child: Child, program: PathBuf, private_profile: Option<PrivateProfile>) -> Self {
        let (lines, stderr) = watch::channel(VecDeque::new());
        let pipe = child.stderr.take();
        tokio::spawn(async move {
            let Some(mut pipe) = pipe.map(|pipe| BufReader::new(pipe).split(b'\n')) else { return };
            while let Ok(Some(line)) = pipe.next_segment().await {
                let line = clip(String::from_utf8_lossy(&line).trim(), 300);
                tracing::debug!("browser: {line}");
                // Chrome complains about D-Bus wherever there is no desktop.
                if line.is_empty() || line.contains("dbus") {
                    continue;
                }
                lines.send_modify(|lines| {
                    lines.push_back(line);
                    lines.drain(..lines.len().saturating_sub(KEPT_LINES));
                });
            }
        });
        Self { group: child.id(), _stdin: child.stdin.take(), child, program, stderr, private_profile }
    }

    /// Waits until it writes `words` to stderr, and returns the word that follows. `None` if it ends first.
    pub async fn wait_for_word_after(&mut self, words: &str) -> Option<String> {
        let after = |line: &String| Some(line.split_once(words)?.1.split(' ').next()?.to_owned());
        self.stderr.wait_for(|lines| lines.iter().any(|line| line.contains(words))).await.ok()?.iter().find_map(after)
    }

    /// Waits until it ends by itself, and describes how.
    pub async fn ended(&mut self) -> String {
        let status = self.child.wait().await;
        self.wait_for_stderr_to_close().await;
        self.with_stderr(status.map_or_else(|error| error.to_string(), |status| format!("it ended with {status}")))
    }

    /// Its children hold the other end of stderr, so that is closed once they have all gone.
    async fn wait_for_stderr_to_close(&mut self) {
        let _ = timeout(STDERR_TIMEOUT, self.stderr.wait_for(|_| false)).await;
    }

    fn with_stderr(&self, ending: String) -> String {
        let lines = self.stderr.borrow();
        let output: Vec<_> = lines.iter().skip(lines.len().saturating_sub(QUOTED_LINES)).map(String::as_str).collect();
        if output.is_empty() { ending } else { format!("{ending}, saying: {}", output.join(" / ")) }
    }

    /// The error for a browser that never answered, with its last output.
    pub async fn launch_error(mut self) -> Error {
        let cause = timeout(STDERR_TIMEOUT * 2, self.ended())
            .await
            .unwrap_or_else(|_| self.with_stderr("it did not answer".into()));
        self.error_with_remedy(cause)
    }

    /// The error for a browser that is still running, and has not answered within `limit`.
    pub fn timeout_error(self, limit: Duration) -> Error {
        self.error_with_remedy(self.with_stderr(format!("it did not answer within {} s", limit.as_secs())))
    }

    fn error_with_remedy(&self, cause: String) -> Error {
        let remedy = Machine::this_one().remedy(&self.program, &cause);
        let remedy = remedy.unwrap_or_else(|| "check that it is the right program, or run `webrain doctor`".into());
        Error::Launch { program: self.program.clone(), cause, remedy }
    }

    /// Gives it `grace` to exit by itself, then ends it with its children and removes a private profile.
    pub async fn end(mut self, grace: Duration) {
        let _ = timeout(grace, self.child.wait()).await;
        self.kill_group();
        let _ = self.child.kill().await;
        if self.private_profile.is_some() {
            self.wait_for_stderr_to_close().await;
        }
    }

    fn kill_group(&mut self) {
        if let Some(leader) = self.group.take() {
            super::platform::kill_group(leader);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}
