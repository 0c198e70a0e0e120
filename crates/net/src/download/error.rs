//! Why a download failed.

use std::io;
use std::path::PathBuf;

use super::MAX_BYTES;
use crate::retry::RetryCause;

/// A download that left no finished file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error(transparent)]
    Http(#[from] crate::Error),
    #[error("the server answered {0}; {advice}", advice = if matches!(.0, 401 | 403) { "sign in with the browser first" } else { "check the address" })]
    Status(u16),
    #[error("the server answered {status}; try again {}", retry_after.as_ref().map_or("later".into(), |when| format!("as it asks (Retry-After: {when})")))]
    Unavailable { status: u16, retry_after: Option<String>, retry: Option<RetryCause> },
    #[error("the server sent the sign-in page {0} in place of the file; use `login` or `restore_state` first")]
    SignIn(String),
    #[error("{0}")]
    Refused(String),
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
    #[error("cannot write in {folder}: {cause}; free some space or choose another folder")]
    Disk { folder: PathBuf, cause: io::Error },
}
