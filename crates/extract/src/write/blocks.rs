//! The walk that turns elements into Markdown or plain text.

use super::Format;
use super::code::{exact_text, language, longest_backticks, numbers_lines};
use super::lines::{Gap, Lines};
use crate::content::Content;
use crate::dom::{Display, Node};
use crate::media::image_source;
use crate::table::grid::{Grid, Row, is_table};
use crate::table::header;
use crate::text::collapse_whitespace;

/// A merged cell's text is repeated in each place that it covers, unless it is longer than this.
const MAX_REPEATED_CELL: usize = 200;
/// Plain text has this mark too: without it, an old price would read as part of the new one.
const STRUCK: &str = "~~";

pub(super) fn write(content: &Content, format: Format) -> String {
    let mut writer = Writer::new(content, format, false);
    content.roots(format).for_each(|root| writer.node(root));
    writer.lines.finish()
}

struct Writer<'c, 'a> {
    content: &'c Content<'a>,
    format: Format,
    lines: Lines,
    in_item: bool,
    /// A link around whole blocks is written once, on the node that names it.
    card_link: Option<(Node<'a>, String)>,
}

impl<'c, 'a> Writer<'c, 'a> {
    fn new(content: &'c Content<'a>, format: Format, flat: bool) -> Self {
        Self { content, format, lines: Lines::new(format == Format::Markdown, flat), in_item: false, card_link: None }
    }

