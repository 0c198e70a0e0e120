//! The stages of extraction, and the state that they share.

use std::ops::Range;

use super::block::Block;
use super::frames::may_hold_text;
use super::kind::Kind;
use super::measure::{Measure, Measures};
use super::names::{self, Hint};
use super::root::is_main;
use super::signals::{Stage, Weights};
use super::{Content, Verdict};
use crate::HashMap;
use crate::dom::{Display, Document, Node};

/// An element that says it is the main one is believed if it has this much text.
const MIN_LANDMARK_TEXT: u32 = 200;
const MAX_LANDMARKS: usize = 8;
/// Less text than this, and than a twentieth of the page, is next to nothing.
const MIN_CONTENT: u32 = 50;

pub(super) struct Extractor<'a> {
    pub body: Node<'a>,
    pub headline: Option<Node<'a>>,
    pub declared: Option<Kind>,
    pub verdicts: Vec<Verdict>,
    pub measures: Measures,
    /// The elements that say they are the main one.
    pub landmarks: Vec<Node<'a>>,
    /// What each element's names suggest, by its index.
    names: Vec<Option<Hint>>,
    /// The page without its comments, overlays, header and footer, any of which can outweigh a short text.
    pub core: Measure,
    /// What the elements of each telling class add up to. A name that every card of a list has is judged by them all.
    pub by_class: HashMap<&'a str, Measure>,
    /// A page that shows code and does not say that it is anything else is taken for a manual, where every line counts.
    pub is_manual: bool,
    /// The indexes of the nodes from a manual's headline to the end of the part that has its last code.
    pub manual: Range<usize>,
    // The rest is known once the root has been chosen.
    pub kind: Kind,
    /// The element with the main text. The root may be wider.
    pub text: Node<'a>,
}

impl<'a> Extractor<'a> {
    pub fn of(document: &'a Document, declared: Option<Kind>) -> Self {
        let (body, verdicts) = (document.body(), vec![Verdict::Kept; document.node_count()]);
        let mut page = Self {
            body,
            headline: document.headline(),
            declared,
            measures: Measures::of(body, &verdicts),
            verdicts,
            landmarks: Vec::new(),
            names: vec![None; document.node_count()],
            core: Measure::default(),
            by_class: HashMap::default(),
            is_manual: false,
            manual: 0..0,
            kind: Kind::General,
            text: body,
        };
        let is_landmark = |node: &Node| {
            page.measures[*node].text > MIN_LANDMARK_TEXT && (is_main(node) || node.attr_has("itemprop", "articleBody"))
        };
        page.landmarks = page.kept(body).filter(is_landmark).take(MAX_LANDMARKS).collect();
        page.read_names();
        page.manual = page.manual_text().unwrap_or(0..0);
        page
    }

    fn read_names(&mut self) {
        self.core = self.measures[self.body];
        let mut outside_core_to = 0;
        let elements: Vec<Node> = self.blocks(self.body, |_| true);
        for node in elements {
            let (name, size) = (names::hint(node), self.measures[node]);
            self.names[node.index()] = name;
            let hint = name.max(names::role_hint(node));
            if let Some(class) = node.attr("class").filter(|_| hint >= Some(Hint::Weak)) {
                *self.by_class.entry(class).or_default() += size;
            }
            let is_outside_core = hint >= Some(Hint::Overlay)
                || (name == Some(Hint::Comments) && !matches!(self.declared, Some(Kind::Thread | Kind::Product)))
                || node.name() == "header";
            let is_wrapper = self.holds_headline(node) || self.landmarks.iter().any(|&main| node.contains(main));
            if is_outside_core && node.index() >= outside_core_to && !is_wrapper {
                self.core = self.core.without(size);
                outside_core_to = node.range().end;
            }
        }
    }

    fn manual_text(&self) -> Option<Range<usize>> {
        let start = self.headline.or_else(|| self.kept(self.body).find(|node| node.heading_level().is_some()))?;
        let scope =
            self.landmarks.iter().copied().find(|main| main.contains(start)).filter(|_| self.is_manual(self.body));
        if let Some(main) = scope {
            return Some(main.range());
        }
        let last = self.kept(self.body).filter(|&node| is_code(node)).last().filter(|_| self.declared.is_none())?;
        let part = last.and_ancestors().take_while(|above| !above.contains(start)).last()?;
        // In a flat page the paragraphs go on after the last code.
        let parent = part.parent().filter(|parent| *parent != self.body).unwrap_or(part);
        Some(start.index()..parent.range().end)
    }

