//! Writes docs/tools.md from what the program says of its tools. A test fails when it is out of date.

use crate::Result;
use crate::shell::{cargo, output, root};

pub fn run(_: &[String]) -> Result {
    let reference = output(cargo().args(["run", "--quiet", "--", "reference"]))?;
    Ok(std::fs::write(root().join("docs/tools.md"), reference)?)
}
