//! webrain's testkit crate.
