//! What one step did to a page.

use std::collections::HashSet;
use std::sync::Arc;

use crate::script::NodeId;
use crate::target::{StableTarget, TargetKind};
use crate::view::Line;
use crate::{ActionResult, Tab, Target, View, lock};

/// A line of a page, as far as it can be known again once it has been rewritten.
#[derive(Clone, Debug)]
pub(super) struct Place {
    node: NodeId,
    /// Its text without the digits.
    shape: String,
}

/// Places that can be looked up.
#[derive(Clone, Default)]
pub(super) struct Places {
    nodes: HashSet<NodeId>,
    shapes: HashSet<(u64, String)>,
}

impl Place {
    pub fn of(line: &Line) -> Self {
        Self { node: line.node, shape: line.plain().replace(char::is_numeric, "") }
    }
}

impl Places {
    pub fn has(&self, place: &Place) -> bool {
        self.nodes.contains(&place.node) || self.shapes.contains(&(place.node.document, place.shape.clone()))
    }

    pub fn add(&mut self, more: &Self) {
        self.nodes.extend(&more.nodes);
        self.shapes.extend(more.shapes.iter().cloned());
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }
}

impl FromIterator<Place> for Places {
    fn from_iter<I: IntoIterator<Item = Place>>(places: I) -> Self {
        let (nodes, shapes) = places.into_iter().map(|it| (it.node, (it.node.document, it.shape))).unzip();
        Self { nodes, shapes }
    }
}

/// The page before and after a step, and the lines that differ.
pub struct Change {
    pub(super) tab: Tab,
    /// `None` for the first page of a session.
    pub(super) before: Option<Arc<View>>,
    pub(super) after: Arc<View>,
    /// The lines of `after` that are new or altered.
    pub(super) changed: Vec<usize>,
    /// The lines of `before` that are gone or altered.
    pub(super) removed: Vec<usize>,
    /// The element that the step acted on.
    pub(super) element: Option<NodeId>,
    /// What changed meanwhile, but by itself.
    pub(super) motion: Places,
    /// The messages that came up, which may be gone again.
    pub(super) messages: Vec<String>,
    /// Whether the step's work had not ended.
    pub(super) is_busy: bool,
    /// Whether a word of progress, such as "Saving…", came or went while the step sent its input.
    pub(super) overlaps_work: bool,
}

impl Change {
    /// All that differs between two views.
    pub(super) fn between(tab: &Tab, before: Option<Arc<View>>, after: Arc<View>) -> Self {
        let (changed, removed) = match &before {
            Some(before) if before.document == after.document => {
                let diff = after.since(before, None);
                (diff.changed, diff.removed)
            }
            Some(before) => (lines_not_in(&after, before), lines_not_in(before, &after)),
            None => (lines_not_in(&after, &View::default()), Vec::new()),
        };
        Self { changed, removed, ..Self::none(tab, before, after) }
    }

    fn none(tab: &Tab, before: Option<Arc<View>>, after: Arc<View>) -> Self {
        let (changed, removed, motion, messages) = Default::default();
        Self {
            tab: tab.clone(),
            before,
            after,
            changed,
            removed,
            motion,
            messages,
            element: None,
            is_busy: false,
            overlaps_work: false,
        }
    }

    /// The same, less the page's own motion.
    async fn without_motion(tab: &Tab, before: Option<Arc<View>>, after: Arc<View>, result: &ActionResult) -> Self {
        let Some(old) = before.as_ref().filter(|old| old.document == after.document) else {
            return Self::between(tab, before, after);
        };
        let (diff, note) = tab.changes_between(old, &after, result.element, result.is_wait).await;
        let (changed, removed) = (diff.changed, diff.removed);
        let all_changed = if note.is_some() { after.since(old, result.element).changed } else { Vec::new() };
        let moving = all_changed.into_iter().filter(|at| changed.binary_search(at).is_err());
        let motion = moving.map(|at| Place::of(&after.lines[at])).collect();
        Self { changed, removed, motion, ..Self::none(tab, before, after) }
    }

    fn has_progress_words(&self) -> bool {
        let is_progress =
            |line: &Line| line.segments().any(|words| words.ends_with("ing…") || words.ends_with("ing..."));
        self.changed.iter().any(|&at| is_progress(&self.after.lines[at]))
            || self.before.as_ref().is_some_and(|before| self.removed.iter().any(|&at| is_progress(&before.lines[at])))
    }

