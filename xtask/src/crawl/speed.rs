//! The crawl's rate and memory, beside Scrapy, spider_cli, Crawl4AI or another build of webrain.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{Running, Site, Store};
use crate::bench::gauntlet;
use crate::measure::{self, peak_kb};
use crate::{Result, shell};

const RUNS: usize = 3;
const ROUNDS_BESIDE: usize = 9;
const HEADER: &str = "| Crawl | Pages | Pages a second | Peak MB |\n|---|--:|--:|--:|";
const SPIDER_CLI: &str = "spider_cli@2.53.9";

#[derive(Clone, Copy)]
struct Run {
    pages: usize,
    seconds: f64,
    /// Known on Linux only.
    peak_kb: Option<u64>,
}

impl Run {
    fn rate(self) -> f64 {
        self.pages as f64 / self.seconds
    }

    fn print(self, name: &str) -> Self {
        let peak = self.peak_kb.map_or_else(|| "?".to_owned(), |kb| (kb / 1024).to_string());
        println!("| {name} | {} | {:.0} | {peak} |", self.pages, self.rate());
        self
    }
}

pub fn compare(words: &[String]) -> Result {
    match words {
        [] => peers(None),
        [flag] if flag == "--spider-cli" => peers(Some(spider_cli()?)),
        [flag, other] if flag == "--beside" => builds(&std::path::absolute(other)?),
        _ => Err("give --beside WEBRAIN, --spider-cli or nothing".into()),
    }
}

/// This build and another take turns on one site, and swap places each round.
fn builds(other: &Path) -> Result {
    let (webrain, site) = (shell::webrain()?, Site::start(5_000, &[])?);
    let builds = [webrain.as_path(), other];
    // The first crawl also warms the site up.
    crawl(other, &site, &[])?;
    let mut runs = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS_BESIDE {
        for index in [round % 2, 1 - round % 2] {
            runs[index].push(crawl(builds[index], &site, &[])?);
        }
    }
    let [ours, theirs] = runs;
    let ratios: Vec<f64> = ours.iter().zip(&theirs).map(|(ours, theirs)| ours.rate() / theirs.rate()).collect();
    println!("{HEADER}");
    median_run(ours).print("This build");
    median_run(theirs).print("The other build");
    println!(
        "\nThis build's rate over the other's: {:.2}, the median of {ratios:.2?}",
        measure::median(ratios.clone())
    );
    Ok(())
}

/// webrain and its peers on one site.
fn peers(spider_cli: Option<PathBuf>) -> Result {
    let (webrain, python, site) = (shell::webrain()?, python()?, Site::start(5_000, &[])?);
    println!("{HEADER}");
    let ours = median_of(RUNS, || crawl(&webrain, &site, &[]))?.print("webrain, Markdown").rate();
    if let Some(program) = spider_cli {
        median_of(RUNS, || links_only(&program, &site))?.print("spider_cli, links only");
    }
    let (folder, mut scrapy) = (tempfile::tempdir()?, Command::new(python));
    scrapy.arg(shell::root().join("xtask/crawl/scrapy_peer.py")).args([&site.seed, "out.jsonl"]);
    let scrapy = timed(scrapy.current_dir(&folder), site.pages)?.print("Scrapy with trafilatura, Markdown").rate();
    site.check(folder.path())?;
    println!("\n{:.1} times Scrapy's rate", ours / scrapy);
    Ok(())
}

/// A small and a large crawl in each store. A postgres:// address, or `postgres`, adds that one.
pub fn scale(words: &[String]) -> Result {
    let (webrain, small, large) = (shell::webrain()?, Site::start(5_000, &[])?, Site::start(100_000, &[])?);
    let store = words.first().map(|word| Store::named(word));
    let mut stores = vec![("Temporary store", vec![]), ("crawldir", vec!["--crawldir", "state"])];
    stores.extend(store.iter().map(|store| ("PostgreSQL on the same cores", vec!["--store", &store.url, "--fresh"])));
    println!("{HEADER}");
    let mut rates = Vec::new();
    for (name, flags) in &stores {
        rates.push(median_of(RUNS, || crawl(&webrain, &small, flags))?.print(name).rate());
    }
    for (name, flags) in &stores {
        crawl(&webrain, &large, flags)?.print(name);
    }
    if let [temporary, folder, shared] = rates[..] {
        let (of_folder, of_temporary) = (shared / folder, shared / temporary);
        println!(
            "\nAt 5,000 pages PostgreSQL has {of_folder:.2} of crawldir's rate, and {of_temporary:.2} of the temporary store's"
        );
    }
    Ok(())
}

/// One worker and four on 40 slow hosts, which together allow more requests at once than four workers make.
pub fn workers(words: &[String]) -> Result {
    let (webrain, store) = (shell::webrain()?, Store::named(words.first().map_or("postgres", String::as_str)));
    let site = Site::start(20_000, &["--hosts", "40", "--latency-ms", "300"])?;
    let flags = ["--store", &store.url, "--fresh", "--allowed-domains", "127.0.0.1", "--ignore-sitemap"];
    println!("{HEADER}");
    let one = crawl(&webrain, &site, &flags)?.print("spider alone").rate();
    let folder = tempfile::tempdir()?;
    let _workers = (0..3).map(|_| store.worker(&webrain, folder.path())).collect::<Result<Vec<_>>>()?;
    let ticks = cpu_ticks();
    // Another crawl to the store, so that it need not first delete the last.
    let four =
        crawl(&webrain, &site, &[&flags[..], &["--deny", "/none"]].concat())?.print("spider and three workers").rate();
    println!("\nFour have {:.2} times the rate of one", four / one);
    if let (Some((busy_before, all_before)), Some((busy, all))) = (ticks, cpu_ticks()) {
        println!("The cores were busy for {:.0}% of their crawl", 100.0 * (busy - busy_before) / (all - all_before));
    }
    Ok(())
}

