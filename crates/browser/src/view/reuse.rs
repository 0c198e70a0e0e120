//! Which lines a view can take over from the one before it, so that building it costs little more than what has changed.

use std::cell::LazyCell;
use std::sync::Arc;

use crate::script::{NodeId, ViewLine};
use crate::util::HashMap;

/// A control's guessed name and its row label come from lines at most this far from its own.
pub(super) const NEIGHBOURHOOD: usize = 60;

/// A line as the scripts read it, and the document that it is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub document: u64,
    pub line: Arc<ViewLine>,
}

impl Source {
    pub fn node(&self) -> NodeId {
        NodeId { document: self.document, number: self.line.node }
    }
}

/// For each of the `new` lines whose whole neighbourhood is as it was, its index among the `old` ones.
pub(super) fn reusable(old: &[Source], new: &[Source]) -> Vec<Option<usize>> {
    let mut origins = origins(old, new);
    let mut start = 0;
    for run in origins.chunk_by_mut(|a, b| a.is_some() && *b == a.map(|at| at + 1)) {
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
    origins
}

/// For each of the `new` lines, the index of an equal one among the `old`. The indexes only rise.
fn origins(old: &[Source], new: &[Source]) -> Vec<Option<usize>> {
    let first_of_block =
        LazyCell::new(|| old.iter().map(Source::node).zip(0..old.len()).rev().collect::<HashMap<_, _>>());
    let mut origins = Vec::with_capacity(new.len());
    let mut next = 0;
    for line in new {
        let is_equal = |&at: &usize| at >= next && old.get(at) == Some(line);
        let origin = Some(next).filter(is_equal).or_else(|| first_of_block.get(&line.node()).copied().filter(is_equal));
        next = origin.map_or(next, |at| at + 1);
        origins.push(origin);
    }
    origins
}
