//! `validate_urls`: which addresses are alive.

use futures_util::StreamExt;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webrain_crawl::{Concurrency, spread, validate};

use super::{addresses, means};
use crate::arguments::Arguments;
use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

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

impl Tool for ValidateUrls {
    type Output = Reply;

    const NAME: &str = "validate_urls";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Budget, Shared::OwnOutput];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (urls, (per_host, in_all)) = (addresses::checked(&self.urls)?, addresses::at_once(self.concurrency)?);
        let mut rows = Rows::new(call, Self::NAME, COLUMNS, None)?;
        let (client, timeout, total) =
            (means::client(call, call.addresses())?, addresses::timeout(self.timeout_ms), urls.len());
        let verdicts = spread(urls, Concurrency { per_host, total: in_all }, |_, url| validate(&client, url, timeout));
        let mut verdicts = std::pin::pin!(verdicts.take_until(call.cancellation().cancelled()));
        let (mut count, mut alive) = (0, 0);
        while let Some(verdict) = verdicts.next().await {
            let verdict = verdict?;
            rows.push(&verdict)?;
            (count, alive) = (count + 1, alive + usize::from(verdict.alive));
            call.progress(count as u64, Some(total as u64), format!("{} dead", count - alive));
        }
        let mut summary = json!({"count": count, "alive": alive, "dead": count - alive});
        if count == total {
            return rows.finish(summary, Status::Whole);
        }
        let cause = format!("cancelled with {} addresses left", total - count);
        summary["error"] = cause.as_str().into();
        rows.finish(summary, Status::Partial(Error::new(cause)))
    }

    fn from_command_line(arguments: &mut Arguments) -> Result<()> {
        addresses::read_files(arguments)
    }
}
