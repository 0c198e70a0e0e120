//! A view in other shapes: as an accessibility tree, and gathered over many readings.

use std::collections::HashSet;

use super::write::write_parts;
use super::{Described, Kind, Line, Part, View, normalise, quote};

/// One node of the accessibility tree.
struct Entry {
    depth: usize,
    role: String,
    text: String,
}

impl View {
    /// Regions, headings, controls and text, one a line. If `nested`, indented by what holds them.
    /// With a `role` or `filter`, only the nodes that match.
    pub fn accessibility_tree(&self, nested: bool, role: Option<&str>, filter: Option<&str>) -> String {
        let filter = filter.map(normalise);
        let wanted = |entry: &Entry| {
            role.is_none_or(|role| entry.role.eq_ignore_ascii_case(role))
                && filter.as_ref().is_none_or(|words| normalise(&entry.text).contains(words))
        };
        let entries = self.entries();
        // From the end, so that a match is known before the regions that hold it.
        let mut depth_of_match = 0;
        let kept = entries.iter().rev().filter(|entry| {
            let keep = wanted(entry) || (nested && entry.depth < depth_of_match);
            depth_of_match = if keep { entry.depth } else { depth_of_match };
            keep
        });
        let mut lines: Vec<_> =
            kept.map(|entry| "  ".repeat(if nested { entry.depth } else { 0 }) + &entry.text).collect();
        lines.reverse();
        lines.join("\n")
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let mut groups = self.groups.iter().filter(|group| !group.is_run()).peekable();
        let mut open_until: Vec<usize> = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            open_until.retain(|&end| end > at);
            while let Some(group) = groups.next_if(|group| group.lines.start == at) {
                let level = match line.kind {
                    Kind::Heading(rank) if group.is_section() => format!(" level {rank}"),
                    _ => String::new(),
                };
                entries.push(Entry {
                    depth: open_until.len(),
                    role: group.role.clone(),
                    text: format!("{}{level}", Described::from(group)),
                });
                open_until.push(group.lines.end);
            }
            let container = match line.kind {
                Kind::Row => Some("row"),
                Kind::Alert => Some("alert"),
                Kind::Status => Some("status"),
                _ => None,
            };
            entries.extend(container.map(|role| Entry {
                depth: open_until.len(),
                role: role.into(),
                text: role.into(),
            }));
            let depth = open_until.len() + usize::from(container.is_some());
            for part in &line.parts {
                match part {
                    Part::Control(control) => {
                        entries.push(Entry { depth, role: control.role.clone(), text: control.to_string() })
                    }
                    Part::Text(_) if matches!(line.kind, Kind::Heading(_)) => {}
                    Part::Text(text) => {
                        let (role, pieces) = if line.kind == Kind::Row {
                            ("cell", text.split('|').collect())
                        } else {
                            ("text", vec![&**text])
                        };
                        let pieces = pieces.into_iter().map(str::trim).filter(|piece| !piece.is_empty());
                        entries.extend(pieces.map(|piece| Entry {
                            depth,
                            role: role.into(),
                            text: format!("{role} {}", quote(piece)),
                        }));
                    }
                }
            }
        }
        entries
    }
}

/// The lines of successive readings of a scrolling page, each once and in reading order.
pub(crate) struct Collection {
    /// Each item's words, and its lines as they are written.
    items: Vec<(String, String)>,
}

impl Collection {
    pub fn of(view: &View) -> Self {
        Self { items: items_of(view) }
    }

    /// Adds what is new, ahead of the known lines that follow it. Gives how many items that was.
    pub fn add(&mut self, view: &View) -> usize {
        let known: HashSet<_> = self.items.iter().map(|(words, _)| words.clone()).collect();
        let mut items = items_of(view);
        let Some(last_new) = items.iter().rposition(|(words, _)| !known.contains(words)) else { return 0 };
        let place =
            items.get(last_new + 1).and_then(|(next, _)| self.items.iter().rposition(|(words, _)| words == next));
        items.retain(|(words, _)| !known.contains(words));
        let (count, place) = (items.len(), place.unwrap_or(self.items.len()));
        self.items.splice(place..place, items);
        count
    }

    pub fn write(&self) -> String {
        self.items.iter().map(|(_, written)| &**written).collect::<Vec<_>>().join("\n")
    }
}

/// A card is kept whole, so that a line which many cards share is not taken for a repeat.
fn items_of(view: &View) -> Vec<(String, String)> {
    let mut ends: Vec<_> = (1..=view.lines.len()).collect();
    for item in view.groups.iter().filter(|group| group.items.len() > 2).flat_map(super::Group::item_ranges) {
        if (2..=12).contains(&item.len()) {
            ends[item.start] = ends[item.start].max(item.end);
        }
    }
    let starts = std::iter::successors(Some(0), |&at| ends.get(at).copied()).filter(|&at| at < ends.len());
    let joined = |lines: &[Line], write: fn(&Line) -> String| lines.iter().map(write).collect::<Vec<_>>().join("\n");
    let written = |line: &Line| if line.kind == Kind::Item { write_parts(&line.parts) } else { line.to_string() };
    starts
        .map(|at| &view.lines[at..ends[at]])
        .map(|lines| (joined(lines, Line::plain), joined(lines, written)))
        .collect()
}
