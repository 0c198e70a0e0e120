//! Notes and warnings that a page sets off from its text by their looks.

use crate::dom::Node;

/// The sorts of box, as class names give them and as a reader is told.
const SORTS: [(&str, &str); 8] = [
    ("warning", "Warning"),
    ("danger", "Danger"),
    ("caution", "Caution"),
    ("important", "Important"),
    ("attention", "Attention"),
    ("note", ""),
    ("tip", ""),
    ("hint", ""),
];
/// What documentation tools call such a box, whatever its sort.
const BOXES: [&str; 8] = [
    "admonition",
    "admonitionblock",
    "theme-admonition",
    "callout",
    "markdown-alert",
    "notecard",
    "custom-block",
    "starlight-aside",
];
/// With more elements and texts than this, it is a part of the page's layout.
const MAX_NODES: usize = 400;

impl Node<'_> {
    /// Whether this is a note or a warning within a text.
    pub(crate) fn is_callout(self) -> bool {
        let names_box = |class: &str| {
            BOXES.contains(&class)
                || SORTS.iter().any(|(sort, _)| class.trim_start_matches("alert-") == *sort)
                || class == "alert-info"
        };
        matches!(self.name(), "div" | "aside" | "section" | "p" | "dl" | "details")
            && self.range().len() <= MAX_NODES
            && (self.classes().any(names_box) || matches!(self.attr("role"), Some("note" | "doc-tip" | "doc-notice")))
    }
}

/// The word for a box that only its colour marks as a warning.
pub(super) fn missing_title(callout: Node) -> Option<&'static str> {
    let (sort, title) = SORTS.iter().find(|(sort, _)| callout.has_class_word(&[sort]))?;
    let opening = callout.shown().find(|below| below.as_text().is_some_and(|text| !text.trim().is_empty()))?;
    let has_title = opening.ancestors().take_while(|above| *above != callout).any(is_title)
        || crate::text::contains_ignoring_case(opening.as_text()?, sort);
    (!has_title && !title.is_empty()).then_some(title)
}

pub(super) fn is_title(node: Node) -> bool {
    node.heading_level().is_some()
        || matches!(node.name(), "b" | "strong" | "dt" | "summary")
        || node.has_class_word(&["title", "heading"])
}
