//! Loading pages, moving through a tab's history, and answering its dialogs.

use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;
use webrain_policy::Source;

use super::result::ActionResult;
use super::retry::Retry;
use crate::handle::tab::{FRAME_TIMEOUT, NAVIGATION_TIMEOUT};
use crate::page::intercept;
use crate::page::policy::{self, Blocking, FileRule};
use crate::page::state::explain_network_error;
use crate::{Error, Result, Tab, clip, text};

/// A page to load.
#[derive(Clone)]
pub struct Visit {
    /// Its address.
    pub url: Url,
    /// Who named it.
    pub source: Source,
    /// Which local files the tab may load. Without a rule, none.
    pub files: Option<FileRule>,
    /// What to leave unloaded, from now on.
    pub blocking: Blocking,
}

impl Visit {
    /// A web address that the caller named.
    pub fn to(url: Url) -> Self {
        Self { url, source: Source::Caller, files: None, blocking: Blocking::default() }
    }
}

/// A move through a tab's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    /// To the page before.
    Back,
    /// To the page after.
    Forward,
    /// The same page again.
    Reload,
}

impl Tab {
    /// Loads a page and waits until it has settled.
    pub async fn navigate(&self, visit: &Visit) -> Result<ActionResult> {
        let Visit { url, source, files, blocking } = visit;
        match url.scheme() {
            "file" => drop(policy::check_file(url, files.as_ref())?),
            "about" if url.path() == "blank" => {}
            "data" if self.page.policy().allow_domains.is_empty() && *source == Source::Caller => {}
            _ => drop(self.page.policy().check_url(url, *source)?),
        }
        let (url, origins) = {
            let credentials = &mut self.context.state().credentials;
            // Lightpanda would take the answer to a challenge along on a redirect to another origin.
            let url = if self.page.engine().is_chromium() { credentials.take_from(url)? } else { url.clone() };
            (url, credentials.origins())
        };
        self.prepare_to_leave(url.as_str(), *source);
        let holds_others = self.page.update(|state| {
            let differs = state.blocking != *blocking || state.auth_origins != origins;
            (state.files, state.blocking, state.auth_origins) = (files.clone(), *blocking, origins);
            differs
        });
        if holds_others {
            self.page.session.send("Fetch.enable", intercept::fetch_params(&self.page));
        }
        let mark = self.mark();
        let failed = |cause: String| Error::Load { url: clip(url.as_str(), 300), cause };
        let started = match timeout(NAVIGATION_TIMEOUT, self.command("Page.navigate", json!({ "url": url }))).await {
            Ok(Err(Error::DialogOpen(_))) => return Ok(ActionResult::new("the current page has not let go yet")),
            Ok(started) => started?,
            Err(_) => {
                self.page.session.send("Page.stopLoading", json!({}));
                // A frozen page does not let go.
                if self.page.stop_endless_scripts().await {
                    return Err(Error::Frozen(NAVIGATION_TIMEOUT.as_secs()));
                }
                return Err(failed(format!("no answer came within {} s", NAVIGATION_TIMEOUT.as_secs())));
            }
        };
        let failure = text(&started["errorText"]);
        if let Some(refusal) = self.page.update(|state| state.checks.refusal.take()) {
            self.context.state().notices.retain(|notice| !notice.ends_with(&refusal.to_string()));
            return Err(refusal);
        }
        if failure == "net::ERR_ABORTED" {
            let began = self.page.wait_for(|state| (state.last_download > Some(mark.at)).then_some(()));
            if started["isDownload"] == false || timeout(FRAME_TIMEOUT, began).await.is_err() {
                return Err(failed("the server sent no page, or another navigation took its place".into()));
            }
            return self
                .finish(mark, ActionResult::new("the address is a download; the tab keeps its page"), None)
                .await;
        }
        // The reply comes a moment before the document. A move within a document has no loader.
        if !started["loaderId"].is_null() {
            let arrived =
                self.page.wait_for(|state| (state.top().document != mark.document).then_some(Ok::<_, Error>(())));
            let arrived = timeout(NAVIGATION_TIMEOUT, self.unless_stopped(arrived)).await;
            super::result::delivered(arrived.map_err(|_| failed(explain_network_error(&failure)))?)?;
        }
        self.finish(mark, ActionResult::default().with_whole_view(), None).await
    }

