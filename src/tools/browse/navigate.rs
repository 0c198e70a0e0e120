//! `navigate` and `nav`: loading pages.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::{ActionResult, Blocking, Condition, History, Visit};

use super::look::Format;
use crate::arguments::optional_target;
use crate::documents::opened_pdf;
use crate::registry::{Action, Outcome};
use crate::rendering::{ViewData, challenge_in, wait_out};
use crate::{Call, Effects, Result, Shared, Tool};

const SELECTOR_TIMEOUT: Duration = Duration::from_secs(15);

/// Open a page; answers with its view, in which [e5] is a ref to act on.
///
/// The first line gives the final address, the title, the HTTP status and `challenge`: null, or the kind of challenge or
/// block that stands in place of the content.
#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    /// An address or a local file.
    url: String,
    /// Default text.
    ///
    /// `json` gives `{url, status, title, text, elements, links, challenge}`.
    format: Option<Format>,
    /// A target to wait for.
    wait_selector: Option<String>,
    /// Load no images, media or fonts.
    #[serde(default)]
    disable_resources: bool,
    /// Load nothing from well-known advertising and analytics hosts.
    #[serde(default)]
    block_trackers: bool,
}

impl Tool for Navigate {
    type Output = Action;

    const NAME: &str = "navigate";
    const EFFECTS: Effects = Effects::CHANGES;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;
    const RARE: &[&str] = &["disable_resources", "block_trackers"];

    async fn run(self, call: &Call) -> Result<Action> {
        let blocking =
            Blocking { resources: self.disable_resources, trackers: self.block_trackers, ..Blocking::default() };
        let visit = Visit { blocking, ..call.caller().visit(&self.url)? };
        let awaited = optional_target(&self.wait_selector)?;
        let as_json = self.format == Some(Format::Json);
        let tab = call.session().await?.context.tab().await?;
        let began = Instant::now();
        let mut result = tab.navigate(&visit).await?;
        if awaited.is_some() && result.view.is_some() {
            result.view =
                tab.wait(&Condition { target: awaited, ..Condition::default() }, SELECTOR_TIMEOUT).await?.view;
        }
        if let Some(pdf) = opened_pdf(call, &tab, &visit.url, began, &result, as_json).await? {
            return Ok(Action(Outcome::Replied(result, pdf)));
        }
        // A summary says what happened in place of a page, such as a download.
        if result.view.is_none() || !result.summary.is_empty() {
            return Ok(Action(Outcome::Acted(result)));
        }
        if !as_json {
            return Ok(Action(Outcome::Loaded(result)));
        }
        wait_out(&tab, challenge_in(&tab, &*tab.view().await?).await).await?;
        let view = tab.show().await?;
        let reply = ViewData::of(&view, challenge_in(&tab, &view).await).into_reply(call.text_chars())?;
        Ok(Action(Outcome::Replied(result, reply)))
    }
}

/// Go back or forward, or reload.
#[derive(Deserialize, JsonSchema)]
pub struct Nav {
    /// Which way to go.
    op: Op,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    Back,
    Forward,
    Reload,
}

impl Tool for Nav {
    type Output = ActionResult;

    const NAME: &str = "nav";
    const EFFECTS: Effects = Effects::CHANGES;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let history = match self.op {
            Op::Back => History::Back,
            Op::Forward => History::Forward,
            Op::Reload => History::Reload,
        };
        Ok(call.tab()?.go(history).await?)
    }
}
