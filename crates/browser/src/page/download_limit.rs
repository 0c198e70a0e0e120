//! Which downloads a page may start.
//!
//! Chrome's `DownloadRequestLimiter` lets a tab save one file, and one more after each click, key press or navigation
//! by the user. It is bypassed once CDP sets the download folder, so the same rule is applied here.

use std::sync::Arc;

use serde_json::{Value, json};

use super::context::ContextData;
use super::downloads::Permission;
use super::tab::Page;
use crate::{Result, text};

/// Handles `Browser.downloadWillBegin` for a frame of `page`.
pub(super) fn on_download_start(page: Arc<Page>, event: &Value) {
    let id = text(&event["guid"]);
    let context = page.context.clone();
    context.state().downloads.begin(event);
    if context.options.downloads.is_none() {
        // The browser's own settings and limits apply.
        context.set_download_permission(&id, Permission::Granted);
    } else if page.options.background {
        context.set_download_permission(&id, Permission::RefusedSilently);
    } else if page.take_download_allowance() {
        context.set_download_permission(&id, Permission::Granted);
    } else if context.browser.interactive {
        // We get no event for a person's clicks, so a page that has had any input at all is not limited.
        tokio::spawn(async move {
            let had_input = has_had_input(&page).await.unwrap_or(false);
            context.set_download_permission(&id, if had_input { Permission::Granted } else { Permission::Refused });
        });
    } else {
        context.set_download_permission(&id, Permission::Refused);
    }
}

/// Handles `Browser.downloadWillBegin` for a frame that has been removed. The event does not name its context.
pub(super) fn on_orphan_download_start(context: &ContextData, event: &Value) {
    // In a browser that a person uses, it may come from one of their own tabs.
    if !context.browser.interactive && context.options.downloads.is_some() {
        context.state().downloads.begin(event);
        context.set_download_permission(&text(&event["guid"]), Permission::RefusedSilently);
    }
}

/// Asks in an isolated world, where the page cannot forge the answer.
async fn has_had_input(page: &Page) -> Result<bool> {
    let world = page.session.call("Page.createIsolatedWorld", json!({ "frameId": page.target })).await?;
    let params =
        json!({ "expression": "navigator.userActivation.hasBeenActive", "contextId": world["executionContextId"] });
    Ok(page.session.call("Runtime.evaluate", params).await?["result"]["value"] == true)
}
