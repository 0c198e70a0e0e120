//! Writing lines as text, within a budget.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};
use std::ops::Range;

use super::fold::{Fold, fold};
use super::model::{is_item_number, join};
use super::records::SEPARATOR;
use super::{Control, ElementSummary, Group, Kind, Line, Part, View, quote};
use crate::clip;
use crate::script::Role;

/// A menu shorter than this is cheaper to repeat than to refer to.
const MIN_ABBREVIATED_MENU: usize = 100;
/// The part of a page's budget that is kept for the fence and the note.
const NOTE_BUDGET: usize = 100;
/// What the two lines that a reply puts around page content add to it.
const FENCE_CHARS: usize = 15;
/// Why a view may lack what the page shows.
pub(crate) const TOO_LARGE: &str = "the page is larger than can be read";

/// Page content, then what was left out and how to get it.
#[derive(Debug, Default)]
pub(crate) struct PageText {
    pub body: String,
    pub notes: Vec<String>,
}

impl PageText {
    /// How many characters it takes in a reply, where the body has a fence and each note a line.
    pub fn length(&self) -> usize {
        let body = if self.body.is_empty() { 0 } else { self.body.trim_end().chars().count() + FENCE_CHARS };
        body + self.notes.iter().map(|note| note.chars().count() + 1).sum::<usize>()
    }
}

impl fmt::Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", ElementSummary::from(self))?;
        if !self.value.is_empty() {
            write!(out, " = {}", quote(&self.value))?;
        }
        if !self.state.is_empty() {
            write!(out, " {}", self.state)?;
        }
        if self.focused && self.role != Role::Link {
            out.write_str(" focused")?;
        }
        Ok(())
    }
}

pub(super) fn write_parts(parts: &[Part]) -> String {
    join(parts, |part| match part {
        Part::Control(control) => control.to_string().into(),
        other => other.plain(),
    })
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = write_parts(&self.parts);
        match self.kind {
            Kind::Heading(level) => write!(out, "{} {text}", "#".repeat(level.into())),
            Kind::Alert => write!(out, "alert: {text}"),
            Kind::Status => write!(out, "status: {text}"),
            Kind::Item => match self.parts.first() {
                Some(Part::Control(_)) => out.write_str(&text),
                Some(Part::Text(first)) if is_item_number(first) => out.write_str(&text),
                _ => write!(out, "• {text}"),
            },
            _ => out.write_str(&text),
        }
    }
}

/// The lines to write, and how.
pub(super) struct Selection<'a> {
    view: &'a View,
    /// The text of each line, or `None` if it is not wanted.
    pub texts: Vec<Option<String>>,
    /// What to write before each line: the headers of the regions that open there.
    pub headers: HashMap<usize, String>,
    /// The lines before which a region has ended.
    breaks: HashSet<usize>,
    /// The lines that go on the same line as the one before them.
    continuations: HashSet<usize>,
}

impl<'a> Selection<'a> {
    pub fn none(view: &'a View) -> Self {
        let (breaks, continuations) = Default::default();
        Self { view, texts: vec![None; view.lines.len()], headers: HashMap::new(), breaks, continuations }
    }

    /// All lines. What repeats `last_view` is only named.
    fn of(view: &'a View, last_view: Option<&View>) -> Self {
        let mut selection = Self::none(view);
        for (at, line) in view.lines.iter().enumerate().filter(|&(at, _)| !view.is_repeated_label(at)) {
            let is_continuation = view.continues_record(at);
            let text =
                if is_continuation { selection.continuation(at, write_parts(&line.parts)) } else { line.to_string() };
            selection.texts[at] = Some(text);
        }
        let mut is_named = vec![false; view.lines.len()];
        for repeat in last_view.map(|last_view| view.repeats_from(last_view)).unwrap_or_default() {
            let texts = &mut selection.texts[repeat.lines.clone()];
            let length = texts.iter().flatten().map(String::len).sum::<usize>();
            if !is_named[repeat.lines.start]
                && let Some(name) = last_view.and_then(|last_view| repeat.write(view, last_view))
                && length >= MIN_ABBREVIATED_MENU.max(name.len())
            {
                texts.fill(None);
                texts[0] = Some(name);
                selection.continuations.remove(&repeat.lines.start);
                is_named[repeat.lines].fill(true);
            }
        }
        for group in view.groups.iter().filter(|it| view.has_header(it) && is_named[it.lines.clone()].contains(&false))
        {
            selection.add_header(group, "");
            selection.breaks.insert(group.lines.end);
        }
        selection
    }

