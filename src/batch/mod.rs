//! One task over many addresses, with a row for each in the order given.

mod warnings;
mod work;

use futures_util::{StreamExt, TryStreamExt};
use serde::Serialize;
use webrain_crawl::{Concurrency, spread};

use self::warnings::Warnings;
pub use self::work::{Task, Work};
use crate::crawling::addresses;
use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Error, Reply, Result, chunks};

#[derive(Default, Serialize)]
struct Summary {
    count: usize,
    failed: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// Does `work` at each address, and writes the results to `rows`. It fails only if every address does.
pub async fn run(
    call: &Call,
    work: Work<'_>,
    urls: Vec<String>,
    concurrency: Concurrency,
    mut rows: Rows,
) -> Result<Reply> {
    let total = urls.len();
    let mut summary = Summary::default();
    let mut warnings = Warnings::default();
    let mut last_error = String::new();
    let results = spread(urls, concurrency, |index, url| work.visit(index, url));
    let mut results = Box::pin(results.take_until(call.cancellation().cancelled()));
    while let Some(result) = results.try_next().await? {
        match result.passages {
            Some(passages) => rows.push_all(chunks::rows(result.row.clone(), passages))?,
            None => rows.push(&result.row)?,
        }
        summary.count += 1;
        match result.row["error"].as_str() {
            Some(error) => {
                summary.failed += 1;
                error.clone_into(&mut last_error);
            }
            None => warnings.add(result.row["url"].as_str().unwrap_or_default(), result.warnings),
        }
        call.progress(summary.count as u64, Some(total as u64), format!("{} failed", summary.failed));
    }
    drop(results);
    summary.warnings = work.close().await;
    summary.warnings.extend(warnings.lines());
    summary.error = addresses::cancelled_after(summary.count, total);
    let status = if let Some(cause) = &summary.error {
        Status::Partial(Error::new(cause))
    } else if summary.failed == total {
        Status::Failed(Error::new(format!("every address failed, the last with: {last_error}")))
    } else {
        Status::Whole
    };
    rows.finish(summary, status)
}
