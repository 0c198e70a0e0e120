//! Which rows name a table's columns, and the names that they give.

use std::collections::HashSet;

use super::cell;
use super::grid::{Row, is_header_cell};
use crate::dom::{Display, Node};
use crate::text::{clip, collapse_whitespace, contains_ignoring_case};

const MAX_HEADER_ROWS: usize = 6;
/// How many rows of data are compared with a row that may be a header.
const SAMPLE_ROWS: usize = 50;

/// Words that name a column far more often than they are a value in one.
const COMMON_COLUMN_NAMES: &str = "action actions address amount answer argument attribute author category city code command \
    comment comments company country date default definition department description details email example feature field \
    function id item key language location meaning method name note notes option owner parameter phone position price \
    product property purpose question region required role setting state status term title topic type unit user value";

/// How many of the first rows are titles or blank, and so stand above the table proper.
pub(crate) fn titles(rows: &[Row]) -> usize {
    let is_title = |row: &Row| row.is_banner() || row.distinct_cells().all(|cell| cell::value(cell).is_empty());
    rows.iter().position(|row| !is_title(row)).unwrap_or(0)
}

/// Whether the first row names the columns.
pub(crate) fn is_first(rows: &[Row]) -> bool {
    let texts = |row: &Row| {
        let run = |run: &[Option<Node>]| vec![clip(&run[0].map(cell::value).unwrap_or_default(), 100); run.len()];
        row.cells.chunk_by(|left, right| left == right).flat_map(run).collect()
    };
    rows.first().is_some_and(Row::is_marked_header)
        || (rows.len() > 1 && names_columns(rows, &rows.iter().take(SAMPLE_ROWS).map(texts).collect::<Vec<_>>()))
}

/// How many of the first rows are headers.
pub(super) fn count(rows: &[Row], texts: &[Vec<String>]) -> usize {
    let in_head = |row: &&Row| row.node.parent().is_some_and(|group| group.name() == "thead");
    let is_header = |row: &&Row| row.is_marked_header() && (in_head(row) || !row.is_banner());
    let marked = rows.iter().take(MAX_HEADER_ROWS + 1).take_while(is_header).count();
    let first = match marked {
        0 if rows.len() > 1 && names_columns(rows, texts) => 1,
        0 => return 0,
        // Some tables make every cell a `th`.
        _ if marked > 1 && (marked > MAX_HEADER_ROWS || marked == rows.len()) && !in_head(&&rows[1]) => 1,
        _ => return marked.min(MAX_HEADER_ROWS),
    };
    // A header that reaches down into the next row, or groups several of its columns, goes on there.
    let continues = |above: &Row, below: &Row, line: &[String]| {
        let reaches = above.cells.iter().zip(&below.cells).any(|(upper, lower)| upper.is_some() && upper == lower);
        reaches
            || (above.distinct_cells().count() < below.distinct_cells().count()
                && !line.iter().any(|text| is_numeric(text)))
    };
    first
        + (first..rows.len().min(MAX_HEADER_ROWS) - 1)
            .take_while(|&at| continues(&rows[at - 1], &rows[at], &texts[at]))
            .count()
}

