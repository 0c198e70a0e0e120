//! `history`: a session's actions as steps that `run` can replay in a fresh browser.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webrain_browser::ActionResult;

use crate::registry::words::quote;
use crate::tools::run::{HEADER, VERSION};
use crate::{Call, Effect, Reply, Result, Shared, Spec, Tool};

const MOST_STEPS: usize = 2000;
const MOST_BYTES: usize = 2 << 20;
/// The arguments that hold targets, in the order in which an action reports them.
const TARGETS: [&str; 3] = ["target", "from", "to"];

/// The steps of one session, oldest first.
#[derive(Default)]
pub struct History {
    steps: VecDeque<String>,
    bytes: usize,
    dropped: usize,
}

impl History {
    /// Adds a call that has succeeded, with its refs replaced by targets that last.
    pub fn record<T: Tool + Serialize>(&mut self, tool: &T, done: &ActionResult) {
        let Ok(Value::Object(mut arguments)) = serde_json::to_value(tool) else { return };
        let named = TARGETS.into_iter().filter(|name| arguments.get(*name).is_some_and(Value::is_string));
        for (name, lasting) in named.collect::<Vec<_>>().into_iter().zip(&done.targets) {
            arguments[name] = lasting.as_str().into();
        }
        if let Some(Value::String(url)) = arguments.get_mut("url") {
            *url = webrain_net::without_password(url);
        }
        if done.secret {
            arguments["text"] = "PASSWORD".into();
        }
        let spec = Spec::of::<T>();
        let (mut loose, mut flags) = (Vec::new(), Vec::new());
        for param in spec.params() {
            let value = arguments.remove(&param.name).unwrap_or_default();
            for value in value.as_array().cloned().unwrap_or_else(|| vec![value]) {
                let word = value.as_str().map_or_else(|| value.to_string(), quote);
                match value {
                    Value::Null => {}
                    Value::Bool(true) => flags.push(format!("--{}", param.flag())),
                    // Of the switches, only `checked` is on unless told.
                    Value::Bool(false) if param.name != "checked" => {}
                    _ if param.positional => loose.push(word),
                    _ => flags.push(format!("--{}={word}", param.flag())),
                }
            }
        }
        let looks_like_flag = loose.iter().any(|word| word.trim_start_matches('\'').starts_with("--"));
        let words = if looks_like_flag { [flags, vec!["--".into()], loose].concat() } else { [loose, flags].concat() };
        let step = [vec![spec.command()], words].concat().join(" ");
        self.push(if done.secret {
            format!("# a password is not recorded; use login, or complete: {step}")
        } else {
            step
        });
    }

    fn push(&mut self, step: String) {
        self.bytes += step.len();
        self.steps.push_back(step);
        while self.steps.len() > MOST_STEPS || self.bytes > MOST_BYTES {
            self.bytes -= self.steps.pop_front().map_or(0, |step| step.len());
            self.dropped += 1;
        }
    }

    fn text(&self) -> String {
        let dropped = (self.dropped > 0).then(|| format!("# {} earlier steps are no longer kept\n", self.dropped));
        let steps: String = self.steps.iter().flat_map(|step| [step, "\n"]).collect();
        format!("{HEADER} {VERSION}\n{}{steps}", dropped.unwrap_or_default())
    }
}

/// The session's actions as steps with lasting targets, for `run`.
///
/// Refs become roles and names, so the steps work in a fresh browser. Text typed into a password field is left out.
#[derive(Deserialize, JsonSchema)]
pub struct ShowHistory {}

impl Tool for ShowHistory {
    const NAME: &str = "history";
    const EFFECT: Effect = Effect::Reads;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let session = call.running_session().await?;
        let text = session.map(|session| session.history().text());
        let text =
            text.ok_or_else(|| crate::Error::new("no actions have been taken").next("navigate to a page first"))?;
        let text = webrain_redact::global().text(&text);
        let Some(output) = call.output()? else { return Ok(Reply::text(text)) };
        output.write(text.as_bytes())?;
        Ok(Reply::view(format!("wrote the steps to {}; replay them with `webrain run`", output.path.display())))
    }
}
