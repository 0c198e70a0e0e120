//! Follows a table over page breaks: one that ends a page goes on in one that starts the next with the same columns.

use super::Block;
use super::table::{self, Table};
use crate::grid::{Grid, is_value, starts_note};
use crate::protocol::TablePart;

/// Longer text before a table is not its caption.
const MAX_CAPTION_LETTERS: usize = 300;

/// The table that a page ended with.
pub(super) struct OpenTable {
    pub page: u32,
    /// How far each column's text reaches to the left and the right.
    pub columns: Vec<(f64, f64)>,
    header: Grid,
    has_certain_header: bool,
    /// For each column, whether it holds figures.
    has_values: Vec<bool>,
    caption: Option<String>,
}

/// Adds the tables among the `blocks` of a page to `parts`, and gives the one that the page ends with.
///
/// If the first goes on from `open`, it gets that table's columns and header.
pub(super) fn follow(
    page: u32,
    mut open: Option<OpenTable>,
    blocks: &mut [Block],
    parts: &mut Vec<TablePart>,
) -> Option<OpenTable> {
    let mut caption = None;
    let mut is_first = true;
    for block in blocks {
        let table = match block {
            Block::Table(table) => table,
            Block::Heading { text, .. } | Block::Paragraph(text) | Block::Item(text) | Block::Code(text) => {
                let is_remark = says_continued(text)
                    || if is_first {
                        open.as_ref().is_some_and(|open| open.caption.as_ref() == Some(text))
                    } else {
                        is_note(text)
                    };
                let (text, is_caption) = (text.replace('\n', " "), table::starts_caption(text));
                if !is_remark {
                    open = None;
                }
                let is_title = is_caption || matches!(block, Block::Heading { .. });
                caption = Some(text).filter(|text| is_title && text.len() <= MAX_CAPTION_LETTERS);
                continue;
            }
        };
        let earlier = open.take().filter(|_| is_first);
        is_first = false;
        if let Some(earlier) = earlier
            && let Some(rows) = earlier.rows_of(table)
        {
            if earlier.has_certain_header {
                table.grid = earlier.header.clone();
                table.grid.append(rows.clone());
            }
            parts.push(TablePart { grid: rows, caption: None, continues: true });
            open = Some(OpenTable { page, ..earlier });
            caption = None;
            continue;
        }
        let Table { grid, columns } = table;
        let header_rows = grid.header_rows();
        open = Some(OpenTable {
            page,
            columns: columns.clone(),
            header: grid.part(0..header_rows, 0..grid.width()),
            has_certain_header: grid.is_header(0) == Some(true),
            has_values: (0..grid.width())
                .map(|column| grid.has_values_under(header_rows.saturating_sub(1), column))
                .collect(),
            caption: caption.clone(),
        });
        parts.push(TablePart { grid: grid.clone(), caption: caption.take(), continues: false });
    }
    open.filter(|open| open.page == page)
}

fn says_continued(text: &str) -> bool {
    let has = |word| text.to_lowercase().contains(word);
    text.len() <= MAX_CAPTION_LETTERS
        && ["continued", "cont.", "cont'd", "cont’d", "(suite)", "fortsetzung", "continuación"].into_iter().any(has)
}

/// Whether `text` may stand under a table that goes on: a footnote, or a word on its sources.
fn is_note(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or_default();
    let is_footnote =
        first.starts_with(['*', '†', '‡']) || (first.starts_with(char::is_numeric) && !first.contains('.'));
    is_footnote || starts_note(text) || text.starts_with("See ")
}

impl OpenTable {
    /// The rows that `table` adds to this one, in this one's columns, unless it is another table.
    pub fn rows_of(&self, table: &Table) -> Option<Grid> {
        let (grid, width) = (&table.grid, self.columns.len());
        let height = grid.rows.len();
        let words = |grid: &Grid, row: usize| grid.line(row).concat().replace([' ', '-'], "");
        let header_rows = self.header.rows.len();
        let repeated =
            (0..header_rows.min(height)).take_while(|row| words(grid, *row) == words(&self.header, *row)).count();
        let overlaps = |(left, right): (f64, f64), column: &usize| {
            left <= self.columns[*column].1 && right >= self.columns[*column].0
        };
        let nearest = |extent: &(f64, f64)| {
            let distance =
                |column: &usize| (self.columns[*column].0 - extent.1).max(extent.0 - self.columns[*column].1);
            (0..width).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or_default()
        };
        // A column that is empty on this page is not found there.
        let places: Vec<usize> =
            if grid.width() == width { (0..width).collect() } else { table.columns.iter().map(nearest).collect() };
        let is_aligned =
            table.columns.iter().zip(&places).filter(|(extent, column)| overlaps(**extent, column)).count() * 3
                >= places.len() * 2;
        if !places.is_sorted_by(|a, b| a < b) || (grid.width() != width && !is_aligned) {
            return None;
        }
        if repeated == 0 {
            let figures = || {
                (0..grid.width()).filter(|column| self.has_values[places[*column]] && !grid.text(0, *column).is_empty())
            };
            let starts_with_names = figures().count() > 0 && !figures().any(|column| is_value(grid.text(0, column)));
            let starts_group = grid.cells_in(0).count() == 1;
            let has_own_header =
                !starts_group && (starts_with_names || (height > 1 && grid.is_header(0) == Some(true)));
            let keeps_kinds = height < 3
                || (0..grid.width())
                    .filter(|column| grid.has_values_under(0, *column) != self.has_values[places[*column]])
                    .count()
                    * 3
                    <= grid.width();
            if has_own_header || !keeps_kinds || !(is_aligned || self.has_values.contains(&true)) {
                return None;
            }
        }
        let mut rows = grid.part(repeated..height, 0..grid.width());
        for row in &mut rows.rows {
            let own = std::mem::replace(row, vec![None; width]);
            for (place, cell) in places.iter().zip(own) {
                row[*place] = cell;
            }
        }
        Some(rows)
    }
}
