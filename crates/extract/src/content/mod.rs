//! Finding the part of a page that it exists to show.
//!
//! Boilerplate is removed by its tags, roles and names; what is left is measured; the page is judged to be an
//! article, a thread or a general page; and the container that suits that kind is pruned.

mod boilerplate;
mod duplicates;
mod kind;
mod lead_and_tail;
mod measure;
mod names;
mod prune;
mod root;

use crate::dom::{Display, Document, Node};
use crate::write::Format;
use kind::Kind;
use measure::Measures;

/// Whether a node and its descendants are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Verdict {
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
    verdicts: Vec<Verdict>,
}

impl<'a> Content<'a> {
    /// An element as it is.
    pub fn of(root: Node<'a>) -> Self {
        Self { root, headline: None, verdicts: Vec::new() }
    }

    /// Whether nothing was taken out: on request, or because no part stood out from the rest.
    pub fn is_whole(&self) -> bool {
        self.verdicts.is_empty()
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
            && match self.verdicts.get(node.index()).copied().unwrap_or_default() {
                Verdict::Kept => true,
                Verdict::KeptInMarkup => format != Format::Text,
                Verdict::Dropped => false,
            }
    }
}

/// The state that the stages of extraction share.
struct Extractor<'a> {
    body: Node<'a>,
    headline: Option<Node<'a>>,
    verdicts: Vec<Verdict>,
    measures: Measures,
}

impl<'a> Extractor<'a> {
    fn of(document: &'a Document) -> Self {
        let (body, verdicts) = (document.body(), vec![Verdict::Kept; document.node_count()]);
        Self { body, headline: document.headline(), measures: Measures::of(body, &verdicts), verdicts }
    }

    fn is_kept(&self, node: Node) -> bool {
        node.display() != Display::None && self.verdicts[node.index()] != Verdict::Dropped
    }

    /// The elements below `scope` that are still kept.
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

    /// Records these verdicts, and measures what is left.
    fn decide(&mut self, decisions: Vec<(Node, Verdict)>) {
        if !decisions.is_empty() {
            for (node, verdict) in decisions {
                self.verdicts[node.index()] = verdict;
            }
            self.measures.update(self.body, &self.verdicts);
        }
    }
}

impl Document {
    /// The page without its menus, notices and other boilerplate; or all of it, if that would leave next to nothing.
    pub fn main_content(&self) -> Content<'_> {
        let mut extractor = Extractor::of(self);
        let whole = extractor.measures[extractor.body].text;
        let declared = Kind::declared(self);
        extractor.decide(extractor.boilerplate(declared));
        let is_declared_article = matches!(declared, Some(Kind::Article | Kind::Prose));
        if is_declared_article {
            extractor.decide(extractor.other_articles());
        }
        let (kind, root) = extractor.choose_root(declared);
        let is_manual = declared.is_none() && extractor.has_code(root);
        extractor.decide(extractor.prune(kind, declared, root, is_manual));
        if !is_manual {
            extractor.decide(extractor.duplicates(root));
        }
        if matches!(kind, Kind::Thread | Kind::General) {
            extractor.decide(extractor.repeated_links(kind, root));
        }
        if kind == Kind::Article {
            extractor.decide(extractor.lead_and_tail(root));
        }
        let kept = extractor.measures[root].text;
        let title = || extractor.kept(root).find(|node| node.heading_level().is_some());
        let is_title_alone =
            kept < 200 && kept * 2 < whole && title().is_some_and(|title| extractor.measures[title].text == kept);
        if kept == 0 || is_title_alone || (kept < 50 && kept * 20 < whole) {
            return self.whole_content();
        }
        let headline =
            extractor.headline.filter(|headline| headline.index() < root.index() && !headline.contains(root));
        Content { root, headline, verdicts: extractor.verdicts }
    }

    /// The menus, notices and other boilerplate. Comments do not count: they may be the list that a caller is after.
    pub(crate) fn boilerplate(&self) -> Vec<Node<'_>> {
        Extractor::of(self).boilerplate(Some(Kind::Thread)).into_iter().map(|(node, _)| node).collect()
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
            let title_overlap = if text.len() <= titles.len() && titles.contains(&text) { text.len() } else { 0 };
            match heading.name() {
                _ if text.is_empty() || text.len() > 400 || is_logo => 0,
                "h1" if title_overlap > 0 => 20 + title_overlap,
                "h1" => 35,
                _ if title_overlap > 20 => title_overlap,
                _ => 0,
            }
        };
        let ranked = headings.take(CANDIDATES).map(|heading| (rank(heading), heading)).filter(|(rank, _)| *rank > 0);
        ranked.min_by_key(|(rank, _)| std::cmp::Reverse(*rank)).map(|(_, heading)| heading)
    }
}
