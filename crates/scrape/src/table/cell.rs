//! The value that a cell shows, be it text, a control or an icon.

use crate::dom::{Display, Node};
use crate::text::squeeze;

pub(super) fn value(cell: Node) -> String {
    let mut out = String::new();
    collect_marked(cell, &mut out, false);
    let text = squeeze(&out);
    if !text.is_empty() {
        return text;
    }
    let states: Vec<&str> = cell.shown().filter_map(checked).map(|on| if on { "true" } else { "false" }).collect();
    let mut labels: Vec<String> = cell.shown().filter_map(label).filter(|label| !label.is_empty()).collect();
    labels.dedup();
    if states.is_empty() { labels.join(", ") } else { states.join(", ") }
}

/// What is struck out stands between `~~`, so that it is neither lost nor read as part of the value beside it.
fn collect_marked(node: Node, out: &mut String, in_struck: bool) {
    if in_struck || !node.is_struck_out() {
        return collect(node, out, in_struck);
    }
    let mut struck = String::new();
    collect(node, &mut struck, true);
    if !struck.trim().is_empty() {
        out.extend([" ~~", struck.trim(), "~~"]);
    }
    out.push(' ');
}

fn collect(node: Node, out: &mut String, in_struck: bool) {
    for child in node.children().filter(|child| child.display() != Display::None) {
        out.extend(child.as_text());
        let is_field = matches!(child.name(), "input" | "select");
        let gap = (is_field || child.display() == Display::Block).then_some(' ');
        out.extend(gap.or_else(|| child.joint()));
        match child.name() {
            "input" => out.extend(typed(child)),
            "select" => {
                let mut chosen: Vec<Node> =
                    child.named("option").filter(|option| option.attr("selected").is_some()).collect();
                if chosen.is_empty() && child.attr("multiple").is_none() {
                    chosen.extend(child.named("option").next());
                }
                out.push_str(&chosen.into_iter().map(Node::text).collect::<Vec<_>>().join(", "));
            }
            "svg" => {}
            _ => collect_marked(child, out, in_struck),
        }
        out.extend(gap);
    }
}

fn typed(input: Node<'_>) -> Option<&str> {
    let is_not_text =
        ["password", "hidden", "checkbox", "radio", "file", "image"].iter().any(|kind| input.attr_has("type", kind));
    input.attr("value").filter(|_| !is_not_text)
}

fn checked(node: Node) -> Option<bool> {
    if node.name() == "input" && (node.attr_has("type", "checkbox") || node.attr_has("type", "radio")) {
        return Some(node.attr("checked").is_some());
    }
    node.attr("aria-checked").map(|state| state == "true")
}

fn label(node: Node) -> Option<String> {
    let given = ["alt", "aria-label", "title"].iter().find_map(|name| node.filled_attr(name));
    let given = given.or_else(|| node.filled_attr("value").filter(|_| matches!(node.name(), "meter" | "progress")));
    given
        .map(squeeze)
        .or_else(|| node.named("title").next().filter(|_| node.name() == "svg").map(|title| squeeze(&title.raw_text())))
}

/// A header that is just the box that ticks every row. Its column is a control, and holds no data.
pub(super) fn selects_all(header: Node) -> bool {
    header.shown().any(|node| checked(node).is_some()) && header.text().is_empty()
}
