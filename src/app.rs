//! The state that outlives calls.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::jobs::Jobs;
use crate::profiles::OpenProfiles;
use crate::queue::Queue;
use crate::session::Sessions;

/// What the calls of one process share.
#[derive(Default)]
pub struct App {
    /// Cancelled when the process is about to end, which cancels every call.
    pub stopping: CancellationToken,
    /// The calls that are waiting or running.
    pub queue: Queue,
    /// The calls that went on after their answer.
    pub jobs: Jobs,
    /// The browsers and their sessions.
    pub sessions: Arc<Sessions>,
    /// The lasting profiles that this process holds.
    pub profiles: OpenProfiles,
}

impl App {
    /// Ends all work, and closes what was opened.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        self.jobs.wait_for_cancelled().await;
        self.sessions.close_all().await;
    }
}
