//! A page's requests, in a buffer of a fixed size.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;
use webrain_cdp::Session;
use webrain_redact::is_secret_name;

use crate::{clip, text};

const MAX_REQUESTS: usize = 500;
const MAX_TEXT_CHARS: usize = 2000;
const MAX_HEADERS: usize = 60;
const MAX_HEADER_CHARS: usize = 500;

/// A request that the page made. Headers that carry credentials are masked.
#[derive(Clone)]
pub struct Request {
    /// Its number in this tab.
    pub id: u64,
    /// `GET`, `POST` and so on.
    pub method: String,
    /// Its address.
    pub url: String,
    /// `document`, `script`, `fetch`, `image`, `media` and so on.
    pub kind: String,
    /// The status of its response.
    pub status: Option<u16>,
    /// The words after that status, if the server sent any.
    pub status_text: String,
    /// The protocol of its response, such as `http/1.1` or `h2`.
    pub protocol: String,
    /// Whether a mock took it.
    pub mocked: bool,
    /// How long its response took to begin.
    pub answered_after: Option<Duration>,
    /// The media type of its response.
    pub mime: String,
    /// Why it failed.
    pub failure: Option<String>,
    /// How long it took, once it has ended.
    pub took: Option<Duration>,
    /// The bytes that came over the network.
    pub bytes: u64,
    /// The headers that were sent.
    pub request_headers: Vec<(String, String)>,
    /// What the masked ones among them held, for masking it elsewhere too. Never to be shown.
    pub credentials: Vec<String>,
    /// The headers that came back.
    pub response_headers: Vec<(String, String)>,
    /// The start of what was sent.
    pub request_body: Option<String>,
    pub(crate) key: String,
    pub(crate) loader: String,
    pub(crate) frame: String,
    pub(crate) started: Instant,
    pub(crate) timestamp: Timestamp,
    pub(crate) session: Session,
}

#[derive(Default)]
pub(crate) struct Network {
    pub requests: VecDeque<Request>,
    pub dropped: usize,
    last_id: u64,
    /// The requests of scripts that failed since the last report.
    failures: Vec<String>,
    /// The key and address of each request that a mock took before its start was reported.
    mocked_early: Vec<(String, String)>,
    /// Since when a WebSocket has been waiting for its handshake.
    pub connecting: Option<Instant>,
}

impl Network {
    /// Records one event, and returns the request that it concerned.
    pub fn record(&mut self, session: &Session, method: &str, params: &Value) -> Option<&Request> {
        match method {
            "Network.webSocketCreated" => self.connecting = Some(Instant::now()),
            "Network.webSocketHandshakeResponseReceived" | "Network.webSocketClosed" => self.connecting = None,
            _ => {}
        }
        let key = params["requestId"].as_str()?;
        let known = self.requests.iter().rposition(|request| request.key == key);
        if method == "Network.requestWillBeSent" {
            if let Some(hop) = known.map(|at| &mut self.requests[at]) {
                hop.set_response(&params["redirectResponse"]);
                hop.took = Some(hop.started.elapsed());
            }
            return self.begin(session, key, params);
        }
        let request = &mut self.requests[known?];
        match method {
            "Network.responseReceived" => request.set_response(&params["response"]),
            "Network.responseReceivedExtraInfo" if request.status.is_none() => {
                request.status = status(&params["statusCode"]).filter(|code| *code >= 400);
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                request.took = Some(request.started.elapsed());
                request.session = session.clone();
                request.bytes = params["encodedDataLength"].as_f64().unwrap_or_default() as u64;
                request.failure = params["errorText"].as_str().map(String::from);
            }
            _ => return None,
        }
        let has_outcome =
            method == "Network.responseReceived" || (method == "Network.loadingFailed" && request.status.is_none());
        if has_outcome
            && self.failures.len() < MAX_REQUESTS
            && let Some(failure) = request.failure_summary()
        {
            self.failures.push(failure);
        }
        Some(request)
    }

    fn begin(&mut self, session: &Session, key: &str, params: &Value) -> Option<&Request> {
        let sent = &params["request"];
        let url = sent["url"].as_str().filter(|url| !url.starts_with("data:"))?;
        if self.requests.len() == MAX_REQUESTS {
            let oldest = self.requests.iter().position(|request| request.took.is_some() && request.kind != "document");
            self.requests.remove(oldest.unwrap_or_default());
            self.dropped += 1;
        }
        self.last_id += 1;
        self.requests.push_back(Request {
            id: self.last_id,
            method: text(&sent["method"]),
            url: clip(url, MAX_TEXT_CHARS),
            kind: text(&params["type"]).to_lowercase(),
            status: None,
            status_text: String::new(),
            protocol: String::new(),
            mocked: self.mocked_early.extract_if(.., |mocked| mocked.0 == key && mocked.1 == url).count() > 0,
            answered_after: None,
            mime: String::new(),
            failure: None,
            took: None,
            bytes: 0,
            request_headers: headers(&sent["headers"]),
            credentials: credentials(&sent["headers"]),
            response_headers: Vec::new(),
            request_body: sent["postData"].as_str().map(|body| clip(body, 2 * MAX_TEXT_CHARS)),
            key: key.into(),
            loader: text(&params["loaderId"]),
            frame: text(&params["frameId"]),
            started: Instant::now(),
            timestamp: Timestamp::now(),
            session: session.clone(),
        });
        self.requests.back()
    }

