//! Finds the tables on a sheet, among the titles, notes and empty rows that people put around them.

use std::ops::Range;

use crate::grid::{Grid, escape, is_value, is_year, starts_note};

/// How many rows show how wide a table is, and what its columns hold.
const SAMPLE_ROWS: usize = 30;
/// More pairs of cells than this above a table are a table themselves.
const MAX_FACTS: usize = 6;
/// How the label of a fact ends, as in "Date:" and "Prepared by".
const LABEL_ENDINGS: [&str; 5] = [":", " by", " By", " for", " as of"];
/// In a workbook of several sheets, one column of fewer rows is a cover or a note.
const MIN_LIST_ROWS: usize = 4;
/// Longer text alone in its row is a sentence, and no entry in a list.
const MAX_ENTRY_LETTERS: usize = 60;

struct Sheet<'a> {
    grid: &'a Grid,
    name: Option<&'a str>,
    /// How many cells start in each row.
    counts: Vec<usize>,
}

/// Adds the sheet to `html`: its tables, and the text around them as paragraphs.
pub(super) fn write(html: &mut String, grid: &Grid, name: Option<&str>) {
    let sheet = Sheet { grid, name, counts: (0..grid.rows.len()).map(|row| grid.cells_in(row).count()).collect() };
    for section in sheet.sections() {
        sheet.write_section(html, section);
    }
}

