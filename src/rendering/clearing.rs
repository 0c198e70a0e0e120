//! Recognising a challenge in a tab, and waiting until the page behind it has come.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use webrain_browser::{Error as BrowserError, Tab, View, Visit};
use webrain_load::{Challenge, LONG_CHALLENGE, Page, Rendered};

use super::page::{headers_of, page_of, rendered_when_loaded};
use crate::{Error, Result};

/// A page with more text than this, and no error status, is content, unless it says outright that it is not.
const MAX_CHALLENGE_BYTES: usize = 4000;
/// How long loading a page waits for a check that a browser passes by itself.
const SCRIPT_CHECK_WAIT: Duration = Duration::from_secs(10);
/// A page with less text than this may be a check saying "done", or a stop on the way to the page.
const TERSE_BYTES: usize = 200;
/// How long such a page must stay before it is believed.
const TERSE_HOLD: Duration = Duration::from_secs(3);
/// How long the wait may overrun for a page that is on its way.
const GRACE: Duration = Duration::from_secs(4);
const POLL_EVERY: Duration = Duration::from_millis(300);

/// The parsed page, if `view` may show something in place of content: an error or a challenge.
pub async fn page_if_obstacle(tab: &Tab, view: &View) -> Option<Page> {
    if view.status < Some(400) && view.plain_text().len() > MAX_CHALLENGE_BYTES {
        let is_declared = Challenge::declared(&headers_of(tab).await.ok()?).is_some();
        if !is_declared && !tab.has_element(LONG_CHALLENGE).await {
            return None;
        }
    }
    page_of(tab).await.ok()
}

/// The challenge that `view` shows in place of content, if any.
pub async fn challenge_in(tab: &Tab, view: &View) -> Option<Challenge> {
    page_if_obstacle(tab, view).await?.challenge()
}

/// The challenge that the tab shows now, if any.
pub async fn challenge_of(tab: &Tab) -> Result<Option<Challenge>, BrowserError> {
    Ok(look(tab).await?.1)
}

async fn look(tab: &Tab) -> Result<(Arc<View>, Option<Challenge>), BrowserError> {
    let view = tab.view().await?;
    let challenge = challenge_in(tab, &view).await;
    // A page that was replaced while it was read has shown nothing.
    if tab.still_shows(&view) { Ok((view, challenge)) } else { Err(BrowserError::Navigated) }
}

/// Loads a page in a tab, waits out a check by script, and gives what it then shows.
pub async fn load(tab: &Tab, visit: &Visit) -> Result<Rendered> {
    let done = tab.navigate(&Visit { is_for_reading: true, ..visit.clone() }).await?;
    if !done.summary.is_empty() {
        let error = Error::new(format!("the browser shows no page: {}", done.summary));
        return Err(error.next("set render to never, or use `navigate`"));
    }
    let rendered = rendered_when_loaded(tab).await?;
    if Challenge::may_be_script(&rendered.headers, &rendered.html)
        && wait_out(tab, Page::from_rendered(rendered.clone())?.challenge()).await?
    {
        return rendered_when_loaded(tab).await;
    }
    Ok(rendered)
}

/// How a wait for the page behind a challenge has ended.
pub enum Arrival {
    /// A page with content, or an error page, has come.
    Page,
    /// The challenge has not let the tab through.
    Challenge(Challenge),
    /// The tab shows neither a challenge nor a page.
    Nothing,
}

/// If `challenge` is one that a browser passes by itself, waits a while for that, and says that it has waited.
pub async fn wait_out(tab: &Tab, challenge: Option<Challenge>) -> Result<bool> {
    if challenge != Some(Challenge::Script) {
        return Ok(false);
    }
    await_page_behind(tab, Instant::now() + SCRIPT_CHECK_WAIT).await?;
    Ok(true)
}

/// Waits until the tab shows a page that is no challenge and no step of one, or until `until`.
pub async fn await_page_behind(tab: &Tab, until: Instant) -> Result<Arrival> {
    let started = Instant::now();
    let mut last_challenge: Option<(Arc<View>, Challenge)> = None;
    let mut clear: Option<(Arc<View>, Instant)> = None;
    let mut has_reloaded = false;
    loop {
        match look(tab).await {
            Ok((_, Some(challenge))) if Instant::now() >= until => return Ok(Arrival::Challenge(challenge)),
            Ok((view, Some(challenge))) => (last_challenge, clear) = (Some((view, challenge)), None),
            Ok((view, None)) => {
                clear.take_if(|(first, _)| !tab.still_shows(first));
                let stayed = clear.get_or_insert_with(|| (Arc::clone(&view), Instant::now())).1.elapsed();
                let is_same_document = last_challenge.as_ref().is_some_and(|(view, _)| tab.still_shows(view));
                let is_terse = view.plain_text().len() < TERSE_BYTES;
                match hold_for(tab, &view, is_same_document).await {
                    Some(hold) if stayed < hold => {}
                    // The check has only changed its own words. The server alone can tell whether it was passed.
                    Some(_) if is_same_document && is_terse && !has_reloaded => {
                        has_reloaded = true;
                        tab.navigate(&Visit::to(tab.url().parse()?)).await?;
                    }
                    Some(_) if is_same_document && is_terse => {}
                    Some(_) => return Ok(Arrival::Page),
                    None if last_challenge.is_none() && started.elapsed() > SCRIPT_CHECK_WAIT => break,
                    None => {}
                }
            }
            Err(BrowserError::Navigated) => clear = None,
            Err(error) => return Err(error.into()),
        }
        if Instant::now() >= until + GRACE {
            break;
        }
        tab.wait_for_change(POLL_EVERY).await;
    }
    Ok(last_challenge.map_or(Arrival::Nothing, |(_, challenge)| Arrival::Challenge(challenge)))
}

/// How long a view with no challenge must stay to count as the page. A blank or a redirecting one never does.
async fn hold_for(tab: &Tab, view: &View, is_same_document: bool) -> Option<Duration> {
    let text = view.plain_text();
    if view.status >= Some(400) && !is_same_document {
        Some(POLL_EVERY)
    } else if text.len() >= TERSE_BYTES {
        Some(if is_same_document { TERSE_HOLD } else { POLL_EVERY })
    } else if tab.has_element("meta[http-equiv=refresh i]").await
        || (text.trim().is_empty() && !is_same_document && !tab.has_element("img, video, embed, canvas").await)
    {
        None
    } else {
        Some(if tab.has_element("script").await { TERSE_HOLD } else { POLL_EVERY })
    }
}
