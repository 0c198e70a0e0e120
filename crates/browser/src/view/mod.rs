//! The view: what a person would see, as lines of text and controls.
//!
//! Everything under this module is pure. It is given what the in-page scripts read, and folds, compares, searches and
//! writes it without a browser.

mod build;
mod collect;
mod counts;
mod diff;
mod find;
mod fold;
mod identity;
mod index;
mod labels;
mod model;
mod motion;
mod phrases;
mod records;
mod refs;
mod repeats;
mod reuse;
mod rows;
mod text;
mod tree;
mod write;

#[cfg(test)]
mod tests;

pub(crate) use build::FrameView;
pub(crate) use collect::Collection;
pub(crate) use diff::Diff;
pub use model::{Control, ElementSummary, Ref, View};
pub(crate) use model::{Group, Kind, Line, Part, join};
pub(crate) use phrases::{CURRENCY_SIGNS, has_phrase, is_blank, is_same_text};
pub(crate) use refs::Refs;
pub use text::quote;
pub(crate) use text::{escape_fence, is_word_char, normalise};
pub(crate) use write::{PageText, TOO_LARGE};
