//! Writing lines as text, within a budget.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};

use super::fold::{Fate, fold};
use super::model::{is_item_number, join};
use super::{Control, Described, Group, Kind, Line, Part, View, quote};

/// A menu shorter than this is cheaper to repeat than to refer to.
const SHORTEST_REPEAT: usize = 100;

/// Page content inside its fence, then what was left out and how to get it.
#[derive(Debug, Default)]
pub(crate) struct Written {
    pub body: String,
    pub notes: Vec<String>,
}

impl fmt::Display for Written {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fenced = (!self.body.is_empty()).then(|| format!("<page>\n{}\n</page>", self.body.trim_end()));
        out.write_str(&fenced.iter().chain(&self.notes).map(String::as_str).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Control {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", Described::from(self))?;
        if !self.value.is_empty() {
            write!(out, " = {}", quote(&self.value))?;
        }
        let focused = if self.focused && (self.is_field() || self.role != "link") { "focused" } else { "" };
        [&*self.state, focused].iter().filter(|words| !words.is_empty()).try_for_each(|words| write!(out, " {words}"))
    }
}

pub(super) fn write_parts(parts: &[Part]) -> String {
    join(parts.iter().map(|part| match part {
        Part::Text(text) => (part, text.clone()),
        Part::Control(control) => (part, control.to_string()),
    }))
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = write_parts(&self.parts);
        match self.kind {
            Kind::Heading(rank) => write!(out, "{} {text}", "#".repeat(rank.into())),
            Kind::Alert => write!(out, "alert: {text}"),
            Kind::Status => write!(out, "status: {text}"),
            Kind::Item if matches!(self.parts.first(), Some(Part::Text(first)) if !is_item_number(first)) => {
                write!(out, "• {text}")
            }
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
}

impl<'a> Selection<'a> {
    pub fn none(view: &'a View) -> Self {
        Self { view, texts: vec![None; view.lines.len()], headers: HashMap::new(), breaks: HashSet::new() }
    }

    fn of(view: &'a View, repeated: &[usize]) -> Self {
        let mut selection =
            Self { texts: view.lines.iter().map(|line| Some(line.to_string())).collect(), ..Self::none(view) };
        let mut skipped = 0..0;
        for (index, group) in view.groups.iter().enumerate() {
            let (start, end) = (group.lines.start, group.lines.end);
            if group.is_run() || group.is_section() || skipped.contains(&start) {
                continue;
            }
            let texts = &mut selection.texts[start..end];
            if repeated.contains(&index) && texts.iter().flatten().map(String::len).sum::<usize>() >= SHORTEST_REPEAT {
                texts.fill(None);
                texts[0] = Some(format!("{}: same as on the last page", Described::from(group)));
                skipped = start..end;
            } else {
                selection.open(group, "");
                selection.breaks.insert(end);
            }
        }
        selection
    }

    pub fn open(&mut self, group: &Group, prefix: &str) {
        let _ = writeln!(self.headers.entry(group.lines.start).or_default(), "{prefix}{}:", Described::from(group));
    }

    /// Folds until the text, with its headers and its marks for what is left out, is within `budget` characters.
    pub fn write(&self, budget: usize) -> Written {
        let length = |text: &String| text.chars().count();
        let size = |(at, text): (usize, &Option<String>)| {
            text.as_ref().map_or(0, |text| length(text) + 1 + self.headers.get(&at).map_or(0, length))
        };
        let sizes: Vec<_> = self.texts.iter().enumerate().map(size).collect();
        let mut room = budget;
        loop {
            let written = self.write_folded(&fold(self.view, &sizes, room));
            let over = length(&written.to_string()).saturating_sub(budget);
            if over == 0 || room == 0 {
                return written;
            }
            room = room.saturating_sub(over.max(budget / 20).min(room.div_ceil(2)));
        }
    }

    fn write_folded(&self, fates: &[Fate]) -> Written {
        let mut out = Written::default();
        let mut largest: Option<Gap> = None;
        let wanted: Vec<_> = (0..fates.len()).filter(|&at| self.texts[at].is_some()).collect();
        for stretch in wanted.chunk_by(|&a, &b| (fates[a] == Fate::Shown) == (fates[b] == Fate::Shown)) {
            if fates[stretch[0]] == Fate::Shown {
                stretch.iter().for_each(|&at| self.write_line(at, &mut out.body));
                continue;
            }
            let gap = Gap::of(self.view, stretch, fates);
            let under_heading =
                gap.group.is_some_and(|group| group.is_section() && group.lines.start + 1 == stretch[0]);
            let reference = gap.group.map(|group| format!(" [{}]", group.reference)).unwrap_or_default();
            if under_heading && fates[stretch[0] - 1] == Fate::Shown && self.texts[stretch[0] - 1].is_some() {
                out.body.pop();
                let _ = writeln!(out.body, "{reference} …");
            } else {
                let _ = writeln!(out.body, "… {} more {}{reference}", thousands(gap.count), gap.noun);
            }
            largest = largest.filter(|known| known.lines >= gap.lines).or(Some(gap));
        }
        let hidden = fates.iter().filter(|&&fate| fate != Fate::Shown).count();
        out.notes.extend(largest.map(|gap| match gap.group {
            Some(group) if gap.lines == hidden => {
                format!("{} {} left out: find, or snapshot {}", thousands(gap.count), gap.noun, group.reference)
            }
            _ => format!(
                "{} lines left out at the … marks: find, snapshot a ref, or snapshot with offset 0",
                thousands(hidden)
            ),
        }));
        out
    }

    fn write_line(&self, at: usize, body: &mut String) {
        if self.breaks.contains(&at) && !body.is_empty() {
            body.push('\n');
        }
        body.extend(self.headers.get(&at).into_iter().chain(&self.texts[at]).map(String::as_str));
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
    fn of(view: &'a View, stretch: &[usize], fates: &[Fate]) -> Self {
        let (first, last, lines) = (stretch[0], stretch[stretch.len() - 1], stretch.len());
        if let Fate::InRun(index) = fates[first]
            && view.groups[index].lines.contains(&last)
        {
            let run = &view.groups[index];
            let count = run.items.iter().filter(|start| stretch.binary_search(start).is_ok()).count().max(1);
            let rows = view.lines[first].kind == Kind::Row;
            let table = view.groups_around(first).find(|group| rows && !group.is_run() && !group.is_section());
            return Self { lines, count, noun: if rows { "rows" } else { "items" }, group: table.or(Some(run)) };
        }
        let named = || view.groups_around(first).filter(|group| !group.is_run());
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
        let url = match self.url.char_indices().nth(300) {
            Some((at, _)) => format!("{}…", &self.url[..at]),
            None => self.url.clone(),
        };
        let title = (!self.title.is_empty()).then(|| format!(" {}", quote(&self.title)));
        let status = self.status.filter(|code| *code != 200).map(|code| format!(" status: {code}"));
        format!("{url}{}{}", title.unwrap_or_default(), status.unwrap_or_default())
    }

    /// The whole view, unfolded and without its fence.
    pub fn text(&self) -> String {
        Selection::of(self, &[]).write(usize::MAX).body
    }

    /// The whole view, folded to `budget`. Menus that `told` has shown already are only named.
    pub(crate) fn write(&self, told: Option<&View>, budget: usize) -> Written {
        let repeated = told.into_iter().flat_map(|told| self.repeated_furniture(told));
        let same_refs = repeated.filter(|&(index, old)| self.groups[index].reference == old.reference);
        let repeated: Vec<_> = same_refs.map(|(index, _)| index).collect();
        let mut written = Selection::of(self, &repeated).write(budget);
        if self.lines.is_empty() {
            written.notes.push("the page shows nothing".into());
        }
        if self.cut {
            written.notes.push("the page is larger than can be read: snapshot one part by a selector".into());
        }
        written
    }

    /// The lines, unfolded, that fit in `budget` from character `offset` on.
    pub(crate) fn write_page(&self, offset: usize, budget: usize) -> Written {
        let whole = self.text();
        let rest = &whole[whole.char_indices().nth(offset).map_or(whole.len(), |(at, _)| at)..];
        let end = rest
            .char_indices()
            .nth(budget.saturating_sub(100).max(1))
            .map_or(rest.len(), |(most, _)| rest[..most].rfind('\n').map_or(most, |at| at + 1));
        let (next, left) = (offset + rest[..end].chars().count(), rest[end..].chars().count());
        let note = match (left, rest.is_empty()) {
            (_, true) if offset > 0 => Some(format!("nothing is left after character {}", whole.chars().count())),
            (_, true) => Some("it shows nothing".into()),
            (0, _) => None,
            _ => Some(format!("{} characters left out: call again with offset {next}", thousands(left))),
        };
        Written { body: rest[..end].into(), notes: note.into_iter().collect() }
    }
}
