//! One document's view as the scripts read it, before frames are joined and refs are given.

use serde::Deserialize;

use super::role::Role;

#[derive(Default, Deserialize)]
pub(crate) struct DocumentView {
    pub title: String,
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
}

impl DocumentView {
    /// The ids of the frames that are visible in the document.
    pub fn frame_ids(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(|line| line.frame.as_ref()).map(|frame| frame.id.as_str())
    }
}

#[derive(Deserialize)]
pub(crate) struct ViewLine {
    /// The block that holds it.
    pub node: u32,
    pub kind: LineKind,
    /// One for each cell of a row. Most other lines have a single cell.
    pub cells: Vec<Vec<Part>>,
    /// The frame whose lines go in place of this one.
    pub frame: Option<FrameLink>,
}

#[derive(Clone, Copy, Deserialize)]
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

#[derive(Deserialize)]
pub(crate) struct FrameLink {
    /// CDP's id for the frame. Empty if it has not started to load.
    pub id: String,
    pub name: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Part {
    Text(String),
    Control(Control),
}

#[derive(Default, Deserialize)]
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
    /// Whether the page has inserted it since the document was last read.
    pub inserted: bool,
    /// Whether its value is what was typed into it.
    pub typed: bool,
}

/// A region or a list.
#[derive(Deserialize)]
pub(crate) struct Group {
    pub node: u32,
    pub role: Role,
    pub name: String,
    /// Its first line.
    pub from: usize,
    /// The line after its last.
    pub to: usize,
    /// The first line of each item of a list.
    pub items: Vec<usize>,
    #[serde(default)]
    pub modal: bool,
}
