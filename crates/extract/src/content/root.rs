//! Choosing the element that holds the content.

use super::Extractor;
use super::block::MOSTLY_LINKS;
use super::kind::Kind;
use super::names::are_similar;
use crate::dom::Node;

/// With less text than this, nothing is gained by narrowing down.
const SMALL_PAGE: u32 = 500;

// Shares, in percent.
/// `<main>` is believed if it has this much of what there is to read.
const MAIN_SHARE: u64 = 35;
/// A child stands for its parent if it has this much, or the second share if the headline would stay behind.
const CHILD_SHARE: u64 = 80;
const HEADLESS_CHILD_SHARE: u64 = 97;
/// How much of a text may be in links: of a declared article, of any other text, and of a part that is to join one.
const MAX_ARTICLE_LINKS: u32 = 45;
const MAX_TEXT_LINKS: u32 = 32;
const MAX_PART_LINKS: u32 = 15;
/// The root widens for more paragraphs if they are this much of what it then takes in, and this much of what it had.
const JOINED_SHARE: u32 = 40;
const JOINED_GAIN: u32 = 5;

// Amounts of prose.
/// The least in a declared article, in any other text, and in a section of one.
const MIN_ARTICLE: u32 = 200;
const MIN_TEXT: u32 = 300;
const MIN_SECTION: u32 = 50;
/// The least in an article that its surroundings outweigh, and in the second half of a divided one.
const MIN_OUTWEIGHED_ARTICLE: u32 = 800;
const MIN_HALF: u32 = 600;
/// With more than this and line breaks, a box or a paragraph is itself a run of paragraphs.
const MAX_BOX_PARAGRAPH: u32 = 400;
const MAX_PARAGRAPH: u32 = 1500;
/// The most that narrowing down to a child may leave behind, however large the child is.
const MAX_LEFT_BEHIND: u32 = 1500;
/// An index has this many headings that lead to other pages, and less prose than this for each.
const MIN_ENTRIES: u32 = 5;
const MAX_ENTRY: u32 = 250;

impl<'a> Extractor<'a> {
    /// Nothing says that the rest of a manual's page is off topic, so the root grows to take in any text beside it.
    pub(super) fn widened(&self, text: Node<'a>) -> Node<'a> {
        let is_text = |part: Node| {
            let size = self.measures[part];
            let is_paragraph = || part.name() == "p" || part.named("p").next().is_some();
            size.text > 0 && !size.is_linked_over(MOSTLY_LINKS) && (size.prose > 0 || size.code > 0 || is_paragraph())
        };
        let mut root = text;
        for (inner, outer) in text.and_ancestors().zip(text.ancestors()) {
            if inner == self.body || is_main(&inner) || (inner.name() == "article" && self.holds_headline(inner)) {
                break;
            }
            if self.kept_children(outer).any(|part| part != inner && is_text(part)) {
                root = outer;
            }
        }
        root
    }

    pub(super) fn choose_root(&self) -> (Kind, Node<'a>) {
        let (declared, general) = (self.declared, self.general_root());
        if declared == Some(Kind::Thread) {
            return (Kind::Thread, general);
        }
        let Some(main_block) = self.main_block(declared).filter(|_| self.measures[general].text > SMALL_PAGE) else {
            return (Kind::General, general);
        };
        let needed = share_of_one_text(declared);
        let (part, all) = (self.measures[main_block], self.measures[general]);
        let dominates = u64::from(part.prose) * 100 >= u64::from(all.prose) * needed;
        let is_mostly_prose = part.prose
            > (part.text * 2 / 5).max(if declared == Some(Kind::Article) { MIN_ARTICLE } else { MIN_TEXT })
            && !part.is_linked_over(if declared == Some(Kind::Article) { MAX_ARTICLE_LINKS } else { MAX_TEXT_LINKS });
        // A listing's introduction has all of its prose, and little of its substance.
        let is_introduction = declared != Some(Kind::Article)
            && (part.score() * 100 < all.score() * needed * 4 / 5 || self.is_index(general, part.prose));
        match (dominates && is_mostly_prose && !is_introduction, declared) {
            (false, Some(Kind::Article)) => {
                self.story(main_block, general).map_or((Kind::General, general), |story| (Kind::Article, story))
            }
            (false, _) => (Kind::General, general),
            (true, Some(Kind::Article | Kind::Prose)) => (Kind::Article, main_block),
            (true, None) if is_main(&general) && general.contains(main_block) && self.holds_headline(general) => {
                (Kind::Prose, general)
            }
            (true, None) if general.contains(main_block) && self.is_manual(general) => (Kind::Prose, general),
            (true, _) => (Kind::Prose, self.with_its_chapters(self.with_its_sections(main_block))),
        }
    }

    /// Whether so many headings lead to other pages that a text with this much `prose` only introduces or describes them.
    fn is_index(&self, scope: Node<'a>, prose: u32) -> bool {
        let leads_away = |heading: &Node| {
            let mut links = heading.named("a").chain(heading.ancestors().take(3).filter(|above| above.name() == "a"));
            self.measures[*heading].is_linked_over(80)
                && links.any(|link| link.attr("href").is_some_and(|href| !href.contains('#')))
        };
        let entries = self.kept(scope).filter(|node| node.heading_level().is_some()).filter(leads_away).count() as u32;
        entries >= MIN_ENTRIES && prose < entries * MAX_ENTRY
    }

    /// An article that is outweighed by what surrounds it: the element that has both the headline and the main block.
    fn story(&self, main_block: Node<'a>, general: Node<'a>) -> Option<Node<'a>> {
        let story = main_block.and_ancestors().find(|&above| self.holds_headline(above))?;
        let (part, whole) = (self.measures[main_block], self.measures[story]);
        let is_substantial = part.prose > (self.measures[general].prose / 7).max(MIN_OUTWEIGHED_ARTICLE);
        (is_substantial
            && story != general
            && general.contains(story)
            && part.prose * 2 > whole.prose
            && !whole.is_linked_over(MAX_TEXT_LINKS))
        .then_some(story)
    }

