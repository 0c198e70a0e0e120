//! A mutation fuzzer for the parsers that we wrote: `cargo xtask fuzz [SECONDS] [SEED] [PARSER]`.
//!
//! It is a debug build, in which an overflow panics. A seed always gives the same inputs in the same order.

mod mutate;
mod parsers;

use std::collections::HashSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::parsers::{PARSERS, Parser};

/// Far more than linear work on the largest input takes, even in a debug build on a busy machine.
const SLOW: Duration = Duration::from_secs(10);
/// What the threads of webrain's runtime have.
const STACK_BYTES: usize = 2 << 20;

static PANIC_PLACE: Mutex<String> = Mutex::new(String::new());

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let seconds: u64 = words.first().map_or(Ok(120), |word| word.parse())?;
    let seed: u64 = words.get(1).map_or(Ok(1), |word| word.parse())?;
    let chosen: Vec<_> = PARSERS.iter().filter(|parser| words.get(2).is_none_or(|name| name == parser.name)).collect();
    if chosen.is_empty() {
        let names: Vec<_> = PARSERS.iter().map(|parser| parser.name).collect();
        return Err(format!("the parsers are {}", names.join(", ")).into());
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/fuzz");
    std::fs::create_dir_all(&folder)?;
    std::panic::set_hook(Box::new(|panic| {
        *PANIC_PLACE.lock().expect("nothing panics under it") = format!("{:.300}", panic.to_string());
    }));

    let (share, mut faults) = (Duration::from_secs(seconds) / chosen.len() as u32, 0);
    for parser in chosen {
        faults += fuzz(parser, seed, share, &folder.canonicalize()?)?;
    }
    if faults == 0 { Ok(()) } else { Err(format!("{faults} faults").into()) }
}

/// Gives the number of distinct faults. The input of each stays in `folder`.
fn fuzz(parser: &'static Parser, seed: u64, time: Duration, folder: &Path) -> Result<usize, Box<dyn Error>> {
    let ((inputs, received), (answer, answers)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        for input in received {
            let _ = answer.send(std::panic::catch_unwind(|| (parser.read)(&input)).ok());
        }
    })?;

    let (mut random, started) = (StdRng::seed_from_u64(seed), Instant::now());
    let (mut tried, mut accepted, mut slowest, mut faults) = (0, 0, Duration::ZERO, HashSet::new());
    // A stack overflow ends the whole process, and leaves its input here.
    let current = folder.join("current");
    let keep = |number: usize| -> std::io::Result<PathBuf> {
        let kept = folder.join(format!("{}-{seed}-{number}", parser.name));
        std::fs::copy(&current, &kept).map(|_| kept)
    };
    while started.elapsed() < time {
        let input = mutate::input(parser, &mut random);
        std::fs::write(&current, &input)?;
        let sent = Instant::now();
        inputs.send(input)?;
        tried += 1;
        match answers.recv_timeout(SLOW) {
            Ok(Some(read)) => accepted += usize::from(read),
            Ok(None) => {
                let panic = PANIC_PLACE.lock()?.clone();
                if faults.insert(panic.lines().next().unwrap_or_default().to_owned()) {
                    println!("{}: {panic}", keep(tried)?.display());
                }
            }
            // The thread cannot be stopped, and would slow down all that follows.
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!("{} took over {SLOW:?}", keep(tried)?.display()).into());
            }
            Err(error) => return Err(error.into()),
        }
        slowest = slowest.max(sent.elapsed());
    }
    println!(
        "{:10} {tried:7} inputs, {accepted:7} accepted, {} faults, slowest {slowest:.0?}",
        parser.name,
        faults.len()
    );
    if accepted == 0 {
        return Err(format!("{} accepted nothing, so its examples are wrong", parser.name).into());
    }
    Ok(faults.len())
}