    /// The latest hop of the request with this key. A document's key is its loader's id.
    pub fn find(&self, key: &str) -> Option<&Request> {
        self.requests.iter().rfind(|request| request.key == key)
    }

    /// Records that a mock has taken the hop of a request that goes to `url`.
    pub fn mark_mocked(&mut self, key: &str, url: &str) {
        match self.requests.iter_mut().rfind(|request| request.key == key) {
            Some(request) if request.url == clip(url, MAX_TEXT_CHARS) => request.mocked = true,
            // A worker's request has no key, and is never reported.
            _ if key.is_empty() || self.mocked_early.len() == MAX_REQUESTS => {}
            _ => self.mocked_early.push((key.into(), url.into())),
        }
    }

    pub fn take_failures(&mut self) -> Vec<String> {
        std::mem::take(&mut self.failures)
    }

    pub fn open(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| request.took.is_none())
    }

    /// Ends a frame's requests. The browser sends no more events for those of a document that has gone.
    pub fn abandon(&mut self, frame: &str, except_loader: &str) {
        for request in
            self.requests.iter_mut().filter(|request| request.frame == frame && request.loader != except_loader)
        {
            request.took.get_or_insert(request.started.elapsed());
        }
    }

    pub fn begin_page(&mut self, loader: &str) {
        self.requests.retain(|request| request.loader == loader);
        self.dropped = 0;
        self.failures.clear();
        self.mocked_early.clear();
    }
}

impl Request {
    /// When it was sent, in ISO 8601.
    pub fn started_at(&self) -> String {
        format!("{:.3}", self.timestamp)
    }

    /// Its method, address and outcome, if a script made it and it failed.
    pub fn failure_summary(&self) -> Option<String> {
        if !matches!(&*self.kind, "fetch" | "xhr") {
            return None;
        }
        let outcome = match (self.status, &self.failure) {
            (Some(status), _) if status >= 400 => status.to_string(),
            // A request that the page or we cancelled has not failed.
            (None, Some(error)) if !error.contains("ABORTED") && !error.contains("BY_CLIENT") => error.clone(),
            _ => return None,
        };
        Some(format!("{} {} {outcome}", self.method, crate::quote(&clip(&self.url, 120))))
    }

    fn set_response(&mut self, response: &Value) {
        self.status = status(&response["status"]).or(self.status);
        self.status_text = text(&response["statusText"]);
        self.protocol = text(&response["protocol"]);
        self.answered_after = Some(self.started.elapsed());
        self.mime = text(&response["mimeType"]);
        self.response_headers = headers(&response["headers"]);
    }
}

fn status(code: &Value) -> Option<u16> {
    code.as_u64()?.try_into().ok().filter(|code| *code > 0)
}

fn headers(headers: &Value) -> Vec<(String, String)> {
    let pairs = headers.as_object().into_iter().flatten().take(MAX_HEADERS).map(|(name, value)| {
        let name = name.to_lowercase();
        let value = if is_secret_name(&name) { "(masked)".into() } else { clip(&text(value), MAX_HEADER_CHARS) };
        (name, value)
    });
    pairs.collect()
}

/// The values of the secret headers, without a scheme such as `Bearer`.
fn credentials(headers: &Value) -> Vec<String> {
    let secret = headers.as_object().into_iter().flatten().take(MAX_HEADERS).filter(|(name, _)| is_secret_name(name));
    secret.filter_map(|(_, value)| Some(clip(value.as_str()?.rsplit(' ').next()?, MAX_TEXT_CHARS))).collect()
}

/// Chrome's name for a network failure, with plain words for the usual ones.
pub(crate) fn explain_network_error(failure: &str) -> String {
    let words = match failure.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => "the host name is unknown",
        "CONNECTION_REFUSED" => "nothing listens there",
        "EMPTY_RESPONSE" | "CONNECTION_RESET" | "CONNECTION_CLOSED" | "CONNECTION_ABORTED" | "SOCKET_NOT_CONNECTED" => {
            "the server dropped the connection"
        }
        "TOO_MANY_REDIRECTS" => "it redirects in a loop",
        "UNSAFE_PORT" => "browsers refuse that port",
        "INVALID_AUTH_CREDENTIALS" => "its server wants a user name and password in the address",
        "INTERNET_DISCONNECTED" => "the network is offline",
        "FILE_NOT_FOUND" => "there is no such file",
        "PROXY_CONNECTION_FAILED" => "the proxy was not reached (--allow-domains, if given, must name it too)",
        code if code.starts_with("CERT_") => "its certificate is not trusted",
        "" => return "the browser gave no reason".into(),
        _ => return failure.into(),
    };
    format!("{words} ({failure})")
}
