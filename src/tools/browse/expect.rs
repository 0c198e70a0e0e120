//! `expect`: an assertion about the page.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::Checks;

use crate::arguments::{given, optional_target};
use crate::registry::{Outcome, Recorded};
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const DEFAULT_TIMEOUT_MS: u64 = 5_000;
const MAX_TIMEOUT_MS: u64 = 600_000;

/// Check the page, retrying until a timeout. A miss fails, and shows what was wanted and what was got.
///
/// All that is given must hold at once; a target alone must be visible. Only visible elements match, and a check of
/// text, value or state needs exactly one unless `count` says how many. In texts, letter case counts and spacing does not.
#[derive(Deserialize, JsonSchema)]
pub struct Expect {
    /// As for click, or a role such as row or alert. Without one, `contains` is about the whole page.
    target: Option<String>,
    /// Its whole text.
    text: Option<String>,
    /// Whole words and numbers in its text: 5 is not in 15.
    contains: Option<String>,
    /// What a field holds.
    value: Option<String>,
    /// The state of a checkbox, radio button or switch.
    checked: Option<bool>,
    /// Of a control: pressed, unpressed, expanded, collapsed, disabled or enabled.
    state: Option<String>,
    /// How many match.
    count: Option<usize>,
    /// None matches, once the page has finished its work.
    #[serde(default)]
    absent: bool,
    /// Part of the address, in which `*` stands for anything. With a final `$` the path ends there.
    url: Option<String>,
    /// Default 5000.
    timeout_ms: Option<u64>,
}

impl Expect {
    fn checks(&self) -> Checks {
        let Self { text, contains, value, checked, count, absent, url, .. } = self;
        let (text, contains, value, url) = (text.clone(), contains.clone(), value.clone(), url.clone());
        Checks {
            text,
            contains,
            value,
            checked: *checked,
            state: self.state.clone(),
            count: *count,
            absent: *absent,
            url,
        }
    }
}

impl Tool for Expect {
    type Output = Recorded;

    const NAME: &str = "expect";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["target"];

    fn check(&self) -> Result<()> {
        self.checks().fault(given(&self.target).is_some()).map_or(Ok(()), |fault| Err(Error::usage(fault)))
    }

    async fn run(self, call: &Call) -> Result<Recorded> {
        let asked = Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS).min(MAX_TIMEOUT_MS));
        let target = optional_target(&self.target)?;
        let result = call.tab()?.expect(target.as_ref(), &self.checks(), call.time_limit(asked)).await?;
        let reply = Reply::message(result.summary.clone());
        Ok(Recorded(Outcome::Replied(result, reply)))
    }
}
