//! webrain's cdp crate.
