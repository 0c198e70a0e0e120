//! A job as a model would do it: one call a step, by the words on the page, with its cost counted.

use std::path::{Path, PathBuf};
use std::time::Instant;

use webrain_testkit::Home;

use super::recording::{Recording, origin_in};
use crate::app_server::PASSWORD;
use crate::blocking::{Server, block_on};
use crate::{Result, shell};

const PYTHON_APPS: [&str; 3] = ["wagtail==8.1.1", "streamlit==1.69.0", "gradio==6.34.0"];

/// The folder of the programs of the applications that come from PyPI.
pub fn python_programs() -> Result<PathBuf> {
    shell::venv("apps", &PYTHON_APPS)
}

pub struct Job {
    pub home: Home,
    client: Server,
    /// Whether it goes on after a step that fails, as a build does that is only there for comparison.
    skips_failures: bool,
    /// The length of each step's reply, unless it failed.
    reply_bytes: Vec<Option<usize>>,
    seconds: f64,
    /// What is replayed in place of the steps, if anything.
    recording: Option<Recording>,
}

impl Job {
    pub fn start(webrain: &Path, skips_failures: bool) -> Self {
        let home = Home::with_binary(webrain.to_owned());
        Self {
            client: Server::start(&home, ""),
            home,
            skips_failures,
            reply_bytes: Vec::new(),
            seconds: 0.0,
            recording: None,
        }
    }

    pub fn replaying(webrain: &Path, recording: Recording) -> Self {
        Self { recording: Some(recording), ..Self::start(webrain, false) }
    }

    pub fn into_recordings(self) -> Result<[Recording; 2]> {
        Recording::both_ways(&self.client, PASSWORD)
    }

    /// The whole recording stands for a job's first step, and so for all its actions. An export is not one of them.
    fn replay(&mut self, recording: &Recording, steps: &[&str]) -> Result {
        for step in steps {
            if self.reply_bytes.is_empty() {
                recording.replay(&self.home, &origin_in(step)?)?;
            } else if step.starts_with("table ") {
                block_on(self.home.run(step)).ok();
            }
            self.reply_bytes.push(None);
        }
        Ok(())
    }

    /// Takes each step as a call of its own. With `TRACE` set, the replies are printed.
    pub fn steps(&mut self, steps: &[&str]) -> Result {
        if let Some(recording) = self.recording.clone() {
            return self.replay(&recording, steps);
        }
        for step in steps {
            let started = Instant::now();
            let reply = block_on(self.client.0.step(step)).to_result();
            self.seconds += started.elapsed().as_secs_f64();
            self.reply_bytes.push(reply.as_ref().ok().map(String::len));
            if std::env::var_os("TRACE").is_some() {
                println!("> {step}\n{}", reply.as_ref().unwrap_or_else(|error| error));
            }
            if let Err(error) = reply
                && !self.skips_failures
            {
                return Err(format!("{step}: {error}").into());
            }
        }
        Ok(())
    }

    /// Prints the cost, if the application holds what the job was to leave there.
    pub fn finish<T: PartialEq + std::fmt::Debug>(&self, name: &str, found: T, wanted: T) -> Result {
        if found != wanted {
            return Err(format!("the application holds {found:?}, not {wanted:?}").into());
        }
        if let Some(recording) = &self.recording {
            println!("{}", recording.success());
            return Ok(());
        }
        let kb = self.reply_bytes.iter().flatten().sum::<usize>() as f64 / 1000.0;
        println!("{name}: {} calls, {kb:.1} KB, {:.1} s", self.reply_bytes.len(), self.seconds);
        Ok(())
    }

    /// Prints the reply text of the steps that both builds could do.
    pub fn compare(&self, other: &Self) {
        let both: Vec<_> = self.reply_bytes.iter().zip(&other.reply_bytes).filter_map(|(a, b)| a.zip(*b)).collect();
        let (own, others) = both.iter().fold((0, 0), |(own, others), (a, b)| (own + a, others + b));
        let ratio = own as f64 / others as f64;
        println!("  in the {} steps that both did: {own} bytes against {others}, or {ratio:.2}", both.len());
    }
}
