//! What the signals ask of a block within the content: whether it leads elsewhere, or is about something else.

use super::block::{Block, MOSTLY_LINKS};
use super::kind::Kind;
use super::names::{Hint, are_similar};
use super::root::is_flow;
use crate::dom::{Display, Node};
use crate::text::contains_ignoring_case;

/// How sections that lead to other pages are headed.
const RELATED_HEADINGS: [&str; 25] = [
    "related",
    "you may also",
    "you might also",
    "you may like",
    "you might like",
    "more from",
    "more stories",
    "more on ",
    "recommended",
    "read next",
    "read more",
    "also read",
    "also on ",
    "most popular",
    "most read",
    "trending",
    "recently viewed",
    "customers also",
    "similar ",
    "share this",
    "leave a ",
    "subscribe",
    "sign up",
    "about the author",
    "follow us",
];

/// What such a heading may say anywhere in it.
const RELATED_PHRASES: [&str; 13] = [
    "also like",
    "also love",
    "also viewed",
    "also bought",
    "bought together",
    "be interested",
    "from the blog",
    "from our blog",
    "complete the",
    "more like this",
    "similar items",
    "keep reading",
    "keep exploring",
];
/// The longest such heading, in bytes.
const MAX_RELATED_HEADING: usize = 50;
/// How much text a card has that stands for another page.
const TEASER_TEXT: std::ops::Range<u32> = 12..400;
/// Shares of a block's text that are in links, in percent: that of a card, and that of a bare list of links.
const SOME_LINKS: u32 = 15;
const ALL_LINKS: u32 = 80;
/// A link in a menu has less text than this, and a sentence has more besides its links.
const LINK_TEXT: u32 = 25;
/// The fewest links in a menu, and the fewest cards in a row of offers.
const MIN_MENU_LINKS: u32 = 8;
const MIN_OFFERS: u32 = 3;

