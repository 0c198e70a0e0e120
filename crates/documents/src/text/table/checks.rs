//! Tells tables from other things whose words line up: lists, contents pages, justified text, code and formulas.

use super::columns::{Border, Columns};
use super::lines::Line;
use crate::grid::{Grid, is_value, is_year};
use crate::text::prose;
use crate::text::rules::Rules;
use crate::text::words::{Word, is_bullet, is_marker};

/// A box with more words than this frames a part of the page, and is no cell.
const MAX_CELL_WORDS: usize = 300;
/// A table that has text in a smaller share of its places is sparse.
pub(super) const DENSE: f64 = 0.75;
/// Without rules around its cells, a table has text in at least this share of its places.
const MIN_FILL: f64 = 0.35;
/// The longest counter of a list, such as `[Knuth84]`, and the longest of letters, such as `(viii)`.
const MAX_COUNTER: usize = 12;
const MAX_LETTER_COUNTER: usize = 4;
/// A longer text is a list's first item, and not the name of a column.
const MAX_NAME: usize = 30;
/// Spaces that differ by less than this many ems are equal.
const SAME_SPACE: f64 = 0.02;
/// The fewest rows of a table in a monospaced font.
const MIN_TYPED_ROWS: usize = 4;

pub(super) struct Candidate<'a> {
    pub grid: &'a Grid,
    pub lines: &'a [Line],
    pub columns: &'a Columns,
    pub rules: &'a Rules,
    /// Whether rules set it apart from the text around it.
    pub is_framed: bool,
}

impl Candidate<'_> {
    pub fn is_table(&self) -> bool {
        let (grid, height) = (self.grid, self.grid.rows.len());
        let full_rows = (0..height).filter(|row| grid.cells_in(*row).count() >= 2).count();
        let is_boxed = self.is_framed && self.columns.borders.iter().all(Border::is_mostly_ruled);
        let min_full_rows = if is_boxed { 1 } else { 2 };
        let is_shaped = grid.width() >= 2 && height >= 2 && full_rows >= min_full_rows && full_rows * 3 >= height;
        if !is_shaped || grid.cells.iter().any(|cell| cell.text.split(' ').count() > MAX_CELL_WORDS) {
            return false;
        }
        if is_boxed {
            return true;
        }
        let is_two_pairs = !self.is_framed && grid.width() == 2 && grid.is_header(0) != Some(true);
        let is_slight = full_rows == 2 && (self.fill() < DENSE || is_two_pairs);
        !(is_slight
            || self.fill() < MIN_FILL
            || self.is_list()
            || self.is_contents()
            || (!self.is_framed && (self.is_formula() || self.is_code() || self.is_justified())))
    }

    /// The share of the places that have text, in the rows that are more than a heading.
    pub fn fill(&self) -> f64 {
        let rows = self.grid.rows.iter().filter(|row| row[1..].iter().any(Option::is_some));
        rows.clone().flatten().flatten().count() as f64 / rows.flatten().count().max(1) as f64
    }

    pub fn column(&self, column: usize) -> Vec<&str> {
        (0..self.grid.rows.len()).filter_map(|row| Some(self.grid.starting_at(row, column)?.text.as_str())).collect()
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.lines.iter().flat_map(|line| &line.pieces).flat_map(|piece| &piece.words)
    }

    fn count_cells(&self, is_counted: impl Fn(&str) -> bool) -> usize {
        self.grid.cells.iter().filter(|cell| is_counted(&cell.text)).count()
    }

    /// Bullets or numbers beside their items, or lists side by side.
    fn is_list(&self) -> bool {
        let bulleted = self.count_cells(|text| text.split_once(' ').is_some_and(|(first, _)| is_bullet(first)));
        if !self.is_framed && bulleted * 2 >= self.grid.cells.len() {
            return true;
        }
        let (first, items) = (self.column(0), self.column(1));
        let counters = first.iter().filter(|text| is_counter(text)).count();
        let is_named =
            self.grid.line(0).iter().all(|text| !text.is_empty() && !is_counter(text) && text.len() < MAX_NAME);
        let has_words = items.iter().filter(|text| !is_value(text)).count() * 2 > items.len();
        self.grid.width() == 2 && has_words && !is_named && counters * 3 >= first.len() * 2
    }

    /// Lines that were stretched to the margin: all the spaces of one are equally wide.
    fn is_justified(&self) -> bool {
        let is_stretched = |line: &&Line| {
            let words: Vec<_> = line.pieces.iter().flat_map(|piece| &piece.words).collect();
            let gaps: Vec<f64> = words.windows(2).map(|pair| pair[1].left - pair[0].right).collect();
            gaps.len() >= 2
                && !line.has_values()
                && gaps.iter().all(|gap| (gap - gaps[0]).abs() < SAME_SPACE * line.size)
                && line.pieces.len() > 1
        };
        self.lines.iter().filter(is_stretched).count() * 2
            >= self.lines.iter().filter(|line| line.pieces.len() > 1).count()
    }

    /// Titles that dots lead to rising page numbers.
    fn is_contents(&self) -> bool {
        let pages: Vec<u32> = self.column(self.grid.width() - 1).iter().filter_map(|text| text.parse().ok()).collect();
        let has_leaders = self.lines.iter().filter(|line| line.has_leader).count() * 2 > self.lines.len();
        has_leaders && self.grid.width() <= 3 && pages.len() * 2 > self.grid.rows.len() && pages.is_sorted()
    }

    fn is_formula(&self) -> bool {
        let mut pieces = self.lines.iter().flat_map(|line| &line.pieces);
        self.words().any(|word| word.text.contains(['∑', '∏', '∫'])) || pieces.any(|piece| piece.words[0].text == "=")
    }

    /// Text in a monospaced font, unless it is figures under names; or a drawing made of bars and slashes.
    fn is_code(&self) -> bool {
        let (grid, is_sign) = (self.grid, |text: &str| !text.contains(char::is_alphanumeric));
        let has_strokes = self.column(0).iter().any(|text| is_sign(text) && text.contains(['|', '/', '\\']));
        if has_strokes && self.count_cells(is_sign) * 3 > grid.cells.len() {
            return true;
        }
        let figures = self.count_cells(|text| is_value(text) && !text.contains(['=', ';', '{', 'x', ':']));
        let has_figures = grid.rows.len() >= MIN_TYPED_ROWS && self.fill() >= DENSE && figures * 2 >= grid.cells.len();
        prose::is_code(self.words()) && !(has_figures && grid.is_header(0) == Some(true))
    }
}

/// Whether `text` starts as an item's bullet or number does: `❖`, `o`, `2.1`, `(iv)` or `[12]`.
fn is_counter(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    let inner = first.trim_matches(['(', ')', '[', ']', '.']);
    let is_sign =
        first == "o" || (first.chars().count() == 1 && !first.contains(|letter: char| letter.is_ascii_alphanumeric()));
    let is_number = !is_year(inner) && inner.chars().all(|letter| letter.is_ascii_digit() || letter == '.');
    let is_enclosed = inner != first && (inner.len() <= MAX_LETTER_COUNTER || first.starts_with('['));
    text.len() <= MAX_COUNTER && (is_sign || is_number || is_enclosed || is_marker(first))
}
