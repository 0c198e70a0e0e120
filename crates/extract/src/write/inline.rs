//! What stands within a line: text, emphasis, links, images and the labels of drawings.

use super::blocks::Writer;
use super::lines::{Flow, Gap, Lines};
use super::tex;
use crate::dom::{Affixes, Display, Node};
use crate::media::image_source;
use crate::text::collapse_whitespace;

/// Plain text has this mark too: without it, an old price would read as part of the new one.
pub(super) const STRUCK: &str = "~~";

impl<'a> Writer<'_, 'a> {
    /// A run of text. The TeX in it is not escaped.
    pub(super) fn text(&mut self, text: &str) {
        let mut written = 0;
        if text.contains('$') || text.contains('\\') {
            for (place, formula) in tex::formulas(text, self.content.document().is_typeset) {
                self.lines.text(&text[written..place.start]);
                self.lines.raw(&formula);
                written = place.end;
            }
        }
        self.lines.text(&text[written..]);
    }

    /// An inline element, with the marks that stand for its looks.
    pub(super) fn with_affixes(&mut self, node: Node<'a>) {
        let is_linked = || [node].into_iter().chain(node.descendants()).any(|part| part.name() == "a");
        // A link has brackets of its own.
        let affixes = if node.is_note_reference() && self.writes_links() && is_linked() {
            Affixes::default()
        } else {
            node.affixes()
        };
        self.affix(affixes.before, affixes.continues_number());
        self.node(node);
        self.affix(affixes.after, false);
    }

    fn affix(&mut self, affix: &str, touches: bool) {
        if touches {
            self.lines.close_gap();
        }
        match affix {
            "" | " " | "[" | "]" => self.lines.text(affix),
            mark => self.lines.raw(mark),
        }
    }

    fn writes_links(&self) -> bool {
        self.lines.markdown && self.content.has_links && !self.lines.is_marked("[")
    }

    /// The labels of an SVG, each on a line of its own if there are several.
    pub(super) fn drawing(&mut self, svg: Node<'a>) {
        let is_label = |node: &Node| matches!(node.name(), "text" | "foreignObject");
        // A `<switch>` draws the first of its children.
        let is_fallback = |node: Node| {
            node.parent().is_some_and(|it| it.name() == "switch") && node.preceding_siblings().any(|it| it.is_element())
        };
        let drawn = svg.descendants_where(|node| {
            self.keeps(node) && !is_fallback(node) && !node.parent().is_some_and(|parent| is_label(&parent))
        });
        let labels: Vec<String> = drawn.filter(is_label).map(Node::text).filter(|label| !label.is_empty()).collect();
        let gap = if labels.len() > 1 { Gap::Line } else { Gap::Space };
        for label in labels {
            self.lines.gap(gap);
            self.lines.text(&label);
        }
        self.lines.gap(gap);
    }

    pub(super) fn emphasis(&mut self, node: Node<'a>, sign: &'static str) {
        if !(self.lines.markdown || sign == STRUCK) || self.lines.is_marked(sign) {
            return self.children(node);
        }
        self.lines.mark(sign, sign.to_owned());
        self.children(node);
        self.lines.unmark();
    }

    pub(super) fn link(&mut self, link: Node<'a>) {
        // A heading's link to itself says nothing.
        let href = link.attr("href").filter(|href| {
            let is_note = link.and_ancestors().take(3).any(Node::is_note_reference);
            self.writes_links() && (self.lines.flow == Flow::Blocks || !href.starts_with('#') || is_note)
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

    pub(super) fn image(&mut self, image: Node<'a>) {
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
        match image_source(image).filter(|_| self.content.has_links).and_then(|source| destination(image, source)) {
            Some(address) => {
                let mut label = Lines::new(true, Flow::Line);
                label.mark("[", format!("]({address})"));
                label.raw("");
                label.text(&alt);
                label.unmark();
                self.lines.raw(&format!("!{}", label.finish()));
            }
            None => self.lines.text(&format!(" {alt} ")),
        }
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