    /// The main content, unless that would be next to nothing.
    pub fn extract(mut self, weights: &Weights) -> Option<Content<'a>> {
        let whole = self.measures[self.body].text;
        self.drop_all(self.boilerplate(weights), self.body);
        if matches!(self.declared, Some(Kind::Article | Kind::Prose)) {
            self.drop_all(self.judge_found(weights, Stage::OtherArticles, self.body, self.other_articles()), self.body);
        }
        (self.kind, self.text) = self.choose_root();
        self.is_manual = self.is_manual(self.text);
        let root = if self.is_manual { self.widened(self.text) } else { self.text };
        self.drop_all(self.judge(weights, Stage::Content, root), root);
        self.mark_captions(root);
        self.drop_all(self.repeats(weights, root), root);
        if self.kind == Kind::Article {
            self.trim_edges(weights, root);
        } else if !self.is_manual {
            let prompts = self.judge_found(weights, Stage::Prompts, root, self.prompts(root));
            prompts.into_iter().for_each(|link| self.verdicts[link.index()] = Verdict::KeptInMarkup);
        }
        if self.is_next_to_nothing(root, whole) {
            return None;
        }
        let headline = self.headline.filter(|headline| headline.index() < root.range().end && !headline.contains(root));
        let headline = headline.or_else(|| self.kept(root).find(|node| node.name() == "h1"));
        Some(Content { headline, verdicts: self.verdicts, ..Content::of(root) })
    }

    pub fn boilerplate(&self, weights: &Weights) -> Vec<Node<'a>> {
        self.judge(weights, Stage::Page, self.body)
    }

    /// What the content says twice. A manual repeats itself on purpose.
    fn repeats(&self, weights: &Weights, root: Node<'a>) -> Vec<Node<'a>> {
        if self.is_manual {
            return Vec::new();
        }
        let mut repeats = self.judge_found(weights, Stage::Copies, root, self.duplicates(root));
        if matches!(self.kind, Kind::Thread | Kind::General) {
            repeats.extend(self.judge_found(weights, Stage::RepeatedLinks, root, self.repeated_links(self.kind, root)));
        }
        if self.kind == Kind::Thread {
            repeats.extend(self.judge_found(weights, Stage::Quotations, root, self.quotations(root)));
        }
        if self.declared == Some(Kind::Product) {
            repeats.extend(self.judge_found(weights, Stage::RepeatedLines, root, self.repeated_lines(root)));
        } else if matches!(self.kind, Kind::Thread | Kind::General) {
            repeats.extend(self.judge_found(weights, Stage::RepeatedLines, root, self.doubled_lines(root)));
        }
        repeats
    }

    fn trim_edges(&mut self, weights: &Weights, root: Node<'a>) {
        let edges = self.judge_found(weights, Stage::Edges, root, self.lead_and_tail(root));
        let (in_markup, dropped): (Vec<Node>, Vec<Node>) =
            edges.into_iter().partition(|&edge| self.measures[edge].images > 0 || self.holds_headline(edge));
        in_markup.into_iter().for_each(|node| self.verdicts[node.index()] = Verdict::KeptInMarkup);
        self.drop_all(dropped, root);
    }

    /// Whether `root` has only a title or a scrap of the page's `whole` text, and no frame that may have the rest.
    fn is_next_to_nothing(&self, root: Node<'a>, whole: u32) -> bool {
        let kept = self.measures[root].text;
        let title = || self.kept(root).find(|node| node.heading_level().is_some());
        let is_title_alone = kept < MIN_LANDMARK_TEXT
            && kept * 2 < whole
            && title().is_some_and(|title| self.measures[title].text == kept);
        let is_scrap = kept == 0 || (kept < MIN_CONTENT && kept * 20 < whole);
        (is_title_alone || is_scrap) && !self.kept(root).any(may_hold_text)
    }

    /// The outermost blocks below `scope` that the signals of `stage` speak against.
    fn judge(&self, weights: &Weights, stage: Stage, scope: Node<'a>) -> Vec<Node<'a>> {
        let mut dropped = Vec::new();
        self.blocks(scope, |node| {
            if weights.drops(&self.block(node, scope), stage) {
                dropped.push(node);
                return false;
            }
            // Within the content, a paragraph stays or goes whole. A thread's posts are often the items of a list.
            let is_paragraph =
                matches!(node.name(), "p" | "dd" | "blockquote") || (node.name() == "li" && self.kind != Kind::Thread);
            stage == Stage::Page || !is_paragraph
        });
        dropped
    }

    /// Those of the blocks that a stage has picked out which no signal saves.
    fn judge_found(&self, weights: &Weights, stage: Stage, scope: Node<'a>, mut found: Vec<Node<'a>>) -> Vec<Node<'a>> {
        found.retain(|&node| weights.drops(&self.block(node, scope), stage));
        found
    }

    fn block(&self, node: Node<'a>, scope: Node<'a>) -> Block<'_, 'a> {
        let (size, role, name) = (self.measures[node], names::role_hint(node), self.names[node.index()]);
        Block { page: self, scope, node, size, role, name }
    }

    /// The kept elements below `scope` that show anything, less what lies in those that fail `enter`.
    fn blocks(&self, scope: Node<'a>, mut enter: impl FnMut(Node<'a>) -> bool) -> Vec<Node<'a>> {
        let mut blocks = Vec::new();
        let mut visit = |node: Node<'a>| {
            if node.display() == Display::Text || !self.is_kept(node) {
                return false;
            }
            blocks.push(node);
            // Highlighters name the parts of code "comment", "tag" and so on.
            enter(node) && !matches!(node.name(), "pre" | "code" | "svg") && !node.is_listing()
        };
        scope.descendants_where(&mut visit).for_each(drop);
        blocks
    }

    /// Plain text has neither an article's headline nor its pictures, and so no captions.
    fn mark_captions(&mut self, root: Node<'a>) {
        if !matches!(self.kind, Kind::Article | Kind::Prose) {
            return;
        }
        let is_caption = |node: Node| {
            let size = self.measures[node];
            let is_picture = node.name() == "figure" && size.images > 0 && size.cells + size.code == 0;
            // "caption" is also the name of a style of type.
            let has_picture = || {
                self.kind == Kind::Article || node.and_ancestors().take(3).any(|near| self.measures[near].images > 0)
            };
            let is_named =
                node.name() == "figcaption" || (self.names[node.index()] == Some(Hint::Caption) && has_picture());
            let is_title = Some(node) == self.headline && self.kind == Kind::Article;
            (is_picture || is_title || (is_named && size.cells + size.code == 0))
                && size.text * 2 <= self.measures[root].text
        };
        let captions: Vec<Node> = self.kept(root).filter(|&node| is_caption(node)).collect();
        captions.into_iter().for_each(|node| self.verdicts[node.index()] = Verdict::KeptInMarkup);
    }

    /// Drops these nodes, and measures what is left of `scope`.
    fn drop_all(&mut self, nodes: Vec<Node>, scope: Node) {
        if !nodes.is_empty() {
            nodes.into_iter().for_each(|node| self.verdicts[node.index()] = Verdict::Dropped);
            self.measures.update(scope, &self.verdicts);
        }
    }

    pub fn is_manual(&self, scope: Node<'a>) -> bool {
        self.declared.is_none() && self.kept(scope).any(is_code)
    }

    pub fn is_kept(&self, node: Node) -> bool {
        node.display() != Display::None && self.verdicts[node.index()] != Verdict::Dropped
    }

    /// The elements below `scope` that are still kept.
    pub fn kept(&self, scope: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        scope.descendants_where(|node| node.display() != Display::Text && self.is_kept(node))
    }

    pub fn kept_children(&self, parent: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        parent.shown_elements().filter(|&child| self.is_kept(child))
    }

    pub fn holds_headline(&self, node: Node) -> bool {
        self.headline.is_some_and(|headline| node.contains(headline))
    }
}

fn is_code(node: Node) -> bool {
    matches!(node.name(), "pre" | "code" | "tt") || node.is_listing() || node.formula().is_some()
}
