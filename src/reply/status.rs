//! Whether a result is whole, and so whether it may replace a file.

use crate::Error;
use crate::output::Output;

/// Whether the work that was asked for got done. All but `Whole` exit with 1, and replace no file.
#[derive(Clone, Debug)]
pub enum Status {
    /// It got done.
    Whole,
    /// The reply holds a true part of the result, which this cut short.
    Partial(Error),
    /// The reply only shows what went wrong, as an error page does.
    Failed(Error),
}

impl Status {
    /// Where a result that was meant for `output` goes, if anywhere, and the note if an existing file is spared.
    pub(crate) fn destination(&self, output: &Output) -> (Option<Output>, Option<String>) {
        match (self, output.for_partial()) {
            (Self::Whole, _) | (_, None) => (Some(output.clone()), None),
            (Self::Partial(_), Some(beside)) => (Some(beside), Some(output.kept_note())),
            (Self::Failed(_), Some(_)) => (None, Some(output.kept_note())),
        }
    }
}
