//! The types that a view is made of.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::text::{escape_fence, quote};
use crate::script::{Description, NodeId, Role, ViewLine};
use crate::util::{HashMap, HashSet};

/// The name by which a reply points at an element: `e35`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref(pub(crate) u64);

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "e{}", self.0)
    }
}

/// What a tab shows at one moment, across its frames and shadow roots.
#[derive(Clone, Debug, Default)]
pub struct View {
    /// The address of the top document.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its HTTP status, if it came over HTTP.
    pub status: Option<u16>,
    pub(crate) document: u64,
    pub(crate) lines: Vec<Line>,
    /// Ordered by first line, outer groups first.
    pub(crate) groups: Vec<Group>,
    /// The line at the top of the window, from which a folded view starts.
    pub(crate) anchor: usize,
    /// Whether the page has more elements, or deeper ones, than are read.
    pub(crate) truncated: bool,
    /// The controls of earlier views that are still in their documents, but hidden.
    pub(super) hidden: HashSet<NodeId>,
    pub(super) index: Index,
    pub(super) basis: Basis,
}

/// What a view was built from, so that the next one can take over the lines that have not changed.
#[derive(Clone, Debug, Default)]
pub(super) struct Basis {
    pub sources: Vec<Source>,
    /// The first line that each source gave, since a long one gives several. The number of lines follows.
    pub starts: Vec<usize>,
    pub counts: Counts,
}

/// How often each text and name occurs. The keys are hashes, so that the next view can copy the counts in one piece.
#[derive(Clone, Debug, Default)]
pub(super) struct Counts {
    /// How many lines have each segment.
    pub segments: HashMap<u64, i32>,
    /// How many controls have each role and name.
    pub controls: HashMap<u64, i32>,
    /// How many controls other than links have each name.
    pub names: HashMap<u64, i32>,
}

/// A line as the scripts read it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub document: u64,
    pub line: Arc<ViewLine>,
    /// A hash of where it stands in the list items around it.
    pub place: u64,
}

impl Source {
    pub fn new(document: u64, line: Arc<ViewLine>) -> Self {
        Self { document, line, place: 0 }
    }

    pub fn node(&self) -> NodeId {
        NodeId { document: self.document, number: self.line.node }
    }
}

/// What is worked out from a view's lines once, when it is first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    pub text: OnceLock<IndexedText>,
    pub said: OnceLock<String>,
    pub keys: OnceLock<Vec<u64>>,
    pub records: OnceLock<Vec<Range<usize>>>,
}

/// The normalised words of all lines, with a space between lines.
#[derive(Clone, Debug, Default)]
pub(super) struct IndexedText {
    pub all: String,
    pub lines: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// The block that holds it.
    pub node: NodeId,
    pub kind: Kind,
    /// Shared with the other views that have this line.
    pub parts: Arc<[Part]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Text,
    Item,
    /// The term of a definition.
    Term,
    Row,
    Code,
    Alert,
    Status,
    /// With its level, from 1 to 6.
    Heading(u8),
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Text(String),
    Control(Box<Control>),
    /// Between two cells of a row. It is written as `|`.
    CellBorder,
}

/// Something that can be acted on.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// Its ref.
    pub reference: Ref,
    /// Its role.
    pub role: Role,
    /// What a person would call it.
    pub name: String,
    /// What it holds. Never a password.
    pub value: String,
    /// Words such as `checked` and `required`.
    pub state: String,
    /// Where it leads, for a link.
    pub href: String,
    pub(crate) node: NodeId,
    pub(crate) focused: bool,
    /// Whether another control has the same role and name.
    pub(crate) has_duplicate: bool,
    /// Text that identifies its row or card. Empty if there is none.
    pub(crate) row_label: String,
    /// Whether that text is only another control's name, which may be a toolbar's that moves from row to row.
    pub(super) has_weak_label: bool,
    /// The lines of that row or card, counted from its own line.
    pub(super) row: Range<isize>,
    /// Whether its name describes its look, or is taken from the words around it.
    pub(crate) has_guessed_name: bool,
    /// Whether its name is the text that it shows, and not a label.
    pub(crate) is_named_by_text: bool,
    /// Whether the page has inserted its node since the view before.
    pub(super) is_inserted: bool,
    /// Whether its value is what was typed into it.
    pub(crate) is_typed: bool,
}

