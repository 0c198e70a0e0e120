//! Repeated records, such as mails, cards and issues, each of which is written as one line whatever its markup.

use std::ops::Range;

use super::model::{Group, Kind, Line, View};
use crate::script::Role;
use crate::util::HashSet;

/// A longer item is an article or a part of the page. In bytes of plain text.
const MAX_RECORD_LENGTH: usize = 500;
/// What stands between the lines of a record, as between the cells of a row.
pub(super) const SEPARATOR: &str = " | ";

impl View {
    /// The lines of the record that a line is in, if that has several.
    pub(crate) fn record_around(&self, line: usize) -> Option<Range<usize>> {
        let records = self.index.records.get_or_init(|| self.find_records());
        let record = records.get(records.partition_point(|record| record.end <= line))?;
        record.contains(&line).then(|| record.clone())
    }

    /// Whether a line is written on the same line as the one before it.
    pub(super) fn continues_record(&self, line: usize) -> bool {
        self.record_around(line).is_some_and(|record| record.start < line)
    }

    /// In order. Of nested lists, the outermost that holds records counts.
    fn find_records(&self) -> Vec<Range<usize>> {
        let region_starts: Vec<_> =
            self.groups.iter().filter(|group| group.is_region()).map(|group| group.lines.start).collect();
        let holds_region = |item: &Range<usize>| {
            let next = region_starts.partition_point(|&start| start <= item.start);
            region_starts.get(next).is_some_and(|start| item.contains(start))
        };
        let mut is_taken = vec![false; self.lines.len()];
        let mut records = Vec::new();
        for list in self.groups.iter().filter(|group| self.is_list_of_records(group)) {
            let fits = |item: &Range<usize>| !holds_region(item) && fits_in_one_line(&self.lines[item.clone()]);
            let fitting: Vec<_> = list.item_ranges().filter(fits).collect();
            if fitting.len() * 3 < list.items.len() * 2 || !self.are_alike(&fitting) {
                continue;
            }
            for record in fitting {
                if record.len() > 1 && !is_taken[record.clone()].contains(&true) {
                    is_taken[record.clone()].fill(true);
                    records.push(record);
                }
            }
        }
        records.sort_by_key(|record| record.start);
        records
    }

    /// Two similar siblings may be just the layout, unless the page marks them as the items of a list.
    fn is_list_of_records(&self, group: &Group) -> bool {
        let is_marked =
            || group.items.iter().all(|&start| self.lines.get(start).is_some_and(|it| it.kind == Kind::Item));
        let holds_list =
            || self.groups_around(group.lines.start).any(|it| it.is_list() && it.lines.end < group.lines.end);
        group.is_list()
            && group.lines.len() > group.items.len()
            && (group.has_cards() || (is_marked() && !holds_list()))
    }

    /// Whether most items start with the same kind of line and control. The blocks of a page's layout do not.
    fn are_alike(&self, items: &[Range<usize>]) -> bool {
        let shape = |item: &Range<usize>| {
            let lines = &self.lines[item.clone()];
            (lines.iter().any(Line::is_heading), lines.iter().flat_map(Line::controls).next().map(|it| &it.role))
        };
        let like_neighbour = items.windows(2).filter(|pair| shape(&pair[0]) == shape(&pair[1])).count();
        like_neighbour * 3 >= items.len().saturating_sub(1) * 2
    }
}

fn fits_in_one_line(lines: &[Line]) -> bool {
    // A field that only one item has is a part of a form.
    let stands_alone = |line: &Line| {
        line.is_message() || line.kind == Kind::Code || line.controls().any(|it| it.is_field() && !it.has_duplicate)
    };
    let length = || lines.iter().flat_map(Line::segments).map(str::len).sum::<usize>();
    // What has the same button twice is a list of records, not one of them.
    let repeats_button = || {
        let mut names = HashSet::default();
        lines.iter().flat_map(Line::controls).any(|it| it.role == Role::Button && !names.insert(&it.name))
    };
    (1..=Group::MAX_CARD_LINES).contains(&lines.len())
        && !repeats_button()
        && !lines.iter().any(stands_alone)
        && length() <= MAX_RECORD_LENGTH
}

/// Whether a text stands for a picture: an image's description, or the initials in an avatar.
pub(super) fn is_picture(text: &str) -> bool {
    text.starts_with("(image: ") || (text.chars().count() <= 2 && text.chars().all(char::is_uppercase))
}
