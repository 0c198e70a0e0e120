//! Copies a PDF's bytes on their way to Chrome's viewer, which does not expose them. Requesting the file again would
//! fail for a link that works once, and for the response to a form.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webrain_cdp::Session;
use webrain_policy::Zone;

use super::stream::read_stream;
use super::tab::Page;
use crate::{Error, Result, clip, text};

/// The viewer gets the PDF in one message, so all of it is held in memory.
const MAX_BYTES: usize = 32 << 20;

/// Whether a `Fetch.requestPaused` event is for a response, not a request.
pub(super) fn is_response(params: &Value) -> bool {
    !params["responseStatusCode"].is_null() || !params["responseErrorReason"].is_null()
}

/// Lets a paused response through, copying it first if it is a PDF for the viewer.
pub(super) fn on_response_paused(page: &Arc<Page>, session: &Session, params: Value) {
    if should_copy(page, &params) {
        tokio::spawn(copy_and_forward(page.clone(), session.clone(), params));
    } else {
        session.send("Fetch.continueRequest", json!({ "requestId": params["requestId"] }));
    }
}

fn should_copy(page: &Page, params: &Value) -> bool {
    let header = |name: &str| {
        let mut headers = params["responseHeaders"].as_array().into_iter().flatten();
        let found = headers.find(|header| text(&header["name"]).eq_ignore_ascii_case(name));
        found.map(|header| text(&header["value"]).to_lowercase()).unwrap_or_default()
    };
    // A response that we forward no longer has a remote IP address, so the policy cannot check it. No check is needed
    // if a certificate vouches for the host, or if the address was allowed to be private.
    let needs_no_ip_check = || {
        text(&params["request"]["url"]).starts_with("https:")
            || page.state().checks.zone_of(&text(&params["networkId"])) == Some(Zone::Private)
    };
    params["frameId"] == *page.target
        && params["responseStatusCode"] == 200
        && header("content-type").starts_with("application/pdf")
        && !header("content-disposition").starts_with("attachment")
        && header("content-length").parse().unwrap_or(0) <= MAX_BYTES
        && needs_no_ip_check()
}

async fn copy_and_forward(page: Arc<Page>, session: Session, params: Value) {
    let id = &params["requestId"];
    match read_body(&session, id).await {
        Ok(bytes) => {
            let headers = &params["responseHeaders"];
            let body = STANDARD.encode(&bytes);
            page.state().incoming_pdf = Some((text(&params["networkId"]), bytes.into()));
            let response = json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            session.send("Fetch.fulfillRequest", response);
        }
        Err(refusal @ Error::Blocked(_)) => {
            page.add_notice(format!("{} was not loaded: {refusal}", clip(&text(&params["request"]["url"]), 200)));
            page.state().checks.refusal = Some(refusal);
            session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
        }
        Err(_) => session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": "ConnectionClosed" })),
    }
}

async fn read_body(session: &Session, request_id: &Value) -> Result<Vec<u8>> {
    let reply = session.call("Fetch.takeResponseBodyAsStream", json!({ "requestId": request_id })).await?;
    let mut bytes = Vec::new();
    let append = |chunk: &[u8]| {
        bytes.extend_from_slice(chunk);
        if bytes.len() > MAX_BYTES {
            return Err(Error::Blocked(format!(
                "a PDF that does not state its size is shown up to {} MB; read it with `pdf_extract`",
                MAX_BYTES >> 20
            )));
        }
        Ok(())
    };
    read_stream(session, &reply["stream"], append).await?;
    Ok(bytes)
}
