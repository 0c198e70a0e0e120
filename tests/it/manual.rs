//! The manual agrees with the program: its commands and steps parse, its links lead somewhere, and its
//! transcripts are what the program prints.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use regex::Regex;
use webrain::arguments::words;
use webrain::call::Dispatch;
use webrain::settings::Settings;
use webrain::tools::{CATALOG, DISPATCHER};
use webrain::{App, Call, Caller, Frontend};

use crate::support::{Home, Output, Site, assert_has, normalize};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

struct Page {
    path: PathBuf,
    prose: String,
    /// The language and text of each fenced block.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let parts: Vec<_> = text.split("\n```").collect();
        let blocks = parts.iter().skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        let blocks = blocks.map(|(language, code)| (language.to_owned(), code.replace("\\\n", ""))).collect();
        Self { path, prose: parts.iter().step_by(2).copied().collect(), blocks }
    }

    fn all() -> Vec<Self> {
        let folders = ["", "docs", "examples", "skills/webrain"];
        let files = folders.iter().flat_map(|folder| root().join(folder).read_dir().unwrap());
        let paths = files.map(|file| file.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|end| end == "md")).map(Self::read).collect()
    }

    fn lines_in(&self, languages: &[&str]) -> Vec<&str> {
        let blocks = self.blocks.iter().filter(|(language, _)| languages.contains(&language.as_str()));
        blocks.flat_map(|(_, code)| code.lines()).collect()
    }

    /// Each command of the `console` blocks, with the output that is shown under it.
    fn transcript(&self) -> Vec<(&str, String)> {
        let mut transcript: Vec<(&str, String)> = Vec::new();
        for line in self.lines_in(&["console"]) {
            match line.strip_prefix("$ ") {
                Some(command) => transcript.push((command, String::new())),
                None => transcript.last_mut().expect("a console block opens with a command").1 += &format!("{line}\n"),
            }
        }
        transcript
    }

    fn anchors(&self) -> Vec<String> {
        let headings = self.prose.lines().filter(|line| line.starts_with('#'));
        let words = headings.map(|line| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-"));
        words.map(|words| words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")).collect()
    }
}

/// The arguments of each `webrain` in a line of shell.
fn commands(line: &str) -> Vec<Vec<String>> {
    let words = words::split(line.trim_start_matches("$ ")).unwrap_or_default();
    let simple = words.split(|word| ["&&", "||", "|", ";", "&", "--"].contains(&word.as_str()));
    let ours = simple.filter_map(|words| {
        let mut words = words.iter().skip_while(|word| word.contains('=')).cloned();
        let program = words.next()?;
        let arguments = words.take_while(|word| !word.starts_with(['<', '>']) && !word.starts_with("2>"));
        (program == "webrain" || program == "scripts/webrain").then(|| arguments.collect())
    });
    ours.collect()
}

#[test]
fn every_command_in_the_manual_parses() {
    let (mut checked, mut faults) = (0, Vec::new());
    for page in Page::all() {
        let shown = page.lines_in(&["console"]).into_iter().filter(|line| line.starts_with("$ "));
        let whole = page.lines_in(&["sh"]).into_iter().chain(shown).flat_map(commands).map(|words| (words, true));
        // A command in a sentence may leave arguments out, and a synopsis is no command.
        let spans = page.prose.split('`').skip(1).step_by(2).filter(|span| !span.contains(['[', '<', '|', '…']));
        let mentioned = spans.filter(|span| !span.split(' ').any(is_placeholder)).flat_map(commands);
        for (words, whole) in whole.chain(mentioned.map(|words| (words, false))) {
            checked += 1;
            let error = webrain::cli::check(words.clone()).err().map(|error| error.to_string());
            let error = error.filter(|error| whole || !is_only_incomplete(error));
            faults.extend(error.map(|error| format!("{}: {}: {error}", page.path.display(), words.join(" "))));
        }
    }
    assert!(faults.is_empty() && checked > 50, "of {checked}:\n{}", faults.join("\n"));
    assert!(webrain::cli::check(commands("A=1 webrain click e1 --twice | less").remove(0)).is_err());
}

/// Clap answers a missing subcommand with its help.
fn is_only_incomplete(error: &str) -> bool {
    error.contains("` is missing") || error.contains("were not provided") || error.contains("Commands:")
}

fn is_placeholder(word: &str) -> bool {
    word == "..." || (!word.is_empty() && word.chars().all(|c| c.is_ascii_uppercase() || "_:".contains(c)))
}

/// A line of a `text` block that starts with a tool's name is a step, or a call with its JSON arguments.
#[test]
fn every_step_in_the_manual_parses() {
    let caller = Caller::here(Frontend::Mcp, Settings::load(Default::default()).unwrap()).unwrap();
    let call = Call::new(Arc::new(App::default()), &DISPATCHER, Arc::new(caller));
    let mut checked = 0;
    for page in Page::all() {
        for line in page.lines_in(&["text", "steps"]) {
            let (name, rest) = line.split_once(' ').unwrap_or((line, ""));
            let Some(spec) = CATALOG.find(name).filter(|_| !name.starts_with(char::is_uppercase)) else { continue };
            // In a view, a line such as `table [e32]:` is an element.
            if line.contains(" [e") {
                continue;
            }
            let outcome = match serde_json::from_str(rest) {
                Ok(arguments) => spec.check(arguments),
                Err(_) => DISPATCHER.check(&call, "run", [("steps".into(), [line].into())].into_iter().collect()),
            };
            outcome.unwrap_or_else(|error| panic!("{}: {line}: {error}", page.path.display()));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn every_relative_link_leads_to_a_file_and_heading() {
    let (mut checked, mut broken) = (0, Vec::new());
    for page in Page::all() {
        let prose: String = page.prose.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split_once(')')).map(|(link, _)| link);
        for link in links.filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.parent().unwrap().join(file) };
            if !path.exists() || !(anchor.is_empty() || Page::read(path).anchors().iter().any(|has| has == anchor)) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
            checked += 1;
        }
    }
    assert!(broken.is_empty() && checked > 0, "of {checked}:\n{}", broken.join("\n"));
}

/// The folder in which the manual's reader works, and the server that they have started for `examples`.
const SHOWN_FOLDER: &str = "/home/you/webrain";
const SHOWN_SERVER: &str = "localhost:8000";

fn copy_folder(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// A new machine with `examples` in its working folder and `webrain` on its `PATH`.
fn home_with_examples() -> Home {
    let home = Home::new();
    copy_folder(&root().join("examples"), &home.path("examples"));
    let path = format!("{}:{}", home.binary().parent().unwrap().display(), std::env::var("PATH").unwrap());
    home.env("PATH", path)
}

/// Answers as a static file server for `examples` does.
async fn example_file(uri: Uri) -> Result<impl IntoResponse, StatusCode> {
    let mut path = root().join(format!("examples{}", uri.path()));
    if path.is_dir() {
        path.push("index.html");
    }
    let content_type = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html",
        Some("css") => "text/css",
        Some("json") => "application/json",
        Some("pdf") => "application/pdf",
        _ => "text/plain",
    };
    let body = std::fs::read(path).map_err(|_| StatusCode::NOT_FOUND)?;
    Ok(([("content-type", content_type)], body))
}

/// Whether the manual shows this output, apart from ports and times. `…` stands for any part of one line.
fn is_shown_as(printed: &str, shown: &str) -> bool {
    let pattern = regex::escape(&normalize(shown)).replace('…', ".*");
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&normalize(printed))
}

