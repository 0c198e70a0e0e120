//! Turns a page's glyphs into text in reading order.
//!
//! [`drawing`] records what the page draws, [`words`] joins glyphs into words and rows, [`grid`] takes out the ruled
//! tables, [`regions`] cuts the rest along its white space into columns and unruled [`table`]s, and [`prose`] makes
//! paragraphs of what remains. Each page is read on its own, so a range gives what the whole document gives.

mod annotations;
mod drawing;
mod grid;
mod prose;
mod regions;
mod table;
#[cfg(test)]
mod tests;
mod words;

use hayro::hayro_interpret::InterpreterCache;
use hayro::hayro_syntax::page::Page;

pub(crate) use self::annotations::text_string;
use crate::Format;

/// With a larger share of glyphs that stand for no known character, a page gets a warning.
const MAX_UNMAPPED_SHARE: f64 = 0.25;

/// A piece of a page, in reading order.
#[derive(Debug)]
enum Block {
    Heading { level: usize, text: String },
    Paragraph(String),
    Item(String),
    Code(String),
    Table(Vec<Vec<String>>),
}

/// Reads the pages of one document, keeping its fonts between them.
#[derive(Default)]
pub(crate) struct Extractor<'a> {
    cache: InterpreterCache<'a>,
}

impl<'a> Extractor<'a> {
    /// The page's text and, if much of it cannot be known, why.
    pub fn page(&mut self, page: &'a Page<'a>, format: Format) -> (String, Option<String>) {
        let mut drawing = drawing::record(page, &self.cache);
        annotations::add_undrawn_text(page, &mut drawing);
        let mut warning = None;
        if drawing.unmapped as f64 > MAX_UNMAPPED_SHARE * drawing.glyphs.len() as f64 {
            warning = Some("its fonts do not say which letters they draw; look at it with pdf_render".to_owned());
        }
        let links = if format == Format::Markdown { annotations::links(page, &drawing.glyphs) } else { Vec::new() };
        let mut blocks = Vec::new();
        for layer in drawing.layers() {
            let mut words = words::join(&layer.glyphs);
            let tables = grid::take_tables(&mut words, &layer.rules);
            blocks.extend(regions::read(words, tables, &layer.rules));
        }
        let mut text = write(&blocks, format);
        if !links.is_empty() {
            text.push_str("\n\n");
            text.push_str(&links.join("\n"));
        }
        (text, warning)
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
            (Block::Table(rows), Format::Markdown) => markdown_table(rows),
            (Block::Table(rows), Format::Plain) => rows.iter().map(|row| row.join("\t")).collect::<Vec<_>>().join("\n"),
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

fn markdown_table(rows: &[Vec<String>]) -> String {
    let line =
        |row: &Vec<String>| row.iter().map(|cell| format!(" {} |", cell.replace('|', "\\|"))).collect::<String>();
    let mut lines: Vec<String> = rows.iter().map(|row| format!("|{}", line(row))).collect();
    lines.insert(1, format!("|{}", " --- |".repeat(rows[0].len())));
    lines.join("\n")
}
