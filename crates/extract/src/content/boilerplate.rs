//! Finding boilerplate: the menus, footers, notices and overlays around the content.

use std::collections::HashMap;

use super::kind::Kind;
use super::measure::Measure;
use super::names::{Hint, hint, is_callout, is_chapter, is_readers_comment};
use super::{Extractor, Verdict};
use crate::dom::{Display, Node};

impl<'a> Extractor<'a> {
    pub(super) fn boilerplate(&self, declared: Option<Kind>) -> Vec<(Node<'a>, Verdict)> {
        let is_landmark = |node: &Node| {
            node.name() == "main" || node.attr_has("role", "main") || node.attr_has("itemprop", "articleBody")
        };
        let landmarks: Vec<Node> =
            self.kept(self.body).filter(is_landmark).filter(|&node| self.measures[node].text > 200).take(8).collect();
        let mut hints = Vec::new();
        let mut visit = |node: Node<'a>| {
            if matches!(node.display(), Display::None | Display::Text) {
                return false;
            }
            if let Some(hint) = role_hint(node).max(hint(node))
                && hint >= Hint::Weak
                && (hint != Hint::Overlay || node.tab_label().is_none())
            {
                hints.push((node, hint));
            }
            // Highlighters name the parts of code "comment", "tag" and so on.
            !matches!(node.name(), "pre" | "code" | "svg") && !node.is_listing()
        };
        self.body.descendants_where(&mut visit).for_each(drop);

        let wraps_content = |node: Node| landmarks.iter().any(|&landmark| node.contains(landmark));
        // Comments, overlays and footers can outweigh a short page, so shares are taken of what they leave.
        let (mut prose, mut score) = (self.measures[self.body].prose, self.measures[self.body].score());
        let mut end = 0;
        for &(node, hint) in &hints {
            let is_excluded = hint == Hint::Overlay
                || (hint == Hint::Comments && declared != Some(Kind::Thread))
                || matches!(node.name(), "footer" | "nav" | "header");
            if is_excluded && node.index() >= end && !self.holds_headline(node) && !wraps_content(node) {
                prose = prose.saturating_sub(self.measures[node].prose);
                score = score.saturating_sub(self.measures[node].score());
                end = node.range().end;
            }
        }
        let comments_are_content = declared == Some(Kind::Thread) || prose < if declared.is_none() { 300 } else { 50 };
        // A name that every card of a list carries is judged by what the cards add up to.
        let mut by_class: HashMap<&str, Measure> = HashMap::new();
        for &(node, _) in &hints {
            *by_class.entry(node.attr("class").unwrap_or_default()).or_default() += self.measures[node];
        }
        // In a manual, a box among the paragraphs is part of the text. In a news story it is usually about another.
        let is_box_in_text = |node: Node| {
            let beside_text = node
                .following_siblings()
                .take(4)
                .chain(node.preceding_siblings().take(4))
                .any(|near| near.name() == "p" || self.measures.own_prose(near) > 0);
            let measure = self.measures[node];
            let is_in_chapter = || {
                let is_headed =
                    |section: Node| section.shown_elements().take(3).any(|part| part.heading_level().is_some());
                node.parent().is_some_and(|parent| parent.name() == "section" && is_headed(parent))
                    && node.shown_elements().any(|part| part.name() == "p")
            };
            declared.is_none()
                && (node.name() == "aside" || node.attr("class") == Some("sidebar"))
                && (beside_text || node.parent().is_some_and(is_chapter))
                && ((measure.prose > 0 && !measure.is_linked_over(30)) || is_in_chapter())
        };
        let is_long_text = |node: Node| self.measures[node].prose > 1000 && !self.measures[node].is_linked_over(12);
        let is_boilerplate = |&(node, hint): &(Node, Hint)| {
            let measure = self.measures[node];
            let around = landmarks
                .iter()
                .find(|landmark| landmark.contains(node))
                .map_or(score, |&landmark| self.measures[landmark].score().min(score));
            let together = node.attr("class").map_or(measure, |class| by_class[class]);
            let outweighs = |percent: u32| {
                (measure.prose > 300 && u64::from(measure.prose) * 100 > u64::from(prose) * u64::from(percent))
                    || (together.text > 300 && together.score() * 100 > around * u64::from(percent + 15))
            };
            let is_masthead = hint > Hint::Weak && measure.text > 300 && measure.is_linked_over(40) && !outweighs(20);
            if wraps_content(node)
                || (self.holds_headline(node) && !is_masthead)
                || is_within_sentence(self, node, hint)
            {
                return false;
            }
            match hint {
                _ if matches!(node.name(), "footer" | "nav" | "select") => true,
                Hint::Overlay => true,
                Hint::Signature => declared == Some(Kind::Thread) && !outweighs(55),
                // A box's title is often named after the box.
                Hint::Boilerplate if node.name() == "p" && node.parent().is_some_and(is_box_in_text) => false,
                Hint::Tooltip => together.text < 300 || (measure.text < 1000 && !outweighs(30) && measure.images < 2),
                // On a list of other things, a short note named "comments" is a count or a remark.
                Hint::Comments => {
                    !comments_are_content
                        && (declared.is_some() || is_readers_comment(node))
                        && (measure.text > 200 || matches!(declared, Some(Kind::Article | Kind::Prose)))
                }
                Hint::Boilerplate => !(outweighs(55) || is_box_in_text(node) || (is_long_text(node) && outweighs(35))),
                _ => measure.prose * 100 < measure.text * 40 && !outweighs(30) && measure.text < 1500,
            }
        };
        hints.into_iter().filter(is_boilerplate).map(|(node, _)| (node, Verdict::Dropped)).collect()
    }

    /// On an article's page, the other posts: teasers, and the next stories of an endless feed.
    pub(super) fn other_articles(&self) -> Vec<(Node<'a>, Verdict)> {
        let own = self.headline.and_then(|headline| headline.ancestors().find(|above| above.name() == "article"));
        // The front page of a blog has whole posts too, but is not named after the first.
        let document = self.body.document();
        let titles = [document.title(), document.meta("og:title").map(str::to_owned)];
        let names_page = self.headline.is_some_and(|headline| {
            titles.iter().flatten().any(|title| title.to_lowercase().contains(&headline.text().to_lowercase()))
        });
        let is_one_post = names_page || document.meta("article:published_time").is_some();
        let Some(own) = own.filter(|&own| self.measures[own].prose > 200) else { return Vec::new() };
        let others =
            self.kept(self.body).filter(|&node| node.name() == "article" && !node.contains(own) && !own.contains(node));
        let is_lesser = |node: &Node| {
            node.named("article").next().is_none() && self.measures[*node].prose * 2 < self.measures[own].prose
        };
        others.filter(|node| is_one_post || is_lesser(node)).map(|node| (node, Verdict::Dropped)).collect()
    }
}

