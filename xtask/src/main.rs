//! The project's chores: `cargo xtask NAME`. To add one, add its module and its row.

mod app_server;
mod bench;
mod blocking;
mod conformance;
mod crawl;
mod docs;
#[cfg(target_os = "linux")]
mod limits;
mod measure;
mod packages;
pub mod shell;
mod signin;
mod soak;

use std::process::ExitCode;

/// The result of a chore.
pub type Result<T = (), E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// A name, what it does, and the function that takes the words after the name.
pub type Chore = (&'static str, &'static str, fn(&[String]) -> Result);

const CHORES: &[Chore] = &[
    ("bench", "Run the gauntlet, or the benchmark NAME; `bench list` names them", bench::run),
    ("conformance", "Run the official MCP conformance suite (needs Node 22, or micromamba)", conformance::run),
    (
        "crawl-kills",
        "Kill crawls, refreshes and workers during outages; check the output: [ROUNDS] [STORE]",
        crawl::kills::run,
    ),
    ("signin", "Sign in to real applications from PyPI and npm", signin::run),
    ("fuzz", "Feed mutated input to our parsers: [SECONDS] [SEED] [PARSER]", fuzz),
    #[cfg(target_os = "linux")]
    ("limits", "Try each limit of docs/limits.md under a cap on memory and time: [WORD]", limits::run),
    ("docs", "Write docs/tools.md", docs::run),
    ("packages", "Pack this machine's build for npm, PyPI and a release, into target/packages", packages::run),
    ("package-check", "Install in each way, and open a first page: [prebuilt] [git] [crates]", packages::check::run),
    ("release-files", "Add checksums, a Homebrew formula and server.json: OWNER/NAME", packages::release::run),
    ("soak", "Make mixed calls among faults; watch for hangs, leaks and leftovers: [CALLS] [SEED]", soak::run),
];

fn main() -> ExitCode {
    match dispatch(CHORES, &std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// The fuzzer is a package of its own, so that the other chores need not link all of webrain.
fn fuzz(words: &[String]) -> Result {
    // That crate's assertions recount the siblings at every :nth-of-type, which would pass for a slow input of ours.
    let config = "--config=profile.dev.package.selectors.debug-assertions=false";
    shell::run(shell::cargo().args(["run", config, "--quiet", "--package", "webrain-fuzz", "--"]).args(words))
}

/// Runs the chore that the first word names.
pub fn dispatch(chores: &[Chore], words: &[String]) -> Result {
    match chores.iter().find(|(name, ..)| words.first().is_some_and(|word| word == name)) {
        Some((.., run)) => run(&words[1..]),
        None => {
            let list: Vec<_> = chores.iter().map(|(name, about, _)| format!("  {name:14} {about}")).collect();
            Err(format!("name one of these:\n{}", list.join("\n")).into())
        }
    }
}
