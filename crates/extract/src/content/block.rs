//! What the signals ask of a block on the page as a whole: where it stands, and what it is made of.

use super::Extractor;
use super::kind::Kind;
use super::measure::Measure;
use super::names::{self, Hint};
use super::root::is_flow;
use crate::dom::{Display, Node};
use crate::text::contains_ignoring_case;

/// The most text in a label, such as "Advertisement" or "3 shares".
const MAX_LABEL: u32 = 60;
/// With this much text, a block can outweigh the rest of a page, and a run of paragraphs is a text.
pub(super) const SUBSTANTIAL: u32 = 300;
/// With more of its text in links than this, in percent, a block leads elsewhere; with more than half, it does little else.
const MANY_LINKS: u32 = 35;
pub(super) const MOSTLY_LINKS: u32 = 50;
/// Prose has no more of its text in links than this, in percent.
const FEW_LINKS: u32 = 15;
/// A form has no more text than this for each of its fields and buttons.
const TEXT_PER_CONTROL: u32 = 200;
/// The fewest cells that make a table of data.
const MIN_CELLS: u32 = 4;
/// The most text in a box that asks the reader for something, or that only its place tells from the text.
const MAX_BOX: u32 = 1500;
/// How many siblings on each side are a block's neighbours.
const NEIGHBOURS: usize = 6;
/// What such a box says.
const REQUESTS: [&str; 10] = [
    "use cookies",
    "uses cookies",
    "store cookies",
    "privacy",
    "consent",
    "newsletter",
    "subscribe",
    "sign up",
    "donat",
    "inbox",
];

/// An element that is being judged.
pub(super) struct Block<'e, 'a> {
    pub page: &'e Extractor<'a>,
    /// The element whose parts are being judged.
    pub scope: Node<'a>,
    pub node: Node<'a>,
    pub size: Measure,
    /// What its tag or role suggests.
    pub role: Option<Hint>,
    /// What its classes and id suggest.
    pub name: Option<Hint>,
}

