//! Cutting the dates, labels and appeals that stand before an article's first paragraph and after its last.

use super::root::is_flow;
use super::{Fate, Survey};
use crate::dom::{Display, Node};
use crate::text::contains_ignoring_case;

/// What a closing paragraph that addresses the reader says, rather than going on with the story.
const APPEALS: [&str; 12] = [
    "sign up",
    "subscribe",
    "newsletter",
    "follow us",
    "on twitter",
    "on facebook",
    "share it",
    "click here",
    "all rights reserved",
    "contact us",
    "email us",
    "©",
];

impl<'a> Survey<'a> {
    pub(super) fn fringes(&self, root: Node<'a>) -> Vec<(Node<'a>, Fate)> {
        let is_in = |node: Node| node.display() != Display::None && self.fates[node.index()] == Fate::Kept;
        let blocks: Vec<Node> =
            root.descendants_where(is_in).filter(|&node| self.measures.own_prose(node) > 0).collect();
        let in_paragraphs: u32 =
            blocks.iter().filter(|&&block| is_flow(block)).map(|&block| self.measures.own_prose(block)).sum();
        // Where the text is not marked up as paragraphs, nothing tells it from its fringes.
        if in_paragraphs * 4 < self.measures[root].prose * 3 {
            return Vec::new();
        }
        let is_appeal = |block: Node| {
            let is_code = block.name() == "pre" || block.shown().any(|below| matches!(below.name(), "pre" | "code"));
            let text = block.text();
            !is_code
                && self.measures[block].text < 250
                && APPEALS.iter().any(|appeal| contains_ignoring_case(&text, appeal))
        };
        let is_text = |block: &&Node| is_running(**block) || self.measures.own_prose(**block) > 250;
        let first = blocks.iter().find(is_text);
        let last =
            blocks.iter().rev().filter(is_text).enumerate().find(|(back, block)| *back > 3 || !is_appeal(**block));
        let (Some(first), Some((_, last))) = (first, last) else { return Vec::new() };
        let mut fringes = Vec::new();
        let mut look_inside = |node: Node<'a>| {
            let (before, after) = (node.range().end <= first.index(), node.index() >= last.range().end);
            if !is_in(node) || self.measures[node].text == 0 || !(before || after) {
                return is_in(node)
                    && node.index() != first.index()
                    && (node.contains(*first) || node.contains(*last))
                    && !is_flow(node);
            }
            let is_flow_text = |node: Node| {
                let holds_text = node.shown().chain([node]).any(|below| is_running(below) && below.name() != "figure");
                let is_beside_text = node.parent() == first.parent() || node.parent() == last.parent();
                is_in(node) && is_beside_text && holds_text && !(after && is_appeal(node))
            };
            let heads_text = || node.following_siblings().find(|next| next.is_element()).is_some_and(is_flow_text);
            let stays = if node.heading_level().is_some() { before || heads_text() } else { is_flow_text(node) };
            if !stays {
                fringes.push((
                    node,
                    if self.measures[node].images > 0 || self.holds_headline(node) {
                        Fate::KeptInMarkup
                    } else {
                        Fate::Dropped
                    },
                ));
            }
            false
        };
        root.descendants_where(&mut look_inside).for_each(drop);
        fringes
    }
}

fn is_running(node: Node) -> bool {
    is_flow(node) && node.heading_level().is_none()
}
