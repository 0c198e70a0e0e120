//! Finds the lines that name a table's columns, and stacks them into cells.

use std::ops::Range;

use super::columns::{Border, Columns};
use super::lines::{Line, Piece};
use super::{Draft, MAX_LEADING, is_ruled_above};
use crate::text::rules::TOLERANCE;

/// The most lines of a header that a rule closes, and of one that none does.
const MAX_RULED_LINES: usize = 14;
const MAX_UNRULED_LINES: usize = 6;
/// More full lines than this above the first rule are rows of a table that has only words.
const MAX_FULL_LINES: usize = 2;

/// How many of the first lines are the header. At least one is taken for it.
pub(super) fn length(lines: &[Line], columns: &Columns) -> usize {
    let first_data = (1..lines.len()).find(|index| lines[*index].is_data()).unwrap_or(lines.len());
    ruled_length(lines, columns, first_data).unwrap_or_else(|| unruled_length(lines, first_data))
}

fn is_tight(lines: &[Line], index: usize) -> bool {
    lines[index].baseline - lines[index - 1].baseline < MAX_LEADING * lines[index].size
}

/// The header ends at the first rule across all columns, or else at the last across most.
fn ruled_length(lines: &[Line], columns: &Columns, first_data: usize) -> Option<usize> {
    let count = columns.count();
    let ruled = |index: usize| (0..count).filter(|column| is_ruled_above(&lines[index], *column, columns)).count();
    let is_boxed = columns.borders.iter().any(Border::is_mostly_ruled);
    // The last line of a header may look like data, as in "Income | $10,000".
    let may_be_header = first_data < lines.len()
        && (is_boxed || lines[0].stub().is_none())
        && (is_tight(lines, first_data) || (1..count).contains(&ruled(first_data)));
    let ends = 1..=(first_data + usize::from(may_be_header)).min(lines.len() - 1).min(MAX_RULED_LINES);
    if let Some(end) = ends.clone().find(|index| ruled(*index) == count) {
        let is_full = |line: &&Line| line.pieces.len() == count && !line.pieces[0].starts_lower();
        if is_boxed || lines[..end].iter().filter(is_full).count() <= MAX_FULL_LINES {
            return Some(end);
        }
    }
    let end = ends.rev().find(|index| *index <= MAX_UNRULED_LINES && ruled(*index) * 2 > count)?;
    // Otherwise the rule is under the names of groups, and those of the columns follow.
    let is_last =
        end == first_data || lines[end].pieces.len() == 1 || lines[..end].iter().any(|line| line.stub().is_some());
    is_last.then_some(end)
}

/// The header ends at the first row's name, or at the first line that differs from it in weight.
fn unruled_length(lines: &[Line], first_data: usize) -> usize {
    let is_bold = |line: &Line| line.pieces.iter().all(Piece::is_bold);
    let has_figures = first_data < lines.len() && first_data <= MAX_UNRULED_LINES;
    let goes_on = |index: &usize| {
        let (line, last) = (&lines[*index], &lines[index - 1]);
        let has_stub = lines[..*index].iter().any(|line| line.stub().is_some());
        if has_stub && line.pieces.len() == 1 && line.stub().is_some_and(|stub| !stub.starts_lower()) {
            // The heading of the first group of rows.
            return false;
        }
        let is_set_alike = line.stub().is_none() || is_bold(line) == is_bold(last);
        let names_more_columns = !has_stub && is_set_alike && last.pieces.len() < line.pieces.len();
        let is_bold_wrap = is_tight(lines, *index) && is_bold(line);
        let precedes_figures =
            has_figures && !line.has_values() && (line.stub().is_none() || !has_stub || is_bold_wrap);
        names_more_columns || precedes_figures || (is_bold_wrap && is_bold(last) && !lines.iter().all(is_bold))
    };
    let limit = if lines[0].is_data() { 1 } else { first_data.min(MAX_UNRULED_LINES).min(lines.len() - 1) };
    1 + (1..limit).take_while(goes_on).count()
}

