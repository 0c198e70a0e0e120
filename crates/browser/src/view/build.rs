//! From what the scripts read in each frame to one view. Every string from a page enters through [`defuse`].

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::{Control, Group, Kind, Line, NodeId, Part, Ref, View, defuse};

/// Longer lines are split, so that folding and paging can work on whole lines.
const LONGEST_LINE: usize = 900;
/// What a control's role, quotes and ref add to a line.
const CONTROL_MARKUP: usize = 16;

/// One document, as `read` in `page/world/walk.js` gives it.
#[derive(Default, Deserialize)]
pub(crate) struct Reading {
    pub title: String,
    lines: Vec<RawLine>,
    groups: Vec<RawGroup>,
    cut: bool,
    /// What its password fields have held. No view keeps these.
    #[serde(default)]
    pub passwords: Vec<String>,
    /// The short texts that have appeared since the last reading, and whether each is marked as a message.
    #[serde(default)]
    pub messages: Vec<(String, bool)>,
    /// The block at the top of a scrolled window.
    anchor: Option<u32>,
}

#[derive(Debug, Deserialize)]
struct RawLine {
    node: u32,
    kind: String,
    parts: Vec<RawPart>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum RawPart {
    Text(String),
    Control(RawControl),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct RawControl {
    node: u32,
    role: String,
    name: String,
    value: String,
    state: String,
    href: String,
    focused: bool,
}

#[derive(Debug, Deserialize)]
struct RawGroup {
    node: u32,
    role: String,
    name: String,
    from: usize,
    to: usize,
    items: Vec<usize>,
    #[serde(default)]
    modal: bool,
}

/// A document's reading with those of its frames, or why a frame has none.
#[derive(Default)]
pub(crate) struct ReadFrame {
    pub document: u64,
    pub reading: Reading,
    pub frames: HashMap<String, Result<ReadFrame, String>>,
}

impl Reading {
    /// The ids of the frames that can be seen in the document.
    pub fn frame_ids(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(|line| line.kind == "frame").map(|line| line.text(0))
    }
}

impl RawLine {
    fn text(&self, index: usize) -> &str {
        match self.parts.get(index) {
            Some(RawPart::Text(text)) => text,
            _ => "",
        }
    }
}

impl View {
    /// A view whose refs are still to be bound.
    pub(crate) fn build(url: &str, status: Option<u16>, top: ReadFrame) -> Self {
        let (url, title) = (defuse(url).into_owned(), defuse(&top.reading.title).into_owned());
        let mut view = Self { url, title, status, document: top.document, ..Self::default() };
        let anchor = top.reading.anchor.map(|number| NodeId { document: top.document, number });
        view.append(top);
        view.anchor = view.lines.iter().position(|line| Some(line.node) == anchor).unwrap_or_default();
        view.name_bare_fields();
        view.add_sections();
        view.groups.sort_by_key(|group| (group.lines.start, Reverse(group.lines.end), group.is_run()));
        view.tell_twins_apart();
        view
    }

    fn append(&mut self, ReadFrame { document, reading, mut frames }: ReadFrame) {
        let id = |number| NodeId { document, number };
        self.cut |= reading.cut;
        let mut moved = Vec::with_capacity(reading.lines.len() + 1);
        for line in reading.lines {
            moved.push(self.lines.len());
            if line.kind == "frame" {
                let content = frames.remove(line.text(0)).unwrap_or_else(|| Err("not loaded".into()));
                self.append_frame(id(line.node), line.text(1), content);
            } else {
                let parts = line.parts.into_iter().map(|part| part.into_part(document));
                self.append_line(id(line.node), kind_named(&line.kind), parts);
            }
        }
        moved.push(self.lines.len());
        let place = |line: usize| moved[line.min(moved.len() - 1)];
        for RawGroup { node, role, name, from, to, items, modal } in reading.groups {
            let (lines, items) = (place(from)..place(to), items.into_iter().map(place).collect());
            let name = defuse(&name).into_owned();
            self.groups.push(Group { reference: Ref::default(), node: id(node), role, name, lines, items, modal });
        }
    }

    fn append_frame(&mut self, node: NodeId, name: &str, content: Result<ReadFrame, String>) {
        let start = self.lines.len();
        match content {
            Ok(frame) => self.append(frame),
            Err(why) => self.append_line(node, Kind::Text, [Part::Text(format!("({})", defuse(&why)))]),
        }
        self.add_group(node, "frame", defuse(name).into_owned(), start..self.lines.len());
    }

    fn add_group(&mut self, node: NodeId, role: &str, name: String, lines: std::ops::Range<usize>) {
        if !lines.is_empty() {
            let (reference, role) = (Ref::default(), role.to_owned());
            self.groups.push(Group { reference, node, role, name, lines, items: Vec::new(), modal: false });
        }
    }

    fn append_line(&mut self, node: NodeId, kind: Kind, parts: impl IntoIterator<Item = Part>) {
        let mut line = Vec::new();
        let mut room = LONGEST_LINE;
        for part in parts {
            match part {
                Part::Control(ref control) => {
                    if room == 0 {
                        self.end_line(node, kind, &mut line);
                        room = LONGEST_LINE;
                    }
                    room = room.saturating_sub(control.name.len() + control.value.len() + CONTROL_MARKUP);
                    line.push(part);
                }
                Part::Text(text) => {
                    let mut rest = &*text;
                    while rest.len() > room + LONGEST_LINE / 4 {
                        let (head, tail) = rest.split_at(break_point(rest, room + LONGEST_LINE / 4, kind));
                        line.push(Part::Text(head.into()));
                        self.end_line(node, kind, &mut line);
                        (rest, room) = (tail, LONGEST_LINE);
                    }
                    room = room.saturating_sub(rest.len());
                    line.push(Part::Text(rest.into()));
                }
            }
        }
        self.end_line(node, kind, &mut line);
    }

    fn end_line(&mut self, node: NodeId, kind: Kind, parts: &mut Vec<Part>) {
        if let Some(Part::Text(first)) = parts.first_mut() {
            *first = if kind == Kind::Code { first.trim_start_matches('\n') } else { first.trim_start() }.into();
        }
        if let Some(Part::Text(last)) = parts.last_mut() {
            last.truncate(last.trim_end().len());
        }
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        if !parts.is_empty() {
            self.lines.push(Line { node, kind, parts: std::mem::take(parts) });
        }
    }

    /// A section runs from its heading to the next of the same or a higher rank, within its region.
    fn add_sections(&mut self) {
        let mut bounds = vec![self.lines.len(); self.lines.len()];
        let mut regions: Vec<_> =
            self.groups.iter().filter(|group| !group.is_run()).map(|group| &group.lines).collect();
        regions.sort_by_key(|lines| Reverse(lines.len()));
        for lines in regions {
            bounds[lines.clone()].fill(lines.end);
        }
        let mut next_of_rank = [self.lines.len(); 7];
        for at in (0..self.lines.len()).rev() {
            let Kind::Heading(rank) = self.lines[at].kind else { continue };
            let end = next_of_rank[usize::from(rank)].min(bounds[at]);
            next_of_rank[usize::from(rank)..].fill(at);
            let name = self.lines[at].plain().chars().take(80).collect();
            self.add_group(self.lines[at].node, "heading", name, at..end);
        }
    }

    /// Gives each control in a row or card the words that identify that row, so that its ref cannot follow a recycled
    /// node to another record.
    fn tell_twins_apart(&mut self) {
        let mut names = HashMap::<_, u32>::new();
        let mut pieces = HashMap::<_, u32>::new();
        for line in &self.lines {
            line.controls().for_each(|control| *names.entry((&control.role, &control.name)).or_default() += 1);
            // A row that can be clicked says its cells twice, since they are its name.
            line.pieces().collect::<HashSet<_>>().into_iter().for_each(|piece| *pieces.entry(piece).or_default() += 1);
        }
        let labels: HashSet<_> =
            self.controls().filter(|control| control.role != "link").map(|control| &*control.name).collect();
        let telling = |lines: &[Line], own: &Control| {
            let lines = &lines[..lines.len().min(30)];
            let unique = || lines.iter().flat_map(Line::pieces).filter(|&p| p != own.name && pieces[p] == 1);
            // The names of a row's other buttons are unique only for as long as it is the only row.
            let is_word = |piece: &&str| piece.chars().any(char::is_alphabetic) && !labels.contains(piece);
            // Its peers in one row tell nothing of it, and a number beside a slider is its read-out.
            let is_twin =
                |other: &Control| (&other.role, &other.name) == (&own.role, &own.name) && other.node != own.node;
            let has_peers = std::cell::LazyCell::new(|| lines.iter().flat_map(Line::controls).any(is_twin));
            let will_do = |piece: &&str| if labels.contains(piece) { !*has_peers } else { own.role != "slider" };
            let best = unique().find(is_word).or_else(|| unique().find(will_do));
            best.map(|piece| piece.chars().take(60).collect::<String>())
        };
        let mut items_of = vec![Vec::new(); self.lines.len()];
        for item in self.groups.iter().flat_map(Group::item_ranges).filter(|item| item.len() <= 60) {
            item.clone().for_each(|line| items_of[line].push(item.clone()));
        }
        let found: Vec<_> = self
            .placed_controls()
            .map(|(at, control)| {
                let twin = names[&(&control.role, &control.name)] > 1;
                let mut items = items_of[at].iter().rev().cloned();
                let own_row = matches!(self.lines[at].kind, Kind::Row | Kind::Item).then_some(at..at + 1);
                let near = own_row.into_iter().chain(items.next()).chain(std::iter::once(at..at + 1));
                let far = items.chain(std::iter::once(at.saturating_sub(1)..at)).filter(|_| twin);
                (twin, near.chain(far).find_map(|scope| telling(&self.lines[scope], control)))
            })
            .collect();
        for (control, (twin, context)) in self.lines.iter_mut().flat_map(Line::controls_mut).zip(found) {
            (control.twin, control.context) = (twin, context.unwrap_or_default());
        }
    }
}

impl RawPart {
    fn into_part(self, document: u64) -> Part {
        let safe = |text: String| defuse(&text).into_owned();
        match self {
            Self::Text(text) => Part::Text(safe(text)),
            Self::Control(RawControl { node, role, name, value, state, href, focused }) => {
                let (name, value, state, href) = (safe(name), safe(value), safe(state), safe(href));
                let node = NodeId { document, number: node };
                Part::Control(Box::new(Control { node, role, name, value, state, href, focused, ..Control::default() }))
            }
        }
    }
}

fn kind_named(name: &str) -> Kind {
    match name.as_bytes() {
        b"item" => Kind::Item,
        b"term" => Kind::Term,
        b"row" => Kind::Row,
        b"code" => Kind::Code,
        b"alert" => Kind::Alert,
        b"status" => Kind::Status,
        &[b'h', rank @ b'1'..=b'6'] => Kind::Heading(rank - b'0'),
        _ => Kind::Text,
    }
}

/// Where to end a line at or before byte `most`: after a line of code or a sentence, else a word, else a character.
fn break_point(text: &str, most: usize, kind: Kind) -> usize {
    let head = &text[..text.floor_char_boundary(most)];
    let marks = if kind == Kind::Code { &["\n"][..] } else { &[". ", "。", " "] };
    let after = |mark: &&str| Some(head.rfind(mark)? + mark.len()).filter(|&at| at > most / 3);
    marks.iter().find_map(after).unwrap_or(head.len())
}