    /// Nothing says that the rest of the page is off topic, so what lies under the same headline stays.
    fn with_its_sections(&self, main_block: Node<'a>) -> Node<'a> {
        let headed = main_block.and_ancestors().find(|&above| self.holds_headline(above));
        let is_clean = |above: &Node| {
            let (outer, inner) = (self.measures[*above], self.measures[main_block]);
            let has_paragraph =
                || self.kept_children(*above).any(|child| child.name() == "p" && self.measures[child].prose > 0);
            let has_few_links = u64::from(outer.linked - inner.linked) * 100
                <= u64::from(outer.text - inner.text) * u64::from(MAX_TEXT_LINKS);
            self.body.contains(*above) && (has_few_links || has_paragraph())
        };
        headed.filter(is_clean).unwrap_or(main_block)
    }

    /// A manual's page can have several chapters, each with a heading of the headline's rank.
    fn with_its_chapters(&self, text: Node<'a>) -> Node<'a> {
        let rank = self.opening_rank(text);
        let is_chapter = |other: Node<'a>| {
            other != text
                && are_similar(other, text)
                && self.opening_rank(other) == rank
                && self.measures[other].prose > 0
        };
        let has_chapters =
            |parent: &Node<'a>| self.body.contains(*parent) && self.kept_children(*parent).any(is_chapter);
        text.parent().filter(|_| rank.is_some() && text.name() != "article").filter(has_chapters).unwrap_or(text)
    }

    /// The level of the heading that `node` opens with.
    fn opening_rank(&self, node: Node) -> Option<usize> {
        let opening = node.shown().find(|&below| below.as_text().is_some() && self.measures[below].text > 0)?;
        opening.ancestors().take(4).find_map(Node::heading_level)
    }

    /// The innermost element that has nearly all that is worth reading.
    fn general_root(&self) -> Node<'a> {
        let score = |node: Node| self.measures[node].score();
        let total = score(self.body);
        if let Some(main) =
            self.kept(self.body).filter(is_main).filter(|&main| score(main) * 100 > total * MAIN_SHARE).last()
        {
            return main;
        }
        let mut root = self.body;
        while let Some(child) = self.kept_children(root).max_by_key(|&child| score(child)) {
            let loses_headline = self.holds_headline(root) && !self.holds_headline(child);
            let needed = if loses_headline { HEADLESS_CHILD_SHARE } else { CHILD_SHARE };
            if total < u64::from(SMALL_PAGE)
                || score(child) * 100 < total * needed
                || self.measures[root].prose - self.measures[child].prose > MAX_LEFT_BEHIND
                || self.has_flow(root)
                || self.kept_children(root).any(|other| other != child && other.attr_has("class", "footnote"))
                || is_flow(child)
            {
                break;
            }
            root = child;
        }
        root
    }

    fn has_flow(&self, node: Node<'a>) -> bool {
        self.measures.own_prose(node) > 0
            || self
                .kept_children(node)
                .any(|child| matches!(child.name(), "p" | "pre" | "h2" | "h3") && self.measures[child].text > 0)
    }

