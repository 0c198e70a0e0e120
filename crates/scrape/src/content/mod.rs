//! Finding the part of a page that it exists to show.

use crate::dom::{Display, Document, Node};

/// A part of a document, ready to be written.
#[derive(Debug)]
pub struct Content<'a> {
    root: Node<'a>,
    /// By node index. Empty when nothing is dropped.
    dropped: Vec<bool>,
}

impl<'a> Content<'a> {
    pub(crate) fn root(&self) -> Node<'a> {
        self.root
    }

    /// Whether `node` is written, given that its parent is.
    pub(crate) fn keeps(&self, node: Node) -> bool {
        node.display() != Display::None && self.dropped.get(node.index()) != Some(&true)
    }
}

impl Document {
    /// The page without its menus, notices and other furniture.
    pub fn main_content(&self) -> Content<'_> {
        let root = self.named("main").next().unwrap_or(self.body());
        let is_furniture = |index| matches!(self.node(index).name(), "nav" | "footer" | "aside");
        Content { root, dropped: (0..self.node_count()).map(is_furniture).collect() }
    }

    /// All that a reader sees.
    pub fn whole_content(&self) -> Content<'_> {
        Content { root: self.body(), dropped: Vec::new() }
    }
}
