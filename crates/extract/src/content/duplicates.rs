//! Finding what a page says twice, such as a section that it has once for wide screens and once for narrow ones.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::Extractor;
use super::kind::Kind;
use super::names::are_similar;
use crate::dom::{Display, Node};

/// With less prose than this, the article that has the headline is itself a teaser.
const MIN_OWN_PROSE: u32 = 200;
/// Shorter sections and lines may be the same by chance.
const MIN_SECTION: u32 = 80;
const MIN_LINE: u32 = 30;
/// The most text in a card, and in a link that one card may have twice.
const MAX_CARD: u32 = 400;
const MAX_LINK: u32 = 100;
/// The most bytes in the name of an action, such as "Reply".
const MAX_ACTION: usize = 20;
/// The least text in a long quotation, and how much of it, in percent, is not the name of its author and the like.
const MIN_QUOTATION: u32 = 400;
const QUOTED_SHARE: u32 = 80;
/// Shorter lines, such as "Yes" and "$5.00", follow each other by chance.
const MIN_DOUBLED_LINE: u32 = 8;
/// The most text in a link such as "See all reviews", and the words that it opens with.
const MAX_PROMPT: u32 = 25;
const PROMPT_VERBS: [&str; 16] = [
    "learn", "read", "see", "view", "show", "get", "buy", "start", "try", "add", "write", "explore", "discover",
    "request", "more", "back",
];

