//! The PDFs that tools read: in a file, at an address or in a tab.

mod opened;
mod source;

pub use self::opened::opened_pdf;
pub use self::source::{Pdf, describe, read_pdf, status_of};