    fn kept_children(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'c, 'a> {
        let (content, format) = (self.content, self.format);
        node.children().filter(move |&child| content.keeps(child, format))
    }

    fn keeps(&self, node: Node) -> bool {
        self.content.keeps(node, self.format)
    }

    fn children(&mut self, node: Node<'a>) {
        for child in node.children() {
            if !self.keeps(child) {
                if child.display() == Display::Block {
                    self.lines.gap(Gap::Line);
                }
                continue;
            }
            if child.display() == Display::Inline
                && let Some(separator) = child.separator()
            {
                self.lines.text(separator.encode_utf8(&mut [0; 4]));
            }
            self.node(child);
        }
    }

    fn node(&mut self, node: Node<'a>) {
        if let Some((_, closer)) = self.card_link.take_if(|(named_by, _)| *named_by == node) {
            self.lines.mark("[", closer);
            self.node(node);
            return self.lines.unmark();
        }
        if let Some(text) = node.as_text() {
            return self.lines.text(text);
        }
        if let Some(title) = self.content.tab_title(node, self.format) {
            self.tab_title(&title);
        }
        match node.name() {
            "a" => self.link(node),
            "td" if numbers_lines(node) => {}
            _ if node.display() == Display::Inline && node.is_struck_out() => self.emphasis(node, STRUCK),
            "b" | "strong" => self.emphasis(node, "**"),
            "i" | "em" => self.emphasis(node, "*"),
            "code" | "kbd" | "samp" | "tt" => self.code(node),
            "pre" | "xmp" | "listing" | "plaintext" => self.preformatted(node),
            "div" if node.is_listing() => self.preformatted(node),
            "br" => self.lines.line_break(),
            "img" => self.image(node),
            "math" => self.formula(node),
            "input"
                if node.attr_has("type", "checkbox") && self.lines.markdown && (self.in_item || self.lines.flat) =>
            {
                self.lines.raw(if node.attr("checked").is_some() { "[x]" } else { "[ ]" });
                self.lines.gap(Gap::Space);
            }
            "svg" | "select" | "textarea" | "video" | "audio" | "canvas" | "object" => self.lines.gap(Gap::Space),
            "ul" | "ol" | "menu" if !self.lines.flat => self.list(node),
            "li" if !self.lines.flat => self.item(node, "- ".to_owned()),
            "blockquote" if self.is_structured() => self.indented(node, "> ".to_owned(), "> "),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if self.is_structured() => self.heading(node),
            _ if node.display() == Display::Block && !self.lines.flat && is_table(node) => self.table(node),
            _ if node.display() == Display::Block => self.block(node),
            _ => self.children(node),
        }
    }

    fn is_structured(&self) -> bool {
        self.lines.markdown && !self.lines.flat
    }

    fn block(&mut self, node: Node<'a>) {
        let gap = if self.in_item && node.name() != "p" { Gap::Line } else { Gap::Paragraph };
        self.lines.gap(gap);
        self.children(node);
        self.lines.gap(gap);
    }

    fn tab_title(&mut self, title: &str) {
        let sign = if self.lines.markdown { "**" } else { "" };
        self.lines.gap(Gap::Paragraph);
        self.lines.mark(sign, sign.to_owned());
        self.lines.text(title);
        self.lines.unmark();
        self.lines.gap(Gap::Paragraph);
    }

    fn indented(&mut self, node: Node<'a>, first: String, later: &'static str) {
        self.lines.gap(Gap::Paragraph);
        self.lines.indent(first, later);
        self.children(node);
        self.lines.outdent(Gap::Paragraph);
    }

    fn heading(&mut self, node: Node<'a>) {
        // A heading whose end tag is missing swallows the blocks after it.
        if node.shown().filter(|below| matches!(below.name(), "p" | "li" | "tr")).nth(1).is_some() {
            return self.block(node);
        }
        self.lines.gap(Gap::Paragraph);
        self.lines.indent(format!("{} ", "#".repeat(node.heading_level().unwrap_or(1))), "");
        self.lines.flat = true;
        self.children(node);
        self.lines.flat = false;
        self.lines.outdent(Gap::Paragraph);
    }

    fn list(&mut self, list: Node<'a>) {
        let gap = if self.in_item { Gap::Line } else { Gap::Paragraph };
        let number_in = |node: Node, name| node.attr(name).and_then(|value| value.trim().parse::<u32>().ok());
        let mut number = number_in(list, "start").unwrap_or(1);
        self.lines.gap(gap);
        for child in self.kept_children(list) {
            if child.name() == "li" && list.name() == "ol" {
                number = number_in(child, "value").unwrap_or(number);
                self.item(child, format!("{number}. "));
                number = number.saturating_add(1);
            } else {
                self.node(child);
            }
        }
        self.lines.gap(gap);
    }

    fn item(&mut self, item: Node<'a>, marker: String) {
        const SPACES: &str = "            ";
        let marker = if self.lines.markdown { marker } else { String::new() };
        let later = &SPACES[..marker.len()];
        let was_in_item = std::mem::replace(&mut self.in_item, true);
        self.lines.gap(Gap::Line);
        self.lines.indent(marker, later);
        self.children(item);
        self.lines.outdent(Gap::Line);
        self.in_item = was_in_item;
    }

    fn emphasis(&mut self, node: Node<'a>, sign: &'static str) {
        if !(self.lines.markdown || sign == STRUCK) || self.lines.is_marked(sign) {
            return self.children(node);
        }
        self.lines.mark(sign, sign.to_owned());
        self.children(node);
        self.lines.unmark();
    }

    fn link(&mut self, link: Node<'a>) {
        // A heading's link to itself says nothing.
        let href = link.attr("href").filter(|href| {
            self.lines.markdown && !self.lines.is_marked("[") && !(self.lines.flat && href.starts_with('#'))
        });
        let Some(address) = href.and_then(|href| destination(link, href)) else {
            return self.children(link);
        };
        let closer = format!("]({address})");
        if link.shown().any(|below| below.display() == Display::Block && below.name() != "br") {
            let kept = || link.descendants_where(|below| self.keeps(below));
            let has_words = |below: &Node| below.as_text().is_some_and(|text| !text.trim().is_empty());
            let named_by = kept().find(|below| below.heading_level().is_some()).or_else(|| kept().find(has_words));
            self.card_link = named_by.or_else(|| link.named("img").next()).map(|named_by| (named_by, closer));
            self.children(link);
        } else {
            self.lines.mark("[", closer);
            self.children(link);
            self.lines.unmark();
        }
    }

    fn image(&mut self, image: Node<'a>) {
        if !self.lines.markdown {
            return;
        }
        let alt = collapse_whitespace(image.attr("alt").unwrap_or_default());
        let width = image.attr("width").and_then(|width| width.trim().parse::<u32>().ok());
        let in_figure = || image.ancestors().take(4).any(|above| above.name() == "figure");
        let decorates = image.attr("alt").is_some() && !in_figure() && width.is_none_or(|width| width < 200);
        if alt.is_empty() && (decorates || width.is_some_and(|width| width < 50)) {
            return;
        }
        match image_source(image).and_then(|source| destination(image, source)) {
            Some(address) => {
                let mut label = Lines::new(true, true);
                label.mark("[", format!("]({address})"));
                label.raw("");
                label.text(&alt);
                label.unmark();
                self.lines.raw(&format!("!{}", label.finish()));
            }
            None => self.lines.text(&format!(" {alt} ")),
        }
    }

    fn formula(&mut self, math: Node<'a>) {
        let is_tex = |note: &Node| note.attr_has("encoding", "application/x-tex");
        let tex = math
            .attr("alttext")
            .map(str::to_owned)
            .or_else(|| math.named("annotation").find(is_tex).map(Node::raw_text));
        match tex.filter(|_| self.lines.markdown) {
            Some(tex) => self.lines.raw(&format!("${}$", collapse_whitespace(&tex))),
            None => self.children(math),
        }
    }

    fn code(&mut self, code: Node<'a>) {
        if !self.lines.markdown || code.shown().any(|below| matches!(below.name(), "a" | "pre")) {
            return self.children(code);
        }
        let exact = exact_text(code);
        if code.shown().any(|below| below.display() == Display::Block) && exact.trim().contains('\n') {
            return self.preformatted(code);
        }
        self.inline_code(&exact);
    }

    fn inline_code(&mut self, exact: &str) {
        if !self.lines.markdown || exact.trim().is_empty() {
            return self.lines.text(exact);
        }
        let fence = "`".repeat(longest_backticks(exact) + 1);
        let pad = if fence.len() > 1 { " " } else { "" };
        let space_if = |spaced: bool| if spaced { Gap::Space } else { Gap::None };
        self.lines.gap(space_if(exact.starts_with(char::is_whitespace)));
        self.lines.raw(&format!("{fence}{pad}{}{pad}{fence}", exact.trim().replace('\n', " ")));
        self.lines.gap(space_if(exact.ends_with(char::is_whitespace)));
    }

    fn preformatted(&mut self, pre: Node<'a>) {
        let exact = exact_text(pre);
        let code = exact.trim_matches('\n');
        if self.lines.flat || code.trim().is_empty() {
            self.inline_code(&format!(" {code} "));
        } else if self.lines.markdown {
            let fence = "`".repeat(longest_backticks(code).max(2) + 1);
            self.lines.verbatim(&format!("{fence}{}\n{code}\n{fence}", language(pre).unwrap_or_default()));
        } else {
            self.lines.verbatim(code);
        }
    }

    fn table(&mut self, table: Node<'a>) {
        let fits_in_cells = |grid: &Grid| {
            grid.width > 1
                && !grid.is_layout(table)
                && table.shown().all(|below| !matches!(below.name(), "pre" | "table"))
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
            let mut writer = Writer::new(self.content, self.format, true);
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

/// An absolute address that is safe between Markdown's parentheses, unless it leads nowhere that a reader can go.
fn destination(node: Node, href: &str) -> Option<String> {
    let url = node.document().resolve(href).filter(|_| !matches!(href.trim(), "" | "#"))?;
    if matches!(url.scheme(), "data" | "javascript" | "blob" | "vbscript" | "about") {
        return None;
    }
    let address = String::from(url);
    if !address.contains(['(', ')', ' ']) {
        return Some(address);
    }
    Some(address.replace('(', "%28").replace(')', "%29").replace(' ', "%20"))
}
