//! What came of setting a widget, and how that is worded.

use crate::target::Found;
use crate::{ActionResult, Error, Result, clip, quote};

const MAX_SHOWN_CHARS: usize = 200;
/// How the note on input that cannot be read back starts.
pub(super) const NOT_CONFIRMED: &str = "not confirmed";

/// What a widget's committed state shows, once input has been sent. Values are given as they are to be printed.
#[derive(Debug)]
pub(super) enum Verdict {
    /// It holds what was asked for.
    Confirmed,
    /// The input was delivered, but the state cannot be read, for this reason.
    NotConfirmed(String),
    /// It holds this, which is neither what was asked for nor what it held before.
    NowHolds(String),
    /// It holds this, as it did before.
    Unchanged(String),
}

impl Verdict {
    /// A field holds another text than the one that was asked for.
    pub fn missed(before: &str, held: &str, is_secret: bool) -> Self {
        let shown = if is_secret { "something else".into() } else { quote(&clip(held, MAX_SHOWN_CHARS)) };
        if held == before { Self::Unchanged(shown) } else { Self::NowHolds(shown) }
    }

    /// A field shows what was asked for, but has not accepted it.
    pub fn invalid(shown: &str) -> Self {
        Self::NowHolds(format!("{shown}, which it marks as invalid"))
    }

    pub fn is_miss(&self) -> bool {
        matches!(self, Self::NowHolds(_) | Self::Unchanged(_))
    }

    pub fn unreadable() -> Self {
        Self::NotConfirmed("the field can no longer be read".into())
    }
}

/// What a driver did. One that refuses before it changes anything returns an error instead.
pub(super) struct Outcome {
    pub result: ActionResult,
    pub verdict: Verdict,
}

impl Outcome {
    pub fn confirmed(result: ActionResult) -> Self {
        Self { result, verdict: Verdict::Confirmed }
    }

    /// No input was needed. `state` completes "it was ... already".
    pub fn already(state: &str, found: &Found) -> Self {
        let summary = format!("{} was {state} already", found.described);
        Self::confirmed(ActionResult { summary, ..ActionResult::on(state, found) })
    }

    pub fn into_answer(self, found: &Found) -> Result<ActionResult> {
        let Self { mut result, verdict } = self;
        let held = match verdict {
            Verdict::Confirmed => return Ok(result),
            Verdict::NotConfirmed(reason) => {
                result.notes.insert(0, format!("{NOT_CONFIRMED}: {reason}"));
                return Ok(result);
            }
            Verdict::NowHolds(value) => format!("it now holds {value}"),
            Verdict::Unchanged(value) => format!("it still holds {value}"),
        };
        Err(Error::NotKept { target: found.described.clone(), held })
    }
}
