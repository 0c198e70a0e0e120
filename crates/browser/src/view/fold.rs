//! Choosing which lines to leave out when a view is over its budget.
//!
//! Whatever takes the most room is shortened first, one step at a time: a run of rows or cards to its first items, a
//! menu to its first lines, prose to its opening with the headings left as an outline. Dialogs, messages, pagers, the
//! focused control and the last lines stay.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Group, Kind, Line, View};

/// Fewer like siblings than this are the page's layout, not a list.
const SHORTEST_RUN: usize = 6;
const TAIL_LINES: usize = 2;

/// What becomes of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Shown,
    /// Left out as an item of the run with this index in the view's groups.
    InRun(usize),
    LeftOut,
}

/// Something that can be shortened from its end.
struct Foldable {
    /// The lines that go together, most wanted first.
    units: Vec<Range<usize>>,
    /// The run, if it is one.
    run: Option<usize>,
    /// How many units stay until nothing else is left to fold.
    floor: usize,
}

struct Folding<'a> {
    /// The size of each line when shown; 0 for lines that are not wanted at all.
    sizes: &'a [usize],
    pinned: Vec<bool>,
    in_run: Vec<bool>,
    fates: Vec<Fate>,
    total: usize,
    budget: usize,
}

/// The fate of each line, such that those shown add up to at most `budget`.
pub(super) fn fold(view: &View, sizes: &[usize], budget: usize) -> Vec<Fate> {
    let (count, total) = (sizes.len(), sizes.iter().sum());
    if total <= budget {
        return vec![Fate::Shown; count];
    }
    let mut foldables = runs(view, sizes);
    let mut in_run = vec![false; count];
    foldables.iter().flat_map(|run| &run.units).for_each(|unit| in_run[unit.clone()].fill(true));
    foldables.extend(stretches(view, sizes));
    // What the window shows comes first. The outline, which is last, is in order of rank and stays so.
    for Foldable { units, .. } in foldables.iter_mut().rev().skip(1) {
        let above = units.partition_point(|unit| unit.end <= view.anchor);
        units.rotate_left(above);
    }
    let mut folding = Folding { sizes, pinned: pinned(view), in_run, fates: vec![Fate::Shown; count], total, budget };
    folding.shorten_largest(&mut foldables);
    foldables.iter_mut().for_each(|foldable| foldable.floor = 1);
    folding.shorten_largest(&mut foldables);
    folding.drop_from_the_middle();
    folding.fates
}

impl Folding<'_> {
    fn size(&self, lines: &Range<usize>, with_runs: bool) -> usize {
        let counts = |&at: &usize| self.fates[at] == Fate::Shown && !self.pinned[at] && (with_runs || !self.in_run[at]);
        lines.clone().filter(counts).map(|at| self.sizes[at]).sum()
    }

    /// A stretch of prose does not answer for the lists inside it: they fold by themselves.
    fn weight(&self, foldable: &Foldable) -> usize {
        foldable.units.iter().map(|unit| self.size(unit, foldable.run.is_some())).sum()
    }

    fn shorten_largest(&mut self, foldables: &mut [Foldable]) {
        let mut queue: BinaryHeap<_> = foldables.iter().map(|each| self.weight(each)).zip(0..).collect();
        while self.total > self.budget
            && let Some((queued, index)) = queue.pop()
        {
            let foldable = &mut foldables[index];
            if foldable.units.len() <= foldable.floor {
                continue;
            }
            if self.weight(foldable) == queued {
                let fate = foldable.run.map_or(Fate::LeftOut, Fate::InRun);
                let keep = self.next_length(foldable).clamp(foldable.floor, foldable.units.len() - 1);
                foldable.units.drain(keep..).flatten().for_each(|at| self.hide(at, fate, false));
            }
            queue.push((self.weight(foldable), index));
        }
    }

    /// As much as fits, if that is nearly all. Otherwise a sample, which says as much and costs less.
    fn next_length(&self, foldable: &Foldable) -> usize {
        let sizes: Vec<_> = foldable.units.iter().map(|unit| self.size(unit, true)).collect();
        let size: usize = sizes.iter().sum();
        let within = |room: usize| {
            let mut used = 0;
            sizes.iter().take_while(|&size| (used += size, used <= room).1).count()
        };
        let fitting = within(size.saturating_sub(self.total - self.budget));
        match foldable.run {
            _ if fitting * 5 > sizes.len() * 4 => fitting,
            Some(_) if sizes.len() > 60 => 5,
            Some(_) => (sizes.len() / 2).min(10),
            None => within((size * 2 / 3).min(self.budget / 2)),
        }
    }

    fn hide(&mut self, at: usize, fate: Fate, even_pinned: bool) {
        if self.fates[at] == Fate::Shown && self.sizes[at] > 0 && (even_pinned || !self.pinned[at]) {
            self.fates[at] = fate;
            self.total -= self.sizes[at];
        }
    }

    fn drop_from_the_middle(&mut self) {
        for even_pinned in [false, true] {
            let mut shown: Vec<_> = (0..self.sizes.len()).filter(|&at| self.fates[at] == Fate::Shown).collect();
            let pivot = shown.get(shown.len() * 2 / 3).copied().unwrap_or_default();
            shown.sort_by_key(|&at| if at < pivot { pivot - at } else { (at - pivot) * 2 });
            for at in shown {
                if self.total > self.budget {
                    self.hide(at, Fate::LeftOut, even_pinned);
                }
            }
        }
    }
}

