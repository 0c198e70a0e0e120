//! `history`: a session's actions as steps that `run` can replay in a fresh browser.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

/// The session's actions as steps with stable targets, for `run`.
///
/// Refs become roles and names, so the steps work in a fresh browser. Text typed into a password field is left out.
#[derive(Deserialize, JsonSchema)]
pub struct ShowHistory {}

impl Tool for ShowHistory {
    type Output = Reply;

    const NAME: &str = "history";
    const EFFECTS: Effects = Effects::READS.offline();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::OwnOutput];

    async fn run(self, call: &Call) -> Result<Reply> {
        let Some(session) = call.last_session()? else {
            return Err(Error::new("no actions have been taken").next("`navigate` to a page first"));
        };
        let steps = session.history().to_string();
        let Some(output) = call.output()? else { return Ok(Reply::text(steps)) };
        output.write(webrain_redact::global().text(&steps).as_bytes())?;
        Ok(Reply::message(format!("wrote the steps to {}; replay them with `webrain run`", output.path.display())))
    }
}
