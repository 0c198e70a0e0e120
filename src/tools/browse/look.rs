//! `snapshot`, `find`, `wait` and `scan`: reading a page.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_browser::{ActionResult, Condition};

use crate::arguments::{given, optional_target};
use crate::rendering::{ViewData, challenge_in};
use crate::{Call, Effects, Error, Frontend, Reply, Result, Shared, Tool};

const MAX_QUERY_CHARS: usize = 1000;
const DEFAULT_WAIT_MS: u64 = 10_000;
const DEFAULT_SCROLLS: u32 = 50;

/// How a view is written.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Json,
}

/// The page's view, or one part of it. Actions already report changes.
///
/// Over budget, what repeats is folded. With `target` or `offset` nothing is folded, and the text comes in pages.
#[derive(Deserialize, JsonSchema)]
pub struct Snapshot {
    /// A folded ref, a heading or a selector.
    target: Option<String>,
    /// Default text.
    ///
    /// `json` gives `{url, status, title, text, elements, links, challenge}`.
    format: Option<Format>,
}

impl Tool for Snapshot {
    type Output = Reply;

    const NAME: &str = "snapshot";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::READING;
    const RARE: &[&str] = &["output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab()?;
        let target = optional_target(&self.target)?;
        if self.format != Some(Format::Json) && call.frontend() != Frontend::Json {
            return Ok(tab.snapshot(target.as_ref(), call.shared.offset, call.view_chars()).await?.into());
        }
        let whole = tab.show().await?;
        let challenge = challenge_in(&tab, &whole).await;
        let budget = if call.shared.output.is_some() { usize::MAX } else { call.text_chars() };
        match target {
            Some(target) => ViewData::of(&tab.part(&target).await?, challenge).into_reply(budget),
            None => ViewData::of(&whole, challenge).into_reply(budget),
        }
    }
}

/// Search the whole page's text and controls, folded parts too.
///
/// Each hit comes with its heading, its sentence and its refs, best first. A match that is hidden is said to be so.
#[derive(Deserialize, JsonSchema)]
pub struct Find {
    /// A phrase, or some words.
    query: String,
    /// Such as button or link.
    role: Option<String>,
}

impl Tool for Find {
    type Output = Reply;

    const NAME: &str = "find";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::Output];
    const RARE: &[&str] = &["output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        if self.query.trim().is_empty() || self.query.chars().count() > MAX_QUERY_CHARS {
            return Err(Error::usage(format!("a query has 1 to {MAX_QUERY_CHARS} characters")).next("give a few words"));
        }
        let wants_all_hits = call.shared.max_chars.is_some() || call.shared.output.is_some();
        let budget = if wants_all_hits { Some(call.view_chars()) } else { None };
        let role = given(&self.role).map(str::to_lowercase);
        Ok(call.tab()?.find(&self.query, role.as_deref(), budget).await?.into())
    }
}

/// Wait for something slow. Actions already wait for their own work.
///
/// All that is given must hold at once. With nothing given, it follows the work that is still busy.
#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    /// To appear.
    text: Option<String>,
    /// Text or target to disappear.
    gone: Option<String>,
    /// A target to appear.
    target: Option<String>,
    /// Part of the address.
    ///
    /// `*` stands for anything.
    url: Option<String>,
    /// Default 10000.
    ///
    /// Over MCP, at most 26,000.
    timeout_ms: Option<u64>,
}

impl Tool for Wait {
    type Output = ActionResult;

    const NAME: &str = "wait";
    const EFFECTS: Effects = Effects::READS;
    const STARRED: bool = true;
    const SHARED: &[Shared] = Shared::ACTION;
    const POSITIONAL: &[&str] = &["text"];

    async fn run(self, call: &Call) -> Result<ActionResult> {
        let condition = Condition {
            text: given(&self.text).map(String::from),
            gone: given(&self.gone).map(String::from),
            target: optional_target(&self.target)?,
            url: given(&self.url).map(String::from),
        };
        let asked = Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS));
        Ok(call.tab()?.wait(&condition, call.time_limit(asked)).await?)
    }
}

/// Scroll a feed to its end and give all of it, keeping the rows that it recycles.
#[derive(Deserialize, JsonSchema)]
pub struct Scan {
    /// How many screens to scroll at most; 50 unless told.
    max_scrolls: Option<u32>,
    /// Anything in the pane to scroll; otherwise the main one.
    target: Option<String>,
}

impl Tool for Scan {
    type Output = Reply;

    const NAME: &str = "scan";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        let tab = call.tab()?;
        // A later page of the answer comes from what was gathered, since the feed has moved on.
        let scan = match tab.last_scan().filter(|_| call.offset() > 0) {
            Some(scan) => scan,
            None => {
                tab.scan(optional_target(&self.target)?.as_ref(), self.max_scrolls.unwrap_or(DEFAULT_SCROLLS)).await?
            }
        };
        let reply = Reply::content(scan.text).with_note(scan.summary);
        if scan.lacks_rows {
            return Ok(reply.partial(Error::new("the grid has more rows or columns than it drew")));
        }
        Ok(reply)
    }
}
