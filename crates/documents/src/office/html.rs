//! Writes `anydoc`'s model of a document as HTML.

use anydoc::model::{
    Block, CellSlot, Document, ImageSource, Inline, LinkTarget, List, MarkerKind, Note, Style, Table, checkbox_text,
    inlines_are_empty, inlines_to_plain_text,
};

use super::{marks, sheet};
use crate::grid::{Cell, Grid, escape};

struct Writer<'a> {
    html: String,
    notes: &'a [Note],
}

pub(super) fn write(document: &Document, is_workbook: bool) -> String {
    let mut writer = Writer { html: String::new(), notes: &document.notes };
    let mut sheet_name = None;
    for block in &document.blocks {
        match block {
            Block::Table(table) if is_workbook => {
                let grid = writer.grid(table);
                sheet::write(&mut writer.html, &grid, sheet_name.take().as_deref());
                continue;
            }
            Block::Heading { content, .. } if is_workbook => sheet_name = Some(inlines_to_plain_text(content)),
            _ => {}
        }
        writer.block(block);
    }
    for (index, note) in document.notes.iter().enumerate() {
        writer.html += &format!("<p>[{}] ", index + 1);
        writer.in_one_block(&note.blocks);
        writer.html.push_str("</p>");
    }
    writer.html
}

