//! Where a slider's value can be read. Pure.

use crate::View;
use crate::script::{NodeId, SliderState};

/// The numbers in a text, which may group thousands with commas.
pub(super) fn numbers(text: &str) -> Vec<f64> {
    let plain = text.replace(',', "").replace('−', "-");
    plain.split(|c: char| !c.is_ascii_digit() && c != '.' && c != '-').filter_map(|word| word.parse().ok()).collect()
}

impl SliderState {
    /// The number that a person is told. `aria-valuenow` may be only the position of a step, or a fraction.
    pub(super) fn number(&self) -> Option<f64> {
        match numbers(&self.text)[..] {
            [number] => Some(number),
            _ => self.value,
        }
    }
}

/// One of the numbers in a line of text, for a slider that does not state its value.
#[derive(Clone, Copy)]
pub(super) struct Readout {
    block: NodeId,
    index: usize,
}

impl Readout {
    /// The number that differs between two views.
    pub fn between(before: &View, after: &View) -> Option<Self> {
        after.since(before, None).changed.into_iter().find_map(|at| {
            let block = after.lines[at].node;
            let [old, new] = [before, after].map(|view| Self::numbers_in(view, block));
            Some(Self { block, index: old.iter().zip(&new).position(|(old, new)| old != new)? })
        })
    }

    fn numbers_in(view: &View, block: NodeId) -> Vec<f64> {
        view.lines.iter().filter(|line| line.node == block).flat_map(|line| numbers(&line.plain())).collect()
    }

    pub fn read(self, view: &View) -> Option<f64> {
        Self::numbers_in(view, self.block).get(self.index).copied()
    }
}