/// Lines that belong together: a region, a section under a heading, or a list of similar items.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub reference: Ref,
    pub node: NodeId,
    pub role: Role,
    pub name: String,
    pub lines: Range<usize>,
    /// The first line of each item of a list.
    pub items: Vec<usize>,
    pub modal: bool,
}

impl View {
    /// Every control, in reading order.
    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.lines.iter().flat_map(Line::controls)
    }

    /// Whether it has any control outside its frames.
    pub fn has_own_controls(&self) -> bool {
        self.controls().any(|control| control.node.document == self.document)
    }

    /// The words alone, a line for each line.
    pub fn plain_text(&self) -> String {
        self.lines.iter().map(Line::plain).collect::<Vec<_>>().join("\n")
    }

    /// Some lines as a view of their own, with the groups that lie within them.
    pub(crate) fn excerpt(&self, lines: Range<usize>) -> Self {
        let inner = self.groups.iter().filter(|group| lines.start <= group.lines.start && group.lines.end <= lines.end);
        let shift = |at: usize| at - lines.start;
        let groups = inner.map(|group| Group {
            lines: shift(group.lines.start)..shift(group.lines.end),
            items: group.items.iter().copied().map(shift).collect(),
            ..group.clone()
        });
        Self {
            url: self.url.clone(),
            title: self.title.clone(),
            groups: groups.collect(),
            lines: self.lines[lines.clone()].to_vec(),
            anchor: 0,
            hidden: HashSet::default(),
            index: Index::default(),
            basis: Basis::default(),
            ..*self
        }
    }

    /// The control of an element, and its line.
    pub(crate) fn control_of(&self, node: NodeId) -> Option<(usize, &Control)> {
        self.controls_with_lines().find(|(_, control)| control.node == node)
    }

    /// Every control, with the index of its line.
    pub(crate) fn controls_with_lines(&self) -> impl Iterator<Item = (usize, &Control)> {
        self.lines.iter().enumerate().flat_map(|(at, line)| line.controls().map(move |control| (at, control)))
    }

    /// Whether a line only says the name of the field that the next line starts with.
    pub(super) fn is_repeated_label(&self, at: usize) -> bool {
        let next = self.lines.get(at + 1).and_then(|line| line.parts.first());
        let (Some(Part::Control(field)), [Part::Text(label)]) = (next, &self.lines[at].parts[..]) else { return false };
        let opens_region = || self.groups_around(at).any(|group| group.is_region() && group.lines.start == at);
        field.is_field()
            && self.lines[at].kind == Kind::Text
            && label.trim_end_matches(':') == field.name
            && !opens_region()
    }

    /// The groups that hold a line, innermost first.
    pub(crate) fn groups_around(&self, line: usize) -> impl Iterator<Item = &Group> {
        let started = self.groups.partition_point(|group| group.lines.start <= line);
        self.groups[..started].iter().rev().filter(move |group| group.lines.contains(&line))
    }
}

impl Line {
    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.parts.iter().filter_map(|part| match part {
            Part::Control(control) => Some(&**control),
            _ => None,
        })
    }

    /// Copies the line if another view has it too.
    pub fn controls_mut(&mut self) -> impl Iterator<Item = &mut Control> {
        Arc::make_mut(&mut self.parts).iter_mut().filter_map(|part| match part {
            Part::Control(control) => Some(&mut **control),
            _ => None,
        })
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    pub fn is_message(&self) -> bool {
        matches!(self.kind, Kind::Alert | Kind::Status)
    }

    /// The line as a person reads it, with no markup.
    pub fn plain(&self) -> String {
        join(&self.parts, Part::plain)
    }

    /// Its texts and control names, one by one.
    pub fn segments(&self) -> impl Iterator<Item = &str> {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text),
            Part::Control(control) => Some(&control.name),
            Part::CellBorder => None,
        });
        // The name of a clickable row has bars between its cells, and so do menus such as "Home | About".
        texts.flat_map(|text| text.split(['|'])).map(str::trim).filter(|segment| !segment.is_empty())
    }
}

