//! Finds tables by their rules: a stack of horizontal rules of one length, with cells in the bands between them.

use std::ops::Range;

use hayro::kurbo::Rect;

use super::{Table, grow, is_caption};
use crate::text::rules::{Rule, Rules, TOLERANCE};
use crate::text::words::{self, Row, Word};

/// In points.
const MIN_WIDTH: f64 = 50.0;
/// How far, in points, the ends of two rules of one table may be apart.
const SAME_END: f64 = 8.0;
/// More stacks than this on a page are a drawing.
const MAX_STACKS: usize = 200;
/// A phrase from the left edge that is longer than this share of the table's width is a line of prose.
const PROSE_WIDTH: f64 = 0.7;
/// A blank of this many ems is no part of a table, unless rules run down beside it.
const MAX_BLANK: f64 = 4.5;
/// The most lines in a heading within a table, and in a table's header.
const MAX_LABEL_LINES: usize = 2;
const MAX_HEADER_LINES: usize = 12;
/// A phrase of this many letters may be a line of a column of prose.
const LONG_PHRASE: usize = 25;

/// Horizontal rules with the same ends.
struct Stack {
    left: f64,
    right: f64,
    offsets: Vec<f64>,
    /// The meshes of rules that are as wide.
    meshes: Vec<Rect>,
    /// The narrower meshes that may be tables of their own.
    inner_meshes: Vec<Rect>,
}

/// What lies between two rules of a stack.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Band {
    /// Text that vertical rules divide.
    Boxed,
    /// Text that white space divides.
    Spaced,
    /// A heading or nothing: a part of a table only between other parts.
    Label,
    /// Anything else.
    Outside,
}

/// Takes the words of each ruled table out of `page`, and leaves one word that holds the table's place.
pub(in crate::text) fn take_tables(page: &mut Vec<Row>, rules: &Rules) -> Vec<Table> {
    let stacks = stacks(rules);
    if stacks.is_empty() {
        return Vec::new();
    }
    let mut words: Vec<Word> = page.drain(..).flat_map(|row| row.words).collect();
    let mut tables = Vec::new();
    for mut stack in stacks {
        if let Some(left) = names_outside(&stack, &words) {
            if stack.meshes.is_empty() {
                continue;
            }
            stack.left = left;
        }
        let within = words.iter().filter(|word| word.right > stack.left + 1.0 && word.left < stack.right - 1.0);
        let rows = words::rows(within.cloned().collect());
        // The index of the first row under each rule.
        let starts: Vec<usize> = stack.offsets.iter().map(|y| rows.partition_point(|row| row.middle() < *y)).collect();
        let mut free_from = 0;
        for run in runs(&stack.bands(&rows, &starts, rules), &starts) {
            let around = starts[..run.start]
                .iter()
                .copied()
                .rfind(|start| *start < starts[run.start])
                .unwrap_or(0)
                .max(free_from)
                ..starts[run.end..].iter().copied().find(|start| *start > starts[run.end]).unwrap_or(rows.len());
            let span = starts[run.start].max(around.start)..starts[run.end];
            let mut border = rules.vertical_in(stack.left - SAME_END, stack.left + SAME_END).iter();
            let is_closed = run.len() > 2
                && border.any(|rule| rule.spans(stack.offsets[run.end - 2]) && rule.spans(stack.offsets[run.end]));
            let span = grow(&rows, span.clone(), around.start..if is_closed { span.end } else { around.end }, rules);
            let Some(table) = super::read(&rows[span.clone()], rules, true) else { continue };
            free_from = span.end;
            let mut taken: Vec<usize> =
                rows[span.clone()].iter().flat_map(|row| &row.words).map(|word| word.order).collect();
            taken.sort_unstable();
            words.retain(|word| taken.binary_search(&word.order).is_err());
            let first = rows[span.start].words[0].clone();
            words.push(Word {
                left: stack.left,
                right: stack.right,
                table: Some(tables.len()),
                monospaced: Some(false),
                ..first
            });
            tables.push(table);
        }
    }
    *page = words::rows(words);
    tables
}

