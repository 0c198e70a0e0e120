//! Reads a table whose cells are parted by white space alone, or by horizontal rules.

use std::ops::Range;

use hayro::kurbo::Rect;

use super::grid::Table;
use super::prose;
use super::words::{self, Row, Word};

/// The rows of `beside`, which lie along a gutter at `x`, that make up its first table. Never empty.
pub(super) fn extent(rows: &[Row], beside: Range<usize>, x: f64) -> Range<usize> {
    let is_paired = |index: &usize| rows[*index].left() < x && rows[*index].right() > x;
    let Some(start) = beside.clone().find(is_paired) else { return beside };
    let (mut end, mut widest_pitch) = (start + 1, 0.0_f64);
    for index in start + 1..beside.end {
        let (row, last) = (&rows[index], &rows[index - 1]);
        let pitch = row.baseline - last.baseline;
        let is_far = pitch > 4.0 * row.size || (index > start + 2 && pitch > (1.8 * widest_pitch).max(2.5 * row.size));
        let is_title = row.phrases().count() == 1 && row.size > 1.1 * last.size;
        if is_far || is_title {
            break;
        }
        widest_pitch = widest_pitch.max(pitch);
        let is_wrapped_cell = end == index && pitch < 1.4 * row.size && row.left() > rows[start].left() + row.size;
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
    let paired = rows.iter().filter(|row| row.phrases().count() > 1).count();
    let is_formula =
        all().any(|word| word.text.contains(['∑', '∏', '∫'])) || rows.iter().any(|row| row.words[0].text == "=");
    if paired < 2 || is_formula || prose::is_code(all()) || all().any(|word| word.table.is_some()) {
        return None;
    }
    let borders = borders(rows);
    if borders.is_empty() {
        return None;
    }
    let mut table: Vec<Vec<Vec<Word>>> = Vec::new();
    let ruled: Vec<bool> = rows.windows(2).map(|pair| is_ruled(&pair[0], &pair[1], rules)).collect();
    let rules_every_row = ruled.iter().filter(|ruled| **ruled).count() * 3 > paired.max(3);
    let widest_pitch = rows.windows(2).map(|pair| pair[1].baseline - pair[0].baseline).fold(0.0, f64::max);
    for (index, row) in rows.iter().enumerate() {
        let mut cells = vec![Vec::new(); borders.len() + 1];
        for phrase in row.phrases() {
            // A cell that spans columns is filed under the first.
            cells[borders.partition_point(|border| *border < phrase[0].left + 0.5 * row.size)]
                .extend_from_slice(phrase);
        }
        let continues = index > 0 && !ruled[index - 1] && {
            let pitch = row.baseline - rows[index - 1].baseline;
            let is_partial = cells.iter().any(Vec::is_empty);
            let carries_on =
                cells.iter().filter_map(|cell| cell.first()).all(|word| word.text.starts_with(char::is_lowercase));
            let is_closer = pitch < 1.5 * row.size && pitch < 0.85 * widest_pitch;
            let is_lone = cells[0].is_empty() && row.phrases().count() == 1;
            let completes = table.last().is_some_and(|last: &Vec<Vec<Word>>| last[0].is_empty() && index == 1)
                && rows[0].phrases().count() == 1;
            completes
                || pitch < 0.9 * row.size
                || is_partial && (rules_every_row || pitch < 1.5 * row.size && carries_on || is_closer && is_lone)
        };
        match table.last_mut() {
            Some(last) if continues => last.iter_mut().zip(cells).for_each(|(cell, more)| cell.extend(more)),
            _ => table.push(cells),
        }
    }
    (table.len() >= 2).then(|| table.into_iter().map(|row| row.into_iter().map(words::flowing).collect()).collect())
}

fn is_ruled(above: &Row, below: &Row, rules: &[Rect]) -> bool {
    let start = above.left().min(below.left());
    let between = above.baseline + 0.2 * above.size..below.baseline - 0.5 * below.size;
    rules.iter().any(|rule| between.contains(&rule.y0) && rule.x0 < start + 1.0 && rule.x1 > start + 1.0)
}

/// Where columns part: in white space that runs through all rows, but for a few whose cells span it.
fn borders(rows: &[Row]) -> Vec<f64> {
    let mut edges: Vec<(f64, i32)> = Vec::new();
    for phrase in rows.iter().flat_map(Row::phrases) {
        edges.extend([(phrase[0].left, 1), (phrase[phrase.len() - 1].right, -1)]);
    }
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let spanning = (rows.len() as i32 + 1) / 5;
    // Each stretch between two edges, with the number of rows that have text in it.
    let mut depth = 0;
    let stretches = edges.windows(2).map(|pair| {
        depth += pair[0].1;
        (pair[0].0, pair[1].0, depth)
    });
    let stretches: Vec<(f64, f64, i32)> = stretches.collect();
    let mut borders = Vec::new();
    for valley in stretches.split(|(_, _, depth)| *depth > spanning) {
        let is_inner = valley.first().is_some_and(|first| first.0 > edges[0].0)
            && valley.last().is_some_and(|last| last.1 < edges[edges.len() - 1].0);
        let clear = valley.iter().filter(|(from, to, depth)| *depth == 0 && to - from > 0.3 * rows[0].size);
        let before = borders.len();
        borders.extend(clear.map(|(_, to, _)| to - 0.1));
        if is_inner && borders.len() == before {
            borders.extend(valley.iter().min_by_key(|(_, _, depth)| *depth).map(|(from, _, _)| *from));
        }
    }
    borders
}
