//! `watch`: the address of a page that shows the session live.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Access, Call, Effects, Reply, Result, Shared, Tool};

/// The address of a page on which the user can watch the session live, take over with mouse and keys, and hand back.
///
/// Give the address to the user: no tool can open it. While they have control, calls on the session wait.
#[derive(Deserialize, JsonSchema)]
pub struct Watch {}

#[derive(Serialize)]
struct Watched<'a> {
    url: &'a str,
    user_has_control: bool,
}

impl Tool for Watch {
    type Output = Reply;

    const NAME: &str = "watch";
    const EFFECTS: Effects = Effects::CHANGES.offline();
    const SHARED: &[Shared] = &[Shared::Session];

    async fn run(self, call: &Call) -> Result<Reply> {
        let watch = call.session().await?.watch(call.settings())?;
        let watched = Watched { url: &watch.url, user_has_control: watch.live.user_has_control() };
        let note = "the user can open that to watch this session and take over; it ends with the session";
        Reply::message(&watch.url).with_note(note).with_typed(watched)
    }

    fn access(&self) -> Access {
        Access::Background
    }
}
