//! Why a document could not be read.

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
    #[error("the document could not be opened: {0}")]
    Stopped(String),
    #[error("the document is encrypted")]
    DocumentEncrypted,
    #[error("the document is damaged or truncated: the list of its parts, which is at its end, is missing")]
    DocumentTruncated,
    #[error("the document is damaged: {0}")]
    DocumentDamaged(String),
    #[error("the document is too large: {0}")]
    DocumentTooLarge(String),
    #[error("it is damaged, or is not a Word, Excel, PowerPoint, OpenDocument or EPUB file")]
    UnknownDocument,
    #[error("its pages are scans, and reading those needs Tesseract")]
    NeedsTesseract,
    #[error("no page can be read: {0}")]
    NoPage(String),
    #[error("no page has text that can be read")]
    NoText,
    #[error("{0}")]
    Io(String),
}

impl Error {
    /// What to try next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::NotPdf(_) => "read web pages and text with fetch",
            Self::NeedsPassword | Self::WrongPassword => "give its password to pdf_extract, pdf_render or pdf_images",
            Self::Encryption(_) | Self::DocumentEncrypted => "save an unencrypted copy from the program that opens it",
            Self::Truncated | Self::Damaged | Self::Stopped(_) | Self::DocumentTruncated | Self::DocumentDamaged(_) => {
                "get the file again from its source"
            }
            Self::NeedsTesseract => crate::HOW_TO_GET_TESSERACT,
            Self::NoPage(_) | Self::NoText => "look at its pages with pdf_render",
            Self::UnknownDocument => "get the file again from its source, or save it with download",
            Self::TooLarge(_) | Self::DocumentTooLarge(_) => "split it into smaller files",
            Self::BadRange(_) | Self::NoSuchPage { .. } => "count pages from 1, as in 3, 1-5, 2,4,9-12 or 20-",
            Self::Io(_) => "check the path, its permissions and the free space on its disk",
        }
    }
}
