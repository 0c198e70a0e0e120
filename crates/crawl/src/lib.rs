//! Crawling: a frontier in SQLite or PostgreSQL, the workers that empty it politely, and work on lists of addresses.
//!
//! This crate knows nothing of browsers. It is handed a [`webrain_load::Loader`].

mod address;
mod crawl;
mod error;
mod frontier;
mod health;
pub mod library;
pub mod list;
mod listing;
mod plan;
mod report;
pub mod robots;
mod scope;
pub mod sitemap;
mod spread;
mod store;
mod throttle;
mod traps;
mod unsafe_links;
mod validate;
mod visit;
mod worker;

pub use crawl::{Crawl, Sink};
pub use error::Error;
pub use listing::{SiteListing, SitemapSource, list_site};
pub use plan::{MAX_CONCURRENCY, Plan, Start, Strategy, Subject};
pub use report::{Change, Counts, EmptyAddresses, Line, Record, Skipped, Stop, Summary};
pub use spread::{Concurrency, spread};
pub use store::{Postgres, Store};
pub use unsafe_links::is_unsafe_request;
pub use validate::{Validity, validate};
pub use visit::{Clients, DocumentReader};
pub use worker::serve;

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the crate's own types have only string and integer keys")
}

/// Runs work that waits on a store without holding up the runtime.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(5);
    proptest::test_runner::Config { rng_seed, cases: 200, failure_persistence: None, ..Default::default() }
}
