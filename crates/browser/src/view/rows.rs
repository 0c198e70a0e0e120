//! Finding the text that identifies each control's row or card.
//!
//! It distinguishes controls that have the same name, and keeps a ref from following a recycled node to another record.

use std::cell::LazyCell;
use std::ops::Range;

use super::records::is_picture;
use super::{Control, Group, Kind, Line, View};
use crate::script::Role;
use crate::util::{HashMap, HashSet};

/// A longer item of a list is a part of the page, and not a record.
const MAX_ITEM_LINES: usize = 60;
const MAX_SEARCHED_LINES: usize = 30;
pub(super) const MAX_LABEL_LENGTH: usize = 60;

impl View {
    /// Tells each control whether it has a duplicate, and what its row is.
    pub(super) fn label_rows(&mut self) {
        let index = RowIndex::of(self);
        let mut found = Vec::new();
        for (at, control) in self.controls_with_lines() {
            let has_duplicate = index.name_counts[&(&control.role, control.name.as_str())] > 1;
            let scopes = index.scopes(at, has_duplicate);
            let labelled = scopes.iter().find_map(|scope| Some((index.label_in(scope.clone(), control)?, scope)));
            let (label, row) = labelled.unwrap_or(("", &scopes[0]));
            let is_weak = index.control_names.contains(label);
            found.push((has_duplicate, is_weak, label.chars().take(MAX_LABEL_LENGTH).collect(), row.clone()));
        }
        for (control, (has_duplicate, is_weak, label, row)) in
            self.lines.iter_mut().flat_map(Line::controls_mut).zip(found)
        {
            control.has_duplicate = has_duplicate;
            control.has_weak_label = is_weak;
            control.row_label = label;
            control.row = row;
        }
    }
}

struct RowIndex<'a> {
    lines: &'a [Line],
    /// How many controls have each role and name.
    name_counts: HashMap<(&'a Role, &'a str), u32>,
    /// For each segment, the line that has it, or `None` if several do.
    segment_lines: HashMap<&'a str, Option<usize>>,
    /// The names of all controls but links.
    control_names: HashSet<&'a str>,
    /// For each line, the list items that hold it, outermost first.
    items_around: Vec<Vec<Range<usize>>>,
}

impl<'a> RowIndex<'a> {
    fn of(view: &'a View) -> Self {
        let mut name_counts = HashMap::default();
        let mut control_names = HashSet::default();
        for control in view.controls() {
            *name_counts.entry((&control.role, control.name.as_str())).or_default() += 1;
            if control.role != Role::Link {
                control_names.insert(control.name.as_str());
            }
        }
        let mut segment_lines = HashMap::default();
        segment_lines.reserve(view.lines.len() * 2);
        for (at, line) in view.lines.iter().enumerate() {
            for segment in line.segments() {
                // A clickable row has its cells twice, since they are also its name.
                let only_line = segment_lines.entry(segment).or_insert(Some(at));
                *only_line = only_line.filter(|&line| line == at);
            }
        }
        let mut items_around = vec![Vec::new(); view.lines.len()];
        for item in view.groups.iter().flat_map(Group::item_ranges).filter(|item| item.len() <= MAX_ITEM_LINES) {
            for line in item.clone() {
                items_around[line].push(item.clone());
            }
        }
        Self { lines: &view.lines, name_counts, segment_lines, control_names, items_around }
    }

    /// The lines in which to look for the label of a control in line `at`, nearest first.
    fn scopes(&self, at: usize, has_duplicate: bool) -> Vec<Range<usize>> {
        let mut items = self.items_around[at].iter().rev().cloned();
        let mut scopes = Vec::new();
        if matches!(self.lines[at].kind, Kind::Row | Kind::Item) {
            scopes.push(at..at + 1);
        }
        if let Some(innermost) = items.next() {
            scopes.push(innermost);
        }
        scopes.push(at..at + 1);
        if has_duplicate {
            scopes.extend(items);
            scopes.push(at.saturating_sub(1)..at);
        }
        scopes
    }

    /// The best segment in `scope` that no other line of the page has.
    fn label_in(&self, scope: Range<usize>, control: &Control) -> Option<&'a str> {
        let lines = &self.lines[scope];
        let lines = &lines[..lines.len().min(MAX_SEARCHED_LINES)];
        let is_unique =
            |segment: &&str| *segment != control.name && self.segment_lines[segment].is_some() && !is_counter(segment);
        let unique = || lines.iter().flat_map(Line::segments).filter(is_unique);

        // The names of a row's other buttons are unique only for as long as it is the only row, so words come first.
        let is_words = |segment: &&str| {
            segment.contains(char::is_alphabetic) && !is_picture(segment) && !self.control_names.contains(segment)
        };
        if let Some(words) = unique().find(is_words) {
            return Some(words);
        }
        let is_duplicate =
            |other: &Control| other.role == control.role && other.name == control.name && other.node != control.node;
        let has_duplicate_in_scope = LazyCell::new(|| lines.iter().flat_map(Line::controls).any(is_duplicate));
        let may_identify = |segment: &&str| {
            if self.control_names.contains(segment) {
                !*has_duplicate_in_scope
            } else {
                // A number beside a slider is its value, and changes with it.
                control.role != Role::Slider
            }
        };
        unique().filter(may_identify).min_by_key(|segment| is_picture(segment))
    }
}

/// A number in brackets, such as "(3)" or a notebook's "[7]:", counts something and identifies nothing.
fn is_counter(segment: &str) -> bool {
    segment.starts_with(['(', '[']) && !segment.contains(char::is_alphabetic)
}
