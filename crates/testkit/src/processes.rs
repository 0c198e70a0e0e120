//! Follows the processes that a test's own server has started.

use std::process::Command;
use std::time::{Duration, Instant};

/// The id and parent of every process that has not ended.
fn running() -> Vec<(u32, u32)> {
    let listing =
        String::from_utf8(Command::new("ps").args(["-Ao", "pid=,ppid=,stat="]).output().unwrap().stdout).unwrap();
    let rows = listing.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    rows.filter(|row| !row[2].starts_with('Z')).map(|row| (row[0].parse().unwrap(), row[1].parse().unwrap())).collect()
}

/// The processes below `pid`, nearest first.
pub fn descendants(pid: u32) -> Vec<u32> {
    let (all, mut found, mut next) = (running(), vec![pid], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(all.iter().filter(|(_, its_parent)| *its_parent == parent).map(|(pid, _)| pid));
        next += 1;
    }
    found.split_off(1)
}

/// Sends a signal, such as `TERM`, to a process that this test started.
pub fn signal(pid: u32, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &pid.to_string()]).status().unwrap().success());
}

/// Waits until all of `pids` have ended.
pub async fn ended(pids: &[u32]) {
    eventually("the processes end", async || running().iter().all(|(pid, _)| !pids.contains(pid))).await;
}

/// Polls until a condition holds.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < Duration::from_secs(60), "timed out waiting until {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
