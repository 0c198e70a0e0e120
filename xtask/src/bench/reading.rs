//! Reading and extraction: labelled pages beside trafilatura, or beside another build of webrain.

use std::process::Command;

use crate::{Result, shell};

pub fn corpus(words: &[String]) -> Result {
    let (corpus, other) = match words {
        [corpus] => (corpus, None),
        [corpus, flag, other] if flag == "--beside" => (corpus, Some(other)),
        _ => return Err("give FOLDER, which holds the labelled pages, and then --beside WEBRAIN or nothing".into()),
    };
    let programs = shell::venv("reading", &["trafilatura==2.4.0", "lxml_html_clean==0.4.9"])?;
    let mut measure = Command::new(programs.join("python"));
    measure.arg(shell::root().join("xtask/reading/measure.py")).arg(corpus).arg(shell::webrain()?);
    if let Some(other) = other {
        return shell::run(measure.args(["--beside", other]));
    }
    shell::run(shell::cargo().args([
        "build",
        "--release",
        "--quiet",
        "--package",
        "webrain-extract",
        "--example",
        "main_text",
    ]))?;
    shell::run(measure.arg(shell::root().join("target/release/examples/main_text")))
}
