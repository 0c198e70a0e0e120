//! `solve_challenge`: waits for a check that clears by itself, or hands it to the user. It answers no CAPTCHA.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;
use webrain_browser::{Browser, ContextOptions, Error as BrowserError, Tab, TabOptions, Visit};
use webrain_load::Challenge;

use super::state::State;
use crate::platform::has_display;
use crate::session::{Session, Setup, start_browser};
use crate::tools::browse::{self, given};
use crate::{Call, Effect, Error, Reply, Result, Shared, Tool};

const DEFAULT_WAIT_MS: u64 = 15_000;
const LONGEST_WAIT_MS: u64 = 600_000;
/// What is left of a call's time for opening a window.
const TIME_TO_HAND_OVER: Duration = Duration::from_secs(7);
const WINDOW_LIFE: Duration = Duration::from_secs(900);
const LOOK_EVERY: Duration = Duration::from_millis(300);
const UNALTERED: TabOptions = TabOptions { uninstrumented: true, background: false };

/// Wait for a site's check for bots to clear, or hand it to the user. Later calls in the session then get through.
///
/// If it answers `waiting_for_human`, tell the user what the message says, then call it again.
#[derive(Deserialize, JsonSchema)]
pub struct SolveChallenge {
    /// The page behind the check; by default the current one.
    url: Option<String>,
    /// How long to wait before asking the user; 15,000 by default.
    timeout_ms: Option<u64>,
}

/// The windows that are open for the user, each with its session and whether its check has been passed.
#[derive(Default)]
pub struct Windows(Mutex<Vec<(Weak<Session>, watch::Receiver<bool>)>>);

impl Windows {
    fn of(&self, session: &Arc<Session>) -> Option<watch::Receiver<bool>> {
        let mut open = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|(_, passed)| passed.has_changed().is_ok());
        open.iter().find(|(whose, _)| whose.ptr_eq(&Arc::downgrade(session))).map(|(_, passed)| passed.clone())
    }
}

impl Tool for SolveChallenge {
    const NAME: &str = "solve_challenge";
    const EFFECT: Effect = Effect::Changes;
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["url"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let wait = self.timeout_ms.unwrap_or(DEFAULT_WAIT_MS);
        if wait > LONGEST_WAIT_MS {
            return Err(
                Error::usage(format!("timeout_ms is at most {LONGEST_WAIT_MS}")).next("call again to wait longer")
            );
        }
        let url = match given(&self.url) {
            Some(url) => webrain_net::parse_address(url)?,
            None => Url::parse(&call.tab().await?.url())?,
        };
        let session = call.session().await?;
        let asked = Instant::now() + Duration::from_millis(wait);
        let until = call.deadline().map_or(asked, |due| asked.min(due - TIME_TO_HAND_OVER));
        if let Some(mut passed) = call.app().accounts.windows.of(&session)
            && timeout_at(until, passed.wait_for(|passed| *passed)).await.is_err()
        {
            return answer(false, true, "the window is still open for the user; call again when they are done");
        }

        let _turn = session.context.turn().await;
        // A check may refuse a page that finds itself altered. In a visible one the user may be halfway through it.
        let tab = match session.context.current().filter(Tab::is_uninstrumented) {
            Some(tab) if tab.url() == url.as_str() && call.setup()?.headed => tab,
            Some(tab) if !tab.is_guarded() && challenge_of(&tab).await.is_ok_and(|it| it.is_some()) => {
                visit(tab, &url).await?
            }
            _ => visit(session.context.new_tab(UNALTERED).await?, &url).await?,
        };
        let Some(challenge) = await_clearing(&tab, until).await? else {
            return match tab.view().await?.status.filter(|status| *status >= 400) {
                Some(status) => {
                    Ok(answer(false, false, &format!("{} shows no check, but has status {status}", tab.url()))?
                        .failed())
                }
                None => answer(true, false, &format!("the current tab shows {}, and fetch can read it too", tab.url())),
            };
        };
        let stuck = format!("the check ({challenge}) did not clear by itself");
        let what_to_do = if call.setup()?.headed {
            session.context.switch_to(&tab);
            "ask the user to pass it in the browser's window, then call again"
        } else if has_display() {
            open_window(call, &session, &url).await?;
            "a window has opened for the user to pass it; call again when they are done"
        } else {
            "there is no display for a window. The user can pass it in their own browser, export that site's cookies \
             for setcookies, or run webrain where DISPLAY is set"
        };
        answer(false, true, &format!("{stuck}: {what_to_do}"))
    }
}

fn answer(cleared: bool, waiting: bool, message: &str) -> Result<Reply> {
    Reply::data(json!({"challenge_cleared": cleared, "waiting_for_human": waiting, "message": message}))
}

async fn visit(tab: Tab, url: &Url) -> Result<Tab> {
    tab.navigate(&Visit::to(url.clone())).await?;
    Ok(tab)
}

/// The check that the tab shows, if any.
pub(super) async fn challenge_of(tab: &Tab) -> Result<Option<Challenge>, BrowserError> {
    let view = tab.view().await?;
    let challenge = browse::challenge(tab, &view).await;
    // A page that was replaced while it was read has shown nothing.
    if tab.still_shows(&view) { Ok(challenge) } else { Err(BrowserError::Navigated) }
}

/// The check that is still there at `until`.
async fn await_clearing(tab: &Tab, until: Instant) -> Result<Option<Challenge>> {
    let mut clear_before = false;
    loop {
        match challenge_of(tab).await {
            // A check says "done" for a moment before it moves on, so one clear look is not enough.
            Ok(None) if clear_before => return Ok(None),
            Ok(None) => clear_before = true,
            Ok(challenge) if Instant::now() >= until => return Ok(challenge),
            Ok(Some(_)) => clear_before = false,
            Err(BrowserError::Navigated) if Instant::now() < until + TIME_TO_HAND_OVER => clear_before = false,
            Err(error) => return Err(error.into()),
        }
        tab.wait_for_change(LOOK_EVERY).await;
    }
}

/// Shows `url` in a second browser with the session's state, and brings the state back once the check is passed.
async fn open_window(call: &Call, session: &Arc<Session>, url: &Url) -> Result<()> {
    let setup = Setup { headed: true, profile: None, cdp_url: None, engine: None, ..call.setup()? };
    let state = State::of(&session.context, &[]).await?;
    let browser: Browser = start_browser(&setup, call.settings()).await?;
    let context =
        browser.new_context(ContextOptions { proxy: setup.proxy.clone(), ..ContextOptions::default() }).await?;
    state.add_to(&context).await?;
    let tab = visit(context.new_tab(UNALTERED).await?, url).await?;

    let (passed, watched) = watch::channel(false);
    let (session, stopping) = (Arc::downgrade(session), call.app().stopping.clone());
    call.app().accounts.windows.0.lock().unwrap_or_else(PoisonError::into_inner).push((session.clone(), watched));
    tokio::spawn(async move {
        let bring_back = async {
            // The user may close the window as soon as they are through, so the state is taken however it ends.
            let _ = timeout(WINDOW_LIFE, await_clearing(&tab, Instant::now() + WINDOW_LIFE)).await;
            let state = State::of(&context, &[]).await.ok()?;
            state.add_to(&session.upgrade()?.context).await.ok()
        };
        stopping.run_until_cancelled(bring_back).await;
        browser.close().await;
        passed.send_replace(true);
    });
    Ok(())
}
