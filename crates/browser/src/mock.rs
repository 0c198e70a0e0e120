//! Mocks: which requests they match, and the responses that they give.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::text;

/// What is done, in place of the server, with the requests whose address matches a pattern.
#[derive(Debug)]
pub struct Mock {
    /// A part of the address, in which `*` stands for anything.
    pub pattern: String,
    /// How long a request is held first.
    pub delay: Duration,
    /// What happens to it then.
    pub effect: MockEffect,
    /// For a route, in place of `pattern`: the target id of its one tab, and what a whole address must match.
    pub(crate) route: Option<(String, Regex)>,
    hits: AtomicUsize,
}

/// What a mock does with a request.
#[derive(Debug)]
pub enum MockEffect {
    /// Answers it.
    Respond(MockResponse),
    /// Fails it, as a broken connection would.
    Abort,
    /// Lets it go on to its server.
    Forward,
}

/// A response that no server sent.
#[derive(Debug)]
pub struct MockResponse {
    /// Its HTTP status.
    pub status: u16,
    /// The status's name, such as `Not Found`.
    pub reason: &'static str,
    /// Valid headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// Its body.
    pub body: Vec<u8>,
}

impl Mock {
    /// A mock that has had no request yet.
    pub fn new(pattern: String, delay: Duration, effect: MockEffect) -> Self {
        Self { pattern, delay, effect, route: None, hits: AtomicUsize::new(0) }
    }

    /// How many requests it has had.
    pub fn hits(&self) -> usize {
        self.hits.load(Ordering::Relaxed)
    }

    pub(crate) fn count_hit(&self) {
        self.hits.fetch_add(1, Ordering::Relaxed);
    }

    /// Its pattern as `Fetch.enable` takes it, where `?` is a wildcard too.
    pub(crate) fn fetch_pattern(&self) -> String {
        if self.route.is_some() {
            return "*".into();
        }
        format!("*{}*", self.pattern.replace('\\', r"\\").replace('?', r"\?"))
    }
}

impl MockResponse {
    /// The answer to a CORS preflight that allows all that it asks for, if `request` is one.
    pub(crate) fn for_preflight(request: &Value) -> Option<Self> {
        let method = header_of(request, "access-control-request-method").filter(|_| request["method"] == "OPTIONS")?;
        let headers = [
            ("access-control-allow-methods", method),
            ("access-control-allow-headers", header_of(request, "access-control-request-headers").unwrap_or_default()),
            // The real server must be asked again once the mock is gone.
            ("access-control-max-age", "0".into()),
        ];
        let headers = headers.map(|(name, value)| (name.to_owned(), value)).into();
        Some(Self { status: 204, reason: "No Content", headers, body: Vec::new() })
    }

    /// The parameters of `Fetch.fulfillRequest` that answer a `Fetch.requestPaused` event.
    pub(crate) fn fulfil_params(&self, paused: &Value) -> Value {
        let headers = self.headers_for(&paused["request"], &text(&paused["resourceType"]));
        let headers: Vec<_> = headers.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect();
        json!({
            "requestId": paused["requestId"], "responseCode": self.status, "responsePhrase": self.reason,
            "responseHeaders": headers, "body": STANDARD.encode(&self.body),
        })
    }

    /// Its own headers, and defaults for those that a page needs in order to use it.
    fn headers_for(&self, request: &Value, resource_type: &str) -> Vec<(String, String)> {
        let mut defaults = vec![("cache-control", "no-store".to_owned())];
        if let Some(content_type) = content_type_of(&self.body, resource_type) {
            defaults.push(("content-type", format!("{content_type}; charset=utf-8")));
        }
        if let Some(origin) = header_of(request, "origin") {
            let names: Vec<_> = self.headers.iter().map(|(name, _)| name.as_str()).collect();
            defaults.push(("access-control-allow-origin", origin));
            defaults.push(("access-control-allow-credentials", "true".into()));
            defaults.push(("access-control-expose-headers", names.join(", ")));
        }
        let mut headers = self.headers.clone();
        for (name, value) in defaults {
            if !value.is_empty() && self.headers.iter().all(|(own, _)| own != name) {
                headers.push((name.into(), value));
            }
        }
        headers
    }
}

fn header_of(request: &Value, name: &str) -> Option<String> {
    let (_, value) = request["headers"].as_object()?.iter().find(|(sent, _)| sent.eq_ignore_ascii_case(name))?;
    Some(text(value))
}

/// The media type of a text, by its content and by what asked for it. The browser recognizes other bodies by itself.
fn content_type_of(body: &[u8], resource_type: &str) -> Option<&'static str> {
    let text = str::from_utf8(body).ok()?.trim_start_matches('\u{feff}').trim_start();
    let is_json = text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok();
    Some(match resource_type {
        _ if is_json => "application/json",
        _ if text.starts_with("%PDF") => "application/pdf",
        "Script" => "text/javascript",
        "Stylesheet" => "text/css",
        "Image" => "image/svg+xml",
        _ if text.starts_with("data:") || text.starts_with("event:") => "text/event-stream",
        _ if text.starts_with("<?xml") => "application/xml",
        _ if resource_type == "Document" || text.starts_with('<') => "text/html",
        _ => "text/plain",
    })
}