/// The widest first, so that the rules within a table are not taken for a table of their own.
fn stacks(rules: &Rules) -> Vec<Stack> {
    let meshes = rules.meshes();
    // The ends of a mesh's rules stand in for a missing outer border.
    let borders =
        meshes.iter().flat_map(|mesh| [mesh.y0, mesh.y1].map(|offset| Rule { offset, from: mesh.x0, to: mesh.x1 }));
    let mut all: Vec<Rule> =
        rules.horizontal.iter().copied().chain(borders).filter(|rule| rule.length() > MIN_WIDTH).collect();
    all.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let mut stacks: Vec<Stack> = Vec::new();
    for Rule { offset, from, to } in all {
        let is_same = |stack: &Stack| (stack.left - from).abs() < SAME_END && (stack.right - to).abs() < SAME_END;
        match stacks.iter().position(is_same) {
            Some(index) => stacks[index].offsets.push(offset),
            None if stacks.len() < MAX_STACKS => stacks.push(Stack {
                left: from,
                right: to,
                offsets: vec![offset],
                meshes: Vec::new(),
                inner_meshes: Vec::new(),
            }),
            None => {}
        }
    }
    for stack in &mut stacks {
        stack.offsets.sort_by(f64::total_cmp);
        stack.offsets.dedup_by(|next, offset| *next - *offset < TOLERANCE);
        let is_own = |mesh: &&Rect| (mesh.x0 - stack.left).abs() < SAME_END && (mesh.x1 - stack.right).abs() < SAME_END;
        let is_inner = |mesh: &&Rect| {
            let is_divided = rules
                .vertical_in(mesh.x0 + SAME_END, mesh.x1 - SAME_END)
                .iter()
                .any(|rule| rule.spans(mesh.center().y));
            !is_own(mesh)
                && mesh.x0 > stack.left
                && mesh.x1 < stack.right
                && mesh.width() * 2.0 > stack.right - stack.left
                && is_divided
        };
        (stack.meshes, stack.inner_meshes) =
            (meshes.iter().filter(is_own).copied().collect(), meshes.iter().filter(is_inner).copied().collect());
    }
    // Two rules alone are as often those under a running head and over a page number.
    stacks.retain(|stack| stack.offsets.len() >= if stack.meshes.is_empty() { 3 } else { 2 });
    stacks
}

/// Where the names of the rows begin, if only the figures are ruled. Such names are drawn in turn with their rows.
fn names_outside(stack: &Stack, words: &[Word]) -> Option<f64> {
    let area = Rect::new(stack.left, stack.offsets[0], stack.right, stack.offsets[stack.offsets.len() - 1]);
    let inside: Vec<&Word> = words.iter().filter(|word| area.contains(word.middle())).collect();
    let drawn = inside.iter().map(|word| word.order).min()?..inside.iter().map(|word| word.order).max()?;
    let is_name = |word: &&Word| {
        word.right <= area.x0 && (area.y0..area.y1).contains(&word.baseline) && drawn.contains(&word.order)
    };
    let names = words::rows(words.iter().filter(is_name).cloned().collect());
    let rows = words::rows(inside.into_iter().cloned().collect());
    let is_level = |name: &&Row| {
        rows.iter().any(|row| {
            (row.baseline - name.baseline).abs() < 1.0
                && row.words[0].order == name.words[name.words.len() - 1].order + 1
        })
    };
    if names.iter().filter(is_level).count() * 2 < rows.len() {
        return None;
    }
    names.iter().map(Row::left).reduce(f64::min)
}

impl Stack {
    fn bands(&self, rows: &[Row], starts: &[usize], rules: &Rules) -> Vec<Band> {
        let mut bands: Vec<Band> = Vec::new();
        for index in 1..starts.len() {
            let (top, bottom) = (self.offsets[index - 1], self.offsets[index]);
            let rows = &rows[starts[index - 1]..starts[index]];
            let mesh = self.meshes.iter().find(|mesh| mesh.y0 < top + TOLERANCE && mesh.y1 > bottom - TOLERANCE);
            let mut inner = rules.vertical_in(self.left + SAME_END, self.right - SAME_END).iter();
            let is_divided = inner.any(|rule| rule.spans(bottom) && rule.from < top + (bottom - top) / 2.0);
            let holds_mesh =
                self.inner_meshes.iter().any(|inner| inner.y0 > top + TOLERANCE && inner.y1 < bottom - TOLERANCE);
            let ends_table = |edge: fn(&Rect) -> f64, y: f64| {
                let has_rows =
                    |mesh: &Rect| self.offsets.iter().any(|y| (mesh.y0 + TOLERANCE..mesh.y1 - TOLERANCE).contains(y));
                self.meshes.iter().any(|mesh| (edge(mesh) - y).abs() < TOLERANCE && has_rows(mesh))
            };
            let is_between_tables =
                !rows.is_empty() && ends_table(|mesh| mesh.y1, top) && ends_table(|mesh| mesh.y0, bottom);
            let band = match self.band(rows, top..bottom, is_divided, mesh.is_some()) {
                _ if holds_mesh || is_between_tables => Band::Outside,
                // Between two meshes it is the second one's title.
                Band::Label
                    if mesh.is_none() && bands.last() == Some(&Band::Boxed) && bottom - top > 2.0 * TOLERANCE =>
                {
                    Band::Outside
                }
                band => band,
            };
            bands.push(band);
        }
        bands
    }

