//! The PDFs and office documents that tools read: in a file, at an address or in a tab.

mod opened;
mod read;
mod source;

pub use self::opened::opened_pdf;
pub use self::read::{DocumentReader, DocumentTables, DocumentText, pdf_tables};
pub use self::source::{Pdf, describe, status_of};
