//! Finding the text that identifies each control's row or card.
//!
//! It distinguishes controls that have the same name, and keeps a ref from following a recycled node to another record.

use std::cell::LazyCell;
use std::ops::Range;

use super::model::Counts;
use super::records::is_picture;
use super::{Control, Group, Kind, Line, View};
use crate::script::Role;

const MAX_SEARCHED_LINES: usize = 30;
pub(super) const MAX_LABEL_LENGTH: usize = 60;

impl View {
    /// Tells the controls of the `built` lines whether they have a duplicate, and what their row is. The lines that are
    /// `reused` from `last` know that already, unless the change has made one of their texts unique or no longer so.
    pub(super) fn label_rows(&mut self, last: &View, reused: &[Option<usize>], built: &[usize]) {
        let added: Vec<_> = built.iter().map(|&at| &self.lines[at]).collect();
        let mut counts = Counts::default();
        let mut affects_others = false;
        if built.len() < reused.len() {
            let dropped: Vec<_> = last.lines_not_among(reused).into_iter().map(|at| &last.lines[at]).collect();
            counts = last.basis.counts.clone();
            counts.remove(&dropped);
            counts.add(&added);
            affects_others =
                dropped.iter().chain(&added).any(|line| counts_otherwise(line, &last.basis.counts, &counts));
        } else {
            counts.add(&added);
        }
        self.basis.counts = counts;
        if affects_others {
            self.label_lines(&(0..self.lines.len()).collect::<Vec<_>>());
        } else {
            self.label_lines(built);
        }
    }

    fn label_lines(&mut self, lines: &[usize]) {
        let index = RowIndex::of(self, lines);
        let mut found = Vec::new();
        for &at in lines {
            for control in self.lines[at].controls() {
                let has_duplicate = index.counts.controls_like(control) > 1;
                let scopes = index.scopes(at, control, has_duplicate);
                let labelled = scopes.iter().find_map(|scope| Some((index.label_in(scope.clone(), control)?, scope)));
                let (label, row) = labelled.unwrap_or(("", &scopes[0]));
                let row = row.start as isize - at as isize..row.end as isize - at as isize;
                found.push((
                    has_duplicate,
                    index.counts.is_name(label),
                    label.chars().take(MAX_LABEL_LENGTH).collect(),
                    row,
                ));
            }
        }
        let mut found = found.into_iter();
        for &at in lines {
            for (control, (has_duplicate, is_weak, label, row)) in self.lines[at].controls_mut().zip(&mut found) {
                control.has_duplicate = has_duplicate;
                control.has_weak_label = is_weak;
                control.row_label = label;
                control.row = row;
            }
        }
    }
}

/// Whether a line has a text or a control that both views have, and that is unique in only one of them.
fn counts_otherwise(line: &Line, before: &Counts, after: &Counts) -> bool {
    let has_crossed = |before: i32, after: i32| before.min(after) == 1 && before != after;
    let text_differs = |text: &str| {
        let (old, new) = (before.lines_with(text), after.lines_with(text));
        has_crossed(old, new) || (old.min(new) > 0 && before.is_name(text) != after.is_name(text))
    };
    line.segments().any(text_differs)
        || line.controls().any(|it| has_crossed(before.controls_like(it), after.controls_like(it)))
}

struct RowIndex<'a> {
    lines: &'a [Line],
    counts: &'a Counts,
    /// For each line that is to be labelled, the list items that hold it, outermost first.
    items_around: Vec<Option<Vec<Range<usize>>>>,
}

impl<'a> RowIndex<'a> {
    fn of(view: &'a View, labelled: &[usize]) -> Self {
        let mut items_around = vec![None; view.lines.len()];
        labelled.iter().for_each(|&at| items_around[at] = Some(Vec::new()));
        for item in view.groups.iter().flat_map(Group::item_ranges).filter(|item| item.len() <= Group::MAX_ITEM_LINES) {
            for items in items_around[item.clone()].iter_mut().flatten() {
                items.push(item.clone());
            }
        }
        Self { lines: &view.lines, counts: &view.basis.counts, items_around }
    }

    /// The lines in which to look for the label of a control in line `at`, nearest first.
    fn scopes(&self, at: usize, control: &Control, has_duplicate: bool) -> Vec<Range<usize>> {
        let mut items = self.items_around[at].iter().flatten().rev().cloned();
        let mut scopes = Vec::new();
        let is_row = matches!(self.lines[at].kind, Kind::Row | Kind::Item);
        if is_row {
            scopes.push(at..at + 1);
        }
        if let Some(innermost) = items.next() {
            scopes.push(innermost);
        }
        scopes.push(at..at + 1);
        if has_duplicate {
            scopes.extend(items);
            // A line with the same control is another record, and what stands above a list is no part of an item.
            let is_related = |above: &Line| {
                (!is_row || above.kind == self.lines[at].kind) && !above.controls().any(|it| is_namesake(it, control))
            };
            if at > 0 && is_related(&self.lines[at - 1]) {
                scopes.push(at - 1..at + 1);
            }
        }
        scopes
    }

    /// The best segment in `scope` that no other line of the page has.
    fn label_in(&self, scope: Range<usize>, control: &Control) -> Option<&'a str> {
        let lines = &self.lines[scope];
        let lines = &lines[..lines.len().min(MAX_SEARCHED_LINES)];
        let is_unique =
            |segment: &&str| *segment != control.name && self.counts.lines_with(segment) == 1 && !is_counter(segment);
        let unique = || lines.iter().flat_map(Line::segments).filter(is_unique);

        // The names of a row's other buttons are unique only for as long as it is the only row, so words come first.
        let is_words = |segment: &&str| {
            segment.contains(char::is_alphabetic) && !is_picture(segment) && !self.counts.is_name(segment)
        };
        if let Some(words) = unique().find(is_words) {
            return Some(words);
        }
        let has_duplicate_in_scope =
            LazyCell::new(|| lines.iter().flat_map(Line::controls).any(|other| is_namesake(other, control)));
        let may_identify = |segment: &&str| {
            if self.counts.is_name(segment) {
                !*has_duplicate_in_scope
            } else {
                // A number beside a slider is its value, and changes with it.
                control.role != Role::Slider
            }
        };
        unique().filter(may_identify).min_by_key(|segment| is_picture(segment))
    }
}

fn is_namesake(other: &Control, control: &Control) -> bool {
    other.role == control.role && other.name == control.name && other.node != control.node
}

/// A number in brackets, such as "(3)" or a notebook's "[7]:", counts something and identifies nothing.
fn is_counter(segment: &str) -> bool {
    segment.starts_with(['(', '[']) && !segment.contains(char::is_alphabetic)
}
