//! webrain's scrape crate.
