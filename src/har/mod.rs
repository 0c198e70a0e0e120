//! A tab's requests as an HTTP Archive (HAR 1.2), with secrets masked. Such files are made to be passed on.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::future::join_all;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use url::Url;
use webrain_browser::{Request, Tab};
use webrain_redact::{MASK, is_secret_name};

const MAX_BODY_BYTES: usize = 1 << 20;
/// What HAR writes for a size or a time that is not known.
const UNKNOWN: i64 = -1;

/// These mean many things elsewhere, but in a query they are usually OAuth's code, an API key or a signature.
const SECRET_IN_QUERY: [&str; 4] = ["code", "key", "session", "sig"];

/// A name and its value. They are found by pattern, since a body may have been cut, or be one part of a page.
static NAMED_VALUES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let in_query = r#"(?:^|[?&#;])(?<name>[\w.%\[\]-]+)=(?<value>[^&#\s"'<>]+)"#;
    let in_json = r#""(?<name>[^"\\]+)"\s*:\s*"(?<value>(?:[^"\\]|\\.)+)"#;
    let in_multipart = r#"; name="(?<name>[^"]+)"\r\n\r\n(?<value>[^\r]+)"#;
    let in_html = r#"\sname=["']?(?<name>[\w.\[\]-]+)[^<>]*?\s(?:value|content)=["']?(?<value>[^"'\s>]+)"#;
    [in_query, in_json, in_multipart, in_html].map(|pattern| Regex::new(pattern).expect("it is valid"))
});

/// Whether a file's name asks for an archive.
pub fn is_named_by(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("har"))
}

/// The archive of `requests`, with the text of each response that the browser still has.
pub async fn archive(tab: &Tab, requests: &[Request]) -> Value {
    let entries: Vec<_> =
        requests.iter().map(|request| async { entry(request, text_body(tab, request).await) }).collect();
    let creator = json!({"name": "webrain", "version": env!("CARGO_PKG_VERSION")});
    json!({"log": {"version": "1.2", "creator": creator, "entries": join_all(entries).await}})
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
    pairs.iter().map(|(name, value)| json!({"name": name, "value": masked(value)})).collect()
}

/// `text` without the values whose names say that they are secret.
fn masked(text: &str) -> String {
    let is_secret = |found: &Captures| {
        is_secret_name(&found["name"])
            || (found[0].starts_with(['?', '&']) && SECRET_IN_QUERY.contains(&&found["name"]))
    };
    let mut text = text.to_owned();
    for pattern in NAMED_VALUES.iter() {
        let secrets = pattern.captures_iter(&text).filter(is_secret);
        let ranges: Vec<_> = secrets.filter_map(|found| Some(found.name("value")?.range())).collect();
        for range in ranges.into_iter().rev() {
            text.replace_range(range, MASK);
        }
    }
    text
}

#[test]
fn values_are_masked_by_their_names() {
    for (text, expected) in [
        ("/a?page=2&access_token=t0k#id_token=t0k", "/a?page=2&access_token=[secret]#id_token=[secret]"),
        (r#"/back?code=t0k {"code":"EUR"}"#, r#"/back?code=[secret] {"code":"EUR"}"#),
        ("user%5Bpassword%5D=p%40ss&author=Ann", "user%5Bpassword%5D=[secret]&author=Ann"),
        (r#"{"a":{"apiKey": "k\"1"},"passenger":"Bo"}"#, r#"{"a":{"apiKey": "[secret]"},"passenger":"Bo"}"#),
        (r#"{"password":"cut sho"#, r#"{"password":"[secret]"#),
        ("form-data; name=\"pwd\"\r\n\r\nt0k\r\n", "form-data; name=\"pwd\"\r\n\r\n[secret]\r\n"),
        (r#"<meta name="csrf-token" content="t0k">"#, r#"<meta name="csrf-token" content="[secret]">"#),
    ] {
        assert_eq!(masked(text), expected);
    }
}
