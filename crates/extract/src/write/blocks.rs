//! The walk that turns elements into Markdown or plain text.

use super::Format;
use super::callouts;
use super::code::{exact_text, language, longest_backticks, numbers_lines};
use super::inline::STRUCK;
use super::lines::{Flow, Gap, Lines};
use crate::content::Content;
use crate::dom::{Display, Node};
use crate::table::grid::is_table;

const MAX_HEADING_LEVEL: usize = 6;

pub(super) fn write(content: &Content, format: Format) -> String {
    let mut writer = Writer::new(content, format, Flow::Blocks);
    content.roots(format).for_each(|root| writer.node(root));
    writer.lines.finish()
}

pub(super) struct Writer<'c, 'a> {
    pub content: &'c Content<'a>,
    pub format: Format,
    pub lines: Lines,
    /// A link around whole blocks is written once, on the node that names it.
    pub card_link: Option<(Node<'a>, String)>,
    in_item: bool,
    /// The element of the note or warning that is being written.
    callout: Option<Node<'a>>,
    /// Whether an `<h1>` has been written as `##`, so that the headings below it move down too.
    is_demoting: bool,
}

impl<'c, 'a> Writer<'c, 'a> {
    pub fn new(content: &'c Content<'a>, format: Format, flow: Flow) -> Self {
        let lines = Lines::new(format == Format::Markdown, flow);
        Self { content, format, lines, card_link: None, in_item: false, callout: None, is_demoting: false }
    }

