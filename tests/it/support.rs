//! The harness, which is in `crates/testkit`.

pub use webrain_testkit::*;
