//! webrain's bridge crate.
