//! Hiding that is inherited, and that an element further down can undo: by `visibility`, font size or colour.

use super::Node;
use super::cascade::Cascade;
use super::css::{Effect, Style};

/// The elements that one inherited effect hides, and those within them that undo it. Both are in document order.
pub(super) struct Inherited {
    pub effect: Effect,
    pub hiding: Vec<usize>,
    undoing: Vec<usize>,
    /// Where the elements in `hiding` end.
    end: usize,
}

impl Inherited {
    pub fn new(effect: Effect) -> Self {
        Self { effect, hiding: Vec::new(), undoing: Vec::new(), end: 0 }
    }

    /// Takes note of the next element of the document, which `hides` its text by this effect or does not.
    pub fn visit<'a>(&mut self, node: Node<'a>, hides: bool, style: Option<Style>, cascade: &Cascade<'a>) {
        if hides {
            self.hiding.push(node.index());
            self.end = self.end.max(node.range().end);
        } else if node.index() < self.end && self.is_undone_by(node, style, cascade) {
            self.undoing.push(node.index());
        }
    }

    fn is_undone_by<'a>(&self, node: Node<'a>, style: Option<Style>, cascade: &Cascade<'a>) -> bool {
        // A class may have its rule in a sheet that is not in the page.
        let sets = |own| node.name() == "img" || node.classes().next().is_some() || cascade.full_style(node).has(own);
        match self.effect {
            Effect::NoFontSize => sets(Effect::OwnFontSize),
            Effect::NoColor => node.name() == "a" || sets(Effect::OwnColor),
            _ => style.is_some_and(|style| style.has(Effect::Visible)),
        }
    }

    /// Whether `node`, or an element within it, undoes the effect.
    pub fn is_undone_in(&self, node: Node) -> bool {
        let next = self.undoing.partition_point(|&index| index < node.index());
        self.undoing.get(next).is_some_and(|index| node.range().contains(index))
    }

    /// The outermost nodes below `node` in which nothing is seen. White space stays, since it parts words.
    pub fn unseen_parts(&self, node: Node) -> Vec<usize> {
        let mut parts = Vec::new();
        let enter = |below: Node| {
            let is_undone = self.is_undone_in(below);
            if !is_undone && below.as_text().is_none_or(|text| !text.trim().is_empty()) {
                parts.push(below.index());
            }
            is_undone && self.undoing.binary_search(&below.index()).is_err()
        };
        node.descendants_where(enter).for_each(drop);
        parts
    }
}
