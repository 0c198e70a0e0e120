//! How often `vision_retrieve` finds the right tile, by text alone and with SigLIP.
//!
//! The pages are `xtask/vision/report.html` and some of Python's manual, from Debian's `python3.11-doc`. Each row of
//! `xtask/vision/queries.tsv` names an element, and a tile is right if the middle of that element is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::{Value, json};
use webrain_testkit::Home;

use crate::blocking::Server;
use crate::{Result, shell};

const MANUAL: &str = "/usr/share/doc/python3.11/html";

struct Query<'a> {
    kind: &'a str,
    page: &'a str,
    /// An XPath.
    element: &'a str,
    text: &'a str,
}

pub fn run(words: &[String]) -> Result {
    let (own, manual) =
        (shell::root().join("xtask/vision"), PathBuf::from(words.first().map_or(MANUAL, String::as_str)));
    let table = std::fs::read_to_string(own.join("queries.tsv"))?;
    let rows =
        table.lines().filter(|line| !line.starts_with('#')).map(
            |line| match line.split('\t').collect::<Vec<_>>()[..] {
                [kind, page, element, text] => Ok(Query { kind, page, element, text }),
                _ => Err(format!("not four columns: {line}")),
            },
        );
    let queries: Vec<Query<'_>> = rows.collect::<std::result::Result<_, _>>()?;
    let program = match std::env::var_os("WEBRAIN") {
        Some(_) => shell::webrain()?,
        None => {
            shell::run(shell::cargo().args(["build", "--release", "--quiet", "--features", "local-vision"]))?;
            shell::root().join(format!("target/release/webrain{}", std::env::consts::EXE_SUFFIX))
        }
    };
    // The model is kept between runs, and the index is not.
    let state = shell::root().join("target/vision-home");
    let _ = std::fs::remove_dir_all(state.join("vision"));
    let mut home = Home::with_binary(program).env("WEBRAIN_HOME", state);
    if let Some(mirror) = std::env::var_os("HF_ENDPOINT") {
        home = home.env("HF_ENDPOINT", mirror);
    }
    let flags = format!("--allow-path '{}' --allow-path '{}'", own.display(), manual.display());

    let fused = Server::start(&home, &flags);
    let (mut middles, mut tiles, began) = (vec![0.0; queries.len()], 0, Instant::now());
    for page in queries.iter().map(|query| query.page).collect::<BTreeSet<_>>() {
        let file = if own.join(page).exists() { own.join(page) } else { manual.join(page) };
        fused.call("navigate", json!({"url": address(&file)}))?;
        for (query, middle) in queries.iter().zip(&mut middles).filter(|(query, _)| query.page == page) {
            let find = format!(
                "document.evaluate({:?}, document, null, 9).singleNodeValue.getBoundingClientRect()",
                query.element
            );
            let js = format!("(box => scrollY + box.top + box.height / 2)({find})");
            let found = fused.json("eval", json!({"js": js})).map_err(|error| format!("{}: {error}", query.element))?;
            *middle = found.as_f64().ok_or("the position is not a number")?;
        }
        let indexed = call_and_wait(&fused, "vision_index", json!({}))?;
        if !indexed["ranked_by"].to_string().contains("siglip") {
            return Err("this webrain has no local vision".into());
        }
        tiles += indexed["tiles"].as_u64().unwrap_or(0);
    }
    println!("{tiles} tiles indexed in {:.0} s", began.elapsed().as_secs_f64());

    println!("| Ranking | Queries | Top 1 | Top 3 |\n|---|---|---|---|");
    let text_only = Server::start(&home.env("WEBRAIN_VISION_MODEL", "none"), &flags);
    for (name, client) in [("Text alone", text_only), ("Text and SigLIP", fused)] {
        let mut ranks: BTreeMap<&str, Vec<Option<usize>>> = BTreeMap::new();
        for (query, middle) in queries.iter().zip(&middles) {
            let found = call_and_wait(&client, "vision_retrieve", json!({"query": query.text, "k": 3}))?;
            let is_right = |hit: &Value| {
                let (top, height) = (hit["y"].as_f64().unwrap_or(0.0), hit["height"].as_f64().unwrap_or(0.0));
                hit["url"].as_str().is_some_and(|url| url.ends_with(query.page)) && (top..top + height).contains(middle)
            };
            let rank = found["results"].as_array().into_iter().flatten().position(is_right);
            if rank.is_none() {
                eprintln!("{name} missed: {}", query.text);
            }
            for kind in [query.kind, "all"] {
                ranks.entry(kind).or_default().push(rank);
            }
        }
        for (kind, ranks) in ranks {
            let within = |places: usize| ranks.iter().flatten().filter(|rank| **rank < places).count();
            let share =
                |places| format!("{} ({:.0}%)", within(places), 100.0 * within(places) as f64 / ranks.len() as f64);
            println!("| {name} | {kind}: {} | {} | {} |", ranks.len(), share(1), share(3));
        }
    }
    Ok(())
}

fn address(file: &Path) -> String {
    format!("file://{}", file.display())
}

/// Calls a tool and, if it goes on as a job, waits for that.
fn call_and_wait(client: &Server, tool: &str, arguments: Value) -> Result<Value> {
    let mut reply = client.json(tool, arguments)?;
    while reply["state"] == "running" {
        reply = client.json("job", json!({"action": "results", "id": reply["id"], "wait_ms": 20_000}))?;
    }
    Ok(reply)
}
