//! The harness that the tests and `xtask` share. Its functions panic where a test should fail.
//!
//! A story is a [`Page`], steps and a snapshot:
//!
//! ```no_run
//! # use webrain_testkit::{Page, assert_snapshot};
//! # async fn story() {
//! let page = Page::serve("<button disabled>Pay</button>").await;
//! assert_snapshot!(page.fails("click Pay").await, @r#"button "Pay" is disabled"#);
//! # }
//! ```
//!
//! Below a [`Page`] are a [`Site`] on loopback, a [`Home`] that runs the program in temporary folders, and a [`Server`]
//! with its MCP [`Client`]. `cargo insta review` accepts changed snapshots.

mod assert;
pub mod chromium;
mod client;
mod home;
mod http;
pub mod office;
pub mod packages;
mod page;
pub mod pdf;
mod postgres;
pub mod processes;
mod raw;
#[cfg(target_os = "linux")]
pub mod screen;
mod server;
mod shop;
mod site;
mod step;

pub use assert::{assert_has, assert_lacks, normalize};
pub use client::{Answer, Client, Pending};
pub use home::{Home, Output};
pub use http::{Endpoint, HttpClient, HttpServer};
#[doc(hidden)]
pub use insta;
pub use page::{Page, has_all, ref_after, without_refs};
pub use postgres::Postgres;
pub use raw::RawServer;
pub use server::Server;
pub use site::{Seen, Site};
pub use step::split_words;
