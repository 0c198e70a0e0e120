//! Choosing the element that holds the content.

use super::Survey;
use super::kind::Kind;
use super::names::are_alike;
use crate::dom::Node;

/// With less text than this, nothing is gained by narrowing down.
const SMALL_PAGE: u32 = 500;

impl<'a> Survey<'a> {
    pub(super) fn choose_root(&self, declared: Option<Kind>) -> (Kind, Node<'a>) {
        let wide = self.wide_root();
        if declared == Some(Kind::Thread) {
            return (Kind::Thread, wide);
        }
        let Some(core) = self.core(declared).filter(|_| self.measures[wide].text > SMALL_PAGE) else {
            return (Kind::Wide, wide);
        };
        let needed: u64 = match declared {
            Some(Kind::Article) => 30,
            Some(Kind::Prose) => 38,
            None => 60,
            _ => 85,
        };
        let (part, all) = (self.measures[core], self.measures[wide]);
        let dominates = u64::from(part.prose) * 100 >= u64::from(all.prose) * needed;
        let is_running_text = part.prose
            > (part.text * 2 / 5).max(if declared == Some(Kind::Article) { 200 } else { 300 })
            && !part.is_linked_over(if declared == Some(Kind::Article) { 45 } else { 32 });
        // A listing's introduction has all of its prose, and little of its substance.
        let is_introduction = declared != Some(Kind::Article) && part.worth() * 100 < all.worth() * needed * 4 / 5;
        match (dominates && is_running_text && !is_introduction, declared) {
            (false, Some(Kind::Article)) => {
                self.story(core, wide).map_or((Kind::Wide, wide), |story| (Kind::Article, story))
            }
            (false, _) => (Kind::Wide, wide),
            (true, Some(Kind::Article | Kind::Prose)) => (Kind::Article, core),
            (true, None) if is_main(&wide) && wide.contains(core) && self.holds_headline(wide) => (Kind::Prose, wide),
            (true, None) if wide.contains(core) && self.has_code(wide) => (Kind::Prose, wide),
            (true, _) => (Kind::Prose, self.with_its_chapters(self.with_its_sections(core))),
        }
    }