#[test]
fn a_transcript_may_leave_out_only_what_it_marks() {
    assert!(is_shown_as("a (b) c at localhost:4021 in 1.5 s\n", "a … at localhost:8000 in 0.2 s\n"));
    assert!(!is_shown_as("$9.99\n", "$8.99\n"));
    assert!(!is_shown_as("done\na warning\n", "done…\n"));
}

/// Each page's commands run in order in a shell, on a new machine. Only one that shows an `error:` may fail, and it must.
#[tokio::test]
async fn every_transcript_is_what_the_program_prints() {
    let site = Site::serve(Router::new().fallback(example_file)).await;
    let server = format!("localhost:{}", site.port());
    let (mut checked, mut faults) = (0, Vec::new());
    for page in Page::all() {
        let home = home_with_examples();
        let folder = home.path("").canonicalize().unwrap();
        for (command, shown) in page.transcript() {
            let script = format!("exec 2>&1; {}", command.replace(SHOWN_SERVER, &server));
            let output = Output::from(home.program("sh").args(["-c", &script]).output().await.unwrap());
            let printed = output.stdout.replace(folder.to_str().unwrap(), SHOWN_FOLDER).replace(&server, SHOWN_SERVER);
            let (code, should_fail) = (output.code, shown.lines().any(|line| line.starts_with("error: ")));
            if !is_shown_as(&printed, &shown) || should_fail != (code != 0) {
                let page = page.path.display();
                faults
                    .push(format!("{page}: {command}\n--- shows\n{shown}--- exits with {code} and prints\n{printed}"));
            }
            checked += 1;
        }
    }
    assert!(faults.is_empty() && checked > 20, "of {checked}:\n{}", faults.join("\n"));
}

#[tokio::test]
async fn the_example_places_its_order() {
    let answer = home_with_examples().run("run examples/checkout.steps").await.ok();
    assert_has(&answer, "Order 1042 goes to Zoë Yamada in Portugal");
}

#[tokio::test]
async fn the_tool_reference_is_what_the_program_says() {
    let written = std::fs::read_to_string(root().join("docs/tools.md")).unwrap();
    let said = Home::new().run("reference").await.ok();
    assert!(written.replace("\r\n", "\n") == said, "docs/tools.md is out of date: run `cargo xtask docs`");
}
