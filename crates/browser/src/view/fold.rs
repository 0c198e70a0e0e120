//! Choosing which lines to leave out when a view is over its budget.
//!
//! Whatever takes the most room is shortened first, one step at a time: a list of rows or cards to its first items, a
//! menu to its first lines, prose to its opening with the headings left as an outline. Dialogs, messages, pagers, the
//! focused control and the last lines stay.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Group, Kind, Line, View};
use crate::script::Role;

/// Fewer similar siblings than this are the page's layout, not a list.
const MIN_LIST_ITEMS: usize = 6;
/// Items that have headings and are longer than this on average are chapters, not records.
const MAX_RECORD_SIZE: usize = 700;
/// With this many items it is a list, even if most have a field of their own.
const MAX_FORM_ITEMS: usize = 40;
/// More pager links than this are a "show more" on every card.
const MAX_PAGERS: usize = 6;
/// How many lines stay at the start and at the end of a dialog.
const DIALOG_HEAD_LINES: usize = 20;
const DIALOG_TAIL_LINES: usize = 5;
/// How many short lines stay at the end of the page, and before its footer.
const TAIL_LINES: usize = 2;
const MAX_TAIL_LINE_LENGTH: usize = 300;

/// Whether a line is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    Shown,
    /// Left out as an item of the list with this index in the view's groups.
    InList(usize),
    LeftOut,
}

/// Something that can be shortened from its end.
struct Foldable {
    /// The lines that go together, most wanted first.
    units: Vec<Range<usize>>,
    /// Its index in the groups, if it is a list.
    list: Option<usize>,
    /// How many units stay until nothing else is left to fold.
    min_units: usize,
}

struct Folding<'a> {
    /// The size of each line when shown; 0 for lines that are not wanted at all.
    sizes: &'a [usize],
    pinned: Vec<bool>,
    in_list: Vec<bool>,
    folds: Vec<Fold>,
    total: usize,
    budget: usize,
}

/// Which lines to show, such that they add up to at most `budget`.
pub(super) fn fold(view: &View, sizes: &[usize], budget: usize) -> Vec<Fold> {
    let total = sizes.iter().sum();
    let folds = vec![Fold::Shown; sizes.len()];
    if total <= budget {
        return folds;
    }
    let mut foldables = lists(view, sizes);
    let mut in_list = vec![false; sizes.len()];
    for item in foldables.iter().flat_map(|list| &list.units) {
        in_list[item.clone()].fill(true);
    }
    let (prose, outline) = prose_and_outline(view, sizes);
    foldables.extend(prose);
    // What the window shows comes first. The outline stays in order of level.
    for Foldable { units, .. } in &mut foldables {
        let above = units.partition_point(|unit| unit.end <= view.anchor);
        units.rotate_left(above);
    }
    foldables.push(outline);

    let mut folding = Folding { sizes, pinned: pinned(view), in_list, folds, total, budget };
    folding.shorten_largest(&mut foldables);
    for foldable in &mut foldables {
        foldable.min_units = 1;
    }
    folding.shorten_largest(&mut foldables);
    folding.drop_from_the_middle();
    folding.folds
}

impl Folding<'_> {
    fn size(&self, lines: &Range<usize>, with_lists: bool) -> usize {
        let counts =
            |&at: &usize| self.folds[at] == Fold::Shown && !self.pinned[at] && (with_lists || !self.in_list[at]);
        lines.clone().filter(counts).map(|at| self.sizes[at]).sum()
    }

    /// The size that folding it could save. Lists inside prose do not count, since they fold separately.
    fn weight(&self, foldable: &Foldable) -> usize {
        foldable.units.iter().map(|unit| self.size(unit, foldable.list.is_some())).sum()
    }

    fn shorten_largest(&mut self, foldables: &mut [Foldable]) {
        let mut queue: BinaryHeap<_> = foldables.iter().map(|each| self.weight(each)).zip(0..).collect();
        while self.total > self.budget
            && let Some((queued, index)) = queue.pop()
        {
            let foldable = &mut foldables[index];
            if foldable.units.len() <= foldable.min_units {
                continue;
            }
            if self.weight(foldable) == queued {
                let fold = foldable.list.map_or(Fold::LeftOut, Fold::InList);
                let keep = self.next_length(foldable).clamp(foldable.min_units, foldable.units.len() - 1);
                for at in foldable.units.drain(keep..).flatten() {
                    self.hide(at, fold, false);
                }
            }
            queue.push((self.weight(foldable), index));
        }
    }

    /// As much as fits, if that is nearly all. Otherwise a sample, which says as much and costs less.
    fn next_length(&self, foldable: &Foldable) -> usize {
        let sizes: Vec<_> = foldable.units.iter().map(|unit| self.size(unit, true)).collect();
        let size: usize = sizes.iter().sum();
        let count_within = |room: usize| {
            let mut used = 0;
            for (count, size) in sizes.iter().enumerate() {
                used += size;
                if used > room {
                    return count;
                }
            }
            sizes.len()
        };
        let fitting = count_within(size.saturating_sub(self.total - self.budget));
        match foldable.list {
            _ if fitting * 5 > sizes.len() * 4 => fitting,
            Some(_) if sizes.len() > 60 => 5,
            Some(_) => (sizes.len() / 2).min(10),
            None => count_within((size * 2 / 3).min(self.budget / 2)),
        }
    }

    fn hide(&mut self, at: usize, fold: Fold, even_pinned: bool) {
        if self.folds[at] == Fold::Shown && self.sizes[at] > 0 && (even_pinned || !self.pinned[at]) {
            self.folds[at] = fold;
            self.total -= self.sizes[at];
        }
    }

    fn drop_from_the_middle(&mut self) {
        for even_pinned in [false, true] {
            let mut shown: Vec<_> = (0..self.sizes.len()).filter(|&at| self.folds[at] == Fold::Shown).collect();
            let pivot = shown.get(shown.len() * 2 / 3).copied().unwrap_or_default();
            shown.sort_by_key(|&at| if at < pivot { pivot - at } else { (at - pivot) * 2 });
            for at in shown {
                if self.total > self.budget {
                    self.hide(at, Fold::LeftOut, even_pinned);
                }
            }
        }
    }
}

