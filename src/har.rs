//! A tab's requests as an HTTP Archive (HAR 1.2), with secrets masked. Such files are made to be passed on.

use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use url::Url;
use webrain_browser::{Cookie, Request, Tab};
use webrain_redact::{MASK, Redactor};

use crate::named_secrets::{is_secret, masked};

const MAX_BODY_BYTES: usize = 1 << 20;
/// A shorter cookie is a setting, as one that holds an address is. Masking its value elsewhere would only do damage.
const MIN_SECRET_COOKIE_BYTES: usize = 16;
/// What HAR writes for a size or a time that is not known.
const UNKNOWN: i64 = -1;

/// Whether a file's name asks for an archive.
pub fn is_named_by(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("har"))
}

/// The archive of `requests`, with the text of each response that the browser still has.
pub async fn archive(tab: &Tab, requests: &[Request], cookies: &[Cookie]) -> Value {
    let entries: Vec<_> =
        requests.iter().map(|request| async { entry(request, text_body(tab, request).await) }).collect();
    let mut entries = Value::from(join_all(entries).await);
    // Pages repeat their cookies in addresses, headers and bodies, under any name.
    let known = Redactor::default();
    let values = cookies.iter().map(|cookie| &cookie.value);
    for value in values.filter(|value| value.len() >= MIN_SECRET_COOKIE_BYTES && !value.contains("://")) {
        known.add(value);
    }
    known.json(&mut entries);
    let creator = json!({"name": "webrain", "version": env!("CARGO_PKG_VERSION")});
    json!({"log": {"version": "1.2", "creator": creator, "entries": entries}})
}

async fn text_body(tab: &Tab, request: &Request) -> Option<String> {
    // The browser keeps one body for all the hops of a request.
    if header(&request.response_headers, "location").is_some() && request.status >= Some(300) {
        return None;
    }
    let body = tab.response_body(request).await.ok().filter(|body| body.len() <= MAX_BODY_BYTES)?;
    String::from_utf8(body).ok()
}

fn entry(request: &Request, body: Option<String>) -> Value {
    let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
    let total = request.took.or(request.answered_after).unwrap_or_default();
    let wait = request.answered_after.unwrap_or(total).min(total);
    let mut entry = json!({
        "startedDateTime": request.started_at(),
        "time": milliseconds(total),
        "request": request_part(request),
        "response": response_part(request, body),
        "cache": {},
        "timings": {"send": 0, "wait": milliseconds(wait), "receive": milliseconds(total - wait)},
        "_resourceType": request.kind,
    });
    if request.mocked {
        entry["_mocked"] = true.into();
    }
    entry
}

fn request_part(request: &Request) -> Value {
    let url = masked(&request.url);
    let query: Vec<_> = Url::parse(&url).map(|url| url.query_pairs().into_owned().collect()).unwrap_or_default();
    let mut part = json!({
        "method": request.method,
        "url": url,
        "httpVersion": request.protocol,
        "cookies": [],
        "headers": pairs(&request.request_headers),
        "queryString": pairs(&query),
        "headersSize": UNKNOWN,
        "bodySize": 0,
    });
    if let Some(body) = &request.request_body {
        let mime = header(&request.request_headers, "content-type").unwrap_or_default();
        part["postData"] = json!({"mimeType": mime, "text": masked(body)});
        part["bodySize"] = UNKNOWN.into();
    }
    part
}

fn response_part(request: &Request, body: Option<String>) -> Value {
    let mut part = json!({
        "status": request.status.unwrap_or(0),
        "statusText": request.status_text,
        "httpVersion": request.protocol,
        "cookies": [],
        "headers": pairs(&request.response_headers),
        "content": {"size": body.as_ref().map_or(request.bytes, |text| text.len() as u64), "mimeType": request.mime},
        "redirectURL": masked(header(&request.response_headers, "location").unwrap_or_default()),
        "headersSize": UNKNOWN,
        "bodySize": UNKNOWN,
        "_transferSize": request.bytes,
    });
    if let Some(text) = body {
        part["content"]["text"] = masked(&text).into();
    }
    if let Some(failure) = &request.failure {
        part["_error"] = failure.as_str().into();
    }
    part
}

fn header<'a>(headers: &'a [(String, String)], wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
}

fn pairs(pairs: &[(String, String)]) -> Value {
    let shown = |name: &str, value: &str| if is_secret(name) { MASK.into() } else { masked(value) };
    pairs.iter().map(|(name, value)| json!({"name": name, "value": shown(name, value)})).collect()
}
