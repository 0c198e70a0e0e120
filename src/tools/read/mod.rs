//! The `read` group: pages and search results as text. It also holds the ways in which every tool gets a page.

mod client;
mod fetch;
mod fetch_http;
mod obstacle;
mod reader;
mod render;
mod search;

pub use webrain_load::Render;

pub use self::obstacle::{GIVE_CREDENTIALS, SIGN_IN_FIRST};
pub use self::reader::Reader;
pub use self::render::{OwnTab, load, page_of};
use crate::{Shared, Spec};

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] = &[
    Spec::of::<fetch::Fetch>(),
    Spec::of::<fetch_http::FetchHttp>(),
    Spec::of::<fetch::Clean>(),
    Spec::of::<search::Search>(),
];

/// The shared arguments of every tool that reads a page.
pub const READING: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];
