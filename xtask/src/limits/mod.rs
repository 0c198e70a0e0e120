//! Tries each row of docs/limits.md under a cap on memory and time. There is a module for each section of that page.

mod accounts;
mod bridge;
mod calls;
mod crawling;
mod debugging;
mod documents;
mod library;
mod pages;
mod reading;
mod sessions;
mod site;
mod trial;
mod watch;

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use self::trial::{Limit, Verdict};
use crate::{Result, shell};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;
const GB: usize = 1 << 30;

const SECTIONS: [(&str, &[Limit]); 10] = [
    ("calls", calls::LIMITS),
    ("pages", pages::LIMITS),
    ("debugging", debugging::LIMITS),
    ("sessions", sessions::LIMITS),
    ("reading", reading::LIMITS),
    ("crawling", crawling::LIMITS),
    ("library", library::LIMITS),
    ("accounts", accounts::LIMITS),
    ("documents", documents::LIMITS),
    ("bridge", bridge::LIMITS),
];
const WAITING_THREADS: u32 = 8;
const WORKING_THREADS: u32 = 2;
/// Many browsers that start together would slow the trials that are being timed.
const START_INTERVAL: Duration = Duration::from_secs(2);

pub fn run(words: &[String]) -> Result {
    if let [flag, kind, value] = words
        && flag == bridge::STAND_IN_FLAG
    {
        return bridge::serve_stand_in(kind, value);
    }
    let chosen = choose(words);
    if chosen.is_empty() {
        return Err(format!("no trial has that word; the sections are {:?}", SECTIONS.map(|(name, _)| name)).into());
    }
    let webrain = shell::webrain()?.canonicalize()?;
    let started = Instant::now();

    // The longest waits go first, so that none is left running alone at the end. The heaviest work goes last, when the
    // waiting trials have started their browsers.
    let (mut waiting, mut working): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|limit| limit.mostly_waits);
    waiting.sort_by_key(|limit| std::cmp::Reverse(limit.max_seconds));
    working.sort_by_key(|limit| limit.max_seconds);
    let queues = [waiting, working].map(|limits| Mutex::new(VecDeque::from(limits)));
    let verdicts = Mutex::new(Vec::new());
    let drain = |queue: &Mutex<VecDeque<&Limit>>| {
        let next = || queue.lock().unwrap().pop_front();
        while let Some(limit) = next() {
            let verdict = limit.run(&webrain);
            verdicts.lock().unwrap().push(verdict);
        }
    };
    scope(|threads| {
        for _ in 0..WORKING_THREADS {
            threads.spawn(|| drain(&queues[1]));
        }
        for _ in 0..WAITING_THREADS {
            if !queues[0].lock().unwrap().is_empty() {
                threads.spawn(|| drain(&queues[0]));
                sleep(START_INTERVAL);
            }
        }
    });

    let verdicts = verdicts.into_inner()?;
    for verdict in [Verdict::Passed, Verdict::Partial, Verdict::NotTried, Verdict::Failed] {
        print!("{} {}, ", verdicts.iter().filter(|other| **other == verdict).count(), verdict.label());
    }
    println!("in {:.0} s", started.elapsed().as_secs_f64());
    if verdicts.contains(&Verdict::Failed) { Err("a limit does not hold".into()) } else { Ok(()) }
}

/// The limits whose section is one of `words`, or whose row contains one. All, if there are no words.
fn choose(words: &[String]) -> Vec<&'static Limit> {
    let mut chosen = Vec::new();
    for (section, limits) in SECTIONS {
        for limit in limits {
            let matches = |word: &String| {
                let is_section = SECTIONS.iter().any(|(name, _)| name == word);
                if is_section { word == section } else { limit.row.to_lowercase().contains(&word.to_lowercase()) }
            };
            if words.is_empty() || words.iter().any(matches) {
                chosen.push(limit);
            }
        }
    }
    chosen
}

/// `text` with spaces after it, `size` bytes in all.
fn pad(text: &str, size: usize) -> String {
    pad_with(text, " ", size)
}

fn pad_with(text: &str, filler: &str, size: usize) -> String {
    text.to_owned() + &filler.repeat(size - text.len())
}

/// The texts for the numbers below `count`.
fn list(count: usize, text: impl Fn(usize) -> String) -> Vec<String> {
    (0..count).map(text).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn each_documented_limit_has_a_trial_and_each_trial_a_row() {
        let page = std::fs::read_to_string(crate::shell::root().join("docs/limits.md")).unwrap();
        let mut rows = BTreeSet::new();
        for table in page.split("\n\n").filter(|block| block.starts_with("| What | Limit |")) {
            for line in table.lines().skip(2) {
                assert!(rows.insert(line.split('|').nth(1).unwrap().trim()), "two rows have one name: {line}");
            }
        }
        let tried: BTreeSet<_> = super::choose(&[]).iter().map(|limit| limit.row).collect();
        let unmatched: Vec<_> = rows.symmetric_difference(&tried).collect();
        assert!(unmatched.is_empty(), "in only one of docs/limits.md and xtask/src/limits: {unmatched:#?}");
    }
}
