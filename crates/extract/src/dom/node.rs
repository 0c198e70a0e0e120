//! A place in a document, and the ways to move on from it.

use std::fmt;
use std::iter::successors;
use std::ops::Range;

use html5ever::{LocalName, local_name};

use super::{Display, Document, NodeData};
use crate::text::name_words;

/// An element or a text.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    index: u32,
}

impl<'a> Node<'a> {
    pub(super) fn new(document: &'a Document, index: u32) -> Self {
        Self { document, index }
    }

    pub(super) fn data(self) -> &'a NodeData {
        &self.document.nodes[self.index as usize]
    }

    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    /// The document that holds this node.
    pub fn document(self) -> &'a Document {
        self.document
    }

    /// This node's position in document order.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The positions of this node and all below it.
    pub fn range(self) -> Range<usize> {
        self.index()..self.data().end as usize
    }

    /// The tag name in lower case; empty for a text and for the root.
    pub fn name(self) -> &'a str {
        &self.data().name
    }

    /// How the node is laid out, as far as the HTML alone tells.
    pub fn display(self) -> Display {
        self.data().display
    }

    /// Whether this is an element.
    pub fn is_element(self) -> bool {
        self.index != 0 && self.display() != Display::Text
    }

    /// Whether neither this node nor one above it is hidden.
    pub fn is_shown(self) -> bool {
        self.and_ancestors().all(|node| node.display() != Display::None)
    }

    /// 1 to 6 for a heading.
    pub fn heading_level(self) -> Option<usize> {
        match self.name().as_bytes() {
            [b'h', level @ b'1'..=b'6'] => Some(usize::from(level - b'0')),
            _ => None,
        }
    }

    /// The characters of a text node.
    pub fn as_text(self) -> Option<&'a str> {
        (self.display() == Display::Text).then(|| &self.document.strings[self.data().span.range()])
    }

    /// Attribute names and values.
    pub fn attrs(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let range = if self.display() == Display::Text { 0..0 } else { self.data().span.range() };
        let Document { attributes, strings, .. } = self.document;
        attributes[range].iter().map(|(name, value)| (&**name, &strings[value.range()]))
    }

    /// One attribute's value.
    pub fn attr(self, name: &str) -> Option<&'a str> {
        self.attrs().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// [`Self::attr`] for a name that the parser knows, which is compared as a number. Walks of a whole page use it.
    pub(crate) fn known_attr(self, name: &LocalName) -> Option<&'a str> {
        let range = if self.display() == Display::Text { 0..0 } else { self.data().span.range() };
        let Document { attributes, strings, .. } = self.document;
        attributes[range].iter().find(|(key, _)| key == name).map(|(_, value)| &strings[value.range()])
    }

    /// One attribute's trimmed value, unless it is blank.
    pub fn filled_attr(self, name: &str) -> Option<&'a str> {
        self.attr(name).map(str::trim).filter(|value| !value.is_empty())
    }

    /// Whether an attribute, read as a list of words, holds `word` in any letter case.
    pub fn attr_has(self, name: &str, word: &str) -> bool {
        self.attr(name).is_some_and(|value| value.split_ascii_whitespace().any(|w| w.eq_ignore_ascii_case(word)))
    }

    /// Class names.
    pub fn classes(self) -> impl Iterator<Item = &'a str> + Clone {
        self.known_attr(&local_name!("class")).unwrap_or_default().split_ascii_whitespace()
    }

    /// Whether one of `words` is a word of a class name, as `price` is of `salePrice`.
    pub(crate) fn has_class_word(self, words: &[&str]) -> bool {
        let mut own = name_words(self.known_attr(&local_name!("class")).unwrap_or_default());
        own.any(|own| words.iter().any(|word| own.eq_ignore_ascii_case(word)))
    }

    /// The node above.
    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.at(self.data().parent))
    }

    /// The nodes above, nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    /// This node, then those above it.
    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        self.range().contains(&other.index())
    }

    /// The later nodes with the same parent.
    pub fn following_siblings(self) -> impl Iterator<Item = Self> {
        self.siblings_from(self.data().end, self.parent().map_or(0, |parent| parent.data().end))
    }

    /// The earlier nodes with the same parent, nearest first.
    pub fn preceding_siblings(self) -> impl Iterator<Item = Self> {
        let previous = |node: &Self| (node.data().previous != 0).then(|| node.at(node.data().previous));
        successors(previous(&self), previous)
    }

    /// The nodes directly below.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.siblings_from(self.index + 1, self.data().end)
    }

    fn siblings_from(self, first: u32, end: u32) -> impl Iterator<Item = Self> {
        let within = move |index: u32| (index < end).then(|| self.at(index));
        successors(within(first), move |node| within(node.data().end))
    }

    /// The elements directly below that are not hidden.
    pub fn shown_elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| matches!(child.display(), Display::Inline | Display::Block))
    }

    /// All nodes below, in document order.
    pub fn descendants(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.index + 1..self.data().end).map(move |index| self.at(index))
    }

    /// The elements below with this tag name.
    pub fn named(self, name: &str) -> impl Iterator<Item = Self> + use<'a> {
        let name = LocalName::from(name);
        self.descendants().filter(move |node| node.data().name == name)
    }

    /// The nodes below that are not hidden, in document order.
    pub fn shown(self) -> impl Iterator<Item = Self> {
        self.descendants_where(|node| node.display() != Display::None)
    }

    /// The nodes below, leaving out each that fails `enter` with all that it holds.
    pub fn descendants_where(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        let (mut next, end) = (self.index + 1, self.data().end);
        std::iter::from_fn(move || {
            while next < end {
                let node = self.at(next);
                if enter(node) {
                    next += 1;
                    return Some(node);
                }
                next = node.data().end;
            }
            None
        })
    }

    /// All text below exactly as written, scripts and hidden text included.
    pub fn raw_text(self) -> String {
        self.descendants().filter_map(Self::as_text).collect()
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}> at {}", self.name(), self.index)
    }
}
