//! `spider`: crawl a site.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_crawl::{Crawl, Plan, Store, Strategy, Subject};
use webrain_load::Render;
use webrain_net::parse_address;

use crate::crawling::output::CrawlOutput;
use crate::crawling::{addresses, clients, worker};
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
        let store = self.store(call).await?;
        let (fresh, is_resumable) = (self.fresh, !matches!(store, Store::Temporary));
        let plan = self.plan(call)?;
        let (max_pages, clients) = (plan.max_pages, clients::for_crawl(call, plan.policy.clone())?);
        let crawl = Crawl::open(plan, store, fresh).await.map_err(|error| match error {
            webrain_crawl::Error::Plan(_) => Error::usage(error),
            _ => error.into(),
        })?;
        let rows = Rows::new(call, Self::NAME, COLUMNS, (!fresh).then(|| crawl.last_output()))?.printed();
        let path = rows.path();
        let output = CrawlOutput::new(call, rows, max_pages);
        let (summary, output) = crawl.run(path, clients, output, call.cancellation()).await;
        output.finish(summary, is_resumable)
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
        let defaults = Plan::new(parse_address(&self.url).map_err(Error::usage)?);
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
            ..defaults.subject
        };
        Ok(Plan {
            subject,
            max_pages: self.max_pages.unwrap_or(defaults.max_pages),
            max_depth: self.max_depth.unwrap_or(defaults.max_depth),
            concurrency: self.concurrency.unwrap_or(defaults.concurrency),
            timeout_ms: addresses::timeout(self.timeout_ms).as_millis() as u64,
            render: self.render.unwrap_or_default(),
            policy: call.addresses(),
        })
    }
}
