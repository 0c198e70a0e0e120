//! What differs between two views of one document.

use std::collections::VecDeque;
use std::fmt::Write;

use super::records::{SEPARATOR, is_picture};
use super::write::{Selection, write_parts};
use super::{Control, Group, Line, PageText, Part, Ref, View, quote};
use crate::clip;
use crate::script::NodeId;
use crate::util::{HashMap, HashSet};

const MAX_REMOVED_LINES: usize = 5;
const MAX_GONE_RANGES: usize = 12;
const MAX_NEW_MESSAGES: usize = 3;
const MAX_TRANSIENT_MESSAGES: usize = 2;
/// Up to this many changed lines are each shown with the name of their card.
const MAX_LINES_WITH_CARD: usize = 12;
/// A list of up to this many lines is shown whole when it is reordered.
const MAX_REORDERED_LINES: usize = 12;
/// With more lines than this both lost and new, the whole view may be clearer than the difference.
const MANY_LINES: usize = 15;

/// How a view differs from an earlier one.
pub(crate) struct Diff<'a> {
    pub(super) old: &'a View,
    pub(super) new: &'a View,
    /// The lines of the new view that are new, altered or moved.
    pub changed: Vec<usize>,
    /// The lines of the old view that are not in the new one as they were.
    pub removed: Vec<usize>,
    /// The changed lines that the old view has too.
    moved: HashSet<usize>,
}

impl View {
    /// The first few alerts and status messages that `old` did not show.
    pub(crate) fn messages_since(&self, old: Option<&View>) -> PageText {
        let messages = |view: &View| {
            let lines = view.lines.iter().filter(|line| line.is_message());
            lines.map(|line| format!("+ {}\n", clip(&line.to_string(), 300))).collect::<Vec<_>>()
        };
        let known = old.map(messages).unwrap_or_default();
        let new = messages(self).into_iter().filter(|line| !known.contains(line));
        PageText { body: new.take(MAX_NEW_MESSAGES).collect(), notes: Vec::new() }
    }

    /// Compares this view with an earlier one. It is no change that the focus went to `target`, which was acted on.
    pub(crate) fn since<'a>(&'a self, old: &'a View, target: Option<NodeId>) -> Diff<'a> {
        let origins = match_lines(old, self);
        let in_order = longest_increasing(&origins);
        let mut changed: Vec<_> = in_order.iter().map(|is_in_order| !is_in_order).collect();

        let has_moved = |at: usize| origins[at].is_some() && !in_order[at];
        for list in self.groups.iter().filter(|group| group.is_list() && group.lines.len() <= MAX_REORDERED_LINES) {
            if list.lines.clone().any(has_moved) {
                changed[list.lines.clone()].fill(true);
            }
        }

        // New blocks that are mostly changed are changed as a whole, even where they share a line with the old ones.
        let is_elsewhere = |&at: &usize| origins[at].is_none_or(|origin| old.lines[origin].node != self.lines[at].node);
        let new_blocks = old.lacking_blocks((0..self.lines.len()).filter(is_elsewhere).map(|at| &self.lines[at]));
        let is_new = |line: &Line| new_blocks.contains(&line.node);
        let mut start = 0;
        for lines in self.lines.chunk_by(|a, b| is_new(a) && is_new(b)) {
            let flags = &mut changed[start..start + lines.len()];
            if flags.iter().filter(|&&flag| flag).count() * 2 > lines.len() {
                flags.fill(true);
            }
            start += lines.len();
        }

        let old_focus = old.controls().find(|control| control.focused).map(|control| control.node);
        let took_focus = |control: &Control| control.focused && ![old_focus, target].contains(&Some(control.node));
        let changed = (0..self.lines.len()).filter(|&at| changed[at] || self.lines[at].controls().any(took_focus));
        let changed: Vec<_> = changed.collect();
        let moved = changed.iter().copied().filter(|&at| origins[at].is_some()).collect();
        Diff { old, new: self, changed, removed: old.lines_not_among(&origins), moved }
    }

    /// Those blocks of another view's `lines` that this view does not have.
    fn lacking_blocks<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> HashSet<NodeId> {
        let mut blocks: HashSet<_> = lines.map(|line| line.node).collect();
        for line in &self.lines {
            blocks.remove(&line.node);
        }
        blocks
    }

