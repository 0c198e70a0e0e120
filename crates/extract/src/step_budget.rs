//! A limit on the work that a caller's CSS selector or XPath may take on one page.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::dom::Document;

/// A query may take this many steps, and [`STEPS_PER_NODE`] for each node of the page. A step is about one look at a node.
pub(crate) const MIN_STEPS: usize = 100_000_000;
const STEPS_PER_NODE: usize = 200;
/// How much text counts as one step.
pub(crate) const BYTES_PER_STEP: usize = 16;

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// A query that took all of its steps.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} takes too much work on this page, as a query does that searches the page again for each element; narrow it"
)]
pub struct TooMuchWork(String);

/// The steps that one query has taken, over all the records that it was used on.
pub(crate) struct StepBudget {
    query: String,
    spent: Cell<usize>,
}

impl StepBudget {
    pub fn new(query: &str) -> Self {
        Self { query: crate::text::clip(query, 200), spent: Cell::new(0) }
    }

    /// Does `work`, unless it runs out of steps.
    pub fn bound<T>(&self, document: &Document, work: impl FnOnce() -> T) -> Result<T, TooMuchWork> {
        let allowed = MIN_STEPS + STEPS_PER_NODE * document.node_count();
        let outer = STEPS_LEFT.replace(allowed - self.spent.get());
        let done = panic::catch_unwind(AssertUnwindSafe(work));
        self.spent.set(allowed - STEPS_LEFT.replace(outer));
        done.map_err(|cause| match cause.downcast::<OutOfSteps>() {
            Ok(_) => TooMuchWork(self.query.clone()),
            Err(panic) => panic::resume_unwind(panic),
        })
    }
}

struct OutOfSteps;

/// Counts steps. The last one unwinds to [`StepBudget::bound`], since the selector engine has no way to be told to stop.
pub(crate) fn spend(steps: usize) {
    match STEPS_LEFT.get().checked_sub(steps) {
        Some(left) => STEPS_LEFT.set(left),
        None => panic::resume_unwind(Box::new(OutOfSteps)),
    }
}
