//! Fields that an item names itself, as in `<b>Phone:</b> 555 0100`. Items leave such lines out, so position misleads.

use std::collections::HashSet;

use super::extract::Query;
use super::fields::Slot;
use super::{Field, FieldKind};
use crate::dom::{Display, Node, identifier};

const MAX_LABEL_CHARS: usize = 30;

/// The element that opens `line` with a label, and the label without its colon, if a value follows.
fn label(line: Node<'_>) -> Option<(Node<'_>, String)> {
    let is_label = |part: &Node| part.is_element() && part.range().len() < 4 && part.text().ends_with(':');
    let mut parts = line.children().filter(|part| part.as_text().is_none_or(|text| !text.trim().is_empty()));
    let first = parts.next().filter(is_label)?;
    let words = first.text().strip_suffix(':')?.to_owned();
    let is_name = words.starts_with(char::is_alphabetic)
        && words.chars().count() <= MAX_LABEL_CHARS
        && words.chars().all(|c| c.is_alphanumeric() || " -/.".contains(c));
    let rest: Vec<Node> = parts.collect();
    (is_name && !rest.is_empty() && !rest.iter().any(is_label)).then_some((first, words))
}

/// Puts a slot for each common label in place of the slots that read its lines by position.
pub(super) fn replace<'a>(slots: &mut Vec<(usize, Slot<'a>)>, sample: &[Node<'a>], max_elements: usize) {
    let mut labelled: Vec<Slot> = Vec::new();
    let mut has_several = false;
    for item in sample {
        let lines = item.shown().filter(|node| node.display() != Display::Text).take(max_elements);
        for (at, (line, (tag, words))) in lines.filter_map(|line| Some((line, label(line)?))).enumerate() {
            has_several |= at > 0;
            let parts: Vec<&str> = words.split(|c: char| !c.is_alphanumeric()).filter(|p| !p.is_empty()).collect();
            let (line_tag, label_tag) = (identifier(line.name()), identifier(tag.name()));
            let field = Field {
                name: parts.join("_").to_lowercase(),
                selector: format!("{line_tag}:has(> {label_tag}):contains(\"{words}\")"),
                kind: FieldKind::Regex,
                pattern: Some(format!(r"^{}:\s*(.+)", regex::escape(&words))),
                ..Field::default()
            };
            match labelled.iter_mut().find(|slot| slot.field == field) {
                Some(slot) => {
                    slot.nodes.push(line);
                    slot.values.push(line.text());
                }
                None => labelled.push(Slot { field, nodes: vec![line], values: vec![line.text()] }),
            }
        }
    }
    // One label an item is more often a speaker's name than a field's.
    labelled.retain(|slot| has_several && slot.nodes.len() > 1);
    if labelled.is_empty() {
        return;
    }
    let read: HashSet<usize> = labelled.iter().flat_map(|slot| &slot.nodes).flat_map(|line| line.range()).collect();
    slots.retain(|(_, slot)| {
        let is_read = |node: Node| read.contains(&node.index()) || node.as_text().is_none_or(|t| t.trim().is_empty());
        let only_reads_lines = |query: Query| {
            sample.iter().flat_map(|&item| query.elements(item)).flatten().flat_map(Node::shown).all(is_read)
        };
        slot.field.attr.is_some() || !Query::parse(&slot.field.selector, false).is_ok_and(only_reads_lines)
    });
    let next = slots.iter().map(|(order, _)| order + 1).max().unwrap_or(0);
    slots.extend((next..).zip(labelled));
}
