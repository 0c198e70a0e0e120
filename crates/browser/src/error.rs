//! Why something did not happen, and what to try next.

use std::path::PathBuf;

use crate::view::{ElementSummary, Ref};

/// The result of anything that this crate does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message gives a cause and, after a semicolon, a next step.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant is documented by its message")]
pub enum Error {
    #[error("{engine} was not found; {remedy}")]
    NoEngine { engine: &'static str, remedy: String },
    #[error("{engine} cannot {action}; use a session with the chrome engine")]
    Unsupported { engine: &'static str, action: &'static str },
    #[error("the browser {} did not start: {cause}; {remedy}", program.display())]
    Launch { program: PathBuf, cause: String, remedy: String },
    #[error(
        "no browser answers at {url}: {cause}; start it with --remote-debugging-port and a --user-data-dir of its own \
         (Chrome 136 and later ignore that flag on the default profile), or give its ws:// address"
    )]
    Connect { url: String, cause: String },
    #[error("the user did not allow remote debugging in their browser; ask them before you call again")]
    Declined,
    #[error("the browser has exited; call again to start a new one")]
    BrowserGone,
    #[error("{0}; try again, or reload the page")]
    Protocol(String),
    #[error(transparent)]
    Refused(#[from] webrain_policy::Refusal),
    /// A refusal that came while the browser was loading something; it holds its own next step.
    #[error("{0}")]
    Blocked(String),

    #[error("{done}, but {cause}")]
    After { done: String, cause: Box<Error> },

    #[error("the tab has closed; list the tabs with `tab`, or `navigate` to open a new one")]
    TabClosed,
    #[error("the tab has crashed; `navigate` to load a page again")]
    Crashed,
    #[error("there is no tab {id}; the open tabs are: {open}")]
    NoSuchTab { id: String, open: String },
    #[error("{0} tabs are open, which is the limit; close some")]
    TooManyTabs(usize),
    #[error("{0} is open; answer it with `dialog`: accept or dismiss")]
    DialogOpen(String),
    #[error("no dialog is open; a dialog that is drawn in the page is answered with `click`")]
    NoDialog,
    #[error("the page was replaced meanwhile; take a `snapshot` and try again")]
    Navigated,
    #[error("the page did not answer for {0} s, so its script was stopped; take a `snapshot`, or reload")]
    Frozen(u64),
    #[error("{url} did not load: {cause}; check the address, and that its server is running")]
    Load { url: String, cause: String },
    #[error("{0} has not answered yet; `wait`, or `navigate` elsewhere")]
    StillLoading(String),
    #[error("there is no page to go {0} to; `navigate` instead")]
    NoHistory(&'static str),
    #[error("the script threw {0}; fix it and try again")]
    Script(String),
    #[error("the script did not finish within {0} s; return sooner, and use `wait` for what takes longer")]
    ScriptTimeout(u64),
    #[error("waited {seconds:.1} s, but {what}; take a `snapshot` to see what is there, or `wait` longer")]
    WaitTimeout { seconds: f64, what: String },
    #[error("{subject}: wanted {wanted}, got {got}; waited {seconds:.1} s")]
    Unexpected { subject: String, wanted: String, got: String, seconds: f64 },
    /// An argument that cannot be used; it holds its own next step.
    #[error("{0}")]
    Invalid(String),

    #[error("{0} is not a valid selector; fix it, or use a ref or the words that you see")]
    BadSelector(String),
    #[error("nothing matches {target}; {help}")]
    Missing { target: String, help: String },
    #[error("{target} matches {count} elements; name one by its ref:\n{candidates}")]
    Ambiguous { target: String, count: usize, candidates: String },
    #[error("{target} is no longer on the page; {help}")]
    Stale { target: ElementSummary, help: String },
    #[error("{reference} is not a ref of this tab; {help}")]
    UnknownRef { reference: Ref, help: String },
    #[error("the element left the page meanwhile; take a `snapshot` and try again")]
    Gone,
    #[error("{target} is covered by {cover}; close that first, or try `dismiss_overlays`")]
    Covered { target: ElementSummary, cover: Box<ElementSummary> },
    #[error("{0} is disabled; fill in what it depends on, or `wait` for it")]
    Disabled(ElementSummary),
    #[error("{0} is read-only; `click` it if it opens a picker, or find what unlocks it")]
    ReadOnly(ElementSummary),
    #[error("{0} is hidden; open or `hover` over what holds it first")]
    Hidden(ElementSummary),
    #[error("{0} keeps moving; `wait` for it to stop")]
    Moving(ElementSummary),
    #[error("{0} cannot be scrolled into view; open what holds it, or `emulate` a larger window")]
    Unreachable(ElementSummary),
    #[error("{target} is not {wanted}; {help}")]
    WrongKind { target: ElementSummary, wanted: &'static str, help: &'static str },
    #[error("{target} has no option {wanted}; it offers {offered}")]
    NoSuchOption { target: ElementSummary, wanted: String, offered: String },
    #[error("{target} does not take {given}; give {takes}")]
    NotTaken { target: ElementSummary, given: String, takes: String },
    #[error("{target} did not keep the change: {held}; look at the page for the reason")]
    NotKept { target: ElementSummary, held: String },
    #[error("the screenshot failed: {0}; bring the window to the front, or capture one element")]
    Capture(String),
}

impl From<webrain_cdp::Error> for Error {
    fn from(error: webrain_cdp::Error) -> Self {
        use webrain_cdp::Error::{Closed, Detached, Refused};
        // Chrome has no error codes for these, only messages.
        const REPLACED: [&str; 7] = [
            "navigated or closed",
            "Cannot find context",
            "context was destroyed",
            "Could not find object",
            "No frame for given id",
            "Session with given id not found",
            "Not attached to an active page",
        ];
        match error {
            Closed => Self::BrowserGone,
            Detached => Self::Navigated,
            Refused { ref message, .. } if REPLACED.iter().any(|part| message.contains(part)) => Self::Navigated,
            other => Self::Protocol(other.to_string()),
        }
    }
}

impl Error {
    /// Whether it may go away if the step is tried again in a moment.
    pub(crate) fn is_transient(&self) -> bool {
        use Error::{Covered, Disabled, Gone, Hidden, Missing, Moving, Navigated, ReadOnly, Unreachable};
        matches!(
            self,
            Missing { .. }
                | Gone
                | Navigated
                | Covered { .. }
                | Disabled(_)
                | ReadOnly(_)
                | Hidden(_)
                | Moving(_)
                | Unreachable(_)
        )
    }
}
