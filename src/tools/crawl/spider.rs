//! `spider`: crawl a site.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use webrain_crawl::{Counts, Crawl, Plan, Sink, Stop, Store, Strategy, Subject, Summary};
use webrain_load::Render;
use webrain_net::parse_address;

use super::{addresses, means, worker};
use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const COLUMNS: &[&str] = &["url", "status", "depth", "title", "content", "rendered", "challenge", "error"];

/// Crawl a site politely, into Markdown pages.
///
/// Follows links and sitemaps on the host of `url`, obeying robots.txt. Each page is one JSON line,
/// `{url, status, depth, title, content, rendered, challenge, error}`, written to `output` as it arrives. The summary
/// says what was skipped and why the crawl stopped. A command with no `output` prints the lines.
#[derive(Deserialize, JsonSchema)]
pub struct Spider {
    url: String,
    /// Default 100.
    ///
    /// The most lines in the output, failed pages included.
    max_pages: Option<u64>,
    /// Link hops.
    ///
    /// Otherwise 10. The first page is at 0, and what a sitemap lists counts as 1.
    max_depth: Option<u32>,
    strategy: Option<Strategy>,
    /// For bestfirst.
    ///
    /// Links with these words in their text or address go first. Giving them makes bestfirst the default.
    #[serde(default)]
    keywords: Vec<String>,
    /// Address globs or regexes.
    ///
    /// Only links that match one are followed.
    #[serde(default)]
    allow: Vec<String>,
    #[serde(default)]
    deny: Vec<String>,
    /// Further domains to crawl, with their subdomains.
    #[serde(default)]
    allowed_domains: Vec<String>,
    /// Requests at once at each host, over all workers; otherwise 4.
    concurrency: Option<usize>,
    /// When a page goes to the browser; otherwise only when it needs one.
    render: Option<Render>,
    /// A folder that keeps the crawl, so that the same call resumes it.
    crawldir: Option<PathBuf>,
    /// A postgres:// address that keeps the crawl, where `webrain worker` can join it.
    store: Option<String>,
    /// Drop what `crawldir` or `store` has of this crawl, and start again.
    #[serde(default)]
    fresh: bool,
    /// Keep whole pages, not only their main content.
    #[serde(default)]
    whole: bool,
    /// The time for each request; otherwise 20000.
    timeout_ms: Option<u64>,
    /// Follow links only.
    #[serde(default)]
    ignore_sitemap: bool,
    /// On a site of your own, pass over the rules of robots.txt and nofollow pages.
    #[serde(default)]
    ignore_robots: bool,
    /// Follow addresses that look like an endless calendar or loop.
    #[serde(default)]
    ignore_traps: bool,
}

impl Tool for Spider {
    type Output = Reply;

    const NAME: &str = "spider";
    const EFFECTS: Effects = Effects::READS.adding_files();
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Budget, Shared::OwnOutput];
    const COMMAS: &[&str] = &["keywords", "allowed_domains"];
    const RARE: &[&str] =
        &["store", "fresh", "whole", "timeout_ms", "ignore_sitemap", "ignore_robots", "ignore_traps", "overwrite"];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let (store, fresh) = (self.store(call).await?, self.fresh);
        let (plan, lasts) = (self.plan(call)?, !matches!(store, Store::Temporary));
        let (max_pages, means) = (plan.max_pages, means::equip(call, plan.policy.clone())?);
        let crawl = Crawl::open(plan, store, fresh).await.map_err(|error| match error {
            webrain_crawl::Error::Plan(_) => Error::usage(error),
            _ => error.into(),
        })?;
        let rows = Rows::new(call, Self::NAME, COLUMNS, (!fresh).then(|| crawl.last_output()))?.printed();
        let (output, pages) = (rows.path(), Pages { rows, call: call.clone(), max_pages, first_error: None });
        let (summary, pages) = crawl.run(output, means, pages, call.cancellation()).await;
        report(summary, pages, lasts)
    }
}