    pub fn kept_children(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'c, 'a> {
        let (content, format) = (self.content, self.format);
        node.children().filter(move |&child| content.keeps(child, format))
    }

    pub fn keeps(&self, node: Node) -> bool {
        self.content.keeps(node, self.format)
    }

    pub fn children(&mut self, node: Node<'a>) {
        for child in node.children() {
            if !self.keeps(child) {
                if child.display() == Display::Block {
                    self.lines.gap(Gap::Line);
                }
                continue;
            }
            if child.display() == Display::Inline {
                self.with_affixes(child);
            } else {
                self.node(child);
            }
        }
    }

    pub fn node(&mut self, node: Node<'a>) {
        if let Some((_, closer)) = self.card_link.take_if(|(named_by, _)| *named_by == node) {
            self.lines.mark("[", closer);
            self.node(node);
            return self.lines.unmark();
        }
        if let Some(text) = node.as_text() {
            return if node.parent().is_some_and(|it| it.name() == "code") {
                self.lines.text(text)
            } else {
                self.text(text)
            };
        }
        if let Some(formula) = node.formula() {
            let gap = if node.display() == Display::Block { Gap::Paragraph } else { Gap::None };
            self.lines.gap(gap);
            self.lines.raw(formula);
            return self.lines.gap(gap);
        }
        if let Some(title) = self.content.tab_title(node, self.format) {
            self.title(&title);
        }
        match node.name() {
            _ if Some(node) == self.content.headline && self.is_structured() => self.heading(node),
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
            "svg" => self.drawing(node),
            "iframe" | "frame" => match self.content.frame_text(node) {
                Some(text) if self.lines.is_flat() => self.lines.raw(&text.replace('\n', " ")),
                Some(text) => self.lines.verbatim(text),
                None => {}
            },
            "input"
                if node.attr_has("type", "checkbox")
                    && self.lines.markdown
                    && (self.in_item || self.lines.is_flat()) =>
            {
                self.lines.raw(if node.attr("checked").is_some() { "[x]" } else { "[ ]" });
                self.lines.gap(Gap::Space);
            }
            "select" | "textarea" | "video" | "audio" | "canvas" | "object" => self.lines.gap(Gap::Space),
            "ul" | "ol" | "menu" if !self.lines.is_flat() => self.list(node),
            "li" if !self.lines.is_flat() => self.item(node, "- ".to_owned()),
            "blockquote" if self.is_structured() => self.indented(node, "> ".to_owned(), "> "),
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" if self.is_structured() => self.heading(node),
            "dt" if self.is_structured() => self.bold_block(node),
            _ if self.is_structured() && self.callout.is_none() && node.is_callout() => self.callout(node),
            _ if self.is_callout_title(node) => self.bold_block(node),
            _ if node.display() == Display::Block && !self.lines.is_flat() && is_table(node) => self.table(node),
            _ if node.display() == Display::Block => self.block(node),
            _ => self.children(node),
        }
    }

    fn is_structured(&self) -> bool {
        self.lines.markdown && !self.lines.is_flat()
    }

    pub fn block(&mut self, node: Node<'a>) {
        let gap = if self.in_item && node.name() != "p" { Gap::Line } else { Gap::Paragraph };
        self.edge(node, gap);
        self.children(node);
        self.edge(node, gap);
    }

    fn edge(&mut self, block: Node, gap: Gap) {
        self.lines.gap(gap);
        if matches!(block.name(), "p" | "li" | "dt") {
            self.lines.break_cell();
        }
    }

    /// A term, or the title of a box. Some pages put whole blocks in one, which then stay plain.
    fn bold_block(&mut self, node: Node<'a>) {
        let holds_blocks = node.shown().filter(|below| below.display() == Display::Block).nth(1).is_some();
        if holds_blocks || self.lines.is_marked("**") {
            return self.block(node);
        }
        self.lines.mark("**", "**".to_owned());
        self.block(node);
        self.lines.unmark();
    }

    fn callout(&mut self, node: Node<'a>) {
        self.callout = Some(node);
        self.lines.gap(Gap::Paragraph);
        self.lines.indent("> ".to_owned(), "> ");
        if let Some(title) = callouts::missing_title(node) {
            self.title(title);
        }
        self.children(node);
        self.lines.outdent(Gap::Paragraph);
        self.callout = None;
    }

    fn is_callout_title(&self, node: Node) -> bool {
        self.callout.is_some() && node.display() == Display::Block && callouts::is_title(node)
    }

    fn title(&mut self, title: &str) {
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
        let level = (self.level(node) + usize::from(self.content.is_framed)).min(MAX_HEADING_LEVEL);
        self.lines.indent(format!("{} ", "#".repeat(level)), "");
        self.lines.flow = Flow::Line;
        self.children(node);
        self.lines.flow = Flow::Blocks;
        self.lines.outdent(Gap::Paragraph);
    }

    /// Where the content has a headline, that alone is written as `#`.
    fn level(&mut self, heading: Node<'a>) -> usize {
        let own = heading.heading_level().unwrap_or(1);
        let Some(headline) = self.content.headline else { return own };
        if heading == headline {
            self.is_demoting = false;
            return 1;
        }
        self.is_demoting |= own == 1;
        own + usize::from(self.is_demoting)
    }

    fn list(&mut self, list: Node<'a>) {
        let gap = if self.in_item { Gap::Line } else { Gap::Paragraph };
        let number_in = |node: Node, name| node.attr(name).and_then(|value| value.trim().parse::<u32>().ok());
        let is_reversed = list.attr("reversed").is_some();
        let first = if is_reversed { list.shown_elements().filter(|child| child.name() == "li").count() } else { 1 };
        let mut number = number_in(list, "start").unwrap_or(first as u32);
        self.lines.gap(gap);
        for child in self.kept_children(list) {
            if child.name() == "li" && list.name() == "ol" {
                number = number_in(child, "value").unwrap_or(number);
                self.item(child, format!("{number}. "));
                number = number.saturating_add_signed(if is_reversed { -1 } else { 1 });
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
        if self.lines.is_flat() || code.trim().is_empty() {
            self.inline_code(&format!(" {code} "));
        } else if self.lines.markdown {
            let fence = "`".repeat(longest_backticks(code).max(2) + 1);
            self.lines.verbatim(&format!("{fence}{}\n{code}\n{fence}", language(pre).unwrap_or_default()));
        } else {
            self.lines.verbatim(code);
        }
    }
}
