//! Cutting the dates, labels and calls to action that stand before an article's first paragraph and after its last.

use super::root::is_flow;
use super::{Extractor, Verdict};
use crate::dom::{Display, Node};
use crate::text::contains_ignoring_case;

/// What a closing paragraph that addresses the reader says, rather than going on with the story.
const CALLS_TO_ACTION: [&str; 6] =
    ["our newsletter", "follow us", "share it", "click here", "all rights reserved", "©"];
/// These say so only in a paragraph with a link. Without one they may be the subject.
const LINKED_CALLS: [&str; 7] =
    ["sign up", "subscribe", "newsletter", "on twitter", "on facebook", "contact us", "email us"];
/// More text than this is a paragraph of the story, whatever its words and its markup.
const PARAGRAPH_TEXT: u32 = 250;

impl<'a> Extractor<'a> {
    pub(super) fn lead_and_tail(&self, root: Node<'a>) -> Vec<Node<'a>> {
        let is_included = |node: Node| node.display() != Display::None && self.verdicts[node.index()] == Verdict::Kept;
        let blocks: Vec<Node> =
            root.descendants_where(is_included).filter(|&node| self.measures.own_prose(node) > 0).collect();
        let in_paragraphs: u32 =
            blocks.iter().filter(|&&block| is_flow(block)).map(|&block| self.measures.own_prose(block)).sum();
        // Where the text is not marked up as paragraphs, nothing tells it from its lead and tail.
        if in_paragraphs * 4 < self.measures[root].prose * 3 {
            return Vec::new();
        }
        let is_call_to_action = |block: Node| {
            let is_code = block.name() == "pre" || block.shown().any(|below| matches!(below.name(), "pre" | "code"));
            let text = block.text();
            let says = |phrase: &&str| contains_ignoring_case(&text, phrase);
            !is_code
                && self.measures[block].text < PARAGRAPH_TEXT
                && (CALLS_TO_ACTION.iter().any(says)
                    || (self.measures[block].links > 0 && LINKED_CALLS.iter().any(says)))
        };
        let is_text = |block: &&Node| is_paragraph(**block) || self.measures.own_prose(**block) > PARAGRAPH_TEXT;
        let first = blocks.iter().find(is_text);
        let last = blocks
            .iter()
            .rev()
            .filter(is_text)
            .enumerate()
            .find(|(back, block)| *back > 3 || !is_call_to_action(**block));
        let (Some(first), Some((_, last))) = (first, last) else { return Vec::new() };
        let mut lead_and_tail = Vec::new();
        let mut visit = |node: Node<'a>| {
            let (before, after) = (node.range().end <= first.index(), node.index() >= last.range().end);
            if !is_included(node) || self.measures[node].text == 0 || !(before || after) {
                return is_included(node)
                    && node.index() != first.index()
                    && (node.contains(*first) || node.contains(*last))
                    && !is_flow(node);
            }
            let is_flow_text = |node: Node| {
                let holds_text =
                    node.shown().chain([node]).any(|below| is_paragraph(below) && below.name() != "figure");
                let is_beside_text = node.parent() == first.parent() || node.parent() == last.parent();
                is_included(node) && is_beside_text && holds_text && !(after && is_call_to_action(node))
            };
            let heads_text = || node.following_siblings().find(|next| next.is_element()).is_some_and(is_flow_text);
            let stays = if node.heading_level().is_some() { before || heads_text() } else { is_flow_text(node) };
            if !stays {
                lead_and_tail.push(node);
            }
            false
        };
        root.descendants_where(&mut visit).for_each(drop);
        lead_and_tail
    }
}

fn is_paragraph(node: Node) -> bool {
    is_flow(node) && node.heading_level().is_none()
}
