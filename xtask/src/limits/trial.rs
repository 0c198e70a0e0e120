//! A trial runs the real program in a folder of its own, and checks its answers. A failed check does not end it.

use std::fmt::{self, Display};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::Value;
use tokio::io::AsyncWriteExt;
use webrain_testkit::{Client, Home, Server};

use super::site::Site;
use super::watch::Watch;
use crate::blocking::block_on;

/// How long a refusal may take, unless its check says otherwise.
const REFUSAL_SECONDS: f64 = 3.0;

/// Stretches every cap on time, for a slow or busy machine.
fn slowdown() -> f64 {
    std::env::var("LIMITS_SLOWER").map_or(1.0, |factor| factor.parse().expect("LIMITS_SLOWER is a number"))
}

/// A row of docs/limits.md, the function that tries it, and the caps that it runs under.
pub struct Limit {
    /// The row's first cell.
    pub row: &'static str,
    trial: fn(&Trial),
    pub max_seconds: u32,
    max_mb: u64,
    /// It uses little CPU, so many of its kind run at once.
    pub mostly_waits: bool,
}

pub const fn limit(row: &'static str, trial: fn(&Trial)) -> Limit {
    Limit { row, trial, max_seconds: 30, max_mb: 100, mostly_waits: false }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    Partial,
    NotTried,
    Failed,
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Partial => "in part",
            Self::NotTried => "not tried",
            Self::Failed => "FAILED",
        }
    }
}

impl Limit {
    pub const fn seconds(self, max_seconds: u32) -> Self {
        Self { max_seconds, ..self }
    }

    pub const fn mb(self, max_mb: u64) -> Self {
        Self { max_mb, ..self }
    }

    pub const fn waits(self) -> Self {
        Self { mostly_waits: true, ..self }
    }

    /// Runs the trial, and prints how it went.
    pub fn run(&self, webrain: &Path) -> Verdict {
        let started = Instant::now();
        let home = Home::with_binary(webrain).env("WEBRAIN_VISION_MODEL", "none").env("NO_PROXY", "*");
        let trial = Trial {
            site: Site::start(),
            watch: Watch::new(webrain, f64::from(self.max_seconds) * slowdown(), self.max_mb),
            home: Mutex::new(home),
            faults: Mutex::default(),
            untried: Mutex::default(),
            has_checked: AtomicBool::new(false),
        };
        let ended = trial.watch.during(|| catch_unwind(AssertUnwindSafe(|| (self.trial)(&trial))));
        let mut faults = trial.faults.into_inner().unwrap();
        let untried = trial.untried.into_inner().unwrap();
        let has_checked = trial.has_checked.into_inner();
        if let Some(breach) = trial.watch.breach() {
            // Once its processes are killed, every later check fails too.
            faults.truncate(1);
            faults.insert(0, breach);
        } else if ended.is_err() {
            faults.push("the trial panicked".into());
        } else if !has_checked && untried.is_empty() {
            faults.push("the trial checks nothing".into());
        }
        let verdict = match (faults.is_empty(), has_checked, untried.is_empty()) {
            (false, _, _) => Verdict::Failed,
            (true, false, _) => Verdict::NotTried,
            (true, true, false) => Verdict::Partial,
            (true, true, true) => Verdict::Passed,
        };
        let time = format!("{:5.1} s of {:<4}", started.elapsed().as_secs_f64(), self.max_seconds);
        let memory = format!("{:4} MB of {:<5}", trial.watch.peak_mb(), self.max_mb);
        let heading = format!("{:9} {time}{memory}{}", verdict.label(), self.row);
        println!("{}", [vec![heading], faults, untried].concat().join("\n          "));
        verdict
    }
}

/// What a trial works with.
pub struct Trial {
    pub site: Site,
    pub watch: Watch,
    home: Mutex<Home>,
    faults: Mutex<Vec<String>>,
    untried: Mutex<Vec<String>>,
    has_checked: AtomicBool,
}

