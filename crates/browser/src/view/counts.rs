//! Counting the texts and the controls' names of a view.

use super::identity::hash_of;
use super::model::{Control, Counts, Line};
use crate::script::Role;
use crate::util::HashMap;

fn count(counts: &HashMap<u64, i32>, key: u64) -> i32 {
    counts.get(&key).copied().unwrap_or_default()
}

fn change(counts: &mut HashMap<u64, i32>, key: u64, by: i32) {
    let count = counts.entry(key).or_default();
    *count += by;
    if *count == 0 {
        counts.remove(&key);
    }
}

fn key_of(control: &Control) -> u64 {
    hash_of((&control.role, &control.name))
}

impl Counts {
    pub fn add(&mut self, lines: &[&Line]) {
        self.change(lines, 1);
    }

    pub fn remove(&mut self, lines: &[&Line]) {
        self.change(lines, -1);
    }

    fn change(&mut self, lines: &[&Line], by: i32) {
        let mut segments = Vec::new();
        for line in lines {
            // A clickable row has its cells twice, since they are also its name.
            segments.extend(line.segments().map(hash_of));
            segments.sort_unstable();
            segments.dedup();
            segments.drain(..).for_each(|key| change(&mut self.segments, key, by));
            for control in line.controls() {
                change(&mut self.controls, key_of(control), by);
                if control.role != Role::Link {
                    change(&mut self.names, hash_of(control.name.as_str()), by);
                }
            }
        }
    }

    /// How many lines have this segment.
    pub fn lines_with(&self, segment: &str) -> i32 {
        count(&self.segments, hash_of(segment))
    }

    /// How many controls have the role and name of this one.
    pub fn controls_like(&self, control: &Control) -> i32 {
        count(&self.controls, key_of(control))
    }

    /// Whether a control other than a link has this name.
    pub fn is_name(&self, text: &str) -> bool {
        count(&self.names, hash_of(text)) > 0
    }
}
