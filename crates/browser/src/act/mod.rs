//! Actions. Each finds its target, waits until it can be used, arms the trackers, sends its input once, and settles.

mod aim;
mod amounts;
mod dates;
mod drag;
mod eval;
mod keys;
mod navigate;
mod overlays;
mod pointer;
mod scroll;
mod select;
pub mod signin;
mod slider;
mod typing;
mod upload;
mod wait;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::timeout;

pub use navigate::{History, Visit};
pub use pointer::{Button, Click};
pub use scroll::{Direction, Scan};
pub use wait::Condition;

use crate::settle::{Mark, Settled};
use crate::tab::FRAME_LIMIT;
use crate::target::{Found, Want};
use crate::view::NodeId;
use crate::{Error, Result, Tab, Target, View};

/// How long a target is given to appear and become usable.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_PACE: Duration = Duration::from_millis(60);
/// Work handed to something older than the action (an interval, a worker) is invisible, so an action that shows no
/// effect at all waits this long for a first change.
const FIRST_CHANGE: Duration = Duration::from_millis(400);

/// An action that has happened and settled, ready for [`Context::report`](crate::Context::report).
#[derive(Clone, Debug, Default)]
pub struct Done {
    /// What was done, in a line.
    pub summary: String,
    /// Its targets, spelled so that they will name the same elements in a fresh browser.
    pub targets: Vec<String>,
    /// Whether it filled a password field, so that its text must not be kept.
    pub secret: bool,
    /// The current tab's view afterwards, unless a dialog is open or no tab is left.
    pub view: Option<Arc<View>>,
    /// Whether the report shows the whole view, not only what changed.
    pub(crate) whole: bool,
    /// Whether the page was scrolled, so that another part of a folded view is of interest.
    pub(crate) scrolled: bool,
    /// Words that were waited for, whose line the report shows even if it is not new.
    pub(crate) sought: Option<String>,
    /// Whether the document was altered at all, if only in its look.
    pub(crate) altered: bool,
    /// How many requests the page has sent since.
    pub(crate) requests: usize,
    /// The element acted on.
    pub(crate) actor: Option<NodeId>,
    pub(crate) notes: Vec<String>,
}

impl Done {
    /// Something that was done without any input to a page, such as a change of tab.
    pub fn saying(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    /// Asks for the whole view in the report.
    pub fn with_whole_view(self) -> Self {
        Self { whole: true, ..self }
    }

    fn to(verb: &str, found: &Found) -> Self {
        let (summary, targets) = (format!("{verb} {}", found.described), vec![found.lasting.clone()]);
        Self { summary, targets, actor: Some(found.node), ..Self::default() }
    }
}

/// Input that ends in a dialog or closes its own tab has still been delivered.
fn delivered<T>(sent: Result<T>) -> Result<()> {
    match sent {
        Ok(_) | Err(Error::DialogOpen(_) | Error::TabClosed | Error::Navigated) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Repeats an attempt that fails for a reason which may pass.
struct Patience {
    until: Instant,
    tries: u32,
}

impl Patience {
    fn new() -> Self {
        Self { until: Instant::now() + PATIENCE, tries: 0 }
    }

    /// Pauses before the next try, or gives the error back.
    async fn endure(&mut self, tab: &Tab, error: Error) -> Result<()> {
        self.tries += 1;
        // On a slow machine the first try alone may use the time up.
        if !error.may_pass() || (Instant::now() >= self.until && self.tries > 2) {
            return Err(error);
        }
        tab.pause(RETRY_PACE).await;
        Ok(())
    }
}

impl Tab {
    /// Finds a target, giving it a moment to appear.
    pub(crate) async fn find_target(&self, target: &Target, want: Want) -> Result<(Arc<View>, Found)> {
        let mut patience = Patience::new();
        loop {
            let view = self.view().await?;
            match self.locate(&view, target, want).await {
                Ok(found) => return Ok((view, found)),
                Err(error) => patience.endure(self, error).await?,
            }
        }
    }

    /// A spelling of the target that will name the same element in a fresh browser.
    pub async fn lasting(&self, target: &Target) -> Result<String> {
        Ok(self.find_target(target, Want::Pointer).await?.1.lasting)
    }

    /// Settles after an action and reads the tab that is current by then. If `before` is given, the action is expected
    /// to change that view.
    pub(crate) async fn finish(&self, mark: Mark, mut done: Done, before: Option<&View>) -> Result<Done> {
        let mut outcome = self.settle_and_read(mark).await;
        if let (Ok((_, view)), Some(before)) = (&outcome, before)
            && self.had_no_effect(mark, view, before, done.actor)
        {
            self.pause(FIRST_CHANGE).await;
            outcome = self.settle_and_read(mark).await;
        }
        let due = self.page.state().popup_due.is_some_and(|asked| asked > mark.at);
        if due && timeout(FRAME_LIMIT, self.page.until(|state| state.popup_due.is_none().then_some(()))).await.is_err()
        {
            done.notes.push("the page asked for a new tab, but none opened".into());
        }
        // A tab that opens may close itself again, as a sign-in window does.
        let mut read = self.id();
        for _ in 0..3 {
            let Some(next) = self.context.current().filter(|tab| tab.id() != read && !self.page.options.aside) else {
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
        let elsewhere = state.chooser.is_some() || state.popup_due.is_some() || state.last_download > Some(mark.at);
        drop(state);
        let current = self.context.current().is_none_or(|tab| tab.id() == self.id());
        !requested && !elsewhere && current && view.url == before.url && view.since(before, actor).is_empty()
    }

    /// A small download is reported whole by the action that started it, and a large one by a later report.
    async fn await_downloads(&self, mark: Mark) {
        if self.page.state().last_download > Some(mark.at) {
            let mut changes = self.context.0.changed.subscribe();
            let finished =
                async { while !self.context.0.state().downloads.is_empty() && changes.changed().await.is_ok() {} };
            let _ = timeout(FRAME_LIMIT, finished).await;
        }
    }
}
