//! `snapshot`, `find`, `wait` and `scan`: reading a page.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webrain_browser::{Condition, Control, View};
use webrain_load::Challenge;

use super::navigate::challenge;
use super::{ACTION, given, optional, report};
use crate::reply::paging::head;
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool, Way};

const LONGEST_QUERY: usize = 1000;
const DEFAULT_WAIT_MS: u64 = 10_000;
/// Leaves time to settle and answer before the call's deadline.
const TIME_TO_ANSWER: Duration = Duration::from_secs(4);
const DEFAULT_SCROLLS: u32 = 50;

/// How a view is written.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Json,
}

/// A view as data.
#[derive(Serialize)]
pub struct Typed<'a> {
    url: &'a str,
    status: Option<u16>,
    title: &'a str,
    text: String,
    elements: Vec<Value>,
    links: Vec<&'a str>,
    challenge: Option<Challenge>,
}

impl<'a> Typed<'a> {
    pub fn of(view: &'a View, challenge: Option<Challenge>) -> Self {
        let element = |Control { reference, role, name, value, state, .. }: &Control| {
            let mut element = json!({"ref": reference.to_string(), "role": role, "name": name, "value": value});
            if !state.is_empty() {
                element["state"] = state.as_str().into();
            }
            element
        };
        let mut seen = std::collections::HashSet::new();
        let links = view.controls().map(|control| &*control.href).filter(|href| !href.is_empty() && seen.insert(*href));
        let (elements, links) = (view.controls().map(element).collect(), links.collect());
        Self {
            url: &view.url,
            status: view.status,
            title: &view.title,
            text: view.plain_text(),
            elements,
            links,
            challenge,
        }
    }
}

/// A view as JSON. The elements are paged, so over budget the text and the links each get a quarter of it.
pub fn typed(call: &Call, view: &View, challenge: Option<Challenge>) -> Result<Reply> {
    let mut typed = Typed::of(view, challenge);
    let links_size: usize = typed.links.iter().map(|link| link.len() + 3).sum();
    let size = typed.text.len() + links_size + typed.elements.iter().map(|each| each.to_string().len()).sum::<usize>();
    let share = if size > call.text_chars() { call.text_chars() / 4 } else { usize::MAX };
    let cut = typed.text.chars().count() > share || links_size > share;
    typed.text = head(&typed.text, share).into();
    let mut used = 0;
    typed.links.retain(|link| (used += link.len() + 3, used <= share).1);
    let reply = Reply::data(typed)?.with_rows("elements");
    Ok(if cut { reply.with_note("text or links are cut short: snapshot with output gives all") } else { reply })
}

/// How long a tool may wait, if it has `asked` for that long.
pub fn patience(call: &Call, asked: Duration) -> Duration {
    let left = call.deadline().map(|deadline| deadline.into_std().saturating_duration_since(Instant::now()));
    left.map_or(asked, |left| asked.min(left.saturating_sub(TIME_TO_ANSWER)))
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
    const NAME: &str = "snapshot";
    const EFFECT: Effect = Effect::Reads;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];
    const RARE: &[&str] = &["output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let (tab, target) = (call.tab().await?, optional(&self.target)?);
        if self.format != Some(Format::Json) && call.way() != Way::Json {
            let report = tab.snapshot(target.as_ref(), call.shared.offset, call.view_chars()).await?;
            return Ok(Reply::view(report.to_string()));
        }
        let whole = tab.show().await?;
        let challenge = challenge(&tab, &whole).await;
        match target {
            Some(target) => typed(call, &tab.part(&target).await?, challenge),
            None => typed(call, &whole, challenge),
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
    const NAME: &str = "find";
    const EFFECT: Effect = Effect::Reads;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::Output];
    const RARE: &[&str] = &["output", "overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        if self.query.trim().is_empty() || self.query.chars().count() > LONGEST_QUERY {
            return Err(Error::usage(format!("a query has 1 to {LONGEST_QUERY} characters")).next("give a few words"));
        }
        let asked = (call.shared.max_chars.is_some() || call.shared.output.is_some()).then(|| call.view_chars());
        let role = given(&self.role).map(str::to_lowercase);
        Ok(Reply::view(call.tab().await?.find(&self.query, role.as_deref(), asked).await?.to_string()))
    }
}

/// Wait for something slow. Actions already wait for their own work.
///
/// All that is given must hold at once. With nothing given, it waits for the page to settle.
#[derive(Deserialize, Serialize, JsonSchema)]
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
    const NAME: &str = "wait";
    const EFFECT: Effect = Effect::Reads;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;
    const POSITIONAL: &[&str] = &["text"];

    // It takes no turn while it waits: the action that it waits for may be another call's.
    async fn run(self, call: &Call) -> Result<Reply> {
        let [text, gone, url] = [&self.text, &self.gone, &self.url].map(|words| given(words).map(String::from));
        let condition = Condition { text, gone, target: optional(&self.target)?, url };
        let asked = Duration::from_millis(self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS));
        let done = call.tab().await?.wait(&condition, patience(call, asked)).await?;
        let session = call.session().await?;
        session.history().record(&self, &done);
        report(call, &session.context, done).await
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
    const NAME: &str = "scan";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];

    async fn run(self, call: &Call) -> Result<Reply> {
        let (tab, session) = (call.tab().await?, call.session().await?);
        let _turn = session.context.turn().await;
        // A later page of the answer comes from what was gathered, since the feed has moved on.
        let scan = match tab.last_scan().filter(|_| call.offset() > 0) {
            Some(scan) => scan,
            None => tab.scan(optional(&self.target)?.as_ref(), self.max_scrolls.unwrap_or(DEFAULT_SCROLLS)).await?,
        };
        Ok(Reply::content(scan.text).with_note(scan.summary))
    }
}
