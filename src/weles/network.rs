//! The Weles tools for a page's requests.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::{MockResponse, Tab};
use webrain_net::{Method, Request, parse_address, parse_headers};
use webrain_policy::Source;

use crate::arguments::within;
use crate::{Call, Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    pattern: String,
    status: u16,
    content_type: String,
    #[serde(default)]
    body: String,
}

impl Route {
    pub async fn add_to(self, tab: &Tab) -> Result<Value> {
        let Self { pattern, status, content_type, body } = self;
        within("status", status, 200..=599)?;
        parse_headers(&[format!("Content-Type: {content_type}")]).map_err(Error::usage)?;
        let reason = axum::http::StatusCode::from_u16(status)?.canonical_reason().unwrap_or("Unknown");
        let headers = vec![("content-type".into(), content_type)];
        tab.route(&pattern, MockResponse { status, reason, headers, body: body.into() }).await?;
        Ok(json!({"routed": pattern, "status": status}))
    }
}

#[derive(Deserialize)]
pub struct HttpRequest {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    body: Option<String>,
}

impl HttpRequest {
    /// Sends it with the cookies of the call's session.
    pub async fn send(self, call: &Call) -> Result<Value> {
        let mut request = Request::get(parse_address(&self.url).map_err(Error::usage)?, Source::Caller);
        let method = self.method.unwrap_or_else(|| "GET".into()).to_ascii_uppercase();
        request.method = Method::from_bytes(method.as_bytes()).map_err(Error::usage)?;
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        request.headers = parse_headers(&headers).map_err(Error::usage)?;
        request.body = self.body.map(Into::into);
        let mut response = call.http().await?.send(request).await?;
        let bytes = response.bytes().await?;
        let body = webrain_load::decode(&bytes, &response.headers).map(|decoded| decoded.text);
        let ok = (200..300).contains(&response.status);
        Ok(json!({"url": response.url, "status": response.status, "ok": ok, "body": body}))
    }
}

/// The numbers of the last console message and request that the caller has cleared.
#[derive(Default)]
pub struct Cleared {
    message: AtomicUsize,
    request: AtomicU64,
}

/// What the tab's page has reported since it was loaded, or since the last call with `clear`.
pub async fn events(tab: &Tab, cleared: &Cleared, clear: bool) -> Value {
    let ((mut messages, _), (mut requests, _)) = (tab.console().await, tab.requests());
    messages.retain(|message| message.number > cleared.message.load(Ordering::Relaxed));
    requests.retain(|request| request.id > cleared.request.load(Ordering::Relaxed));
    if clear {
        cleared.message.fetch_max(messages.last().map_or(0, |last| last.number), Ordering::Relaxed);
        cleared.request.fetch_max(requests.last().map_or(0, |last| last.id), Ordering::Relaxed);
    }
    let errors: Vec<_> = messages.iter().filter(|message| message.level == "error").map(|it| &it.text).collect();
    let (mut failed, mut responses) = (Vec::new(), Vec::new());
    for webrain_browser::Request { method, url, status, failure, .. } in &requests {
        if let Some(failure) = failure {
            failed.push(format!("{method} {url} — {failure}"));
        }
        if let Some(status) = status {
            responses.push(json!({"url": url, "status": status, "method": method}));
        }
    }
    json!({"consoleErrors": errors, "failedRequests": failed, "responses": responses})
}
