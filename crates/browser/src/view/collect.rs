//! Collecting the lines of a page while it scrolls.

use std::collections::{HashMap, HashSet};

use super::write::write_parts;
use super::{Group, Kind, Line, View};
use crate::script::NodeId;

/// Two items whose offsets differ by fewer pixels than this are in the same place.
const SAME_PLACE: f64 = 6.0;

/// The lines of successive views, each once and in reading order. Equal lines are told apart by where they lie.
#[derive(Default)]
pub(crate) struct Collection {
    items: Vec<Item>,
}

/// A line, or a card. A card is kept whole, so that a line which many cards share is not taken for a repeat.
struct Item {
    /// Its text without refs.
    key: String,
    written: String,
    block: NodeId,
    /// The list of similar items that it is one of.
    list: Option<NodeId>,
    /// Where in the pane the last view had it. `None` if that view did not, or if it does not scroll.
    offset: Option<f64>,
}

impl Collection {
    /// Adds what is new, ahead of the known lines that follow it. `offsets` has the place of each line that scrolls.
    /// Returns how many items were new.
    pub fn add(&mut self, view: &View, offsets: &[Option<f64>]) -> usize {
        let mut items = items_of(view, offsets);
        // A pool of recycled rows is in no order.
        for run in items.chunk_by_mut(|a, b| a.list.is_some() && a.list == b.list) {
            if run.windows(2).all(|pair| pair[0].offset != pair[1].offset) {
                run.sort_by(|a, b| a.offset.unwrap_or_default().total_cmp(&b.offset.unwrap_or_default()));
            }
        }
        let drift = self.drift(&items);
        let origins = self.origins(&items, drift.unwrap_or_default());

        // A placeholder, or a line that has changed, gives way to what is now in its place.
        let kept: HashSet<_> = origins.iter().flatten().copied().collect();
        let new_offsets: Vec<_> =
            items.iter().zip(&origins).filter(|(_, it)| it.is_none()).filter_map(|(it, _)| it.offset).collect();
        let is_replaced = |old: &Item| match (old.offset, drift) {
            (Some(offset), Some(drift)) => new_offsets.iter().any(|new| (new - drift - offset).abs() < SAME_PLACE),
            _ => false,
        };
        let replaced: Vec<_> =
            self.items.iter().enumerate().map(|(at, old)| !kept.contains(&at) && is_replaced(old)).collect();

        self.items.iter_mut().for_each(|item| item.offset = None);
        let mut inserted = HashMap::<_, Vec<_>>::new();
        let mut pending = Vec::new();
        for (item, origin) in items.into_iter().zip(&origins) {
            match *origin {
                Some(at) => {
                    self.items[at].offset = item.offset;
                    inserted.entry(at).or_default().append(&mut pending);
                }
                None => pending.push(item),
            }
        }
        for (at, item) in std::mem::take(&mut self.items).into_iter().enumerate() {
            self.items.extend(inserted.remove(&at).unwrap_or_default());
            if !replaced[at] {
                self.items.push(item);
            }
        }
        self.items.append(&mut pending);
        origins.iter().filter(|origin| origin.is_none()).count()
    }

    /// How far the pane's content has shifted since the last view, as it does where a list only estimates the height of
    /// its rows. `None` if the views have no line in common that shows it.
    fn drift(&self, items: &[Item]) -> Option<f64> {
        let (old, new) = (unique_offsets(&self.items), unique_offsets(items));
        let mut shifts: Vec<_> = new.iter().filter_map(|(key, offset)| Some(offset - old.get(key)?)).collect();
        shifts.sort_by(f64::total_cmp);
        shifts.get(shifts.len() / 2).copied()
    }

    /// For each item, the index of the known one that it is.
    fn origins(&self, items: &[Item], drift: f64) -> Vec<Option<usize>> {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (at, old) in self.items.iter().enumerate() {
            by_key.entry(&old.key).or_default().push(at);
        }
        // In a feed that only grows, a block is the same however far a late image has pushed it.
        let blocks: HashSet<_> = items.iter().map(|item| (item.block, &item.key)).collect();
        let in_last_view = || self.items.iter().filter(|old| old.offset.is_some());
        let lost = in_last_view().filter(|old| !blocks.contains(&(old.block, &old.key))).count();
        let only_grows = lost * 10 < in_last_view().count() && !unique_offsets(items).is_empty();
        let is_same_block = |at: usize, item: &Item| only_grows && self.items[at].block == item.block;
        let mut origins = Vec::new();
        for item in items {
            let is_it = |&at: &usize| match (item.offset, self.items[at].offset) {
                (Some(new), Some(old)) => is_same_block(at, item) || (new - drift - old).abs() < SAME_PLACE,
                (Some(_), None) => false,
                (None, _) => true,
            };
            let candidates = by_key.get_mut(&item.key);
            origins.push(candidates.and_then(|known| Some(known.remove(known.iter().position(is_it)?))));
        }
        origins
    }

    pub fn write(&self) -> String {
        self.items.iter().map(|item| item.written.as_str()).collect::<Vec<_>>().join("\n")
    }
}

/// The offset of each scrolling item whose text no other has.
fn unique_offsets(items: &[Item]) -> HashMap<&str, f64> {
    let mut offsets = HashMap::new();
    for item in items.iter().filter(|item| item.offset.is_some()) {
        offsets.entry(item.key.as_str()).and_modify(|offset| *offset = None).or_insert(item.offset);
    }
    offsets.into_iter().filter_map(|(key, offset)| Some((key, offset?))).collect()
}

fn items_of(view: &View, offsets: &[Option<f64>]) -> Vec<Item> {
    // Where the item ends that starts at each line.
    let mut ends: Vec<_> = (1..=view.lines.len()).collect();
    let mut lists = vec![None; view.lines.len()];
    for list in view.groups.iter().filter(|group| group.has_cards()) {
        for card in list.item_ranges().filter(|card| (1..=Group::MAX_CARD_LINES).contains(&card.len())) {
            ends[card.start] = ends[card.start].max(card.end);
            lists[card.start].get_or_insert(list.node);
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
            block: lines[0].node,
            list: lists[start],
            offset: offsets[start],
        });
        start = end;
    }
    items
}