impl<'a> Extractor<'a> {
    /// Sections with the text of an earlier one but other classes, and whole cards that come again.
    pub(super) fn duplicates(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let mut first_with: HashMap<(u32, u64), Node> = HashMap::new();
        let mut duplicates = Vec::new();
        let mut visit = |node: Node<'a>| {
            let text = self.measures[node].text;
            if node.display() == Display::Text
                || !self.is_kept(node)
                || text < MIN_SECTION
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
            let is_restyled = || !are_similar(first, node) && !styles(first).eq(styles(node));
            // A carousel repeats its slides so that it can go round.
            let is_clone =
                || self.kind == Kind::General && (first.parent() == node.parent() || self.measures[node].headings > 0);
            let is_duplicate = has_same_text && (is_restyled() || is_clone());
            if is_duplicate {
                duplicates.push(node);
            }
            // What is inside a similar item would be compared with the earlier item, and not with its own counterpart.
            !has_same_text
        };
        root.descendants_where(&mut visit).for_each(drop);
        duplicates
    }

    /// The blocks outside code and data that hold no other block, and at least `min_text`.
    fn lines(&self, root: Node<'a>, min_text: u32) -> impl Iterator<Item = Node<'a>> {
        let outside_data = |node: Node| self.is_kept(node) && !matches!(node.name(), "pre" | "table" | "dl");
        let is_line = move |node: &Node| {
            node.display() == Display::Block
                && self.measures[*node].text >= min_text
                && node.shown().all(|below| below.display() != Display::Block || below.name() == "br")
        };
        root.descendants_where(outside_data).filter(is_line)
    }

    /// Lines that have been said before, word for word.
    pub(super) fn repeated_lines(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let mut said = HashSet::new();
        self.lines(root, MIN_LINE).filter(|line| !said.insert(line.text())).collect()
    }

    /// Lines that say what the line before said. The equal cells of a grid are short, and have the same markup.
    pub(super) fn doubled_lines(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let lines: Vec<Node> = self.lines(root, 1).collect();
        let is_double = |pair: &&[Node]| {
            let text = self.measures[pair[0]].text;
            text >= MIN_DOUBLED_LINE
                && text == self.measures[pair[1]].text
                && (text >= MIN_LINE || !are_similar(pair[0], pair[1]))
                && pair[0].text() == pair[1].text()
        };
        lines.windows(2).filter(is_double).map(|pair| pair[1]).collect()
    }

    /// In a thread, long quotations of what an earlier post on the page says. A short one shows what is being answered.
    pub(super) fn quotations(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let (mut said, mut found) = (HashSet::new(), Vec::new());
        let words = |node: Node<'a>| node.as_text().map(str::trim);
        let visit = |node: Node<'a>| {
            let is_quotation = node.name() == "blockquote" || (node.name() == "div" && node.has_class_word(&["quote"]));
            if is_quotation && self.is_kept(node) && self.measures[node].text >= MIN_QUOTATION {
                let is_known = |text: &Node<'a>| words(*text).is_some_and(|words| said.contains(words));
                let known: u32 = node.shown().filter(is_known).map(|text| self.measures[text].text).sum();
                if known * 100 >= self.measures[node].text * QUOTED_SHARE {
                    found.push(node);
                    return false;
                }
            }
            said.extend(words(node));
            self.is_kept(node)
        };
        root.descendants_where(visit).for_each(drop);
        found
    }

    /// Links on lines of their own whose words, such as "Learn more", mean nothing without their address.
    pub(super) fn prompts(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let outside_text = |node: Node| {
            self.is_kept(node) && node.heading_level().is_none() && !matches!(node.name(), "pre" | "table")
        };
        let is_prompt = |link: &Node<'a>| {
            let size = self.measures[*link];
            let opens_with_verb = || {
                let text = link.text();
                let verb = text.split_once(' ').unwrap_or_default().0;
                PROMPT_VERBS.iter().any(|known| verb.eq_ignore_ascii_case(known))
            };
            link.name() == "a"
                && (1..MAX_PROMPT).contains(&size.text)
                && size.headings + size.images == 0
                && !self.is_within_line(*link)
                && (opens_with_verb() || link.attr("role") == Some("button"))
        };
        root.descendants_where(outside_text).filter(is_prompt).collect()
    }

    /// A link that repeats one just before it and, in a thread, the "Reply" and "Quote" under every post.
    pub(super) fn repeated_links(&self, kind: Kind, root: Node<'a>) -> Vec<Node<'a>> {
        const LOOK_BACK: usize = 4;
        let outside_text = |node: Node| {
            self.is_kept(node) && !matches!(node.name(), "p" | "pre" | "code" | "dt" | "table") && !node.is_listing()
        };
        let is_short_link = |node: &Node| node.name() == "a" && (1..MAX_LINK).contains(&self.measures[*node].text);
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
            let is_action = text.len() < MAX_ACTION
                && !text.contains(|c: char| c.is_ascii_digit())
                && targets[text.as_str()].len() >= 3;
            (kind == Kind::Thread && is_action)
                || !self.is_within_line(*link)
                    && links[index.saturating_sub(LOOK_BACK)..*index].iter().any(|earlier| {
                        is_same(earlier)
                            && earlier
                                .0
                                .ancestors()
                                .take(6)
                                .any(|above| above.contains(*link) && self.measures[above].text < MAX_CARD)
                    })
        };
        links.iter().enumerate().filter(is_repeat).map(|(_, (link, _))| *link).collect()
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

    /// On an article's page, the other posts: teasers, and the next stories of an endless feed.
    pub(super) fn other_articles(&self) -> Vec<Node<'a>> {
        let own = self.headline.and_then(|headline| headline.ancestors().find(|above| above.name() == "article"));
        // The front page of a blog has whole posts too, but is not named after the first.
        let document = self.body.document();
        let titles = [document.title(), document.meta("og:title").map(str::to_owned)];
        let names_page = self.headline.is_some_and(|headline| {
            titles.iter().flatten().any(|title| title.to_lowercase().contains(&headline.text().to_lowercase()))
        });
        let is_one_post = names_page || document.meta("article:published_time").is_some();
        let Some(own) = own.filter(|&own| self.measures[own].prose > MIN_OWN_PROSE) else { return Vec::new() };
        let others =
            self.kept(self.body).filter(|&node| node.name() == "article" && !node.contains(own) && !own.contains(node));
        let is_lesser = |node: &Node| {
            node.named("article").next().is_none() && self.measures[*node].prose * 2 < self.measures[own].prose
        };
        others.filter(|node| is_one_post || is_lesser(node)).collect()
    }
}
