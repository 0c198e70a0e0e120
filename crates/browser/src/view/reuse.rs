//! Which lines a view can take over from the one before it, so that building it costs little more than what has changed.

use std::cell::LazyCell;

use super::identity::hash_of;
use super::labels::MAX_ROWS_BELOW_LABEL;
use super::model::{Group, Source};
use crate::util::HashMap;

/// A control's guessed name and its row label come from lines at most this far from its own.
const NEIGHBOURHOOD: usize = Group::MAX_ITEM_LINES;
const _: () = assert!(NEIGHBOURHOOD >= MAX_ROWS_BELOW_LABEL);

/// Tells each source where it stands in the list items around it. The `groups` count sources, not lines.
pub(super) fn place_in_items(sources: &mut [Source], groups: &[Group]) {
    for item in groups.iter().flat_map(Group::item_ranges).filter(|item| item.len() <= Group::MAX_ITEM_LINES) {
        let length = item.len();
        for (offset, source) in sources[item].iter_mut().enumerate() {
            source.place = hash_of((source.place, offset, length));
        }
    }
}

/// For each of the `new` lines whose whole neighbourhood is as it was, its index among the `old` ones.
pub(super) fn reusable(old: &[Source], new: &[Source]) -> Vec<Option<usize>> {
    let mut indexes = old_indexes(old, new);
    let mut start = 0;
    for run in indexes.chunk_by_mut(|a, b| a.is_some() && *b == a.map(|at| at + 1)) {
        let length = run.len();
        let margin = NEIGHBOURHOOD.min(length);
        let starts_both = start == 0 && run[0] == Some(0);
        start += length;
        let ends_both = start == new.len() && run[length - 1].is_some_and(|at| at + 1 == old.len());
        if !starts_both {
            run[..margin].fill(None);
        }
        if !ends_both {
            run[length - margin..].fill(None);
        }
    }
    indexes
}

/// For each of the `new` lines, the index of an equal one among the `old`. The indexes only rise.
fn old_indexes(old: &[Source], new: &[Source]) -> Vec<Option<usize>> {
    let first_of_block =
        LazyCell::new(|| old.iter().map(Source::node).zip(0..old.len()).rev().collect::<HashMap<_, _>>());
    let mut indexes = Vec::with_capacity(new.len());
    let mut next = 0;
    for line in new {
        let is_equal = |&at: &usize| at >= next && old.get(at) == Some(line);
        let index = Some(next).filter(is_equal).or_else(|| first_of_block.get(&line.node()).copied().filter(is_equal));
        next = index.map_or(next, |at| at + 1);
        indexes.push(index);
    }
    indexes
}
