//! Tables as rows of named values.

mod cell;
pub(crate) mod grid;
pub(crate) mod header;

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::dom::{Display, Document, Node};
use crate::records::{SchemaError, select};
use crate::step_budget::TooMuchWork;
use crate::text::{UniqueNames, collapse_whitespace};
use grid::{Grid, MAX_GROWTH, Row, is_table};

/// The most text that the tables of a page may come to. Merged cells and column names repeat in every row.
pub const MAX_TABLE_BYTES: usize = 256 << 20;

/// A table that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// Past [`MAX_TABLE_BYTES`].
    #[error(
        "with merged cells and column names repeated in each row, the tables come to over {} MB; choose one with target",
        MAX_TABLE_BYTES >> 20
    )]
    TooLarge,
    /// A grid out of all proportion to its markup.
    #[error("a table's merged cells fill over {MAX_GROWTH} places for each cell; choose another with target")]
    TooManyPlaces,
    /// The target is too costly for the page.
    #[error(transparent)]
    Target(TooMuchWork),
}

/// A table of data.
#[derive(Clone, Debug)]
pub struct Table<'a> {
    /// The table's element.
    pub node: Node<'a>,
    /// Its caption, label or title row.
    pub caption: Option<String>,
    /// A distinct name for each column.
    pub columns: Vec<String>,
    /// The data, one text a column.
    pub rows: Vec<Vec<String>>,
    /// The element of each row.
    pub row_nodes: Vec<Node<'a>>,
    /// How many more rows it says that it has. A grid often draws only those in view.
    pub undrawn: Undrawn,
    /// How many more columns it says that it has, by its `aria-colcount`.
    pub undrawn_columns: usize,
}

/// The rows of a table that are not in the page, by its `aria-rowcount`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undrawn {
    /// This many, which is 0 for a table that is all there.
    Rows(usize),
    /// The table itself does not know.
    Unknown,
}

impl Table<'_> {
    /// Each row as `{column: cell}`.
    pub fn records(&self) -> Vec<Value> {
        let record = |row: &Vec<String>| {
            self.columns.iter().cloned().zip(row.iter().map(|cell| cell.as_str().into())).collect::<Map<_, _>>()
        };
        self.rows.iter().map(record).map(Value::Object).collect()
    }
}

/// A page's tables of data, or those that `target` names: a selector, an XPath, or words of a caption, of the heading
/// above or of a column's name. Tables within menus count only if `target` names them.
pub fn find_tables<'a>(document: &'a Document, target: Option<&str>) -> Result<Vec<Table<'a>>, TableError> {
    let scopes = match target.map(|target| select(document, target)) {
        Some(Ok(scopes)) => scopes,
        Some(Err(SchemaError::Work(error))) => return Err(TableError::Target(error)),
        // What is no selector may be words.
        _ => Vec::new(),
    };
    let (mut found, mut end) = (Vec::new(), 0);
    for scope in scopes {
        if scope.index() >= end {
            end = scope.range().end;
            found.extend(tables(scope)?);
        }
    }
    if !found.is_empty() {
        return Ok(found);
    }
    found = tables(document.body())?;
    let in_menu = |table: &Table| {
        table
            .node
            .ancestors()
            .any(|above| matches!(above.name(), "nav" | "footer") || above.attr_has("role", "navigation"))
    };
    let Some(target) = target else {
        found.retain(|table| !in_menu(table));
        return Ok(found);
    };
    let wanted = collapse_whitespace(target.trim().trim_start_matches("table \"").trim_matches('"')).to_lowercase();
    let headings: Vec<Node> = document.body().shown().filter(|node| node.heading_level().is_some()).collect();
    let rank = |table: &Table| {
        let heading = headings[..headings.partition_point(|heading| heading.index() < table.node.index())].last();
        let titles = [table.caption.clone(), heading.map(|heading| heading.text())]
            .map(|title| title.unwrap_or_default().to_lowercase());
        let has_column = table.columns.iter().any(|column| column.to_lowercase() == wanted);
        [titles[0] == wanted, titles[1] == wanted, titles[0].contains(&wanted), has_column, titles[1].contains(&wanted)]
            .iter()
            .position(|&fits| fits)
    };
    let best = found.iter().filter_map(rank).min();
    found.retain(|table| best.is_some() && rank(table) == best);
    Ok(found)
}

