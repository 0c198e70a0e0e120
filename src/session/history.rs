//! A session's actions, as steps that `run` can replay in a fresh browser, each with what to expect after it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value;
use webrain_browser::{Change, Drift, Expectation, Locator, Recorder, Tab, TabId, View};

use crate::arguments::{Arguments, variables, words};

/// The first line of a step file, before its format version.
pub const STEPS_HEADER: &str = "# webrain steps";
/// The format version of step files.
pub const STEPS_VERSION: u32 = 2;
const MAX_STEPS: usize = 2000;
const MAX_BYTES: usize = 2 << 20;

/// One call of a session.
#[derive(Default)]
pub struct RecordedStep {
    /// As a step file has it.
    pub text: String,
    /// The name of its tool.
    pub tool: &'static str,
    /// Its arguments, with stable targets and `${name}` for each secret.
    pub arguments: Arguments,
    /// The way to the element of each argument that is a target.
    pub locators: HashMap<&'static str, Locator>,
    /// The names of those variables.
    pub secrets: BTreeSet<String>,
    /// Whether it failed, although it had an effect.
    pub has_failed: bool,
    /// The tab that was current after it.
    pub tab: Option<TabId>,
    /// What tells whether a replay had the same outcome.
    pub expectations: Vec<Expectation>,
}

/// The steps of one session, oldest first.
#[derive(Default)]
pub struct History {
    steps: VecDeque<RecordedStep>,
    bytes: usize,
    dropped: usize,
    recorder: Recorder,
    /// The variable that stands for each secret.
    secret_variables: HashMap<String, String>,
}

impl History {
    /// The steps that are kept.
    pub fn steps(&self) -> impl Iterator<Item = &RecordedStep> {
        self.steps.iter()
    }

    /// How many earlier steps are no longer kept.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The last `count` steps, the latest first.
    pub fn latest(&self, count: usize) -> Vec<String> {
        self.steps.iter().rev().take(count).map(|step| step.text.clone()).collect()
    }

    /// The secrets that the steps were given.
    pub fn secrets(&self) -> impl Iterator<Item = &String> {
        self.secret_variables.keys()
    }

    /// The variable that stands for a secret: `kind`, with a number from the second such secret on.
    pub fn variable_for(&mut self, kind: &str, secret: &str) -> String {
        let is_free = |name: &String| !self.secret_variables.values().any(|taken| taken == name);
        let numbered = (2..=self.secret_variables.len() + 1).map(|number| format!("{kind}{number}"));
        let name = std::iter::once(kind.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        self.recorder.note_secret(secret);
        self.secret_variables.entry(secret.into()).or_insert(name).clone()
    }

    /// The variable and the value of each secret that cannot be in a step by chance, as an ordinary word could.
    pub fn distinctive_secrets(&self) -> impl Iterator<Item = (String, String)> {
        let distinctive =
            self.secret_variables.iter().filter(|(secret, _)| self.recorder.has_distinctive_secret(secret));
        distinctive.map(|(secret, name)| (name.clone(), secret.clone()))
    }

    /// Adds a step, and what it changed if that is known. Past the limits, the oldest ones are dropped.
    pub fn push(&mut self, mut step: RecordedStep, change: Option<Change>) {
        for typed in ["text", "value", "prompt_text"].iter().filter_map(|name| step.arguments.get(*name)?.as_str()) {
            self.recorder.note_typed(typed);
        }
        match change {
            Some(change) => {
                if let Some(before) = change.before() {
                    self.catch_up(change.tab(), before);
                }
                let (expectations, motion) = self.recorder.record(change);
                motion.into_iter().for_each(|motion| self.revise(motion));
                step.expectations = expectations;
                // `check` reads its own result back.
                let own = step.locators.get("target").filter(|_| step.tool == "check");
                step.expectations.retain(|it| own.is_none() || it.target.as_ref().map(|it| &it.locator) != own);
            }
            None => self.recorder.forget_page(),
        }
        self.bytes += step.text.len();
        self.steps.push_back(step);
        while self.steps.len() > MAX_STEPS || self.bytes > MAX_BYTES {
            self.bytes -= self.steps.pop_front().map_or(0, |step| step.text.len());
            self.dropped += 1;
        }
    }

    /// Revises the expectations by what the page has done since the last step.
    pub fn catch_up(&mut self, tab: &Tab, view: &Arc<View>) {
        if let Some(drift) = self.recorder.drift_until(tab, view) {
            self.revise(drift);
        }
    }

    /// Late work belongs to the last step. What moves by itself cannot be expected after any.
    fn revise(&mut self, drift: Drift) {
        let revised = if drift.late_outcome.is_some() { 1 } else { self.steps.len() };
        for step in self.steps.iter_mut().rev().take(revised) {
            step.expectations.retain(|expectation| !drift.undoes(expectation));
        }
        if let (Some(last), Some(late_outcome)) = (self.steps.back_mut(), drift.late_outcome) {
            last.expectations.extend(late_outcome);
        }
    }

    /// The text of a step file.
    pub fn as_steps(&self, with_expectations: bool) -> String {
        let mut file = format!("{STEPS_HEADER} {STEPS_VERSION}\n");
        if self.dropped > 0 {
            let _ = writeln!(file, "# {} earlier steps are no longer kept", self.dropped);
        }
        for step in &self.steps {
            for name in &step.secrets {
                let _ =
                    writeln!(file, "# a password or other secret is not recorded: give --var {name}=..., or use login");
            }
            let _ = writeln!(file, "{}", step.text);
            for expectation in step.expectations.iter().filter(|_| with_expectations) {
                let _ = writeln!(file, "{}", expect_step(expectation));
            }
        }
        file
    }
}

fn expect_step(Expectation { target, checks, .. }: &Expectation) -> String {
    let target = Vec::from_iter(target.as_ref().map(|target| Value::from(variables::escape(&target.spelling))));
    let mut flags = Vec::new();
    for (name, value) in serde_json::json!(checks).as_object().into_iter().flatten() {
        match value {
            Value::String(text) => flags.push((name.clone(), Value::from(variables::escape(text)))),
            Value::Bool(false) if name == "absent" => {}
            Value::Null => {}
            other => flags.push((name.clone(), other.clone())),
        }
    }
    words::write("expect", &target, &flags)
}
