//! webrain's policy crate.
