//! webrain's pdf crate.
