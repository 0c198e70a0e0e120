//! Reads tables, whether rules, shading or white space divide their cells.
//!
//! [`frames`] and [`unruled_extent`] find the rows of text that may be a table. [`read`] cuts those into [`lines`] of
//! pieces, finds their [`columns`], makes cells of the [`header`] and the [`body`], and [`checks`] the result.

mod body;
mod charts;
mod checks;
mod columns;
mod frames;
mod header;
mod lines;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::checks::Candidate;
use self::columns::Columns;
pub(super) use self::frames::take_tables;
use self::lines::{Line, Piece};
use super::rules::Rules;
use super::words::{self, Row};
use crate::grid::{Cell, Grid, starts_note};

/// A finer mesh than this is graph paper or a map.
const MAX_PLACES: usize = 20_000;
/// A row that is further from a table than this many ems is no part of it.
const MAX_ROW_SPACING: f64 = 2.8;
/// Along a gutter, a table ends at a blank of this many ems, or at one this many times its widest so far.
const MAX_BLANK: f64 = 4.0;
const BLANK_RATIO: f64 = 1.8;
/// A line that is this many times larger than the one before is a title.
const TITLE_SCALE: f64 = 1.1;
/// How much smaller and larger than a table's text its other rows may be, and how many ems wider on each side.
const SIZE_RATIOS: Range<f64> = 0.85..1.25;
const MAX_OVERHANG: f64 = 5.0;
/// Lines that are closer than this many ems are beside each other, in cells of different heights.
const OVERLAP: f64 = 1.0;
/// The lines of one cell are at most this many ems apart.
const MAX_LEADING: f64 = 1.5;
/// A row is a table's last if so many lines after it have no cells.
const ROWS_AFTER_LAST: usize = 4;
const CAPTION_WORDS: [&str; 12] = [
    "table", "tab.", "tableau", "tabelle", "tabla", "tabella", "tabel", "cuadro", "exhibit", "figure", "fig.", "chart",
];

#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    pub grid: Grid,
    /// How far each column's text reaches to the left and the right.
    pub columns: Vec<(f64, f64)>,
}

/// A cell in the making.
struct Draft<'a> {
    rows: Range<usize>,
    columns: Range<usize>,
    pieces: Vec<&'a Piece>,
}

/// The table that `rows` make, unless they are something else. `is_framed` says that rules enclose them.
pub(super) fn read(rows: &[Row], rules: &Rules, is_framed: bool) -> Option<Table> {
    let mut lines = lines::read(rows, rules);
    if lines.len() < 2 || rows.iter().flat_map(|row| &row.words).any(|word| word.table.is_some()) {
        return None;
    }
    let columns = Columns::find(&lines, rules);
    if columns.count() < 2 || columns.count() * lines.len() > MAX_PLACES {
        return None;
    }
    for line in &mut lines {
        columns.assign(line);
    }
    let length = header::length(&lines, &columns);
    for (index, line) in lines.iter_mut().enumerate() {
        columns.fill_boxes(line, rules, index < length);
    }
    header::widen_groups(&mut lines[..=length], &columns);
    // A first line that nothing closes may be the start of a row like any other.
    let length = if length == 1 && lines[1].rules_above.is_empty() && lines[0].stub().is_some() { 0 } else { length };
    let mut drafts = header::cells(&lines[..length], &columns);
    let height = |drafts: &[Draft]| drafts.iter().map(|draft| draft.rows.end).max().unwrap_or(0);
    drafts.extend(body::cells(&lines[length..], &columns, height(&drafts)));
    let mut grid = Grid::new(height(&drafts), columns.count());
    for Draft { rows, columns, pieces } in drafts {
        let text = words::to_text(pieces.iter().flat_map(|piece| piece.words.clone()).collect());
        grid.place(rows, columns, Cell { text, html: None, bold: pieces.iter().all(|piece| piece.is_bold()) });
    }
    let is_used = |column: &usize| (0..grid.rows.len()).any(|row| grid.starting_at(row, *column).is_some());
    let extents = (0..columns.count()).filter(is_used).map(|column| columns.extents[column]).collect();
    grid.compact();
    let candidate = Candidate { grid: &grid, lines: &lines, columns: &columns, rules, is_framed };
    if candidate.is_table() && !charts::is_chart(&candidate) { Some(Table { grid, columns: extents }) } else { None }
}

