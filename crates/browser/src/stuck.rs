//! Waiting on a page that may stop answering: it may open a dialog, close, crash, or run a script that never ends.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::{Error, Result, Tab};

/// How long a page may hold a command up before it is asked for a sign of life, and how long that may take.
const SUSPECT_AFTER: Duration = Duration::from_secs(19);
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);
pub(crate) const FROZEN_SECONDS: u64 = SUSPECT_AFTER.as_secs() + SIGN_OF_LIFE.as_secs();

impl Tab {
    /// Waits for `work`, unless a dialog opens, the tab ends, or a script freezes the page first.
    pub(crate) async fn unless_stopped<T, E: Into<Error>>(
        &self,
        work: impl IntoFuture<Output = Result<T, E>>,
    ) -> Result<T> {
        let frozen = async {
            loop {
                tokio::time::sleep(SUSPECT_AFTER).await;
                // While a document is on its way, the browser holds back what we send the page.
                let leaving = self.page.state().top().leaving.is_some();
                if !leaving && Box::pin(self.stop_endless_scripts()).await {
                    break;
                }
            }
        };
        tokio::select! {
            biased;
            () = frozen => Err(Error::Frozen),
            result = self.patiently(work) => result,
        }
    }

    /// Waits for `work` that may rightly keep the page busy, unless a dialog opens or the tab ends first.
    pub(crate) async fn patiently<T, E: Into<Error>>(&self, work: impl IntoFuture<Output = Result<T, E>>) -> Result<T> {
        tokio::select! {
            biased;
            obstacle = self.page.until(|state| state.obstacle()) => Err(obstacle),
            result = work.into_future() => result.map_err(Into::into),
        }
    }

    /// Stops the script of each frame that gives no sign of life, and says whether there was one. Sent to a frame in
    /// which none runs, the command would end the next one.
    pub(crate) async fn stop_endless_scripts(&self) -> bool {
        let sessions = self.page.state().sessions();
        let asked = sessions.iter().map(|session| {
            session.call("Runtime.evaluate", json!({ "expression": "0" })).within(SIGN_OF_LIFE).into_future()
        });
        let answers = sessions.iter().zip(join_all(asked).await);
        let silent = answers.filter(|(_, answer)| matches!(answer, Err(webrain_cdp::Error::Timeout { .. })));
        silent.map(|(session, _)| session.send("Runtime.terminateExecution", json!({}))).count() > 0
    }
}
