//! A mutation fuzzer for the parsers that we wrote: `cargo xtask fuzz [SECONDS] [SEED] [PARSER]`.
//!
//! It is a debug build, in which an overflow panics. A seed always gives the same inputs in the same order.

mod mutate;
mod parsers;

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::parsers::{PARSERS, Parser};

/// On a busy machine, a debug build can take this long for what a release build does in a quarter of a second.
const INPUT_TIMEOUT: Duration = Duration::from_secs(30);
/// What the threads of webrain's runtime have.
const STACK_BYTES: usize = 2 << 20;
/// Holds the input being read, for when it hangs or overflows the stack.
const CURRENT: &str = "current";

static PANIC: Mutex<String> = Mutex::new(String::new());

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
        *PANIC.lock().expect("nothing panics under it") = format!("{:.300}", panic.to_string());
    }));

    let (share, folder) = (Duration::from_secs(seconds) / chosen.len() as u32, folder.canonicalize()?);
    let (current, (heartbeat, heartbeats)) = (folder.join(CURRENT), mpsc::channel());
    let fuzzer = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        chosen.into_iter().map(|parser| fuzz(parser, seed, share, &folder, &heartbeat)).sum::<io::Result<usize>>()
    })?;
    loop {
        match heartbeats.recv_timeout(INPUT_TIMEOUT) {
            Ok(()) => {}
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!("{} took over {INPUT_TIMEOUT:?}", current.display()).into());
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    match fuzzer.join().map_err(|_| PANIC.lock().expect("nothing panics under it").clone())?? {
        0 => Ok(()),
        faults => Err(format!("{faults} faults").into()),
    }
}

/// Gives the number of distinct faults. The input of each stays in `folder`, and so does the slowest.
fn fuzz(parser: &Parser, seed: u64, time: Duration, folder: &Path, heartbeat: &Sender<()>) -> io::Result<usize> {
    let (mut random, started, name) = (StdRng::seed_from_u64(seed), Instant::now(), parser.name);
    let (mut tried, mut accepted, mut slowest, mut faults) = (0, 0, Duration::ZERO, HashSet::new());
    let mut current = fs::File::create(folder.join(CURRENT))?;
    while started.elapsed() < time {
        let input = mutate::input(parser, &mut random);
        current.rewind()?;
        current.write_all(&input)?;
        current.set_len(input.len() as u64)?;
        let _ = heartbeat.send(());
        tried += 1;

        let begun = Instant::now();
        let outcome = std::panic::catch_unwind(|| (parser.read)(&input));
        if begun.elapsed() > slowest {
            slowest = begun.elapsed();
            fs::write(folder.join(format!("{name}-slowest")), &input)?;
        }
        if let Ok(is_accepted) = outcome {
            accepted += usize::from(is_accepted);
            continue;
        }
        let panic = PANIC.lock().expect("nothing panics under it").clone();
        // Its first line is its place in the code.
        if faults.insert(panic.lines().next().map(str::to_owned)) {
            let kept = folder.join(format!("{name}-{seed}-{tried}"));
            fs::write(&kept, &input)?;
            println!("{}: {panic}", kept.display());
        }
    }
    println!("{name:10} {tried:7} inputs, {accepted:7} accepted, {} faults, slowest {slowest:.0?}", faults.len());
    if accepted == 0 {
        return Err(io::Error::other(format!("{name} accepted nothing, so its examples are wrong")));
    }
    Ok(faults.len())
}
