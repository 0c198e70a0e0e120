//! Pruning from the chosen element what still does not belong, which depends on the kind of page.

use super::kind::Kind;
use super::names::{Hint, are_similar, hint, is_callout};
use super::root::is_flow;
use super::{Extractor, Verdict};
use crate::dom::{Display, Node};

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

impl<'a> Extractor<'a> {
    pub(super) fn prune(
        &self,
        kind: Kind,
        declared: Option<Kind>,
        root: Node<'a>,
        is_manual: bool,
    ) -> Vec<(Node<'a>, Verdict)> {
        let mut decisions = Vec::new();
        // Under a manual's subheadings, a date or a line of links is a part of what is documented.
        let is_subheading = |node: &Node| node.heading_level().is_some() && Some(*node) != self.headline;
        let manual_from = if is_manual { self.kept(root).find(is_subheading).map(Node::index) } else { None };
        let mut visit = |node: Node<'a>| {
            if node.display() == Display::Text || !self.is_kept(node) {
                return false;
            }
            let verdict = self.verdict(node, kind, declared, root, manual_from.is_some_and(|from| node.index() > from));
            if verdict != Verdict::Kept {
                decisions.push((node, verdict));
            }
            verdict == Verdict::Kept
                && !node.is_listing()
                && !matches!(node.name(), "pre" | "code" | "p" | "li" | "dd" | "blockquote")
        };
        root.descendants_where(&mut visit).for_each(drop);
        decisions
    }

    fn verdict(&self, node: Node<'a>, kind: Kind, declared: Option<Kind>, root: Node<'a>, in_manual: bool) -> Verdict {
        let (measure, all) = (self.measures[node], self.measures[root]);
        if measure.text == 0 || node.is_listing() || measure.text * 2 > all.text || node.name() == "tr" {
            return Verdict::Kept;
        }
        if self.is_related_section(node) && measure.prose * 3 <= all.prose {
            return Verdict::Dropped;
        }
        if !matches!(kind, Kind::Article | Kind::Prose) {
            let offers_others = declared == Some(Kind::Product) && self.is_teaser_list(node);
            return if offers_others { Verdict::Dropped } else { Verdict::Kept };
        }
        let hint = hint(node);
        if (Some(node) == self.headline && kind == Kind::Article)
            || node.name() == "figcaption"
            || hint == Some(Hint::Caption)
        {
            return Verdict::KeptInMarkup;
        }
        if node.name() == "figure" && measure.images > 0 && node.named("table").next().is_none() {
            return Verdict::KeptInMarkup;
        }
        if hint == Some(Hint::Byline)
            && !in_manual
            && !self.holds_headline(node)
            && measure.prose * 4 < all.prose
            && node.display() == Display::Block
        {
            return Verdict::Dropped;
        }
        let in_table = matches!(node.name(), "td" | "th" | "tr" | "tbody" | "thead" | "table");
        if node.display() != Display::Block
            || in_table
            || self.holds_headline(node)
            || (kind == Kind::Prose && is_callout(node))
        {
            return Verdict::Kept;
        }
        let is_links = match node.name() {
            "li" | "dt" | "dd" | "dl" | "pre" | "blockquote" => false,
            "p" | "ul" | "ol" if kind == Kind::Prose => false,
            "p" => measure.is_linked_over(80) && measure.text > 25,
            "ul" | "ol" => measure.is_linked_over(80) && measure.linked > measure.links * 35,
            _ if node.heading_level().is_some() => false,
            _ if hint == Some(Hint::Signature) => false,
            _ if in_manual => measure.is_linked_over(85),
            _ => measure.is_linked_over(50) && node.named("th").next().is_none(),
        };
        let is_off_topic = match kind {
            Kind::Article => is_links || self.is_teaser_list(node),
            // A wrapper is no more boilerplate than the headings, paragraphs and lists in it.
            _ => is_links && !node.shown().any(|below| is_flow(below) && self.is_kept(below)),
        };
        if is_off_topic { Verdict::Dropped } else { Verdict::Kept }
    }

    /// A section that opens with a heading such as "Related stories".
    fn is_related_section(&self, node: Node<'a>) -> bool {
        let first = node
            .descendants_where(|below| self.is_kept(below))
            .take(40)
            .find(|&below| below.as_text().is_some() && self.measures[below].text > 0);
        let Some(first) = first else { return false };
        let words = first.as_text().unwrap_or_default().trim();
        let opens = |phrase: &&str| words.get(..phrase.len()).is_some_and(|start| start.eq_ignore_ascii_case(phrase));
        let measure = self.measures[node];
        let line = first.ancestors().find(|above| above.display() == Display::Block).unwrap_or(node);
        let is_label = self.measures[line].text == self.measures[first].text
            && !words.ends_with('.')
            && !matches!(line.name(), "li" | "td" | "dt" | "dd");
        let leads_to_links = || {
            let next = node.following_siblings().find(|&next| self.is_kept(next) && self.measures[next].text > 0);
            let rest = if self.measures[line].text == measure.text {
                next.map(|next| self.measures[next])
            } else {
                Some(measure)
            };
            rest.is_none_or(|rest| rest.is_linked_over(20))
        };
        words.len() < 40
            && node.display() == Display::Block
            && RELATED_HEADINGS.iter().any(opens)
            && !self.holds_headline(node)
            && if is_label { leads_to_links() } else { words.ends_with(':') && measure.is_linked_over(50) }
    }

    /// Several short cards with the same markup, each with a link that names it.
    fn is_teaser_list(&self, node: Node<'a>) -> bool {
        let is_teaser = |card: &Node| {
            let measure = self.measures[*card];
            (12..400).contains(&measure.text)
                && measure.is_linked_over(15)
                && (measure.images > 0 || card.shown().any(|below| below.heading_level().is_some()))
        };
        let mut cards = self.kept_children(node).filter(is_teaser);
        let Some(first) = cards.next() else { return false };
        let (count, text) = cards
            .filter(|&card| are_similar(card, first))
            .fold((1, self.measures[first].text), |(count, text), card| (count + 1, text + self.measures[card].text));
        count >= 2 && text * 10 > self.measures[node].text * 7
    }
}
