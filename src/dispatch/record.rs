//! Writes a call as a step of its session's history.

use serde_json::Value;
use webrain_browser::ActionResult;
use webrain_net::without_password;

use crate::Spec;
use crate::arguments::Arguments;
use crate::arguments::words::quote;
use crate::registry::Outcome;

/// The arguments that hold targets, in the order in which an action reports them.
const TARGET_ARGUMENTS: [&str; 3] = ["target", "from", "to"];
/// The switches for which "off" differs from leaving them out, and so has to be written.
const WRITTEN_WHEN_OFF: [&str; 2] = ["checked", "offline"];

/// The step that repeats a call, unless a replay has no need of it.
pub(super) fn step(spec: &Spec, arguments: Arguments, outcome: &Outcome) -> Option<String> {
    match outcome {
        Outcome::Looked(_) => None,
        Outcome::Replied(_, reply) if reply.failure().is_some() => None,
        Outcome::Visited(url, _) => Some(format!("navigate {}", quote(&without_password(url)))),
        Outcome::Acted(result) | Outcome::Loaded(result) | Outcome::Replied(result, _) => {
            Some(action_step(spec, arguments, result))
        }
    }
}

/// Refs become targets that hold in a fresh browser, and passwords are left out.
fn action_step(spec: &Spec, mut arguments: Arguments, result: &ActionResult) -> String {
    let mut stable_targets = result.targets.iter();
    for name in TARGET_ARGUMENTS {
        if let Some(Value::String(target)) = arguments.get_mut(name)
            && !target.trim().is_empty()
            && let Some(stable) = stable_targets.next()
        {
            target.clone_from(stable);
        }
    }
    if let Some(Value::String(url)) = arguments.get_mut("url") {
        *url = without_password(url);
    }
    if result.secret {
        arguments.insert("text".into(), "PASSWORD".into());
        return format!("# a password is not recorded; use login, or complete: {}", write(spec, arguments));
    }
    write(spec, arguments)
}

/// The tool's own arguments in the syntax of a step. The shared ones belong to the caller, not to the action.
fn write(spec: &Spec, mut arguments: Arguments) -> String {
    let mut positional = Vec::new();
    let mut flags = Vec::new();
    for param in spec.params().into_iter().filter(|param| !param.shared) {
        let values = match arguments.remove(&param.name) {
            Some(Value::Array(values)) => values,
            Some(value) if param.required || value != "" => vec![value],
            _ => continue,
        };
        for value in values {
            let word = value.as_str().map_or_else(|| value.to_string(), quote);
            match value {
                Value::Bool(true) => flags.push(format!("--{}", param.flag())),
                Value::Bool(false) if !WRITTEN_WHEN_OFF.contains(&param.name.as_str()) => {}
                _ if param.positional => positional.push(word),
                _ => flags.push(format!("--{}={word}", param.flag())),
            }
        }
    }
    let looks_like_flag = positional.iter().any(|word| word.trim_start_matches('\'').starts_with("--"));
    let words = if looks_like_flag {
        [vec![spec.command()], flags, vec!["--".into()], positional].concat()
    } else {
        [vec![spec.command()], positional, flags].concat()
    };
    words.join(" ")
}
