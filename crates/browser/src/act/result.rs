//! The result of an action.

use std::sync::Arc;

use crate::script::NodeId;
use crate::target::{Found, StableTarget};
use crate::{Error, Result, View};

/// An action that has happened and settled, ready for [`Context::report`](crate::Context::report).
#[derive(Clone, Debug, Default)]
pub struct ActionResult {
    /// What was done, in a line.
    pub summary: String,
    /// Its targets, written so that they will name the same elements in a fresh browser.
    pub targets: Vec<StableTarget>,
    /// Whether it filled a password field, so that its text must not be kept.
    pub secret: bool,
    /// The current tab's view afterwards, unless a dialog is open or no tab is left.
    pub view: Option<Arc<View>>,
    /// Whether the report shows the whole view, not only what changed.
    pub(crate) whole_view: bool,
    /// Whether the page was scrolled, so that another part of a folded view is of interest.
    pub(crate) scrolled: bool,
    /// Whether the caller only waited, and so wants to see what earlier work has added.
    pub(crate) is_wait: bool,
    /// Whether its work had not ended when it answered.
    pub(crate) is_busy: bool,
    /// Words that were waited for, whose line the report shows even if it is not new.
    pub(crate) awaited_text: Option<String>,
    /// Whether the document was changed at all, if only in its appearance.
    pub(crate) dom_changed: bool,
    /// How many requests the page has sent since.
    pub(crate) requests: usize,
    /// The element acted on.
    pub(crate) element: Option<NodeId>,
    pub(crate) notes: Vec<String>,
}

impl ActionResult {
    /// A result that has only a summary.
    pub fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    /// Asks for the whole view in the report.
    pub fn with_whole_view(self) -> Self {
        Self { whole_view: true, ..self }
    }

    /// The result of doing `verb` to an element.
    pub(super) fn on(verb: &str, found: &Found) -> Self {
        Self {
            summary: format!("{verb} {}", found.described),
            targets: vec![found.stable_target.clone()],
            element: Some(found.node),
            ..Self::default()
        }
    }
}

/// Input that ends in a dialog or closes its own tab has still been delivered.
pub(super) fn delivered<T>(sent: Result<T>) -> Result<()> {
    match sent {
        Ok(_) | Err(Error::DialogOpen(_) | Error::TabClosed | Error::Navigated) => Ok(()),
        Err(error) => Err(error),
    }
}
