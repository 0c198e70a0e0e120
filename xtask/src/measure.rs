//! Times, and what Linux's /proc tells of a process.

use std::fs;
use std::time::Instant;

use crate::Result;

/// The middle one of some figures.
pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// How many milliseconds `work` takes.
pub fn time_ms<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work().map(|_| started.elapsed().as_secs_f64() * 1e3)
}

/// The most resident memory that a running process has had.
pub fn peak_kb(pid: u32) -> Option<u64> {
    read_kb(pid, "status", "VmHWM:")
}

/// The proportional set size of a running process, in which shared pages count once.
pub fn proportional_kb(pid: u32) -> Option<u64> {
    read_kb(pid, "smaps_rollup", "Pss:")
}

fn read_kb(pid: u32, file: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).ok()?;
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

/// The children of a process.
pub fn children(pid: u32) -> Vec<u32> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten() {
        let listed = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(listed.split_whitespace().flat_map(str::parse::<u32>));
    }
    children
}
