//! The partial file of a download, and the rules for which response may resume it.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;
use webrain_policy::names;

use super::naming::{name_of, without_gzip};
use super::{Error, MAX_BYTES, Progress, Saved};
use crate::Response;
use crate::retry::RetryCause;

const FORMAT: u32 = 1;
/// A server that gives no strong tag for its file must repeat this many bytes to be believed.
const OVERLAP: u64 = 4096;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// What the partial file is the start of. Kept beside it.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    name: String,
    content_type: Option<String>,
    /// Unknown if the body came compressed or chunked, and then a cut means starting over.
    total: Option<u64>,
    version: Option<String>,
}

pub struct Partial {
    file: File,
    path: PathBuf,
    record: Option<Record>,
    length: u64,
    resumed_from: Option<u64>,
}

impl Partial {
    /// Its name tells nothing of the address, which may hold a key.
    pub fn open(folder: &Path, url: &Url) -> Result<Self, Error> {
        let digest: String = Sha256::digest(url.as_str())[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        let path = folder.join(format!(".webrain-{digest}.part"));
        let disk = |cause| Error::Disk { folder: folder.to_owned(), cause };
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
        Ok(Self { file, record: serde_json::from_value(record).ok(), path, length, resumed_from: None })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// The offset to resume from, if the download can be resumed.
    pub fn resume_at(&self) -> Option<u64> {
        let record = self.record.as_ref()?;
        let total = record.total.filter(|total| self.length > 0 && self.length <= *total)?;
        // A weak tag or a date can stay the same while the bytes change.
        let is_strong = record.version.as_ref().is_some_and(|version| version.starts_with('"'));
        Some(self.length.saturating_sub(if is_strong { 0 } else { OVERLAP }).min(total - 1))
    }

    /// Adds the answer to a request from [`Self::resume_at`], and fails unless the file is then whole.
    pub async fn write_response(&mut self, mut response: Response, progress: Progress<'_>) -> Result<(), Error> {
        let mut position = match (response.status, self.resume_at(), range_of(&response)) {
            (206, Some(asked), Some((start, total))) if start == asked && self.is_continued_by(&response, total) => {
                self.resumed_from = Some(self.length);
                start
            }
            // Some servers give even a request for the whole as a range, or only its first part.
            (206, _, Some((0, total))) => self.begin(&response, Some(total)).map(|()| 0)?,
            (206 | 416, Some(_), _) => return Err(self.restart()),
            (200 | 203, ..) => {
                let total = response.header("content-length").and_then(|length| length.parse().ok());
                self.begin(&response, total).map(|()| 0)?
            }
            (status @ (408 | 429 | 500..), ..) => {
                let retry_after = response.header("retry-after").map(str::to_owned);
                let retry = RetryCause::of_status(status, &response.headers);
                return Err(Error::Unavailable { status, retry_after, retry });
            }
            (status, ..) => return Err(Error::Status(status)),
        };
        let total = self.record.as_ref().and_then(|record| record.total);
        self.file.seek(SeekFrom::Start(position)).map_err(|cause| self.disk_error(cause))?;
        while let Some(chunk) = response.chunk().await? {
            if position + chunk.len() as u64 > MAX_BYTES {
                return Err(Error::TooLarge);
            }
            // Written in place: it is only a copy into the system's cache, and a hand-over for each chunk piles up threads.
            if !self.append(position, &chunk).map_err(|cause| self.disk_error(cause))? {
                return Err(self.restart());
            }
            position += chunk.len() as u64;
            progress(self.length, total);
        }
        match total {
            Some(total) if total != self.length => Err(Error::Short { got: self.length, total }),
            _ => Ok(()),
        }
    }

    /// Checked here rather than left to `If-Range`, which takes no weak tag and which many servers ignore.
    fn is_continued_by(&self, response: &Response, total: u64) -> bool {
        self.record.as_ref().is_some_and(|record| record.total == Some(total) && record.version == version_of(response))
    }

    fn begin(&mut self, response: &Response, total: Option<u64>) -> Result<(), Error> {
        if total > Some(MAX_BYTES) {
            return Err(Error::TooLarge);
        }
        let content_type = response.header("content-type").map(str::to_owned);
        let name = name_of(&response.url, &response.headers);
        let record = Record { format: FORMAT, name, content_type, total, version: version_of(response) };
        let json = serde_json::to_vec(&record).expect("strings and numbers are JSON");
        self.record = Some(record);
        self.length = 0;
        self.resumed_from = None;
        let written = self.file.set_len(0).and_then(|()| fs::write(self.path.with_extension("json"), json));
        written.map_err(|cause| self.disk_error(cause))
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
    fn restart(&mut self) -> Error {
        self.record = None;
        Error::Changed
    }

    pub async fn finish(mut self, name: Option<&str>) -> Result<Saved, Error> {
        let Record { name: mut suggested, content_type, total, .. } =
            self.record.take().expect("writing a response sets it");
        let kept = async {
            // Servers label archives as compressed in transit, and those then arrive unpacked.
            let mut start = [0; 2];
            self.file.rewind()?;
            if total.is_none() && self.file.read_exact(&mut start).is_ok() && start != GZIP_MAGIC {
                suggested = without_gzip(&suggested);
            }
            tokio::fs::File::from_std(self.file.try_clone()?).sync_data().await?;
            names::keep_as(&self.path, self.folder(), name.unwrap_or(&suggested))
        };
        let path = kept.await.map_err(|cause| self.disk_error(cause))?;
        let _ = fs::remove_file(self.path.with_extension("json"));
        Ok(Saved { path, bytes: self.length, content_type, resumed_from: self.resumed_from })
    }

    pub fn discard(self) {
        let _ = fs::remove_file(&self.path);
        let _ = fs::remove_file(self.path.with_extension("json"));
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("the path was made from a folder")
    }

    fn disk_error(&self, cause: io::Error) -> Error {
        Error::Disk { folder: self.folder().to_owned(), cause }
    }
}

fn version_of(response: &Response) -> Option<String> {
    response.header("etag").or(response.header("last-modified")).map(str::to_owned)
}

/// Where the answer's part of the file starts, and the size of the whole.
fn range_of(response: &Response) -> Option<(u64, u64)> {
    let (_unit, range) = response.header("content-range")?.split_once(' ')?;
    Some((range.split_once('-')?.0.trim().parse().ok()?, range.split_once('/')?.1.trim().parse().ok()?))
}
