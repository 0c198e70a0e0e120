//! What differs between two views of one document.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Write;

use super::write::Selection;
use super::{Control, Kind, Line, NodeId, Part, Ref, View, Written, quote};

const MOST_REMOVED_LINES: usize = 5;
/// Up to this many changed lines are each told with their card, and a list this short is told whole when it is reordered.
const MOST_PLACED: usize = 12;
const MOST_GONE_RANGES: usize = 12;

/// How a view differs from an earlier one.
pub(crate) struct Change<'a> {
    old: &'a View,
    new: &'a View,
    /// The lines of the new view that are new, altered or moved.
    pub changed: Vec<usize>,
    /// The lines of the old view that are not in the new one as they were.
    removed: Vec<usize>,
}

impl View {
    /// The first few alerts and status messages that `old` did not show.
    pub(crate) fn messages_since(&self, old: Option<&View>) -> Written {
        let messages = |view: &View| {
            let lines = view.lines.iter().filter(|line| matches!(line.kind, Kind::Alert | Kind::Status));
            lines.map(|line| format!("+ {}\n", crate::clip(&line.to_string(), 300))).collect::<Vec<_>>()
        };
        let known = old.map(messages).unwrap_or_default();
        Written {
            body: messages(self).into_iter().filter(|line| !known.contains(line)).take(3).collect(),
            notes: Vec::new(),
        }
    }

    /// Compares this view with an earlier one. That the focus went to `actor` is no news.
    pub(crate) fn since<'a>(&'a self, old: &'a View, actor: Option<NodeId>) -> Change<'a> {
        let mut places = HashMap::<_, VecDeque<_>>::new();
        old.lines.iter().enumerate().for_each(|(at, line)| places.entry(key(line)).or_default().push_back(at));
        // A line that is still in its own block keeps its place, so that equal lines (prices, say) do not look moved.
        let by_block: HashMap<_, _> =
            old.lines.iter().enumerate().map(|(at, line)| ((line.node, key(line)), at)).collect();
        let keys: Vec<_> = self.lines.iter().map(key).collect();
        let mut used = HashSet::new();
        let own = |(line, key): (&Line, &String)| {
            by_block.get(&(line.node, key.clone())).copied().filter(|at| used.insert(*at))
        };
        let mut origins: Vec<_> = self.lines.iter().zip(&keys).map(own).collect();
        for (origin, key) in origins.iter_mut().zip(&keys).filter(|(origin, _)| origin.is_none()) {
            let Some(places) = places.get_mut(key) else { continue };
            *origin = std::iter::from_fn(|| places.pop_front()).find(|at| used.insert(*at));
        }
        let in_order = longest_rising(&origins);
        let old_focus = old.controls().find(|control| control.focused).map(|control| control.node);
        let took_focus = |control: &Control| control.focused && ![old_focus, actor].contains(&Some(control.node));
        let mut changed: Vec<_> = (0..keys.len()).map(|at| !in_order.contains(&at)).collect();
        for run in self.groups.iter().filter(|group| group.is_run() && group.lines.len() <= MOST_PLACED) {
            if run.lines.clone().any(|at| origins[at].is_some() && !in_order.contains(&at)) {
                changed[run.lines.clone()].fill(true);
            }
        }
        // A block that is mostly new is new as a whole, even where it shares a line with what it replaced.
        let old_blocks: HashSet<_> = old.lines.iter().map(|line| line.node).collect();
        let places: Vec<_> = (0..keys.len()).collect();
        let is_new = |at: &usize| !old_blocks.contains(&self.lines[*at].node);
        for stretch in places.chunk_by(|a, b| is_new(a) && is_new(b)) {
            if stretch.iter().filter(|&&at| changed[at]).count() * 2 > stretch.len() {
                stretch.iter().for_each(|&at| changed[at] = true);
            }
        }
        let changed = (0..keys.len()).filter(|&at| changed[at] || self.lines[at].controls().any(took_focus));
        let removed = (0..old.lines.len()).filter(|at| !used.contains(at));
        Change { old, new: self, changed: changed.collect(), removed: removed.collect() }
    }
}

/// What must be equal for two lines to be the same. The focus is compared apart.
fn key(line: &Line) -> String {
    let mut key = format!("{:?}", line.kind);
    for part in &line.parts {
        let _ = match part {
            Part::Text(text) => key.write_str(text),
            Part::Control(control) => write!(key, "\0{}\0{}\0{}", control.reference, control.value, control.state),
        };
    }
    key
}