impl Writer<'_> {
    fn within(&mut self, tag: &str, content: impl FnOnce(&mut Self)) {
        self.html.extend(["<", tag, ">"]);
        content(self);
        self.html.extend(["</", tag, ">"]);
    }

    fn blocks(&mut self, blocks: &[Block]) {
        for block in blocks {
            self.block(block);
        }
    }

    fn block(&mut self, block: &Block) {
        match block {
            Block::Heading { level, content, .. } => {
                self.within(&format!("h{}", level.clamp(&1, &6)), |this| this.inlines(content, false));
            }
            Block::Paragraph(inlines) if inlines_are_empty(inlines) => {}
            Block::Paragraph(inlines) => self.within("p", |this| this.inlines(inlines, true)),
            Block::List(list) => self.list(list),
            Block::Table(table) => self.table(table),
            Block::BlockQuote(blocks) => self.within("blockquote", |this| this.blocks(blocks)),
            Block::CodeBlock { lang, text } => {
                let class = lang.as_deref().map(|lang| format!(" class='language-{}'", escape(lang)));
                self.html += &format!("<pre><code{}>", class.unwrap_or_default());
                self.text(text);
                self.html.push_str("</code></pre>");
            }
            Block::Rule => self.html.push_str("<hr>"),
            Block::Math(tex) => self.formula(tex, "block"),
        }
    }

    /// Writes paragraphs as lines, for a cell, an item or a note.
    fn in_one_block(&mut self, blocks: &[Block]) {
        let mut is_after_line = false;
        for block in blocks {
            match block {
                Block::Paragraph(inlines) if inlines_are_empty(inlines) => continue,
                Block::Paragraph(inlines) => {
                    if is_after_line {
                        self.html.push_str("<br>");
                    }
                    self.inlines(inlines, true);
                }
                _ => self.block(block),
            }
            is_after_line = matches!(block, Block::Paragraph(_));
        }
    }

    /// Markdown numbers items in one way, so other labels, such as `b.` and `2.1`, are written out.
    fn list(&mut self, list: &List) {
        let is_decimal =
            list.marker == MarkerKind::Decimal && list.items.iter().all(|item| item.marker_label.is_none());
        self.html += &if is_decimal { format!("<ol start={}>", list.start) } else { "<ul>".to_owned() };
        for (item, number) in list.items.iter().zip(0..) {
            self.html.push_str("<li>");
            if list.ordered() && !is_decimal {
                let label =
                    item.marker_label.clone().unwrap_or_else(|| list.marker.label(list.start.saturating_add(number)));
                self.text(&(label + " "));
            }
            self.in_one_block(&item.blocks);
        }
        self.html.push_str(if is_decimal { "</ol>" } else { "</ul>" });
    }

    fn table(&mut self, table: &Table) {
        let contents = || {
            table.grid.iter().flatten().filter_map(|slot| match slot {
                CellSlot::Origin(cell) => Some(&cell.blocks),
                CellSlot::Covered { .. } => None,
            })
        };
        // A box around text, or a table that holds tables, only arranges the page.
        if contents().count() == 1 || contents().flatten().any(|block| matches!(block, Block::Table(_))) {
            return contents().for_each(|blocks| self.blocks(blocks));
        }
        let mut grid = self.grid(table);
        grid.compact();
        let header_rows = if table.header_rows > 1 { table.header_rows } else { grid.header_rows() };
        grid.write_html(&mut self.html, None, None, header_rows);
    }

    fn grid(&mut self, table: &Table) -> Grid {
        let (height, width) = (table.grid.len(), table.grid.iter().map(Vec::len).max().unwrap_or(0));
        let mut grid = Grid::new(height, width);
        for (row, slots) in table.grid.iter().enumerate() {
            for (column, slot) in slots.iter().enumerate() {
                let CellSlot::Origin(cell) = slot else { continue };
                if cell.is_empty() {
                    continue;
                }
                let outer = std::mem::take(&mut self.html);
                self.in_one_block(&cell.blocks);
                let html = std::mem::replace(&mut self.html, outer);
                let inlines = || {
                    cell.blocks.iter().flat_map(|block| match block {
                        Block::Paragraph(inlines) | Block::Heading { content: inlines, .. } => &inlines[..],
                        _ => &[],
                    })
                };
                let text =
                    inlines().map(|inline| inlines_to_plain_text(std::slice::from_ref(inline))).collect::<String>();
                let bold =
                    inlines().any(|inline| matches!(inline, Inline::Text { style: Style { bold: true, .. }, .. }));
                let rows = row..(row + cell.row_span.max(1) as usize).min(height);
                let columns = column..(column + cell.col_span.max(1) as usize).min(width);
                let text = text.trim().replace(|letter| marks::tag(letter).is_some(), "");
                grid.place(rows, columns, Cell { html: (html != text).then_some(html), text, bold });
            }
        }
        grid
    }

    fn inlines(&mut self, inlines: &[Inline], may_be_bold: bool) {
        let has_same_style = |a: &Inline, b: &Inline| matches!((a, b), (Inline::Text { style: a, .. }, Inline::Text { style: b, .. }) if a == b);
        for run in inlines.chunk_by(has_same_style) {
            match &run[0] {
                Inline::Text { style, .. } => {
                    let tags = [
                        (style.bold && may_be_bold, "b"),
                        (style.italic, "i"),
                        (style.strike, "del"),
                        (style.code, "code"),
                    ];
                    let tags = tags.iter().filter(|(is_set, _)| *is_set).map(|(_, tag)| *tag);
                    self.html.extend(tags.clone().flat_map(|tag| ["<", tag, ">"]));
                    self.text(&inlines_to_plain_text(run));
                    self.html.extend(tags.rev().flat_map(|tag| ["</", tag, ">"]));
                }
                Inline::Link { content, target: LinkTarget::External(address) } => {
                    self.html += &format!("<a href='{}'>", escape(address));
                    self.inlines(content, may_be_bold);
                    self.html.push_str("</a>");
                }
                Inline::Link { content, .. } => self.inlines(content, may_be_bold),
                Inline::Image { alt, source: ImageSource::External(address) } => {
                    self.html += &format!("<img alt='{}' src='{}'>", escape(alt), escape(address));
                }
                Inline::Image { alt, .. } => self.text(alt),
                Inline::NoteRef(id) => {
                    if let Some(index) = self.notes.iter().position(|note| note.id == *id) {
                        self.html += &format!("[{}]", index + 1);
                    }
                }
                Inline::LineBreak => self.html.push_str("<br>"),
                Inline::Math(tex) => self.formula(tex, "inline"),
                Inline::Checkbox(is_checked) => self.html.extend([checkbox_text(*is_checked), " "]),
                Inline::Anchor(_) => {}
            }
        }
    }

    fn formula(&mut self, tex: &str, display: &str) {
        let annotation = format!("<annotation encoding='application/x-tex'>{}</annotation>", escape(tex));
        self.html += &format!("<math display={display}><semantics>{annotation}</semantics></math>");
    }

    fn text(&mut self, text: &str) {
        for letter in escape(text).chars() {
            match marks::tag(letter) {
                // A word is often stored in several runs, each with marks of its own.
                Some(tag) if self.html.strip_suffix(&tag[1..]).is_some_and(|before| before.ends_with("</")) => {
                    self.html.truncate(self.html.len() - tag.len() - 1);
                }
                Some(tag) => self.html.push_str(tag),
                None => self.html.push(letter),
            }
        }
    }
}
