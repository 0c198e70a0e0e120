//! A session that has lost its tabs and cookies, and whether its caller knows that yet.

use std::sync::OnceLock;

use tokio::time::Instant;

use crate::Error;

const BROWSER_EXITED: &str = "the browser exited or its connection was lost, and with it the session's tabs, its refs, \
    and any cookies that no profile keeps; nothing was repeated";
const EXPIRED: &str =
    "the session lay idle for too long (see --idle-seconds), and was closed with its tabs and cookies";

/// The loss of a session's tabs and cookies.
pub struct Loss {
    cause: &'static str,
    reported: OnceLock<Instant>,
}

impl Loss {
    pub(super) fn browser_exited() -> Self {
        Self { cause: BROWSER_EXITED, reported: OnceLock::new() }
    }

    pub(super) fn expired() -> Self {
        Self { cause: EXPIRED, reported: OnceLock::new() }
    }

    /// Whether a call that `arrived` then was sent by someone who did not know of it.
    pub fn is_new_to_call_from(&self, arrived: Instant) -> bool {
        self.reported.get().is_none_or(|reported| arrived <= *reported)
    }

    /// The error that reports it.
    pub fn error(&self) -> Error {
        self.reported.get_or_init(Instant::now);
        Error::new(self.cause)
    }

    /// What the session that takes its place says first.
    pub(super) fn notice(&self) -> String {
        format!("{}; this is a new one", self.cause)
    }
}
