//! Reading and extraction: labelled pages beside trafilatura.

use std::process::Command;

use crate::{Result, shell};

pub fn corpus(words: &[String]) -> Result {
    let [corpus] = words else { return Err("name the folder of labelled pages".into()) };
    let programs = shell::venv("reading", &["trafilatura==2.4.0", "lxml_html_clean==0.4.9"])?;
    let webrain = shell::webrain()?;
    shell::run(shell::cargo().args([
        "build",
        "--release",
        "--quiet",
        "--package",
        "webrain-extract",
        "--example",
        "main_text",
    ]))?;
    let example = shell::root().join("target/release/examples/main_text");
    let script = shell::root().join("xtask/reading/measure.py");
    shell::run(Command::new(programs.join("python")).arg(script).arg(corpus).arg(webrain).arg(example))
}
