//! Collecting the lines of a page while it scrolls.

use std::collections::HashSet;

use super::write::write_parts;
use super::{Group, Kind, Line, View};

/// The lines of successive views, each once and in reading order.
pub(crate) struct Collection {
    items: Vec<Item>,
}

/// A line, or a card. A card is kept whole, so that a line which many cards share is not taken for a repeat.
struct Item {
    /// Its text without refs, by which it is recognised.
    key: String,
    written: String,
}

impl Collection {
    pub fn of(view: &View) -> Self {
        Self { items: items_of(view) }
    }

    /// Adds what is new, ahead of the known lines that follow it. Returns how many items that was.
    pub fn add(&mut self, view: &View) -> usize {
        let known: HashSet<_> = self.items.iter().map(|item| item.key.as_str()).collect();
        let mut items = items_of(view);
        let Some(last_new) = items.iter().rposition(|item| !known.contains(item.key.as_str())) else { return 0 };
        let follower = items.get(last_new + 1);
        let position = follower.and_then(|follower| self.items.iter().rposition(|item| item.key == follower.key));
        let position = position.unwrap_or(self.items.len());
        items.retain(|item| !known.contains(item.key.as_str()));
        let count = items.len();
        self.items.splice(position..position, items);
        count
    }

    pub fn write(&self) -> String {
        self.items.iter().map(|item| item.written.as_str()).collect::<Vec<_>>().join("\n")
    }
}

fn items_of(view: &View) -> Vec<Item> {
    // Where the item ends that starts at each line.
    let mut ends: Vec<_> = (1..=view.lines.len()).collect();
    for card in view.groups.iter().filter(|group| group.has_cards()).flat_map(Group::item_ranges) {
        if (2..=Group::MAX_CARD_LINES).contains(&card.len()) {
            ends[card.start] = ends[card.start].max(card.end);
        }
    }
    let write = |line: &Line| if line.kind == Kind::Item { write_parts(&line.parts) } else { line.to_string() };
    let mut items = Vec::new();
    let mut start = 0;
    while let Some(&end) = ends.get(start) {
        let lines = &view.lines[start..end];
        items.push(Item {
            key: lines.iter().map(Line::plain).collect::<Vec<_>>().join("\n"),
            written: lines.iter().map(write).collect::<Vec<_>>().join("\n"),
        });
        start = end;
    }
    items
}
