//! A table's cells on a grid, with merged cells filling every place that they cover.

use crate::dom::{Display, Node};

/// Merged cells may make a grid this many times larger than its markup.
pub(super) const MAX_GROWTH: usize = 50;
/// HTML's own limit on `colspan`.
const MAX_COLUMN_SPAN: usize = 1000;

/// More paragraphs than this in one cell may be the text of a page that a table lays out.
const MAX_CELL_PARAGRAPHS: usize = 2;

pub(crate) struct Row<'a> {
    pub node: Node<'a>,
    /// One entry a column; `None` where the row has no cell.
    pub cells: Vec<Option<Node<'a>>>,
}

pub(crate) struct Grid<'a> {
    pub rows: Vec<Row<'a>>,
    pub width: usize,
}

pub(crate) fn is_table(node: Node) -> bool {
    node.name() == "table" || has_role(node, &["table", "grid", "treegrid"])
}

fn has_role(node: Node, roles: &[&str]) -> bool {
    node.attr("role").is_some_and(|role| roles.iter().any(|wanted| role.trim().eq_ignore_ascii_case(wanted)))
}

fn is_row(node: Node) -> bool {
    node.name() == "tr" || has_role(node, &["row"])
}

fn is_cell(node: Node) -> bool {
    matches!(node.name(), "td" | "th") || has_role(node, &["cell", "gridcell", "columnheader", "rowheader"])
}

/// Whether the markup says that this cell names a column or a row.
pub(crate) fn is_header_cell(cell: Node) -> bool {
    cell.name() == "th" || has_role(cell, &["columnheader", "rowheader"])
}

/// The outermost shown nodes below `scope` that pass `wanted`.
fn outermost<'a>(scope: Node<'a>, wanted: fn(Node) -> bool) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    let mut look_inside = |node: Node<'a>| {
        // A scripted grid often wraps one plain table for its head and another for its body.
        let foreign = is_table(node) && scope.name() == "table";
        let open = !foreign && node.display() != Display::None;
        if open && wanted(node) {
            found.push(node);
            return false;
        }
        open
    };
    scope.descendants_where(&mut look_inside).for_each(drop);
    found
}

fn span(cell: Node, html: &str, aria: &str) -> Option<usize> {
    let value = cell.attr(html).or_else(|| cell.attr(aria))?.trim();
    value[..value.find(|c: char| !c.is_ascii_digit()).unwrap_or(value.len())].parse().ok()
}

/// Each row with its cells. A scripted grid places them by style and numbers them, and has a row with pinned columns in parts.
fn in_shown_order(nodes: Vec<Node<'_>>) -> Vec<(Node<'_>, Vec<Node<'_>>)> {
    let number = |node: Node, name| node.attr(name)?.trim().parse::<u32>().ok();
    let mut rows: Vec<_> = nodes.into_iter().map(|row| (row, outermost(row, is_cell))).collect();
    let is_numbered = |(row, cells): &(Node, Vec<Node>)| {
        number(*row, "aria-rowindex").is_some() && cells.iter().all(|&cell| number(cell, "aria-colindex").is_some())
    };
    if !rows.iter().all(is_numbered) {
        return rows;
    }
    // Some grids number their header and their body each from 1.
    let place = |(row, cells): &(Node, Vec<Node>)| {
        (!cells.iter().any(|&cell| has_role(cell, &["columnheader"])), number(*row, "aria-rowindex"))
    };
    let column = |cell: &Node| number(*cell, "aria-colindex");
    rows.sort_by_cached_key(place);
    rows.iter_mut().for_each(|(_, cells)| cells.sort_by_key(column));
    rows.dedup_by(|part, row| {
        let joins = place(part) == place(row)
            && !part.1.iter().any(|cell| row.1.binary_search_by_key(&column(cell), column).is_ok());
        if joins {
            row.1.append(&mut part.1);
            row.1.sort_by_key(column);
        }
        joins
    });
    rows
}

