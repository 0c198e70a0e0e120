//! Small marks that are no part of the text beside them: permalink signs, sort keys and references to footnotes.

use html5ever::local_name;

use super::{Display, Document, Node, Role};
use crate::HashSet;

/// A mark is a few elements around a few characters.
const MAX_MARK_NODES: usize = 12;
const MAX_MARK_BYTES: usize = 20;

impl Document {
    /// Hides permalink signs and sort keys, and notes which elements refer to footnotes.
    pub(super) fn find_marks(&mut self) {
        let (mut unread, mut raised) = (Vec::new(), Vec::new());
        for node in self.body().shown().filter(|node| node.range().len() <= MAX_MARK_NODES) {
            match node.data().name {
                local_name!("a") if is_permalink(node) => unread.push(node.index()),
                local_name!("a") if is_note_link(node) => raised.push(node),
                local_name!("span") if node.classes().any(is_sort_key) => unread.push(node.index()),
                local_name!("sup") => raised.push(node),
                _ => {}
            }
        }
        let notes: HashSet<String> = raised.iter().filter(|mark| opens_note(**mark)).map(|mark| mark.text()).collect();
        raised.retain(|&mark| refers_to_note(mark, &notes));
        raised.dedup_by(|inner, outer| outer.contains(*inner));
        let references: Vec<usize> = raised.into_iter().map(Node::index).collect();
        references.into_iter().for_each(|index| self.nodes[index].role = Role::NoteReference);
        unread.into_iter().for_each(|index| self.nodes[index].display = Display::None);
    }
}

fn is_sort_key(class: &str) -> bool {
    matches!(class, "sortkey" | "sort-key" | "sort_key" | "sortKey" | "sort-value")
}

fn leads_to_anchor(link: Node) -> bool {
    link.name() == "a" && link.known_attr(&local_name!("href")).is_some_and(|href| href.contains('#'))
}

/// The "¶" or "#" that links to the heading, term or caption that it stands in.
fn is_permalink(link: Node) -> bool {
    let is_title =
        |above: Node| above.heading_level().is_some() || matches!(above.name(), "dt" | "caption" | "summary");
    if !leads_to_anchor(link) {
        return false;
    }
    let text = link.text();
    let is_sign = |c: char| "¶#§🔗⚓◆∞\u{200B}\u{FE0E}\u{FE0F}\u{F0C1}".contains(c);
    let says_so =
        ["permalink", "link to this", "anchor link"].iter().any(|start| text.to_lowercase().starts_with(start));
    text == "¶"
        || (!text.is_empty() && (text.chars().all(is_sign) || says_so) && link.ancestors().take(3).any(is_title))
}

fn is_note_link(link: Node) -> bool {
    leads_to_anchor(link)
        && (link.attr("role") == Some("doc-noteref")
            || link.classes().any(|class| matches!(class, "footnote-reference" | "footnote-ref" | "noteref"))
            || (link.children().count() == 1 && link.children().all(|only| only.name() == "sup")))
}

/// Whether a raised mark starts its line, as that of a footnote itself does.
fn opens_note(mark: Node) -> bool {
    let is_blank = |node: &Node| node.as_text().is_some_and(|text| text.trim().is_empty());
    let starts_line = mark.preceding_siblings().find(|before| !is_blank(before)).is_none_or(|it| it.name() == "br");
    starts_line && mark.ancestors().take(2).any(|above| above.display() == Display::Block)
}

/// `notes` has the marks that open a line somewhere on the page.
fn refers_to_note(mark: Node, notes: &HashSet<String>) -> bool {
    let text = mark.text();
    if text.is_empty() || text.len() > MAX_MARK_BYTES {
        return false;
    }
    let is_power = || {
        let base = mark.text_before(MAX_MARK_BYTES);
        let word = base.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        word == "10" || (word.len() <= 2 && word.ends_with(char::is_alphabetic))
    };
    mark.name() == "a"
        || mark.descendants().any(leads_to_anchor)
        || text.starts_with('[')
        || text.chars().all(|c| "*†‡§".contains(c))
        || mark.has_class_word(&["reference", "ref", "footnote", "fn", "note"])
        || (notes.contains(&text) && !opens_note(mark) && !is_power())
}
