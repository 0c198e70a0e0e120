//! The errors of the crawl crate as a caller gets them.

use crate::Error;

/// A crawl's error, as a fault of the call where it is one.
pub fn crawl_error(error: webrain_crawl::Error) -> Error {
    match error {
        webrain_crawl::Error::Plan(_) => Error::usage(error),
        _ => error.into(),
    }
}
