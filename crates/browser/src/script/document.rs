//! One document's view as the scripts read it, before frames are joined and refs are given.

use serde::Deserialize;

use super::role::Role;

#[derive(Default, PartialEq, Eq, Deserialize)]
pub(crate) struct DocumentView {
    pub title: String,
    /// Without those that `patch` refers to.
    pub lines: Vec<ViewLine>,
    pub groups: Vec<Group>,
    /// Whether the document has more elements, or deeper ones, than are read.
    pub truncated: bool,
    /// The controls that an earlier read gave, and that are still in the document but hidden.
    #[serde(default)]
    pub hidden: Vec<u32>,
    /// What its password fields have held. No view keeps these.
    pub passwords: Vec<String>,
    /// The short texts that have appeared since the last read, and whether each is marked up as a message.
    pub messages: Vec<(String, bool)>,
    /// The block at the top of a scrolled window.
    pub anchor: Option<u32>,
    /// `None` for the view of one element.
    pub patch: Option<Patch>,
}

/// How a read of a whole document builds on the one before it.
#[derive(Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Patch {
    /// The number of this read.
    pub number: u32,
    pub kept: Vec<KeptLines>,
    /// Whether the scripts keep a cache of the document's parts.
    pub is_cached: bool,
    /// The addresses of the style sheets that they may not read, and need before they can keep one.
    pub missing_sheets: Vec<String>,
}

/// The `count` lines from index `at` are those that the last read had at `from`.
#[derive(PartialEq, Eq, Deserialize)]
pub(crate) struct KeptLines {
    pub at: usize,
    pub from: usize,
    pub count: usize,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct ViewLine {
    /// The block that holds it.
    pub node: u32,
    pub kind: LineKind,
    /// One for each cell of a row. Most other lines have a single cell.
    pub cells: Vec<Vec<Part>>,
    /// The frame whose lines go in place of this one.
    pub frame: Option<FrameLink>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LineKind {
    Text,
    Item,
    Term,
    /// In a table and outside its rows, as a caption is.
    Table,
    Row,
    Code,
    Alert,
    Status,
    H1,
    H2,
    H3,
    H4,
    H5,
    H6,
    Frame,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct FrameLink {
    /// CDP's id for the frame. Empty if it has not started to load.
    pub id: String,
    pub name: String,
}

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged)]
pub(crate) enum Part {
    Text(String),
    Control(Control),
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub(crate) struct Control {
    pub node: u32,
    pub role: Role,
    pub name: String,
    pub value: String,
    pub state: String,
    pub href: String,
    pub focused: bool,
    /// Whether the name only describes its look.
    pub guessed: bool,
    /// Whether the name is anything but the text that it shows.
    pub labelled: bool,
    /// Whether the page has inserted it since the document was last read.
    pub inserted: bool,
    /// Whether its value is what was typed into it.
    pub typed: bool,
}

/// A region or a list.
#[derive(PartialEq, Eq, Deserialize)]
pub(crate) struct Group {
    pub node: u32,
    pub role: Role,
    pub name: String,
    /// Its first line.
    pub from: usize,
    /// The line after its last.
    pub to: usize,
    /// The items of a list, in runs: how many lines each has, and how many such items follow each other.
    pub items: Vec<(usize, usize)>,
    #[serde(default)]
    pub modal: bool,
}

impl Group {
    /// The first line of each item.
    pub fn item_starts(&self) -> impl Iterator<Item = usize> {
        let lengths = self.items.iter().flat_map(|&(length, count)| std::iter::repeat_n(length, count));
        lengths.scan(self.from, |next, length| Some(std::mem::replace(next, *next + length)))
    }
}
