//! A parsed page: an immutable tree, stored in document order so that a subtree is a range.

mod arena;
mod cascade;
mod css;
mod formulas;
mod hidden;
mod inherited;
mod inline;
mod katex;
mod marks;
mod masked;
mod mathml;
mod media_query;
mod node;
mod parse;
mod select;
mod shortcut;
mod streamed;
mod tabs;

use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use html5ever::LocalName;
use url::Url;

pub(crate) use formulas::delimited;
pub(crate) use hidden::is_shown_on_wide_screens;
pub(crate) use inline::Affixes;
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
    /// Style rules that are built to stall a selector engine.
    #[error(
        "the page's style rules take too much work to tell what they hide; set render to always, or save it with `download`"
    )]
    TooManyStyles,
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
    /// The TeX of each node with [`Role::Formula`], sorted by its index.
    formulas: Vec<(usize, String)>,
    /// Whether the page loads MathJax or KaTeX, which take its text between `\(` and `\)` for TeX.
    pub(crate) is_typeset: bool,
    controlled_ids: Box<OnceLock<crate::HashSet<String>>>,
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
    /// Whether a line is drawn through its text.
    is_struck: bool,
    role: Role,
}

/// What an element stands for, where that is not its own text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Plain,
    Formula,
    NoteReference,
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
        Self::read(html, url, false)
    }

    /// Parses what a browser has written out, with `hidden` on each element that `display` or `visibility` hides.
    pub fn parse_rendered(html: &str, url: Url) -> Result<Self, ParseError> {
        Self::read(html, url, true)
    }

    fn read(html: &str, url: Url, is_rendered: bool) -> Result<Self, ParseError> {
        let mut document = parse::parse(html, url, true, parse::time_for(html))?;
        document.hide(is_rendered)?;
        if document.named("noscript").map(|note| note.raw_text().len()).sum::<usize>() > MIN_CONTENT_WEIGHT as usize {
            let shown = shown_weight(document.body());
            if shown < 2 * MIN_CONTENT_WEIGHT {
                let mut plain = parse::parse(html, document.url.clone(), false, parse::time_for(html))?;
                plain.hide(is_rendered)?;
                if shown_weight(plain.body()) > 2 * shown + MIN_CONTENT_WEIGHT {
                    document = plain;
                }
            }
        }
        document.open_tabs();
        document.find_formulas();
        document.find_marks();
        document.base = document.declared_base().map(Box::new);
        Ok(document)
    }

    /// `<base>`. The links of a saved page were written for its site, so they start from its canonical address.
    fn declared_base(&self) -> Option<Url> {
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        let origin = if self.url.scheme() == "file" { self.canonical().filter(is_web) } else { None };
        let Some(href) = self.named("base").find_map(|base| base.attr("href")) else { return origin };
        origin.as_ref().unwrap_or(&self.url).join(href).ok().filter(|base| !base.cannot_be_a_base()).or(origin)
    }

    /// The address that the document came from, after redirects.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// What relative addresses are resolved against: `<base>`, a saved page's canonical address, or else [`Self::url`].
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
