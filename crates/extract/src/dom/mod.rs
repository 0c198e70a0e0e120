//! A parsed page: an immutable tree, stored in document order so that a subtree is a range.

mod arena;
mod node;
mod parse;
mod select;
mod tabs;

use encoding_rs::{Encoding, UTF_8};
use html5ever::LocalName;
use url::Url;

pub use node::Node;
pub(crate) use select::identifier;
pub use select::{Selector, SelectorError};

/// Deeper elements are moved up, as browsers do. Every recursive walk relies on this.
pub const MAX_DEPTH: usize = 256;
/// The most elements and texts that a document may have.
pub const MAX_NODES: usize = 4_000_000;
/// The longest HTML that is parsed, in bytes.
pub const MAX_HTML_BYTES: usize = 128 << 20;

/// More text than a request to turn scripts on has.
const MIN_CONTENT_WEIGHT: u32 = 600;

/// Why HTML was not parsed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// Over [`MAX_HTML_BYTES`].
    #[error("the page is over {} MB of HTML; split it, or save it with `download`", MAX_HTML_BYTES >> 20)]
    TooLong,
    /// Over [`MAX_NODES`].
    #[error(
        "the page makes over {MAX_NODES} elements and texts, or more than it has bytes; split it, or save it with `download`"
    )]
    TooManyNodes,
    /// Markup that is built to stall a parser.
    #[error("the page takes far too long to parse, as a tag with countless attributes does; save it with `download`")]
    TooSlow,
}

/// How a node takes part in the text of a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Display {
    /// A run of text.
    Text,
    /// An element within a line.
    Inline,
    /// An element that starts a line.
    Block,
    /// An element that nobody sees, with all that it holds.
    None,
}

/// An HTML document and the address that it came from.
#[derive(Debug)]
pub struct Document {
    nodes: Vec<NodeData>,
    attributes: Vec<(LocalName, Span)>,
    strings: String,
    url: Url,
    base: Option<Box<Url>>,
    /// What the page's bytes were decoded from.
    encoding: &'static Encoding,
    tabs: Box<tabs::Tabs>,
}

#[derive(Debug)]
struct NodeData {
    name: LocalName,
    parent: u32,
    /// The previous sibling, or 0: the root is nobody's sibling.
    previous: u32,
    /// One past the last descendant.
    end: u32,
    /// A text's place in `strings`, or an element's in `attributes`.
    span: Span,
    display: Display,
}

#[derive(Clone, Copy, Debug)]
struct Span(u32, u32);

impl Span {
    fn range(self) -> std::ops::Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl Document {
    /// Parses as a browser does. Declarative shadow roots are composed into the tree.
    ///
    /// A page that is empty but for what it offers in `<noscript>`, as some forums are, is read with scripts off.
    pub fn parse(html: &str, url: Url) -> Result<Self, ParseError> {
        let mut document = parse::parse(html, url, true, parse::time_for(html))?;
        if document.named("noscript").map(|note| note.raw_text().len()).sum::<usize>() > MIN_CONTENT_WEIGHT as usize {
            let shown = shown_weight(document.body());
            if shown < 2 * MIN_CONTENT_WEIGHT {
                let plain = parse::parse(html, document.url.clone(), false, parse::time_for(html))?;
                if shown_weight(plain.body()) > 2 * shown + MIN_CONTENT_WEIGHT {
                    document = plain;
                }
            }
        }
        document.show_hidden_wrapper();
        document.open_tabs();
        let base = document.named("base").find_map(|base| base.attr("href"));
        let base = base.and_then(|href| document.url.join(href).ok()).filter(|base| !base.cannot_be_a_base());
        document.base = base.map(Box::new);
        Ok(document)
    }

    /// The address that the document came from, after redirects.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// What relative addresses are resolved against: `<base>`, or else [`Self::url`].
    pub fn base(&self) -> &Url {
        self.base.as_deref().unwrap_or(&self.url)
    }

    /// The absolute form of an address in this document.
    pub fn resolve(&self, href: &str) -> Option<Url> {
        if self.encoding == UTF_8 || href.is_ascii() {
            return self.base().join(href).ok();
        }
        // A browser sends a link's query in the encoding of the page, and the site expects that.
        let options = Url::options().base_url(Some(self.base()));
        options.encoding_override(Some(&|query| self.encoding.encode(query).0)).parse(href).ok()
    }

    /// Records the encoding that the HTML was decoded from, which [`Self::resolve`] uses. The default is UTF-8.
    pub fn with_encoding(self, encoding: &'static Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// The node above `<html>`.
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// `<body>`, or the root for a frameset.
    pub fn body(&self) -> Node<'_> {
        self.root().children().flat_map(Node::children).find(|node| node.name() == "body").unwrap_or(self.root())
    }

    /// The elements with this tag name, seen or not.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Node<'_>> + use<'_> {
        self.root().named(name)
    }

    /// The `content` of the first filled `<meta>` with this `name`, `property` or `itemprop`.
    pub fn meta(&self, key: &str) -> Option<&str> {
        let has_key = |meta: &Node| {
            ["name", "property", "itemprop"].iter().filter_map(|a| meta.attr(a)).any(|k| k.eq_ignore_ascii_case(key))
        };
        self.named("meta").filter(has_key).find_map(|meta| meta.filled_attr("content"))
    }

    /// The text of `<title>`.
    pub fn title(&self) -> Option<String> {
        let title = self.named("title").find(|title| title.ancestors().all(|above| above.name() != "svg"))?;
        Some(crate::text::collapse_whitespace(&title.raw_text())).filter(|title| !title.is_empty())
    }

    /// Some pages hide all their content in one styled wrapper until a script has run.
    fn show_hidden_wrapper(&mut self) {
        let is_wrapper = |node: &Node| {
            let wraps_page =
                || node.parent().is_some_and(|parent| parent.name() == "main") || node.named("h1").next().is_some();
            node.display() == Display::None
                && node.name() == "div"
                && node.attr("hidden").is_none()
                && node.range().len() > 200
                && wraps_page()
        };
        let body = self.body();
        let outermost =
            body.descendants_where(|node| node.parent().is_none_or(|parent| parent.display() != Display::None));
        if let Some(wrapper) = outermost.filter(is_wrapper).max_by_key(|wrapper| wrapper.range().len()) {
            let page = wrapper.ancestors().find(|above| above.name() == "main").unwrap_or(body);
            if shown_weight(wrapper) > MIN_CONTENT_WEIGHT + 5 * shown_weight(page) {
                let index = wrapper.index();
                self.nodes[index].display = Display::Block;
            }
        }
    }

    pub(crate) fn node(&self, index: usize) -> Node<'_> {
        Node::new(self, index as u32)
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }
}

fn shown_weight(scope: Node) -> u32 {
    scope.shown().filter_map(Node::as_text).map(crate::text::weight).sum()
}
