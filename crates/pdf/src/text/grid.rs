//! Finds tables by their rules: horizontal and vertical lines that touch, with words in the cells between them.

use hayro::kurbo::Rect;

use super::words::{self, Word};

/// Lines this close, in points, touch or coincide.
const TOLERANCE: f64 = 3.0;
/// A box with more words than this frames a part of the page, and is no cell.
const MAX_CELL_WORDS: usize = 200;
/// A finer mesh than this is graph paper or a map.
const MAX_CELLS: usize = 20_000;

pub(super) type Table = Vec<Vec<String>>;

/// A line along one axis: where it lies on the other, and its two ends.
#[derive(Clone, Copy)]
struct Rule {
    offset: f64,
    from: f64,
    to: f64,
}

impl Rule {
    fn spans(&self, position: f64) -> bool {
        (self.from - TOLERANCE..=self.to + TOLERANCE).contains(&position)
    }
}

#[derive(Default)]
struct Grid {
    horizontal: Vec<Rule>,
    vertical: Vec<Rule>,
}

/// Takes the words of each ruled table out of `words`, and leaves one word that holds the table's place.
pub(super) fn take_tables(words: &mut Vec<Word>, rules: &[Rect]) -> Vec<Table> {
    let mut tables = Vec::new();
    for grid in grids(rules) {
        let (xs, ys) = (edges(&grid.vertical, &grid.horizontal), edges(&grid.horizontal, &grid.vertical));
        if xs.len() < 3 || ys.len() < 3 || xs.len() * ys.len() > MAX_CELLS {
            continue;
        }
        let area = Rect::new(xs[0], ys[0], xs[xs.len() - 1], ys[ys.len() - 1]);
        let is_inside = |word: &Word| word.table.is_none() && area.contains(word.middle());
        let inside: Vec<Word> = words.iter().filter(|word| is_inside(word)).cloned().collect();
        let Some(first) = inside.first().cloned() else { continue };
        let Some(table) = grid.fill(&xs, &ys, inside) else { continue };
        words.retain(|word| !is_inside(word));
        let (baseline, table_index) = (area.y0 + first.size, Some(tables.len()));
        words.push(Word {
            left: area.x0,
            right: area.x1,
            baseline,
            table: table_index,
            monospaced: Some(false),
            ..first
        });
        tables.push(table);
    }
    tables
}

/// Joins the pieces in which lines are often drawn, a cell's side at a time.
fn merged(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.offset.total_cmp(&b.offset));
    let mut rules: Vec<Rule> = Vec::new();
    for line in pieces.chunk_by_mut(|a, b| b.offset - a.offset < 1.0) {
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        let start = rules.len();
        for piece in line {
            match rules[start..].last_mut() {
                Some(rule) if rule.spans(piece.from) => rule.to = rule.to.max(piece.to),
                _ => rules.push(*piece),
            }
        }
    }
    rules.retain(|rule| rule.to - rule.from > 2.0 * TOLERANCE);
    rules
}

/// The sets of lines that touch each other.
fn grids(rules: &[Rect]) -> Vec<Grid> {
    let (horizontal, vertical): (Vec<Rect>, Vec<Rect>) = rules.iter().partition(|rule| rule.width() > rule.height());
    let mut horizontal =
        merged(horizontal.iter().map(|rule| Rule { offset: rule.y0, from: rule.x0, to: rule.x1 }).collect());
    let mut vertical =
        merged(vertical.iter().map(|rule| Rule { offset: rule.x0, from: rule.y0, to: rule.y1 }).collect());
    let crossing = |rules: &mut Vec<Rule>, other: Rule| -> Vec<Rule> {
        rules.extract_if(.., |rule| rule.spans(other.offset) && other.spans(rule.offset)).collect()
    };
    let mut grids = Vec::new();
    while let Some(seed) = vertical.pop() {
        let mut grid = Grid { horizontal: Vec::new(), vertical: vec![seed] };
        let mut followed = 0;
        while let Some(&rule) = grid.vertical.get(followed) {
            followed += 1;
            for found in crossing(&mut horizontal, rule) {
                grid.vertical.extend(crossing(&mut vertical, found));
                grid.horizontal.push(found);
            }
        }
        grids.push(grid);
    }
    grids
}

/// Where cells begin and end along one axis. The ends of the `crossing` rules stand in for a missing outer border.
fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f64> {
    let mut edges: Vec<f64> = rules.iter().map(|rule| rule.offset).collect();
    edges.extend(crossing.iter().map(|rule| rule.from).reduce(f64::min));
    edges.extend(crossing.iter().map(|rule| rule.to).reduce(f64::max));
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, edge| *next - *edge < 1.5 * TOLERANCE);
    edges
}

impl Grid {
    /// The table that these words make, unless the lines are a chart's or a frame's.
    fn fill(&self, xs: &[f64], ys: &[f64], words: Vec<Word>) -> Option<Table> {
        let is_ruled = |rules: &[Rule], edge: f64, position: f64| {
            rules.iter().any(|rule| (rule.offset - edge).abs() < 1.5 * TOLERANCE && rule.spans(position))
        };
        let index = |edges: &[f64], position: f64| {
            edges.partition_point(|edge| *edge <= position).clamp(1, edges.len() - 1) - 1
        };
        let mut cells = vec![vec![Vec::new(); xs.len() - 1]; ys.len() - 1];
        for word in words {
            let (mut row, mut column) = (index(ys, word.middle().y), index(xs, word.middle().x));
            // A merged cell belongs to its first row and column.
            while column > 0 && !is_ruled(&self.vertical, xs[column], ys[row].midpoint(ys[row + 1])) {
                column -= 1;
            }
            while row > 0 && !is_ruled(&self.horizontal, ys[row], xs[column].midpoint(xs[column + 1])) {
                row -= 1;
            }
            cells[row][column].push(word);
        }
        if cells.iter().flatten().any(|cell| cell.len() > MAX_CELL_WORDS) {
            return None;
        }
        let has_few_rules = cells.len() <= 3;
        let mut table: Table = cells.into_iter().flat_map(|row| split_unruled(row, has_few_rules)).collect();
        table.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        for column in (0..xs.len() - 1).rev() {
            if table.iter().all(|row| row[column].is_empty()) {
                for row in &mut table {
                    row.remove(column);
                }
            }
        }
        // At least a third of the rows must have two cells with text.
        let multi_cell_rows =
            table.iter().filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() >= 2).count();
        if table.len() >= 2 && multi_cell_rows * 3 >= table.len() { Some(table) } else { None }
    }
}

/// A table ruled only under its header keeps all its rows in one row of boxes: each box has the same lines.
fn split_unruled(boxes: Vec<Vec<Word>>, has_few_rules: bool) -> Table {
    let lines: Vec<_> = boxes.iter().map(|words| words::rows(words.clone())).collect();
    let count = lines[0].len();
    let is_wrapped =
        |lines: &Vec<words::Row>| lines.iter().skip(1).any(|line| line.text().starts_with(char::is_lowercase));
    if has_few_rules && count > 1 && lines.iter().all(|cell| cell.len() == count) && !lines.iter().all(is_wrapped) {
        return (0..count).map(|line| lines.iter().map(|cell| cell[line].text()).collect()).collect();
    }
    vec![boxes.into_iter().map(words::to_text).collect()]
}
