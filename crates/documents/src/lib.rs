//! Reads documents. Of a PDF: its text as Markdown, scans included, its tables, its pages as images and the images
//! inside them. Of an office document or an EPUB: its content as HTML.
//!
//! A document is untrusted input, so [`Reader`] never parses one in the calling process. It starts the
//! current executable again with [`CHILD_ARGUMENT`], whose `main` must then call [`serve`]. The child answers page by
//! page, so a page that crashes it or passes a limit costs that page and nothing more.

mod child;
mod document;
mod error;
mod grid;
mod images;
mod office;
mod pages;
mod protocol;
mod reader;
mod render;
mod tesseract;
mod text;

pub use child::{CHILD_ARGUMENT, serve};
pub use document::Document;
pub use error::Error;
pub use pages::Pages;
pub use protocol::{Converted, Format, Info, Limits, PageText, Picture, Scan};
pub use reader::{FailedPage, Reader, Reading, Source};
pub use tesseract::{HOW_TO_GET_TESSERACT, TESSERACT};

/// How far into a file readers look for the PDF header.
const HEADER_WINDOW: usize = 1024;

/// Whether these first bytes of a file are those of a PDF, whatever its name or declared type.
pub fn is_pdf(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(HEADER_WINDOW)];
    let Some(start) = head.windows(5).position(|window| window == b"%PDF-") else { return false };
    // Junk bytes may come first, but a page or note that only mentions the header has no object after it.
    start == 0 || (!head.trim_ascii_start().starts_with(b"<") && head[start..].windows(4).any(|w| w == b" obj"))
}

#[cfg(test)]
mod tests {
    use super::is_pdf;

    #[test]
    fn a_pdf_is_known_by_its_bytes() {
        assert!(is_pdf(b"%PDF-1.7\n"));
        assert!(is_pdf(b"\xef\xbb\xbf\r\n%PDF-1.4\n1 0 obj"));
        assert!(!is_pdf(b"<!doctype html><pre>%PDF-1.4\n1 0 obj</pre>"));
        assert!(!is_pdf(b"Every such file starts with %PDF-1.4."));
        assert!(!is_pdf(b""));
    }
}
