//! What the tests of every crate share: a web site and a database on loopback.

mod postgres;
pub mod pdf;
mod site;

pub use postgres::Postgres;
pub use site::{Seen, Site};
