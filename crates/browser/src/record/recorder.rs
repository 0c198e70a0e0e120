//! What a recording remembers from one step to the next.

use std::sync::Arc;

use webrain_redact::Redactor;

use super::change::{Change, Place, Places};
use super::lasting::Lasting;
use super::telling::{self, Expectation, Topic};
use crate::{Tab, View};

const MAX_TYPED_TEXTS: usize = 50;
const MAX_TYPED_BYTES: usize = 1000;
/// When rows change, this many of those that earlier steps brought are expected to be there still.
const MAX_EARLIER_ROWS: usize = 3;

/// Works out the expectations of a session's steps.
#[derive(Default)]
pub struct Recorder {
    typed: Vec<String>,
    secrets: Redactor,
    /// The page after the last step, if that is known.
    last_view: Option<Arc<View>>,
    was_busy: bool,
    rows: Vec<Expectation>,
    /// What has been seen to move by itself in the current document.
    moving: Places,
}

/// What has changed with no step to cause it.
pub struct Drift {
    rewritten: Places,
    /// What the last step has done since it answered, if its work had not ended. `None` if the page moved by itself.
    pub late_outcome: Option<Vec<Expectation>>,
}

impl Drift {
    /// Whether an expectation was taken from a line that does not stay as it is.
    pub fn undoes(&self, expectation: &Expectation) -> bool {
        expectation.topic != Topic::Message && expectation.places.iter().any(|place| self.rewritten.has(place))
    }
}

impl Recorder {
    /// Notes a text that a step has given to the page. Where the page repeats it, it is not generated.
    pub fn note_typed(&mut self, text: &str) {
        if text.len() <= MAX_TYPED_BYTES {
            self.typed.push(text.into());
            self.typed.drain(..self.typed.len().saturating_sub(MAX_TYPED_TEXTS));
        }
    }

    /// Notes a secret that a step has given to the page. No expectation will hold it.
    pub fn note_secret(&self, secret: &str) {
        self.secrets.add(secret);
    }

    /// Whether a text holds one of those secrets that is too unusual to be there by chance.
    pub fn has_distinctive_secret(&self, text: &str) -> bool {
        self.secrets.finds_distinctive(text)
    }

    /// Notes a step that may have changed the page in ways that are not known.
    pub fn forget_page(&mut self) {
        self.last_view = None;
    }

    /// How the page has changed between the last step and `view`, if it has.
    pub fn drift_until(&mut self, tab: &Tab, view: &Arc<View>) -> Option<Drift> {
        let last_view = self.last_view.replace(view.clone())?;
        if Arc::ptr_eq(&last_view, view) || (last_view.document != view.document && !self.was_busy) {
            return None;
        }
        let change = Change::between(tab, Some(last_view.clone()), view.clone());
        let removed = change.removed.iter().map(|&at| Place::of(&last_view.lines[at]));
        if self.was_busy {
            let late_outcome = Some(telling::expectations(&change, &self.typed, &self.secrets));
            return Some(Drift { rewritten: removed.collect(), late_outcome });
        }
        // A line that has only gone may be a message, which a replay will see in its time.
        let changed: Places = change.changed.iter().map(|&at| Place::of(&view.lines[at])).collect();
        let rewritten = removed.filter(|place| changed.has(place)).collect();
        self.moving.add(&rewritten);
        Some(Drift { rewritten, late_outcome: None })
    }

    /// What to expect after a step, and what was seen to move by itself during it.
    pub fn record(&mut self, mut change: Change) -> (Vec<Expectation>, Option<Drift>) {
        if change.before.as_ref().is_none_or(|before| before.document != change.after.document) {
            self.moving = Places::default();
        }
        self.moving.add(&change.motion);
        let motion = std::mem::replace(&mut change.motion, self.moving.clone());
        let motion = Drift { rewritten: motion, late_outcome: None };
        let mut expectations = telling::expectations(&change, &self.typed, &self.secrets);
        // A new row that takes the place of an earlier one would otherwise go unnoticed.
        if expectations.iter().any(|it| matches!(it.topic, Topic::Row | Topic::GoneRow)) {
            let is_shown =
                |row: &Expectation| row.checks.contains.as_ref().is_some_and(|it| change.after.has_phrase(it));
            let new_rows: Vec<_> = expectations.iter().filter(|it| it.topic == Topic::Row).cloned().collect();
            self.rows.retain(|row| is_shown(row) && !expectations.iter().any(|new| row.follows_from(new)));
            if self.rows.is_empty() {
                let lasting = Lasting { tab: &change.tab, typed: &self.typed, secrets: &self.secrets };
                let neighbour = telling::neighbouring_row(&change, &lasting);
                self.rows.extend(neighbour.filter(|row| !expectations.iter().any(|new| row.follows_from(new))));
            }
            expectations.extend(self.rows.iter().cloned());
            self.rows.extend(new_rows);
            self.rows.drain(..self.rows.len().saturating_sub(MAX_EARLIER_ROWS));
        }
        self.last_view = Some(change.after);
        self.was_busy = change.is_busy;
        (expectations, Some(motion).filter(|motion| !motion.rewritten.is_empty()))
    }
}
