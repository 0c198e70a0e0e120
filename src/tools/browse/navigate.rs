//! `navigate` and `nav`: loading pages.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;
use webrain_browser::{Blocking, Condition, History, Tab, View, Visit};
use webrain_load::Challenge;

use super::look::{Format, Typed, typed};
use super::{ACTION, act, optional, report, tell, warn_of};
use crate::tools::files::opened_pdf;
use crate::tools::read::{GIVE_CREDENTIALS, page_of};
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool};

const SELECTOR_PATIENCE: Duration = Duration::from_secs(15);
/// A page with more text than this, and no error status, is content: its markup need not be searched for a check.
const LONGEST_CHALLENGE: usize = 4000;

/// Open a page; answers with its view, in which [e5] is a ref to act on.
///
/// The first line gives the final address, the title, the HTTP status and `challenge`: null, or the kind of check or
/// block that stands in place of the content.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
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
    const NAME: &str = "navigate";
    const EFFECT: Effect = Effect::Changes;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;
    const RARE: &[&str] = &["disable_resources", "block_trackers"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let blocking = Blocking { resources: self.disable_resources, trackers: self.block_trackers };
        let (visit, awaited) = (Visit { blocking, ..visit(call, &self.url)? }, optional(&self.wait_selector)?);
        let session = call.session().await?;
        let _turn = session.context.turn().await;
        let tab = session.context.tab().await?;
        let began = Instant::now();
        let mut done = tab.navigate(&visit).await?;
        if awaited.is_some() && done.view.is_some() {
            done.view = tab.wait(&Condition { target: awaited, ..Condition::default() }, SELECTOR_PATIENCE).await?.view;
        }
        session.history().record(&self, &done);
        if let Some(pdf) = opened_pdf(call, &tab, &visit.url, began, &done, self.format == Some(Format::Json)).await? {
            return Ok(pdf);
        }
        let (Some(view), true) = (done.view.clone(), done.summary.is_empty()) else {
            return report(call, &session.context, done).await;
        };
        if self.format == Some(Format::Json) {
            return typed(call, &*tab.show().await?, challenge(&tab, &view).await);
        }
        let (mut report, challenge) = tell(call, &session.context, done).await?;
        let status = if view.status == Some(200) { " status: 200" } else { "" };
        report.header += &format!("{status} challenge: {}", challenge.map_or("null", Challenge::as_str));
        let mut reply = warn_of(challenge, Reply::view(report.to_string()));
        if view.status == Some(401) && page_of(&tab).await.is_ok_and(|page| page.asks_basic_credentials()) {
            reply = reply.with_note(GIVE_CREDENTIALS);
        }
        reply.with_typed(Typed::of(&view, challenge))
    }
}

/// Loads a page for another tool, as a step that `history` replays.
pub async fn open(call: &Call, url: &str) -> Result<()> {
    let (visit, session) = (visit(call, url)?, call.session().await?);
    let _turn = session.context.turn().await;
    let done = session.context.tab().await?.navigate(&visit).await?;
    session.history().record(&Navigate { url: url.into(), ..Navigate::default() }, &done);
    Ok(())
}

/// The visit to an address or a local file, as the caller typed it.
pub fn visit(call: &Call, typed: &str) -> Result<Visit> {
    let files = call.files();
    let typed = typed.trim();
    let has_scheme =
        typed.contains("://") || ["about:", "data:", "file:"].iter().any(|scheme| typed.starts_with(scheme));
    let is_path = !has_scheme && (typed.starts_with(['/', '.', '~']) || files.base().join(typed).is_file());
    let url = match is_path {
        true => Url::from_file_path(files.read(typed)?)
            .map_err(|()| Error::usage(format!("{typed} is not a usable path")))?,
        false => webrain_net::parse_address(typed)?,
    };
    let rule =
        Arc::new(move |path: &std::path::Path| files.read(path).map(drop).map_err(|refusal| refusal.to_string()));
    Ok(Visit { files: Some(rule), ..Visit::to(url) })
}

/// The check or block that the tab shows in place of content, if any.
pub async fn challenge(tab: &Tab, view: &View) -> Option<Challenge> {
    if view.status < Some(400) && view.plain_text().len() > LONGEST_CHALLENGE {
        return None;
    }
    page_of(tab).await.ok()?.challenge()
}

/// Go back or forward, or reload.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Nav {
    /// Which way to go.
    op: Op,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Op {
    Back,
    Forward,
    Reload,
}

impl Tool for Nav {
    const NAME: &str = "nav";
    const EFFECT: Effect = Effect::Changes;
    const STARRED: bool = true;
    const SHARED: &[Shared] = ACTION;

    async fn run(self, call: &Call) -> Result<Reply> {
        let history = match self.op {
            Op::Back => History::Back,
            Op::Forward => History::Forward,
            Op::Reload => History::Reload,
        };
        act(call, &self, async |tab| tab.go(history).await).await
    }
}
