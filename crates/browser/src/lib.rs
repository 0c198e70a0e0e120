//! webrain's browser crate.