impl Spider {
    async fn store(&self, call: &Call) -> Result<Store> {
        let folder = self.crawldir.as_ref().filter(|folder| !folder.as_os_str().is_empty());
        match (folder, self.store.as_deref().filter(|address| !address.is_empty())) {
            (None, None) => Ok(Store::Temporary),
            (None, Some(address)) => worker::shared_store(address, &call.addresses()).await,
            (Some(folder), None) => Ok(Store::Folder(call.files().write(folder)?)),
            (Some(_), Some(_)) => {
                Err(Error::usage("crawldir and store are two places to keep one crawl").next("give one"))
            }
        }
    }

    fn plan(self, call: &Call) -> Result<Plan> {
        let usual = Plan::new(parse_address(&self.url).map_err(Error::usage)?);
        let filled = |list: Vec<String>| list.into_iter().filter(|item| !item.trim().is_empty()).collect::<Vec<_>>();
        let keywords = filled(self.keywords);
        let subject = Subject {
            strategy: self.strategy.unwrap_or(if keywords.is_empty() { Strategy::Bfs } else { Strategy::Bestfirst }),
            keywords,
            allow: filled(self.allow),
            deny: filled(self.deny),
            allowed_domains: filled(self.allowed_domains),
            whole: self.whole,
            ignore_sitemap: self.ignore_sitemap,
            ignore_robots: self.ignore_robots,
            ignore_traps: self.ignore_traps,
            ..usual.subject
        };
        Ok(Plan {
            subject,
            max_pages: self.max_pages.unwrap_or(usual.max_pages),
            max_depth: self.max_depth.unwrap_or(usual.max_depth),
            concurrency: self.concurrency.unwrap_or(usual.concurrency),
            timeout_ms: addresses::timeout(self.timeout_ms).as_millis() as u64,
            render: self.render.unwrap_or_default(),
            policy: call.addresses(),
        })
    }
}

struct Pages {
    rows: Rows,
    call: Call,
    max_pages: u64,
    /// The error in the first line, which is empty if it had none.
    first_error: Option<String>,
}

impl Sink for Pages {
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

/// A crawl that read nothing, or did not reach an end that was asked for, has failed.
fn report(mut summary: Summary, pages: Pages, lasts: bool) -> Result<Reply> {
    let Counts { pages: lines, failed, challenged, queued, .. } = summary.counts;
    let error = match summary.stopped {
        Stop::Failed => summary.error.take(),
        Stop::Cancelled => Some("the crawl was cancelled".to_owned()),
        Stop::HostUnavailable if summary.error.is_some() => summary.error.take(),
        _ if lines > failed + challenged => None,
        _ => Some(match (pages.first_error, summary.skipped.iter().find(|(reason, _)| *reason != "redirected")) {
            (Some(error), _) => format!("no page could be read: {error}"),
            (None, Some((reason, skipped))) => {
                format!("no page was crawled: {} was skipped for {reason}", skipped.example)
            }
            (None, None) => "no page was found to crawl".to_owned(),
        }),
    };
    let next = match (summary.stopped, lasts) {
        (Stop::Cancelled | Stop::Failed | Stop::HostUnavailable, true) => Some("run the same again to go on from here"),
        (Stop::Cancelled | Stop::Failed, false) if lines > 0 => Some("give a crawldir to make a crawl resumable"),
        (Stop::MaxPages, _) if queued > 0 => Some("raise max_pages for more"),
        (Stop::MaxDepth, _) => Some("raise max_depth for more"),
        _ if lines > 0 && summary.resumed == lines => {
            Some("every page is from an earlier run; set fresh to crawl again")
        }
        _ => None,
    };
    summary.error = error.clone();
    let mut report = json!(summary);
    if let Some(next) = next {
        report["next"] = next.into();
    }
    let status = match error {
        None => Status::Whole,
        Some(cause) if lines > failed + challenged => Status::Partial(Error::new(cause)),
        Some(cause) => Status::Failed(Error::new(cause)),
    };
    pages.rows.finish(report, status)
}