/// The tables of data at or below `scope`, in document order. A `scope` that is a table is read whatever it looks like.
pub fn tables(scope: Node<'_>) -> Result<Vec<Table<'_>>, TableError> {
    let mut found: Vec<Table> = Vec::new();
    let mut budget = MAX_TABLE_BYTES;
    let mut grid_end = 0;
    for node in
        [scope].into_iter().chain(scope.shown()).filter(|&node| node.display() != Display::Text && is_table(node))
    {
        if node.index() < grid_end {
            continue;
        }
        let grid = Grid::of(node).ok_or(TableError::TooManyPlaces)?;
        // Pages with a fixed header keep it in a table of its own, just above the rows.
        let is_headless = grid.rows.first().is_some_and(|row| !row.is_marked_header());
        let head = found.pop_if(|head| is_headless && head.rows.is_empty() && head.columns.len() == grid.width);
        if grid.rows.is_empty() || (node != scope && head.is_none() && grid.is_layout(node)) {
            continue;
        }
        if node.name() != "table" {
            grid_end = node.range().end;
        }
        found.push(read(node, &grid, head.map(|head| head.columns), &mut budget)?);
    }
    Ok(found)
}

fn read<'a>(
    node: Node<'a>,
    grid: &Grid<'a>,
    given: Option<Vec<String>>,
    budget: &mut usize,
) -> Result<Table<'a>, TableError> {
    let mut spend = |bytes: usize| budget.checked_sub(bytes).map(|left| *budget = left).ok_or(TableError::TooLarge);
    let mut values: HashMap<usize, String> = HashMap::new();
    let mut texts: Vec<Vec<String>> = Vec::with_capacity(grid.rows.len());
    for row in &grid.rows {
        let mut line = Vec::with_capacity(grid.width);
        for place in &row.cells {
            let text = place.map_or("", |cell| values.entry(cell.index()).or_insert_with(|| cell::value(cell)));
            spend(text.len())?;
            line.push(text.to_owned());
        }
        texts.push(line);
    }
    let titles = header::titles(&grid.rows);
    let headers = if given.is_some() { 0 } else { header::count(&grid.rows[titles..], &texts[titles..]) };
    let head = &grid.rows[titles..titles + headers];
    let kept: Vec<usize> = (0..grid.width)
        .filter(|&column| !head.iter().any(|row| row.cells[column].is_some_and(cell::selects_all)))
        .collect();
    let mut names = UniqueNames::default();
    let name = |(position, &column): (usize, &usize)| match header::name(head, column) {
        name if name.is_empty() => names.claim(&format!("column_{}", position + 1)),
        name => names.claim(&name),
    };
    let undrawn = match node.filled_attr("aria-rowcount") {
        Some("-1") => Undrawn::Unknown,
        count => {
            let count: usize = count.and_then(|count| count.parse().ok()).unwrap_or_default();
            Undrawn::Rows(count.saturating_sub(grid.rows.len() + usize::from(given.is_some())))
        }
    };
    let column_count = node.filled_attr("aria-colcount").and_then(|count| count.parse::<usize>().ok());
    let undrawn_columns = column_count.unwrap_or_default().saturating_sub(grid.width);
    let columns: Vec<String> = given.unwrap_or_else(|| kept.iter().enumerate().map(name).collect());
    let caption = node.children().find(|child| child.name() == "caption").map(Node::text);
    let caption = caption.or_else(|| node.filled_attr("aria-label").map(str::to_owned)).or_else(|| {
        texts[..titles]
            .iter()
            .map(|line| &line[0])
            .find(|title| !title.is_empty())
            .map(|title| collapse_whitespace(title))
    });
    let (above, below) = texts.split_at_mut(titles + headers);
    let (mut rows, mut row_nodes) = (Vec::new(), Vec::new());
    for (row, line) in grid.rows[titles + headers..].iter().zip(below) {
        if above[titles..].contains(line) || line.iter().all(String::is_empty) || is_pager(row) {
            continue;
        }
        spend(columns.iter().map(String::len).sum())?;
        // The title of a group of rows is said once.
        let shown = if row.is_banner() { 1 } else { kept.len() };
        let value = |(position, &column): (usize, &usize)| {
            if position < shown { std::mem::take(&mut line[column]) } else { String::new() }
        };
        rows.push(kept.iter().enumerate().map(value).collect());
        row_nodes.push(row.node);
    }
    let caption = caption.filter(|caption| !caption.is_empty());
    Ok(Table { node, caption, columns, rows, row_nodes, undrawn, undrawn_columns })
}

/// A row across the whole table that is mostly controls.
fn is_pager(row: &Row) -> bool {
    let controls = || row.node.shown().filter(|node| matches!(node.name(), "a" | "button"));
    row.is_banner()
        && controls().next().is_some()
        && controls().all(|control| crate::pager::is_pager_label(&control.text()))
}
