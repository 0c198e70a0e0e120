//! Finding what a page says twice, such as a section that it has once for wide screens and once for narrow ones.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::kind::Kind;
use super::names::are_similar;
use super::{Extractor, Verdict};
use crate::dom::{Display, Node};

impl<'a> Extractor<'a> {
    /// Sections with the text of an earlier one but other classes. Similar list items with the same text are not duplicates.
    pub(super) fn duplicates(&self, root: Node<'a>) -> Vec<(Node<'a>, Verdict)> {
        let mut first_with: HashMap<(u32, u64), Node> = HashMap::new();
        let mut duplicates = Vec::new();
        let mut visit = |node: Node<'a>| {
            let text = self.measures[node].text;
            if node.display() == Display::Text
                || !self.is_kept(node)
                || text < 80
                || matches!(node.name(), "pre" | "table" | "blockquote")
                || node.is_listing()
            {
                return false;
            }
            if node.attr("class").is_none() {
                return true;
            }
            // The same length, opening and ending stand for the same text, at a cost that does not grow with depth.
            let has_text = |below: &Node| below.as_text().is_some() && self.measures[*below].text > 0;
            let ends = [node.descendants().find(has_text), node.descendants().rfind(has_text)];
            let ends = ends.map(|end| end.and_then(Node::as_text).map(str::trim));
            let first =
                *first_with.entry((text, BuildHasherDefault::<DefaultHasher>::new().hash_one(ends))).or_insert(node);
            let styles = |node: Node<'a>| node.and_ancestors().take(3).map(|above| above.classes().next());
            let has_same_text = !first.contains(node) && first.text() == node.text();
            let is_duplicate = has_same_text && !are_similar(first, node) && !styles(first).eq(styles(node));
            if is_duplicate {
                duplicates.push((node, Verdict::Dropped));
            }
            // What is inside a similar item would be compared with the earlier item, and not with its own counterpart.
            !has_same_text
        };
        root.descendants_where(&mut visit).for_each(drop);
        duplicates
    }

    /// A link that repeats one just before it and, in a thread, the "Reply" and "Quote" under every post.
    pub(super) fn repeated_links(&self, kind: Kind, root: Node<'a>) -> Vec<(Node<'a>, Verdict)> {
        const LOOK_BACK: usize = 4;
        let outside_text = |node: Node| {
            self.is_kept(node) && !matches!(node.name(), "p" | "pre" | "code" | "dt" | "table") && !node.is_listing()
        };
        let is_short_link = |node: &Node| node.name() == "a" && (1..100).contains(&self.measures[*node].text);
        let links: Vec<(Node, String)> =
            root.descendants_where(outside_text).filter(is_short_link).map(|link| (link, link.text())).collect();
        let mut targets: HashMap<&str, HashSet<Option<&str>>> = HashMap::new();
        for (link, text) in &links {
            targets.entry(text).or_default().insert(link.attr("href"));
        }
        let is_repeat = |(index, (link, text)): &(usize, &(Node<'a>, String))| {
            let is_same = |(earlier, earlier_text): &(Node, String)| {
                earlier_text == text && earlier.attr("href") == link.attr("href")
            };
            let is_action =
                text.len() < 20 && !text.contains(|c: char| c.is_ascii_digit()) && targets[text.as_str()].len() >= 3;
            (kind == Kind::Thread && is_action)
                || !self.is_within_line(*link)
                    && links[index.saturating_sub(LOOK_BACK)..*index].iter().any(|earlier| {
                        is_same(earlier)
                            && earlier
                                .0
                                .ancestors()
                                .take(6)
                                .any(|above| above.contains(*link) && self.measures[above].text < 400)
                    })
        };
        links.iter().enumerate().filter(is_repeat).map(|(_, (link, _))| (*link, Verdict::Dropped)).collect()
    }

    /// Whether plain text stands beside a link, as in a sentence or a signature, which would have a hole without it.
    fn is_within_line(&self, link: Node<'a>) -> bool {
        let is_inline = |node: &Node| node.display() != Display::Block;
        link.and_ancestors().take(4).take_while(is_inline).any(|part| {
            let before = part.preceding_siblings().take(3).take_while(is_inline);
            let after = part.following_siblings().take(3).take_while(is_inline);
            before.chain(after).any(|near| self.measures[near].text > self.measures[near].linked)
        })
    }
}
