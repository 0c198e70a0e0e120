//! Tries each row of docs/limits.md under a cap on memory and time. The trials are in xtask/limits.

use std::process::Command;

use crate::{Result, shell};

pub fn run(words: &[String]) -> Result {
    let trials = shell::root().join("xtask/limits/main.py");
    shell::run(Command::new("python3").arg("-B").arg(trials).args(words).env("WEBRAIN", shell::webrain()?))
}
