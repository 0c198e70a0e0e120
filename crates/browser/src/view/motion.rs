//! Taking the lines that change by themselves out of a difference.

use std::collections::{HashMap, HashSet};

use super::diff::Diff;
use super::{Control, ElementSummary, Line, View};
use crate::script::{Motion, NodeId};

const MAX_NAMED_PLACES: usize = 2;
/// Shorter text that was typed may be in any line by chance.
const MIN_TYPED_CHARS: usize = 2;

impl Diff<'_> {
    /// The blocks of the lines that differ.
    pub fn blocks(&self) -> HashSet<NodeId> {
        let changed = self.changed.iter().map(|&at| self.new.lines[at].node);
        changed.chain(self.removed.iter().map(|&at| self.old.lines[at].node)).collect()
    }

    /// Leaves out what `motion` says of each block, and gives a note that names the places.
    pub fn leave_out_motion(&mut self, motion: &HashMap<NodeId, Motion>, target: Option<NodeId>) -> Option<String> {
        let (old, new) = (self.old, self.new);
        let typed: Vec<_> = old.controls().filter(|it| it.is_typed && it.value.len() >= MIN_TYPED_CHARS).collect();
        let motion_of = |line: &Line| match motion.get(&line.node) {
            // The state of a control changes with no write to the document, and a chat shows what was sent to it.
            Some(Motion::Own) if line.controls().any(|it| Some(it.node) == target || holds_state(it)) => {
                Motion::Numbers
            }
            Some(Motion::Own) if typed.iter().any(|field| line.plain().contains(&field.value)) => Motion::Numbers,
            found => found.copied().unwrap_or(Motion::None),
        };

        // A line whose numbers have moved is paired with what it was.
        let mut unpaired = HashMap::<_, Vec<_>>::new();
        for &at in self.removed.iter().filter(|&&at| motion_of(&old.lines[at]) != Motion::None) {
            unpaired.entry(without_numbers(&old.lines[at])).or_default().push(at);
        }
        let mut paired = HashSet::new();
        let mut moving = Vec::new();
        for &at in &self.changed {
            let line = &new.lines[at];
            let motion = motion_of(line);
            if motion == Motion::None {
                continue;
            }
            let was = unpaired.get_mut(&without_numbers(line)).and_then(Vec::pop);
            paired.extend(was);
            if was.is_some() || motion == Motion::Own {
                moving.push(at);
            }
        }
        self.changed.retain(|at| moving.binary_search(at).is_err());
        self.removed.retain(|at| !paired.contains(at) && motion_of(&old.lines[*at]) != Motion::Own);
        if moving.is_empty() { None } else { Some(format!("left out, changing by itself: {}", places(new, &moving))) }
    }
}

fn holds_state(control: &Control) -> bool {
    control.is_field() || control.is("checked")
}

/// A line's words and the state of its controls.
fn without_numbers(line: &Line) -> String {
    let mut key: String = line.plain().chars().filter(|c| c.is_alphabetic()).collect();
    for control in line.controls() {
        key += &format!("\0{}\0{}", control.state, if control.is_field() { &control.value } else { "" });
    }
    key
}

/// The innermost regions or sections around these lines, and a count of the rest.
fn places(view: &View, lines: &[usize]) -> String {
    let mut names = Vec::new();
    let mut others = 0;
    for &at in lines {
        let is_small = |lines: usize| lines * 4 <= view.lines.len() * 3;
        let place = view.groups_around(at).find(|group| !group.is_list() && is_small(group.lines.len()));
        match place.map(|group| format!("in {}", ElementSummary::from(group))) {
            Some(name) if names.contains(&name) => {}
            Some(name) if names.len() < MAX_NAMED_PLACES => names.push(name),
            _ => others += 1,
        }
    }
    let other = if names.is_empty() { "" } else { "other " };
    match others {
        0 => {}
        1 => names.push(format!("1 {other}line")),
        _ => names.push(format!("{others} {other}lines")),
    }
    names.join(", ")
}
