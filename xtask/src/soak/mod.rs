//! One long-lived MCP server under seeded, mixed calls and faults. It needs `ps` and `kill`.
//!
//! The first part only browses, and there memory must stay low and flat. The rest also reads, crawls and prints.

mod episodes;
mod processes;

use std::path::Path;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::Value;
use tokio::runtime::Runtime;
use webrain_testkit::Site;

use self::episodes::{BROWSING, FAULTS, PAGES, READING};
use self::processes::Family;
use crate::mcp::Client;
use crate::{Result, shell};

/// Over MCP, every call answers within 35 s.
const HANG: Duration = Duration::from_secs(35);
const MOST_MB: f64 = 60.0;
/// From the second quarter of the browsing calls to the last. The first is left for caches to fill.
const MOST_GROWTH_MB: f64 = 2.0;
const BROWSING_PERCENT: usize = 75;
const SAMPLES: usize = 100;

/// What an episode works with.
struct Soak {
    client: Client,
    family: Family,
    site: Site,
    runtime: Runtime,
    random: StdRng,
    /// Tells the watchdog what is being waited for.
    watchdog: mpsc::Sender<String>,
    calls: usize,
    /// Calls that were left to run into their own time limit.
    stalled: Vec<u64>,
}

impl Soak {
    fn begin(&mut self, tool: &str, arguments: Value) -> Result<u64> {
        self.calls += 1;
        self.watchdog.send(format!("call {}, {tool} {arguments}", self.calls))?;
        self.client.begin(tool, arguments)
    }

    /// Makes a call that must succeed and say `words`.
    fn ok(&mut self, tool: &str, arguments: Value, words: &str) -> Result {
        let id = self.begin(tool, arguments.clone())?;
        match self.client.finish(id)? {
            Ok(text) if text.contains(words) => Ok(()),
            other => Err(format!("{tool} {arguments} should say {words:?}, but gave {other:?}").into()),
        }
    }

    /// Waits for a call that must fail and say `words`.
    fn fails(&mut self, id: u64, words: &str) -> Result {
        match self.client.finish(id)? {
            Err(text) if text.contains(words) => Ok(()),
            other => Err(format!("a call should fail with {words:?}, but gave {other:?}").into()),
        }
    }

    /// Plays episodes until `calls` are made, and gives the memory along the way. Each is played at least once.
    fn play(&mut self, lists: &[&[episodes::Episode]], calls: usize) -> Result<Vec<f64>> {
        let (episodes, first) = (lists.concat(), self.calls);
        let (mut memory, mut played) = (Vec::new(), vec![0; episodes.len()]);
        let places: Vec<_> = (0..episodes.len()).collect();
        while self.calls < calls || played.contains(&0) {
            let place = match played.iter().position(|&times| times == 0) {
                Some(unplayed) => unplayed,
                None => *places.choose_weighted(&mut self.random, |&place| episodes[place].1)?,
            };
            let (name, _, episode) = episodes[place];
            episode(self).map_err(|error| format!("at call {}, in \"{name}\": {error}", self.calls))?;
            played[place] += 1;
            if (self.calls - first) * SAMPLES >= memory.len() * calls.saturating_sub(first) {
                memory.push(self.family.measure()?);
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
    let folder = tempfile::tempdir()?;
    let outcome = soak(&shell::webrain()?, folder.path(), calls, seed);
    let log = std::fs::read_to_string(folder.path().join("log"))?;
    eprint!("{log}");
    if log.contains("panicked") { Err("the server panicked".into()) } else { outcome }
}

fn soak(webrain: &Path, folder: &Path, calls: usize, seed: u64) -> Result {
    let (home, runtime, started) = (folder.join("home"), Runtime::new()?, Instant::now());
    let mut server = Command::new(webrain);
    server.arg("mcp").current_dir(folder).env("WEBRAIN_HOME", &home).env("WEBRAIN_NO_KEYRING", "true");
    // The soak kills its browser, so that must be one that the server started.
    server.env_remove("CDP_URL").stderr(std::fs::File::create(folder.join("log"))?);
    let client = Client::start(&mut server)?;
    let mut soak = Soak {
        family: Family::of(client.pid()),
        watchdog: watchdog(client.pid()),
        client,
        site: runtime.block_on(Site::pages(PAGES)),
        runtime,
        random: StdRng::seed_from_u64(seed),
        calls: 0,
        stalled: Vec::new(),
    };

    episodes::open_form(&mut soak)?;
    let browsing = soak.play(&[BROWSING, FAULTS], calls * BROWSING_PERCENT / 100)?;
    let mixed = soak.play(&[BROWSING, FAULTS, READING], calls)?;
    for id in std::mem::take(&mut soak.stalled) {
        soak.watchdog.send("a stalled request".into())?;
        soak.fails(id, "did not finish answering")?;
    }
    let Soak { client, family, watchdog, calls, .. } = soak;
    watchdog.send("the server's exit".into())?;
    drop(client);
    drop(watchdog);
    family.check_gone(&home)?;
    println!("{calls} calls in {:.0} s with seed {seed}: no hang or leftover process", started.elapsed().as_secs_f64());
    judge_memory(&browsing, &mixed)
}

/// Kills the server and fails the soak if nothing new is sent in time.
fn watchdog(server: u32) -> mpsc::Sender<String> {
    let (sender, news) = mpsc::channel();
    std::thread::spawn(move || {
        let mut awaited = String::new();
        loop {
            match news.recv_timeout(HANG) {
                Ok(next) => awaited = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
        eprintln!("hang: waited {HANG:?} for {awaited}");
        processes::kill(server);
        std::process::exit(1);
    });
    sender
}

fn judge_memory(browsing: &[f64], mixed: &[f64]) -> Result {
    let peak = |samples: &[f64]| samples.iter().copied().fold(0.0, f64::max);
    let quarter = |index: usize| {
        let samples = &browsing[browsing.len() * index / 4..browsing.len() * (index + 1) / 4];
        samples.iter().sum::<f64>() / samples.len() as f64
    };
    let (quarters, peaks) = ([0, 1, 2, 3].map(quarter), [peak(browsing), peak(mixed)]);
    println!(
        "Resident MB: {quarters:.1?} by quarter of the browsing; at most {:.1} there, {:.1} after",
        peaks[0], peaks[1]
    );
    if peaks[0] > MOST_MB {
        return Err(format!("memory went over {MOST_MB} MB while browsing").into());
    }
    if quarters[3] - quarters[1] > MOST_GROWTH_MB {
        return Err(format!("memory grew by over {MOST_GROWTH_MB} MB while browsing").into());
    }
    Ok(())
}