fn runs(view: &View, sizes: &[usize]) -> Vec<Foldable> {
    let size = |lines: &Range<usize>| sizes[lines.clone()].iter().sum::<usize>();
    let is_list = |group: &Group, items: &[Range<usize>]| {
        let (lines, whole) = (&view.lines[group.lines.clone()], size(&group.lines));
        let chapters = whole > items.len() * 700 && lines.iter().any(|line| matches!(line.kind, Kind::Heading(_)));
        let own_fields = lines.iter().flat_map(Line::controls).filter(|c| c.is_field() && !c.twin).count();
        let form = own_fields * 2 > items.len() && items.len() < 40;
        items.len() >= SHORTEST_RUN && !chapters && !form && items.iter().all(|item| size(item) * 2 < whole)
    };
    let runs = view.groups.iter().enumerate().filter(|(_, group)| group.items.len() >= SHORTEST_RUN);
    runs.filter_map(|(index, group)| {
        let units: Vec<_> = group.item_ranges().filter(|item| size(item) > 0).collect();
        is_list(group, &units).then_some(Foldable { units, run: Some(index), floor: 3 })
    })
    .collect()
}

/// Each region's lines, the prose outside them, and the outline.
fn stretches(view: &View, sizes: &[usize]) -> Vec<Foldable> {
    let mut homes = vec![0; sizes.len()];
    let furniture = view.groups.iter().filter(|group| group.is_furniture());
    furniture.zip(1..).for_each(|(group, home)| homes[group.lines.clone()].fill(home));
    let mut stretches = vec![Vec::new(); homes.iter().max().map_or(1, |last| last + 1)];
    let mut outline = Vec::new();
    for (at, line) in view.lines.iter().enumerate().filter(|&(at, _)| sizes[at] > 0) {
        let own_control = line.kind != Kind::Row && line.controls().any(|c| c.role != "link" && !c.twin);
        match line.kind {
            Kind::Heading(rank) if homes[at] == 0 => outline.push((rank, at)),
            _ if own_control => {}
            _ => stretches[homes[at]].push(at),
        }
    }
    outline.sort_unstable();
    stretches.push(outline.into_iter().map(|(_, at)| at).collect());
    let foldable =
        |lines: Vec<usize>| Foldable { units: lines.iter().map(|&at| at..at + 1).collect(), run: None, floor: 4 };
    stretches.into_iter().map(foldable).collect()
}

fn pinned(view: &View) -> Vec<bool> {
    static PAGER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)^\W*(next|prev(ious)?|older|newer|(load|show|see) (more|all|older))( page| \w+s)?\W*$|^[«»‹›]$",
        )
        .expect("the pattern is valid")
    });
    let pages = |line: &Line| line.kind != Kind::Row && line.controls().any(|control| PAGER.is_match(&control.name));
    let mut pinned: Vec<_> = view
        .lines
        .iter()
        .map(|line| {
            matches!(line.kind, Kind::Alert | Kind::Status | Kind::Heading(1)) || line.controls().any(|c| c.focused)
        })
        .collect();
    // A "show more" on every card is no pager.
    let pagers: Vec<_> = (0..pinned.len()).filter(|&at| pages(&view.lines[at])).collect();
    pagers.iter().rev().take(if pagers.len() > 6 { 1 } else { 6 }).for_each(|&at| pinned[at] = true);
    for dialog in view.groups.iter().filter(|group| group.is_dialog()) {
        let Range { start, end } = dialog.lines;
        dialog.lines.clone().filter(|at| at - start < 20 || end - at <= 5).for_each(|at| pinned[at] = true);
    }
    let footer = view.groups.iter().rfind(|group| group.role == "contentinfo").map(|group| group.lines.start);
    for end in footer.into_iter().chain([pinned.len()]) {
        let is_item = |at: usize| view.groups_around(at).any(|group| group.items.len() >= SHORTEST_RUN);
        let is_brief = |at: usize| view.lines[at].plain().len() < 300;
        (end.saturating_sub(TAIL_LINES)..end)
            .filter(|&at| is_brief(at) && !is_item(at))
            .for_each(|at| pinned[at] = true);
    }
    pinned
}
