//! What the crawl's benchmarks and its kill soak share: the generated site, and the check of an output.

pub mod kills;
pub mod manuals;
pub mod speed;

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use webrain_testkit::Postgres;

use crate::{Result, shell};

/// A program that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// A PostgreSQL database to crawl into.
struct Store {
    url: String,
    _server: Option<Postgres>,
}

impl Store {
    /// The one at this address, or for the word `postgres` the tests' private server, which does not wait for its disk.
    fn named(word: &str) -> Self {
        let server = (word == "postgres").then(Postgres::start);
        Self { url: server.as_ref().map_or_else(|| word.to_owned(), Postgres::url), _server: server }
    }

    fn worker(&self, webrain: &Path, folder: &Path) -> Result<Running> {
        let mut command = Command::new(webrain);
        command.args(["worker", "--store", &self.url]).env("WEBRAIN_HOME", folder.join("home"));
        Ok(Running(command.stdout(Stdio::null()).spawn()?))
    }
}

/// The lines of `out.jsonl` in `folder`, each with the number of its page.
fn lines(folder: &Path) -> Result<impl Iterator<Item = Result<(usize, Value)>>> {
    Ok(BufReader::new(std::fs::File::open(folder.join("out.jsonl"))?).lines().map(|line| {
        let line: Value = serde_json::from_str(&line?)?;
        Ok((line["url"].as_str().and_then(|url| url.rsplit('/').next()).unwrap_or_default().parse()?, line))
    }))
}

/// xtask/crawl/site.mjs, running.
struct Site {
    seed: String,
    pages: usize,
    _server: Running,
}

impl Site {
    fn start(pages: usize, flags: &[&str]) -> Result<Self> {
        let mut node = Command::new("node");
        node.arg(shell::root().join("xtask/crawl/site.mjs")).args(["--pages", &pages.to_string()]).args(flags);
        let mut server = Running(node.stdout(Stdio::piped()).spawn()?);
        let mut origin = String::new();
        BufReader::new(server.0.stdout.take().ok_or("the site has no stdout")?).read_line(&mut origin)?;
        Ok(Self { seed: format!("{}/docs/0", origin.trim()), pages, _server: server })
    }

    /// Changes how the site behaves: see `/control` in its source.
    fn control(&self, query: &str) -> Result {
        let mut stream = TcpStream::connect(self.seed.split('/').nth(2).unwrap_or_default())?;
        write!(stream, "GET /control?{query} HTTP/1.0\r\n\r\n")?;
        Ok(stream.read_to_end(&mut Vec::new()).map(drop)?)
    }

    /// A crawl of the whole site into `out.jsonl` in `folder`.
    fn spider(&self, webrain: &Path, folder: &Path) -> Command {
        let mut command = Command::new(webrain);
        command.args(["spider", &self.seed, "--max-pages", "100000", "--max-depth", "99", "--concurrency", "32"]);
        command.args(["--output", "out.jsonl"]).current_dir(folder).env("WEBRAIN_HOME", folder.join("home"));
        command.stdout(Stdio::null());
        command
    }

    /// Fails unless `out.jsonl` in `folder` has every page once, with its marker. Gives the pages that were rendered.
    fn check(&self, folder: &Path) -> Result<HashSet<usize>> {
        let (mut seen, mut rendered) = (HashSet::new(), HashSet::new());
        for line in lines(folder)? {
            let (number, line) = line?;
            if !line["content"].as_str().is_some_and(|text| text.contains(&format!("marker{number}x"))) {
                return Err(format!("page {number} lacks its marker: {}", line["error"]).into());
            } else if !seen.insert(number) {
                return Err(format!("page {number} is in the output twice").into());
            }
            if line["rendered"] == true {
                rendered.insert(number);
            }
        }
        if seen.len() == self.pages {
            Ok(rendered)
        } else {
            Err(format!("{} of {} pages", seen.len(), self.pages).into())
        }
    }
}
