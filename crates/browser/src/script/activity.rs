//! What the scripts report about a document's pending work and its own motion. Times are in milliseconds.

use serde::{Deserialize, Serialize};

/// What a probe lets the page do first.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pause {
    None,
    /// Run its queued tasks, and draw a frame if that may set anything off.
    Turn,
    /// The same, after a change or the time of a frame.
    Change,
}

/// What a document is still doing.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Activity {
    /// The work of the latest action or, before any, of the page's loading. `None` if the document has no tracker.
    pub work: Option<Vec<Work>>,
    /// The work that is older than that.
    pub earlier: Vec<Work>,
    /// How many requests the older work has sent since the action.
    pub older_requests: usize,
    /// The time left of each new animation.
    pub animations: Vec<f64>,
    /// How many times it has changed since the action, its own motion aside.
    pub changes: u64,
    pub ready_state: DocumentReadyState,
    /// Whether any part of it may be changing by itself.
    pub has_motion: bool,
    pub had_action: bool,
    /// Whether it has come to show nothing.
    pub is_blank: bool,
    /// Whether it has come to show a loading indicator.
    pub looks_loading: bool,
    /// Before any action, the length of its text outside the menus. Only the start is counted.
    pub text_length: Option<usize>,
    /// Whether it has come to say that something is under way.
    pub shows_progress: bool,
    /// Whether a floating message has appeared.
    pub shows_toast: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DocumentReadyState {
    #[default]
    Loading,
    Interactive,
    Complete,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum WorkKind {
    Timer,
    /// A timer after which a script goes on: it resolves a promise, or its callback makes one.
    Sleep,
    Interval,
    /// An animation frame or idle callback.
    Frame,
    #[default]
    Task,
    Request,
    /// Server-sent events, or a read from a stream.
    Stream,
    /// A worker's reply or a socket's handshake, which may never come.
    Reply,
    /// What may yet come on a socket that was opened or sent on.
    Message,
    /// What may yet come on an older connection, after a request that submits something.
    Push,
    /// Not from the tracker, but from the list of animations.
    #[serde(skip)]
    Animation,
    /// A script, style sheet or frame, which only CDP reports.
    #[serde(skip)]
    Resource,
}

/// Something that the page has started and not finished.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Work {
    pub kind: WorkKind,
    /// The address, for a request or stream.
    pub label: String,
    /// Whether it descends from the page's loading, and not from an action.
    pub from_load: bool,
    /// Since it started. On a connection, since the last message.
    pub age: f64,
    /// Since its first ancestor started.
    pub lineage_age: f64,
    /// How long a timer or animation runs.
    pub delay: f64,
    /// How many of its ancestors were like it. On a socket, how many messages have come, and on a stream of events, how
    /// many came before changes could be seen.
    pub repeats: u32,
    /// Whether it, or the request before it, is the very same as one that its ancestors made.
    pub again: bool,
    /// Whether it follows an answer that invites another try: a failure, or "accepted".
    pub retry: bool,
    /// Whether it is a request that may save something, or only report to analytics: one with `keepalive`, or one that
    /// an idle timer of the page's own sent after the action.
    pub may_be_beacon: bool,
    /// For a timer that has come round again, whether its rounds make requests.
    pub fed: bool,
    /// How long the timers between it and the request before it ran.
    pub pause: f64,
    /// Whether it is a timer whose like has fired before, and never to any effect.
    pub idle: bool,
    /// Whether its rounds have changed any text.
    pub writes: bool,
    /// The longest time between two of its changes to the page.
    pub gap: f64,
    /// Since its rounds last changed the page.
    pub since_change: f64,
    /// Since it or an ancestor last added text.
    pub since_growth: f64,
}

/// How much of a block's change is the page's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Motion {
    None,
    /// A change in its numbers is. Any other may be an action's result.
    Numbers,
    Own,
}
