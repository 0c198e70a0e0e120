//! What the scripts report about elements, fields, screens and storage.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dates::DatePart;
use super::role::Role;
use crate::geometry::{Area, Point, Rectangle};

/// An element in a few words, for messages.
#[derive(Debug, Deserialize)]
pub(crate) struct Description {
    pub node: u32,
    pub role: Role,
    pub name: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SelectorSyntax {
    Css,
    XPath,
}

#[derive(Default, Deserialize)]
pub(crate) struct SelectorMatches {
    /// Whether the selector could not be parsed.
    pub invalid: bool,
    pub shown: Vec<u32>,
    pub hidden: Vec<u32>,
}

#[derive(Deserialize)]
pub(crate) struct HiddenMatch {
    /// The element that would reveal the text, if that is known.
    pub opener: Option<u32>,
}

/// Why the pointer cannot use an element.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Obstacle {
    Disabled,
    Hidden,
    Moving,
    Covered,
    Unreachable,
}

/// A point that hits an element, or why there is none.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct HitTest {
    pub point: Option<Point>,
    pub obstacle: Option<Obstacle>,
    /// What lies over the element.
    pub cover: Option<Description>,
    pub scrolled: bool,
    /// Whether a script has changed a style just now.
    pub may_be_moving: bool,
    /// Whether the pointer must move where it rests before it jumps, so that a menu updates its hovered entry.
    pub needs_move_first: bool,
}

#[derive(Deserialize)]
pub(crate) struct Scrolled {
    /// `None` for the page itself.
    pub pane: Option<Description>,
    /// In CSS pixels.
    pub moved: u64,
}

#[derive(Default, Deserialize)]
pub(crate) struct BlockOffsets {
    /// From the top of the pane's content, in CSS pixels. `None` for a block that does not scroll with it.
    pub offsets: Vec<Option<f64>>,
    /// Whether the blocks reach to the bottom of the part in view, and none there is a placeholder.
    pub filled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum GridScanState {
    Scrolling,
    /// A grid has not drawn the part that is in view, or may be loading more.
    Waiting,
    Done,
}

#[derive(Deserialize)]
pub(crate) struct GridText {
    /// The text of each cell, header first.
    pub rows: Vec<Vec<String>>,
    pub whole: bool,
}

/// How a field takes its value.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FieldInfo {
    /// The element that takes the value, which may lie inside the one that was asked about.
    pub node: u32,
    pub pattern: Pattern,
    /// An input's type.
    pub format: String,
    /// The one-character boxes of a code.
    pub boxes: Vec<u32>,
    /// The parts of the date or time that it belongs to, and those of the next one in a range.
    pub dates: Vec<Vec<DatePart>>,
    /// The element that was asked about, if that is only a part of an editor.
    pub part: Option<u32>,
    /// Whether it says that typing brings up a list.
    pub suggests: bool,
    pub may_open_calendar: bool,
    /// Whether the page has opened it in place of a text, so that leaving it would close it.
    pub is_inline_editor: bool,
    pub max_length: Option<usize>,
    /// The bounds of a native number input.
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub readonly: bool,
    pub secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Pattern {
    Line,
    Lines,
    Rich,
    Code,
    /// A hidden input that passes keys on and keeps nothing.
    Terminal,
    /// One box for each character of a code.
    Boxes,
    /// A native date, time, colour or range.
    Picker,
    Select,
    /// A scripted drop-down that takes no text itself.
    Dropdown,
    /// A scripted slider.
    Slider,
    None,
}

/// What one origin has stored.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Storage {
    /// Scheme, host and port.
    pub origin: String,
    /// The keys and values of its local storage.
    pub local: Vec<(String, String)>,
    /// Its IndexedDB databases, as `page/world/storage.js` writes them.
    pub databases: Vec<Value>,
    /// How many records could not be read out, such as keys that may not be exported.
    pub skipped: usize,
}

/// Where a full-page capture has scrolled to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScreenPosition {
    /// The box, in the window, of the pane that scrolls.
    pub frame: Area,
    /// How far the pane is scrolled.
    pub left: u32,
    pub top: u32,
    /// The size of the whole page.
    pub width: u32,
    pub height: u32,
    pub viewport: (u32, u32),
    /// Whether the pane is the page itself.
    pub is_page: bool,
}

#[derive(Deserialize)]
pub(crate) struct ScreenContent {
    pub words: Vec<Word>,
    pub figures: Vec<Rectangle>,
    /// The id and box of each child frame.
    pub frames: Vec<(String, Rectangle)>,
}

/// A word that shows on a screen.
#[derive(Debug, Deserialize)]
pub struct Word {
    /// With the space after it, if there is one.
    pub text: String,
    /// Its middle, from the page's left edge.
    pub x: f64,
    /// Its middle, from the page's top.
    pub y: f64,
    /// The same for the words of one paragraph or table row.
    pub paragraph: u32,
}
