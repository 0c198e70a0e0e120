//! The view: what a person would see, as lines of text and controls.
//!
//! Everything under this module is pure. It is given what the in-page scripts read, and folds, compares, searches and
//! writes it without a browser.

mod build;
mod change;
mod find;
mod fold;
mod labels;
mod model;
mod refs;
mod text;
mod tree;
mod write;

#[cfg(test)]
mod tests;

pub(crate) use build::{ReadFrame, Reading};
pub use model::{Control, Described, Ref, View};
pub(crate) use model::{Group, Kind, Line, NodeId, Part};
pub(crate) use refs::Refs;
pub use text::quote;
pub(crate) use text::{defuse, normalise};
pub(crate) use tree::Collection;
pub(crate) use write::Written;
