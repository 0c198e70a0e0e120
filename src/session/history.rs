//! A session's actions, as steps that `run` can replay in a fresh browser.

use std::collections::VecDeque;
use std::fmt;

/// The first line of a step file, before its format version.
pub const STEPS_HEADER: &str = "# webrain steps";
/// The format version of step files.
pub const STEPS_VERSION: u32 = 1;
const MAX_STEPS: usize = 2000;
const MAX_BYTES: usize = 2 << 20;

/// The steps of one session, oldest first. It displays as a step file.
#[derive(Default)]
pub struct History {
    steps: VecDeque<String>,
    bytes: usize,
    dropped: usize,
}

impl History {
    /// The last `count` steps, the latest first.
    pub fn latest(&self, count: usize) -> Vec<String> {
        self.steps.iter().rev().take(count).cloned().collect()
    }

    /// Adds a step. Past the limits, the oldest ones are dropped.
    pub fn push(&mut self, step: String) {
        self.bytes += step.len();
        self.steps.push_back(step);
        while self.steps.len() > MAX_STEPS || self.bytes > MAX_BYTES {
            self.bytes -= self.steps.pop_front().map_or(0, |step| step.len());
            self.dropped += 1;
        }
    }
}

impl fmt::Display for History {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{STEPS_HEADER} {STEPS_VERSION}")?;
        if self.dropped > 0 {
            writeln!(out, "# {} earlier steps are no longer kept", self.dropped)?;
        }
        self.steps.iter().try_for_each(|step| writeln!(out, "{step}"))
    }
}