    /// The element that has the longest run of paragraphs, with the other parts of the same text.
    fn main_block(&self, declared: Option<Kind>) -> Option<Node<'a>> {
        let mut flows = vec![0_u32; self.verdicts.len()];
        let mut containers = Vec::new();
        for block in self.kept(self.body).chain([self.body]).filter(|&block| self.measures.own_prose(block) > 0) {
            let container = self.container(block);
            if flows[container.index()] == 0 {
                containers.push(container);
            }
            flows[container.index()] += self.measures.own_prose(block);
        }
        // Text that starts soon after the headline is more likely to be the article than a longer one far below.
        let weighted_length = |container: Node| {
            let flow = u64::from(flows[container.index()]);
            let is_body = container.and_ancestors().take(3).any(|above| above.attr_has("itemprop", "articleBody"));
            let near = self.headline.is_some_and(|headline| {
                let shared = container.and_ancestors().find(|above| above.contains(headline));
                shared.is_some_and(|shared| self.measures[shared].prose < 3 * self.measures[container].prose)
            });
            let is_above_headline = self.headline.is_some_and(|headline| container.range().end <= headline.index());
            flow * if is_above_headline {
                1
            } else if is_body || near {
                8
            } else {
                4
            }
        };
        let best = containers.iter().copied().max_by_key(|&container| weighted_length(container))?;
        let mut main_block = best;
        let mut gathered = flows[best.index()];
        for above in best.ancestors().take(4).take_while(|above| self.body.contains(*above)) {
            let is_part = |container: &&Node| {
                let is_similar = are_similar(**container, best)
                    && container.parent().zip(best.parent()).is_some_and(|(a, b)| are_similar(a, b));
                // An advertisement or a "read more" fold often splits a text into two unlike halves.
                let is_half = declared == Some(Kind::Article)
                    && flows[container.index()] > (flows[best.index()] / 3).max(MIN_HALF)
                    && container.ancestors().take(2).any(|near| best.ancestors().take(2).any(|own| own == near))
                    && !self.measures[**container].is_linked_over(MAX_PART_LINKS);
                above.contains(**container)
                    && !main_block.contains(**container)
                    && (is_similar || is_half || **container == above)
            };
            let more: u32 = containers.iter().filter(is_part).map(|container| flows[container.index()]).sum();
            let added = self.measures[above].text - self.measures[main_block].text;
            if main_block.name() == "article" && self.holds_headline(main_block) {
                break;
            }
            if more * 100 > added * JOINED_SHARE && more * 100 > gathered * JOINED_GAIN {
                main_block = above;
                gathered += more;
            }
        }
        Some(self.with_similar_sections(main_block))
    }

    /// A long chapter is not the whole text: the headed sections beside it belong to it too.
    fn with_similar_sections(&self, main_block: Node<'a>) -> Node<'a> {
        let is_section = |node: Node| {
            self.opening_rank(node) > Some(1)
                && node.name() != "article"
                && self.measures[node].prose > MIN_SECTION
                && !self.measures[node].is_linked_over(MAX_TEXT_LINKS)
        };
        let has_similar_sibling = |&section: &Node<'a>| {
            let siblings = section.parent().into_iter().flat_map(|parent| self.kept_children(parent));
            is_section(section)
                && siblings.filter(|&other| other != section && are_similar(other, section)).any(is_section)
        };
        let within_text =
            main_block.and_ancestors().take(5).take_while(|&above| above != self.body && !self.holds_headline(above));
        within_text.filter(has_similar_sibling).last().and_then(Node::parent).unwrap_or(main_block)
    }

    /// The container whose text a paragraph is part of.
    fn container(&self, block: Node<'a>) -> Node<'a> {
        let own = self.measures.own_prose(block);
        let holds_own_paragraphs =
            own > if is_flow(block) { MAX_PARAGRAPH } else { MAX_BOX_PARAGRAPH } && block.named("br").next().is_some();
        if holds_own_paragraphs || block == self.body {
            return block;
        }
        let text = self.measures[block].text;
        let holds_more = |above: &Node| *above == self.body || (!is_flow(*above) && self.measures[*above].text > text);
        block.ancestors().find(holds_more).unwrap_or(self.body)
    }
}

/// How much of a page's prose, in percent, one block must have for the page to be that text alone.
fn share_of_one_text(declared: Option<Kind>) -> u64 {
    match declared {
        Some(Kind::Article) => 30,
        Some(Kind::Prose) => 55,
        None => 60,
        Some(Kind::Thread | Kind::Product | Kind::General) => 85,
    }
}

pub(super) fn is_main(node: &Node) -> bool {
    node.name() == "main" || node.attr_has("role", "main")
}

/// Whether this is one of the things that running text is made of.
pub(super) fn is_flow(node: Node) -> bool {
    matches!(
        node.name(),
        "p" | "pre"
            | "ul"
            | "ol"
            | "li"
            | "dl"
            | "dd"
            | "dt"
            | "blockquote"
            | "table"
            | "tbody"
            | "thead"
            | "tr"
            | "figure"
    ) || node.heading_level().is_some()
}
