//! Adds a call to its session's history, if a replay has need of it.

use serde_json::Value;
use webrain_browser::{ActionResult, StepStart, Tab, Target};
use webrain_net::without_password;

use crate::arguments::Arguments;
use crate::arguments::variables::{self, TARGET_ARGUMENTS};
use crate::arguments::words::quote;
use crate::registry::Outcome;
use crate::session::RecordedStep;
use crate::{Call, Result, Spec};

/// The switches for which "off" differs from leaving them out, and so has to be written.
const WRITTEN_WHEN_OFF: [&str; 2] = ["checked", "offline"];
/// The tools to which an empty text is a value. To the others it stands for none.
const TAKING_EMPTY_TEXTS: [&str; 2] = ["expect", "mock"];
/// The tools that can change a page with no input that the browser crate would know of.
const ACTING_WITHOUT_INPUT: [&str; 2] = ["navigate", "eval"];

/// A call that is about to run.
pub(super) struct Recording {
    spec: &'static Spec,
    arguments: Arguments,
    start: StepStart,
}

impl Recording {
    pub fn start(call: &Call, spec: &'static Spec, arguments: Arguments) -> Self {
        Self { spec, arguments, start: StepStart::new(call.tab().ok()) }
    }

    /// Records the call. One that failed or only meant to look is recorded too if it has changed the page.
    pub async fn finish(mut self, call: &Call, outcome: &Result<Outcome>) {
        let Ok(Some(session)) = call.last_session() else { return };
        let tab = session.context.current();
        let no_result = ActionResult::default();
        let result = match outcome {
            Ok(Outcome::Replied(_, reply)) if reply.failure().is_some() => return,
            Ok(Outcome::Acted(result) | Outcome::Loaded(result) | Outcome::Replied(result, _)) => result,
            Ok(Outcome::Visited(url, _)) => {
                let url = without_password(url);
                let text = format!("navigate {}", quote(&variables::escape(&url)));
                let arguments = Arguments::from_iter([("url".into(), url.into())]);
                let tab = tab.as_ref().map(Tab::id);
                let step = RecordedStep { text, tool: "navigate", arguments, tab, ..RecordedStep::default() };
                return session.history().push(step, None);
            }
            Ok(Outcome::Looked(_)) | Err(_) if self.had_effect(tab.as_ref()).await => &no_result,
            Ok(Outcome::Looked(_)) | Err(_) => return,
        };

        let (tool, has_failed) = (self.spec.name, outcome.is_err());
        let mut step = RecordedStep { tool, has_failed, tab: tab.as_ref().map(Tab::id), ..RecordedStep::default() };
        let secret = self.take_secret(result.secret || (has_failed && self.targets_password().await));
        self.stabilise_targets(result, &mut step).await;
        if let Some(Value::String(url)) = self.arguments.get_mut("url") {
            *url = without_password(url);
        }
        let change = match &tab {
            Some(tab) => self.start.change(tab, result).await,
            None => None,
        };

        let mut history = session.history();
        let mut written = self.arguments.clone();
        written.values_mut().for_each(escape_variables);
        if let Some((argument, kind, value)) = secret {
            let variable = step.secret.insert(history.variable_for(kind, &value));
            written.insert(argument.into(), format!("${{{variable}}}").into());
        }
        step.text = write(self.spec, written, has_failed);
        step.arguments = self.arguments;
        history.push(step, change);
    }

    async fn had_effect(&self, tab: Option<&Tab>) -> bool {
        match tab {
            Some(tab) if self.start.has_sent_input() || ACTING_WITHOUT_INPUT.contains(&self.spec.name) => {
                self.start.has_page_changed(tab).await
            }
            _ => false,
        }
    }

    /// Refs become targets that hold in a fresh browser. An action reports its targets in the order of the arguments.
    async fn stabilise_targets(&mut self, result: &ActionResult, step: &mut RecordedStep) {
        let mut reported = result.targets.iter();
        for name in TARGET_ARGUMENTS {
            let Some(Value::String(spelling)) = self.arguments.get_mut(name) else { continue };
            let Ok(target) = spelling.parse::<Target>() else { continue };
            let stable = match reported.next() {
                Some(stable) => stable.clone(),
                None => self.start.stable_target(&target).await,
            };
            *spelling = stable.spelling;
            step.locators.insert(name, stable.locator);
        }
    }

    /// A step that has failed does not say what it typed into.
    async fn targets_password(&self) -> bool {
        match self.arguments.get("target").and_then(Value::as_str).map(str::parse) {
            Some(Ok(target)) => self.start.is_password_field(&target).await,
            _ => false,
        }
    }

    /// Takes out the argument that is a secret. Gives its name, what kind of secret it is, and its value.
    fn take_secret(&mut self, has_typed_password: bool) -> Option<(&'static str, &'static str, String)> {
        let (argument, kind) = if self.spec.name == "setcookies" {
            ("cookies", "cookie")
        } else if has_typed_password {
            (if self.spec.name == "select" { "value" } else { "text" }, "password")
        } else {
            return None;
        };
        self.arguments.get(argument).filter(|value| *value != "")?;
        let value = self.arguments.remove(argument)?;
        Some((argument, kind, value.as_str().map_or_else(|| value.to_string(), String::from)))
    }
}

fn escape_variables(value: &mut Value) {
    match value {
        Value::String(text) => *text = variables::escape(text),
        Value::Array(items) => items.iter_mut().for_each(escape_variables),
        _ => {}
    }
}

/// The tool's own arguments in the syntax of a step. The shared ones belong to the caller, not to the action.
fn write(spec: &Spec, mut arguments: Arguments, may_fail: bool) -> String {
    let mut positional = Vec::new();
    let mut flags = Vec::new();
    for param in spec.params().into_iter().filter(|param| !param.shared) {
        let keeps_empty = param.required || (!param.positional && TAKING_EMPTY_TEXTS.contains(&spec.name));
        let values = match arguments.remove(&param.name) {
            Some(Value::Array(values)) => values,
            Some(value) if keeps_empty || value != "" => vec![value],
            _ => continue,
        };
        for value in values {
            let word = value.as_str().map_or_else(|| quote(&variables::escape(&value.to_string())), quote);
            match value {
                Value::Bool(true) => flags.push(format!("--{}", param.flag())),
                Value::Bool(false) if !WRITTEN_WHEN_OFF.contains(&param.name.as_str()) => {}
                _ if param.positional => positional.push(word),
                _ => flags.push(format!("--{}={word}", param.flag())),
            }
        }
    }
    if may_fail {
        flags.push("--may-fail".into());
    }
    let looks_like_flag = positional.iter().any(|word| word.trim_start_matches('\'').starts_with("--"));
    let words = if looks_like_flag {
        [vec![spec.command()], flags, vec!["--".into()], positional].concat()
    } else {
        [vec![spec.command()], positional, flags].concat()
    };
    words.join(" ")
}
