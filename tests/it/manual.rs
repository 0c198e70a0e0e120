//! The manual agrees with the program: its commands and steps parse, its links lead somewhere, and its example runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use webrain::arguments::words;
use webrain::call::Dispatch;
use webrain::settings::Settings;
use webrain::tools::{CATALOG, DISPATCHER};
use webrain::{App, Call, Caller, Frontend};

use crate::support::{Home, assert_has};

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
        let files = ["", "docs", "skills/webrain"].iter().flat_map(|folder| root().join(folder).read_dir().unwrap());
        let paths = files.map(|file| file.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|end| end == "md")).map(Self::read).collect()
    }

    fn lines_in(&self, languages: &[&str]) -> Vec<&str> {
        let blocks = self.blocks.iter().filter(|(language, _)| languages.contains(&language.as_str()));
        blocks.flat_map(|(_, code)| code.lines()).collect()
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

#[tokio::test]
async fn the_example_places_its_order() {
    let home = Home::new();
    for name in ["examples/checkout.steps", "examples/checkout.html"] {
        home.write(name, std::fs::read(root().join(name)).unwrap());
    }
    assert_has(&home.run("run examples/checkout.steps").await.ok(), "Order 1042 goes to Zoë Yamada in Portugal");
}

#[tokio::test]
async fn the_tool_reference_is_what_the_program_says() {
    let written = std::fs::read_to_string(root().join("docs/tools.md")).unwrap();
    let said = Home::new().run("reference").await.ok();
    assert!(written.replace("\r\n", "\n") == said, "docs/tools.md is out of date: run `cargo xtask docs`");
}
