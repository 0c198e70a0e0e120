//! Reads a table whose cells are separated by white space alone, or by horizontal rules.

use std::ops::Range;

use hayro::kurbo::Rect;

use super::grid::Table;
use super::prose;
use super::words::{self, Row, Word};

/// The rows of `beside`, which lie along a gutter at `x`, that make up its first table. Never empty.
pub(super) fn extent(rows: &[Row], beside: Range<usize>, x: f64) -> Range<usize> {
    let crosses_gutter = |index: &usize| rows[*index].left() < x && rows[*index].right() > x;
    let Some(start) = beside.clone().find(crosses_gutter) else { return beside };
    let mut end = start + 1;
    let mut max_spacing = 0.0_f64;
    for index in start + 1..beside.end {
        let (row, last) = (&rows[index], &rows[index - 1]);
        let spacing = row.baseline - last.baseline;
        let is_far =
            spacing > 4.0 * row.size || (index > start + 2 && spacing > (1.8 * max_spacing).max(2.5 * row.size));
        let is_title = row.phrases().count() == 1 && row.size > 1.1 * last.size;
        if is_far || is_title {
            break;
        }
        max_spacing = max_spacing.max(spacing);
        let is_wrapped_cell = end == index && spacing < 1.4 * row.size && row.left() > rows[start].left() + row.size;
        if row.phrases().count() > 1 || is_wrapped_cell {
            end = index + 1;
        }
    }
    // A cell that is centred in its row starts above its neighbours.
    let starts_cell = |index: &usize| {
        let is_aligned = rows[start].phrases().skip(1).any(|phrase| (phrase[0].left - rows[*index].left()).abs() < 1.0);
        is_aligned && rows[index + 1].baseline - rows[*index].baseline < 1.4 * rows[*index].size
    };
    (beside.start..start).rev().take_while(starts_cell).last().unwrap_or(start)..end
}

/// The cells of `rows`, unless they are too few to be a table, or are code or a formula.
pub(super) fn read(rows: &[Row], rules: &[Rect]) -> Option<Table> {
    let all = || rows.iter().flat_map(|row| &row.words);
    let multi_cell_rows = rows.iter().filter(|row| row.phrases().count() > 1).count();
    let is_formula =
        all().any(|word| word.text.contains(['∑', '∏', '∫'])) || rows.iter().any(|row| row.words[0].text == "=");
    if multi_cell_rows < 2 || is_formula || prose::is_code(all()) || all().any(|word| word.table.is_some()) {
        return None;
    }
    let column_edges = column_edges(rows);
    if column_edges.is_empty() {
        return None;
    }
    let mut table: Vec<Vec<Vec<Word>>> = Vec::new();
    let ruled: Vec<bool> = rows.windows(2).map(|pair| is_ruled(&pair[0], &pair[1], rules)).collect();
    let rules_every_row = ruled.iter().filter(|ruled| **ruled).count() * 3 > multi_cell_rows.max(3);
    let max_spacing = rows.windows(2).map(|pair| pair[1].baseline - pair[0].baseline).fold(0.0, f64::max);
    for (index, row) in rows.iter().enumerate() {
        let mut cells = vec![Vec::new(); column_edges.len() + 1];
        for phrase in row.phrases() {
            // A cell that spans columns belongs to the first.
            cells[column_edges.partition_point(|border| *border < phrase[0].left + 0.5 * row.size)]
                .extend_from_slice(phrase);
        }
        let continues = index > 0 && !ruled[index - 1] && {
            let spacing = row.baseline - rows[index - 1].baseline;
            let is_partial = cells.iter().any(Vec::is_empty);
            let continues_sentence =
                cells.iter().filter_map(|cell| cell.first()).all(|word| word.text.starts_with(char::is_lowercase));
            let is_closer = spacing < 1.5 * row.size && spacing < 0.85 * max_spacing;
            let is_single_cell = cells[0].is_empty() && row.phrases().count() == 1;
            let completes_header = table.last().is_some_and(|last: &Vec<Vec<Word>>| last[0].is_empty() && index == 1)
                && rows[0].phrases().count() == 1;
            let overlaps_last = spacing < 0.9 * row.size;
            let is_wrapped_text = spacing < 1.5 * row.size && continues_sentence;
            let wraps_a_cell = is_partial && (rules_every_row || is_wrapped_text || (is_closer && is_single_cell));
            completes_header || overlaps_last || wraps_a_cell
        };
        match table.last_mut() {
            Some(last) if continues => {
                for (cell, more) in last.iter_mut().zip(cells) {
                    cell.extend(more);
                }
            }
            _ => table.push(cells),
        }
    }
    if table.len() < 2 {
        return None;
    }
    Some(table.into_iter().map(|row| row.into_iter().map(words::to_text).collect()).collect())
}

fn is_ruled(above: &Row, below: &Row, rules: &[Rect]) -> bool {
    let start = above.left().min(below.left());
    let between = above.baseline + 0.2 * above.size..below.baseline - 0.5 * below.size;
    rules.iter().any(|rule| between.contains(&rule.y0) && rule.x0 < start + 1.0 && rule.x1 > start + 1.0)
}

/// The edges between columns: white space that runs through all rows, but for a few whose cells span it.
fn column_edges(rows: &[Row]) -> Vec<f64> {
    let mut edges: Vec<(f64, i32)> = Vec::new();
    for phrase in rows.iter().flat_map(Row::phrases) {
        edges.extend([(phrase[0].left, 1), (phrase[phrase.len() - 1].right, -1)]);
    }
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let max_spanning_rows = (rows.len() as i32 + 1) / 5;
    // Each interval between two edges, with the number of rows that have text in it.
    let mut covering_rows = 0;
    let mut intervals: Vec<(f64, f64, i32)> = Vec::new();
    for pair in edges.windows(2) {
        covering_rows += pair[0].1;
        intervals.push((pair[0].0, pair[1].0, covering_rows));
    }
    let mut column_edges = Vec::new();
    for gap in intervals.split(|(_, _, covering_rows)| *covering_rows > max_spanning_rows) {
        let is_inner = gap.first().is_some_and(|first| first.0 > edges[0].0)
            && gap.last().is_some_and(|last| last.1 < edges[edges.len() - 1].0);
        let clear =
            gap.iter().filter(|(from, to, covering_rows)| *covering_rows == 0 && to - from > 0.3 * rows[0].size);
        let before = column_edges.len();
        column_edges.extend(clear.map(|(_, to, _)| to - 0.1));
        if is_inner && column_edges.len() == before {
            column_edges
                .extend(gap.iter().min_by_key(|(_, _, covering_rows)| *covering_rows).map(|(from, _, _)| *from));
        }
    }
    column_edges
}
