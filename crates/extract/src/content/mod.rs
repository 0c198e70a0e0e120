//! Finding the part of a page that it exists to show.
//!
//! Each block is judged by the table in [`signals`]: first over the whole page, to clear away its boilerplate. What is
//! left is measured, the page is judged to be an article, a thread or a general page, and the element that suits that
//! kind is chosen. Its blocks are then judged again.

mod block;
mod duplicates;
mod extractor;
mod frames;
mod headline;
mod kind;
mod lead_and_tail;
mod measure;
mod names;
mod root;
mod sections;
mod signals;
mod small_print;

use crate::dom::{Display, Document, Node};
use crate::write::Format;
use extractor::Extractor;
pub use frames::Frame;
use kind::Kind;
pub use signals::Weights;

/// Whether a node and its descendants are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Verdict {
    #[default]
    Kept,
    /// An article's headline, a picture's caption or a "Learn more": plain text has no titles, pictures or links.
    KeptInMarkup,
    Dropped,
}

/// A part of a document, ready to be written.
#[derive(Debug)]
pub struct Content<'a> {
    root: Node<'a>,
    /// What names the page. It may stand before `root`.
    pub(crate) headline: Option<Node<'a>>,
    /// Whether links and images are written with their addresses.
    pub(crate) has_links: bool,
    /// Whether this is a part of another page, which has the only H1.
    pub(crate) is_framed: bool,
    /// What to write in place of frames.
    frame_texts: Vec<(Node<'a>, String)>,
    /// By node index. Empty when nothing is dropped.
    verdicts: Vec<Verdict>,
}

impl<'a> Content<'a> {
    /// An element as it is.
    pub fn of(root: Node<'a>) -> Self {
        Self { root, headline: None, has_links: true, is_framed: false, frame_texts: Vec::new(), verdicts: Vec::new() }
    }

    /// The same content with the words of its links and images, but not their addresses.
    pub fn without_links(self) -> Self {
        Self { has_links: false, ..self }
    }

    /// The same content as a part of another page: its headings are a level lower.
    pub fn framed(self) -> Self {
        Self { is_framed: true, ..self }
    }

    /// Whether something in the content names the page.
    pub fn has_headline(&self) -> bool {
        self.headline.is_some()
    }

    pub(crate) fn document(&self) -> &'a Document {
        self.root.document()
    }

    /// How much of the text that the page shows is left out, from 0 to 1.
    pub fn left_out(&self) -> f64 {
        let weight = |node: Node| node.as_text().map_or(0, |text| u64::from(crate::text::weight(text)));
        let shown: u64 = self.document().body().shown().map(weight).sum();
        let is_written = |node: Node| self.keeps(node, Format::Markdown) || node.is_tab_label();
        let kept: u64 =
            self.roots(Format::Markdown).flat_map(|root| root.descendants_where(is_written)).map(weight).sum();
        if self.is_whole() { 0.0 } else { shown.saturating_sub(kept) as f64 / shown.max(1) as f64 }
    }

    /// Whether nothing was taken out: on request, or because no part stood out from the rest.
    pub fn is_whole(&self) -> bool {
        self.verdicts.is_empty()
    }

    /// The nodes to write, in order.
    pub(crate) fn roots(&self, format: Format) -> impl Iterator<Item = Node<'a>> {
        // It stands before the root, or in a masthead that is left out.
        let is_apart = |headline: &Node| {
            let mut within_root = headline.and_ancestors().take_while(|above| *above != self.root);
            !self.root.contains(*headline) || within_root.any(|above| !self.keeps(above, format))
        };
        self.headline.filter(|headline| format != Format::Text && is_apart(headline)).into_iter().chain([self.root])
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

impl Document {
    /// The page without its menus, notices and other boilerplate; or all of it, if that would leave next to nothing.
    pub fn main_content(&self) -> Content<'_> {
        self.main_content_by(&Weights::default())
    }

    /// [`Self::main_content`] with other weights, by which the benchmark tells what each signal is worth.
    pub fn main_content_by(&self, weights: &Weights) -> Content<'_> {
        Extractor::of(self, Kind::declared(self)).extract(weights).unwrap_or_else(|| self.whole_content())
    }

    /// The menus, notices and other boilerplate. Comments do not count: they may be the list that a caller is after.
    pub(crate) fn boilerplate(&self) -> Vec<Node<'_>> {
        Extractor::of(self, Some(Kind::Thread)).boilerplate(&Weights::default())
    }

    /// All that a reader sees.
    pub fn whole_content(&self) -> Content<'_> {
        Content::of(self.body())
    }
}
