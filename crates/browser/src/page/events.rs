//! Passes each of a tab's events to the code that handles it.

use std::sync::Arc;

use serde_json::json;
use webrain_cdp::{Event, Session};

use super::tab::Page;
use super::{certificates, intercept, lightpanda, obscura, pdf_viewer};
use crate::{Engine, text};

/// The browser keeps every logged object alive for the debugger, so they are released after this many messages.
const CONSOLE_RELEASE_INTERVAL: usize = 200;

pub(super) fn handle(page: &Arc<Page>, session: &Session, event: &Event<'_>) {
    if page.engine() == Engine::Lightpanda && lightpanda::handle_unsupported(page, event) {
        return;
    }
    if page.engine() == Engine::Obscura && obscura::handle_first(page, event) {
        return;
    }
    if event.method == "Runtime.exceptionThrown" && !page.options.background {
        page.context.record_exception(&event.value());
    }
    match event.method {
        "Fetch.requestPaused" => {
            let params = event.value();
            if intercept::is_for_blank_document(page, &params) {
                intercept::serve_blank_document(session, &params);
            } else if pdf_viewer::is_response(&params) {
                pdf_viewer::on_response_paused(page, session, params);
            } else {
                intercept::on_request_paused(page, session, params);
            }
        }
        "Page.screencastFrame" => page.on_picture(&event.value()),
        "Fetch.authRequired" => intercept::on_auth_required(page, session, &event.value()),
        "Network.dataReceived" | "Network.requestServedFromCache" | "Network.policyUpdated" => {}
        method if method.starts_with("Network.") => {
            let params = event.value();
            page.update(|state| state.on_network_event(session, method, &params));
            if method == "Network.responseReceived" && params["type"] == "Document" {
                intercept::on_document_response(page, &params);
            }
        }
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => on_console_message(page, session, event),
        "Security.certificateError" => certificates::on_error(page, &event.value()),
        "Debugger.scriptParsed" => page.state().scripts.record(&event.value()),
        method if method.starts_with("Page.") || method.starts_with("Inspector.") => {
            let params = event.value();
            page.update(|state| state.on_page_event(session, method, &params));
            if params["frame"]["id"] == *page.target && !page.options.background {
                page.context.record_origin(text(&params["frame"]["securityOrigin"]));
            }
        }
        _ => {}
    }
}

fn on_console_message(page: &Arc<Page>, session: &Session, event: &Event<'_>) {
    let mut state = page.state();
    let zone = state.zone_of_session(session);
    if let Some(shallow) = state.console.record(event, zone) {
        let (page, read) = (page.clone(), shallow.read_in_depth(session));
        tokio::spawn(async move {
            let message = read.await;
            page.update(|state| state.console.complete(message));
        });
    }
    if state.console.count.is_multiple_of(CONSOLE_RELEASE_INTERVAL) {
        session.send("Runtime.discardConsoleEntries", json!({}));
    }
}
