//! `fetch_http`: one HTTP exchange, as it is.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;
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

#[derive(Serialize)]
struct HttpResult<'a> {
    url: Url,
    status: u16,
    headers: Map<String, Value>,
    /// `None` if it is not text.
    body: Option<Cow<'a, str>>,
}

impl Tool for FetchHttp {
    type Output = Reply;

    const NAME: &str = "fetch_http";
    const EFFECTS: Effects = Effects::ACTS;
    const SHARED: &[Shared] = Shared::READING;

    async fn run(self, call: &Call) -> Result<Reply> {
        let request = self.request()?;
        let mut response = call.http().await?.send(request).await?;
        let bytes = response.bytes().await?;
        let body = decode(&bytes, &response.headers).map(|decoded| decoded.text);
        let is_text = body.is_some();
        let headers = masked_headers(&response.headers);
        let reply = Reply::data(HttpResult { url: response.url, status: response.status, headers, body })?;
        if is_text {
            return Ok(reply.with_rows("body"));
        }
        Ok(reply.with_note(format!("the body is {} bytes that are not text; save it with `download`", bytes.len())))
    }

    fn access(&self) -> Access {
        let only_reads = match given(&self.method) {
            Some(method) => ["GET", "HEAD"].iter().any(|safe| method.trim().eq_ignore_ascii_case(safe)),
            None => given(&self.body).is_none(),
        };
        if only_reads { Access::Shared } else { Access::Exclusive }
    }
}

impl FetchHttp {
    fn request(self) -> Result<Request> {
        let mut request = Request::get(parse_address(&self.url).map_err(Error::usage)?, Source::Caller);
        let body = self.body.filter(|body| !body.is_empty());
        let default_method = if body.is_some() { "POST" } else { "GET" };
        let method = given(&self.method).unwrap_or(default_method).trim().to_ascii_uppercase();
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
        Ok(request)
    }
}

fn masked_headers(headers: &HeaderMap) -> Map<String, Value> {
    let mut masked = Map::new();
    for name in headers.keys().map(|name| name.as_str()) {
        let values: Vec<_> = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes())).collect();
        let is_secret = name.contains("cookie") || name.contains("authorization");
        masked.insert(name.to_owned(), if is_secret { "[masked]".into() } else { values.join(", ").into() });
    }
    masked
}
