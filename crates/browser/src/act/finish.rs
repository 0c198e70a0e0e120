//! The end of every action: settling, following a new tab, and reading the view.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::handle::tab::FRAME_TIMEOUT;
use crate::script::NodeId;
use crate::settle::{Mark, Settled};
use crate::{ActionResult, Error, Result, Tab, View};

/// Work handed to something older than the action (an interval, a worker) is invisible, so an action that shows no
/// effect at all waits this long for a first change.
pub(super) const FIRST_CHANGE_TIMEOUT: Duration = Duration::from_millis(400);

impl Tab {
    /// Settles after an action and reads the tab that is current by then. If `before` is given, the action is expected
    /// to change that view.
    pub(crate) async fn finish(
        &self,
        mark: Mark,
        mut done: ActionResult,
        before: Option<&View>,
    ) -> Result<ActionResult> {
        let mut outcome = self.settle_and_read(mark).await;
        if let (Ok((_, view)), Some(before)) = (&outcome, before)
            && self.had_no_effect(mark, view, before, done.actor)
        {
            self.wait_for_change(FIRST_CHANGE_TIMEOUT).await;
            outcome = self.settle_and_read(mark).await;
        }
        let due = self.page.state().popup_requested.is_some_and(|asked| asked > mark.at);
        if due
            && timeout(FRAME_TIMEOUT, self.page.wait_for(|state| state.popup_requested.is_none().then_some(())))
                .await
                .is_err()
        {
            done.notes.push("the page asked for a new tab, but none opened".into());
        }
        // A tab that opens may close itself again, as a sign-in window does.
        let mut read = self.id();
        for _ in 0..3 {
            let Some(next) = self.context.current().filter(|tab| tab.id() != read && !self.page.options.background)
            else {
                break;
            };
            let is_new = next.page.opened > mark.at;
            outcome =
                next.settle_and_read(Mark { document: if is_new { 0 } else { next.mark().document }, ..mark }).await;
            read = next.id();
        }
        self.await_downloads(mark).await;
        done.requests = self.requests_since(mark);
        match outcome {
            Ok((settled, view)) => {
                done.notes
                    .extend((!settled.busy.is_empty()).then(|| format!("still busy: {}", settled.busy.join(", "))));
                done.altered = settled.altered;
                done.view = Some(view);
            }
            Err(Error::DialogOpen(_) | Error::TabClosed) => {}
            Err(cause) if done.summary.is_empty() => return Err(cause),
            Err(cause) => return Err(Error::After { done: done.summary, cause: Box::new(cause) }),
        }
        Ok(done)
    }

    pub(super) async fn read_after(&self, mark: Mark) -> Result<Arc<View>> {
        Ok(self.settle_and_read(mark).await?.1)
    }

    async fn settle_and_read(&self, mark: Mark) -> Result<(Settled, Arc<View>)> {
        loop {
            let settled = self.settle(mark).await?;
            let document = self.page.state().top().document;
            let view = self.view().await?;
            // A document that arrived while we were reading has yet to settle.
            if view.document == document || !settled.busy.is_empty() {
                return Ok((settled, view));
            }
        }
    }

    fn requests_since(&self, mark: Mark) -> usize {
        let state = self.page.state();
        state.network.requests.iter().filter(|request| request.started > mark.at && request.kind != "other").count()
    }

    fn had_no_effect(&self, mark: Mark, view: &View, before: &View, actor: Option<NodeId>) -> bool {
        let requested = self.requests_since(mark) > 0;
        let state = self.page.state();
        let elsewhere =
            state.file_chooser.is_some() || state.popup_requested.is_some() || state.last_download > Some(mark.at);
        drop(state);
        let current = self.context.current().is_none_or(|tab| tab.id() == self.id());
        !requested && !elsewhere && current && view.url == before.url && view.since(before, actor).is_empty()
    }

    /// A small download is reported whole by the action that started it, and a large one by a later report.
    async fn await_downloads(&self, mark: Mark) {
        if self.page.state().last_download > Some(mark.at) {
            let mut changes = self.context.data.changed.subscribe();
            let finished =
                async { while !self.context.state().downloads.is_idle() && changes.changed().await.is_ok() {} };
            let _ = timeout(FRAME_TIMEOUT, finished).await;
        }
    }
}
