//! The benchmarks behind docs/benchmarks.md: `cargo xtask bench NAME`. To add one, add its module and its row.

mod download;
mod pdf;
mod vision;

use crate::{Chore, Result};

const BENCHMARKS: &[Chore] = &[
    ("download", "A 2 GB download that is cut half-way", download::run),
    ("pdf", "FOLDER: its PDFs beside pdftotext and pdftoppm", pdf::run),
    ("vision", "Top-1 and top-3 of vision_retrieve, with and without SigLIP", vision::run),
];

pub fn run(words: &[String]) -> Result {
    crate::dispatch(BENCHMARKS, words)
}
