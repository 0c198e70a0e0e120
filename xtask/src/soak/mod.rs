//! One long-lived MCP server under seeded, mixed calls and faults. It needs `ps` and `kill`.
//!
//! The first part only browses, and there memory must stay low and flat. The rest also reads, crawls and prints.

mod episodes;
mod processes;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;
use webrain_testkit::{Home, Pending, Site};

use self::episodes::{BROWSING, FAULTS, PAGES, READING};
use self::processes::ProcessTree;
use crate::blocking::{Server, block_on};
use crate::{Result, shell};

/// Over MCP, every call answers within 35 s.
const HANG_TIMEOUT: Duration = Duration::from_secs(35);
const MAX_MB: f64 = 60.0;
/// From the second quarter of the browsing calls to the last. The first is left for caches to fill.
const MAX_GROWTH_MB: f64 = 2.0;
const BROWSING_PERCENT: usize = 75;
const SAMPLES: usize = 100;

/// What an episode works with.
struct Soak {
    server: Server,
    processes: ProcessTree,
    site: Site,
    random: StdRng,
    /// Tells the watchdog what is being waited for.
    watchdog: mpsc::Sender<String>,
    calls: usize,
    /// Calls that were left to run into their own time limit.
    stalled: Vec<Pending>,
}

impl Soak {
    fn send(&mut self, tool: &str, arguments: Value) -> Result<Pending> {
        self.calls += 1;
        self.watchdog.send(format!("call {}, {tool} {arguments}", self.calls))?;
        Ok(block_on(self.server.0.send_call(tool, arguments)))
    }

    /// Makes a call that must succeed and say `words`.
    fn ok(&mut self, tool: &str, arguments: Value, words: &str) -> Result {
        let call = self.send(tool, arguments.clone())?;
        match block_on(call.try_answer())?.to_result() {
            Ok(text) if text.contains(words) => Ok(()),
            other => Err(format!("{tool} {arguments} should say {words:?}, but gave {other:?}").into()),
        }
    }

    /// Waits for a call that must fail and say `words`.
    fn fails(&mut self, call: Pending, words: &str) -> Result {
        match block_on(call.try_answer())?.to_result() {
            Err(text) if text.contains(words) => Ok(()),
            other => Err(format!("a call should fail with {words:?}, but gave {other:?}").into()),
        }
    }

    /// Plays episodes until `calls` are made, and gives the memory along the way. Each is played at least once.
    fn play(&mut self, lists: &[&[episodes::Episode]], calls: usize) -> Result<Vec<f64>> {
        let (episodes, first) = (lists.concat(), self.calls);
        let (mut memory, mut played) = (Vec::new(), vec![0; episodes.len()]);
        let indexes: Vec<_> = (0..episodes.len()).collect();
        while self.calls < calls || played.contains(&0) {
            let index = match played.iter().position(|&times| times == 0) {
                Some(unplayed) => unplayed,
                None => *indexes.choose_weighted(&mut self.random, |&index| episodes[index].1)?,
            };
            let (name, _, episode) = episodes[index];
            episode(self).map_err(|error| format!("at call {}, in \"{name}\": {error}", self.calls))?;
            played[index] += 1;
            if (self.calls - first) * SAMPLES >= memory.len() * calls.saturating_sub(first) {
                memory.push(self.processes.measure()?);
            }
        }
        let tally: Vec<_> = episodes.iter().zip(played).map(|((name, ..), times)| format!("{name} {times}")).collect();
        println!("To call {}: {}", self.calls, tally.join(", "));
        Ok(memory)
    }
}

pub fn run(words: &[String]) -> Result {
    let calls: usize = words.first().map_or(Ok(10_000), |word| word.parse())?;
    let seed: u64 = words.get(1).map_or(Ok(1), |word| word.parse())?;
    let started = Instant::now();
    let home = Home::with_binary(shell::webrain()?);
    let server = Server::start(&home, "");
    let mut soak = Soak {
        processes: ProcessTree::of(server.0.pid()),
        watchdog: watchdog(server.0.pid()),
        server,
        site: block_on(Site::pages(PAGES)),
        random: StdRng::seed_from_u64(seed),
        calls: 0,
        stalled: Vec::new(),
    };

    episodes::open_form(&mut soak)?;
    episodes::fill_history(&mut soak)?;
    soak.calls = 0;
    let browsing = soak.play(&[BROWSING, FAULTS], calls * BROWSING_PERCENT / 100)?;
    let mixed = soak.play(&[BROWSING, FAULTS, READING], calls)?;
    for call in std::mem::take(&mut soak.stalled) {
        soak.watchdog.send("a stalled request".into())?;
        soak.fails(call, "did not finish answering")?;
    }
    let Soak { server, processes, watchdog, calls, .. } = soak;
    watchdog.send("the server's exit".into())?;
    if server.0.log().contains("panicked") {
        return Err("the server panicked".into());
    }
    drop(server);
    drop(watchdog);
    processes.check_gone(&home.state())?;
    println!("{calls} calls in {:.0} s with seed {seed}: no hang or leftover process", started.elapsed().as_secs_f64());
    check_memory(&browsing, &mixed)
}

/// Kills the server and fails the soak if nothing new is sent in time.
fn watchdog(server: u32) -> mpsc::Sender<String> {
    let (sender, updates) = mpsc::channel();
    std::thread::spawn(move || {
        let mut awaited = String::new();
        loop {
            match updates.recv_timeout(HANG_TIMEOUT) {
                Ok(next) => awaited = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        eprintln!("hang: waited {HANG_TIMEOUT:?} for {awaited}");
        processes::kill(server);
        std::process::exit(1);
    });
    sender
}

fn check_memory(browsing: &[f64], mixed: &[f64]) -> Result {
    let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
    // The allocator holds freed memory for a while, so samples swing by several MB. A leak raises the lowest.
    let quarter = |index: usize| {
        let samples = &browsing[browsing.len() * index / 4..browsing.len() * (index + 1) / 4];
        samples.iter().copied().fold(f64::INFINITY, f64::min)
    };
    let (quarters, peaks) = ([0, 1, 2, 3].map(quarter), [peak(browsing), peak(mixed)]);
    println!(
        "Resident MB: at least {quarters:.1?} by quarter of the browsing; at most {:.1} there, {:.1} after",
        peaks[0], peaks[1]
    );
    if peaks[0] > MAX_MB {
        return Err(format!("memory went over {MAX_MB} MB while browsing").into());
    }
    if quarters[3] - quarters[1] > MAX_GROWTH_MB {
        return Err(format!("memory grew by over {MAX_GROWTH_MB} MB while browsing").into());
    }
    Ok(())
}
