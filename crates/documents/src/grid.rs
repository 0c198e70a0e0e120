//! A table's cells in their places, whatever kind of document it came from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

const MAX_HEADER_ROWS: usize = 4;
/// How many rows are compared with a row that may be a header.
const SAMPLE_ROWS: usize = 50;
/// A longer text is no single figure.
const MAX_VALUE_CHARS: usize = 24;
const NOTE_WORDS: [&str; 4] = ["source", "sources", "note", "notes"];
const YEARS: Range<u32> = 1800..2200;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Cell {
    pub text: String,
    /// Its content with markup, if it has any.
    pub html: Option<String>,
    pub bold: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub cells: Vec<Cell>,
    /// For each place, the index of its cell. A merged cell is in every place that it covers. Rows are of one length.
    pub rows: Vec<Vec<Option<usize>>>,
}

/// Whether `text` is a figure, a date, or a sign that stands for one.
pub(crate) fn is_value(text: &str) -> bool {
    let count = |kind: fn(char) -> bool| text.chars().filter(|letter| kind(*letter)).count();
    let length = count(|_| true);
    if length == 0 || length > MAX_VALUE_CHARS {
        return false;
    }
    let (digits, letters) = (count(char::is_numeric), count(char::is_alphabetic));
    (digits > 0 && digits >= letters)
        || (letters == 0 && length <= 3)
        || ["n/a", "n.a.", "na", "(x)", "(na)"].iter().any(|sign| text.eq_ignore_ascii_case(sign))
}

/// Whether `text` starts with a year, as `2024` and `2023/24` do. Years name columns as often as they fill them.
pub(crate) fn is_year(text: &str) -> bool {
    let digits = text.split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default();
    digits.len() == 4 && digits.parse().is_ok_and(|year| YEARS.contains(&year))
}

/// Whether `text` starts as a note under a table does.
pub(crate) fn starts_note(text: &str) -> bool {
    text.split_once([':', '.']).is_some_and(|(first, _)| NOTE_WORDS.iter().any(|word| first.eq_ignore_ascii_case(word)))
}

/// What is left of a value without its figures: nothing of `-1,200.5`, but `--` of `2024-01-31`.
fn notation(text: &str) -> String {
    text.trim_start_matches(['-', '−', '+']).replace(|letter: char| letter.is_numeric() || ",. ".contains(letter), "")
}

impl Grid {
    pub fn new(height: usize, width: usize) -> Self {
        Self { cells: Vec::new(), rows: vec![vec![None; width]; height] }
    }

    pub fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// Puts `cell` over these places. If one is taken it gets only the first, whose text it then adds to.
    pub fn place(&mut self, mut rows: Range<usize>, mut columns: Range<usize>, cell: Cell) {
        if let Some(taken) = self.rows[rows.start][columns.start] {
            self.cells[taken].text += &format!(" {}", cell.text);
            return;
        }
        if self.rows[rows.clone()].iter().any(|row| row[columns.clone()].iter().any(Option::is_some)) {
            (rows.end, columns.end) = (rows.start + 1, columns.start + 1);
        }
        for row in &mut self.rows[rows] {
            row[columns.clone()].fill(Some(self.cells.len()));
        }
        self.cells.push(cell);
    }

    /// The text of the cell that covers this place.
    pub fn text(&self, row: usize, column: usize) -> &str {
        self.rows[row][column].map_or("", |index| &self.cells[index].text)
    }

    /// The cell whose first place this is.
    pub fn starting_at(&self, row: usize, column: usize) -> Option<&Cell> {
        let place = self.rows[row][column];
        let is_covered =
            (column > 0 && self.rows[row][column - 1] == place) || (row > 0 && self.rows[row - 1][column] == place);
        place.filter(|_| !is_covered).map(|index| &self.cells[index])
    }

    /// The cells that start in `row`.
    pub fn cells_in(&self, row: usize) -> impl Iterator<Item = &Cell> {
        (0..self.width()).filter_map(move |column| self.starting_at(row, column))
    }

    /// The texts of `row`, with a merged cell in its first place only.
    pub fn line(&self, row: usize) -> Vec<&str> {
        (0..self.width()).map(|column| self.starting_at(row, column).map_or("", |cell| &cell.text)).collect()
    }

    /// Whether a cell of `row` covers several columns.
    pub fn is_merged_across(&self, row: usize) -> bool {
        self.rows[row].windows(2).any(|pair| pair[0].is_some() && pair[0] == pair[1])
    }

    /// Removes the rows and columns in which no cell starts.
    pub fn compact(&mut self) {
        let (height, width) = (self.rows.len(), self.width());
        let (mut used_rows, mut used_columns) = (vec![false; height], vec![false; width]);
        for (row, column) in (0..height).flat_map(|row| (0..width).map(move |column| (row, column))) {
            if self.starting_at(row, column).is_some() {
                (used_rows[row], used_columns[column]) = (true, true);
            }
        }
        let mut used = used_rows.into_iter();
        self.rows.retain(|_| used.next() == Some(true));
        for row in &mut self.rows {
            let mut used = used_columns.iter();
            row.retain(|_| used.next() == Some(&true));
        }
    }

