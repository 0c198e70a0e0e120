//! Kills crawls and workers at random moments, and checks that no line of output is lost or repeated.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{Running, Site};
use crate::{Result, shell};

/// With a store, each round has three workers too, and each kill takes one of them or the spider.
pub fn run(words: &[String]) -> Result {
    let rounds: usize = words.first().map_or(Ok(5), |word| word.parse())?;
    let (webrain, site) = (shell::webrain()?, Site::start(5_000, &["--latency-ms", "10"])?);
    let mut kills = 0;
    for _ in 0..rounds {
        let folder = tempfile::tempdir()?;
        kills += round(&webrain, &site, folder.path(), words.get(1).map(String::as_str))?;
        site.check(folder.path())?;
    }
    println!("{kills} kills in {rounds} crawls of {} pages: no line was lost or repeated", site.pages);
    Ok(())
}

fn round(webrain: &Path, site: &Site, folder: &Path, store: Option<&str>) -> Result<usize> {
    // The pattern matches nothing, and makes each round another crawl to the store.
    let deny = format!("/round-{}", random(u64::MAX));
    let start = |place: usize| -> Result<Running> {
        let mut command = site.spider(webrain, folder);
        match (place, store) {
            (_, None) => command.args(["--crawldir", "state"]),
            (0, Some(store)) => command.args(["--store", store, "--deny", &deny]),
            (_, Some(store)) => {
                command = Command::new(webrain);
                command
                    .args(["worker", "--store", store])
                    .env("WEBRAIN_HOME", folder.join("home"))
                    .stdout(Stdio::null())
            }
        };
        Ok(Running(command.spawn()?))
    };
    let mut programs = (0..if store.is_some() { 4 } else { 1 }).map(start).collect::<Result<Vec<_>>>()?;
    for kills in 0.. {
        // Later kills come more slowly, so that every round ends.
        std::thread::sleep(Duration::from_millis(random(400 + 60 * kills as u64)));
        match programs[0].0.try_wait()? {
            Some(status) if status.success() => return Ok(kills),
            Some(status) => return Err(format!("the spider ended with {status}").into()),
            None => {}
        }
        let place = random(programs.len() as u64) as usize;
        drop(programs.remove(place));
        programs.insert(place, start(place)?);
    }
    unreachable!("the range has no end")
}

fn random(below: u64) -> u64 {
    RandomState::new().hash_one(()) % below
}
