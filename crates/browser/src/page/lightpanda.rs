//! Workarounds for where Lightpanda's events differ from what CDP describes.

use serde_json::json;
use webrain_cdp::{Event, Session};

use super::tab::Page;
use crate::{clip, quote, text};

pub(super) fn set_up(session: &Session) {
    let source = include_str!("../../page/lightpanda/beacon.js");
    session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
}

/// Reports a dialog or a new tab, neither of which the caller can reach. Returns whether the event was one of those.
pub(super) fn handle_unsupported(page: &Page, event: &Event<'_>) -> bool {
    match event.method {
        "Page.javascriptDialogOpening" => {
            let params = event.value();
            let kind = text(&params["type"]);
            let message = quote(&text(&params["message"]));
            page.add_notice(format!(
                "the {kind} dialog {message} was dismissed, because lightpanda cannot wait for an answer"
            ));
            true
        }
        // A new tab shows up as a frame that was never attached.
        "Page.frameRequestedNavigation" if !page.state().frames.contains_key(&text(&event.value()["frameId"])) => {
            let url = clip(&text(&event.value()["url"]), 300);
            page.add_notice(format!(
                "the page opened {url} in a second tab, which lightpanda cannot show; `navigate` there"
            ));
            true
        }
        _ => false,
    }
}
