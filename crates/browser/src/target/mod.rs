//! Targets: the ways in which a caller names an element.

mod all;
mod locate;
mod matching;
mod parse;
mod stable;

pub(crate) use all::{Matches, Shown};
pub(crate) use locate::Found;
pub(crate) use matching::{NameMatch, TargetKind, fit};
pub use parse::Target;
pub use stable::{By, Locator, StableTarget};