impl Trial {
    #[track_caller]
    pub fn check(&self, holds: bool, fault: impl Display) -> bool {
        self.has_checked.store(true, Ordering::Relaxed);
        if !holds {
            self.faults.lock().unwrap().push(format!("{}: {fault}", Location::caller()));
        }
        holds
    }

    #[track_caller]
    pub fn equal<T: PartialEq + fmt::Debug>(&self, found: T, expected: T) {
        self.check(found == expected, format_args!("{found:?} is not {expected:?}"));
    }

    pub fn not_tried(&self, what: &str, why: &str) {
        self.untried.lock().unwrap().push(format!("not tried: {what}, since {why}"));
    }

    pub fn home(&self) -> Home {
        self.home.lock().unwrap().clone()
    }

    /// Sets an environment variable for the processes that start from now on.
    pub fn env(&self, name: &str, value: &str) {
        let home = self.home().env(name, value);
        *self.home.lock().unwrap() = home;
    }

    /// Writes a file in the working folder, and gives its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.home().write(name, content).display().to_string()
    }

    /// The same, with a hole after `start` that makes it `size` bytes long.
    pub fn sparse_file(&self, name: &str, start: impl AsRef<[u8]>, size: usize) -> String {
        let path = self.file(name, start);
        std::fs::File::options().write(true).open(&path).unwrap().set_len(size as u64).unwrap();
        path
    }

    /// The files in a folder whose names end in `ending`, sorted.
    pub fn saved(&self, folder: &str, ending: &str) -> Vec<PathBuf> {
        let entries = self.home().path(folder).read_dir().into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.to_string_lossy().ends_with(ending));
        paths.sort();
        paths
    }

    /// Runs a command to its end.
    #[track_caller]
    pub fn run(&self, line: impl AsRef<str>) -> Answer<'_> {
        self.run_with_input(line, "")
    }

    #[track_caller]
    pub fn run_with_input(&self, line: impl AsRef<str>, input: &str) -> Answer<'_> {
        let mut command = self.home().command(line.as_ref());
        let started = Instant::now();
        let output = block_on(async {
            let mut child = command.spawn().unwrap();
            self.watch.add(child.id().unwrap());
            // The command may end without reading.
            let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
            child.wait_with_output().await.unwrap()
        });
        let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
        let mut answer = self.answer(started, if output.status.success() { Ok(text) } else { Err(text) });
        answer.data = String::from_utf8_lossy(&output.stdout).into_owned();
        if !matches!(output.status.code(), Some(0..=2)) {
            self.check(false, format_args!("the command ended with {}: {answer}", output.status));
        }
        answer
    }

    pub fn answer(&self, started: Instant, result: Result<String, String>) -> Answer<'_> {
        let (ok, seconds) = (result.is_ok(), started.elapsed().as_secs_f64());
        let (Ok(text) | Err(text)) = result;
        Answer { trial: self, ok, text, data: String::new(), images: Vec::new(), seconds }
    }

    /// Starts `webrain mcp` with `flags`.
    pub fn mcp(&self, flags: &str) -> Mcp<'_, Server> {
        let server = block_on(self.home().mcp(flags));
        self.watch.add(server.pid());
        Mcp { trial: self, client: server }
    }

    /// A client whose browser shows `html`.
    #[track_caller]
    pub fn page(&self, html: &str) -> Mcp<'_, Server> {
        let client = self.mcp("");
        let opened = client.step(format!("navigate {}", self.site.page("/", html)));
        assert!(opened.ok, "the page did not open: {opened}");
        client
    }

    /// Runs parts that mostly wait side by side.
    pub fn together(&self, parts: &[&(dyn Fn() + Sync)]) {
        std::thread::scope(|threads| {
            for part in parts {
                threads.spawn(part);
            }
        });
    }
}

/// A trial's MCP client, on either transport.
pub struct Mcp<'a, C> {
    pub trial: &'a Trial,
    pub client: C,
}

