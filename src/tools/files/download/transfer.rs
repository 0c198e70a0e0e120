//! Streams one address to a file, and picks it up again after a cut.
//!
//! Bytes gather in a partial file named after the address. It gets the real name only when it is whole, and a later
//! call for the same address goes on from it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use url::Url;
use webrain_policy::{Source, names};
use webrain_scrape::http::{self, Client, Request, Response, header};

use super::naming::{name_of, partial_path};

/// The largest file, which also ends a stream that never would.
pub const MAX_BYTES: u64 = 256 << 30;
const FORMAT: u32 = 1;
/// Tries in a row that get no further, after which the download fails.
const MAX_STALLS: u32 = 3;
const BACK_OFF: Duration = Duration::from_millis(200);
/// A server that names no version of its file must repeat this many bytes to be believed.
const OVERLAP: u64 = 4096;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Http(#[from] http::Error),
    #[error("the server answered {0}; {advice}", advice = if matches!(.0, 401 | 403) { "sign in with the browser first" } else { "check the address" })]
    Status(u16),
    #[error("{cause}. The first {kept} bytes are kept: download it again to go on from there")]
    Interrupted { cause: Box<Error>, kept: u64 },
    #[error("the file ended after {got} of {total} bytes")]
    Short { got: u64, total: u64 },
    #[error("the file changed on the server during the download; try again")]
    Changed,
    #[error("the file is over the limit of {} GB", MAX_BYTES >> 30)]
    TooLarge,
    #[error("the same address is being downloaded to this folder already; wait for that")]
    Busy,
    #[error("{0} was left by a newer webrain; upgrade, or delete it to start over")]
    NewerFormat(PathBuf),
    #[error("cannot write in {folder}: {cause}; free some space or choose another dir")]
    Disk { folder: PathBuf, cause: io::Error },
}

/// A finished file.
#[derive(Debug, Serialize)]
pub struct Saved {
    pub path: PathBuf,
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
    /// How much was there already when the last request began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resumed_from: Option<u64>,
}

/// What the partial file is the start of. Kept beside it.
#[derive(Serialize, Deserialize)]
struct Origin {
    format: u32,
    name: String,
    content_type: Option<String>,
    /// Unknown if the body came compressed or chunked, and then a cut means starting over.
    total: Option<u64>,
    version: Option<String>,
}

struct Partial {
    file: File,
    path: PathBuf,
    origin: Option<Origin>,
    length: u64,
    resumed_from: Option<u64>,
}

/// Saves `url` in `folder`, under `name` or the one that the server suggests, telling `progress` the bytes so far and in all.
pub async fn save(
    client: &Client,
    url: &Url,
    folder: &Path,
    name: Option<&str>,
    progress: &(dyn Fn(u64, Option<u64>) + Sync),
) -> Result<Saved, Error> {
    let mut partial = Partial::open(partial_path(folder, url.as_str()))?;
    let (mut stalls, mut furthest, mut has_begun) = (0, partial.length, false);
    loop {
        let Err(cause) = partial.fetch(client, url, progress).await else { return partial.finish(folder, name) };
        has_begun |= partial.length > 0 && !matches!(cause, Error::Http(http::Error::Connect { .. }));
        let may_pass = match &cause {
            Error::Http(error) => error.is_transient() && has_begun,
            Error::Status(status) => *status >= 500 && has_begun,
            Error::Short { .. } | Error::Changed => true,
            _ => false,
        };
        stalls = if partial.length > furthest { 0 } else { stalls + 1 };
        furthest = furthest.max(partial.length);
        if !may_pass || stalls == MAX_STALLS {
            // A full disk needs its space back more than we need the bytes.
            if matches!(cause, Error::Disk { .. } | Error::TooLarge) || partial.resumable().is_none() {
                partial.discard();
                return Err(cause);
            }
            return Err(Error::Interrupted { cause: Box::new(cause), kept: partial.length });
        }
        tokio::time::sleep(BACK_OFF * stalls).await;
    }
}