impl<'a> Grid<'a> {
    /// Lays the table out, or gives `None` if it would be out of all proportion to its markup.
    pub fn of(table: Node<'a>) -> Option<Self> {
        let mut nodes = outermost(table, is_row);
        nodes.sort_by_key(|row| match row.parent().map(Node::name) {
            Some("thead") => 0,
            Some("tfoot") => 2,
            _ => 1,
        });
        let (nodes, marked_up): (Vec<Node>, Vec<Vec<Node>>) = in_shown_order(nodes).into_iter().unzip();
        let budget = MAX_COLUMN_SPAN + MAX_GROWTH * marked_up.iter().map(Vec::len).sum::<usize>();
        // A span wider than all the cells of the table means "the whole row".
        let widest = marked_up.iter().map(Vec::len).sum::<usize>().clamp(1, MAX_COLUMN_SPAN);
        let mut rows: Vec<Row> = Vec::with_capacity(nodes.len());
        // For each column, how many more rows its cell covers.
        let mut reach: Vec<usize> = Vec::new();
        let mut starts_a_cell: Vec<bool> = Vec::new();
        for (&node, own) in nodes.iter().zip(marked_up) {
            let above = rows.last().filter(|above| table.name() != "table" || above.node.parent() == node.parent());
            let carried = |(column, left): (usize, &mut usize)| {
                *left = if above.is_some() { left.saturating_sub(1) } else { 0 };
                above.filter(|_| *left > 0).and_then(|above| above.cells[column])
            };
            let mut cells: Vec<Option<Node>> = reach.iter_mut().enumerate().map(carried).collect();
            let mut column = 0;
            for cell in own {
                column += cells[column..].iter().take_while(|taken| taken.is_some()).count();
                let end = column + span(cell, "colspan", "aria-colspan").unwrap_or(1).clamp(1, widest);
                if end > cells.len() {
                    cells.resize(end, None);
                    reach.resize(end, 0);
                    starts_a_cell.resize(end, false);
                }
                if cells.len() * nodes.len() > budget {
                    return None;
                }
                let height = span(cell, "rowspan", "aria-rowspan").map_or(1, |n| if n == 0 { usize::MAX } else { n });
                cells[column..end].fill(Some(cell));
                reach[column..end].fill(height);
                starts_a_cell[column] = true;
                column = end;
            }
            rows.push(Row { node, cells });
        }
        for row in &mut rows {
            row.cells.resize(starts_a_cell.len(), None);
            let mut real = starts_a_cell.iter();
            row.cells.retain(|_| real.next() == Some(&true));
        }
        rows.retain(|row| row.cells.iter().any(Option::is_some));
        Some(Self { rows, width: starts_a_cell.iter().filter(|&&real| real).count() })
    }

    /// Whether the table only arranges things on the page.
    pub fn is_layout(&self, table: Node) -> bool {
        if has_role(table, &["presentation", "none"]) || self.rows.is_empty() {
            return true;
        }
        let cells = || self.rows.iter().flat_map(Row::distinct_cells);
        let headed = self.rows.iter().take(3).any(|row| row.is_marked_header() && !row.is_banner());
        if headed || table.name() != "table" {
            return false;
        }
        let holds_sections = |cell: Node| {
            let is_listing = |node: Node| node.name() == "pre" && node.raw_text().trim().contains('\n');
            cell.shown().any(|node| matches!(node.name(), "table" | "h1" | "h2" | "nav" | "form") || is_listing(node))
        };
        // Paragraphs are data where they fill row after row, and a page's text where one cell has most of them.
        let paragraphs: Vec<usize> = cells().map(|cell| cell.named("p").count()).collect();
        let most = paragraphs.iter().copied().max().unwrap_or(0);
        let is_one_text = most > MAX_CELL_PARAGRAPHS && most * 3 > paragraphs.iter().sum::<usize>() * 2;
        let is_one_text = is_one_text && (most > 3 * MAX_CELL_PARAGRAPHS || self.rows.iter().any(Row::is_banner));
        let labelled = cells().any(is_header_cell);
        ((self.width < 2 || self.rows.len() < 2 || is_one_text) && !labelled) || cells().any(holds_sections)
    }
}

impl<'a> Row<'a> {
    /// The cells, each once however many columns it covers.
    pub fn distinct_cells(&self) -> impl Iterator<Item = Node<'a>> {
        self.cells.chunk_by(|left, right| left == right).filter_map(|run| run[0])
    }

    /// One cell across a table of several columns: a title, or the start of a group.
    pub fn is_banner(&self) -> bool {
        self.cells.len() > 1 && self.cells.iter().all(|cell| *cell == self.cells[0])
    }

    /// Whether the markup says that this row names the columns.
    pub fn is_marked_header(&self) -> bool {
        let names_column = |cell: Node| is_header_cell(cell) && !cell.attr_has("scope", "row");
        let is_corner = |(column, cell): (usize, Node)| column == 0 && self.cells.len() > 2 && cell.text().is_empty();
        self.node.parent().is_some_and(|group| group.name() == "thead")
            || self.distinct_cells().enumerate().all(|placed| names_column(placed.1) || is_corner(placed))
    }
}
