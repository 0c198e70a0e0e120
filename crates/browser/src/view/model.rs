//! The types that a view is made of.

use std::fmt;
use std::ops::Range;

use super::text::{defuse, normalise, quote};

/// The name by which a reply points at an element: `e35`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ref(pub(crate) u64);

impl fmt::Display for Ref {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "e{}", self.0)
    }
}

/// An element, as numbered by the scripts in one document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    /// The document, by a serial number that is never used twice.
    pub document: u64,
    pub number: u32,
}

/// One reading of a tab, across its frames and shadow roots.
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
    pub(crate) cut: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// The block that holds it.
    pub node: NodeId,
    pub kind: Kind,
    pub parts: Vec<Part>,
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
    Heading(u8),
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    Text(String),
    Control(Box<Control>),
}

/// Something that can be acted on.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// Its ref.
    pub reference: Ref,
    /// Its ARIA role, or `clickable` or `draggable` if it has none.
    pub role: String,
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
    pub(crate) twin: bool,
    /// The words of its row or card that tell it from its twins, or from the control of another record.
    pub(crate) context: String,
}

/// Lines that belong together: a region, a section under a heading, or (with no role) a run of like items.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub reference: Ref,
    pub node: NodeId,
    pub role: String,
    pub name: String,
    pub lines: Range<usize>,
    /// The first line of each item of a run.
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

    /// Whether these words can be seen, whatever their case and spacing.
    pub fn shows(&self, text: &str) -> bool {
        normalise(&self.plain_text()).contains(&normalise(&defuse(text)))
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
        let (url, title) = (self.url.clone(), self.title.clone());
        Self { url, title, groups: groups.collect(), lines: self.lines[lines.clone()].to_vec(), anchor: 0, ..*self }
    }

    /// The control of an element, and its line.
    pub(crate) fn control_of(&self, node: NodeId) -> Option<(usize, &Control)> {
        self.placed_controls().find(|(_, control)| control.node == node)
    }

    pub(crate) fn placed_controls(&self) -> impl Iterator<Item = (usize, &Control)> {
        self.lines.iter().enumerate().flat_map(|(at, line)| line.controls().map(move |control| (at, control)))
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
            Part::Text(_) => None,
        })
    }

    pub fn controls_mut(&mut self) -> impl Iterator<Item = &mut Control> {
        self.parts.iter_mut().filter_map(|part| match part {
            Part::Control(control) => Some(&mut **control),
            Part::Text(_) => None,
        })
    }

    /// The line as a person reads it, with no markup.
    pub fn plain(&self) -> String {
        join(self.parts.iter().map(|part| (part, part.plain())))
    }

    /// Its cells, stretches of text and control names.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let whole = self.parts.iter().map(|part| match part {
            Part::Text(text) => text,
            Part::Control(control) => &control.name,
        });
        whole.flat_map(|text| text.split('|')).map(str::trim).filter(|piece| !piece.is_empty())
    }
}

/// Joins a line's parts, with a space wherever a control would otherwise touch a word.
pub(super) fn join<'a>(parts: impl Iterator<Item = (&'a Part, String)>) -> String {
    let mut line = String::new();
    let mut after_control = false;
    for (part, text) in parts {
        let control = matches!(part, Part::Control(_));
        let open = line.ends_with(|c: char| c.is_whitespace() || "([{“‘".contains(c)) || line.is_empty();
        if !open && (control || (after_control && text.starts_with(char::is_alphanumeric))) {
            line.push(' ');
        }
        line += if is_item_number(&line) { text.trim_start() } else { &text };
        after_control = control;
    }
    line
}

pub(super) fn is_item_number(text: &str) -> bool {
    text.strip_suffix(". ").is_some_and(|number| number.parse::<i64>().is_ok())
}

impl Part {
    pub(super) fn plain(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Control(control) if control.value.is_empty() => control.name.clone(),
            Self::Control(control) => format!("{} {}", control.name, control.value),
        }
    }
}

impl Control {
    /// Whether its content is a value that can be set.
    pub fn is_field(&self) -> bool {
        matches!(&*self.role, "textbox" | "searchbox" | "combobox" | "slider" | "spinbutton")
    }

    /// Whether `word` is one of its states.
    pub fn is(&self, word: &str) -> bool {
        self.state.split(' ').any(|state| state == word)
    }
}

impl Group {
    pub fn is_run(&self) -> bool {
        self.role.is_empty()
    }

    pub fn is_section(&self) -> bool {
        self.role == "heading"
    }

    pub fn is_dialog(&self) -> bool {
        self.role.ends_with("dialog")
    }

    /// Whether it is part of the frame that a site puts around every page.
    pub fn is_furniture(&self) -> bool {
        matches!(&*self.role, "navigation" | "banner" | "contentinfo" | "complementary")
    }

    /// The lines of each item of a run.
    pub fn item_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        let ends = self.items.iter().skip(1).chain([&self.lines.end]);
        self.items.iter().zip(ends).map(|(&start, &end)| start..end)
    }
}

/// An element as replies name it: `button "Pay" [e7]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Described {
    pub(crate) role: String,
    pub(crate) name: String,
    pub(crate) reference: Option<Ref>,
}

impl fmt::Display for Described {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.role)?;
        if !self.name.is_empty() {
            write!(out, " {}", quote(&self.name))?;
        }
        self.reference.map_or(Ok(()), |reference| write!(out, " [{reference}]"))
    }
}

impl From<&Control> for Described {
    fn from(control: &Control) -> Self {
        Self { role: control.role.clone(), name: control.name.clone(), reference: Some(control.reference) }
    }
}

impl From<&Group> for Described {
    fn from(group: &Group) -> Self {
        let role = if group.is_run() { "list" } else { &group.role };
        Self { role: role.into(), name: group.name.clone(), reference: Some(group.reference) }
    }
}
