//! `spider`: crawl a site.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_crawl::{Crawl, Plan, Start, Store, Strategy, Subject};
use webrain_load::Render;
use webrain_net::parse_address;

use crate::crawling::error::crawl_error;
use crate::crawling::output::CrawlOutput;
use crate::crawling::{addresses, clients, worker};
use crate::{Access, Call, Effects, Error, Reply, Result, Shared, Tool, chunks};

/// Crawl a site politely, into Markdown pages.
///
/// Follows links and sitemaps on the host of `url`, obeying robots.txt. Each page is one JSON line,
/// `{url, status, depth, title, content, rendered, challenge, error, hash, fetched_at, change}`, written to `output` as
/// it arrives. An `output` that ends in `/` is a folder, and gets a Markdown file for each page. The summary says what
/// was skipped and why the crawl stopped. A command with no `output` prints the lines.
#[derive(Deserialize, JsonSchema)]
pub struct Spider {
    url: String,
    /// Default 100.
    ///
    /// The most pages in the output, failed ones included. A refresh otherwise keeps the last run's.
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
    /// A folder that keeps the crawl, to resume, refresh or search.
    crawldir: Option<PathBuf>,
    /// Update the kept crawl.
    ///
    /// Only pages that have changed are downloaded. Each line's `change` is new, changed, same or gone.
    #[serde(default)]
    refresh: bool,
    /// Use the session's sign-in.
    ///
    /// It stays under the path of `url` unless `allow` is given, and skips links that may sign out or change something.
    #[serde(default)]
    signed_in: bool,
    /// A line for each passage of at most so many characters, with its `anchor` and `headings`.
    chunks: Option<u32>,
    /// Leave out link addresses.
    #[serde(default)]
    no_links: bool,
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
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget, Shared::OwnOutput];
    const COMMAS: &[&str] = &["keywords", "allowed_domains"];
    const RARE: &[&str] = &[
        "chunks",
        "no_links",
        "session_id",
        "store",
        "fresh",
        "whole",
        "timeout_ms",
        "ignore_sitemap",
        "ignore_robots",
        "ignore_traps",
        "overwrite",
    ];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let store = self.store(call).await?;
        let (start, is_kept, chunks) = (self.start(&store)?, store.is_kept(), chunks::size(self.chunks)?);
        let (max_pages, max_depth) = (self.max_pages, self.max_depth);
        let plan = self.plan(call)?;
        let (url, mut clients) = (plan.subject.url.clone(), clients::for_crawl(call, plan.policy.clone())?);
        if plan.subject.signed_in {
            clients.signed_in = Some(clients::signed_in(call).await?);
        }
        let mut crawl = Crawl::open(plan, store, start).await.map_err(crawl_error)?;
        let (max_pages, is_refresh) = (crawl.inherit_limits(max_pages, max_depth), crawl.is_refresh());
        let output = CrawlOutput::new(call, &crawl, &url, max_pages, chunks)?;
        let (summary, output, crawl) = crawl.run(output.path(), clients, output, call.cancellation()).await;
        let is_at_end = summary.is_at_end();
        let reply = output.finish(summary, is_kept)?;
        if is_refresh && is_at_end {
            crawl.end_refresh().await?;
        }
        Ok(reply)
    }

    fn access(&self) -> Access {
        if self.signed_in { Access::Background } else { Access::None }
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

    fn start(&self, store: &Store) -> Result<Start> {
        match (self.fresh, self.refresh) {
            (true, true) => Err(Error::usage("fresh drops the crawl that refresh would update").next("give one")),
            (_, true) if !store.is_kept() => {
                Err(Error::usage("refresh needs a kept crawl").next("give its crawldir or store"))
            }
            (_, true) => Ok(Start::Refresh),
            (true, _) => Ok(Start::Fresh),
            _ => Ok(Start::Resume),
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
            no_links: self.no_links,
            signed_in: self.signed_in,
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
            with_outlines: self.chunks.is_some() || call.wants_folder(),
        })
    }
}