    /// An article that is outweighed by what surrounds it: the element that has both the headline and the core.
    fn story(&self, core: Node<'a>, wide: Node<'a>) -> Option<Node<'a>> {
        let story = core.and_ancestors().find(|&above| self.holds_headline(above))?;
        let (part, whole) = (self.measures[core], self.measures[story]);
        let is_substantial = part.prose > (self.measures[wide].prose / 7).max(800);
        (is_substantial
            && story != wide
            && wide.contains(story)
            && part.prose * 2 > whole.prose
            && !whole.is_linked_over(32))
        .then_some(story)
    }

    /// Nothing says that the rest of the page is beside the point, so what lies under the same headline stays.
    fn with_its_sections(&self, core: Node<'a>) -> Node<'a> {
        let headed = core.and_ancestors().find(|&above| self.holds_headline(above));
        let is_clean = |above: &Node| {
            let (outer, inner) = (self.measures[*above], self.measures[core]);
            self.body.contains(*above) && (outer.linked - inner.linked) * 100 <= (outer.text - inner.text) * 25
        };
        headed.filter(is_clean).unwrap_or(core)
    }

    /// A manual's page can have several chapters, each with a heading of the headline's rank.
    fn with_its_chapters(&self, text: Node<'a>) -> Node<'a> {
        let rank = self.opening_rank(text);
        let is_chapter = |other: Node<'a>| {
            other != text
                && are_alike(other, text)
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
    fn wide_root(&self) -> Node<'a> {
        let worth = |node: Node| self.measures[node].worth();
        let total = worth(self.body);
        if let Some(main) = self.kept(self.body).filter(is_main).filter(|&main| worth(main) * 100 > total * 35).last() {
            return main;
        }
        let mut root = self.body;
        while let Some(child) = self.kept_children(root).max_by_key(|&child| worth(child)) {
            let loses_headline = self.holds_headline(root) && !self.holds_headline(child);
            let needed = if loses_headline { 97 } else { 80 };
            if total < u64::from(SMALL_PAGE)
                || worth(child) * 100 < total * needed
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
    fn core(&self, declared: Option<Kind>) -> Option<Node<'a>> {
        let mut flows = vec![0_u32; self.fates.len()];
        let mut holders = Vec::new();
        for block in self.kept(self.body).chain([self.body]).filter(|&block| self.measures.own_prose(block) > 0) {
            let holder = self.holder(block);
            if flows[holder.index()] == 0 {
                holders.push(holder);
            }
            flows[holder.index()] += self.measures.own_prose(block);
        }
        // Text that starts soon after the headline is more likely to be the article than a longer one far below.
        let promise = |holder: Node| {
            let flow = u64::from(flows[holder.index()]);
            let is_body = holder.and_ancestors().take(3).any(|above| above.attr_has("itemprop", "articleBody"));
            let near = self.headline.is_some_and(|headline| {
                let shared = holder.and_ancestors().find(|above| above.contains(headline));
                shared.is_some_and(|shared| self.measures[shared].prose < 3 * self.measures[holder].prose)
            });
            let is_above_headline = self.headline.is_some_and(|headline| holder.range().end <= headline.index());
            flow * if is_above_headline {
                1
            } else if is_body || near {
                8
            } else {
                4
            }
        };
        let best = holders.iter().copied().max_by_key(|&holder| promise(holder))?;
        let mut core = best;
        let mut gathered = flows[best.index()];
        for above in best.ancestors().take(4).take_while(|above| self.body.contains(*above)) {
            let is_part = |holder: &&Node| {
                let twin = are_alike(**holder, best)
                    && holder.parent().zip(best.parent()).is_some_and(|(a, b)| are_alike(a, b));
                // An advertisement or a "read more" fold often splits a text into two unlike halves.
                let is_half = declared == Some(Kind::Article)
                    && flows[holder.index()] > (flows[best.index()] / 3).max(600)
                    && holder.ancestors().take(2).any(|near| best.ancestors().take(2).any(|own| own == near))
                    && !self.measures[**holder].is_linked_over(15);
                above.contains(**holder) && !core.contains(**holder) && (twin || is_half || **holder == above)
            };
            let more: u32 = holders.iter().filter(is_part).map(|holder| flows[holder.index()]).sum();
            let added = self.measures[above].text - self.measures[core].text;
            if core.name() == "article" && self.holds_headline(core) {
                break;
            }
            if more * 100 > added * 40 && more * 100 > gathered * 5 {
                (core, gathered) = (above, gathered + more);
            }
        }
        Some(self.with_like_sections(core))
    }

    /// A long chapter is not the whole text: the headed sections beside it belong to it too.
    fn with_like_sections(&self, core: Node<'a>) -> Node<'a> {
        let is_section = |node: Node| {
            self.opening_rank(node) > Some(1)
                && node.name() != "article"
                && self.measures[node].prose > 50
                && !self.measures[node].is_linked_over(30)
        };
        let has_like_sibling = |&section: &Node<'a>| {
            let siblings = section.parent().into_iter().flat_map(|parent| self.kept_children(parent));
            is_section(section)
                && siblings.filter(|&other| other != section && are_alike(other, section)).any(is_section)
        };
        let within_text =
            core.and_ancestors().take(5).take_while(|&above| above != self.body && !self.holds_headline(above));
        within_text.filter(has_like_sibling).last().and_then(Node::parent).unwrap_or(core)
    }

    /// The container whose text a paragraph is part of.
    fn holder(&self, block: Node<'a>) -> Node<'a> {
        let own = self.measures.own_prose(block);
        let is_container = own > if is_flow(block) { 1500 } else { 400 } && block.named("br").next().is_some();
        if is_container || block == self.body {
            return block;
        }
        let text = self.measures[block].text;
        let holds_more = |above: &Node| *above == self.body || (!is_flow(*above) && self.measures[*above].text > text);
        block.ancestors().find(holds_more).unwrap_or(self.body)
    }
}

fn is_main(node: &Node) -> bool {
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
