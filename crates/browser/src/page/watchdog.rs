//! Waiting on a page that may stop answering: it may open a dialog, close, crash, or run a script that never ends.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use super::tab::Page;
use crate::{Error, Result};

/// How long a command may take before we ping the page.
const PING_AFTER: Duration = Duration::from_secs(19);
const PING_TIMEOUT: Duration = Duration::from_secs(1);

impl Page {
    /// Waits for `work`, unless a dialog opens, the tab ends, or a script freezes the page first.
    pub async fn unless_stopped<T, E: Into<Error>>(&self, work: impl IntoFuture<Output = Result<T, E>>) -> Result<T> {
        tokio::select! {
            biased;
            error = self.wait_until_frozen() => Err(error),
            result = self.unless_interrupted(work) => result,
        }
    }

    /// Waits for `work` that may rightly keep the page busy, unless a dialog opens or the tab ends first.
    pub async fn unless_interrupted<T, E: Into<Error>>(
        &self,
        work: impl IntoFuture<Output = Result<T, E>>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            error = self.wait_for(|state| state.interruption()) => Err(error),
            result = work.into_future() => result.map_err(Into::into),
        }
    }

    async fn wait_until_frozen(&self) -> Error {
        loop {
            tokio::time::sleep(PING_AFTER).await;
            // During a navigation the browser holds back our commands, so a ping would prove nothing.
            let is_navigating = self.state().top().pending.is_some();
            if !is_navigating && Box::pin(self.stop_endless_scripts()).await {
                return Error::Frozen((PING_AFTER + PING_TIMEOUT).as_secs());
            }
        }
    }

    /// Stops the script of each frame that does not answer a ping, and returns whether there was one.
    pub async fn stop_endless_scripts(&self) -> bool {
        let sessions = self.state().sessions();
        let pings = sessions.iter().map(|session| {
            session.call("Runtime.evaluate", json!({ "expression": "0" })).timeout(PING_TIMEOUT).into_future()
        });
        let mut stopped = false;
        for (session, answer) in sessions.iter().zip(join_all(pings).await) {
            // Sent to a frame in which no script runs, the command would end the next one.
            if matches!(answer, Err(webrain_cdp::Error::Timeout { .. })) {
                session.send("Runtime.terminateExecution", json!({}));
                stopped = true;
            }
        }
        stopped
    }
}
