//! Choosing one option or several: in a `<select>`, or in a drop-down, autocomplete, tree, cascade, group of toggles,
//! rating or tags input that the page draws itself.

mod evidence;
mod list;
mod names;
mod native;
mod plan;
mod scripted;
