//! Waits for a challenge that clears by itself, or hands it to the user. It answers no CAPTCHA.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};
use url::Url;
use webrain_browser::{ContextOptions, Tab, TabOptions, Visit};

use crate::hand_over::{USER_HAS_CONTROL, hand_over, is_agents_within, patience};
use crate::platform::has_display;
use crate::rendering::{Arrival, await_page_behind, challenge_of};
use crate::session::{Session, Setup, State, start_browser};
use crate::{Call, Result};

/// What is left of a call's time for opening a window.
const TIME_TO_HAND_OVER: Duration = Duration::from_secs(7);
const WINDOW_LIFE: Duration = Duration::from_secs(900);
const UNINSTRUMENTED: TabOptions = TabOptions { uninstrumented: true, background: false };

/// How a challenge stands, with the words that say so.
pub enum Clearance {
    /// The current tab shows the page behind it.
    Cleared(String),
    /// The user has to pass it.
    NeedsPerson { message: String, watch_url: Option<String> },
    /// There is no challenge, and no content either.
    Failed(String),
}

/// Loads `url` in the call's session, and waits for up to `wait` for its challenge to clear.
pub async fn clear(call: &Call, url: &Url, wait: Duration) -> Result<Clearance> {
    let session = call.session().await?;
    let asked = Instant::now() + wait;
    let until = call.deadline().map_or(asked, |due| asked.min(due - TIME_TO_HAND_OVER));
    if timeout_at(until, session.user_window.closed()).await.is_err() {
        let message = "the window is still open for the user; call again when they are done";
        return Ok(Clearance::NeedsPerson { message: message.into(), watch_url: None });
    }
    if !is_agents_within(call, patience(call)).await? {
        return ask_user(call, USER_HAS_CONTROL, "").await;
    }

    // A challenge may refuse a page that has our scripts in it. In a visible one the user may be halfway through it.
    let is_visible = call.setup()?.has_window() || session.live().is_some();
    let tab = match session.context.current().filter(Tab::is_uninstrumented) {
        Some(tab) if !tab.is_guarded() && matches!(challenge_of(&tab).await, Ok(Some(_))) => {
            if tab.url() == url.as_str() && is_visible { tab } else { visit(tab, url).await? }
        }
        Some(tab) if !tab.is_guarded() && tab.url() == url.as_str() && is_visible => visit(tab, url).await?,
        _ => visit(session.context.new_tab(UNINSTRUMENTED).await?, url).await?,
    };
    let challenge = match await_page_behind(&tab, until).await? {
        Arrival::Challenge(challenge) => challenge,
        Arrival::Nothing => return Ok(Clearance::Failed(format!("{} shows no challenge, and no page", tab.url()))),
        Arrival::Page => {
            if let Some(live) = session.live() {
                live.ask("");
            }
            return Ok(match tab.view().await?.status {
                Some(status @ 400..) => {
                    Clearance::Failed(format!("{} shows no challenge, but has status {status}", tab.url()))
                }
                _ => Clearance::Cleared(format!("the current tab shows {}, and `fetch` can read it too", tab.url())),
            });
        }
    };
    let cause = format!("the challenge ({challenge}) did not clear by itself");
    if !is_visible && has_display() {
        open_window(call, &session, url).await?;
        let message = format!("{cause}: a window has opened for the user to pass it; call again when they are done");
        return Ok(Clearance::NeedsPerson { message, watch_url: None });
    }
    session.context.switch_to(&tab);
    let cause = if is_visible { cause } else { format!("{cause}, and there is no display") };
    ask_user(call, &cause, "the site shows a check for bots").await
}

async fn ask_user(call: &Call, cause: &str, request: &str) -> Result<Clearance> {
    let way = hand_over(call, request).await?;
    Ok(Clearance::NeedsPerson {
        message: format!("{cause}: {}, then call again", way.advice),
        watch_url: way.watch_url,
    })
}

async fn visit(tab: Tab, url: &Url) -> Result<Tab> {
    tab.navigate(&Visit::to(url.clone())).await?;
    Ok(tab)
}

/// Shows `url` in a second browser with the session's state, and brings the state back once the challenge is passed.
async fn open_window(call: &Call, session: &Arc<Session>, url: &Url) -> Result<()> {
    let setup = Setup { headed: true, profile: None, engine: None, ..call.setup()?.launched() };
    let state = State::of(&session.context, &[]).await?;
    let browser = start_browser(&setup, call.settings()).await?;
    let context =
        browser.new_context(ContextOptions { proxy: setup.proxy.clone(), ..ContextOptions::default() }).await?;
    state.add_to(&context).await?;
    let tab = visit(context.new_tab(UNINSTRUMENTED).await?, url).await?;

    let closed = session.user_window.open();
    let session = Arc::downgrade(session);
    let stopping = call.app().stopping.clone();
    tokio::spawn(async move {
        let bring_back = async {
            // The user may close the window as soon as they are through, so the state is taken however it ends.
            let _ = timeout(WINDOW_LIFE, await_page_behind(&tab, Instant::now() + WINDOW_LIFE)).await;
            let state = State::of(&context, &[]).await.ok()?;
            state.add_to(&session.upgrade()?.context).await.ok()
        };
        stopping.run_until_cancelled(bring_back).await;
        browser.close().await;
        closed.send_replace(true);
    });
    Ok(())
}
