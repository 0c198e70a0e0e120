//! PDFs beside Poppler: page counts, the share of pdftotext's words that we find, and time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::measure::{median, time_ms};
use crate::{Result, shell};

const RUNS: usize = 5;
const RENDERED_PAGES: &str = "10";

pub fn run(words: &[String]) -> Result {
    let [folder] = words else { return Err("name a folder of PDF files".into()) };
    let mut files: Vec<PathBuf> = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "pdf"));
    files.sort();
    let (program, scratch) = (shell::webrain()?, tempfile::tempdir()?);
    let webrain = |tool: &str, file: &Path| {
        let mut command = Command::new(&program);
        command.env("WEBRAIN_HOME", scratch.path()).arg(tool).arg(file);
        command
    };
    println!(
        "| File | Pages (pdfinfo) | Words found | pdf-extract | pdftotext | pdf-render | pdftoppm |\n|---|---|---|---|---|---|---|"
    );
    for file in &files {
        let ours: Value =
            serde_json::from_str(&shell::output(webrain("pdf-extract", file).args(["--json", "--format=text"]))?)?;
        let text: Vec<&str> =
            ours["pages"].as_array().into_iter().flatten().filter_map(|page| page["text"].as_str()).collect();
        let info = shell::output(Command::new("pdfinfo").arg(file))?;
        let pages = info.lines().find_map(|line| line.strip_prefix("Pages:")).unwrap_or_default().trim();
        let found = share(&text.join(" "), &shell::output(Command::new("pdftotext").arg(file).arg("-"))?);
        let times = [
            median_ms(&mut webrain("pdf-extract", file))?,
            median_ms(Command::new("pdftotext").arg(file).arg("-"))?,
            median_ms(webrain("pdf-render", file).args(["--dpi=150", &format!("--pages=1-{RENDERED_PAGES}")]))?,
            median_ms(
                Command::new("pdftoppm")
                    .args(["-png", "-r", "150", "-l", RENDERED_PAGES])
                    .arg(file)
                    .arg(scratch.path().join("page")),
            )?,
        ];
        let (name, times) =
            (file.file_stem().unwrap_or_default().display(), times.map(|ms| format!("{ms:.0} ms")).join(" | "));
        println!("| {name} | {} ({pages}) | {:.1}% | {times} |", ours["page_count"], found * 100.0);
    }
    Ok(())
}

/// The share of the words in `theirs`, counted with repeats, that `ours` has too.
fn share(ours: &str, theirs: &str) -> f64 {
    let counts = |text: &str| {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for word in text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
        counts
    };
    let (ours, theirs) = (counts(ours), counts(theirs));
    let shared: usize = theirs.iter().map(|(word, count)| ours.get(word).map_or(0, |own| *own.min(count))).sum();
    shared as f64 / theirs.values().sum::<usize>() as f64
}

fn median_ms(command: &mut Command) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        times.push(time_ms(|| shell::run(command.stdout(Stdio::null()).stderr(Stdio::null())))?);
    }
    Ok(median(times))
}
