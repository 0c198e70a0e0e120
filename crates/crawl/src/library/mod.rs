//! A crawl as something to keep and use: a folder of Markdown files, and an index to search.

mod folder;
mod index;
mod manifest;
mod page_file;
mod paths;
mod query;
mod ranking;

pub use folder::{Files, Folder};
pub(crate) use index::Index;
pub use query::{Found, Hit, search};
