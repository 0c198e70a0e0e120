//! webrain's vault crate.
