//! From what the scripts read in each frame to one view. Every string from a page enters through [`escape_fence`].

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::model::Source;
use super::reuse::{place_in_items, reusable};
use super::{Control, Group, Kind, Line, Part, Ref, View, escape_fence};
use crate::script::{self, DocumentView, LineKind, NodeId, Role, ViewLine};

/// Longer lines are split, so that folding and paging can work on whole lines. In bytes.
const MAX_LINE_LENGTH: usize = 900;
/// How far text may run over that before it is split.
const MAX_OVERRUN: usize = MAX_LINE_LENGTH / 4;
/// What a control's role, quotes and ref add to a line.
const CONTROL_MARKUP: usize = 16;
const MAX_SECTION_NAME: usize = 80;

/// A document's view with those of its frames, or why a frame has none.
#[derive(Default, PartialEq)]
pub(crate) struct FrameView {
    pub document: u64,
    /// All but its lines.
    pub content: DocumentView,
    pub lines: Arc<Vec<Arc<ViewLine>>>,
    pub frames: HashMap<String, Result<FrameView, String>>,
}

impl View {
    /// A view whose refs are still to be bound. It shares what it can with the `last` view of the tab.
    pub(crate) fn build(url: &str, status: Option<u16>, top: &FrameView, last: &View) -> Self {
        let mut view = Self {
            url: escaped(url),
            title: escaped(&top.content.title),
            status,
            document: top.document,
            ..Self::default()
        };
        view.add_sources(top);
        let reused = view.add_lines(last);
        let built: Vec<_> = (0..reused.len()).filter(|&at| reused[at].is_none()).collect();
        let anchor = top.content.anchor.map(|number| NodeId { document: top.document, number });
        view.anchor = view.lines.iter().position(|line| Some(line.node) == anchor).unwrap_or_default();
        view.name_unlabelled_controls(&built);
        view.add_sections();
        view.groups.sort_by_key(|group| (group.lines.start, Reverse(group.lines.end), group.is_list()));
        view.label_rows(last, &reused, &built);
        view.index_after(last, &reused);
        view
    }

    /// Adds the lines of a document and its frames as sources. Its groups count sources until there are lines.
    fn add_sources(&mut self, &FrameView { document, ref content, ref lines, ref frames }: &FrameView) {
        let id = |number| NodeId { document, number };
        self.truncated |= content.truncated;
        self.hidden.extend(content.hidden.iter().copied().map(id));
        // Where each of the document's lines starts among the sources, since a frame takes several.
        let mut starts = Vec::with_capacity(lines.len() + 1);
        for line in lines.iter() {
            starts.push(self.basis.sources.len());
            match &line.frame {
                Some(frame) => self.add_frame(id(line.node), &frame.name, frames.get(&frame.id)),
                None => self.basis.sources.push(Source::new(document, line.clone())),
            }
        }
        starts.push(self.basis.sources.len());
        let start_of = |line: usize| starts[line.min(starts.len() - 1)];
        for group in &content.groups {
            self.groups.push(Group {
                reference: Ref::default(),
                node: id(group.node),
                role: group.role.clone(),
                name: escaped(&group.name),
                lines: start_of(group.from)..start_of(group.to),
                items: group.item_starts().map(start_of).collect(),
                modal: group.modal,
            });
        }
    }

    fn add_frame(&mut self, node: NodeId, name: &str, content: Option<&Result<FrameView, String>>) {
        let start = self.basis.sources.len();
        match content.map_or(Err("not loaded"), |content| content.as_ref().map_err(String::as_str)) {
            Ok(frame) => self.add_sources(frame),
            Err(why) => {
                let cells = vec![vec![script::Part::Text(format!("({why})"))]];
                let line = Arc::new(ViewLine { node: node.number, kind: LineKind::Text, cells, frame: None });
                self.basis.sources.push(Source::new(node.document, line));
            }
        }
        self.add_group(node, Role::Frame, escaped(name), start..self.basis.sources.len());
    }

    fn add_group(&mut self, node: NodeId, role: Role, name: String, lines: Range<usize>) {
        if !lines.is_empty() {
            let reference = Ref::default();
            self.groups.push(Group { reference, node, role, name, lines, items: Vec::new(), modal: false });
        }
    }

    /// Turns the sources into lines. Gives, for each line that is taken over from `last`, its index there.
    fn add_lines(&mut self, last: &View) -> Vec<Option<usize>> {
        let mut sources = std::mem::take(&mut self.basis.sources);
        place_in_items(&mut sources, &self.groups);
        let mut starts = vec![0];
        let mut reused = Vec::with_capacity(sources.len());
        for (source, old) in sources.iter().zip(reusable(&last.basis.sources, &sources)) {
            if let Some(old) = old {
                let lines = last.basis.starts[old]..last.basis.starts[old + 1];
                self.lines.extend_from_slice(&last.lines[lines.clone()]);
                reused.extend(lines.map(Some));
            } else {
                self.append_line(source.node(), source.line.kind.into(), parts_of(&source.line.cells, source.document));
                reused.resize(self.lines.len(), None);
            }
            starts.push(self.lines.len());
        }
        for group in &mut self.groups {
            group.lines = starts[group.lines.start]..starts[group.lines.end];
            group.items.iter_mut().for_each(|item| *item = starts[*item]);
        }
        self.basis.sources = sources;
        self.basis.starts = starts;
        reused
    }

