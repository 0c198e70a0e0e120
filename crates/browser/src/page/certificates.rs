//! Deciding about each certificate that the browser cannot verify. The browser asks for every connection, so accepting
//! one host's certificate leaves all other hosts checked, in redirects and subresources too.

use serde_json::{Value, json};
use url::{Position, Url};
use webrain_cdp::Session;
use webrain_policy::{certificate_accepted_note, how_to_trust};

use super::logs::Request;
use super::tab::Page;
use crate::{Error, clip, text};

pub(super) fn set_up(session: &Session) {
    session.send("Security.enable", json!({}));
    session.send("Security.setOverrideCertificateErrors", json!({ "override": true }));
}

pub(super) fn on_error(page: &Page, params: &Value) {
    let url = Url::parse(&text(&params["requestURL"])).ok();
    let is_accepted = url.as_ref().is_some_and(|url| page.policy().accepts_any_certificate(url));
    match url {
        Some(url) if is_accepted => note_once(page, certificate_accepted_note(&url)),
        Some(url) => record_refusal(page, &url, &text(&params["errorType"])),
        None => {}
    }
    let action = if is_accepted { "continue" } else { "cancel" };
    page.session.send("Security.handleCertificateError", json!({ "eventId": params["eventId"], "action": action }));
}

fn note_once(page: &Page, note: String) {
    if !page.options.background && page.context.state().certificate_notes.insert(note.clone()) {
        page.add_notice(note);
    }
}

/// The browser reports a cancelled request only as aborted, so the cause is recorded here.
fn record_refusal(page: &Page, url: &Url, fault: &str) {
    let host = url.host_str().unwrap_or_default();
    let cause = format!("the certificate of {host} is not trusted (net::{fault}); {}", how_to_trust(host));
    let address = clip(&url[..Position::AfterQuery], 300);
    let is_its_document = |request: &Request| {
        request.kind == "document" && request.frame == page.target && clip(&request.url, 300) == address
    };
    let is_for_top = page.state().network.open().any(is_its_document);
    if is_for_top {
        page.add_notice(format!("{address} was not loaded: {cause}"));
        page.state().checks.refusal = Some(Error::Blocked(cause));
    } else {
        note_once(page, format!("a request was refused: {cause}"));
    }
}