    pub(super) fn is_at_new_path(&self) -> bool {
        let path = |view: &View| view.url.split(['?', '#']).next().map(String::from);
        self.before.as_deref().and_then(path) != path(&self.after)
    }

    /// Whether a document was loaded, or the page has gone to another of its own addresses.
    pub(super) fn is_new_page(&self) -> bool {
        self.is_at_new_path() || self.before.as_ref().is_none_or(|before| before.document != self.after.document)
    }

    /// The lines that have changed. On a new page the others count too, unless they move by themselves.
    pub(super) fn lines_to_tell_by(&self) -> Vec<usize> {
        let lines = &self.after.lines;
        if !self.is_new_page() {
            return self.changed.clone();
        }
        (0..lines.len()).filter(|&at| self.motion.is_empty() || !self.motion.has(&Place::of(&lines[at]))).collect()
    }

    /// The tab that is current after the step.
    pub fn tab(&self) -> &Tab {
        &self.tab
    }

    /// The page as the step found it.
    pub fn before(&self) -> Option<&Arc<View>> {
        self.before.as_ref()
    }
}

/// Across documents, lines can only be compared by their text.
fn lines_not_in(view: &View, other: &View) -> Vec<usize> {
    let known: HashSet<_> = other.lines.iter().map(Line::plain).collect();
    (0..view.lines.len()).filter(|&at| !known.contains(&view.lines[at].plain())).collect()
}

/// The current tab just before a step.
pub struct StepStart {
    tab: Option<Tab>,
    last_read: Option<Arc<View>>,
}

impl StepStart {
    /// Call it before the step runs.
    pub fn new(tab: Option<Tab>) -> Self {
        let last_read = tab.as_ref().and_then(|tab| {
            let mut memory = lock(&tab.page.memory);
            memory.before_input = None;
            memory.last_read.clone()
        });
        Self { tab, last_read }
    }

    /// Whether the step has sent input to the page.
    pub fn has_sent_input(&self) -> bool {
        self.tab.as_ref().is_some_and(|tab| lock(&tab.page.memory).before_input.is_some())
    }

    fn before(&self) -> Option<Arc<View>> {
        lock(&self.tab.as_ref()?.page.memory).before_input.clone().or_else(|| self.last_read.clone())
    }

    /// What an action that has ended with `result` changed. `None` if it left no page to read.
    pub async fn change(&self, current: &Tab, result: &ActionResult) -> Option<Change> {
        let mut change = Change::without_motion(current, self.before(), result.view.clone()?, result).await;
        if self.has_sent_input() {
            change.messages = lock(&current.page.memory).messages_since_action(change.after.document);
            change.overlaps_work = change.has_progress_words();
        }
        change.element = result.element;
        change.is_busy = result.is_busy;
        Some(change)
    }

    /// Whether the page is not as it was, after a step that gave no result to tell by.
    pub async fn has_page_changed(&self, current: &Tab) -> bool {
        if current.page.state().top().error.is_some() {
            return false;
        }
        let Ok(after) = current.view().await else { return self.has_sent_input() };
        let Some(before) = self.before() else { return !after.lines.is_empty() };
        if before.document != after.document || before.url != after.url {
            return true;
        }
        // A line that has only taken the focus is changed too, but was not removed and has no new block.
        let (diff, _) = current.changes_between(&before, &after, None, false).await;
        !diff.removed.is_empty() || diff.added().next().is_some()
    }

    /// Whether a target was a password field when the step began.
    pub async fn is_password_field(&self, target: &Target) -> bool {
        let (Some(tab), Some(view)) = (&self.tab, self.before()) else { return false };
        let found = tab.locate(&view, target, TargetKind::Field).await;
        found.is_ok_and(|found| view.control_of(found.node).is_some_and(|(_, control)| control.is("password")))
    }

    /// How a recording names a target that the step did not report.
    pub async fn stable_target(&self, target: &Target) -> StableTarget {
        if let (Some(tab), Some(view)) = (&self.tab, self.before())
            && target.is_ref()
            && let Ok(found) = tab.locate(&view, target, TargetKind::Pointer).await
        {
            return found.stable_target;
        }
        target.into()
    }
}
