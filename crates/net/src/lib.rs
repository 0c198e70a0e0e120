//! HTTP for every tool: the client, redirects, cookies, proxies, decompression, retries and downloads.
//!
//! Each hop passes the address policy, on the address really connected to. This crate knows nothing of HTML.

mod address;
mod body;
mod client;
mod cookies;
pub mod download;
mod error;
mod request;
mod response;
pub mod retry;

pub use address::{parse_address, without_password};
pub use client::{Client, Notes, Options, USER_AGENT};
pub use cookies::{Cookies, Jar};
pub use error::{Error, describe_status};
pub use request::{MAX_BODY_BYTES, MAX_REDIRECTS, Request, parse_headers};
pub use reqwest::Method;
pub use reqwest::header::{self, HeaderMap};
pub use response::Response;
