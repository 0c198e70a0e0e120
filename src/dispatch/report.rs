//! Turns the result of an action into its reply: what was done, and what changed.

use webrain_browser::{ActionResult, Context, Report};
use webrain_load::Challenge;

use crate::rendering::{GIVE_CREDENTIALS, ViewData, page_if_obstacle, wait_out};
use crate::source_maps::place_in_own_app;
use crate::{Call, Reply, Result};

/// How much an action's reply says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// All that has changed since the caller last saw the page.
    Changes,
    /// What was done, and any new message. A later step reports the changes.
    Summary,
}

/// The reply to an action.
pub(super) async fn changes(call: &Call, result: ActionResult, detail: Detail) -> Result<Reply> {
    let context = &call.session().await?.context;
    let view = result.view.clone();
    let report = report(call, context, result, detail).await?;
    let (Some(tab), Some(view)) = (context.current(), view) else { return Ok(report.into()) };
    let is_new_page = !report.header.is_empty();
    let mut reply = Reply::from(report);
    if is_new_page && let Some(page) = page_if_obstacle(&tab, &view).await {
        reply = reply.with_notes(page.challenge().map(challenge_note));
    }
    // Chrome's PDF viewer has controls too, in a frame.
    if !view.has_own_controls() && tab.shows_pdf().await {
        reply = reply.with_note(format!("this is a PDF: read it with `pdf_extract` {}", tab.id()));
    }
    Ok(reply)
}

/// The reply to loading a page. Its first line always gives the status and the challenge.
pub(super) async fn loaded_page(call: &Call, mut result: ActionResult, detail: Detail) -> Result<Reply> {
    let Some(mut view) = result.view.clone() else { return changes(call, result, detail).await };
    let tab = call.tab()?;
    let mut page = page_if_obstacle(&tab, &view).await;
    // A check may also be passed while it is being read.
    if wait_out(&tab, page.as_ref().and_then(|page| page.challenge())).await? || !tab.still_shows(&view) {
        view = tab.view().await?;
        page = page_if_obstacle(&tab, &view).await;
        result.view = Some(view.clone());
    }
    let mut report = report(call, &call.session().await?.context, result, detail).await?;
    let challenge = page.as_ref().and_then(|page| page.challenge());
    // A view's header names any other status by itself.
    let status = if view.status == Some(200) { " status: 200" } else { "" };
    report.header += &format!("{status} challenge: {}", challenge.map_or("null", Challenge::as_str));
    let mut reply = Reply::from(report).with_notes(challenge.map(challenge_note));
    if page.is_some_and(|page| page.asks_basic_credentials()) {
        reply = reply.with_note(GIVE_CREDENTIALS);
    }
    reply.with_typed(ViewData::of(&view, challenge))
}

async fn report(call: &Call, context: &Context, result: ActionResult, detail: Detail) -> Result<Report> {
    let mut report = match detail {
        Detail::Changes => context.report(result, call.view_chars()).await?,
        Detail::Summary => context.report_briefly(result),
    };
    if let (Some(tab), Some(error)) = (context.current(), report.console_error())
        && let Some(place) = place_in_own_app(call, &tab, error).await
    {
        report.locate_console_error(&place);
    }
    Ok(report)
}

fn challenge_note(challenge: Challenge) -> String {
    format!("this is not the content but a challenge ({}): try `solve_challenge`", challenge.as_str())
}
