//! Finding what a page says twice, such as a section that it has once for wide screens and once for narrow ones.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::kind::Kind;
use super::names::are_alike;
use super::{Fate, Survey};
use crate::dom::{Display, Node};

impl<'a> Survey<'a> {
    /// Sections with the text of an earlier one but other classes. Like items that say the same thing are no copies.
    pub(super) fn copies(&self, root: Node<'a>) -> Vec<(Node<'a>, Fate)> {
        let mut first_with: HashMap<(u32, u64), Node> = HashMap::new();
        let mut copies = Vec::new();
        let mut look_inside = |node: Node<'a>| {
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
            let worded = |below: &Node| below.as_text().is_some() && self.measures[*below].text > 0;
            let ends = [node.descendants().find(worded), node.descendants().rfind(worded)];
            let ends = ends.map(|end| end.and_then(Node::as_text).map(str::trim));
            let first =
                *first_with.entry((text, BuildHasherDefault::<DefaultHasher>::new().hash_one(ends))).or_insert(node);
            let styles = |node: Node<'a>| node.and_ancestors().take(3).map(|above| above.classes().next());
            let says_same = !first.contains(node) && first.text() == node.text();
            let is_copy = says_same && !are_alike(first, node) && !styles(first).eq(styles(node));
            copies.extend(is_copy.then_some((node, Fate::Dropped)));
            // What is inside a like item would be compared with the earlier item, and not with its own counterpart.
            !says_same
        };
        root.descendants_where(&mut look_inside).for_each(drop);
        copies
    }

    /// A link that repeats one just before it and, in a thread, the "Reply" and "Quote" under every post.
    pub(super) fn repeated_links(&self, kind: Kind, root: Node<'a>) -> Vec<(Node<'a>, Fate)> {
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
            let is_same = |(earlier, said): &(Node, String)| said == text && earlier.attr("href") == link.attr("href");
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
        links.iter().enumerate().filter(is_repeat).map(|(_, (link, _))| (*link, Fate::Dropped)).collect()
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