    /// The same for the refs of their controls.
    fn lacking_refs<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> HashSet<Ref> {
        let mut refs: HashSet<_> = lines.flat_map(Line::controls).map(|control| control.reference).collect();
        for control in self.controls() {
            refs.remove(&control.reference);
        }
        refs
    }
}

/// For each line of `new`, the index of an equal line of `old`. None of those is used twice.
fn match_lines(old: &View, new: &View) -> Vec<Option<usize>> {
    let placed =
        |view: &View| -> Vec<_> { view.lines.iter().map(|line| line.node).zip(view.keys().to_vec()).collect() };
    let (old_lines, new_lines) = (placed(old), placed(new));
    let head = old_lines.iter().zip(&new_lines).take_while(|(old, new)| old == new).count();
    let from_the_end = old_lines[head..].iter().rev().zip(new_lines[head..].iter().rev());
    let tail = from_the_end.take_while(|(old, new)| old == new).count();
    let old_tail = old_lines.len() - tail;

    // Lines that are still in their own block come first, so that equal lines (prices, say) do not look moved.
    let mut by_block: HashMap<_, _> = (head..old_tail).map(|at| (old_lines[at], at)).collect();
    let middle = new_lines[head..new_lines.len() - tail].iter().map(|line| by_block.remove(line));
    let mut origins: Vec<_> = (0..head).map(Some).chain(middle).chain((old_tail..old_lines.len()).map(Some)).collect();
    let mut by_key = HashMap::<_, VecDeque<_>>::default();
    for at in old.lines_not_among(&origins) {
        by_key.entry(&old.keys()[at]).or_default().push_back(at);
    }
    for (origin, key) in origins.iter_mut().zip(new.keys()).filter(|(origin, _)| origin.is_none()) {
        *origin = by_key.get_mut(key).and_then(VecDeque::pop_front);
    }
    origins
}

/// For each line, whether it is in a longest increasing subsequence, and so has not moved.
fn longest_increasing(origins: &[Option<usize>]) -> Vec<bool> {
    if origins.iter().flatten().is_sorted() {
        return origins.iter().map(Option::is_some).collect();
    }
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
    let mut in_order = vec![false; origins.len()];
    std::iter::successors(ends.last().copied(), |&at| previous[at]).for_each(|at| in_order[at] = true);
    in_order
}

