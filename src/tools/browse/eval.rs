//! `eval`: the caller's own script.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::ActionResult;

use crate::arguments::optional_target;
use crate::registry::{Outcome, Recorded};
use crate::{Call, Effects, Reply, Result, Shared, Tool};

/// How long a command waits for a script. Over MCP the call's deadline comes first.
const MAX_RUN_TIME: Duration = Duration::from_secs(600);

/// Run JavaScript in the page; answers with its value as JSON.
///
/// It takes an expression, a function or statements, and awaits a promise. An exception is an error.
#[derive(Deserialize, JsonSchema)]
pub struct Eval {
    /// The script.
    js: String,
    /// Known to the script as el.
    ///
    /// The script then runs in that element's frame.
    target: Option<String>,
}

impl Tool for Eval {
    type Output = Recorded;

    const NAME: &str = "eval";
    const EFFECTS: Effects = Effects::ACTS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const RARE: &[&str] = &["max_chars", "offset", "output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let target = optional_target(&self.target)?;
        let tab = call.session().await?.context.tab().await?;
        let mut result = ActionResult::default();
        if let Some(target) = &target {
            result.targets.push(tab.stable_target(target).await?);
        }
        let value = tab.eval(&self.js, target.as_ref(), call.time_limit(MAX_RUN_TIME)).await?;
        Ok(Recorded(Outcome::Replied(result, Reply::from(value))))
    }
}
