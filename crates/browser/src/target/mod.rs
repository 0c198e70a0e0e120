//! Targets: the ways in which a caller names an element.

mod locate;
mod matching;
mod parse;

pub(crate) use locate::Found;
pub(crate) use matching::{NameMatch, TargetKind, fit};
pub use parse::Target;