impl<'a> Block<'_, 'a> {
    /// A masthead that has the site's menu beside the page's title does not count.
    pub fn holds_headline(&self) -> bool {
        let is_masthead = || {
            self.role.max(self.name) > Some(Hint::Weak)
                && self.size.text > SUBSTANTIAL
                && self.has_many_links()
                && !self.outweighs(20)
        };
        (self.page.holds_headline(self.node) && !is_masthead())
            || self.page.headline.is_some_and(|headline| {
                headline.contains(self.node) && self.size.text * 2 > self.page.measures[headline].text
            })
    }

    pub fn wraps_main(&self) -> bool {
        self.page.landmarks.iter().any(|&main| self.node.contains(main))
    }

    pub fn is_in_main(&self) -> bool {
        self.page.landmarks.iter().any(|main| main.contains(self.node))
    }

    pub fn is_outside_main(&self) -> bool {
        !self.page.landmarks.is_empty() && !self.is_in_main()
    }

    /// Whether the block, with all others of its class, is over `percent` of what there is to read.
    pub fn outweighs(&self, percent: u64) -> bool {
        /// Links and images count for the score, and boilerplate has many.
        const SCORE_MARGIN: u64 = 15;
        let page = self.page;
        let main = page.landmarks.iter().find(|main| main.contains(self.node));
        let around = main.map_or(page.core.score(), |&main| page.measures[main].score().min(page.core.score()));
        let together = self.node.attr("class").and_then(|class| page.by_class.get(class)).unwrap_or(&self.size);
        (self.size.prose > SUBSTANTIAL && u64::from(self.size.prose) * 100 > u64::from(page.core.prose) * percent)
            || (together.text > SUBSTANTIAL && together.score() * 100 > around * (percent + SCORE_MARGIN))
    }

    /// A few words that are neither a sentence nor a part of a list or a table.
    pub fn is_bare_label(&self) -> bool {
        self.size.text <= MAX_LABEL && !self.node.text().ends_with(['.', '。'])
    }

    pub fn solicits(&self) -> bool {
        self.size.text <= MAX_BOX && {
            let text = self.node.text();
            REQUESTS.iter().any(|phrase| contains_ignoring_case(&text, phrase))
        }
    }

    /// Whether paragraphs, code or the headline stand beside the block, or beside a wrapper of it.
    fn is_amid_text(&self) -> bool {
        let measures = &self.page.measures;
        let is_text = |near: Node| {
            let size = measures[near];
            let is_section =
                size.headings > 0 && size.prose > 0 && !size.is_linked_over(MANY_LINKS) && near.name() == "section";
            ((is_flow(near) || is_section) && size.prose > 0) || Some(near) == self.page.headline
        };
        self.node.and_ancestors().take(3).take_while(|above| above.name() != "body").any(|part| {
            let before = part.preceding_siblings().filter(|near| near.is_element()).take(NEIGHBOURS);
            let after = part.following_siblings().filter(|near| near.is_element()).take(NEIGHBOURS);
            before.chain(after).any(is_text)
        })
    }

    /// Code, unless it is an extra in a box of links.
    pub fn has_code(&self) -> bool {
        self.size.code > 0 && !self.size.is_linked_over(MOSTLY_LINKS) && self.name != Some(Hint::Comments)
    }

    /// Whether the block is mostly a table's cells, or lies in one of the cells of a table with headers.
    pub fn has_data(&self) -> bool {
        let is_data = |size: Measure| size.cells >= MIN_CELLS && size.in_cells * 2 > size.text;
        let is_in_data = || {
            let table = self.node.ancestors().take(8).find(|above| above.name() == "table");
            let is_control = self.role == Some(Hint::Weak);
            !is_control
                && self.page.declared != Some(Kind::Thread)
                && table.is_some_and(|table| self.page.measures[table].headers > 0)
        };
        (is_data(self.size) && (self.size.headers > 0 || self.size.links == 0) && !self.is_outside_main())
            || is_in_data()
    }

    /// What stands among the paragraphs and leads nowhere else: a heading with its text, a list, or a sentence.
    pub fn is_part_of_text(&self) -> bool {
        let has = |names: &[&str]| {
            let mut parts = [self.node].into_iter().chain(self.node.shown());
            parts.any(|part| names.contains(&part.name()) && self.page.measures[part].text > 0)
        };
        let is_named_alone = self.role.is_none() && !matches!(self.name, Some(Hint::Unseen | Hint::Comments));
        let is_section = || {
            self.size.headings > 0
                && has(&["p", "li", "dd"])
                && self.size.images <= 1
                && self.name != Some(Hint::Byline)
        };
        let is_item = || {
            let line = self.node.and_ancestors().take(3).find(|above| above.display() == Display::Block);
            line.is_some_and(|line| {
                matches!(line.name(), "li" | "dt" | "dd" | "td") && self.page.measures[line].links == 0
            })
        };
        let heads_text = || {
            let next = self.node.following_siblings().find(|next| next.is_element());
            self.node.heading_level() > Some(1)
                && next.is_some_and(|next| is_flow(next) && !self.page.measures[next].is_linked_over(MANY_LINKS))
        };
        let is_unlinked = || {
            let is_sentence = || has(&["p"]) && !self.is_bare_label();
            self.size.links == 0 && (has(&["li", "dd", "blockquote"]) || is_sentence() || is_item() || heads_text())
        };
        is_named_alone
            && !self.has_many_links()
            && self.size.controls == 0
            && (is_section() || is_unlinked() || (self.node.is_callout() && self.name.is_none()))
            && self.is_amid_text()
            && !self.solicits()
    }

    pub fn has_many_links(&self) -> bool {
        self.size.is_linked_over(MANY_LINKS)
    }

    pub fn has_little_prose(&self) -> bool {
        self.size.prose * 5 < self.size.text * 2
    }

    pub fn is_mostly_controls(&self) -> bool {
        self.size.controls > 0 && self.size.text <= self.size.controls * TEXT_PER_CONTROL
    }

    pub fn is_away_from_text(&self) -> bool {
        self.size.text < MAX_BOX && !self.is_amid_text()
    }

    /// Beside an article's text, such prose is more often about something else.
    pub fn is_plain_prose(&self) -> bool {
        self.page.declared != Some(Kind::Article)
            && self.size.prose > MAX_LABEL
            && self.size.prose * 2 > self.size.text
            && self.size.controls == 0
            && !self.size.is_linked_over(FEW_LINKS)
            && self.is_in_main()
            && !self.solicits()
    }

    /// Shops put the price in the form that buys, and name a list price "compare".
    pub fn is_price(&self) -> bool {
        let is_named = |part: Node| part.has_class_word(&["price"]) && self.page.measures[part].text > 0;
        self.role.max(self.name) == Some(Hint::Weak)
            && self.size.text <= SUBSTANTIAL
            && !self.is_outside_main()
            && (is_named(self.node) || (self.node.name() == "form" && self.node.shown().any(is_named)))
    }

    pub fn is_most_of_scope(&self) -> bool {
        self.size.text * 2 > self.page.measures[self.scope].text
    }

    pub fn is_signature(&self) -> bool {
        self.page.declared == Some(Kind::Thread) && self.name == Some(Hint::Signature)
    }

    /// A span or link in running text is part of the sentence, and one that is most of a heading is the heading.
    pub fn is_within_sentence(&self) -> bool {
        let measures = &self.page.measures;
        let Some(parent) = self.node.parent() else { return false };
        if parent.heading_level().is_some() {
            return measures[parent].text < 2 * self.size.text;
        }
        if self.is_control_in_sentence() {
            return true;
        }
        let line = self.node.ancestors().take(4).find(|above| above.display() == Display::Block);
        self.node.display() == Display::Inline
            && self.size.text > 2
            && self.name != Some(Hint::Overlay)
            && line.is_some_and(|line| line.name() == "p" && measures[line].text > 3 * self.size.text)
    }

    /// A button or label that the words around it speak of, as in "Press Start now".
    fn is_control_in_sentence(&self) -> bool {
        let words = |near: Option<Node<'a>>| near.and_then(Node::as_text).unwrap_or_default().trim();
        matches!(self.node.name(), "button" | "label") && self.name <= Some(Hint::Weak) && {
            let (before, after) =
                (words(self.node.preceding_siblings().next()), words(self.node.following_siblings().next()));
            after.starts_with(char::is_lowercase)
                || (before.ends_with(char::is_alphabetic) && !after.is_empty())
                || (before.ends_with(char::is_lowercase) && self.is_amid_text())
        }
    }

    /// The label of a box to tick, such as an ingredient or a task. A shop's filters end in a count, or stand apart.
    pub fn is_checklist_item(&self) -> bool {
        let Some(parent) = self.node.parent().filter(|_| self.node.name() == "label") else { return false };
        let is_box = |near: Node| near.name() == "input" && near.attr_has("type", "checkbox");
        let before = self.node.preceding_siblings().take(2);
        let has_box = self
            .node
            .descendants()
            .take(NEIGHBOURS)
            .chain(before)
            .chain(self.node.following_siblings().take(2))
            .any(is_box);
        let ends_in_count = || {
            let text = self.node.text();
            text.rsplit(' ').next().is_some_and(|last| last.trim_matches(['(', ')']).parse::<u32>().is_ok())
                && !self.is_amid_text()
        };
        let is_listed = parent.and_ancestors().take(3).any(|above| matches!(above.name(), "li" | "td"));
        has_box
            && self.name <= Some(Hint::Weak)
            && !self.is_outside_main()
            && (is_listed || self.is_amid_text())
            && !ends_in_count()
            && !self.solicits()
    }

    /// The button of an accordion's section is that section's heading.
    pub fn is_question(&self) -> bool {
        self.node.name() == "button"
            && (self.node.attr("aria-expanded").is_some() || self.size.headings > 0 || self.node.text().ends_with('?'))
            && self.name.is_none_or(|name| name <= Hint::Weak)
    }

    /// In a manual, whatever stands between the headline and the end of the code is text, however it is named.
    pub fn is_in_manual_text(&self) -> bool {
        let is_named_alone = (self.role.is_none() || self.node.name() == "aside") && self.name != Some(Hint::Unseen);
        let is_text = || {
            let is_line =
                |node: Node| matches!(node.name(), "p" | "dt" | "dd" | "td" | "th") || node.heading_level().is_some();
            !self.size.is_linked_over(MOSTLY_LINKS)
                || self.node.and_ancestors().take(4).chain(self.node.shown()).any(is_line)
        };
        // A manual's page may have no code, and still has its boxes within a chapter.
        let is_box_in_chapter = |part: Node| {
            let is_chapter = |above: Node| above.name() == "section" && self.page.measures[above].prose > SUBSTANTIAL;
            self.page.declared.is_none() && part.name() == "aside" && part.parent().is_some_and(is_chapter)
        };
        (self.page.manual.contains(&self.node.index()) || self.node.and_ancestors().take(2).any(is_box_in_chapter))
            && is_named_alone
            && self.size.controls == 0
            && is_text()
    }

    /// Comments that are not what the page is for.
    pub fn is_readers_comments(&self) -> bool {
        /// On a list of other things, a shorter note that is named "comments" is a count or a remark.
        const MIN_TEXT: u32 = 200;
        /// A page that declares its kind is taken for its comments only if it has next to no other prose.
        const MIN_OWN_PROSE: u32 = 50;
        let declared = self.page.declared;
        self.name == Some(Hint::Comments)
            && !matches!(declared, Some(Kind::Thread | Kind::Product))
            && self.page.core.prose >= if declared.is_none() { SUBSTANTIAL } else { MIN_OWN_PROSE }
            && (declared.is_some()
                || names::is_readers_comment(self.node, self.page.manual.contains(&self.node.index())))
            && (self.size.text > MIN_TEXT || matches!(declared, Some(Kind::Article | Kind::Prose)))
    }

    pub fn is_site_name(&self) -> bool {
        self.node.name() == "h1"
            && self.page.headline.is_some_and(|headline| self.node.index() < headline.index())
            && (super::headline::names_site(self.node)
                || self
                    .node
                    .document()
                    .title()
                    .is_some_and(|title| title.to_lowercase().ends_with(&self.node.text().to_lowercase())))
    }
}
