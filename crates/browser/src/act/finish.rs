//! The end of every action: settling, following a new tab, and reading the view.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::handle::tab::FRAME_TIMEOUT;
use crate::settle::{Mark, Settled, WaitMode};
use crate::{ActionResult, Error, Result, Tab, View, lock};

/// Work handed to something older than the action (an interval, a worker) is invisible, so an action that shows no
/// effect at all waits this long for a first change.
pub(super) const FIRST_CHANGE_TIMEOUT: Duration = Duration::from_millis(400);
const MAX_TAB_SWITCHES: usize = 3;
const STILL_BUSY: &str = "still busy: ";

impl Tab {
    /// Settles after an action and reads the tab that is current by then. If `before` is given, the action is expected
    /// to change that view.
    pub(crate) async fn finish(&self, mark: Mark, result: ActionResult, before: Option<&View>) -> Result<ActionResult> {
        let mut outcome = self.settle_and_read(mark, WaitMode::Action).await;
        if let (Ok((settled, view)), Some(before)) = (&outcome, before)
            && view.url == before.url
            && (lock(&self.page.memory).has_motion || !view.differs_from(before))
            && self.changes_between(before, view, result.element, false).await.0.is_empty()
        {
            let may_be_late = !self.had_effect_elsewhere(mark, settled);
            if may_be_late {
                self.wait_for_news(FIRST_CHANGE_TIMEOUT).await;
            }
            if self.clear_view_cache().await || may_be_late {
                outcome = self.settle_and_read(mark, WaitMode::Action).await;
            }
        }
        self.conclude(mark, result, outcome).await
    }

    /// Follows what else has come of the work since `mark`, and puts the `outcome` of settling into the result.
    pub(super) async fn conclude(
        &self,
        mark: Mark,
        mut result: ActionResult,
        mut outcome: Result<(Settled, Arc<View>)>,
    ) -> Result<ActionResult> {
        if !self.wait_for_popup(mark).await {
            result.notes.push("the page asked for a new tab, but none opened".into());
        }
        // A tab that opens may close itself again, as a sign-in window does.
        let mut last_tab = self.id();
        for _ in 0..MAX_TAB_SWITCHES {
            let Some(current) = self.context.current() else { break };
            if current.id() == last_tab || self.page.options.background {
                break;
            }
            // No document has the number 0, so that of a new tab counts as new.
            let document = if current.page.opened > mark.at { 0 } else { current.document_id() };
            outcome = current.settle_and_read(Mark { document, ..mark }, WaitMode::Action).await;
            last_tab = current.id();
        }
        self.wait_for_downloads(mark).await;
        result.requests = self.requests_since(mark);
        match outcome {
            Ok((settled, view)) => {
                result.is_busy = !settled.unfinished.names.is_empty();
                if result.is_busy {
                    result.notes.retain(|note| !note.starts_with(STILL_BUSY));
                    result.notes.push(format!("{STILL_BUSY}{}", settled.unfinished.names.join(", ")));
                }
                result.requests = result.requests.saturating_sub(settled.older_requests);
                result.dom_changed = settled.dom_changed && !result.is_wait;
                result.view = Some(view);
            }
            Err(Error::DialogOpen(_) | Error::TabClosed) => {}
            Err(cause) if result.summary.is_empty() => return Err(cause),
            Err(cause) => return Err(Error::After { done: result.summary, cause: Box::new(cause) }),
        }
        Ok(result)
    }

    /// The view, once the work since `mark` is done.
    pub(super) async fn read_after(&self, mark: Mark) -> Result<Arc<View>> {
        Ok(self.settle_and_read(mark, WaitMode::Action).await?.1)
    }

    pub(super) async fn settle_and_read(&self, mark: Mark, mode: WaitMode) -> Result<(Settled, Arc<View>)> {
        loop {
            let settled = self.settle_with(mark, mode).await?;
            let document = self.document_id();
            let view = self.view().await?;
            // A document that arrived while we were reading has yet to settle.
            if view.document == document || !settled.unfinished.names.is_empty() {
                return Ok((settled, view));
            }
        }
    }

    pub(super) fn requests_since(&self, mark: Mark) -> usize {
        let state = self.page.state();
        state.network.requests.iter().filter(|request| request.started > mark.at && request.kind != "other").count()
    }

    /// Whether an action has done something that the view does not show.
    fn had_effect_elsewhere(&self, mark: Mark, settled: &Settled) -> bool {
        let sent_requests = self.requests_since(mark) > settled.older_requests;
        let switched_tab = self.context.current().is_some_and(|tab| tab.id() != self.id());
        let opened_something = {
            let state = self.page.state();
            state.file_chooser.is_some() || state.popup_requested.is_some() || state.last_download > Some(mark.at)
        };
        sent_requests || switched_tab || opened_something
    }

    /// Waits for a new tab that the page has asked for since `mark`. Returns false if it does not come.
    async fn wait_for_popup(&self, mark: Mark) -> bool {
        if self.page.state().popup_requested <= Some(mark.at) {
            return true;
        }
        timeout(FRAME_TIMEOUT, self.page.wait_until(|state| state.popup_requested.is_none())).await.is_ok()
    }

    /// A small download is reported by the action that started it, and a large one by a later report.
    async fn wait_for_downloads(&self, mark: Mark) {
        if self.page.state().last_download > Some(mark.at) {
            let mut changes = self.context.data.changed.subscribe();
            let finished = async {
                while !self.context.state().downloads.is_idle() {
                    let _ = changes.changed().await;
                }
            };
            let _ = timeout(FRAME_TIMEOUT, finished).await;
        }
    }
}
