//! What the tests of every crate share: a web site and a database on loopback.

pub mod packages;
pub mod pdf;
mod postgres;
mod site;

pub use postgres::Postgres;
pub use site::{Seen, Site};