    /// Goes back or forward, or reloads.
    pub async fn go(&self, history: History) -> Result<ActionResult> {
        let (step, word) = match history {
            History::Back => (-1, "back"),
            History::Forward => (1, "forward"),
            History::Reload => (0, ""),
        };
        let url = self.page.state().top().url.clone();
        self.prepare_to_leave(&url, Source::Caller);
        // Asked before a reload too, since Chromium refuses that at the same moments and in the same words.
        let is_needed = history != History::Reload || self.page.engine().is_chromium();
        let listed = if is_needed { self.history().await? } else { Value::Null };
        let mark = self.arm().await;
        let sent = if history == History::Reload {
            self.command("Page.reload", json!({})).await
        } else {
            let index = listed["currentIndex"].as_i64().and_then(|at| usize::try_from(at + step).ok());
            // The blank page that every tab starts with is not a place to go back to.
            let entry =
                index.and_then(|at| listed["entries"].get(at).filter(|entry| at > 0 || entry["url"] != "about:blank"));
            let entry = entry.ok_or(Error::NoHistory(word))?;
            self.prepare_to_leave(&text(&entry["url"]), Source::Caller);
            self.command("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] })).await
        };
        super::result::delivered(sent)?;
        let moved = self.page.wait_for(|state| {
            let top = state.top();
            (top.document != mark.document || top.url != url || top.pending.is_some() || state.dialog.is_some())
                .then_some(())
        });
        // Two entries of one document may share an address, and then nothing shows the move.
        let _ = timeout(FRAME_TIMEOUT, moved).await;
        self.finish(mark, ActionResult::default().with_whole_view(), None).await
    }

    /// The browser tells of a new document a moment before it takes commands about it.
    async fn history(&self) -> Result<Value> {
        let mut retry = Retry::new();
        loop {
            match self.command("Page.getNavigationHistory", json!({})).await {
                Ok(listed) => return Ok(listed),
                Err(error) => retry.after(self, error).await?,
            }
        }
    }

    /// Whoever asks for another page has no use for this one's dialog, and a crashed tab comes back with it.
    fn prepare_to_leave(&self, url: &str, source: Source) {
        let had_dialog = self.page.update(|state| {
            (state.checks.requested, state.checks.refusal) = (Some((url.into(), source)), None);
            state.clear_crash();
            state.dialog.take().is_some()
        });
        if had_dialog {
            self.page.session.send("Page.handleJavaScriptDialog", json!({ "accept": false }));
        }
    }

    /// Accepts or dismisses the open dialog. A prompt gets `reply`, or else its own default.
    pub async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<ActionResult> {
        let dialog = self.page.state().dialog.clone().ok_or(Error::NoDialog)?;
        let mark = self.mark();
        // The next dialog may open before the reply comes, so this one is forgotten first.
        self.page.update(|state| state.close_dialog(accept));
        let params = json!({ "accept": accept, "promptText": reply.unwrap_or(&dialog.default) });
        super::result::delivered(self.command("Page.handleJavaScriptDialog", params).await)?;
        let summary = format!("{} the {} dialog", if accept { "accepted" } else { "dismissed" }, dialog.kind);
        if accept && dialog.kind == "beforeunload" {
            let leaving = self.page.wait_for(|state| {
                (state.top().pending.is_some() || state.top().document != mark.document).then_some(())
            });
            let _ = timeout(FRAME_TIMEOUT, leaving).await;
        }
        self.finish(mark, ActionResult::new(summary), None).await
    }
}