/// Widens each name that stands over a group of columns to all of them. `lines` has the line under the header too.
pub(super) fn widen_groups(lines: &mut [Line], columns: &Columns) {
    for index in 0..lines.len().saturating_sub(1) {
        let (line, below) = lines[index..].split_first_mut().expect("the index is in range");
        if below.len() > 1 && share_columns(line, &below[..below.len() - 1], columns) {
            continue;
        }
        for at in 0..line.pieces.len() {
            let free = at.checked_sub(1).map_or(1, |before| line.pieces[before].columns.end)
                ..line.pieces.get(at + 1).map_or(columns.count(), |after| after.columns.start);
            let piece = &mut line.pieces[at];
            let is_free = |range: &Range<usize>| range.start >= free.start && range.end <= free.end;
            let holds = |range: &Range<usize>| range.start <= piece.columns.start && range.end >= piece.columns.end;
            // The lines of a neighbouring name may come between a group's name and its rule.
            let next = below
                .iter()
                .position(|line| line.pieces.iter().any(|name| piece.columns.contains(&name.columns.start)));
            let rules = below[..=next.unwrap_or(0)].iter().flat_map(|line| &line.rules_above);
            let mut underlined = rules.map(|rule| columns.covered(rule.from + TOLERANCE, rule.to - TOLERANCE));
            if let Some(range) = underlined.find(|range| is_free(range) && holds(range)) {
                if next.is_some_and(|next| next + 1 < below.len()) {
                    piece.columns = range;
                }
            } else if piece.columns.len() > 1 {
                // A name is centred over its group.
                let off_centre = |range: &Range<usize>| (columns.middle(range.clone()) - piece.middle()).abs();
                let wider = piece.columns.start.saturating_sub(1)..piece.columns.end + 1;
                if is_free(&wider) && off_centre(&wider) < off_centre(&piece.columns) {
                    piece.columns = wider;
                }
            }
        }
    }
}

/// Gives the names of `line` equal shares of the columns, if they stand over as many groups of the names `below`.
fn share_columns(line: &mut Line, below: &[Line], columns: &Columns) -> bool {
    let skipped = usize::from(line.stub().is_some());
    let (groups, count) = (line.pieces.len() - skipped, columns.count() - 1);
    let Some(names) = below.iter().find(|line| line.pieces.len() >= count) else { return false };
    let is_underlined = below.iter().any(|line| !line.rules_above.is_empty());
    if groups < 2 || count < 2 * groups || !count.is_multiple_of(groups) {
        return false;
    }
    let (names, size) = (&names.pieces[names.pieces.len() - count..], count / groups);
    let share = |index: usize| 1 + index * size..1 + (index + 1) * size;
    let is_aligned = |group: &Piece, name: &Piece| {
        [group.left - name.left, group.right - name.right, group.middle() - name.middle()]
            .iter()
            .any(|off| off.abs() < 1.0)
    };
    let groups = &mut line.pieces[skipped..];
    let is_within = groups
        .iter()
        .enumerate()
        .all(|(index, group)| share(index).contains(&group.columns.start) && group.columns.end <= share(index).end);
    let stands_between = groups.iter().all(|group| !names.iter().any(|name| is_aligned(group, name)));
    let repeats = (size..count).all(|index| names[index].text == names[index - size].text);
    if !is_within || !(stands_between || repeats || is_underlined) {
        return false;
    }
    for (index, group) in groups.iter_mut().enumerate() {
        group.columns = share(index);
    }
    true
}

/// The header's cells. Lines in the same columns are one cell unless a rule divides them.
pub(super) fn cells<'a>(lines: &'a [Line], columns: &Columns) -> Vec<Draft<'a>> {
    let mut drafts: Vec<Draft> = Vec::new();
    // For each column, its lowest cell so far, and whether a rule has come since.
    let mut lowest: Vec<(Option<usize>, bool)> = vec![(None, false); columns.count()];
    for line in lines {
        for (column, (_, is_closed)) in lowest.iter_mut().enumerate() {
            *is_closed |= is_ruled_above(line, column, columns);
        }
        for piece in &line.pieces {
            let range = piece.columns.clone();
            let goes_on = |above: &usize| {
                let draft = &drafts[*above];
                let is_alone =
                    line.pieces.iter().filter(|other| draft.columns.contains(&other.columns.start)).count() == 1;
                let is_centred =
                    draft.pieces.iter().all(|other| (other.middle() - piece.middle()).abs() < 0.5 * line.size);
                draft.columns == range || (is_alone && is_centred && (draft.columns.len() > 1) == (range.len() > 1))
            };
            let (above, is_closed) = lowest[range.start];
            if let Some(above) = above.filter(|_| !is_closed).filter(goes_on) {
                drafts[above].pieces.push(piece);
                continue;
            }
            let row = lowest[range.clone()]
                .iter()
                .filter_map(|(above, _)| Some(drafts[(*above)?].rows.end))
                .max()
                .unwrap_or(0);
            lowest[range.clone()].fill((Some(drafts.len()), false));
            drafts.push(Draft { rows: row..row + 1, columns: range, pieces: vec![piece] });
        }
    }
    // A name with none under it reaches down to the body.
    let height = drafts.iter().map(|draft| draft.rows.end).max().unwrap_or(0);
    for (index, draft) in drafts.iter_mut().enumerate() {
        if lowest[draft.columns.clone()].iter().all(|(lowest, _)| *lowest == Some(index)) {
            draft.rows.end = height;
        }
    }
    drafts
}