/// Joins a line's parts, with a space wherever a control would otherwise touch a word.
pub(crate) fn join<'a>(parts: &'a [Part], write: impl Fn(&'a Part) -> Cow<'a, str>) -> String {
    let mut line = String::with_capacity(parts.len() * 8);
    let mut after_control = false;
    for part in parts {
        let text = write(part);
        let is_control = matches!(part, Part::Control(_));
        let is_separated = || line.is_empty() || line.ends_with(|c: char| c.is_whitespace() || "([{“‘".contains(c));
        if (is_control || (after_control && text.starts_with(char::is_alphanumeric))) && !is_separated() {
            line.push(' ');
        }
        line += if is_item_number(&line) { text.trim_start() } else { &text };
        after_control = is_control;
    }
    line
}

pub(super) fn is_item_number(text: &str) -> bool {
    text.strip_suffix(". ").is_some_and(|number| number.parse::<i64>().is_ok())
}

impl Part {
    pub(super) fn plain(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Control(control) if control.value.is_empty() => control.name.as_str().into(),
            Self::Control(control) => format!("{} {}", control.name, control.value).into(),
            Self::CellBorder => "|".into(),
        }
    }

    /// Whether it is text with a letter or digit in it.
    pub fn has_words(&self) -> bool {
        matches!(self, Self::Text(text) if text.contains(char::is_alphanumeric))
    }
}

impl Control {
    /// Whether its content is a value that can be set.
    pub fn is_field(&self) -> bool {
        self.role.is_field()
    }

    /// Whether `word` is one of its states.
    pub fn is(&self, word: &str) -> bool {
        self.state.split(' ').any(|state| state == word)
    }
}

impl Group {
    /// A longer item of a list is not treated as one card.
    pub(super) const MAX_CARD_LINES: usize = 12;
    /// A longer item is a part of the page, and not a record.
    pub(crate) const MAX_ITEM_LINES: usize = 60;

    /// Whether it has enough items for them to be repeated records. Two similar siblings may be just the layout.
    pub(super) fn has_cards(&self) -> bool {
        self.items.len() > 2
    }

    pub fn is_list(&self) -> bool {
        self.role == Role::List
    }

    pub fn is_section(&self) -> bool {
        self.role == Role::Heading
    }

    /// Whether it is an element with a role of its own, such as a dialog, a table or a frame.
    pub fn is_region(&self) -> bool {
        !self.is_list() && !self.is_section()
    }

    pub fn is_dialog(&self) -> bool {
        matches!(self.role, Role::Dialog | Role::AlertDialog)
    }

    /// Whether it is a menu, header, footer or side bar, which a site repeats on every page.
    pub fn is_boilerplate(&self) -> bool {
        matches!(self.role, Role::Navigation | Role::Banner | Role::ContentInfo | Role::Complementary)
    }

    /// The lines of each item of a list.
    pub fn item_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.items.iter().skip(1).chain([&self.lines.end]);
        self.items.iter().zip(ends).map(|(&start, &end)| start..end)
    }
}

/// An element as replies name it: `button "Pay" [e7]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ElementSummary {
    pub(crate) role: Role,
    pub(crate) name: String,
    pub(crate) reference: Option<Ref>,
}

impl fmt::Display for ElementSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&escape_fence(self.role.as_str()))?;
        if !self.name.is_empty() {
            write!(out, " {}", quote(&self.name))?;
        }
        if let Some(reference) = self.reference {
            write!(out, " [{reference}]")?;
        }
        Ok(())
    }
}

impl From<&Control> for ElementSummary {
    fn from(control: &Control) -> Self {
        Self { role: control.role.clone(), name: control.name.clone(), reference: Some(control.reference) }
    }
}

impl From<&Group> for ElementSummary {
    fn from(group: &Group) -> Self {
        Self { role: group.role.clone(), name: group.name.clone(), reference: Some(group.reference) }
    }
}

impl Description {
    /// As the view has it, with its ref, if the view has it at all.
    pub fn in_view(self, view: &View, document: u64) -> ElementSummary {
        let node = NodeId { document, number: self.node };
        if let Some((_, control)) = view.control_of(node) {
            return control.into();
        }
        let group = view.groups.iter().find(|group| group.node == node && !group.is_list());
        ElementSummary { role: self.role, name: self.name, reference: group.map(|group| group.reference) }
    }
}
