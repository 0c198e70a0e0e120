//! `fetch_http`: one HTTP exchange, as it is.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use webrain_load::decode;
use webrain_net::header::{CONTENT_TYPE, HeaderValue};
use webrain_net::parse_address;
use webrain_net::{HeaderMap, Method, Request, parse_headers};
use webrain_policy::Source;

use crate::arguments::given;
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool};

/// Send an HTTP request, never with a browser; answers with `{url, status, headers, body}`.
///
/// It sends the session's cookies and follows redirects. Headers stay with the origin that they were given for, and
/// a redirect that would take the body to another origin is returned, not followed. An error status is an answer.
#[derive(Deserialize, JsonSchema)]
pub struct FetchHttp {
    /// The address.
    url: String,
    /// Default GET, or POST with a body.
    method: Option<String>,
    /// Each as "Name: value".
    #[serde(default)]
    headers: Vec<String>,
    /// Sent as JSON if it is JSON and else as a form, unless a header gives the type.
    body: Option<String>,
}

impl Tool for FetchHttp {
    type Output = Reply;

    const NAME: &str = "fetch_http";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        let mut request = Request::get(parse_address(&self.url).map_err(Error::usage)?, Source::Caller);
        let body = self.body.filter(|body| !body.is_empty());
        let method =
            given(&self.method).unwrap_or(if body.is_some() { "POST" } else { "GET" }).trim().to_ascii_uppercase();
        request.method = Method::from_bytes(method.as_bytes()).map_err(|_| {
            Error::usage(format!("{method:?} is not an HTTP method")).next("use one such as GET or POST")
        })?;
        request.headers = parse_headers(&self.headers).map_err(Error::usage)?;
        if let Some(body) = body {
            let is_json = body.trim_start().starts_with(['{', '['])
                && serde_json::from_str::<serde::de::IgnoredAny>(&body).is_ok();
            let kind = if is_json { "application/json" } else { "application/x-www-form-urlencoded" };
            request.headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
            request.body = Some(body.into());
        }
        let mut response = call.http().await?.send(request).await?;
        let bytes = response.bytes().await?;
        let body = decode(&bytes, &response.headers).map(|decoded| decoded.text);
        let answer =
            json!({"url": response.url, "status": response.status, "headers": shown(&response.headers), "body": body});
        let reply = Reply::data(answer)?;
        Ok(match body {
            Some(_) => reply.with_rows("body"),
            None => {
                reply.with_note(format!("the body is {} bytes that are not text; save it with `download`", bytes.len()))
            }
        })
    }

    fn access(&self) -> Access {
        let only_reads = match given(&self.method) {
            Some(method) => ["GET", "HEAD"].iter().any(|safe| method.trim().eq_ignore_ascii_case(safe)),
            None => given(&self.body).is_none(),
        };
        if only_reads { Access::Shared } else { Access::Exclusive }
    }
}

fn shown(headers: &HeaderMap) -> Map<String, Value> {
    let value = |name: &str| {
        if name.contains("cookie") || name.contains("authorization") {
            return "[masked]".into();
        }
        headers
            .get_all(name)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()))
            .collect::<Vec<_>>()
            .join(", ")
            .into()
    };
    headers.keys().map(|name| (name.to_string(), value(name.as_str()))).collect()
}
