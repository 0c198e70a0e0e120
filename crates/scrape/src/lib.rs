//! Reading pages and extracting their data, with no model and no browser.
//!
//! Everything but [`http`] is a pure function of HTML and address, so a fetched page, a rendered one and a file give
//! the same result. A browser comes in only through [`Renderer`].

pub mod bm25;
mod challenge;
mod content;
pub mod dom;
mod effort;
pub mod http;
mod links;
mod media;
mod metadata;
mod page;
mod pager;
pub mod patterns;
pub mod records;
pub mod search;
mod shell;
mod sign_in;
pub mod table;
mod text;
mod write;
mod xpath;

pub use challenge::{Challenge, challenge};
pub use content::Content;
pub use dom::Document;
pub use effort::TooMuchWork;
pub use http::parse_address;
pub use links::Link;
pub use media::{Image, Media, MediaKind};
pub use metadata::{About, StructuredData};
pub use page::{Body, Page, RenderError, Rendered, Renderer, decode};
pub use pager::Next;
pub use write::Format;

#[cfg(test)]
fn test_document(html: &str) -> Document {
    Document::parse(html, url::Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
