//! The border to the scripts in `page/world`: the functions that Rust can call, and the types of what they return.
//!
//! A function here only builds a call; a tab sends it. The other side is `api.js` and `types.js`. `tsc` checks the
//! scripts against those two, and this module's tests check those two against Rust.

mod activity;
mod call;
mod choices;
mod dates;
mod document;
mod functions;
#[cfg(test)]
mod link;
mod login;
mod records;
mod role;
#[cfg(test)]
mod tests;

pub(crate) use activity::{Activity, DocumentReadyState, Motion, Pause, Work, WorkKind};
pub(crate) use call::{Call, ElementCall, NodeId};
pub(crate) use choices::{ChoiceState, FileInput, ListOption, NativeList, SliderState, Toggle};
pub(crate) use dates::{CalendarDay, DateHints, DatePart, DateUnit, DayState};
pub(crate) use document::{DocumentView, KeptLines, LineKind, Part, ViewLine};
pub(crate) use functions::*;
pub(crate) use login::FillResult;
pub(crate) use records::{
    BlockOffsets, Description, FieldInfo, GridScanState, GridText, HiddenMatch, HitTest, Obstacle, Pattern,
    ScreenContent, ScreenPosition, Scrolled, SelectorMatches, SelectorSyntax,
};
pub use records::{Storage, Word};
pub use role::Role;

/// The linked modules, as the body of a function that returns the exports of `api.js`.
pub(crate) const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/world.js"));
