//! Streams one address to a file, and resumes after an interruption.
//!
//! Bytes are written to a partial file named after the address. It gets the real name only when it is whole, and a later
//! download of the same address to the same folder resumes it.

mod error;
mod naming;
mod partial;

use std::path::{Path, PathBuf};

use futures_util::future::BoxFuture;
use serde::Serialize;
use url::{Position, Url};
use webrain_policy::Source;

pub use self::error::Error;
pub use self::naming::name_of;
use self::partial::Partial;
use crate::header::{self, HeaderValue};
use crate::retry::{Backoff, RetryCause};
use crate::{Client, Request, Response};

/// The largest file, which also ends a stream that never would.
pub const MAX_BYTES: u64 = 256 << 30;

/// Receives the bytes so far, and the total if it is known.
pub type Progress<'a> = &'a (dyn Fn(u64, Option<u64>) + Sync);
/// Amends a request before it leaves, or says why it must not.
pub type Prepare<'a> = &'a (dyn Fn(&mut Request) -> Result<(), String> + Sync);
/// Tells whether the response to a request for this address is a sign-in page in place of the file.
pub type IsSignIn = for<'r> fn(&'r Url, &'r mut Response) -> BoxFuture<'r, Result<bool, crate::Error>>;

/// One file to fetch. `webrain_load::download` makes one with the usual settings.
pub struct Download<'a> {
    /// What sends the requests.
    pub client: &'a Client,
    /// Where the file is.
    pub url: &'a Url,
    /// Who named that address.
    pub source: Source,
    /// Where it goes. The folder must exist.
    pub folder: &'a Path,
    /// What to call it, in place of what the server suggests.
    pub name: Option<&'a str>,
    /// Sees every request, at each redirect too.
    pub prepare: Prepare<'a>,
    /// Called after every chunk.
    pub progress: Progress<'a>,
    /// Checks the response before any of it is saved.
    pub is_sign_in: IsSignIn,
}

/// A finished file.
#[derive(Debug, Serialize)]
pub struct Saved {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// What the server said that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// How much was there already when the last request began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<u64>,
}

impl Download<'_> {
    /// Fetches the file. A name that is taken gets a number.
    pub async fn save(&self) -> Result<Saved, Error> {
        let mut partial = Partial::open(self.folder, self.url)?;
        let mut backoff = Backoff::default();
        let mut furthest = partial.length();
        // A server that was never reached is not retried: the address is more likely wrong.
        let mut has_begun = false;
        loop {
            let Err(error) = self.attempt(&mut partial).await else { return partial.finish(self.name).await };
            let length = partial.length();
            has_begun |= length > 0 && !matches!(error, Error::Http(crate::Error::Connect { .. }));
            let retry = match &error {
                Error::Http(error) if has_begun => RetryCause::of_error(error),
                Error::Unavailable { retry, .. } => *retry,
                Error::Short { .. } | Error::Changed => Some(RetryCause::Connection),
                _ => None,
            };
            // Only attempts that get no further count against the limit.
            if retry.is_some() && length > furthest {
                furthest = length;
                backoff = Backoff::default();
                continue;
            }
            if backoff.wait(retry).await {
                continue;
            }
            // A full disk needs its space back more than we need the bytes.
            if matches!(error, Error::Disk { .. } | Error::TooLarge) || partial.resume_at().is_none() {
                partial.discard();
                return Err(error);
            }
            return Err(Error::Interrupted { cause: Box::new(error), kept: length });
        }
    }

    async fn attempt(&self, partial: &mut Partial) -> Result<(), Error> {
        let mut response = self.request(partial.resume_at()).await?;
        if (self.is_sign_in)(self.url, &mut response).await? {
            return Err(Error::SignIn(response.url[..Position::AfterPath].to_owned()));
        }
        partial.write_response(response, self.progress).await
    }

    async fn request(&self, start: Option<u64>) -> Result<Response, Error> {
        let mut request = Request::get(self.url.clone(), self.source);
        request.timeout = None;
        request.max_bytes = u64::MAX;
        loop {
            // Ranges count the bytes as sent, so they must be sent as they are saved, also by a host that we are sent on to.
            request.headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            request.headers.insert(header::ACCEPT, HeaderValue::from_static("*/*"));
            if let Some(start) = start {
                request.headers.insert(header::RANGE, format!("bytes={start}-").parse().expect("digits fit a header"));
            }
            (self.prepare)(&mut request).map_err(Error::Refused)?;
            let response = self.client.hop(&request).await?;
            match request.follow(&response)? {
                Some(next) => request = next,
                None => return Ok(response),
            }
        }
    }
}
