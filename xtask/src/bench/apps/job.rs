//! A job as a model would do it: one call a step, by the words on the page, with its cost counted.

use std::path::PathBuf;
use std::time::Instant;

use webrain_testkit::Home;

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
    calls: usize,
    bytes: usize,
    seconds: f64,
}

impl Job {
    pub fn start() -> Result<Self> {
        let home = Home::with_binary(shell::webrain()?);
        Ok(Self { client: Server::start(&home, ""), home, calls: 0, bytes: 0, seconds: 0.0 })
    }

    /// Takes each step as a call of its own. With `TRACE` set, the replies are printed.
    pub fn steps(&mut self, steps: &[&str]) -> Result {
        for step in steps {
            let started = Instant::now();
            let reply = block_on(self.client.0.step(step)).to_result().map_err(|error| format!("{step}: {error}"))?;
            self.seconds += started.elapsed().as_secs_f64();
            self.calls += 1;
            self.bytes += reply.len();
            if std::env::var_os("TRACE").is_some() {
                println!("> {step}\n{reply}");
            }
        }
        Ok(())
    }

    /// Prints the cost, if the application holds what the job was to leave there.
    pub fn finish<T: PartialEq + std::fmt::Debug>(self, name: &str, found: T, wanted: T) -> Result {
        if found != wanted {
            return Err(format!("the application holds {found:?}, not {wanted:?}").into());
        }
        println!("{name}: {} calls, {:.1} KB, {:.1} s", self.calls, self.bytes as f64 / 1000.0, self.seconds);
        Ok(())
    }
}
