//! Turns a page's glyphs into text in reading order.
//!
//! [`drawing`] records what the page draws, and [`scan`] adds the words of a scanned page. [`words`] joins glyphs into
//! words and rows, [`margins`] takes out running heads, and [`line_numbers`] those of code.
//! [`table`] takes out the ruled tables, [`regions`] cuts the
//! rest along its white space into columns and unruled tables, and [`prose`] makes paragraphs of what remains.
//! [`continuation`] follows a table from one page to the next.

mod annotations;
mod continuation;
mod drawing;
mod fonts;
mod hocr;
mod line_numbers;
mod margins;
mod overprint;
mod prose;
mod regions;
mod rules;
pub(crate) mod scan;
mod table;
#[cfg(test)]
mod tests;
mod words;

use hayro::hayro_syntax::page::Page;

pub(crate) use self::annotations::text_string;
use self::continuation::OpenTable;
use self::drawing::Layer;
pub(crate) use self::drawing::{Cache, Drawing};
use self::margins::RunningHeads;
use self::table::Table;
use self::words::Row;
use crate::grid::Grid;
use crate::protocol::TablePart;
use crate::{Format, PageText};

/// With a larger share of glyphs that stand for no known character, a page gets a warning.
const MAX_UNMAPPED_SHARE: f64 = 0.25;

/// Text that is smaller than this share of the usual size is small print.
const SMALL_PRINT: f64 = 0.95;

/// A piece of a page, in reading order.
#[derive(Debug)]
enum Block {
    Heading { level: usize, text: String },
    Paragraph(String),
    Item(String),
    Code(String),
    Table(Table),
}

/// What `page` draws.
pub(crate) fn record<'a>(page: &'a Page<'a>, cache: &mut Cache<'a>) -> Drawing {
    let mut drawing = drawing::record(page, cache);
    scan::drop_hidden_text(&mut drawing);
    annotations::add_undrawn_text(page, &mut drawing);
    drawing
}

/// Reads the pages of one document in order, keeping between them its running heads and an unfinished table.
#[derive(Default)]
pub(crate) struct Extractor {
    heads: RunningHeads,
    open_table: Option<OpenTable>,
    no_links: bool,
}

impl Extractor {
    pub fn new(no_links: bool) -> Self {
        Self { no_links, ..Self::default() }
    }

    /// The text and the tables of the page with this `number` and, if much of it cannot be known, why.
    pub fn read<'a>(
        &mut self,
        number: u32,
        page: &'a Page<'a>,
        drawing: Drawing,
        format: Format,
    ) -> (PageText, Option<String>) {
        let mut warning = None;
        if drawing.unmapped as f64 > MAX_UNMAPPED_SHARE * drawing.glyphs.len() as f64 {
            warning = Some("its fonts do not say which letters they draw; look at it with pdf_render".to_owned());
        }
        let lists_links = format == Format::Markdown && !self.no_links;
        let links = if lists_links { annotations::links(page, &drawing.glyphs) } else { Vec::new() };
        let mut open_table = self.open_table.take().filter(|table| table.page + 1 == number);
        let (mut blocks, mut tables) = (Vec::new(), Vec::new());
        for (index, layer) in drawing.layers().into_iter().enumerate() {
            let still_open = self.read_layer(number, &layer, index == 0, open_table.take(), &mut blocks, &mut tables);
            if index == 0 {
                self.open_table = still_open;
            }
        }
        let mut text = write(&blocks, format);
        if !links.is_empty() {
            text.push_str("\n\n");
            text.push_str(&links.join("\n"));
        }
        (PageText { page: number, text, scan: None, tables }, warning)
    }

    /// Adds a layer's blocks and tables to those of its page, and gives the table that it ends with.
    fn read_layer(
        &mut self,
        number: u32,
        layer: &Layer,
        is_main: bool,
        open_table: Option<OpenTable>,
        blocks: &mut Vec<Block>,
        tables: &mut Vec<TablePart>,
    ) -> Option<OpenTable> {
        let (words, rules) = (words::join(&layer.glyphs), &layer.rules);
        let body_size = words::median_size(&words);
        let mut rows = words::rows(words);
        let (mut head, foot) = self.heads.take(number, &mut rows, layer, body_size, is_main);
        line_numbers::remove(&mut rows);
        let last_row = |rows: &[Row]| {
            let open = open_table.as_ref()?;
            table::last_row(rows, &open.columns, rules).filter(|(table, _)| open.rows_of(table).is_some())
        };
        // A table's last row, alone at the top of a page, looks much like a running head.
        if head
            .last()
            .is_some_and(|row| row.size > SMALL_PRINT * body_size && last_row(std::slice::from_ref(row)).is_some())
        {
            rows.splice(..0, head.pop());
        }
        let mut body = Vec::new();
        if let Some((table, length)) = last_row(&rows) {
            body.push(Block::Table(table));
            rows.drain(..length);
        }
        let ruled = table::take_tables(&mut rows, rules);
        body.extend(regions::read(rows, ruled, rules, body_size));
        let still_open = continuation::follow(number, open_table, &mut body, tables);
        blocks.extend(prose::read(&head, body_size));
        blocks.append(&mut body);
        blocks.extend(prose::read(&foot, body_size));
        still_open
    }
}

fn write(blocks: &[Block], format: Format) -> String {
    let mut text = String::new();
    let mut after_item = false;
    for block in blocks {
        let is_item = matches!(block, Block::Item(_));
        if !text.is_empty() {
            text.push_str(if is_item && after_item { "\n" } else { "\n\n" });
        }
        after_item = is_item;
        text.push_str(&match (block, format) {
            (Block::Heading { level, text }, Format::Markdown) => format!("{} {text}", "#".repeat(*level)),
            (Block::Paragraph(text), Format::Markdown) => text.lines().map(escape).collect::<Vec<_>>().join("\n"),
            (Block::Code(code), Format::Markdown) => {
                let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
                format!("{fence}\n{code}\n{fence}")
            }
            (Block::Table(table), Format::Markdown) => markdown_table(&table.grid),
            (Block::Table(Table { grid, .. }), Format::Plain) => {
                (0..grid.rows.len()).map(|row| grid.line(row).join("\t")).collect::<Vec<_>>().join("\n")
            }
            (Block::Heading { text, .. } | Block::Paragraph(text) | Block::Item(text) | Block::Code(text), _) => {
                text.clone()
            }
        });
    }
    text
}

/// Keeps a line of the document from being read as a heading, a fence or a page marker.
fn escape(line: &str) -> String {
    let is_markup = ["#", "```", "<!--"].iter().any(|start| line.starts_with(start));
    format!("{}{line}", if is_markup { "\\" } else { "" })
}

fn markdown_table(grid: &Grid) -> String {
    let line = |row| grid.line(row).iter().map(|cell| format!(" {} |", cell.replace('|', "\\|"))).collect::<String>();
    let mut lines: Vec<String> = (0..grid.rows.len()).map(|row| format!("|{}", line(row))).collect();
    lines.insert(1, format!("|{}", " --- |".repeat(grid.width())));
    lines.join("\n")
}