fn is_ruled_above(line: &Line, column: usize, columns: &Columns) -> bool {
    let middle = columns.middle(column..column + 1);
    line.rules_above.iter().any(|rule| (rule.from..=rule.to).contains(&middle))
}

/// Whether `row` starts as "Table 3" or "Figure A.1" does.
pub(super) fn is_caption(row: &Row) -> bool {
    starts_caption(&words::line(&row.words[..row.words.len().min(2)]))
}

pub(super) fn starts_caption(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let is_named = words.next().is_some_and(|first| CAPTION_WORDS.iter().any(|word| first.eq_ignore_ascii_case(word)));
    is_named && words.next().is_some_and(|number| number.contains(char::is_numeric) || number.ends_with(['.', ':']))
}

/// The rows of `beside`, which lie along a gutter at `x`, that make up its first table. Never empty.
pub(super) fn unruled_extent(rows: &[Row], beside: Range<usize>, x: f64) -> Range<usize> {
    let crosses_gutter =
        |index: &usize| rows[*index].left() < x && rows[*index].right() > x && !is_caption(&rows[*index]);
    let Some(start) = beside.clone().find(crosses_gutter) else { return beside };
    let mut end = start + 1;
    let mut max_spacing = 0.0_f64;
    for index in start + 1..beside.end {
        let (row, last) = (&rows[index], &rows[index - 1]);
        let spacing = row.baseline - last.baseline;
        let is_far = spacing > MAX_BLANK * row.size
            || (index > start + 2 && spacing > (BLANK_RATIO * max_spacing).max(MAX_ROW_SPACING * row.size));
        let is_title = row.phrases().count() == 1 && row.size > TITLE_SCALE * last.size;
        if is_far || is_title || is_caption(row) || starts_note(&row.words[0].text) {
            break;
        }
        max_spacing = max_spacing.max(spacing);
        if row.phrases().count() > 1 {
            end = index + 1;
        }
    }
    start..end
}

