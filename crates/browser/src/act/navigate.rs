//! Loading pages, and moving through a tab's history.

use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;
use webrain_policy::Source;

use super::result::{ActionResult, delivered};
use super::retry::Retry;
use crate::handle::tab::{FRAME_TIMEOUT, NAVIGATION_TIMEOUT};
use crate::page::intercept;
use crate::page::logs::explain_network_error;
use crate::page::policy::{Blocking, FileRule, check_file};
use crate::page::tab::Page;
use crate::{Capability, Error, Result, Tab, clip, text};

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
    /// Whether only its markup will be read, so that no view of it is needed.
    pub is_for_reading: bool,
}

impl Visit {
    /// A web address that the caller named.
    pub fn to(url: Url) -> Self {
        Self { url, source: Source::Caller, files: None, blocking: Blocking::default(), is_for_reading: false }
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

/// Stops the tab's navigation if the call that started it is cancelled, which drops its future.
struct StopOnCancel<'a> {
    page: &'a Page,
    /// The document that the navigation leaves.
    document: u64,
    finished: bool,
}

impl Drop for StopOnCancel<'_> {
    fn drop(&mut self) {
        if self.finished {
            return;
        }
        let mut state = self.page.state();
        // A new document that has committed cannot be taken back, so it is left to finish loading.
        if state.top().document == self.document || state.top().pending.is_some() {
            state.checks.requested = None;
            self.page.session.send("Page.stopLoading", json!({}));
        }
    }
}

impl Tab {
    /// Loads a page and waits until it has settled. If the future is dropped first, the navigation is stopped.
    pub async fn navigate(&self, visit: &Visit) -> Result<ActionResult> {
        self.check_visit(visit)?;
        self.prepare_to_leave()?;
        let url = self.apply_visit(visit)?;
        self.stop_if_cancelled(self.load(&url, visit)).await
    }

    /// Goes back or forward, or reloads. If the future is dropped first, the navigation is stopped.
    pub async fn go(&self, history: History) -> Result<ActionResult> {
        self.prepare_to_leave()?;
        let url = self.page.state().top().url.clone();
        let (method, params, destination) = match history {
            History::Reload => {
                if self.page.engine().is_chromium() {
                    // Chromium refuses a reload just when it refuses this, so this waits until it will accept one.
                    self.history().await?;
                }
                ("Page.reload", json!({}), url.clone())
            }
            History::Back | History::Forward => {
                let entry = adjacent_entry(&self.history().await?, history)?;
                ("Page.navigateToHistoryEntry", json!({ "entryId": entry["id"] }), text(&entry["url"]))
            }
        };
        let mark = self.begin_action().await;
        let navigation = async {
            self.record_request(&destination, Source::Caller);
            delivered(self.command(method, params).await)?;
            let moved = self.page.wait_until(|state| {
                state.top().is_leaving(mark.document) || state.top().url != url || state.dialog.is_some()
            });
            // Two entries of one document may share an address, and then nothing shows the move.
            let _ = timeout(FRAME_TIMEOUT, moved).await;
            self.finish(mark, ActionResult::default().with_whole_view(), None).await
        };
        self.stop_if_cancelled(navigation).await
    }

    async fn stop_if_cancelled<T>(&self, navigation: impl Future<Output = T>) -> T {
        let mut guard = StopOnCancel { page: &self.page, document: self.document_id(), finished: false };
        let result = Box::pin(navigation).await;
        guard.finished = true;
        result
    }

    /// Applies the address policy, as far as it can be without resolving the host name.
    fn check_visit(&self, Visit { url, source, files, .. }: &Visit) -> Result<()> {
        let policy = self.page.policy();
        match url.scheme() {
            "file" => {
                self.require(Capability::Files)?;
                check_file(url, files.as_ref())?;
            }
            "about" if url.path() == "blank" => {}
            "data" if policy.allow_domains.is_empty() && *source == Source::Caller => {}
            _ => drop(policy.check_url(url, *source)?),
        }
        Ok(())
    }

    /// Fails if a dialog is open, and lets a crashed tab take commands again.
    fn prepare_to_leave(&self) -> Result<()> {
        // Nobody can answer the dialog of a background tab, or of one that has crashed.
        if self.page.options.background || !self.is_open() {
            self.dismiss_dialog();
        }
        self.page.update(|state| {
            state.clear_crash();
            state.interruption().map_or(Ok(()), Err)
        })
    }

