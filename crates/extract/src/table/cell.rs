//! The value that a cell shows, be it text, a control or an icon.

use crate::dom::{Affixes, Display, Node};
use crate::text::collapse_whitespace;

/// What an element takes over from those above it.
#[derive(Clone, Copy)]
struct Style {
    struck: bool,
    keeps_lines: bool,
}

pub(super) fn value(cell: Node) -> String {
    let mut out = String::new();
    let keeps_lines = cell.and_ancestors().take(4).find_map(keeps_lines).unwrap_or_default();
    collect_marked(cell, &mut out, Style { struck: false, keeps_lines });
    let text = if out.contains('\n') {
        out.trim().lines().map(collapse_whitespace).collect::<Vec<_>>().join("\n")
    } else {
        collapse_whitespace(&out)
    };
    if !text.is_empty() {
        return text;
    }
    let states: Vec<&str> = cell.shown().filter_map(checked).map(|on| if on { "true" } else { "false" }).collect();
    let mut labels: Vec<String> = cell.shown().filter_map(label).filter(|label| !label.is_empty()).collect();
    labels.dedup();
    if states.is_empty() { labels.join(", ") } else { states.join(", ") }
}

/// What is struck out stands between `~~`, so that it is neither lost nor read as part of the value beside it.
fn collect_marked(node: Node, out: &mut String, style: Style) {
    let style = Style { keeps_lines: keeps_lines(node).unwrap_or(style.keeps_lines), ..style };
    if style.struck || !node.is_struck_out() {
        return collect(node, out, style);
    }
    let mut struck = String::new();
    collect(node, &mut struck, Style { struck: true, ..style });
    if !struck.trim().is_empty() {
        out.extend([" ~~", struck.trim(), "~~"]);
    }
    out.push(' ');
}

/// Whether the line ends in this element's text are shown, if its markup says.
fn keeps_lines(node: Node) -> Option<bool> {
    let declared = node.attr("style").and_then(|style| style.rsplit_once("white-space")?.1.split_once(':'));
    let declared =
        declared.map(|(_, value)| ["pre", "break-spaces"].iter().any(|kind| value.trim_start().starts_with(kind)));
    declared.or_else(|| matches!(node.name(), "pre" | "textarea").then_some(true))
}

fn end_line(out: &mut String) {
    if !out.trim_end_matches(' ').ends_with('\n') {
        out.push('\n');
    }
}

fn collect(node: Node, out: &mut String, style: Style) {
    for child in node.children().filter(|child| child.display() != Display::None && !child.is_note_reference()) {
        if let Some(text) = child.as_text() {
            if style.keeps_lines || !text.contains('\n') {
                out.push_str(text);
            } else {
                out.push_str(&text.replace('\n', " "));
            }
            continue;
        }
        if let Some(formula) = child.formula() {
            out.push_str(formula);
            continue;
        }
        let is_field = matches!(child.name(), "input" | "select");
        let affixes = if is_field { Affixes { before: " ", after: " " } } else { child.affixes() };
        affixes.open(out);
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
            "br" => out.push('\n'),
            "p" | "pre" => {
                end_line(out);
                collect_marked(child, out, style);
                end_line(out);
            }
            _ => collect_marked(child, out, style),
        }
        out.push_str(affixes.after);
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
    given.map(collapse_whitespace).or_else(|| {
        node.named("title").next().filter(|_| node.name() == "svg").map(|title| collapse_whitespace(&title.raw_text()))
    })
}

/// A header that is just the box that ticks every row. Its column is a control, and holds no data.
pub(super) fn selects_all(header: Node) -> bool {
    header.shown().any(|node| checked(node).is_some()) && header.text().is_empty()
}