impl Diff<'_> {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.removed.is_empty()
    }

    /// Whether so much has been replaced that the new view says it better than a list of differences.
    pub fn is_mostly_new(&self) -> bool {
        let kept = self.new.lines.len() - self.changed.len();
        let lost = self.old.lines.len().saturating_sub(kept);
        self.changed.len() > MANY_LINES && lost > MANY_LINES && self.changed.len() > kept
    }

    /// Notes for the texts that appeared between the two views, and that their difference does not show.
    pub fn transient_messages(&self, messages: &[(String, bool)]) -> Vec<String> {
        let is_in_diff = |text: &str| self.changed_lines().any(|line| line.plain().contains(text));
        let mut notes = Vec::new();
        for (text, is_message) in messages {
            match (self.old.shows(text), self.new.shows(text)) {
                (false, false) => notes.push(format!("shown for a moment: {}", quote(text))),
                (true, true) if *is_message && !is_in_diff(text) => notes.push(format!("shown again: {}", quote(text))),
                _ => {}
            }
        }
        notes.dedup();
        notes.split_off(notes.len().saturating_sub(MAX_TRANSIENT_MESSAGES))
    }

    fn changed_lines(&self) -> impl Iterator<Item = &Line> {
        self.changed.iter().map(|&at| &self.new.lines[at])
    }

    /// The lines that have appeared, as opposed to those that were altered.
    pub fn added(&self) -> impl Iterator<Item = &Line> {
        let new_blocks = self.old.lacking_blocks(self.changed_lines());
        self.changed_lines().filter(move |line| new_blocks.contains(&line.node))
    }

    /// The first line of the card that a line is in, if the reader needs that to place it.
    fn card_title(&self, at: usize) -> Option<&Line> {
        let names_itself = |control: &Control| control.is_field() && !control.has_duplicate && !control.name.is_empty();
        if self.changed.len() > MAX_LINES_WITH_CARD || self.new.lines[at].controls().any(names_itself) {
            return None;
        }
        let list = self.new.groups_around(at).find(|group| group.has_cards())?;
        let card = list.item_ranges().find(|item| item.contains(&at))?;
        if card.len() > Group::MAX_CARD_LINES {
            return None;
        }
        let title = card.into_iter().find(|&line| !is_picture(&self.new.lines[line].plain()))?;
        let is_placed_already = (title..at).any(|above| self.changed.contains(&above));
        (title < at && !is_placed_already).then(|| &self.new.lines[title])
    }

    /// `+` for a new line, `~` for an altered or moved one, `-` for text that has gone; then the refs that have gone.
    pub fn write(&self, budget: usize) -> PageText {
        let new_refs = self.old.lacking_refs(self.changed_lines());
        let rewritten_blocks: HashSet<_> = self.removed.iter().map(|&at| self.old.lines[at].node).collect();
        let mut last_mark = None;
        let mut selection = Selection::none(self.new);
        for &at in &self.changed {
            if self.new.is_repeated_label(at) && self.changed.binary_search(&(at + 1)).is_ok() {
                continue;
            }
            let line = &self.new.lines[at];
            let has_old_ref = line.controls().any(|control| !new_refs.contains(&control.reference));
            let has_moved = || self.new.lines.len() <= self.old.lines.len() && self.moved.contains(&at);
            let mark = if has_old_ref || rewritten_blocks.contains(&line.node) || has_moved() { '~' } else { '+' };
            let continues = last_mark.replace((at + 1, mark)) == Some((at, mark)) && self.new.continues_record(at);
            selection.texts[at] = Some(match self.card_title(at) {
                _ if continues => selection.continuation(at, write_parts(&line.parts)),
                Some(title) => format!("{mark} in {}: {line}", quote(&clip(&title.plain(), 40))),
                None => format!("{mark} {line}"),
            });
        }
        let old_groups: HashSet<_> = self.old.groups.iter().map(|group| group.reference).collect();
        for group in &self.new.groups {
            if self.new.has_header(group) && !old_groups.contains(&group.reference) {
                selection.add_header(group, "+ ");
            }
        }
        let removed = self.removed_text();
        let gone = self.gone_refs();
        let reserved = removed.chars().count() + gone.as_ref().map_or(0, |gone| gone.len() + 1);
        let mut written = selection.write(budget.saturating_sub(reserved));
        written.body += &removed;
        if let Some(gone) = gone {
            written.notes.push(gone);
        }
        written
    }

    fn removed_text(&self) -> String {
        let rewritten_blocks: HashSet<_> = self.changed_lines().map(|line| line.node).collect();
        let mut removed = self.removed.clone();
        removed.retain(|&at| !rewritten_blocks.contains(&self.old.lines[at].node));
        let mut lines: Vec<_> = removed.chunk_by(|&a, &b| a + 1 == b && self.old.continues_record(b)).collect();
        lines.retain(|record| record.iter().any(|&at| self.old.lines[at].parts.iter().any(Part::has_words)));
        let mut out = String::new();
        for record in lines.iter().take(MAX_REMOVED_LINES) {
            let texts: Vec<_> = record.iter().map(|&at| self.old.lines[at].plain().replace('\n', " ")).collect();
            let _ = writeln!(out, "- {}", clip(&texts.join(SEPARATOR), 60));
        }
        if lines.len() > MAX_REMOVED_LINES {
            let _ = writeln!(out, "- and {} more lines", lines.len() - MAX_REMOVED_LINES);
        }
        out
    }

    fn gone_refs(&self) -> Option<String> {
        let mut gone = Vec::from_iter(self.new.lacking_refs(self.removed.iter().map(|&at| &self.old.lines[at])));
        gone.sort_unstable();
        if gone.is_empty() {
            return None;
        }
        let mut ranges = Vec::new();
        for consecutive in gone.chunk_by(|a, b| a.0 + 1 == b.0) {
            ranges.push(match consecutive {
                [first, _, .., last] => format!("{first}-{last}"),
                few => few.iter().map(Ref::to_string).collect::<Vec<_>>().join(" "),
            });
        }
        if ranges.len() > MAX_GONE_RANGES {
            ranges.truncate(MAX_GONE_RANGES);
            ranges.push(format!("… ({} in all)", gone.len()));
        }
        Some(format!("gone: {}", ranges.join(" ")))
    }
}