/// The indexes of a longest rising subsequence: the lines that have not moved.
fn longest_rising(origins: &[Option<usize>]) -> HashSet<usize> {
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; origins.len()];
    for (at, origin) in origins.iter().enumerate().filter(|(_, origin)| origin.is_some()) {
        let length = ends.partition_point(|&end| origins[end] < *origin);
        previous[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    std::iter::successors(ends.last().copied(), |&at| previous[at]).collect()
}

impl Change<'_> {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty()
    }

    /// Whether so much has been replaced that the new view says it better than a list of differences.
    pub fn is_wholesale(&self) -> bool {
        let kept = self.new.lines.len() - self.changed.len();
        let lost = self.old.lines.len().saturating_sub(kept);
        self.changed.len() > 15 && lost > 15 && self.changed.len() > kept
    }

    /// Of the texts that appeared between the two views, those that their difference does not show.
    pub fn passing(&self, messages: &[(String, bool)]) -> Vec<String> {
        let is_told = |text: &str| self.changed.iter().any(|&at| self.new.lines[at].plain().contains(text));
        let mut notes: Vec<_> = messages
            .iter()
            .filter_map(|(text, marked)| match (self.old.shows(text), self.new.shows(text)) {
                (false, false) => Some(format!("shown for a moment: {}", quote(text))),
                (true, true) if *marked && !is_told(text) => Some(format!("shown again: {}", quote(text))),
                _ => None,
            })
            .collect();
        notes.dedup();
        notes.split_off(notes.len().saturating_sub(2))
    }

    /// The start of the row or card that a line is in, if that is another line.
    fn card_of(&self, at: usize) -> Option<usize> {
        let run = self.new.groups_around(at).find(|group| group.items.len() > 2)?;
        let card = run.item_ranges().find(|item| item.contains(&at))?;
        (card.start < at && card.len() <= 12 && self.changed.binary_search(&card.start).is_err()).then_some(card.start)
    }

    /// The lines that have appeared, as opposed to those that were altered.
    pub fn added(&self) -> impl Iterator<Item = &Line> {
        let blocks: HashSet<_> = self.old.lines.iter().map(|line| line.node).collect();
        self.changed.iter().map(|&at| &self.new.lines[at]).filter(move |line| !blocks.contains(&line.node))
    }

    /// `+` for a new line, `~` for an altered or moved one, `-` for text that has gone; then the refs that have gone.
    pub fn write(&self, budget: usize) -> Written {
        let old_refs: HashSet<_> = self.old.controls().map(|control| control.reference).collect();
        let vacated: HashSet<_> = self.removed.iter().map(|&at| self.old.lines[at].node).collect();
        let old_keys: HashSet<_> = self.old.lines.iter().map(key).collect();
        let mut selection = Selection::none(self.new);
        for &at in &self.changed {
            let line = &self.new.lines[at];
            let known = line.controls().any(|control| old_refs.contains(&control.reference));
            let moved = || self.new.lines.len() <= self.old.lines.len() && old_keys.contains(&key(line));
            let mark = if known || vacated.contains(&line.node) || moved() { '~' } else { '+' };
            let card = (self.changed.len() <= MOST_PLACED).then(|| self.card_of(at)).flatten();
            let place = card.map(|start| format!("in {}: ", quote(&crate::clip(&self.new.lines[start].plain(), 40))));
            selection.texts[at] = Some(format!("{mark} {}{line}", place.unwrap_or_default()));
        }
        let old_groups: HashSet<_> = self.old.groups.iter().map(|group| group.reference).collect();
        for group in self.new.groups.iter().filter(|group| !group.is_run() && !group.is_section()) {
            if !old_groups.contains(&group.reference) {
                selection.open(group, "+ ");
            }
        }
        let (removed, gone) = (self.removed_text(), self.gone());
        let spent = removed.chars().count() + gone.as_ref().map_or(0, |gone| gone.len() + 1);
        let mut written = selection.write(budget.saturating_sub(spent));
        written.body += &removed;
        written.notes.extend(gone);
        written
    }

    fn removed_text(&self) -> String {
        let is_text = |part: &Part| matches!(part, Part::Text(text) if text.contains(char::is_alphanumeric));
        let refilled: HashSet<_> = self.changed.iter().map(|&at| self.new.lines[at].node).collect();
        let lines = self.removed.iter().map(|&at| &self.old.lines[at]);
        let texts: Vec<_> =
            lines.filter(|line| !refilled.contains(&line.node) && line.parts.iter().any(is_text)).collect();
        let mut out = String::new();
        for line in texts.iter().take(MOST_REMOVED_LINES) {
            let text = line.plain().replace('\n', " ");
            let cut = text.char_indices().nth(60).map_or(text.len(), |(at, _)| at);
            let _ = writeln!(out, "- {}{}", &text[..cut], if cut < text.len() { "…" } else { "" });
        }
        if texts.len() > MOST_REMOVED_LINES {
            let _ = writeln!(out, "- and {} more lines", texts.len() - MOST_REMOVED_LINES);
        }
        out
    }

    fn gone(&self) -> Option<String> {
        let refs = |view: &View| view.controls().map(|control| control.reference).collect::<BTreeSet<Ref>>();
        let gone: Vec<_> = refs(self.old).difference(&refs(self.new)).copied().collect();
        let mut ranges: Vec<_> = gone
            .chunk_by(|a, b| a.0 + 1 == b.0)
            .map(|range| match range {
                [first, _, .., last] => format!("{first}-{last}"),
                few => few.iter().map(Ref::to_string).collect::<Vec<_>>().join(" "),
            })
            .collect();
        if ranges.len() > MOST_GONE_RANGES {
            ranges.splice(MOST_GONE_RANGES.., [format!("… ({} in all)", gone.len())]);
        }
        (!gone.is_empty()).then(|| format!("gone: {}", ranges.join(" ")))
    }
}
