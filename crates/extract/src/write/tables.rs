//! Tables as Markdown, or as lines of cells with tabs between them.

use super::blocks::Writer;
use super::lines::Flow;
use crate::dom::Node;
use crate::table::grid::{Grid, Row};
use crate::table::header;

/// A merged cell's text is repeated in each place that it covers, unless it is longer than this.
const MAX_REPEATED_CELL: usize = 200;

impl<'a> Writer<'_, 'a> {
    pub(super) fn table(&mut self, table: Node<'a>) {
        let fits_in_cells = |grid: &Grid| {
            let needs_lines = |below: Node| below.name() == "pre" && below.raw_text().trim().contains('\n');
            grid.width > 1
                && !grid.is_layout(table)
                && !table.shown().any(|below| below.name() == "table" || needs_lines(below))
        };
        let Some(mut grid) = Grid::of(table).filter(fits_in_cells) else {
            return self.block(table);
        };
        for caption in self.kept_children(table).filter(|child| child.name() == "caption") {
            self.block(caption);
        }
        grid.rows.retain(|row| self.keeps(row.node));
        let (titles, rows) = grid.rows.split_at(header::titles(&grid.rows));
        for title in titles.iter().flat_map(Row::distinct_cells) {
            if self.keeps(title) {
                self.block(title);
            }
        }
        // Markdown has no table without a header, so one whose first row is data gets an empty one.
        let is_header = self.lines.markdown && header::is_first(rows);
        let mut written = String::new();
        for row in rows {
            let texts = self.cell_texts(row.node, &row.cells);
            if texts.iter().all(String::is_empty) {
                continue;
            }
            if !self.lines.markdown {
                written += &format!("{}\n", texts.join("\t").trim_end());
                continue;
            }
            let line = format!("| {} |\n", texts.join(" | "));
            let rule = || format!("|{}\n", " --- |".repeat(grid.width));
            written += &match (written.is_empty(), is_header) {
                (true, true) => line + &rule(),
                (true, false) => format!("|{}\n{}{line}", " |".repeat(grid.width), rule()),
                (false, _) => line,
            };
        }
        if !written.is_empty() {
            self.lines.verbatim(written.trim_end());
        }
    }

    fn cell_texts(&self, row: Node<'a>, cells: &[Option<Node<'a>>]) -> Vec<String> {
        let mut texts = Vec::with_capacity(cells.len());
        for run in cells.chunk_by(|left, right| left == right) {
            let is_short = |cell: Node| {
                cell.range().len() < MAX_REPEATED_CELL
                    && cell.descendants().filter_map(Node::as_text).map(str::len).sum::<usize>() < MAX_REPEATED_CELL
            };
            let repeats = self.lines.markdown && run.len() < cells.len() && run[0].is_some_and(is_short);
            let mut writer = Writer::new(self.content, self.format, Flow::Cell);
            if let Some(cell) = run[0].filter(|&cell| self.keeps(cell) && (repeats || row.contains(cell))) {
                writer.children(cell);
            }
            let text = writer.lines.finish();
            let text = if self.lines.markdown { text.replace('|', "\\|") } else { text };
            texts.push(text.clone());
            texts.extend(std::iter::repeat_n(if repeats { text } else { String::new() }, run.len() - 1));
        }
        texts
    }
}
