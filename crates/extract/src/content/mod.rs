//! Finding the part of a page that it exists to show.
//!
//! Furniture is struck out by its tags, roles and names; what is left is measured; the page is judged to be an
//! article, a thread or something wider; and the container that suits that kind is trimmed.

mod copies;
mod fringes;
mod furniture;
mod kind;
mod measure;
mod names;
mod root;
mod trim;

use crate::dom::{Display, Document, Node};
use crate::write::Format;
use kind::Kind;
use measure::Measures;

/// What becomes of a node and all below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Fate {
    #[default]
    Kept,
    /// An article's headline or a picture's caption: plain text has neither titles nor pictures.
    KeptInMarkup,
    Dropped,
}

/// A part of a document, ready to be written.
#[derive(Debug)]
pub struct Content<'a> {
    root: Node<'a>,
    /// The page's headline, if it stands outside `root`.
    headline: Option<Node<'a>>,
    /// By node index. Empty when nothing is dropped.
    fates: Vec<Fate>,
}

impl<'a> Content<'a> {
    /// An element as it is.
    pub fn of(root: Node<'a>) -> Self {
        Self { root, headline: None, fates: Vec::new() }
    }

    /// Whether nothing was taken out: on request, or because no part stood out from the rest.
    pub fn is_whole(&self) -> bool {
        self.fates.is_empty()
    }

    /// The nodes to write, in order.
    pub(crate) fn roots(&self, format: Format) -> impl Iterator<Item = Node<'a>> {
        self.headline.filter(|_| format != Format::Text).into_iter().chain([self.root])
    }

    /// What to write above `node`, if it is a tab's panel with something in it and no such heading of its own.
    pub(crate) fn tab_title(&self, node: Node, format: Format) -> Option<String> {
        let title = node.tab_label()?.text();
        let shows = |below: &Node| below.name() == "img" || below.as_text().is_some_and(|text| !text.trim().is_empty());
        let first = node.descendants_where(|below| self.keeps(below, format)).find(shows)?;
        (!title.is_empty() && first.as_text().map(str::trim) != Some(&title)).then_some(title)
    }

    /// Whether `node` is written, given that its parent is.
    pub(crate) fn keeps(&self, node: Node, format: Format) -> bool {
        node.display() != Display::None
            && !node.is_tab_label()
            && match self.fates.get(node.index()).copied().unwrap_or_default() {
                Fate::Kept => true,
                Fate::KeptInMarkup => format != Format::Text,
                Fate::Dropped => false,
            }
    }
}

/// What the steps share.
struct Survey<'a> {
    body: Node<'a>,
    headline: Option<Node<'a>>,
    fates: Vec<Fate>,
    measures: Measures,
}

impl<'a> Survey<'a> {
    fn of(document: &'a Document) -> Self {
        let (body, fates) = (document.body(), vec![Fate::Kept; document.node_count()]);
        Self { body, headline: document.headline(), measures: Measures::of(body, &fates), fates }
    }

    fn is_kept(&self, node: Node) -> bool {
        node.display() != Display::None && self.fates[node.index()] != Fate::Dropped
    }

    /// The elements below `scope` that are still in.
    fn kept(&self, scope: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        scope.descendants_where(|node| node.display() != Display::Text && self.is_kept(node))
    }

    fn kept_children(&self, parent: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        parent.shown_elements().filter(|&child| self.is_kept(child))
    }

    fn holds_headline(&self, node: Node) -> bool {
        self.headline.is_some_and(|headline| node.contains(headline))
    }

    /// A page that declares no kind and shows code is taken for a manual, in which every section counts.
    fn has_code(&self, scope: Node<'a>) -> bool {
        self.kept(scope).any(|node| matches!(node.name(), "pre" | "code" | "tt") || node.is_listing())
    }

    /// Gives these nodes a fate, and measures what is left.
    fn decide(&mut self, decisions: Vec<(Node, Fate)>) {
        if !decisions.is_empty() {
            decisions.into_iter().for_each(|(node, fate)| self.fates[node.index()] = fate);
            self.measures.update(self.body, &self.fates);
        }
    }
}

impl Document {
    /// The page without its menus, notices and other furniture; or all of it, if that would leave next to nothing.
    pub fn main_content(&self) -> Content<'_> {
        let mut survey = Survey::of(self);
        let whole = survey.measures[survey.body].text;
        let declared = Kind::declared(self);
        survey.decide(survey.furniture(declared));
        let says_article = matches!(declared, Some(Kind::Article | Kind::Prose));
        if says_article {
            survey.decide(survey.other_articles());
        }
        let (kind, root) = survey.choose_root(declared);
        let is_manual = declared.is_none() && survey.has_code(root);
        survey.decide(survey.trimmings(kind, declared, root, is_manual));
        if !is_manual {
            survey.decide(survey.copies(root));
        }
        if matches!(kind, Kind::Thread | Kind::Wide) {
            survey.decide(survey.repeated_links(kind, root));
        }
        if kind == Kind::Article {
            survey.decide(survey.fringes(root));
        }
        let kept = survey.measures[root].text;
        let title = || survey.kept(root).find(|node| node.heading_level().is_some());
        let is_title_alone =
            kept < 200 && kept * 2 < whole && title().is_some_and(|title| survey.measures[title].text == kept);
        if kept == 0 || is_title_alone || (kept < 50 && kept * 20 < whole) {
            return self.whole_content();
        }
        let headline = survey.headline.filter(|headline| headline.index() < root.index() && !headline.contains(root));
        Content { root, headline, fates: survey.fates }
    }

    /// The menus, notices and other furniture. Comments are none: they may be the list that a caller is after.
    pub(crate) fn furniture(&self) -> Vec<Node<'_>> {
        Survey::of(self).furniture(Some(Kind::Thread)).into_iter().map(|(node, _)| node).collect()
    }

    /// All that a reader sees.
    pub fn whole_content(&self) -> Content<'_> {
        Content::of(self.body())
    }

    /// The heading that names the page: the one most like its title, or else the first `<h1>` outside the menus.
    pub(crate) fn headline(&self) -> Option<Node<'_>> {
        const CANDIDATES: usize = 40;
        let titles = format!("{} {}", self.title().unwrap_or_default(), self.meta("og:title").unwrap_or_default());
        let titles = crate::text::clip(&titles, 600).to_lowercase();
        let outside_menus = |node: Node| node.display() != Display::None && !matches!(node.name(), "nav" | "footer");
        let headings = self.body().descendants_where(outside_menus).filter(|node| matches!(node.name(), "h1" | "h2"));
        let rank = |heading: Node| {
            let text = heading.text().to_lowercase();
            let is_logo = heading.named("a").any(|link| link.attr("href") == Some("/") || link.attr_has("rel", "home"));
            let echo = if text.len() <= titles.len() && titles.contains(&text) { text.len() } else { 0 };
            match heading.name() {
                _ if text.is_empty() || text.len() > 400 || is_logo => 0,
                "h1" if echo > 0 => 20 + echo,
                "h1" => 35,
                _ if echo > 20 => echo,
                _ => 0,
            }
        };
        let ranked = headings.take(CANDIDATES).map(|heading| (rank(heading), heading)).filter(|(rank, _)| *rank > 0);
        ranked.min_by_key(|(rank, _)| std::cmp::Reverse(*rank)).map(|(_, heading)| heading)
    }
}
