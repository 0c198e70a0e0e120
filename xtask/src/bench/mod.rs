//! The benchmarks behind docs/benchmarks.md: `cargo xtask bench NAME`. To add one, add its module and its row.

use crate::{Chore, Result};

const BENCHMARKS: &[Chore] = &[];

pub fn run(words: &[String]) -> Result {
    crate::dispatch(BENCHMARKS, words)
}
