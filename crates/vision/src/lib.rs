//! webrain's vision crate.