impl Sheet<'_> {
    /// The runs of rows between empty rows.
    fn blocks(&self) -> Vec<Range<usize>> {
        let mut blocks: Vec<Range<usize>> = Vec::new();
        for row in (0..self.counts.len()).filter(|row| self.grid.rows[*row].iter().any(Option::is_some)) {
            match blocks.last_mut() {
                Some(block) if block.end == row => block.end += 1,
                _ => blocks.push(row..row + 1),
            }
        }
        blocks
    }

    /// The rows of each table, with the titles before it and the notes after it. An empty row alone ends no table.
    fn sections(&self) -> Vec<Range<usize>> {
        let mut sections: Vec<Range<usize>> = Vec::new();
        // The first row of several cells in the last section, and the last block if it has no such row.
        let (mut first_row, mut title) = (None, None);
        for block in self.blocks() {
            let own_first = block.clone().find(|row| self.counts[*row] > 1);
            let is_new = first_row.zip(own_first).is_some_and(|(earlier, first)| {
                let has_title = first > block.start || title.is_some();
                self.starts_table(earlier..block.start, self.header_start(first..block.end)..block.end, has_title)
            });
            let follows_facts = is_new
                && sections.len() == 1
                && first_row.is_some_and(|earlier| {
                    self.are_facts(earlier..block.start, &block) || self.after_facts(earlier..block.end).is_some()
                });
            match sections.last_mut() {
                Some(last) if follows_facts => (last.end, first_row) = (block.end, None),
                Some(last) if is_new => {
                    let is_title =
                        |rows: &Range<usize>| !self.grid.cells_in(rows.start).any(|cell| starts_note(&cell.text));
                    last.end = title
                        .filter(is_title)
                        .filter(|_| own_first == Some(block.start))
                        .map_or(block.start, |title| title.start);
                    let start = last.end;
                    sections.push(start..block.end);
                    first_row = None;
                }
                Some(last) => last.end = block.end,
                None => sections.push(block.clone()),
            }
            first_row = first_row.or(own_first.map(|first| self.header_start(first..block.end)));
            title = own_first.is_none().then_some(block);
        }
        sections
    }

    fn sample(&self, rows: Range<usize>) -> Grid {
        self.grid.part(rows.start..rows.end.min(rows.start + SAMPLE_ROWS), 0..self.grid.width())
    }

    /// Whether `rows` are a few labels with their values, such as an author and a date, above the wider `table`.
    fn are_facts(&self, rows: Range<usize>, table: &Range<usize>) -> bool {
        let mut facts = self.sample(rows);
        facts.compact();
        let is_number = |row: &usize| facts.text(*row, 1).replace([',', ' '], "").parse::<f64>().is_ok();
        let is_column_of_numbers =
            || !is_number(&0) && (1..facts.rows.len()).all(|row| is_number(&row)) && !facts.text(0, 0).ends_with(':');
        facts.width() == 2
            && facts.rows.len() <= MAX_FACTS
            && table.clone().any(|row| self.counts[row] > 2)
            && (facts.rows.len() == 1 || !is_column_of_numbers())
    }

    /// Where a table of two columns starts, if `rows` open with a few facts and an empty row. Width tells nothing here.
    fn after_facts(&self, rows: Range<usize>) -> Option<usize> {
        let first = rows.clone().find(|row| self.counts[*row] > 1)?;
        let gap = (first..rows.end).take(MAX_FACTS + 1).find(|row| self.counts[*row] != 2)?;
        let start = (gap..rows.end).find(|row| self.counts[*row] > 1).filter(|_| self.counts[gap] == 0)?;
        let table = self.sample(start..rows.end);
        let is_labelled = |row: usize| {
            let label = self.grid.cells_in(row).next();
            label.is_some_and(|label| LABEL_ENDINGS.iter().any(|ending| label.text.ends_with(ending)))
        };
        let has_names = !table.cells_in(0).any(|cell| is_value(&cell.text) && !is_year(&cell.text));
        let is_table = self.counts[start] == 2 && table.rows.len() > 1 && has_names && !is_labelled(start);
        let are_facts = match table.is_header(0) {
            Some(is_header) => is_header && (gap == first + 1 || is_labelled(first)),
            None => is_labelled(first),
        };
        (is_table && are_facts && self.grid.line(first) != self.grid.line(start)).then_some(start)
    }

    /// Whether `rows` have a header of their own, rather than going on with the table in the `earlier` rows.
    fn starts_table(&self, earlier: Range<usize>, rows: Range<usize>, has_title: bool) -> bool {
        let (table, block) = (self.sample(earlier), self.sample(rows));
        if table.line(0) == block.line(0) {
            return has_title;
        }
        let is_new_column =
            |column: &usize| block.rows[0][*column].is_some() && table.rows.iter().all(|row| row[*column].is_none());
        let has_new_columns =
            (0..table.width()).filter(is_new_column).count() > usize::from(table.cells_in(0).count() > 2);
        let has_names = !block.cells_in(0).any(|cell| is_value(&cell.text) && !is_year(&cell.text));
        let names_figures =
            (0..table.width()).any(|column| table.has_values_under(0, column) && block.rows[0][column].is_some());
        let has_rows = (1..table.rows.len()).any(|row| table.cells_in(row).count() > 1);
        match block.is_header(0) {
            Some(is_header) => is_header && (has_names || has_title),
            None => {
                block.rows.len() > 1
                    && has_names
                    && (has_new_columns
                        || (has_rows
                            && (has_title || names_figures)
                            && !block.cells_in(0).any(|cell| is_year(&cell.text))))
            }
        }
    }

    /// The first of `rows` that belongs to their table. Those before are titles, or facts such as "Date: | 1 May".
    fn header_start(&self, rows: Range<usize>) -> usize {
        let rows = self.after_facts(rows.clone()).unwrap_or(rows.start)..rows.end;
        let covered = |row: usize| self.grid.rows[row].iter().flatten().count();
        let sample = rows.clone().filter(|row| self.counts[*row] > 1).take(SAMPLE_ROWS);
        let width = sample.clone().map(covered).max().unwrap_or(0);
        let left =
            sample.clone().filter_map(|row| self.grid.rows[row].iter().position(Option::is_some)).min().unwrap_or(0);
        let is_fact = |row: usize| {
            width > 2
                && self.counts[row] <= 4
                && self.grid.cells_in(row).step_by(2).all(|cell| cell.text.ends_with(':'))
                && self.counts[row].is_multiple_of(2)
        };
        let is_wide =
            |row: &usize| !is_fact(*row) && (covered(*row) * 3 > width * 2 || self.grid.rows[*row][left].is_none());
        let Some(mut start) = sample.clone().find(is_wide).or(sample.clone().next()) else { return rows.start };
        // Above that may be names for groups of columns, or a header that leaves some columns unnamed.
        while start > rows.start && !is_fact(start - 1) {
            let (above, is_data) = (start - 1, self.sample(start..rows.end).is_header(0) == Some(false));
            let names_group = self.counts[above] == 1 && self.grid.rows[above][left].is_none() && covered(above) > 1;
            let has_names = self.counts[above] > 1
                && !self.grid.cells_in(above).any(|cell| is_value(&cell.text) && !is_year(&cell.text));
            let leaves_corner = self.grid.rows[start][left].is_none();
            if !(names_group || (has_names && (is_data || leaves_corner))) {
                break;
            }
            start = above;
        }
        start
    }

    fn write_section(&self, html: &mut String, rows: Range<usize>) {
        let filled = || rows.clone().filter(|row| self.counts[*row] > 0);
        let is_entry = |row: &usize| {
            self.grid.cells_in(*row).all(|cell| cell.text.len() <= MAX_ENTRY_LETTERS && !starts_note(&cell.text))
        };
        let min_list_rows = if self.name.is_some() { MIN_LIST_ROWS } else { 2 };
        let (start, mut end) = match rows.clone().rfind(|row| self.counts[*row] > 1) {
            Some(last) => (self.header_start(rows.clone()), last + 1),
            // A list of one column, under a title if an empty row follows the first.
            None if filled().count() >= min_list_rows && filled().filter(is_entry).count() * 2 > filled().count() => {
                let has_title = filled().count() > 2 && self.counts[rows.start + 1] == 0;
                (filled().nth(usize::from(has_title)).unwrap_or(rows.start), rows.end)
            }
            None => (rows.end, rows.end),
        };
        // A last row may have only its name.
        while end < rows.end && self.counts[end] == 1 && is_entry(&end) && !self.grid.is_merged_across(end) {
            end += 1;
        }
        let mut titles = (rows.start..start).filter(|row| self.counts[*row] > 0).peekable();
        let caption =
            titles.next_if(|row| self.counts[*row] == 1 && start < end).map(|row| self.grid.line(row).concat());
        for row in titles {
            self.write_paragraph(html, row);
        }
        for mut table in side_by_side(self.grid.part(start..end, 0..self.grid.width())) {
            table.compact();
            let header_rows = table.header_rows();
            spread_group_names(&mut table, header_rows);
            if !table.rows.is_empty() {
                table.write_html(html, caption.as_deref(), self.name, header_rows);
            }
        }
        for row in (end..rows.end).filter(|row| self.counts[*row] > 0) {
            self.write_paragraph(html, row);
        }
    }

    fn write_paragraph(&self, html: &mut String, row: usize) {
        let cells: Vec<_> = self
            .grid
            .cells_in(row)
            .map(|cell| cell.html.as_deref().map_or_else(|| escape(&cell.text), Into::into))
            .collect();
        *html += &format!("<p>{}</p>", cells.join(" "));
    }
}

