//! The HTTP client that every tool shares. Each hop passes the address policy, on the address really connected to.

mod client;
mod cookies;
mod error;
mod request;
mod response;

pub use client::{Client, Options, USER_AGENT};
pub use cookies::{Cookies, Jar};
pub use error::Error;
pub(crate) use request::without_credentials;
pub use request::{MAX_BODY_BYTES, MAX_REDIRECTS, Request, as_shown, parse_address, parse_headers, pass_credentials};
pub use reqwest::header::{self, HeaderMap};
pub use reqwest::{Method, StatusCode};
pub use response::Response;