    /// A copy of a part of the grid.
    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let mut part = Self::default();
        let mut copied = std::collections::HashMap::new();
        for row in &self.rows[rows] {
            let mut copy = |index: usize| {
                *copied.entry(index).or_insert_with(|| {
                    part.cells.push(self.cells[index].clone());
                    part.cells.len() - 1
                })
            };
            let row = row[columns.clone()].iter().map(|place| place.map(&mut copy)).collect();
            part.rows.push(row);
        }
        part
    }

    /// Adds the rows of `other`, which has as many columns.
    pub fn append(&mut self, other: Self) {
        let offset = self.cells.len();
        self.cells.extend(other.cells);
        for row in other.rows {
            self.rows.push(row.into_iter().map(|place| place.map(|index| index + offset)).collect());
        }
    }

    /// The same for rows from the next page, of which the first may be the rest of a row that the page break cut.
    pub fn append_after_break(&mut self, other: Self) {
        let (height, width) = (other.rows.len(), other.width());
        let is_rest = |cell: &Cell| cell.text.starts_with(char::is_lowercase);
        if height == 0
            || other.rows[0][0].is_some()
            || !other.cells_in(0).all(is_rest)
            || other.cells_in(0).any(|cell| is_value(&cell.text))
        {
            return self.append(other);
        }
        let last = self.rows.len() - 1;
        for column in 0..width {
            if let Some(cell) = other.starting_at(0, column) {
                self.place(last..last + 1, column..column + 1, cell.clone());
            }
        }
        self.append(other.part(1..height, 0..width));
    }

    /// The first texts of `column` under `row`.
    fn sample(&self, row: usize, column: usize) -> Vec<&str> {
        let cells = (row + 1..self.rows.len()).take(SAMPLE_ROWS).filter_map(|row| self.starting_at(row, column));
        cells.map(|cell| cell.text.as_str()).collect()
    }

    /// Whether most cells of `column` under `row` are values.
    pub fn has_values_under(&self, row: usize, column: usize) -> bool {
        let sample = self.sample(row, column);
        sample.iter().filter(|text| is_value(text)).count() * 2 > sample.len()
    }

    /// Whether `row` names the columns rather than being one more row of data. `None` if nothing tells.
    pub fn is_header(&self, row: usize) -> Option<bool> {
        let is_bold = |row: usize| self.cells_in(row).all(|cell| cell.bold);
        if is_bold(row) && !(row + 1..self.rows.len()).take(SAMPLE_ROWS).all(is_bold) {
            return Some(true);
        }
        if self.width() == 2 && self.text(row, 0).ends_with(':') {
            return Some(false);
        }
        let is_like_its_column = |column: usize| {
            let text = self.text(row, column);
            let is_like = |other: &&str| notation(other) == notation(text) && (is_year(other) || !is_year(text));
            is_value(text) && (!text.contains(char::is_numeric) || self.sample(row, column).iter().any(is_like))
        };
        let columns: Vec<usize> = (0..self.width())
            .filter(|column| self.starting_at(row, *column).is_some() && self.has_values_under(row, *column))
            .collect();
        let alike = columns.iter().filter(|column| is_like_its_column(**column)).count();
        if columns.is_empty() { None } else { Some(alike * 2 <= columns.len()) }
    }

    /// How many of the first rows name the columns. The first does unless it looks like data.
    pub fn header_rows(&self) -> usize {
        if self.rows.is_empty() || self.is_header(0) == Some(false) {
            return 0;
        }
        let goes_on_in = |row: &usize| {
            let (above, below) = (&self.rows[row - 1], &self.rows[*row]);
            let reaches_down = above.iter().zip(below).any(|(upper, lower)| upper.is_some() && upper == lower);
            let groups = (1..self.width()).any(|column| {
                above[column].is_some() && above[column] == above[column - 1] && below[column] != below[column - 1]
            });
            let leaves_unnamed = (1..self.width()).any(|column| above[column].is_none() && below[column].is_some());
            match self.is_header(*row) {
                _ if self.cells_in(*row).count() < 2 => reaches_down,
                Some(is_header) => reaches_down || (is_header && (groups || leaves_unnamed)),
                None => reaches_down || (groups && !self.cells_in(*row).any(|cell| is_value(&cell.text))),
            }
        };
        1 + (1..(self.rows.len() - 1).min(MAX_HEADER_ROWS)).take_while(goes_on_in).count()
    }

    /// Adds the grid to `html` as a table whose first `header_rows` name its columns. Its `label` is not shown.
    pub fn write_html(&self, html: &mut String, caption: Option<&str>, label: Option<&str>, header_rows: usize) {
        *html += &format!("<table aria-label='{}'>", escape(label.unwrap_or_default()));
        if let Some(caption) = caption {
            *html += &format!("<caption>{}</caption>", escape(caption));
        }
        for (row, places) in self.rows.iter().enumerate() {
            let tag = if row < header_rows { "th" } else { "td" };
            html.push_str("<tr>");
            for (column, place) in places.iter().enumerate() {
                if place.is_none() {
                    html.extend(["<", tag, ">"]);
                }
                let Some(cell) = self.starting_at(row, column) else { continue };
                let across = places[column..].iter().take_while(|other| *other == place).count();
                let down = self.rows[row..].iter().take_while(|other| other[column] == *place).count();
                html.extend(["<", tag]);
                if across * down > 1 {
                    *html += &format!(" colspan={across} rowspan={down}");
                }
                html.push('>');
                match &cell.html {
                    Some(content) => html.push_str(content),
                    None => html.push_str(&escape(&cell.text)),
                }
            }
        }
        html.push_str("</table>");
    }
}

/// `text` as it is written in HTML.
pub(crate) fn escape(text: &str) -> std::borrow::Cow<'_, str> {
    quick_xml::escape::escape(text)
}
