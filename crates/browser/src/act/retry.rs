//! Retrying a step that fails for a reason which may soon pass, such as a target that has not appeared yet.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::target::{Found, StableTarget, TargetKind};
use crate::{Error, Result, Tab, Target, View};

/// How long a target is given to appear and become usable.
const RETRY_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(60);
/// On a slow machine the first attempt alone may use the time up.
const MIN_ATTEMPTS: u32 = 3;

pub(super) struct Retry {
    deadline: Instant,
    pub failures: u32,
}

impl Retry {
    pub fn new() -> Self {
        Self { deadline: Instant::now() + RETRY_TIMEOUT, failures: 0 }
    }

    /// Pauses before the next attempt, or returns the error if there is to be none.
    pub async fn after(&mut self, tab: &Tab, error: Error) -> Result<()> {
        self.failures += 1;
        let timed_out = Instant::now() >= self.deadline && self.failures >= MIN_ATTEMPTS;
        if timed_out || !error.is_transient() {
            return Err(error);
        }
        if self.failures == 1 {
            tab.clear_view_cache().await;
        }
        tab.wait_for_change(RETRY_INTERVAL).await;
        Ok(())
    }
}

impl Tab {
    /// Finds a target, giving it a moment to appear.
    pub(crate) async fn find_target(&self, target: &Target, target_kind: TargetKind) -> Result<(Arc<View>, Found)> {
        let mut retry = Retry::new();
        loop {
            let view = self.view().await?;
            match self.locate(&view, target, target_kind).await {
                Ok(found) => return Ok((view, found)),
                Err(error) => retry.after(self, error).await?,
            }
        }
    }

    /// A spelling of the target that will name the same element in a fresh browser.
    pub async fn stable_target(&self, target: &Target) -> Result<StableTarget> {
        Ok(self.find_target(target, TargetKind::Pointer).await?.1.stable_target)
    }
}
