//! `mock`: answering a page's requests in place of its server.

use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use webrain_browser::{self as browser, MockEffect, MockResponse};
use webrain_net::parse_headers;

use crate::arguments::{Arguments, given};
use crate::registry::{Outcome, Recorded};
use crate::{Call, Context as _, Effects, Error, Reply, Result, Shared, Tool};

const MAX_PATTERN_CHARS: usize = 2000;
const MAX_BODY_BYTES: usize = 10 << 20;
const MAX_DELAY_MS: u64 = 600_000;
const STATUSES: std::ops::RangeInclusive<u16> = 200..=599;

/// Answer, delay or fail the requests whose address matches a pattern. With no arguments, list the mocks.
///
/// A mock holds in all the session's tabs and frames until it is cleared. Where several match, the latest wins.
#[derive(Deserialize, JsonSchema)]
pub struct Mock {
    /// A part of the address, in which * stands for anything.
    pattern: Option<String>,
    /// The response's body. Its type is recognized unless a header gives it.
    #[schemars(with = "Option<String>")]
    body: Option<Value>,
    /// A file that holds the body. It is read now.
    file: Option<PathBuf>,
    /// The response's status; 200 if not given.
    status: Option<u16>,
    /// A header of the response, as "Name: value".
    #[serde(default)]
    header: Vec<String>,
    /// Hold each request this long. With nothing else, the real server then answers.
    delay_ms: Option<u64>,
    /// Fail the request, as a broken connection would.
    #[serde(default)]
    abort: bool,
    /// Remove the mock with this pattern, or with no pattern all of them.
    #[serde(default)]
    clear: bool,
}

impl Tool for Mock {
    type Output = Recorded;

    const NAME: &str = "mock";
    const EFFECTS: Effects = Effects::CHANGES;
    const SHARED: &[Shared] = &[Shared::Session];
    const POSITIONAL: &[&str] = &["pattern"];

    async fn run(self, call: &Call) -> Result<Recorded> {
        let has_effect = self.has_response() || self.abort || self.delay_ms.is_some();
        match (given(&self.pattern).map(str::trim), self.clear, has_effect) {
            (None, false, false) => list(call),
            (pattern, true, false) => clear(call, pattern).await,
            (Some(pattern), false, true) => self.add(call, pattern).await,
            (_, true, true) => Err(Error::usage("clear takes only a pattern").next("leave the rest out")),
            (None, false, true) => Err(Error::usage("`pattern` is missing").next("give one such as /api/cart")),
            (Some(_), false, false) => {
                Err(Error::usage("the mock would do nothing").next("give body, file, status, delay_ms or abort"))
            }
        }
    }
}

impl Mock {
    fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|path| !path.as_os_str().is_empty())
    }

    /// A client may send a JSON body as it is, not as a string.
    fn body(&self) -> Option<String> {
        let body = self.body.as_ref()?;
        Some(body.as_str().map_or_else(|| body.to_string(), String::from)).filter(|body| !body.is_empty())
    }

    fn has_content(&self) -> bool {
        self.body().is_some() || self.file().is_some() || !self.header.is_empty()
    }

    /// An empty body counts only alone, since models fill the arguments that they do not need with empty strings.
    fn has_response(&self) -> bool {
        self.has_content() || self.status.is_some() || (self.body.is_some() && !self.abort && !self.clear)
    }

    async fn add(&self, call: &Call, pattern: &str) -> Result<Recorded> {
        if pattern.chars().count() > MAX_PATTERN_CHARS {
            return Err(Error::usage(format!("the pattern is over {MAX_PATTERN_CHARS} characters")).next("give a part"));
        }
        let delay_ms = self.delay_ms.unwrap_or_default();
        if delay_ms > MAX_DELAY_MS {
            return Err(Error::usage(format!("delay_ms is over {MAX_DELAY_MS}")).next("give a shorter delay"));
        }
        if self.has_content() {
            let script = Arguments::from_iter([("js".into(), "0".into())]);
            call.dispatcher().check(call, "eval", script).during("a mock's body or header could run a script")?;
        }
        let effect = match (self.abort, self.has_response()) {
            (true, true) => {
                return Err(Error::usage("an aborted request has no response").next("give one or the other"));
            }
            (true, false) => MockEffect::Abort,
            (false, true) => MockEffect::Respond(self.response(call)?),
            (false, false) => MockEffect::Forward,
        };
        let mock = browser::Mock::new(pattern.into(), Duration::from_millis(delay_ms), effect);
        let summary = format!("mocking {pattern}: {}", describe(&mock));
        call.session().await?.context.add_mock(mock).await?;
        Ok(Recorded::call(Reply::message(summary)))
    }

    fn response(&self, call: &Call) -> Result<MockResponse> {
        let status = self.status.unwrap_or(200);
        if !STATUSES.contains(&status) {
            return Err(Error::usage(format!("{status} is not the status of a response")).next("give 200 to 599"));
        }
        let reason = StatusCode::from_u16(status)?.canonical_reason().unwrap_or("Mocked");
        let headers = parse_headers(&self.header).map_err(Error::usage)?;
        let headers =
            headers.iter().map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
        let body = match (self.body(), self.file()) {
            (Some(_), Some(_)) => return Err(Error::usage("both body and file are given").next("give one of them")),
            (None, Some(path)) => call.read_file(path, MAX_BODY_BYTES as u64)?,
            (body, None) => body.unwrap_or_default().into_bytes(),
        };
        if body.len() > MAX_BODY_BYTES {
            return Err(
                Error::usage(format!("the body is over {} MB", MAX_BODY_BYTES >> 20)).next("give a smaller one")
            );
        }
        Ok(MockResponse { status, reason, headers: headers.collect(), body })
    }
}

fn describe(mock: &browser::Mock) -> String {
    let effect = match &mock.effect {
        MockEffect::Respond(response) => format!("status {}, {} bytes", response.status, response.body.len()),
        MockEffect::Abort => "abort".into(),
        MockEffect::Forward => "the real response".into(),
    };
    if mock.delay.is_zero() { effect } else { format!("{effect}, after {} ms", mock.delay.as_millis()) }
}

fn list(call: &Call) -> Result<Recorded> {
    let mocks = call.running_session()?.map(|session| session.context.mocks()).unwrap_or_default();
    let rows = mocks.iter().map(|mock| json!({"pattern": mock.pattern, "effect": describe(mock), "hits": mock.hits()}));
    let reply = Reply::own_data(json!({"count": mocks.len(), "mocks": rows.collect::<Vec<_>>()}))?;
    Ok(Recorded(Outcome::Looked(reply)))
}

async fn clear(call: &Call, pattern: Option<&str>) -> Result<Recorded> {
    let removed = match call.running_session()? {
        Some(session) => session.context.remove_mocks(pattern).await,
        None => 0,
    };
    let message = match (removed, pattern) {
        (0, Some(pattern)) => {
            return Err(Error::new(format!("no mock has the pattern {pattern}")).next("`mock` alone lists them"));
        }
        (1, _) => "removed 1 mock".into(),
        (count, _) => format!("removed {count} mocks"),
    };
    Ok(Recorded::call(Reply::message(message)))
}
