//! `eval`: the caller's own script.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_browser::ActionResult;

use super::look::patience;
use super::optional;
use crate::{Call, Effect, Reply, Result, Shared, Tool};

/// How long a command waits for a script. Over MCP the call's deadline comes first.
const LONGEST_RUN: Duration = Duration::from_secs(600);

/// Run JavaScript in the page; answers with its value as JSON.
///
/// It takes an expression, a function or statements, and awaits a promise. An exception is an error.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Eval {
    /// The script.
    js: String,
    /// Known to the script as el.
    ///
    /// The script then runs in that element's frame.
    target: Option<String>,
}

impl Tool for Eval {
    const NAME: &str = "eval";
    const EFFECT: Effect = Effect::Acts;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];
    const RARE: &[&str] = &["max_chars", "offset", "output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let (target, session) = (optional(&self.target)?, call.session().await?);
        let (tab, mut done) = (session.context.tab().await?, ActionResult::default());
        if let Some(target) = &target {
            done.targets.push(tab.stable_target(target).await?);
        }
        let value = tab.eval(&self.js, target.as_ref(), patience(call, LONGEST_RUN)).await?;
        session.history().record(&self, &done);
        Reply::data(value)
    }
}
