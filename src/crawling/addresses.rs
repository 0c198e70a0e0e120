//! What the tools that take a list of addresses share.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use webrain_crawl::list::{self, MAX_ADDRESSES};
use webrain_crawl::{Concurrency, MAX_CONCURRENCY};

use crate::arguments::Arguments;
use crate::{Context, Error, Result};

const MAX_FILE_BYTES: u64 = 64 << 20;
/// Endings that mean a file was meant, although `urls.txt` could be a host.
const LIST_ENDINGS: [&str; 7] = ["txt", "csv", "tsv", "json", "jsonl", "xml", "html"];
const DEFAULT_PER_HOST: usize = 4;
const DEFAULT_TIMEOUT_MS: u64 = 20_000;
const MAX_TIMEOUT_MS: u64 = 3_600_000;

/// Replaces each file among a command's `urls` with the addresses in it. `-`, or a pipe and no `urls`, is stdin.
pub fn read_files(arguments: &mut Arguments) -> Result<()> {
    let words = match arguments.get("urls") {
        Some(Value::Array(words)) => words.iter().filter_map(Value::as_str).collect(),
        Some(Value::String(word)) => vec![word.as_str()],
        None if !std::io::IsTerminal::is_terminal(&std::io::stdin()) => vec!["-"],
        _ => return Ok(()),
    };
    let mut urls = Vec::new();
    for word in words {
        let path = Path::new(word);
        let lone_name = !word.contains("://") && (word.starts_with(['.', '/']) || !word.contains('/'));
        let is_list = lone_name
            && path.extension().is_some_and(|ending| LIST_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it)));
        if word == "-" {
            urls.extend(read(std::io::stdin()).during("cannot use the list on stdin")?);
        } else if word.starts_with("[\"") {
            urls.extend(list::parse(word)?);
        } else if is_list || path.exists() && !path.is_dir() {
            urls.extend(
                std::fs::File::open(path)
                    .map_err(Error::from)
                    .and_then(read)
                    .during(format!("cannot use the list {word}"))?,
            );
        } else {
            urls.push(word.to_owned());
        }
    }
    arguments.insert("urls".into(), urls.into());
    Ok(())
}

fn read(source: impl Read) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::usage("it is over 64 MB").next("split it"));
    } else if bytes.starts_with(b"PK\x03\x04") {
        return Err(Error::usage("it is a workbook or an archive").next("save the sheet as CSV"));
    }
    let urls = list::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(Error::usage)?;
    // Stray bytes in a title or another column do no harm.
    match urls.iter().find(|url| url.contains(['\u{fffd}', '\0'])) {
        Some(url) => {
            Err(Error::usage(format!("\"{url:.80}\" is not UTF-8 or UTF-16 text")).next("save the file as UTF-8"))
        }
        None => Ok(urls),
    }
}

/// The addresses of a call, of which a model may have put several lines in one string.
pub fn checked(urls: &[String]) -> Result<Vec<String>> {
    let urls: Vec<_> = urls.iter().flat_map(|text| text.lines()).map(str::trim).filter(|url| !url.is_empty()).collect();
    match urls.len() {
        0 => Err(Error::usage("`urls` is empty").next("give at least one address")),
        1..=MAX_ADDRESSES => Ok(urls.into_iter().map(String::from).collect()),
        count => {
            Err(Error::usage(format!("there are {count} addresses, over the limit of {MAX_ADDRESSES}"))
                .next("split them"))
        }
    }
}

/// How many addresses are worked on at once: as many as were asked for, or else `default_total` over all hosts.
pub fn concurrency(asked: Option<usize>, default_total: usize) -> Result<Concurrency> {
    match asked {
        None => Ok(Concurrency { per_host: DEFAULT_PER_HOST, total: default_total }),
        Some(asked @ 1..=MAX_CONCURRENCY) => Ok(Concurrency { per_host: asked, total: asked }),
        Some(asked) => {
            Err(Error::usage(format!("concurrency is {asked}")).next(format!("give 1 to {MAX_CONCURRENCY}")))
        }
    }
}

/// The error of work on `total` addresses that was cancelled after `done`, if it was.
pub fn cancelled_after(done: usize, total: usize) -> Option<String> {
    (done < total).then(|| format!("cancelled with {} addresses left", total - done))
}

/// The time for one request.
pub fn timeout(timeout_ms: Option<u64>) -> Duration {
    Duration::from_millis(timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).clamp(1, MAX_TIMEOUT_MS))
}
