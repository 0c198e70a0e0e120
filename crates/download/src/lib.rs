//! Streams one address to a file, and picks it up again after a cut.
//!
//! Bytes gather in a partial file named after the address. It gets the real name only when it is whole, and a later
//! download of the same address to the same folder goes on from it.

mod error;
mod naming;
mod partial;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use url::{Position, Url};
use webrain_policy::Source;
use webrain_scrape::http::header::{self, HeaderValue};
use webrain_scrape::http::{self, Client, Request, Response};

pub use self::error::Error;
pub use self::naming::name_of;
use self::partial::Partial;

/// The largest file, which also ends a stream that never would.
pub const MAX_BYTES: u64 = 256 << 30;
/// Tries in a row that get no further, after which the download fails.
const MAX_STALLS: u32 = 3;
const BACK_OFF: Duration = Duration::from_millis(200);

/// Is told the bytes so far, and in all if that is known.
pub type Progress<'a> = &'a (dyn Fn(u64, Option<u64>) + Sync);
/// Amends a request before it leaves, or says why it must not.
pub type Prepare<'a> = &'a (dyn Fn(&mut Request) -> Result<(), String> + Sync);

/// One file to fetch.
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
    /// Hears of every piece.
    pub progress: Progress<'a>,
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

impl<'a> Download<'a> {
    /// The download of an address that the caller named, under the name that the server suggests.
    pub fn new(client: &'a Client, url: &'a Url, folder: &'a Path) -> Self {
        Self { client, url, source: Source::Caller, folder, name: None, prepare: &|_| Ok(()), progress: &|_, _| {} }
    }

    /// Fetches the file. A name that is taken gets a number.
    pub async fn save(&self) -> Result<Saved, Error> {
        let mut partial = Partial::open(self.folder, self.url)?;
        let (mut stalls, mut furthest, mut has_begun) = (0, partial.length(), false);
        loop {
            let Err(cause) = self.attempt(&mut partial).await else { return partial.finish(self.name).await };
            let length = partial.length();
            has_begun |= length > 0 && !matches!(cause, Error::Http(http::Error::Connect { .. }));
            let may_pass = match &cause {
                Error::Http(error) => error.is_transient() && has_begun,
                // A server that names a time wants a longer pause than ours.
                Error::Unavailable { retry_after, .. } => retry_after.is_none(),
                Error::Short { .. } | Error::Changed => true,
                _ => false,
            };
            stalls = if length > furthest { 0 } else { stalls + 1 };
            furthest = furthest.max(length);
            if !may_pass || stalls == MAX_STALLS {
                // A full disk needs its space back more than we need the bytes.
                if matches!(cause, Error::Disk { .. } | Error::TooLarge) || partial.resume_at().is_none() {
                    partial.discard();
                    return Err(cause);
                }
                return Err(Error::Interrupted { cause: Box::new(cause), kept: length });
            }
            tokio::time::sleep(BACK_OFF * stalls).await;
        }
    }

    async fn attempt(&self, partial: &mut Partial) -> Result<(), Error> {
        let mut response = self.request(partial.resume_at()).await?;
        if response.is_sign_in_instead_of(self.url).await? {
            return Err(Error::SignIn(response.url[..Position::AfterPath].to_owned()));
        }
        partial.take_in(response, self.progress).await
    }

    async fn request(&self, start: Option<u64>) -> Result<Response, Error> {
        let mut request = Request::get(self.url.clone(), self.source);
        (request.timeout, request.max_bytes) = (None, u64::MAX);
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
