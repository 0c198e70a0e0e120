//! An answer whose body is read under a cap and a deadline.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use reqwest::header::HeaderMap;
use tokio::time::Instant;
use url::Url;
use webrain_policy::Zone;

use super::{Error, Request};
use crate::sign_in::{is_diverted, names_no_page};
use crate::text::contains_ignoring_case;
use crate::{Document, Page};

/// How much of a page is looked at for a sign-in form.
const SIGN_IN_BYTES: usize = 2 << 20;
/// How long a request without a timeout may be silent.
const STALL: Duration = Duration::from_secs(30);

/// When an exchange has to end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    pub start: Instant,
    pub timeout: Option<Duration>,
}

impl Deadline {
    pub async fn bound<T>(self, url: &Url, work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let (start, allowed) = self.timeout.map_or_else(|| (Instant::now(), STALL), |timeout| (self.start, timeout));
        // A body that never pauses would never let the timer be seen.
        if start.elapsed() >= allowed {
            return Err(Error::timeout(url, allowed));
        }
        tokio::time::timeout_at(start + allowed, work).await.map_err(|_| Error::timeout(url, allowed))?
    }
}

/// An answer whose head has arrived.
#[derive(Debug)]
pub struct Response {
    /// The address that answered, without any user name or password.
    pub url: Url,
    /// The HTTP status.
    pub status: u16,
    /// The headers. `Content-Length` and `Content-Encoding` are gone if the body is decompressed.
    pub headers: HeaderMap,
    /// Where the server is, for judging the addresses that its content names.
    pub zone: Zone,
    body: reqwest::Response,
    deadline: Deadline,
    max_bytes: u64,
    received: u64,
    /// What was read to look at it, and is still to be given.
    ahead: Option<Bytes>,
}

impl Response {
    pub(super) fn new(request: &Request, mut body: reqwest::Response, zone: Zone, deadline: Deadline) -> Self {
        let url = super::request::without_credentials(&request.url);
        let (status, headers) = (body.status().as_u16(), std::mem::take(body.headers_mut()));
        Self { url, status, headers, zone, body, deadline, max_bytes: request.max_bytes, received: 0, ahead: None }
    }

    /// One header's value, if it is text.
    pub fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The next piece of the decoded body, or `None` at its end.
    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        if let Some(ahead) = self.ahead.take() {
            return Ok(Some(ahead));
        }
        let too_large = Error::TooLarge(self.max_bytes);
        if self.body.content_length().is_some_and(|rest| rest > self.max_bytes) {
            return Err(too_large);
        }
        let read = async { self.body.chunk().await.map_err(|error| Error::transport(&self.url, error)) };
        let chunk = self.deadline.bound(&self.url, read).await?;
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

    /// Whether a sign-in page came in place of the file at `asked`. The body can still be read afterwards.
    pub async fn is_sign_in_instead_of(&mut self, asked: &Url) -> Result<bool, Error> {
        let is_page = self.header("content-type").is_some_and(|kind| contains_ignoring_case(kind, "html"));
        let is_attached = self.header("content-disposition").is_some_and(|it| contains_ignoring_case(it, "attachment"));
        if !is_page || is_attached || !(is_diverted(asked, &self.url) || names_no_page(asked)) {
            return Ok(false);
        }
        let mut start = BytesMut::new();
        while start.len() < SIGN_IN_BYTES
            && let Some(chunk) = self.chunk().await?
        {
            start.extend_from_slice(&chunk);
        }
        let start = self.ahead.insert(start.freeze()).clone();
        let page = Page::from_bytes(self.url.clone(), self.status, self.headers.clone(), self.zone, start);
        Ok(page.is_ok_and(|page| page.document().is_some_and(Document::is_sign_in)))
    }

    /// The body, read and parsed as what it turns out to be.
    pub async fn page(mut self) -> Result<Page, Error> {
        let bytes = self.bytes().await?;
        Ok(Page::from_bytes(self.url, self.status, self.headers, self.zone, bytes)?)
    }
}
