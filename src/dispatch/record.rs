//! Adds a call to its session's history, if a replay has need of it.

use serde_json::Value;
use webrain_browser::{ActionResult, StepStart, Tab, Target, types_character};
use webrain_net::without_password;
use webrain_redact::is_secret_name;

use crate::arguments::Arguments;
use crate::arguments::variables::{self, TARGET_ARGUMENTS};
use crate::arguments::words;
use crate::registry::Outcome;
use crate::session::{History, RecordedStep};
use crate::{Call, Result, Spec, named_secrets};

/// The switches for which "off" differs from leaving them out, and so has to be written.
const WRITTEN_WHEN_OFF: [&str; 2] = ["checked", "offline"];
/// The tools to which an empty text is a value. To the others it stands for none.
const TAKING_EMPTY_TEXTS: [&str; 2] = ["expect", "mock"];
/// The tools that can change a page with no input that the browser crate would know of.
const ACTING_WITHOUT_INPUT: [&str; 2] = ["navigate", "eval"];
/// A shorter value in an address is a setting, as in `auth=false`.
const MIN_ADDRESS_SECRET_BYTES: usize = 6;
/// The same under a name that may mean anything, such as `code` or `key`.
const MIN_VAGUE_SECRET_BYTES: usize = 16;

/// A call that is about to run.
pub(super) struct Recording {
    spec: &'static Spec,
    arguments: Arguments,
    /// The name and the value of each secret variable that was filled into them.
    secret_variables: Vec<(String, String)>,
    start: StepStart,
}

impl Recording {
    pub fn start(
        call: &Call,
        spec: &'static Spec,
        arguments: Arguments,
        secret_variables: Vec<(String, String)>,
    ) -> Self {
        Self { spec, arguments, secret_variables, start: StepStart::new(call.tab().ok()) }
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
                self.arguments = Arguments::from_iter([("url".into(), without_password(url).into())]);
                let mut step =
                    RecordedStep { tool: "navigate", tab: tab.as_ref().map(Tab::id), ..RecordedStep::default() };
                let mut history = session.history();
                let written = self.hide_secrets(&mut step, &mut history, false);
                step.text = words::write("navigate", std::slice::from_ref(&written["url"]), &[]);
                return history.push(step, None);
            }
            Ok(Outcome::Looked(_)) | Err(_) if self.had_effect(tab.as_ref()).await => &no_result,
            Ok(Outcome::Looked(_)) | Err(_) => return,
        };

        let (tool, has_failed) = (self.spec.name, outcome.is_err());
        let mut step = RecordedStep { tool, has_failed, tab: tab.as_ref().map(Tab::id), ..RecordedStep::default() };
        let has_typed_password = result.secret || (has_failed && self.targets_password().await);
        self.stabilise_targets(result, &mut step).await;
        if let Some(Value::String(url)) = self.arguments.get_mut("url") {
            *url = without_password(url);
        }
        let change = match &tab {
            Some(tab) => self.start.change(tab, result).await,
            None => None,
        };

        let mut history = session.history();
        let written = self.hide_secrets(&mut step, &mut history, has_typed_password);
        step.text = write(self.spec, written, has_failed);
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

    /// Gives `step` the arguments, with a variable for each secret. Returns the same as a step file has them.
    fn hide_secrets(&mut self, step: &mut RecordedStep, history: &mut History, has_typed_password: bool) -> Arguments {
        let in_address = self.secrets_in_address();
        let given = self.secret_variables.iter().chain(&in_address).filter(|(_, value)| !value.trim().is_empty());
        let mut secrets: Vec<_> =
            given.map(|(name, value)| (history.variable_for(name, value), value.clone())).collect();
        let taken: Vec<_> = (self.take_secret_arguments(has_typed_password).into_iter())
            .map(|(argument, kind, value)| (argument, history.variable_for(kind, &value)))
            .collect();
        secrets.extend(history.distinctive_secrets());
        // One secret may be a part of another.
        secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));

        let mut written =
            rewrite_members(&self.arguments, &|text| variables::put_in(text, &secrets, variables::escape));
        step.arguments = rewrite_members(&self.arguments, &|text| variables::put_in(text, &secrets, str::to_owned));
        let all_written = Value::from(written.clone()).to_string();
        let used = variables::names(&all_written).unwrap_or_default();
        step.secrets.extend(used.into_iter().map(String::from));
        for (argument, variable) in taken {
            written.insert(argument.into(), format!("${{{variable}}}").into());
            step.arguments.insert(argument.into(), written[argument].clone());
            step.secrets.insert(variable);
        }
        written
    }

    /// The name and the value of each secret parameter of the address, unless a variable has filled it.
    fn secrets_in_address(&self) -> Vec<(String, String)> {
        let address = self.arguments.get("url").and_then(Value::as_str).unwrap_or_default();
        // Most steps have no parameters, and so need no patterns to be compiled.
        if !address.contains('=') {
            return Vec::new();
        }
        let is_new_secret = |(name, value): &(&str, &str)| {
            value.len() >= if is_secret_name(name) { MIN_ADDRESS_SECRET_BYTES } else { MIN_VAGUE_SECRET_BYTES }
                && !self.secret_variables.iter().any(|(_, known)| !known.is_empty() && value.contains(known.as_str()))
        };
        let secrets = named_secrets::find(address).into_iter().filter(is_new_secret);
        secrets.map(|(name, value)| (name.replace(|c: char| !c.is_alphanumeric(), "_"), value.to_owned())).collect()
    }

    /// Takes out the arguments that are secrets. Gives the name of each, what kind of secret it is, and its value.
    fn take_secret_arguments(&mut self, has_typed_password: bool) -> Vec<(&'static str, &'static str, String)> {
        let has_character_key = self.arguments.get("key").and_then(Value::as_str).is_some_and(types_character);
        let (arguments, kind): (&[&'static str], _) = match self.spec.name {
            "setcookies" => (&["cookies"], "cookie"),
            _ if !has_typed_password => return Vec::new(),
            "select" => (&["value"], "password"),
            "dialog" => (&["prompt_text"], "password"),
            "press" if has_character_key => (&["text", "key"], "password"),
            _ => (&["text"], "password"),
        };
        let mut taken = Vec::new();
        for &argument in arguments {
            if self.arguments.get(argument).is_some_and(|value| value != "" && !value.is_null())
                && let Some(value) = self.arguments.remove(argument)
            {
                taken.push((argument, kind, value.as_str().map_or_else(|| value.to_string(), String::from)));
            }
        }
        taken
    }
}

/// The same members with each text in their values rewritten.
fn rewrite_members(members: &Arguments, rewrite: &dyn Fn(&str) -> String) -> Arguments {
    members.iter().map(|(name, value)| (name.clone(), rewrite_texts(value, rewrite))).collect()
}

fn rewrite_texts(value: &Value, rewrite: &dyn Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => rewrite(text).into(),
        Value::Array(items) => items.iter().map(|item| rewrite_texts(item, rewrite)).collect(),
        Value::Object(members) => members.iter().map(|(key, it)| (rewrite(key), rewrite_texts(it, rewrite))).collect(),
        other => other.clone(),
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
            match value {
                Value::Bool(false) if !WRITTEN_WHEN_OFF.contains(&param.name.as_str()) => {}
                _ if param.positional && !value.is_boolean() => positional.push(value),
                _ => flags.push((param.flag(), value)),
            }
        }
    }
    if may_fail {
        flags.push(("may-fail".into(), true.into()));
    }
    words::write(&spec.command(), &positional, &flags)
}
