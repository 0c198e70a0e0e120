//! What a recording needs to know of each step: whether it had an effect, and what to expect when it is replayed.

mod change;
mod lasting;
mod recorder;
mod telling;

pub use change::{Change, StepStart};
pub use recorder::{Drift, Recorder};
pub use telling::Expectation;
