//! `history`: a session's actions as a test that runs in a fresh browser.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::session::Session;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool, playwright};

/// How long the page is watched for motion of its own, which must not be expected of a replay.
const MOTION_WATCH: Duration = Duration::from_millis(300);

/// The session's actions as a test: steps for `run`, each followed by `expect` lines for what it changed.
///
/// Refs become roles and names, so the steps work in a fresh browser. Times and generated ids are left out, and a
/// password becomes the variable `${password}`. An `output` named `NAME.spec.ts` is written as a Playwright test.
#[derive(Deserialize, JsonSchema)]
pub struct ShowHistory {
    /// Write no `expect` lines but your own, for data that changes.
    #[serde(default)]
    no_expect: bool,
}

impl Tool for ShowHistory {
    type Output = Reply;

    const NAME: &str = "history";
    const EFFECTS: Effects = Effects::READS.offline();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let Some(session) = call.last_session()? else {
            return Err(Error::new("no actions have been taken").next("`navigate` to a page first"));
        };
        let with_expectations = !self.no_expect;
        if with_expectations {
            catch_up(&session).await;
        }
        let history = session.history();
        let Some(output) = call.output()? else { return Ok(Reply::text(history.as_steps(with_expectations))) };
        let path = output.path.display();
        let (text, reply) = match playwright::test_name(&output.path) {
            Some(name) => {
                let test = playwright::write(name, &history, with_expectations);
                let message = format!("wrote a Playwright test to {path}; run it with npx playwright test");
                (test.source, Reply::message(message).with_warnings(test.warnings))
            }
            None => {
                let message = format!(
                    "wrote the steps to {path}; check them with `webrain test`, or replay them with `webrain run`"
                );
                (history.as_steps(with_expectations), Reply::message(message))
            }
        };
        output.write(webrain_redact::global().text(&text).as_bytes())?;
        Ok(reply)
    }
}

/// Lets the history see what the page has done since the last step, if it can still be read.
async fn catch_up(session: &Session) {
    let Some(tab) = session.context.current() else { return };
    tab.wait_for_change(MOTION_WATCH).await;
    if let Ok(view) = tab.view().await {
        session.history().catch_up(&tab, &view);
    }
}
