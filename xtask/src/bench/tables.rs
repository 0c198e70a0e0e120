//! The tables of PDFs against their known cells: F1 over pairs of neighbouring cells, as in the ICDAR 2013 competition.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::process::Command;

use unicode_normalization::UnicodeNormalization;

use crate::{Result, shell};

type Table = Vec<Vec<String>>;

/// `FOLDER` has `files/NAME.pdf`, and `truth.json` with each name's tables as rows of cells.
pub fn run(words: &[String]) -> Result {
    let [folder] = words else { return Err("name a folder with files/ and truth.json".into()) };
    let folder = Path::new(folder);
    let truth: BTreeMap<String, Vec<Table>> = serde_json::from_slice(&std::fs::read(folder.join("truth.json"))?)?;
    let (program, scratch) = (shell::webrain()?, tempfile::tempdir()?);
    let mut sum = 0.0;
    for (name, wanted) in &truth {
        let mut command = Command::new(&program);
        command.env("WEBRAIN_HOME", scratch.path()).arg("pdf-extract").arg(folder.join(format!("files/{name}.pdf")));
        let (found, wanted) = (neighbours(&tables(&shell::output(&mut command)?)), neighbours(wanted));
        let right: usize = found.iter().map(|(pair, count)| wanted.get(pair).map_or(0, |own| *own.min(count))).sum();
        let score = 2.0 * right as f64 / found.values().chain(wanted.values()).sum::<usize>() as f64;
        println!("{name:10} {score:.3}");
        sum += score;
    }
    println!("mean F1    {:.3}", sum / truth.len() as f64);
    Ok(())
}

fn tables(markdown: &str) -> Vec<Table> {
    let lines: Vec<&str> = markdown.lines().collect();
    let cells =
        |line: &&str| line.replace("\\|", "\0").split('|').map(|cell| cell.replace('\0', "|")).skip(1).collect();
    let tables = lines.split(|line| !line.starts_with('|')).filter(|lines| lines.len() > 1);
    tables.map(|lines| lines.iter().filter(|line| !line.starts_with("| --- |")).map(cells).collect()).collect()
}

/// How often each cell has each other as the next one with text: to its right (`true`), or below it.
fn neighbours(tables: &[Table]) -> HashMap<(bool, String, String), usize> {
    let plain =
        |cell: &String| cell.nfkc().filter(|letter| !letter.is_whitespace() && !"*_`~^\\".contains(*letter)).collect();
    let mut pairs = HashMap::new();
    for table in tables {
        let width = table.iter().map(Vec::len).max().unwrap_or(0);
        let rows = table.iter().map(|row| (true, row.iter().map(plain).collect::<Vec<String>>()));
        let columns =
            (0..width).map(|column| (false, table.iter().filter_map(|row| row.get(column)).map(plain).collect()));
        for (is_across, mut line) in rows.chain(columns) {
            line.retain(|cell| !cell.is_empty());
            for pair in line.windows(2) {
                *pairs.entry((is_across, pair[0].clone(), pair[1].clone())).or_default() += 1;
            }
        }
    }
    pairs
}
