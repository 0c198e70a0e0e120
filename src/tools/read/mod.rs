//! The `read` group: pages and search results as text.

mod fetch;
mod fetch_http;
mod search;

use crate::Spec;

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<fetch::Fetch>(),
    Spec::of::<fetch_http::FetchHttp>(),
    Spec::of::<fetch::Clean>(),
    Spec::of::<search::Search>(),
];
