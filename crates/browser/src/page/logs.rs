//! A page's console messages and requests, in buffers of a fixed size.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use webrain_cdp::{Event, Session};

use crate::{clip, text};

const MAX_MESSAGES: usize = 500;
const MAX_REQUESTS: usize = 500;
const MAX_TEXT_CHARS: usize = 2000;
/// Parsing a message takes several times its size, and only its start would be kept.
const MAX_PARSED_BYTES: usize = 8 << 20;
const MAX_HEADERS: usize = 60;
const MAX_HEADER_CHARS: usize = 500;
const SECRET_HEADERS: [&str; 6] =
    ["cookie", "set-cookie", "authorization", "proxy-authorization", "x-api-key", "x-auth-token"];

/// A console message or an uncaught exception.
#[derive(Clone, Debug, Serialize)]
pub struct Message {
    /// `log`, `info`, `warning`, `error` and so on.
    pub level: String,
    /// What it says.
    pub text: String,
    /// The script and line that it came from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub source: String,
}

#[derive(Default)]
pub(crate) struct Console {
    pub messages: VecDeque<Message>,
    /// How many messages no longer fit.
    pub dropped: usize,
    /// The errors that no report has mentioned: how many, and the first.
    pub unreported_errors: Option<(usize, String)>,
    /// How many messages the page has written.
    pub count: usize,
}

impl Console {
    pub fn record(&mut self, event: &Event<'_>) {
        let params = match event.params.len() {
            0..MAX_PARSED_BYTES => event.value(),
            size => json!({ "type": "warning", "args": [{ "value": format!("(a message of {} MB)", size >> 20) }] }),
        };
        let exception = &params["exceptionDetails"];
        let (level, message, stack) = match params["args"].as_array() {
            Some(args) => {
                let message = args.iter().map(preview).collect::<Vec<_>>().join(" ");
                (text(&params["type"]), message, &params["stackTrace"])
            }
            None => {
                let message = format!("{} {}", text(&exception["text"]), preview(&exception["exception"]));
                ("error".into(), message, &exception["stackTrace"])
            }
        };
        if level == "error" || level == "assert" {
            let first_line = message.lines().next().unwrap_or_default();
            let (count, _) = self.unreported_errors.get_or_insert_with(|| (0, clip(first_line, 160)));
            *count += 1;
        }
        self.count += 1;
        self.messages.push_back(Message { level, text: clip(&message, MAX_TEXT_CHARS), source: source_of(stack) });
        if self.messages.len() > MAX_MESSAGES {
            self.messages.pop_front();
            self.dropped += 1;
        }
    }

    pub fn begin_page(&mut self) {
        *self = Self::default();
    }
}

/// The script and line at the top of a stack trace, or nothing.
fn source_of(stack: &Value) -> String {
    let frame = &stack["callFrames"][0];
    let url = text(&frame["url"]);
    if url.is_empty() {
        return url;
    }
    format!("{}:{}", clip(&url, 200), frame["lineNumber"].as_u64().unwrap_or_default() + 1)
}

/// A value as the console would print it.
pub(crate) fn preview(object: &Value) -> String {
    let properties = object["preview"]["properties"].as_array().filter(|_| object["subtype"] != "error");
    match (&object["value"], properties) {
        (Value::String(string), _) => string.clone(),
        (_, Some(properties)) if object["subtype"] == "array" => {
            format!("[{}]", properties.iter().map(|each| text(&each["value"])).collect::<Vec<_>>().join(", "))
        }
        (_, Some(properties)) if object["subtype"].is_null() => {
            let pairs = properties.iter().map(|each| format!("{}: {}", text(&each["name"]), text(&each["value"])));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (Value::Null, _) => {
            ["description", "subtype", "type"].iter().find_map(|key| object[key].as_str()).unwrap_or_default().into()
        }
        (value, _) => value.to_string(),
    }
}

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
    /// The headers that came back.
    pub response_headers: Vec<(String, String)>,
    /// The start of what was sent.
    pub request_body: Option<String>,
    pub(crate) key: String,
    pub(crate) loader: String,
    pub(crate) frame: String,
    pub(crate) started: Instant,
    pub(crate) session: Session,
}

#[derive(Default)]
pub(crate) struct Network {
    pub requests: VecDeque<Request>,
    pub dropped: usize,
    last_id: u64,
    /// The requests of scripts that failed since the last report.
    failures: Vec<String>,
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
            mime: String::new(),
            failure: None,
            took: None,
            bytes: 0,
            request_headers: headers(&sent["headers"]),
            response_headers: Vec::new(),
            request_body: sent["postData"].as_str().map(|body| clip(body, 2 * MAX_TEXT_CHARS)),
            key: key.into(),
            loader: text(&params["loaderId"]),
            frame: text(&params["frameId"]),
            started: Instant::now(),
            session: session.clone(),
        });
        self.requests.back()
    }

    /// The latest hop of the request with this key. A document's key is its loader's id.
    pub fn find(&self, key: &str) -> Option<&Request> {
        self.requests.iter().rfind(|request| request.key == key)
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
    }
}

impl Request {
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
        let value =
            if SECRET_HEADERS.contains(&&*name) { "(masked)".into() } else { clip(&text(value), MAX_HEADER_CHARS) };
        (name, value)
    });
    pairs.collect()
}