/// Cuts `grid` at each empty column that has a table of its own on its right, and is not only a space within one.
fn side_by_side(grid: Grid) -> Vec<Grid> {
    let (height, width) = (grid.rows.len(), grid.width());
    let last_row = |column: usize| grid.rows.iter().rposition(|row| row[column].is_some());
    let columns: Vec<(usize, Option<usize>)> = (0..width).map(|column| (column, last_row(column))).collect();
    let mut tables: Vec<(Range<usize>, Option<usize>)> = Vec::new();
    for group in columns.split(|(_, last)| last.is_none()).filter(|group| !group.is_empty()) {
        let (range, last) =
            (group[0].0..group[group.len() - 1].0 + 1, group.iter().filter_map(|(_, last)| *last).max());
        let is_own = |(before, end): &(Range<usize>, Option<usize>)| {
            let has_names = !grid.has_values_under(0, range.start) && grid.has_values_under(0, before.end - 1);
            before.len() > 1 && range.len() > 1 && (*end != last || has_names)
        };
        match tables.last_mut() {
            Some(before) if !is_own(before) => *before = (before.0.start..range.end, before.1.max(last)),
            _ => tables.push((range, last)),
        }
    }
    if tables.len() < 2 {
        return vec![grid];
    }
    tables.into_iter().map(|(columns, _)| grid.part(0..height, columns)).collect()
}

/// A group's name is often typed over its first column only, in place of merging the cells.
fn spread_group_names(grid: &mut Grid, header_rows: usize) {
    for row in 0..header_rows.saturating_sub(1) {
        let is_merged = grid.is_merged_across(row);
        for column in (2..grid.width()).filter(|_| !is_merged) {
            let left = grid.rows[row][column - 1];
            if grid.rows[row][column].is_none()
                && grid.rows[row + 1][column - 1].is_some_and(|below| Some(below) != left)
            {
                grid.rows[row][column] = left;
            }
        }
    }
}
