//! Why a PDF could not be read.

use serde::{Deserialize, Serialize};

/// A failure that leaves no page to return.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error("it is not a PDF: it is {0}")]
    NotPdf(String),
    #[error("the PDF is encrypted")]
    NeedsPassword,
    #[error("the password does not open this PDF")]
    WrongPassword,
    #[error("the PDF cannot be decrypted: {0}")]
    Encryption(String),
    #[error("the PDF is truncated: its end is missing, and no page can be read without it")]
    Truncated,
    #[error("the PDF is damaged: no page can be found in it")]
    Damaged,
    #[error("the PDF is larger than the limit of {0} MB")]
    TooLarge(u64),
    #[error("{0:?} is not a page range")]
    BadRange(String),
    #[error("there is no page {wanted}: the PDF ends at page {count}")]
    NoSuchPage { wanted: u32, count: u32 },
    #[error("the PDF could not be opened: {0}")]
    Stopped(String),
    #[error("{0}")]
    Io(String),
}

impl Error {
    /// What to try next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotPdf(_) => "read web pages and text with fetch",
            Self::NeedsPassword | Self::WrongPassword => "give its password to pdf_extract, pdf_render or pdf_images",
            Self::Encryption(_) => "save an unencrypted copy from the program that opens it",
            Self::Truncated | Self::Damaged | Self::Stopped(_) => "get the file again from its source",
            Self::TooLarge(_) => "split it into smaller files",
            Self::BadRange(_) | Self::NoSuchPage { .. } => "count pages from 1, as in 3, 1-5, 2,4,9-12 or 20-",
            Self::Io(_) => "check the path, its permissions and the free space on its disk",
        }
    }
}
