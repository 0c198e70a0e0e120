//! What is known of a tab at one moment of waiting. Times are in milliseconds.

use crate::script::{Work, WorkKind};

/// After this an action answers with what there is, and says what is still busy.
pub(super) const SETTLE_TIMEOUT: f64 = 3000.0;
/// A page with less text than this outside its menus may still lack its content.
const SPARSE_TEXT: usize = 600;
/// With less than this it has none.
const BARE_TEXT: usize = 25;

/// Who is waiting, which decides for how long and for what.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum WaitMode {
    /// An action, for its own work.
    #[default]
    Action,
    /// A `wait` whose condition holds, for the rest of the change that made it hold.
    Brief,
    /// A bare `wait`, for all unfinished work, up to this time.
    Following(f64),
    /// A tool that reads the page, for its content.
    Reading,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    pub mode: WaitMode,
    /// Since the action, or since the document arrived.
    pub elapsed: f64,
    /// Since this wait began.
    pub waited: f64,
    /// Whether no action has been done in the top document.
    pub new_document: bool,
    pub tracked: bool,
    pub parsing: bool,
    /// Whether the load event is still to come.
    pub loading: bool,
    /// Whether it is an empty shell, or has begun to say that it is loading.
    pub unready: bool,
    /// Whether it is the second of those.
    pub says_loading: bool,
    /// Whether its last change was that it stopped saying so.
    pub has_just_finished: bool,
    pub shows_progress: bool,
    pub shows_toast: bool,
    /// How much text a new document has outside its menus.
    pub text_length: Option<usize>,
    /// A count of its changes.
    pub changes: u64,
    /// That of the latest action, or of a new document.
    pub work: Vec<Work>,
    pub earlier: Vec<Work>,
    pub older_requests: usize,
}

impl Facts {
    pub fn is_sparse(&self) -> bool {
        self.text_length.is_some_and(|length| length < SPARSE_TEXT)
    }

    pub fn is_bare(&self) -> bool {
        self.text_length.is_some_and(|length| length < BARE_TEXT)
    }

    /// Whether it has no content yet, so that even a poll may be what it is waiting for.
    pub fn awaits_content(&self) -> bool {
        (self.says_loading && self.is_sparse()) || (self.unready && self.text_length == Some(0))
    }

    /// Whether the page asks for the same thing again and again, and so is past its loading.
    pub fn polls(&self) -> bool {
        self.work.iter().any(|work| work.again && work.repeats > 0)
    }
}

impl Work {
    /// Work that the tracker cannot see, and that has changed nothing yet.
    pub(super) fn new(kind: WorkKind, label: &str, age: f64, delay: f64) -> Self {
        let (since_change, since_growth) = (f64::INFINITY, f64::INFINITY);
        Self { kind, label: label.into(), age, lineage_age: age, delay, since_change, since_growth, ..Self::default() }
    }
}
