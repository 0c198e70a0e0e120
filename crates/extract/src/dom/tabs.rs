//! Pairing the panels of a tabbed box with their labels, so that all of them can be read in a row.

use std::collections::HashMap;

use html5ever::local_name;

use super::{Display, Document, Node};
use crate::text::name_words;

/// A label is a few words and an icon.
const MAX_LABEL_NODES: usize = 50;

/// A panel and its label.
type Pair<'a> = (Node<'a>, Node<'a>);

/// Node indexes, sorted.
#[derive(Debug, Default)]
pub(super) struct Tabs {
    by_panel: Vec<(usize, usize)>,
    labels: Vec<usize>,
}

impl Document {
    /// Shows every panel: any reader can open it.
    pub(super) fn open_tabs(&mut self) {
        let pairs = self.radio_tabs().into_iter().chain(self.aria_tabs());
        let pairs = pairs.filter(|(panel, label)| label.range().len() <= MAX_LABEL_NODES && !label.contains(*panel));
        let mut by_panel: Vec<_> = pairs.map(|(panel, label)| (panel.index(), label.index())).collect();
        by_panel.sort_unstable();
        by_panel.dedup_by_key(|(panel, _)| *panel);
        let mut labels: Vec<usize> = by_panel.iter().map(|&(_, label)| label).collect();
        labels.sort_unstable();
        by_panel.iter().for_each(|&(panel, _)| self.nodes[panel].display = Display::Block);
        *self.tabs = Tabs { by_panel, labels };
    }

    /// Tabs that work by CSS alone: a radio button and a label for each panel.
    fn radio_tabs(&self) -> Vec<Pair<'_>> {
        let is_radio = |node: &Node| node.name() == "input" && node.attr_has("type", "radio");
        let mut sets: Vec<Node> = self.named("input").filter(is_radio).filter_map(Node::parent).collect();
        sets.sort_unstable_by_key(|set| set.index());
        sets.dedup();
        let mut pairs = Vec::new();
        for set in sets {
            let radios: Vec<Node> = set.children().filter(is_radio).collect();
            let names = [set.attr("class"), radios[0].attr("name"), radios[0].attr("class")];
            let says_tabs =
                |word: &str| ["tab", "tabs", "tabbed", "tabset"].iter().any(|w| word.eq_ignore_ascii_case(w));
            if !names.into_iter().flatten().flat_map(name_words).any(says_tabs) {
                continue;
            }
            let near = set.children().flat_map(|child| [child].into_iter().chain(child.children()));
            let by_id: HashMap<&str, Node> = near
                .filter(|node| node.name() == "label")
                .filter_map(|label| Some((label.attr("for")?, label)))
                .collect();
            let labels: Option<Vec<Node>> = radios.iter().map(|radio| by_id.get(radio.attr("id")?).copied()).collect();
            let Some(labels) = labels else { continue };
            pairs.extend(radio_panels(set, &labels).into_iter().flatten().zip(labels));
        }
        pairs
    }

    fn aria_tabs(&self) -> Vec<Pair<'_>> {
        let is_panel_role = |(name, value): &(_, super::Span)| {
            *name == local_name!("role") && &self.strings[value.range()] == "tabpanel"
        };
        if !self.attributes.iter().any(is_panel_role) {
            return Vec::new();
        }
        let with_role = |role| self.root().descendants().filter(move |node| node.attr("role") == Some(role));
        let panels: Vec<Node> = with_role("tabpanel").filter(|panel| is_box(*panel)).collect();
        let index = |name| panels.iter().filter_map(|&panel| Some((panel.attr(name)?, panel))).collect();
        let (by_id, by_label): (HashMap<_, _>, HashMap<_, _>) = (index("id"), index("aria-labelledby"));
        let named_by = |tab: Node| {
            let controlled = tab.attr("aria-controls").or_else(|| tab.attr("href")?.strip_prefix('#'));
            controlled.and_then(|id| by_id.get(id)).or_else(|| by_label.get(tab.attr("id")?)).copied()
        };
        let list_of =
            |tab: &Node| tab.ancestors().take(4).find(|above| above.attr("role") == Some("tablist")).map(Node::index);
        let tabs: Vec<Node> = with_role("tab").collect();
        let mut pairs = Vec::new();
        for tabs in tabs.chunk_by(|left, right| list_of(left) == list_of(right)) {
            // Order counts before ids, which a page with several boxes often repeats.
            let last = tabs[tabs.len() - 1];
            let first = panels.get(panels.partition_point(|panel| panel.index() < last.index()));
            let first = first.filter(|first| last.ancestors().take(5).any(|above| above.contains(**first)));
            let row = first.into_iter().flat_map(|&first| [first].into_iter().chain(next_elements(first)));
            let row: Vec<Node> =
                row.take_while(|node| node.attr("role") == Some("tabpanel")).take(tabs.len() + 1).collect();
            let is_in_row = |panel: Node| row.binary_search_by_key(&panel.index(), |own| own.index()).is_ok();
            if row.len() == tabs.len() && !tabs.iter().all(|&tab| named_by(tab).is_some_and(is_in_row)) {
                pairs.extend(row.iter().copied().zip(tabs.iter().copied()));
            } else {
                pairs.extend(tabs.iter().filter_map(|&tab| Some((named_by(tab)?, tab))));
            }
        }
        pairs
    }
}

/// The panels stand each after its label, or all after the last label: side by side, or in one wrapper.
fn radio_panels<'a>(set: Node<'a>, labels: &[Node<'a>]) -> Option<Vec<Node<'a>>> {
    let own: Option<Vec<Node>> =
        labels.iter().map(|&label| next_elements(label).next().filter(|&next| is_box(next))).collect();
    own.or_else(|| {
        let strip = labels.last()?.and_ancestors().find(|above| above.parent() == Some(set))?;
        let is_filled = |node: &Node| node.descendants().filter_map(Node::as_text).any(|text| !text.trim().is_empty());
        let after = |node| next_elements(node).take(labels.len() + 2).filter(|&next| is_box(next)).filter(is_filled);
        let rest: Vec<Node> = after(if after(strip).next().is_some() { strip } else { set }).collect();
        let wrapped = rest.first()?.children().filter(|&child| is_box(child)).take(labels.len() + 1).collect();
        [rest, wrapped].into_iter().find(|panels| panels.len() == labels.len())
    })
}

fn next_elements(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.following_siblings().filter(|next| next.is_element())
}

fn is_box(node: Node) -> bool {
    matches!(node.name(), "div" | "section" | "article" | "pre" | "li" | "figure") || node.name().contains('-')
}

impl<'a> Node<'a> {
    /// The label of the tab that shows this panel.
    pub(crate) fn tab_label(self) -> Option<Node<'a>> {
        let pairs = &self.document().tabs.by_panel;
        let found = pairs.binary_search_by_key(&self.index(), |&(panel, _)| panel).ok()?;
        Some(self.document().node(pairs[found].1))
    }

    /// Whether this is the label of a tab's panel.
    pub(crate) fn is_tab_label(self) -> bool {
        self.document().tabs.labels.binary_search(&self.index()).is_ok()
    }
}