    /// Notes that a line is a further part of a record, and gives its text back.
    pub fn continuation(&mut self, at: usize, text: String) -> String {
        self.continuations.insert(at);
        text
    }

    pub fn add_header(&mut self, group: &Group, prefix: &str) {
        let _ =
            writeln!(self.headers.entry(group.lines.start).or_default(), "{prefix}{}:", ElementSummary::from(group));
    }

    /// Folds until the text, with its headers and its marks for what is left out, is within `budget` characters.
    pub fn write(&self, budget: usize) -> PageText {
        let length = |text: &String| text.chars().count();
        let size = |(at, text): (usize, &Option<String>)| {
            text.as_ref().map_or(0, |text| length(text) + 1 + self.headers.get(&at).map_or(0, length))
        };
        let sizes: Vec<_> = self.texts.iter().enumerate().map(size).collect();
        let mut room = budget;
        loop {
            let written = self.write_folded(&fold(self.view, &sizes, room));
            let over = written.length().saturating_sub(budget);
            if over == 0 || room == 0 {
                return written;
            }
            room = room.saturating_sub(over.max(budget / 20).min(room.div_ceil(2)));
        }
    }

    fn write_folded(&self, folds: &[Fold]) -> PageText {
        let mut out = PageText::default();
        let mut largest: Option<Gap> = None;
        let wanted: Vec<_> = (0..folds.len()).filter(|&at| self.texts[at].is_some()).collect();
        for span in wanted.chunk_by(|&a, &b| (folds[a] == Fold::Shown) == (folds[b] == Fold::Shown)) {
            if folds[span[0]] == Fold::Shown {
                for &at in span {
                    let follows_its_record = at > span[0] && self.texts[at - 1].is_some();
                    if follows_its_record && self.continuations.contains(&at) && !self.breaks.contains(&at) {
                        out.body.pop();
                        out.body += SEPARATOR;
                    }
                    self.write_line(at, &mut out.body);
                }
                continue;
            }
            let gap = Gap::of(self.view, span, folds);
            let under_heading = gap.group.is_some_and(|group| group.is_section() && group.lines.start + 1 == span[0]);
            let reference = gap.group.map(|group| format!(" [{}]", group.reference)).unwrap_or_default();
            if under_heading && folds[span[0] - 1] == Fold::Shown && self.texts[span[0] - 1].is_some() {
                out.body.pop();
                let _ = writeln!(out.body, "{reference} …");
            } else {
                let _ = writeln!(out.body, "… {} more {}{reference}", thousands(gap.count), gap.noun);
            }
            if largest.as_ref().is_none_or(|largest| gap.lines > largest.lines) {
                largest = Some(gap);
            }
        }
        let Some(gap) = largest else { return out };
        let hidden = folds.iter().filter(|&&fold| fold != Fold::Shown).count();
        out.notes.push(match gap.group {
            Some(group) if gap.lines == hidden => {
                format!("{} {} left out: `find`, or `snapshot` {}", thousands(gap.count), gap.noun, group.reference)
            }
            _ => format!(
                "{} lines left out at the … marks: `find`, `snapshot` a ref, or `snapshot` with offset 0",
                thousands(hidden)
            ),
        });
        out
    }

    fn write_line(&self, at: usize, body: &mut String) {
        if self.breaks.contains(&at) && !body.is_empty() {
            body.push('\n');
        }
        if let Some(header) = self.headers.get(&at) {
            body.push_str(header);
        }
        body.push_str(self.texts[at].as_deref().unwrap_or_default());
        body.push('\n');
    }
}

