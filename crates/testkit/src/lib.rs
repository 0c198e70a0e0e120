//! What the tests of every crate share: a web site on loopback.

mod site;

pub use site::{Seen, Site};
