//! From an address to a page: a local file, HTTP or a browser, and whether what came is the content that was asked for.
//!
//! This crate knows nothing of browsers. It is handed a [`Renderer`].

mod challenge;
mod charset;
mod download;
mod error;
mod loader;
pub mod office;
mod page;
mod refresh;
mod render;
mod shell;
mod sign_in;

pub use challenge::{Challenge, LONG_CHALLENGE};
pub use charset::{Decoded, decode};
pub use download::download;
pub use error::Error;
pub use loader::{Loader, Retry, Step};
pub use page::{Body, Page};
pub use render::{Render, RenderError, Rendered, Renderer, StillLoading};
pub use sign_in::is_sign_in_address;

#[cfg(test)]
fn test_document(html: &str) -> webrain_extract::Document {
    webrain_extract::Document::parse(html, url::Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
pub use shell::says_loading;