impl Partial {
    fn open(path: PathBuf) -> Result<Self, Error> {
        let disk = |cause| disk_error(&path, cause);
        // The name can be foreseen, so a link left under it must not be written through.
        for own in [&path, &path.with_extension("json")] {
            if own.is_symlink() {
                fs::remove_file(own).map_err(disk)?;
            }
        }
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path).map_err(disk)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Busy);
        }
        let record: serde_json::Value = fs::read(path.with_extension("json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        if record["format"].as_u64() > Some(FORMAT.into()) {
            return Err(Error::NewerFormat(path));
        }
        let length = file.metadata().map_err(disk)?.len();
        Ok(Self { file, origin: serde_json::from_value(record).ok(), path, length, resumed_from: None })
    }

    /// Where to ask the server to go on from, and the size of the whole.
    fn resumable(&self) -> Option<(u64, u64)> {
        let origin = self.origin.as_ref()?;
        let total = origin.total.filter(|total| self.length > 0 && self.length <= *total)?;
        let start = if origin.version.is_some() { self.length } else { self.length.saturating_sub(OVERLAP) };
        Some((start.min(total - 1), total))
    }

    async fn fetch(
        &mut self,
        client: &Client,
        url: &Url,
        progress: &(dyn Fn(u64, Option<u64>) + Sync),
    ) -> Result<(), Error> {
        let mut request = Request::get(url.clone(), Source::Caller);
        (request.timeout, request.max_bytes) = (None, u64::MAX);
        // Ranges count the bytes as sent, so they must be sent as they are saved.
        request.headers.insert(header::ACCEPT_ENCODING, header::HeaderValue::from_static("identity"));
        request.headers.insert(header::ACCEPT, header::HeaderValue::from_static("*/*"));
        let resume = self.resumable();
        if let Some((start, _)) = resume {
            request
                .headers
                .insert(header::RANGE, format!("bytes={start}-").parse().expect("digits are a header value"));
        }
        let mut response = client.send(request).await?;
        let mut position = match (response.status, resume) {
            (206, Some((start, total))) if self.is_continued_by(&response, start, total) => {
                self.resumed_from = Some(self.length);
                start
            }
            (206 | 416, Some(_)) => return Err(self.forget()),
            (200 | 203, _) => self.begin(&response).map(|()| 0)?,
            (status, _) => return Err(Error::Status(status)),
        };
        let total = self.origin.as_ref().and_then(|origin| origin.total);
        self.file.seek(SeekFrom::Start(position)).map_err(|cause| disk_error(&self.path, cause))?;
        while let Some(chunk) = response.chunk().await? {
            if position + chunk.len() as u64 > MAX_BYTES {
                return Err(Error::TooLarge);
            }
            // Written in place: it is only a copy into the system's cache, and a hand-over for each chunk piles up threads.
            if !self.append(position, &chunk).map_err(|cause| disk_error(&self.path, cause))? {
                return Err(self.forget());
            }
            position += chunk.len() as u64;
            progress(self.length, total);
        }
        total
            .filter(|total| *total != self.length)
            .map_or(Ok(()), |total| Err(Error::Short { got: self.length, total }))
    }

    /// Checked here rather than left to `If-Range`, which a redirect to another host drops and many servers ignore.
    fn is_continued_by(&self, response: &Response, start: u64, total: u64) -> bool {
        let range = response.header("content-range").unwrap_or_default();
        range.starts_with(&format!("bytes {start}-"))
            && range.ends_with(&format!("/{total}"))
            && self.origin.as_ref().is_some_and(|origin| origin.version == version_of(response))
    }

    fn begin(&mut self, response: &Response) -> Result<(), Error> {
        let total = response.header("content-length").and_then(|length| length.parse().ok());
        if total > Some(MAX_BYTES) {
            return Err(Error::TooLarge);
        }
        let content_type = response.header("content-type").map(str::to_owned);
        let name = name_of(&response.url, response.header("content-disposition"), content_type.as_deref());
        let origin = Origin { format: FORMAT, name, content_type, total, version: version_of(response) };
        let record = serde_json::to_vec(&origin).expect("strings and numbers are JSON");
        (self.origin, self.length, self.resumed_from) = (Some(origin), 0, None);
        let written = self.file.set_len(0).and_then(|()| fs::write(self.path.with_extension("json"), record));
        written.map_err(|cause| disk_error(&self.path, cause))
    }

    /// Writes the part of `chunk` that is new, and says whether the rest is what the file has at `position`.
    fn append(&mut self, position: u64, chunk: &[u8]) -> io::Result<bool> {
        let (repeated, new) = chunk.split_at(chunk.len().min((self.length - position) as usize));
        let mut known = vec![0; repeated.len()];
        self.file.read_exact(&mut known)?;
        if known == repeated {
            self.file.write_all(new)?;
            self.length += new.len() as u64;
        }
        Ok(known == repeated)
    }

    /// Makes the next try start over.
    fn forget(&mut self) -> Error {
        self.origin = None;
        Error::Changed
    }

    fn finish(self, folder: &Path, name: Option<&str>) -> Result<Saved, Error> {
        let origin = self.origin.expect("a fetch that succeeds has set it");
        let kept = block_in_place(|| self.file.sync_data())
            .and_then(|()| names::keep_as(&self.path, folder, name.unwrap_or(&origin.name)));
        let path = kept.map_err(|cause| disk_error(&self.path, cause))?;
        let _ = fs::remove_file(self.path.with_extension("json"));
        Ok(Saved { path, bytes: self.length, content_type: origin.content_type, resumed_from: self.resumed_from })
    }

    fn discard(self) {
        let _ = (fs::remove_file(&self.path), fs::remove_file(self.path.with_extension("json")));
    }
}

/// A weak tag promises the same meaning, not the same bytes.
fn version_of(response: &Response) -> Option<String> {
    response.header("etag").filter(|tag| !tag.starts_with("W/")).or(response.header("last-modified")).map(str::to_owned)
}

fn disk_error(file: &Path, cause: io::Error) -> Error {
    Error::Disk { folder: file.parent().unwrap_or(file).to_owned(), cause }
}
