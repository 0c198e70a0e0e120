//! The `read` group: pages and search results as text. It also holds the ways in which every tool gets a page.

mod client;
mod fetch;
mod fetch_http;
mod obstacle;
mod reader;
mod search;

pub use webrain_load::Render;

pub use self::obstacle::SIGN_IN_FIRST;
pub use self::reader::Reader;
use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<fetch::Fetch>(),
    Spec::of::<fetch_http::FetchHttp>(),
    Spec::of::<fetch::Clean>(),
    Spec::of::<search::Search>(),
];
