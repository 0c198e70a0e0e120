//! Giving a session to the user, and keeping the agent's calls out of it until they hand it back.

use std::sync::Arc;
use std::time::Duration;

use crate::arguments::Arguments;
use crate::watch::Live;
use crate::{Call, Error, Result};

/// How long a call waits for the user to hand back, before it says that they have control.
const CALL_WAITS: Duration = Duration::from_secs(10);
/// The same for a command that hands over, which has no deadline.
const COMMAND_WAITS: Duration = Duration::from_secs(600);
/// Why a call that hands over cannot go on yet.
pub const USER_HAS_CONTROL: &str = "the user has control of this session";

/// How the user reaches the current tab.
pub struct HandOver {
    /// What the agent is to tell them.
    pub advice: String,
    /// The watch page, unless there is a window.
    pub watch_url: Option<String>,
}

/// The watched side of the call's session, if it has a watch page.
pub fn live(call: &Call) -> Option<Arc<Live>> {
    call.last_session().ok()??.live()
}

/// Lets the user see to `request` in the current tab: in its window if it has one, and else on the watch page.
pub async fn hand_over(call: &Call, request: &str) -> Result<HandOver> {
    let session = call.session().await?;
    // An attached browser may have been started without a window.
    if call.setup()?.has_window() && live(call).is_none() && !session.context.is_headless().await? {
        call.tab()?.show_to_user();
        return Ok(HandOver { advice: "ask the user to see to that in the browser's window".into(), watch_url: None });
    }
    let enabled = call.dispatcher().check(call, "watch", Arguments::new());
    Ok(match enabled.and_then(|()| session.watch(call.settings())) {
        Ok(watch) => {
            if !request.is_empty() {
                watch.live.ask(request);
            }
            let advice = format!("ask the user to open {} , take over, see to that and hand back", watch.url);
            HandOver { advice, watch_url: Some(watch.url.clone()) }
        }
        Err(error) => {
            let advice = format!("the user cannot be shown the page ({}), so ask them what to do", error.in_one_line());
            HandOver { advice, watch_url: None }
        }
    })
}

/// How long a tool that hands over waits for the user. Over MCP it leaves time for the rest of its work.
pub fn patience(call: &Call) -> Duration {
    match call.deadline() {
        Some(deadline) => deadline.saturating_duration_since(tokio::time::Instant::now() + 3 * CALL_WAITS / 2),
        None => COMMAND_WAITS,
    }
}

/// Waits for up to `limit` while the user has control of the call's session, and says whether it is the agent's.
pub async fn is_agents_within(call: &Call, limit: Duration) -> Result<bool> {
    let Some(live) = live(call).filter(|live| live.user_has_control()) else { return Ok(true) };
    call.progress(0, Some(0), format!("{USER_HAS_CONTROL}; waiting for them to hand back"));
    call.unless_cancelled(async { Ok(live.handed_back(limit).await) }).await
}

/// Fails unless the session is the agent's, or becomes so shortly.
pub async fn wait_for_control(call: &Call) -> Result<()> {
    if is_agents_within(call, CALL_WAITS).await? {
        return Ok(());
    }
    Err(Error::new(format!("{USER_HAS_CONTROL}, so nothing was done")).next("call again when they have handed back"))
}
