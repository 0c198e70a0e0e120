//! What the tests of every crate share: a web site and a database on loopback.

mod http_client;
pub mod packages;
pub mod pdf;
mod postgres;
mod shop;
mod site;

pub use http_client::HttpClient;
pub use postgres::Postgres;
pub use site::{Seen, Site};