/// Lines that are left out together, and the group that `snapshot` can open to show them.
struct Gap<'a> {
    lines: usize,
    count: usize,
    noun: &'static str,
    group: Option<&'a Group>,
}

impl<'a> Gap<'a> {
    fn of(view: &'a View, span: &[usize], folds: &[Fold]) -> Self {
        let lines = span.len();
        let first = span[0];
        let last = span[lines - 1];
        if let Fold::InList(index) = folds[first]
            && view.groups[index].lines.contains(&last)
        {
            let list = &view.groups[index];
            let count = list.items.iter().filter(|start| span.binary_search(start).is_ok()).count().max(1);
            if view.lines[first].kind == Kind::Row {
                let table = view.groups_around(first).find(|group| group.is_region());
                return Self { lines, count, noun: "rows", group: table.or(Some(list)) };
            }
            return Self { lines, count, noun: "items", group: Some(list) };
        }
        let named = || view.groups_around(first).filter(|group| !group.is_list());
        let own_section = named().find(|group| group.is_section() && group.lines.start + 1 == first);
        Self {
            lines,
            count: lines,
            noun: "lines",
            group: own_section.or_else(|| named().find(|g| g.lines.contains(&last))),
        }
    }
}

fn thousands(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

impl View {
    /// The first line of a reply that shows this view.
    pub fn header(&self) -> String {
        let mut header = clip(&self.url, 300);
        if !self.title.is_empty() {
            let _ = write!(header, " {}", quote(&self.title));
        }
        if let Some(status) = self.status.filter(|&status| status != 200) {
            let _ = write!(header, " status: {status}");
        }
        header
    }

    /// Whether a group's role and name are written above it. A menu that is only its own button needs neither.
    pub(super) fn has_header(&self, group: &Group) -> bool {
        let is_own_button = |line: &Line| match &line.parts[..] {
            [Part::Control(button)] => button.is("collapsed") && (group.name.is_empty() || group.name == button.name),
            _ => false,
        };
        let is_closed_menu =
            group.role == Role::Menu && matches!(&self.lines[group.lines.clone()], [line] if is_own_button(line));
        group.is_region() && !is_closed_menu
    }

    pub(super) fn write_record(&self, record: Range<usize>) -> String {
        let mut text = self.lines[record.start].to_string();
        for line in &self.lines[record.start + 1..record.end] {
            text.extend([SEPARATOR, &write_parts(&line.parts)]);
        }
        text
    }

    /// The whole view, unfolded and without its fence.
    pub fn text(&self) -> String {
        Selection::of(self, None).write(usize::MAX).body
    }

    /// The whole view, folded to `budget`. Menus that `last_view` has shown already are only named.
    pub(crate) fn write(&self, last_view: Option<&View>, budget: usize) -> PageText {
        let mut written = Selection::of(self, last_view).write(budget);
        if self.lines.is_empty() {
            written.notes.push("the page shows nothing".into());
        }
        if self.truncated {
            written.notes.push(format!("{TOO_LARGE}: `snapshot` one part by a selector"));
        }
        written
    }

    /// The lines, unfolded, that fit in `budget` from character `offset` on.
    pub(crate) fn write_page(&self, offset: usize, budget: usize) -> PageText {
        let whole = self.text();
        let rest = &whole[whole.char_indices().nth(offset).map_or(whole.len(), |(at, _)| at)..];
        if rest.is_empty() {
            let note = match offset {
                0 => "it shows nothing".into(),
                _ => format!("nothing is left after character {}", whole.chars().count()),
            };
            return PageText { body: String::new(), notes: vec![note] };
        }
        let room = budget.saturating_sub(NOTE_BUDGET).max(1);
        let Some((limit, _)) = rest.char_indices().nth(room) else {
            return PageText { body: rest.into(), notes: Vec::new() };
        };
        let (page, left_out) = rest.split_at(rest[..limit].rfind('\n').map_or(limit, |at| at + 1));
        let next = offset + page.chars().count();
        let note =
            format!("{} characters left out: call again with offset {next}", thousands(left_out.chars().count()));
        PageText { body: page.into(), notes: vec![note] }
    }
}
