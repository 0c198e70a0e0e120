//! Where a crawl's lines go, and what its reply says of how it ended.

use serde::Serialize;
use webrain_crawl::{Counts, Sink, Stop, Summary};

use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Error, Reply, Result};

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
}

/// Takes a crawl's lines, and makes its reply.
pub struct CrawlOutput {
    rows: Rows,
    call: Call,
    max_pages: u64,
    /// The error in the first line, which is empty if it had none.
    first_error: Option<String>,
}

impl Sink for CrawlOutput {
    fn write(&mut self, lines: &[String]) -> Result<(), String> {
        self.first_error.get_or_insert_with(|| {
            let first: serde_json::Value = lines.first().and_then(|line| line.parse().ok()).unwrap_or_default();
            first["error"].as_str().unwrap_or_default().to_owned()
        });
        self.rows.extend(lines).map_err(|error| error.to_string())
    }

    fn progress(&mut self, counts: &Counts) {
        let message = format!("pages, {} failed, {} queued", counts.failed + counts.challenged, counts.queued);
        self.call.progress(counts.pages, Some((counts.pages + counts.queued).min(self.max_pages)), message);
    }
}

impl CrawlOutput {
    pub fn new(call: &Call, rows: Rows, max_pages: u64) -> Self {
        Self { rows, call: call.clone(), max_pages, first_error: None }
    }

    /// A crawl that read nothing, or did not reach an end that was asked for, has failed.
    pub fn finish(self, mut summary: Summary, is_resumable: bool) -> Result<Reply> {
        let Counts { pages: lines, failed, challenged, queued, .. } = summary.counts;
        let error = match summary.stopped {
            Stop::Failed => summary.error.take(),
            Stop::Cancelled => Some("the crawl was cancelled".to_owned()),
            Stop::HostUnavailable if summary.error.is_some() => summary.error.take(),
            _ if lines > failed + challenged => None,
            _ => Some(match (self.first_error, summary.skipped.iter().find(|(reason, _)| *reason != "redirected")) {
                (Some(error), _) => format!("no page could be read: {error}"),
                (None, Some((reason, skipped))) => {
                    format!("no page was crawled: {} was skipped for {reason}", skipped.example)
                }
                (None, None) => "no page was found to crawl".to_owned(),
            }),
        };
        let next = match (summary.stopped, is_resumable) {
            (Stop::Cancelled | Stop::Failed | Stop::HostUnavailable, true) => {
                Some("run the same again to go on from here")
            }
            (Stop::Cancelled | Stop::Failed, false) if lines > 0 => Some("give a crawldir to make a crawl resumable"),
            (Stop::MaxPages, _) if queued > 0 => Some("raise max_pages for more"),
            (Stop::MaxDepth, _) => Some("raise max_depth for more"),
            _ if lines > 0 && summary.resumed == lines => {
                Some("every page is from an earlier run; set fresh to crawl again")
            }
            _ => None,
        };
        summary.error = error.clone();
        let status = match error {
            None => Status::Whole,
            Some(cause) if lines > failed + challenged => Status::Partial(Error::new(cause)),
            Some(cause) => Status::Failed(Error::new(cause)),
        };
        self.rows.finish(Report { summary, next }, status)
    }
}