    /// Appends the parts as one line or, if they are too long, as several.
    fn append_line(&mut self, node: NodeId, kind: Kind, mut parts: Vec<Part>) {
        if parts.iter().map(length_of).sum::<usize>() < MAX_LINE_LENGTH {
            return self.end_line(node, kind, &mut parts);
        }
        let mut line = Vec::new();
        let mut length = 0;
        for part in parts {
            let is_full = match part {
                Part::Control(_) => length >= MAX_LINE_LENGTH,
                Part::CellBorder => length >= MAX_LINE_LENGTH + MAX_OVERRUN,
                Part::Text(_) => false,
            };
            if is_full {
                self.end_line(node, kind, &mut line);
                length = 0;
            }
            match part {
                Part::Control(_) | Part::CellBorder => {
                    length += length_of(&part);
                    line.push(part);
                }
                Part::Text(text) => {
                    let room = |length: usize| MAX_LINE_LENGTH.saturating_sub(length) + MAX_OVERRUN;
                    let mut rest = text.as_str();
                    while rest.len() > room(length) {
                        let (head, tail) = rest.split_at(break_point(rest, room(length), kind));
                        line.push(Part::Text(head.into()));
                        self.end_line(node, kind, &mut line);
                        length = 0;
                        rest = tail;
                    }
                    length += rest.len();
                    line.push(Part::Text(rest.into()));
                }
            }
        }
        self.end_line(node, kind, &mut line);
    }

    fn end_line(&mut self, node: NodeId, kind: Kind, parts: &mut Vec<Part>) {
        if let Some(Part::Text(first)) = parts.first_mut() {
            let rest = if kind == Kind::Code { first.trim_start_matches('\n') } else { first.trim_start() };
            first.drain(..first.len() - rest.len());
        }
        if let Some(Part::Text(last)) = parts.last_mut() {
            last.truncate(last.trim_end().len());
        }
        parts.retain(|part| !matches!(part, Part::Text(text) if text.is_empty()));
        if !parts.is_empty() {
            self.lines.push(Line { node, kind, parts: std::mem::take(parts).into() });
        }
    }

    /// A section runs from its heading to the next of the same or a higher level, within its region.
    fn add_sections(&mut self) {
        let mut region_ends = vec![self.lines.len(); self.lines.len()];
        let mut regions: Vec<_> =
            self.groups.iter().filter(|group| !group.is_list()).map(|group| &group.lines).collect();
        regions.sort_by_key(|lines| Reverse(lines.len()));
        for lines in regions {
            region_ends[lines.clone()].fill(lines.end);
        }
        let mut next_heading_by_level = [self.lines.len(); 7];
        for at in (0..self.lines.len()).rev() {
            let Kind::Heading(level) = self.lines[at].kind else { continue };
            let end = next_heading_by_level[usize::from(level)].min(region_ends[at]);
            next_heading_by_level[usize::from(level)..].fill(at);
            let name = self.lines[at].plain().chars().take(MAX_SECTION_NAME).collect();
            self.add_group(self.lines[at].node, Role::Heading, name, at..end);
        }
    }
}

fn length_of(part: &Part) -> usize {
    match part {
        Part::Text(text) => text.len(),
        Part::Control(control) => control.name.len() + control.value.len() + CONTROL_MARKUP,
        Part::CellBorder => 1,
    }
}

fn escaped(text: &str) -> String {
    escape_fence(text).into_owned()
}

fn parts_of(cells: &[Vec<script::Part>], document: u64) -> Vec<Part> {
    let mut parts = Vec::with_capacity(cells.iter().map(|cell| cell.len() + 1).sum());
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 {
            parts.push(Part::CellBorder);
        }
        for part in cell {
            parts.push(match part {
                script::Part::Text(text) => Part::Text(escaped(text)),
                script::Part::Control(control) => Part::Control(Box::new(Control {
                    node: NodeId { document, number: control.node },
                    role: control.role.clone(),
                    name: escaped(&control.name),
                    value: escaped(&control.value),
                    state: escaped(&control.state),
                    href: escaped(&control.href),
                    focused: control.focused,
                    has_guessed_name: control.guessed,
                    is_named_by_text: !control.labelled,
                    is_inserted: control.inserted,
                    is_typed: control.typed,
                    ..Control::default()
                })),
            });
        }
    }
    parts
}

impl From<LineKind> for Kind {
    fn from(kind: LineKind) -> Self {
        match kind {
            LineKind::Text | LineKind::Table | LineKind::Frame => Self::Text,
            LineKind::Item => Self::Item,
            LineKind::Term => Self::Term,
            LineKind::Row => Self::Row,
            LineKind::Code => Self::Code,
            LineKind::Alert => Self::Alert,
            LineKind::Status => Self::Status,
            LineKind::H1 => Self::Heading(1),
            LineKind::H2 => Self::Heading(2),
            LineKind::H3 => Self::Heading(3),
            LineKind::H4 => Self::Heading(4),
            LineKind::H5 => Self::Heading(5),
            LineKind::H6 => Self::Heading(6),
        }
    }
}

/// Where to end a line at or before byte `max`: after a line of code or a sentence, else a word, else a character.
fn break_point(text: &str, max: usize, kind: Kind) -> usize {
    let head = &text[..text.floor_char_boundary(max)];
    let separators = if kind == Kind::Code { &["\n"][..] } else { &[". ", "。", " "] };
    for separator in separators {
        if let Some(at) = head.rfind(separator)
            && at + separator.len() > max / 3
        {
            return at + separator.len();
        }
    }
    head.len()
}