impl<'a, C: std::ops::Deref<Target = Client>> Mcp<'a, C> {
    pub fn call(&self, tool: &str, arguments: Value) -> Answer<'a> {
        let started = Instant::now();
        let reply = match block_on(async { self.client.send_call(tool, arguments).await.try_answer().await }) {
            Ok(reply) => reply,
            Err(error) => return self.trial.answer(started, Err(error)),
        };
        let mut answer = self.trial.answer(started, reply.to_result());
        answer.data = reply.json_text().unwrap_or_default().to_owned();
        answer.images = reply.images();
        answer
    }

    pub fn step(&self, step: impl AsRef<str>) -> Answer<'a> {
        let (tool, arguments) = self.client.parse_step(step.as_ref());
        self.call(&tool, arguments)
    }

    pub fn eval(&self, js: impl AsRef<str>) -> Answer<'a> {
        self.call("eval", serde_json::json!({"js": js.as_ref()}))
    }

    /// Runs a step and, if it goes on as a job, waits for that.
    pub fn step_to_end(&self, step: &str) -> Answer<'a> {
        let mut answer = self.step(step);
        while answer.text.contains(r#""state":"running""#) {
            answer = self.step("job results --wait-ms 30000");
        }
        answer
    }
}

/// What a command printed, or a tool answered.
pub struct Answer<'a> {
    trial: &'a Trial,
    pub ok: bool,
    pub text: String,
    /// The part of the text that may be JSON.
    data: String,
    pub images: Vec<Vec<u8>>,
    seconds: f64,
}

impl Answer<'_> {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.data).unwrap_or_else(|_| panic!("not JSON: {self}"))
    }

    pub fn chars(&self) -> usize {
        self.text.chars().count()
    }

    pub fn count(&self, part: &str) -> usize {
        self.text.matches(part).count()
    }

    /// Numbers match with or without their commas.
    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        let found = self.text.contains(part) || self.text.replace(',', "").contains(&part.replace(',', ""));
        self.trial.check(found, format_args!("\"{part:.80}\" is not in: {self}"));
        self
    }

    #[track_caller]
    pub fn lacks(self, part: &str) -> Self {
        self.trial.check(!self.text.contains(part), format_args!("\"{part:.80}\" is in: {self}"));
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.works("")
    }

    /// It succeeded, and says `part`.
    #[track_caller]
    pub fn works(self, part: &str) -> Self {
        if self.trial.check(self.ok, format_args!("refused: {self}")) { self.says(part) } else { self }
    }

    /// It failed, and says `part`.
    #[track_caller]
    pub fn fails(self, part: &str) -> Self {
        if self.trial.check(!self.ok, format_args!("not refused: {self}")) { self.says(part) } else { self }
    }

    /// It failed at once, and says `part`.
    #[track_caller]
    pub fn refused(self, part: &str) -> Self {
        self.fails(part).within(REFUSAL_SECONDS)
    }

    #[track_caller]
    pub fn within(self, max_seconds: impl Into<f64>) -> Self {
        self.took(0, max_seconds)
    }

    /// The minimum is the product's own wait, so a slow machine stretches only what comes on top of it.
    #[track_caller]
    pub fn took(self, min_seconds: impl Into<f64>, max_seconds: impl Into<f64>) -> Self {
        let (min, max) = (min_seconds.into(), max_seconds.into());
        let allowed = min..=min + (max - min) * slowdown();
        self.trial.check(allowed.contains(&self.seconds), format_args!("not in {min} to {max} s: {self}"));
        self
    }
}

impl Display for Answer<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, outcome) = (&self.text, if self.ok { "ok" } else { "error" });
        write!(out, "{outcome} after {:.1} s: ", self.seconds)?;
        if text.len() < 500 {
            return write!(out, "{text:?}");
        }
        write!(
            out,
            "{:?} … {:?}",
            &text[..text.floor_char_boundary(300)],
            &text[text.floor_char_boundary(text.len() - 200)..]
        )
    }
}
