//! Keeps the bytes of a PDF on their way to Chrome's viewer, which gives them to nobody. Asking the server again
//! would fail for a link that works once, and for the answer to a form.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use webrain_cdp::Session;
use webrain_policy::Zone;

use super::Page;
use crate::{Error, clip, text};

/// The viewer gets the PDF in one message, and only once all of it is here.
const MAX_BYTES: usize = 32 << 20;

/// The PDFs of one tab.
#[derive(Default)]
pub(crate) struct Viewer {
    /// With the id of its loader.
    arriving: Option<(String, Arc<[u8]>)>,
    pub shown: Option<Arc<[u8]>>,
}

impl Viewer {
    /// Notes that the tab has a new top document.
    pub fn begin_page(&mut self, loader: &str) {
        self.shown = self.arriving.take().filter(|(known, _)| known == loader).map(|(_, bytes)| bytes);
    }
}

/// The answers that must wait for our word. The other engines have no viewer.
pub(crate) fn pattern(page: &Page) -> Option<Value> {
    (page.engine == crate::Engine::Chrome && !page.options.aside)
        .then(|| json!({ "resourceType": "Document", "requestStage": "Response" }))
}

/// Deals with a paused request if it has been answered, and says whether it had.
pub(crate) fn answer_paused(page: &Arc<Page>, session: &Session, params: &Value) -> bool {
    if params["responseStatusCode"].is_null() && params["responseErrorReason"].is_null() {
        return false;
    }
    if is_kept(page, params) {
        tokio::spawn(keep(page.clone(), session.clone(), params.clone()));
    } else {
        session.send("Fetch.continueRequest", json!({ "requestId": params["requestId"] }));
    }
    true
}

fn is_kept(page: &Page, params: &Value) -> bool {
    let header = |name: &str| {
        let mut headers = params["responseHeaders"].as_array().into_iter().flatten();
        let found = headers.find(|header| text(&header["name"]).eq_ignore_ascii_case(name));
        found.map(|header| text(&header["value"]).to_lowercase()).unwrap_or_default()
    };
    // An answer that we hand on no longer says which address it came from, so the policy cannot check that. It need
    // not if a certificate vouches for the name, or if the address was allowed to be private.
    let needs_no_check = || {
        text(&params["request"]["url"]).starts_with("https:")
            || page.state().gate.zone_of(&text(&params["networkId"])) == Some(Zone::Private)
    };
    params["frameId"] == *page.target
        && params["responseStatusCode"] == 200
        && header("content-type").starts_with("application/pdf")
        && !header("content-disposition").starts_with("attachment")
        && header("content-length").parse().unwrap_or(0) <= MAX_BYTES
        && needs_no_check()
}

async fn keep(page: Arc<Page>, session: Session, params: Value) {
    let id = &params["requestId"];
    let mut bytes = Vec::new();
    let read = async {
        let stream = session.call("Fetch.takeResponseBodyAsStream", json!({ "requestId": id })).await?["stream"].take();
        crate::pdf::drain(&session, &stream, |piece| {
            bytes.extend_from_slice(piece);
            (bytes.len() <= MAX_BYTES).then_some(()).ok_or_else(too_large)
        })
        .await
    };
    let reason = match read.await {
        Ok(()) => {
            let (headers, body) = (&params["responseHeaders"], STANDARD.encode(&bytes));
            page.state().viewer.arriving = Some((text(&params["networkId"]), bytes.into()));
            let answer = json!({ "requestId": id, "responseCode": 200, "responseHeaders": headers, "body": body });
            return session.send("Fetch.fulfillRequest", answer);
        }
        Err(refusal @ Error::Blocked(_)) => {
            page.announce(format!("{} was not loaded: {refusal}", clip(&text(&params["request"]["url"]), 200)));
            page.state().gate.refusal = Some(refusal);
            "Aborted"
        }
        Err(_) => "ConnectionClosed",
    };
    session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
}

fn too_large() -> Error {
    let limit = MAX_BYTES >> 20;
    Error::Blocked(format!("a PDF that does not state its size is shown up to {limit} MB; read it with pdf_extract"))
}
