//! HTML to Markdown, tables, records and metadata, with no model, no network and no browser.
//!
//! Everything is a pure function of HTML and address, so a fetched page, a rendered one and a file give the same result.

pub mod bm25;
mod content;
pub mod dom;
mod links;
pub mod markdown;
mod media;
mod metadata;
mod pager;
pub mod passages;
pub mod patterns;
pub mod records;
mod step_budget;
pub mod table;
pub mod terms;
pub mod text;
mod write;
mod xpath;

pub use content::{Content, Frame, Weights};
pub use dom::Document;
pub use links::Link;
pub use media::{Image, Media, MediaKind};
pub use metadata::{About, StructuredData};
pub use pager::Next;
pub use step_budget::TooMuchWork;
pub use write::Format;

/// With a faster hash than the standard one, for tables that every element of a page is looked up in.
type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;

#[cfg(test)]
fn test_document(html: &str) -> Document {
    Document::parse(html, url::Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
