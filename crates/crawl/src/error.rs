//! Why a crawl cannot start or go on.

use std::path::PathBuf;

/// A failure of the crawl itself. A page that fails is a line in the output, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An argument cannot be used.
    #[error("{0}")]
    Plan(String),
    /// The folder holds a crawl of other pages.
    #[error(
        "the crawldir holds a crawl of {url} with another {differences}; give the same arguments to resume it, another crawldir, or fresh to start again"
    )]
    OtherCrawl {
        /// Where that crawl began.
        url: String,
        /// The arguments that differ.
        differences: String,
    },
    /// Another process is crawling into the folder.
    #[error("another crawl is running in {}; wait for it, or give another crawldir", .0.display())]
    Busy(PathBuf),
    /// The store was written by a later version.
    #[error("the crawl's store has format {found}, and this webrain reads format {known}; update webrain")]
    Newer {
        /// The store's format.
        found: i64,
        /// Ours.
        known: i64,
    },
    /// The crawl was removed or replaced while it ran.
    #[error("the crawl was removed from its store, or taken over by another run; start it again")]
    Gone,
    /// The database cannot be reached, which may pass.
    #[error("no connection to {store}: {cause}; check that PostgreSQL is running there")]
    Connection {
        /// The store, without its password.
        store: String,
        /// What the driver said.
        cause: String,
    },
    /// The store refused a read or a write.
    #[error("the crawl's store {store} failed: {cause}")]
    Store {
        /// The store, without its password.
        store: String,
        /// What the database said.
        cause: String,
    },
    /// The store holds something that webrain did not write.
    #[error("the crawl's store is damaged ({0}); start again with fresh")]
    Damaged(String),
    /// A site lists nothing.
    #[error("{0}")]
    Listing(String),
    /// The results cannot be written.
    #[error("{0}")]
    Output(String),
}