fn is_numeric(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    digits > 0 && digits >= text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Whether a first row of plain cells is a header. In doubt it is data: a header among the rows loses nothing.
fn names_columns(rows: &[Row], texts: &[Vec<String>]) -> bool {
    let (first, names, data) = (&rows[0], &texts[0], &texts[1..texts.len().min(SAMPLE_ROWS)]);
    if stands_out(first) && !rows[1..].iter().take(SAMPLE_ROWS).all(stands_out) {
        return true;
    }
    let is_pair = first.cells[0].is_some_and(is_header_cell) && rows[1].cells[0].is_some_and(is_header_cell);
    let is_year = |name: &String| name.parse().is_ok_and(|year: u32| (1800..2200).contains(&year));
    let of_years = names.len() > 2 && names[1..].iter().all(is_year) && !data.iter().all(|line| is_year(&line[1]));
    let is_name = |(column, name): (usize, &String)| {
        let recurs = data.iter().any(|line| line[column] == *name) && !data.contains(names);
        name.is_empty()
            || (name.len() <= 80
                && !name.ends_with(':')
                && !name.contains('@')
                && !recurs
                && (of_years || !is_numeric(name)))
    };
    let has_link = |row: &Row| {
        row.node.named("a").any(|link| {
            link.attr("href").is_some_and(|href| !href.contains(['?', '#']) && !href.starts_with("javascript"))
        })
    };
    let filled: HashSet<&String> = names.iter().filter(|name| !name.is_empty()).collect();
    let are_names = !filled.is_empty()
        && names.iter().filter(|name| name.is_empty()).count() * 2 <= names.len()
        && names.iter().enumerate().all(is_name);
    are_names
        && !(is_pair && names.len() == 2)
        && !(has_link(first) && has_link(&rows[1]))
        && (of_years || differs_from_data(names, data) || rows[1..].iter().take(SAMPLE_ROWS).all(has_link))
}

/// Whether something sets these words apart from the rows below: their sort, their capitals, or what they say.
fn differs_from_data(names: &[String], data: &[Vec<String>]) -> bool {
    let says = |text: &&String| text.contains(char::is_alphanumeric) && !text.eq_ignore_ascii_case("n/a");
    let is_value = |text: &String| text.contains(|c: char| c.is_ascii_digit() || c == '@');
    let heads_values = |(column, name): (usize, &String)| {
        let below: Vec<&String> = data.iter().map(|line| &line[column]).filter(says).collect();
        // A name with a digit, such as "Sales 2020", is told only from bare figures.
        let is_plain = |text: &String| if is_value(name) { !is_numeric(text) } else { !is_value(text) };
        says(&name) && !below.is_empty() && below.iter().filter(|text| is_plain(text)).count() * 5 <= below.len()
    };
    let shouts = |line: &[String]| {
        line.iter().any(|text| text.contains(char::is_uppercase))
            && !line.iter().any(|text| text.contains(char::is_lowercase))
    };
    let is_usual = |name: &&String| {
        let last = name.rsplit([' ', '_']).next().unwrap_or_default();
        COMMON_COLUMN_NAMES.split(' ').any(|usual| usual.eq_ignore_ascii_case(last))
    };
    names.iter().enumerate().any(heads_values)
        || (shouts(names) && !data.iter().any(|line| shouts(line)))
        || names.iter().filter(is_usual).count() * 2 > names.len()
}

/// Whether the row is set in bold, or is named as a header.
fn stands_out(row: &Row) -> bool {
    let is_marked = |node: Node| {
        let says = |name, word| node.attr(name).is_some_and(|value| contains_ignoring_case(value, word));
        matches!(node.name(), "b" | "strong" | "th") || says("class", "head") || says("style", "bold")
    };
    let is_set_off = |cell: Node| is_marked(cell) || cell.shown().any(is_marked) || cell.text().is_empty();
    is_marked(row.node) || row.distinct_cells().all(is_set_off)
}

/// The names above a column, from the widest group down.
pub(super) fn name(head: &[Row], column: usize) -> String {
    let mut parts: Vec<String> =
        head.iter().filter_map(|row| row.cells[column]).map(label).filter(|part| !part.is_empty()).collect();
    parts.dedup();
    clip(&parts.join(" / "), 200)
}

/// A header's words, without its sorting marks and filter fields.
fn label(header: Node) -> String {
    let is_control = |node: Node| {
        let sorts = node.attr("class").is_some_and(|class| contains_ignoring_case(class, "sort"));
        matches!(node.name(), "select" | "input") || (sorts && node.text().len() < 2)
    };
    let text = if header.shown().any(is_control) {
        let runs = header.descendants_where(|node| {
            node.display() != Display::None && !is_control(node) && !node.is_note_reference()
        });
        collapse_whitespace(&runs.filter_map(Node::as_text).collect::<Vec<_>>().join(" "))
    } else {
        collapse_whitespace(&cell::value(header))
    };
    text.trim_matches(|c: char| c.is_whitespace() || "▲▼△▽▴▾↑↓↕⇅".contains(c)).to_owned()
}