    /// Sets the tab up with a visit's credentials, file rule and blocking. Returns the address to load.
    fn apply_visit(&self, visit: &Visit) -> Result<Url> {
        let mut url = visit.url.clone();
        // Lightpanda would send the answer to a challenge along on a redirect to another origin.
        if self.page.engine().is_chromium() {
            url = self.context.state().credentials.take_from(&url)?;
        }
        let auth_origins = self.context.state().credentials.origins();
        let mut state = self.page.state();
        let interception_changed =
            !state.blocking.pauses_same_requests(visit.blocking) || state.auth_origins != auth_origins;
        state.files = visit.files.clone();
        state.blocking = visit.blocking;
        state.auth_origins = auth_origins;
        drop(state);
        if interception_changed {
            intercept::enable(&self.page, &self.page.session);
        }
        Ok(url)
    }

    /// Records that the next navigation, to `url`, is ours and not the page's.
    fn record_request(&self, url: &str, source: Source) {
        self.page.record_user_gesture();
        let checks = &mut self.page.state().checks;
        checks.requested = Some((url.into(), source));
        checks.refusal = None;
    }

    async fn load(&self, url: &Url, visit: &Visit) -> Result<ActionResult> {
        let failed = |cause: String| Error::Load { url: clip(url.as_str(), 300), cause };
        self.record_request(url.as_str(), visit.source);
        // A change of the fragment alone keeps the document, whose router then answers as it would to a click.
        let page_of = |url: &str| url.split('#').next().map(String::from);
        let keeps_document = url.fragment().is_some() && page_of(url.as_str()) == page_of(&self.url());
        let mark = if keeps_document { self.begin_action().await } else { self.mark() };
        let reply = match timeout(NAVIGATION_TIMEOUT, self.command("Page.navigate", json!({ "url": url }))).await {
            Ok(Err(Error::DialogOpen(_))) => return Ok(ActionResult::new("the tab has not left its page yet")),
            Ok(reply) => reply?,
            Err(_) => {
                self.page.session.send("Page.stopLoading", json!({}));
                // A frozen page holds a navigation up too.
                if self.page.stop_endless_scripts().await {
                    return Err(Error::Frozen(NAVIGATION_TIMEOUT.as_secs()));
                }
                return Err(failed(format!("no answer came within {} s", NAVIGATION_TIMEOUT.as_secs())));
            }
        };
        if let Some(refusal) = self.page.update(|state| state.checks.refusal.take()) {
            // The error makes the notice about the same refusal redundant.
            self.context.state().notices.retain(|notice| !notice.ends_with(&refusal.to_string()));
            return Err(refusal);
        }
        let network_error = text(&reply["errorText"]);
        if network_error == "net::ERR_ABORTED" {
            let download_started = self.page.wait_until(|state| state.last_download > Some(mark.at));
            if reply["isDownload"] == false || timeout(FRAME_TIMEOUT, download_started).await.is_err() {
                return Err(failed("the server sent no page, or another navigation took its place".into()));
            }
            let result = ActionResult::new("the address is a download; the tab keeps its page");
            return self.finish(mark, result, None).await;
        }
        // The reply comes a moment before the new document. A move within a document has no loader.
        if !reply["loaderId"].is_null() {
            let committed = async {
                self.page.wait_until(|state| state.top().document != mark.document).await;
                Ok::<_, Error>(())
            };
            match timeout(NAVIGATION_TIMEOUT, self.unless_stopped(committed)).await {
                Ok(committed) => delivered(committed)?,
                Err(_) => return Err(failed(explain_network_error(&network_error))),
            }
        }
        if visit.is_for_reading {
            return self.settle(mark).await.map(|_| ActionResult::default());
        }
        self.finish(mark, ActionResult::default().with_whole_view(), None).await
    }

    /// The tab's history. Retried, since the browser reports a new document a moment before it accepts commands for it.
    async fn history(&self) -> Result<Value> {
        let mut retry = Retry::new();
        loop {
            match self.command("Page.getNavigationHistory", json!({})).await {
                Ok(history) => return Ok(history),
                Err(error) => retry.after(self, error).await?,
            }
        }
    }
}

/// The entry before or after the current one, in a result of `Page.getNavigationHistory`.
fn adjacent_entry(history: &Value, direction: History) -> Result<Value> {
    let (step, name) = if direction == History::Back { (-1, "back") } else { (1, "forward") };
    let index = history["currentIndex"].as_i64().and_then(|current| usize::try_from(current + step).ok());
    let Some(index) = index else { return Err(Error::NoHistory(name)) };
    let entry = &history["entries"][index];
    // The blank page that every tab starts with is not a place to go back to.
    if entry.is_null() || (index == 0 && entry["url"] == "about:blank") {
        return Err(Error::NoHistory(name));
    }
    Ok(entry.clone())
}