/// A named span or link in running text is part of the sentence, and one that is most of a heading is the heading.
fn is_within_sentence(extractor: &Extractor, node: Node, hint: Hint) -> bool {
    let is_heading = |parent: Node| {
        parent.heading_level().is_some() && extractor.measures[parent].text < 2 * extractor.measures[node].text
    };
    if hint < Hint::Tooltip && node.parent().is_some_and(is_heading) {
        return true;
    }
    node.display() == Display::Inline
        && hint < Hint::Tooltip
        && extractor.measures[node].text > 2
        && node.parent().is_some_and(|parent| {
            parent.name() == "p" && extractor.measures[parent].text > 3 * extractor.measures[node].text
        })
}

fn role_hint(node: Node) -> Option<Hint> {
    let in_section = || {
        node.ancestors().any(|above| matches!(above.name(), "article" | "main" | "section" | "blockquote" | "figure"))
    };
    match (node.name(), node.attr("role").unwrap_or_default()) {
        ("dialog", _) | (_, "dialog" | "alertdialog" | "tooltip") => Some(Hint::Overlay),
        ("aside", _) if is_callout(node) => None,
        ("footer", _) if node.parent().is_some_and(|parent| parent.name() == "blockquote") => None,
        ("nav" | "aside" | "footer" | "search" | "select" | "textarea", _) => Some(Hint::Boilerplate),
        (_, "navigation" | "complementary" | "contentinfo" | "banner" | "search" | "menu" | "menubar" | "toolbar") => {
            Some(Hint::Boilerplate)
        }
        ("header", _) if !in_section() => Some(Hint::Boilerplate),
        ("button", _) if node.attr("aria-expanded").is_some() => None,
        ("form" | "button" | "label", _) => Some(Hint::Weak),
        _ => None,
    }
}
