//! Keeps docs/tools.md equal to what the program says of its tools.

use crate::Result;
use crate::shell::{cargo, output, root};

pub fn run(words: &[String]) -> Result {
    let path = root().join("docs/tools.md");
    let reference = output(cargo().args(["run", "--quiet", "--", "reference"]))?;
    if !words.iter().any(|word| word == "--check") {
        return Ok(std::fs::write(path, reference)?);
    }
    if std::fs::read_to_string(path)?.replace("\r\n", "\n") != reference {
        return Err("docs/tools.md is out of date: run `cargo xtask docs`".into());
    }
    Ok(())
}
