//! `validate_urls`: which addresses are alive.

use futures_util::{StreamExt, TryStreamExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_crawl::{spread, validate};

use crate::arguments::Arguments;
use crate::crawling::{addresses, clients};
use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const DEFAULT_CONCURRENCY: usize = 32;
const COLUMNS: &[&str] = &["url", "alive", "status", "final_url", "challenge", "error"];

/// Check which addresses are alive, and why the others are not.
///
/// Answers `{count, alive, dead, results: [{url, alive, status, final_url, challenge, error}]}` in the order given.
/// The command also takes files of addresses, and `-` for stdin.
#[derive(Deserialize, JsonSchema)]
pub struct ValidateUrls {
    /// The addresses.
    urls: Vec<String>,
    /// Requests at once.
    ///
    /// Otherwise 4 at each host and 32 in all.
    concurrency: Option<usize>,
    /// The time for each; otherwise 20000.
    timeout_ms: Option<u64>,
}

#[derive(Default, Serialize)]
struct Summary {
    count: usize,
    alive: usize,
    dead: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Tool for ValidateUrls {
    type Output = Reply;

    const NAME: &str = "validate_urls";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Budget, Shared::OwnOutput];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let urls = addresses::checked(&self.urls)?;
        let concurrency = addresses::concurrency(self.concurrency, DEFAULT_CONCURRENCY)?;
        let mut rows = Rows::new(call, Self::NAME, COLUMNS, None)?;
        let client = clients::http(call, call.addresses())?;
        let (timeout, total) = (addresses::timeout(self.timeout_ms), urls.len());
        let results = spread(urls, concurrency, |_, url| validate(&client, url, timeout));
        let mut results = std::pin::pin!(results.take_until(call.cancellation().cancelled()));
        let mut summary = Summary::default();
        while let Some(result) = results.try_next().await? {
            rows.push(&result)?;
            summary.count += 1;
            summary.alive += usize::from(result.alive);
            summary.dead += usize::from(!result.alive);
            call.progress(summary.count as u64, Some(total as u64), format!("{} dead", summary.dead));
        }
        summary.error = addresses::cancelled_after(summary.count, total);
        let status = summary.error.as_ref().map_or(Status::Whole, |cause| Status::Partial(Error::new(cause)));
        rows.finish(summary, status)
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        addresses::read_files(arguments)
    }
}
