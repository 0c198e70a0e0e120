//! Finds tables by their rules: horizontal and vertical lines that touch, with words in the cells between them.

use hayro::kurbo::Rect;

use super::words::{self, Word};

/// Lines this close, in points, touch or coincide.
const TOUCH: f64 = 3.0;
/// A box with more words than this frames a part of the page, and is no cell.
const MAX_CELL_WORDS: usize = 200;
/// A finer mesh than this is graph paper or a map.
const MAX_CELLS: usize = 20_000;

pub(super) type Table = Vec<Vec<String>>;

/// A line along one axis: where it lies on the other, and its two ends.
#[derive(Clone, Copy)]
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

impl Rule {
    fn reaches(&self, position: f64) -> bool {
        (self.from - TOUCH..=self.to + TOUCH).contains(&position)
    }
}

#[derive(Default)]
struct Grid {
    across: Vec<Rule>,
    down: Vec<Rule>,
}

/// Takes the words of each ruled table out of `words`, and leaves one word that holds the table's place.
pub(super) fn take_tables(words: &mut Vec<Word>, rules: &[Rect]) -> Vec<Table> {
    let mut tables = Vec::new();
    for grid in grids(rules) {
        let (xs, ys) = (edges(&grid.down, &grid.across), edges(&grid.across, &grid.down));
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
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules: Vec<Rule> = Vec::new();
    for line in pieces.chunk_by_mut(|a, b| b.at - a.at < 1.0) {
        line.sort_by(|a, b| a.from.total_cmp(&b.from));
        let start = rules.len();
        for piece in line {
            match rules[start..].last_mut() {
                Some(rule) if rule.reaches(piece.from) => rule.to = rule.to.max(piece.to),
                _ => rules.push(*piece),
            }
        }
    }
    rules.retain(|rule| rule.to - rule.from > 2.0 * TOUCH);
    rules
}

/// The sets of lines that touch each other.
fn grids(rules: &[Rect]) -> Vec<Grid> {
    let (across, down): (Vec<Rect>, Vec<Rect>) = rules.iter().partition(|rule| rule.width() > rule.height());
    let mut across = merged(across.iter().map(|rule| Rule { at: rule.y0, from: rule.x0, to: rule.x1 }).collect());
    let mut down = merged(down.iter().map(|rule| Rule { at: rule.x0, from: rule.y0, to: rule.y1 }).collect());
    let crossing = |rules: &mut Vec<Rule>, other: Rule| -> Vec<Rule> {
        rules.extract_if(.., |rule| rule.reaches(other.at) && other.reaches(rule.at)).collect()
    };
    let mut grids = Vec::new();
    while let Some(seed) = down.pop() {
        let mut grid = Grid { across: Vec::new(), down: vec![seed] };
        let mut followed = 0;
        while let Some(&rule) = grid.down.get(followed) {
            followed += 1;
            for found in crossing(&mut across, rule) {
                grid.down.extend(crossing(&mut down, found));
                grid.across.push(found);
            }
        }
        grids.push(grid);
    }
    grids
}

/// Where cells begin and end along one axis. The ends of the `crossing` rules stand in for a missing outer border.
fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f64> {
    let mut edges: Vec<f64> = rules.iter().map(|rule| rule.at).collect();
    edges.extend(crossing.iter().map(|rule| rule.from).reduce(f64::min));
    edges.extend(crossing.iter().map(|rule| rule.to).reduce(f64::max));
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, edge| *next - *edge < 1.5 * TOUCH);
    edges
}

impl Grid {
    /// The table that these words make, unless the lines are a chart's or a frame's.
    fn fill(&self, xs: &[f64], ys: &[f64], words: Vec<Word>) -> Option<Table> {
        let is_ruled = |rules: &[Rule], edge: f64, position: f64| {
            rules.iter().any(|rule| (rule.at - edge).abs() < 1.5 * TOUCH && rule.reaches(position))
        };
        let index = |edges: &[f64], position: f64| {
            edges.partition_point(|edge| *edge <= position).clamp(1, edges.len() - 1) - 1
        };
        let mut cells = vec![vec![Vec::new(); xs.len() - 1]; ys.len() - 1];
        for word in words {
            let (mut row, mut column) = (index(ys, word.middle().y), index(xs, word.middle().x));
            // A cell that spans several is filed under its first.
            while column > 0 && !is_ruled(&self.down, xs[column], ys[row].midpoint(ys[row + 1])) {
                column -= 1;
            }
            while row > 0 && !is_ruled(&self.across, ys[row], xs[column].midpoint(xs[column + 1])) {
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
                table.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        let paired_rows = table.iter().filter(|row| row.iter().filter(|cell| !cell.is_empty()).count() >= 2).count();
        (table.len() >= 2 && paired_rows * 3 >= table.len()).then_some(table)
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
    vec![boxes.into_iter().map(words::flowing).collect()]
}
