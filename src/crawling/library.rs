//! `search` with a `crawldir`: the best passages of a kept crawl.

use std::path::Path;

use serde_json::json;
use webrain_browser::quote;
use webrain_crawl::library::{self, Found};

use super::error::crawl_error;
use crate::{Call, Reply, Result};

/// Answers in the shape of a web search.
pub async fn search(call: &Call, crawldir: &Path, query: &str, limit: usize) -> Result<Reply> {
    // The index is written there if it is missing or behind.
    let (folder, words, cancel) = (call.files().write(crawldir)?, query.to_owned(), call.cancellation().clone());
    let found = tokio::task::spawn_blocking(move || library::search(&folder, &words, limit, &cancel)).await?;
    let Found { hits, mut notes } = found.map_err(crawl_error)?;
    if hits.is_empty() {
        notes.push(format!("no match for {}; try other words", quote(query)));
    }
    Ok(Reply::data(json!({"engine": "crawldir", "results": hits}))?.with_rows("results").with_notes(notes))
}