impl<'a> Block<'_, 'a> {
    fn is_text(&self, node: Node) -> bool {
        node.as_text().is_some() && self.page.measures[node].text > 0
    }

    pub fn opening(&self) -> Option<Node<'a>> {
        self.node.descendants_where(|below| self.page.is_kept(below)).take(40).find(|&below| self.is_text(below))
    }

    /// A section that opens with a heading such as "Related stories", and goes on with links.
    pub fn is_related_section(&self) -> bool {
        let (page, node) = (self.page, self.node);
        if node.display() != Display::Block || self.size.prose * 3 > page.measures[self.scope].prose || page.is_manual {
            return false;
        }
        let Some(first) = self.opening() else { return false };
        let words = first.as_text().unwrap_or_default().trim();
        let opens = |phrase: &&str| words.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase));
        // On a page that is about no one thing, such as a front page, these sections are the content.
        let is_about_one = matches!(page.declared, Some(Kind::Article | Kind::Prose | Kind::Product));
        if words.len() >= MAX_RELATED_HEADING
            || !(RELATED_HEADINGS.iter().any(opens)
                || (is_about_one && RELATED_PHRASES.iter().any(|it| contains_ignoring_case(words, it))))
        {
            return false;
        }
        let line = first.ancestors().find(|above| above.display() == Display::Block).unwrap_or(node);
        let is_heading = page.measures[line].text == page.measures[first].text
            && !words.ends_with('.')
            && !matches!(line.name(), "li" | "td" | "dt" | "dd");
        if !is_heading {
            return words.ends_with(':') && self.size.is_linked_over(MOSTLY_LINKS);
        }
        let rest = if page.measures[line].text == self.size.text {
            node.following_siblings().find(|&next| page.is_kept(next) && page.measures[next].text > 0)
        } else {
            Some(node)
        };
        // Sentences that cite other works are text, however many links they have.
        let cites = |part: Node| {
            part.name() == "p"
                && page.measures[part].links > 0
                && page.measures[part].text > page.measures[part].linked + LINK_TEXT
        };
        rest.is_none_or(|rest| {
            let size = page.measures[rest];
            let has_cards = is_about_one && size.images >= 2 && size.links >= 2;
            has_cards
                || (size.is_linked_over(SOME_LINKS) && (size.images > 0 || !(cites(rest) || rest.shown().any(cites))))
        })
    }

    /// Several short cards with the same markup, each with a link that names it.
    pub fn is_teaser_list(&self) -> bool {
        let measures = &self.page.measures;
        let is_teaser = |card: &Node| {
            let size = measures[*card];
            TEASER_TEXT.contains(&size.text) && size.is_linked_over(SOME_LINKS) && size.images + size.headings > 0
        };
        let mut cards = self.page.kept_children(self.node).filter(is_teaser);
        let Some(first) = cards.next() else { return false };
        let others: u32 = cards.filter(|&card| are_similar(card, first)).map(|card| measures[card].text).sum();
        others > 0
            && (others + measures[first].text) * 10 > self.size.text * 7
            && !matches!(self.node.name(), "tr" | "tbody")
    }

    /// A line or a box of links in a page that is one text.
    pub fn is_links_amid_prose(&self) -> bool {
        /// Links with more text than this are the titles of other pages, not names or terms.
        const TITLE_TEXT: u32 = 35;
        let (node, size, kind) = (self.node, self.size, self.page.kind);
        if !matches!(kind, Kind::Article | Kind::Prose) || self.page.is_manual || node.display() != Display::Block {
            return false;
        }
        if !size.is_linked_over(MOSTLY_LINKS) || node.heading_level().is_some() || size.headers > 0 {
            return false;
        }
        match (node.name(), kind) {
            ("p", Kind::Article) => size.is_linked_over(ALL_LINKS) && size.text > LINK_TEXT,
            ("ul" | "ol", Kind::Article) => size.is_linked_over(ALL_LINKS) && size.linked > size.links * TITLE_TEXT,
            ("td" | "th", _) => false,
            _ if is_flow(node) => false,
            (_, Kind::Article) => true,
            // A wrapper is no more boilerplate than the headings, paragraphs and lists in it.
            _ => !node.is_callout() && !node.shown().any(|below| is_flow(below) && self.page.is_kept(below)),
        }
    }

    /// A menu that nothing names, in the part of the page that was taken in around the text.
    pub fn is_links_beside_text(&self) -> bool {
        let text = self.page.text;
        !text.contains(self.node)
            && self.node.parent().is_some_and(|parent| parent.contains(text))
            && !self.node.contains(text)
            && self.size.is_linked_over(MOSTLY_LINKS)
            && self.size.prose == 0
            && self.node.named("p").next().is_none()
    }

    pub fn is_byline(&self) -> bool {
        self.name == Some(Hint::Byline)
            && matches!(self.page.kind, Kind::Article | Kind::Prose)
            && self.node.display() == Display::Block
            && self.size.prose * 4 < self.page.measures[self.scope].prose
            && !self.page.is_manual
    }

    fn is_priced_cards(&self) -> bool {
        let size = self.size;
        size.images.min(size.links) >= MIN_OFFERS
            && size.prose * 3 < size.text
            && size.cells == 0
            && size.text < size.images * TEASER_TEXT.end
            && self.node.text().matches(['$', '€', '£']).count() >= MIN_OFFERS as usize
    }

    /// On a product's page, cards with pictures and links, or with pictures and prices.
    pub fn is_other_offers(&self) -> bool {
        self.page.declared == Some(Kind::Product) && (self.is_teaser_list() || self.is_priced_cards())
    }

    /// On a page that is about no one thing, a row of goods or a headed row of pictures is what the reader came for.
    pub fn is_row_of_listing(&self) -> bool {
        let is_headed_row = || {
            self.name == Some(Hint::Weak)
                && self.size.headings > 0
                && self.size.images.min(self.size.links) >= MIN_OFFERS
                && self.is_in_main()
        };
        matches!(self.page.declared, None | Some(Kind::General))
            && self.role.is_none()
            && matches!(self.name, Some(Hint::Weak | Hint::Boilerplate))
            && !self.is_outside_main()
            && self.page.headline.is_none_or(|headline| headline.index() < self.node.index())
            && (is_headed_row() || self.is_priced_cards())
    }

    /// On an article's page, a box that is named as boilerplate and is little but a list of linked items, as a news
    /// ticker is. With their summaries, it can be longer than the page's own story.
    pub fn is_named_list_of_stories(&self) -> bool {
        let measures = &self.page.measures;
        let is_list_of_stories = |list: Node| {
            let linked = list.children().filter(|item| item.name() == "li" && measures[*item].links > 0);
            measures[list].text * 10 > self.size.text * 9 && linked.count() >= MIN_OFFERS as usize
        };
        self.name == Some(Hint::Boilerplate)
            && matches!(self.page.declared, Some(Kind::Article | Kind::Prose))
            && self.size.is_linked_over(SOME_LINKS)
            && self.node.named("ul").next().is_some_and(is_list_of_stories)
    }

    /// A footer that nothing names: many short links, at the very end and small beside the rest.
    pub fn is_closing_menu(&self) -> bool {
        let (size, scope) = (self.size, self.scope.range());
        self.page.kind != Kind::Article
            && !self.page.is_manual
            && size.links >= MIN_MENU_LINKS
            && size.images * 4 < size.links
            && size.is_linked_over(MOSTLY_LINKS)
            && size.linked < size.links * LINK_TEXT
            && size.text * 4 < self.page.measures[self.scope].text
            && (scope.end - self.node.range().end) * 8 < scope.len()
    }
}