/// How long all cores have been busy, and how long they have run. Known on Linux only.
fn cpu_ticks() -> Option<(f64, f64)> {
    let stat = fs::read_to_string("/proc/stat").ok()?;
    let ticks: Vec<f64> = stat.lines().next()?.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let [_user, _nice, _system, idle, waiting, ..] = ticks[..] else { return None };
    let all: f64 = ticks.iter().sum();
    Some((all - idle - waiting, all))
}

/// Every 13th page is a shell: exactly those must be rendered.
pub fn shells(_: &[String]) -> Result {
    let (webrain, folder) = (shell::webrain()?, tempfile::tempdir()?);
    let site = Site::start(5_000, &["--scripted-every", "13"])?;
    let run = timed(&mut site.spider(&webrain, folder.path()), site.pages)?;
    let (rendered, shells) = (site.check(folder.path())?, (12..site.pages).step_by(13).collect::<HashSet<_>>());
    println!(
        "{} pages with their markers in {:.1} s; {} of {} shells rendered",
        run.pages,
        run.seconds,
        rendered.len(),
        shells.len()
    );
    if rendered == shells { Ok(()) } else { Err("the rendered pages are not the shells".into()) }
}

/// Every page is a shell, for webrain and for Crawl4AI, in the same Chromium.
pub fn rendered(_: &[String]) -> Result {
    let (webrain, site) = (shell::webrain()?, Site::start(200, &["--scripted-every", "1"])?);
    let (python, chromium) = (shell::venv("crawl4ai", &["crawl4ai==0.9.5"])?.join("python"), gauntlet::chromium());
    let rate_of = |name: &str, command: &mut Command, folder: &Path| -> Result<f64> {
        let rate = timed(command, site.pages)?.rate();
        site.check(folder)?;
        println!("{name}: {rate:.1} pages a second");
        Ok(rate)
    };
    let folder = tempfile::tempdir()?;
    let ours =
        rate_of("webrain", site.spider(&webrain, folder.path()).env("WEBRAIN_CHROME", &chromium), folder.path())?;
    let (folder, mut peer) = (tempfile::tempdir()?, Command::new(python));
    peer.arg(shell::root().join("xtask/crawl/crawl4ai_peer.py")).arg(&chromium);
    peer.args([&site.seed, &site.pages.to_string(), "out.jsonl"]).current_dir(&folder).stdout(Stdio::null());
    let theirs = rate_of("Crawl4AI", peer.env("CRAWL4_AI_BASE_DIRECTORY", folder.path()), folder.path())?;
    println!("{:.1} times Crawl4AI's rate", ours / theirs);
    Ok(())
}

fn crawl(webrain: &Path, site: &Site, flags: &[&str]) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let run = timed(site.spider(webrain, folder.path()).args(flags), site.pages)?;
    site.check(folder.path()).map(|_| run)
}

fn links_only(program: &Path, site: &Site) -> Result<Run> {
    let printed = tempfile::NamedTempFile::new()?;
    let mut command = Command::new(program);
    let run = timed(command.args(["--url", &site.seed, "crawl", "-o"]).stdout(File::create(&printed)?), 0)?;
    let text = fs::read_to_string(&printed)?;
    Ok(Run { pages: text.lines().filter(|line| line.contains("/docs/")).collect::<HashSet<_>>().len(), ..run })
}

/// Times a program from its start to its end.
fn timed(command: &mut Command, pages: usize) -> Result<Run> {
    let started = Instant::now();
    let mut program = Running(command.spawn()?);
    let mut peak = None;
    loop {
        match program.0.try_wait()? {
            Some(status) if status.success() => {
                return Ok(Run { pages, seconds: started.elapsed().as_secs_f64(), peak_kb: peak });
            }
            Some(status) => return Err(format!("{command:?} ended with {status}").into()),
            None => peak = peak.max(peak_kb(program.0.id())),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn median_of(count: usize, mut run: impl FnMut() -> Result<Run>) -> Result<Run> {
    Ok(median_run((0..count).map(|_| run()).collect::<Result<_>>()?))
}

fn median_run(mut runs: Vec<Run>) -> Run {
    runs.sort_by(|one, other| one.rate().total_cmp(&other.rate()));
    runs[runs.len() / 2]
}

fn python() -> Result<PathBuf> {
    Ok(shell::venv("crawl", &["scrapy==2.19.0", "trafilatura==2.4.0"])?.join("python"))
}

fn spider_cli() -> Result<PathBuf> {
    let root = shell::root().join("target/spider_cli");
    let program = root.join(format!("bin/spider{}", std::env::consts::EXE_SUFFIX));
    if !program.exists() {
        shell::run(shell::cargo().args(["install", SPIDER_CLI, "--root"]).arg(root))?;
    }
    Ok(program)
}
