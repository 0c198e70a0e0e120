//! Kills crawls, refreshes and workers at random moments while their site comes and goes, and checks that no line of
//! output and no change is lost or repeated.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Duration;

use super::{Running, Site, Store, lines};
use crate::{Result, shell};

/// One kill in so many comes with an outage.
const KILLS_PER_OUTAGE: u64 = 8;
/// The first outage of each run outlasts all the tries of a page, and nothing is killed during it.
const LONG_OUTAGE_MS: u64 = 5_000;
/// Each edition of the site changes one page in so many, as `site.mjs` has it.
const PAGES_PER_CHANGE: usize = 50;

/// With a store, each round has three workers too, and each kill takes one of them or the spider.
pub fn run(words: &[String]) -> Result {
    let rounds: usize = words.first().map_or(Ok(2), |word| word.parse())?;
    let (webrain, site) = (shell::webrain()?, Site::start(5_000, &["--latency-ms", "10"])?);
    let (store, mut kills) = (words.get(1).map(|word| Store::named(word)), 0);
    for _ in 0..rounds {
        let folder = tempfile::tempdir()?;
        // The pattern matches nothing, and makes each round another crawl to the store.
        let deny = format!("/round-{}", random(u64::MAX));
        let round = Round { webrain: &webrain, site: &site, folder: folder.path(), store: store.as_ref(), deny };
        site.control("edition=0")?;
        kills += round.run(&[])?;
        site.check(folder.path())?;
        site.control("edition=1")?;
        kills += round.run(&["--refresh"])?;
        round.check_refresh()?;
    }
    println!(
        "{kills} kills in {rounds} crawls and refreshes of {} pages: no line or change was lost or repeated",
        site.pages
    );
    Ok(())
}

struct Round<'a> {
    webrain: &'a Path,
    site: &'a Site,
    folder: &'a Path,
    store: Option<&'a Store>,
    deny: String,
}

impl Round<'_> {
    /// The spider is at place 0.
    fn start(&self, place: usize, flags: &[&str]) -> Result<Running> {
        let mut spider = self.site.spider(self.webrain, self.folder);
        match self.store {
            Some(store) if place > 0 => return store.worker(self.webrain, self.folder),
            Some(store) => spider.args(["--store", &store.url, "--deny", &self.deny]),
            None => spider.args(["--crawldir", "state"]),
        };
        Ok(Running(spider.args(flags).spawn()?))
    }

    /// Runs the spider until it ends by itself, and gives the number of kills.
    fn run(&self, flags: &[&str]) -> Result<u64> {
        let places = if self.store.is_some() { 4 } else { 1 };
        self.site.control(&format!("down={LONG_OUTAGE_MS}&after=200"))?;
        let mut programs = (0..places).map(|place| self.start(place, flags)).collect::<Result<Vec<_>>>()?;
        std::thread::sleep(Duration::from_millis(LONG_OUTAGE_MS + 2_000));
        for kills in 0.. {
            // Later kills come more slowly, so that every run ends.
            std::thread::sleep(Duration::from_millis(random(400 + 100 * kills)));
            match programs[0].0.try_wait()? {
                Some(status) if status.success() => return Ok(kills),
                Some(status) => return Err(format!("the spider ended with {status}").into()),
                None => {}
            }
            if random(KILLS_PER_OUTAGE) == 0 {
                self.site.control(&format!("down={}&after=0", random(1_000)))?;
            }
            let place = random(programs.len() as u64) as usize;
            drop(programs.remove(place));
            // Whenever a refresh is killed, the output is whole. If it has the changes, another would rightly find none.
            if place == 0 && !flags.is_empty() && self.site.check(self.folder).map(|_| self.check_refresh().is_ok())? {
                return Ok(kills + 1);
            }
            programs.insert(place, self.start(place, flags)?);
        }
        unreachable!("the range has no end")
    }

    /// Fails unless exactly the pages of the new edition are `changed`, and have their new text.
    fn check_refresh(&self) -> Result {
        self.site.check(self.folder)?;
        for line in lines(self.folder)? {
            let (number, line) = line?;
            let is_edited = number % PAGES_PER_CHANGE == 1;
            let has_new_text = line["content"].as_str().is_some_and(|text| text.contains("edition1x"));
            if line["change"] != if is_edited { "changed" } else { "same" } || has_new_text != is_edited {
                return Err(format!("after the refresh, page {number} is {}: {}", line["change"], line["error"]).into());
            }
        }
        Ok(())
    }
}

fn random(below: u64) -> u64 {
    RandomState::new().hash_one(()) % below
}
