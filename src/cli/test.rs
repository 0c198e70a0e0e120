//! `webrain test`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::runtime::with_app;
use super::terminal;
use crate::arguments::within;
use crate::settings::Settings;
use crate::testing::{self, Suite};
use crate::tools::DISPATCHER;
use crate::{Call, Caller, Frontend, Result, secrets};

/// A test spends much of its time waiting for its page, so even one core is shared by a few.
const DEFAULT_WORKERS: std::ops::RangeInclusive<usize> = 3..=8;
const MAX_WORKERS: usize = 32;

#[derive(clap::Args)]
pub(super) struct TestCommand {
    /// Step files, or folders that hold .steps files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The value of a variable
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// Run each file's steps once for each row of this CSV file
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    /// How many tests run at once [default: the number of cores, from 3 to 8]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
}

impl TestCommand {
    /// Runs the tests, and gives the exit code.
    pub(super) fn run(self, settings: Settings) -> Result<u8> {
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers = self.workers.unwrap_or(cores.clamp(*DEFAULT_WORKERS.start(), *DEFAULT_WORKERS.end()));
        let suite = Suite {
            paths: &self.paths,
            var: &self.var,
            each: self.each.as_deref(),
            workers: within("--workers", workers, 1..=MAX_WORKERS)?,
            junit: self.junit.as_deref(),
        };
        secrets::learn(&settings);
        let caller = Caller::here(Frontend::Command, settings)?;
        // The tests go on if the reader of their lines has left: the exit code and the reports still count.
        let print = |line: &str| drop(terminal::say(line));
        let work =
            async |app| testing::run(&DISPATCHER, &Call::new(app, &DISPATCHER, caller.into()), &suite, print).await;
        Ok(if with_app(work)? { 0 } else { 1 })
    }
}