    fn band(&self, rows: &[Row], height: Range<f64>, is_divided: bool, is_in_mesh: bool) -> Band {
        let Some(first) = rows.first() else {
            return if is_in_mesh || height.end - height.start < 4.0 * TOLERANCE { Band::Label } else { Band::Outside };
        };
        let has_table = rows.iter().flat_map(|row| &row.words).any(|word| word.table.is_some());
        if has_table || (is_prose_columns(rows) && (!is_divided || rows.len() > 2 * MAX_HEADER_LINES)) {
            return Band::Outside;
        }
        if is_divided {
            return Band::Boxed;
        }
        let sticks_out = |row: &Row| row.left() < self.left - row.size || row.right() > self.right + row.size;
        let heights: Vec<f64> =
            [height.start].into_iter().chain(rows.iter().map(Row::middle)).chain([height.end]).collect();
        let has_blank = heights.windows(2).any(|pair| pair[1] - pair[0] > MAX_BLANK * first.size);
        if has_blank || rows.iter().any(|row| is_caption(row) || sticks_out(row)) {
            return Band::Outside;
        }
        let width = self.right - self.left;
        let is_prose = |row: &&Row| {
            row.phrases().any(|phrase| {
                phrase[0].left < self.left + 0.1 * width
                    && phrase[phrase.len() - 1].right - phrase[0].left > PROSE_WIDTH * width
            })
        };
        let prose = rows.iter().filter(is_prose).count();
        let divided = rows.iter().filter(|row| row.phrases().count() > 1 && !is_prose(row)).count();
        let ends_in_prose = rows.len() > 1 && is_prose(&&rows[rows.len() - 1]);
        if divided > 0 && prose * 5 <= divided && !ends_in_prose {
            return Band::Spaced;
        }
        let is_tight = height.end - height.start < (rows.len() as f64 + 2.0) * 1.2 * first.size;
        if rows.len() <= MAX_LABEL_LINES && (is_in_mesh || (is_tight && prose == 0)) {
            Band::Label
        } else {
            Band::Outside
        }
    }
}

/// Whether `rows` are columns of running text: long lines side by side, of which many continue a sentence.
fn is_prose_columns(rows: &[Row]) -> bool {
    let is_long = |phrase: &[Word]| phrase.iter().map(|word| word.text.len() + 1).sum::<usize>() >= LONG_PHRASE;
    let prose: Vec<&Row> = rows.iter().filter(|row| row.phrases().next().is_some_and(is_long)).collect();
    let continuing = prose.iter().filter(|row| row.words[0].text.starts_with(char::is_lowercase)).count();
    rows.len() > MAX_HEADER_LINES / 2 && prose.len() * 2 > rows.len() && continuing * 2 >= prose.len()
}

/// The ranges of `bands` that may each be a table.
fn runs(bands: &[Band], starts: &[usize]) -> Vec<Range<usize>> {
    let has_cells = |index: &usize| matches!(bands[*index], Band::Boxed | Band::Spaced);
    // A tall band at the top is not a header, but the page above a table.
    let may_lead =
        |index: &usize| bands[*index] == Band::Boxed || starts[index + 1] - starts[*index] <= MAX_HEADER_LINES;
    let mut runs = Vec::new();
    let mut start = 0;
    for part in bands.split(|band| *band == Band::Outside) {
        let all = start..start + part.len();
        start = all.end + 1;
        let Some((first, last)) = all.clone().filter(has_cells).find(may_lead).zip(all.clone().rfind(has_cells)) else {
            continue;
        };
        if (first < last || bands[first] == Band::Boxed) && !(first > all.start && has_cells(&(first - 1))) {
            runs.push(first..last + 1);
        }
    }
    runs
}
