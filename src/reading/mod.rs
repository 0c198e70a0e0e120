//! Reading a page for a call: loading it with the call's session, and taking its text, tables or records.
//!
//! `fetch`, the extractors and `batch` are thin over this.

mod browser;
mod frames;
mod obstacle;
mod paging;
mod reader;
mod records;
mod tables;
mod text;

pub use self::paging::page_limit;
pub use self::reader::{Mode, Reader};
pub use self::records::{RecordQuery, no_list};
pub use self::tables::read_tables;
pub use self::text::{TextFormat, TextQuery};