fn lists(view: &View, sizes: &[usize]) -> Vec<Foldable> {
    let size = |lines: &Range<usize>| sizes[lines.clone()].iter().sum::<usize>();
    let holds_records = |group: &Group, items: &[Range<usize>]| {
        let lines = &view.lines[group.lines.clone()];
        let total = size(&group.lines);
        let has_chapters = total > items.len() * MAX_RECORD_SIZE && lines.iter().any(Line::is_heading);
        let unique_fields = lines.iter().flat_map(Line::controls).filter(|it| it.is_field() && !it.has_duplicate);
        let is_form = unique_fields.count() * 2 > items.len() && items.len() < MAX_FORM_ITEMS;
        !has_chapters && !is_form && items.iter().all(|item| size(item) * 2 < total)
    };
    let mut lists = Vec::new();
    for (index, group) in view.groups.iter().enumerate() {
        let units: Vec<_> = group.item_ranges().filter(|item| size(item) > 0).collect();
        if units.len() >= MIN_LIST_ITEMS && holds_records(group, &units) {
            lists.push(Foldable { units, list: Some(index), min_units: 3 });
        }
    }
    lists
}

/// The lines of the main content and of each boilerplate region; and the headings of the main content.
fn prose_and_outline(view: &View, sizes: &[usize]) -> (Vec<Foldable>, Foldable) {
    const MAIN: usize = 0;
    let mut region_of = vec![MAIN; sizes.len()];
    let mut regions = vec![Vec::new()];
    for group in view.groups.iter().filter(|group| group.is_boilerplate()) {
        region_of[group.lines.clone()].fill(regions.len());
        regions.push(Vec::new());
    }
    let mut outline = Vec::new();
    for (at, line) in view.lines.iter().enumerate().filter(|&(at, _)| sizes[at] > 0) {
        let has_unique_control =
            line.kind != Kind::Row && line.controls().any(|it| it.role != Role::Link && !it.has_duplicate);
        match line.kind {
            Kind::Heading(level) if region_of[at] == MAIN => outline.push((level, at)),
            _ if has_unique_control => {}
            _ => regions[region_of[at]].push(at),
        }
    }
    outline.sort_unstable();
    let foldable =
        |lines: Vec<usize>| Foldable { units: lines.iter().map(|&at| at..at + 1).collect(), list: None, min_units: 4 };
    (regions.into_iter().map(foldable).collect(), foldable(outline.into_iter().map(|(_, at)| at).collect()))
}

/// For each line, whether it stays until nothing else is left to drop.
fn pinned(view: &View) -> Vec<bool> {
    static PAGER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)^\W*(next|prev(ious)?|older|newer|(load|show|see) (more|all|older))( page| \w+s)?\W*$|^[«»‹›]$",
        )
        .expect("the pattern is valid")
    });
    let is_important =
        |line: &Line| line.is_message() || line.kind == Kind::Heading(1) || line.controls().any(|it| it.focused);
    let mut pinned: Vec<_> = view.lines.iter().map(is_important).collect();

    let is_pager = |line: &Line| line.kind != Kind::Row && line.controls().any(|control| PAGER.is_match(&control.name));
    let pagers: Vec<_> = (0..pinned.len()).filter(|&at| is_pager(&view.lines[at])).collect();
    let kept_pagers = if pagers.len() > MAX_PAGERS { 1 } else { MAX_PAGERS };
    for &at in pagers.iter().rev().take(kept_pagers) {
        pinned[at] = true;
    }

    for dialog in view.groups.iter().filter(|group| group.is_dialog()) {
        for at in dialog.lines.clone() {
            pinned[at] |= at - dialog.lines.start < DIALOG_HEAD_LINES || dialog.lines.end - at <= DIALOG_TAIL_LINES;
        }
    }

    let mut ends = vec![view.lines.len()];
    if let Some(footer) = view.groups.iter().rfind(|group| group.role == Role::ContentInfo) {
        ends.push(footer.lines.start);
    }
    for at in ends.into_iter().flat_map(|end| end.saturating_sub(TAIL_LINES)..end) {
        let is_item = view.groups_around(at).any(|group| group.items.len() >= MIN_LIST_ITEMS);
        pinned[at] |= !is_item && view.lines[at].plain().len() < MAX_TAIL_LINE_LENGTH;
    }
    pinned
}
