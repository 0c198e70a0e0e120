//! What webrain adds to MCP between its own processes.

use serde::{Deserialize, Serialize};

/// In a request's `_meta`: the caller.
pub(super) const CALLER: &str = "webrain/caller";
/// In a request's `_meta`: the caller's [`build`].
pub(super) const BUILD: &str = "webrain/program";
/// In a result's `_meta`: the [`CommandResult`].
pub(super) const COMMAND: &str = "webrain/command";
/// Unlike a cancellation, it lets the call answer with what it had done.
pub(super) const INTERRUPT: &str = "notifications/webrain/interrupt";
/// A line that a command prints before its call has ended.
pub(super) const LINE: &str = "notifications/webrain/line";
/// A request with a [`Stop`]. Its result is a [`Stopped`].
pub(super) const STOP: &str = "webrain/stop";
/// A request that names a `client`, whose sessions are closed when the connection ends.
pub(super) const STAY: &str = "webrain/stay";
/// The error code with which a server of another build refuses a call, and ends.
pub(super) const OUTDATED: i32 = -31_000;

/// The parts of an answer for which MCP has no place.
#[derive(Deserialize, Serialize)]
pub(super) struct CommandResult {
    pub code: u8,
    pub remarks: Vec<String>,
}

/// Which sessions to end.
#[derive(Default, Deserialize, Serialize)]
pub struct Stop {
    /// Those that this client has opened; otherwise all.
    pub client: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Stopped {
    /// Whether the server goes on for other clients.
    pub still_serving: bool,
}

/// Tells one build of this program from another.
pub(super) fn build() -> String {
    let file = std::env::current_exe().and_then(|path| path.metadata());
    file.map(|file| format!("{} {:?}", file.len(), file.modified().ok())).unwrap_or_default()
}
