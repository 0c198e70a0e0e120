//! Microdata items, by the HTML standard's rules.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::add_property;
use crate::dom::{Document, Node};
use crate::text::collapse_whitespace;

/// `itemref` lets items share parts, so a small page can describe an enormous result. This much work is allowed a node.
const STEPS_PER_NODE: usize = 200;
const MAX_NESTING: usize = 32;

struct Reader<'a> {
    by_id: HashMap<&'a str, Node<'a>>,
    open: Vec<Node<'a>>,
    steps_left: usize,
    is_too_deep: bool,
}

pub(super) fn read(document: &Document, problems: &mut Vec<String>) -> Vec<Value> {
    let nodes = || document.root().descendants();
    let by_id: HashMap<&str, Node> = nodes().rev().filter_map(|node| Some((node.attr("id")?, node))).collect();
    let referred = nodes().filter_map(|node| node.attr("itemref")).flat_map(str::split_ascii_whitespace);
    let mut is_referred = vec![false; document.node_count()];
    referred.filter_map(|id| by_id.get(id)).for_each(|node| is_referred[node.index()] = true);
    // An item that names itself a property but belongs to no other would otherwise be lost.
    let is_top_level = |item: &Node| {
        let has_owner = item.ancestors().any(is_item) || item.and_ancestors().any(|above| is_referred[above.index()]);
        item.attr("itemprop").is_none() || !has_owner
    };
    let steps_left = 100_000 + STEPS_PER_NODE * document.node_count();
    let mut reader = Reader { by_id, open: Vec::new(), steps_left, is_too_deep: false };
    let items = nodes().filter(|&node| is_item(node)).filter(is_top_level).map(|item| reader.item(item)).collect();
    if reader.steps_left == 0 {
        problems.push("the microdata repeats itself too often to list, and is incomplete".to_owned());
    }
    if reader.is_too_deep {
        problems.push(format!("microdata items nested over {MAX_NESTING} deep are left out"));
    }
    items
}

fn is_item(node: Node) -> bool {
    node.attr("itemscope").is_some()
}

impl<'a> Reader<'a> {
    fn item(&mut self, item: Node<'a>) -> Value {
        let mut object = Map::new();
        for kind in item.attr("itemtype").unwrap_or_default().split_ascii_whitespace() {
            add_property(&mut object, "type", kind.into());
        }
        object.extend(item.filled_attr("itemid").map(|id| ("id".to_owned(), id.into())));
        self.open.push(item);
        let mut properties = Map::new();
        for holder in self.property_elements(item) {
            for name in holder.attr("itemprop").unwrap_or_default().split_ascii_whitespace() {
                let is_too_deep = is_item(holder) && self.open.len() >= MAX_NESTING;
                self.is_too_deep |= is_too_deep;
                if self.steps_left == 0 || is_too_deep || self.open.contains(&holder) {
                    break;
                }
                let value = if is_item(holder) { self.item(holder) } else { value(holder).into() };
                self.steps_left = self.steps_left.saturating_sub(1 + value.as_str().map_or(0, |text| text.len() / 64));
                add_property(&mut properties, name, value);
            }
        }
        self.open.pop();
        object.insert("properties".to_owned(), properties.into());
        object.into()
    }

    /// The elements that give `item` its properties, in document order.
    fn property_elements(&mut self, item: Node<'a>) -> Vec<Node<'a>> {
        let referred =
            item.attr("itemref").unwrap_or_default().split_ascii_whitespace().filter_map(|id| self.by_id.get(id));
        let mut todo: Vec<Node> = item.children().collect();
        for &node in referred {
            // Authors also refer to a whole item to borrow its properties.
            todo.extend(node.children().filter(|_| is_item(node) && node.attr("itemprop").is_none()).chain([node]));
        }
        let mut property_elements = Vec::new();
        while let Some(node) = todo.pop().filter(|_| self.steps_left > 0) {
            self.steps_left -= 1;
            property_elements.extend(node.attr("itemprop").map(|_| node));
            todo.extend(node.children().filter(|_| !is_item(node)));
        }
        property_elements.sort_by_key(|node| node.index());
        property_elements.dedup();
        property_elements
    }
}

fn value(holder: Node) -> String {
    let address = |name| {
        let written = holder.filled_attr(name)?;
        // The folder that a page was saved to says nothing of where its addresses lead.
        let absolute = holder.document().resolve(written).filter(|url| url.scheme() != "file");
        Some(absolute.map_or_else(|| written.to_owned(), String::from))
    };
    let given = match holder.name() {
        "audio" | "embed" | "iframe" | "img" | "source" | "track" | "video" => address("src"),
        "a" | "area" | "link" => address("href"),
        "object" => address("data"),
        "data" | "meter" => holder.attr("value").map(collapse_whitespace),
        "time" => holder.attr("datetime").map(collapse_whitespace),
        _ => None,
    };
    given.or_else(|| holder.attr("content").map(collapse_whitespace)).unwrap_or_else(|| holder.text())
}
