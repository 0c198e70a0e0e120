//! What a tool can return, and so what the dispatcher has left to do.

use webrain_browser::ActionResult;

use crate::Reply;

/// A type that a tool can return.
pub trait ToolOutput: Send {
    /// Whether the tool answers with what changed. In `run`, only the last such step does, for all of them.
    const IS_ACTION: bool;

    /// What the dispatcher is to do with it.
    fn into_outcome(self) -> Outcome;
}

/// What a tool has done.
pub enum Outcome {
    /// It has only looked, and this is its reply.
    Looked(Reply),
    /// It has acted. The call joins the history, and the reply is what changed.
    Acted(ActionResult),
    /// As `Acted`, and the reply's first line gives the status and challenge of the page that was loaded.
    Loaded(ActionResult),
    /// It has acted and has a reply of its own. The call joins the history unless the reply is a failure.
    Replied(ActionResult, Reply),
    /// It has opened this address in order to look at it. The history gets a `navigate` step.
    Visited(String, Reply),
}

/// The output of an action whose outcome depends on its arguments, as that of `tab` does.
pub struct Action(pub Outcome);

/// The output of a tool that has a reply of its own, and that a replay may have to repeat.
pub struct Recorded(pub Outcome);

impl ToolOutput for Reply {
    const IS_ACTION: bool = false;

    fn into_outcome(self) -> Outcome {
        Outcome::Looked(self)
    }
}

impl ToolOutput for ActionResult {
    const IS_ACTION: bool = true;

    fn into_outcome(self) -> Outcome {
        Outcome::Acted(self)
    }
}

impl ToolOutput for Action {
    const IS_ACTION: bool = true;

    fn into_outcome(self) -> Outcome {
        self.0
    }
}

impl ToolOutput for Recorded {
    const IS_ACTION: bool = false;

    fn into_outcome(self) -> Outcome {
        self.0
    }
}

impl Recorded {
    /// The reply of a call that names no element.
    pub fn call(reply: Reply) -> Self {
        Self(Outcome::Replied(ActionResult::default(), reply))
    }
}