/// Widens `span`, at most to `around`, by the rows above and below it that keep to its columns.
pub(super) fn grow(rows: &[Row], span: Range<usize>, around: Range<usize>, rules: &Rules) -> Range<usize> {
    if span.len() < 2 {
        return span;
    }
    let columns = Columns::find(&lines::read(&rows[span.clone()], rules), rules);
    if columns.count() < 2 {
        return span;
    }
    let size = words::median_size(rows[span.clone()].iter().flat_map(|row| &row.words));
    let (left, right) = (columns.extents[0].0, columns.extents[columns.count() - 1].1);
    // The columns of each piece of a row, unless the row cannot be a part of the table.
    let places = |row: &Row| -> Option<Vec<Range<usize>>> {
        let is_foreign =
            is_caption(row) || starts_note(&row.words[0].text) || row.words.iter().any(|word| word.table.is_some());
        let is_within = row.right() > left
            && row.left() < right
            && row.left() > left - MAX_OVERHANG * size
            && row.right() < right + MAX_OVERHANG * size;
        if is_foreign || !is_within || !SIZE_RATIOS.contains(&(row.size / size)) {
            return None;
        }
        let line = lines::read(std::slice::from_ref(row), rules).pop();
        Some(line.iter().flat_map(|line| &line.pieces).map(|piece| columns.covered(piece.left, piece.right)).collect())
    };
    let fills = |places: &[Range<usize>]| {
        let is_apart = places.windows(2).all(|pair| pair[0].end <= pair[1].start);
        places.len() >= (columns.count() / 2).max(2) && is_apart && places.iter().all(|place| place.len() == 1)
    };
    let spacing = |index: usize| (rows[index].baseline - rows[index - 1].baseline) / size;
    let rules_above = |index: usize| rules.horizontal_in(rows[index - 1].middle(), rows[index].middle());
    let Range { mut start, mut end } = span;
    for index in (around.start..start).rev() {
        let Some(places) = places(&rows[index]).filter(|_| spacing(index + 1) < MAX_ROW_SPACING) else { break };
        let is_closed = rules_above(index + 1).iter().any(|rule| rule.from < left + size && rule.to > right - size);
        let is_over_figures = places.iter().all(|place| place.start > 0);
        let has_own_rule = !is_closed && rules_above(index + 1).iter().any(|rule| rule.spans(rows[index].left()));
        let is_next = index + 1 == start;
        let fits = places.iter().all(|place| place.len() == 1);
        let is_wrapped = is_next && fits && !is_closed && spacing(index + 1) < MAX_LEADING;
        let overlaps = is_wrapped && spacing(index + 1) < OVERLAP;
        let names_groups = is_over_figures && (places.len() > 1 || has_own_rule || is_wrapped);
        if places.is_empty()
            || overlaps
            || names_groups
            || (fills(&places) && (is_next || spacing(index + 1) < MAX_LEADING))
        {
            start = index;
        } else if !(is_next && fits) {
            // Only one line is passed over: the end of a row's name, or a name that is centred in the header.
            break;
        }
    }
    for (index, row) in rows.iter().enumerate().take(around.end).skip(span.end) {
        let Some(places) = places(row).filter(|_| spacing(index) < MAX_ROW_SPACING) else { break };
        if places.iter().any(|place| place.len() > 1) {
            break;
        }
        let is_rest = |place: &Range<usize>| place.start > 0 || row.words[0].text.starts_with(char::is_lowercase);
        let is_wrapped = index == end
            && spacing(index) < MAX_LEADING
            && rules_above(index).is_empty()
            && (spacing(index) < OVERLAP || places.iter().all(is_rest));
        if fills(&places) || is_wrapped {
            end = index + 1;
        }
    }
    start..end
}

/// The one row at the top of `rows` that keeps to `columns`, and how many rows of text it is. A table that a page
/// break has cut may leave so little on its last page.
pub(super) fn last_row(rows: &[Row], columns: &[(f64, f64)], rules: &Rules) -> Option<(Table, usize)> {
    let is_near = |last: &Row, row: &Row, ems: f64| row.baseline - last.baseline < ems * row.size;
    let group = rows.chunk_by(|last, row| is_near(last, row, MAX_LEADING)).next()?;
    let (layout, lines) = (Columns::between(columns), lines::read(group, rules));
    let places =
        |line: &Line| line.pieces.iter().map(|piece| layout.covered(piece.left, piece.right)).collect::<Vec<_>>();
    let fits = |line: &&Line| {
        places(line).iter().all(|place| place.len() == 1) && places(line).is_sorted_by(|a, b| a.start < b.start)
    };
    let lines: Vec<&Line> = lines.iter().take_while(fits).collect();
    let is_full = |line: &&&Line| line.pieces.len() > 1 && !line.pieces.iter().all(Piece::starts_lower);
    let mut after = rows[lines.len().max(1) - 1..]
        .windows(2)
        .take(ROWS_AFTER_LAST)
        .take_while(|pair| is_near(&pair[0], &pair[1], MAX_BLANK));
    if lines.iter().filter(is_full).count() != 1
        || is_caption(&rows[0])
        || after.any(|pair| pair[1].phrases().count() > 1)
    {
        return None;
    }
    let mut cells = vec![Vec::new(); columns.len()];
    for line in &lines {
        for (piece, place) in line.pieces.iter().zip(places(line)) {
            cells[place.start].extend(piece.words.clone());
        }
    }
    let mut grid = Grid::new(1, columns.len());
    for (column, words) in cells.into_iter().enumerate().filter(|(_, words)| !words.is_empty()) {
        grid.place(0..1, column..column + 1, Cell { text: words::to_text(words), ..Cell::default() });
    }
    let length = rows.partition_point(|row| row.baseline <= lines[lines.len() - 1].baseline);
    (grid.cells.len() * 2 >= columns.len()).then(|| (Table { grid, columns: columns.to_vec() }, length))
}
