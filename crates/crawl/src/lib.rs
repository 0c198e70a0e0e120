//! webrain's crawl crate.
