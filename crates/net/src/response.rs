//! A response, whose body is read under a size limit and a deadline.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use reqwest::header::HeaderMap;
use tokio::time::Instant;
use url::Url;
use webrain_policy::{Zone, without_credentials};

use crate::body::{self, Body};
use crate::{Error, Request};

/// How long a request without a timeout may be silent.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

/// When an exchange has to end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    pub start: Instant,
    pub timeout: Option<Duration>,
}

impl Deadline {
    pub async fn enforce<T>(self, url: &Url, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let (start, allowed) =
            self.timeout.map_or_else(|| (Instant::now(), IDLE_TIMEOUT), |timeout| (self.start, timeout));
        // A body that never pauses would never let the timer be seen.
        if start.elapsed() >= allowed {
            return Err(Error::timeout(url, allowed));
        }
        tokio::time::timeout_at(start + allowed, work).await.map_err(|_| Error::timeout(url, allowed))?
    }
}

/// A response whose headers have arrived.
pub struct Response {
    /// The address that answered, without any user name or password.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The headers. `Content-Length` and `Content-Encoding` are gone if the body is decompressed.
    pub headers: HeaderMap,
    /// Where the server is, for judging the addresses that its content names.
    pub zone: Zone,
    body: Body,
    /// The size of the body as it is sent, if the server states it.
    stated_bytes: Option<u64>,
    deadline: Deadline,
    max_bytes: u64,
    received: u64,
    /// What [`Self::peek`] has read, and [`Self::chunk`] has yet to return.
    peeked: Option<Bytes>,
}

impl std::fmt::Debug for Response {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Response").field("url", &self.url).field("status", &self.status).finish_non_exhaustive()
    }
}

impl Response {
    pub(super) fn new(request: &Request, mut response: reqwest::Response, zone: Zone, deadline: Deadline) -> Self {
        let mut headers = std::mem::take(response.headers_mut());
        Self {
            url: without_credentials(&request.url),
            status: response.status().as_u16(),
            stated_bytes: response.content_length(),
            body: body::open(response, &mut headers),
            headers,
            zone,
            deadline,
            max_bytes: request.max_bytes,
            received: 0,
            peeked: None,
        }
    }

    /// One header's value, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The next piece of the decoded body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        if let Some(peeked) = self.peeked.take() {
            return Ok(Some(peeked));
        }
        let too_large = Error::TooLarge(self.max_bytes);
        if self.stated_bytes > Some(self.max_bytes) {
            return Err(too_large);
        }
        let read = async { self.body.try_next().await.map_err(|error| Error::in_body(&self.url, error)) };
        let chunk = self.deadline.enforce(&self.url, read).await?;
        self.received += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        if self.received > self.max_bytes { Err(too_large) } else { Ok(chunk) }
    }

    /// The rest of the decoded body.
    pub async fn bytes(&mut self) -> Result<Bytes, Error> {
        let mut body = BytesMut::new();
        while let Some(chunk) = self.chunk().await? {
            body.extend_from_slice(&chunk);
        }
        Ok(body.freeze())
    }

    /// The first `limit` bytes of the body, or all of a shorter one. They can still be read afterwards.
    pub async fn peek(&mut self, limit: usize) -> Result<Bytes, Error> {
        let mut start = BytesMut::new();
        while start.len() < limit
            && let Some(chunk) = self.chunk().await?
        {
            start.extend_from_slice(&chunk);
        }
        let start = self.peeked.insert(start.freeze());
        Ok(start.slice(..limit.min(start.len())))
    }
}
