//! Every address that a site lists in its sitemaps and feeds.

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesOrdered;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use url::Url;
use webrain_load::Page;
use webrain_net::{Client, Request, describe_status};
use webrain_policy::Source;

use crate::robots::{AGENT, Robots};
use crate::sitemap::{self, Listing, MAX_FILES, MAX_NESTING, Unreadable};
use crate::{Error, address, robots};

const CONCURRENCY: usize = 4;
/// After so many sitemaps in a row that do not answer, the rest are not tried.
const MAX_TIMEOUTS: usize = 12;
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(60);
/// Where sitemaps usually are when robots.txt does not say.
const DEFAULT_PATHS: [&str; 3] = ["/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz"];

/// What a site lists.
#[derive(Debug, Default, Serialize)]
pub struct SiteListing {
    /// How many different addresses.
    pub count: usize,
    /// The files that were read.
    pub sources: Vec<SitemapSource>,
    /// What could not be read, and which limit was reached.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The addresses, in the order listed.
    pub urls: Vec<String>,
}

/// A sitemap, index or feed that was read.
#[derive(Debug, Serialize)]
pub struct SitemapSource {
    /// Its address.
    pub url: String,
    /// How many pages and sitemaps it lists.
    pub count: usize,
}

struct File {
    url: Url,
    source: Source,
    nesting: i64,
}

/// Why a file gave nothing.
enum ReadError {
    Http(webrain_net::Error),
    Status(u16),
    /// With the feeds and sitemaps that it points to, if it is a page.
    Unreadable(Unreadable, Vec<File>),
}

struct Lister<'a> {
    client: &'a Client,
    limit: usize,
    listing: SiteListing,
    pages: HashSet<i64>,
    files: HashSet<i64>,
    queue: VecDeque<File>,
    delay: Duration,
}

/// Lists up to `limit` addresses from `url`, which is a sitemap, a feed, or any page of a site.
///
/// `progress` is told how many files were read and how many addresses found. Cancelling keeps what there is.
pub async fn list_site(
    client: &Client,
    url: Url,
    limit: usize,
    cancel: &CancellationToken,
    progress: impl Fn(usize, usize),
) -> Result<SiteListing, Error> {
    let (listing, pages, files, queue, delay) = Default::default();
    let mut lister = Lister { client, limit, listing, pages, files, queue, delay };
    match cancel.run_until_cancelled(lister.run(url, progress)).await {
        Some(result) => result?,
        None => lister.warn("cancelled before all sitemaps were read".into()),
    }
    Ok(SiteListing { count: lister.listing.urls.len(), ..lister.listing })
}

impl Lister<'_> {
    async fn run(&mut self, url: Url, progress: impl Fn(usize, usize)) -> Result<(), Error> {
        let start = File { url, source: Source::Caller, nesting: 0 };
        self.files.insert(address::key("sitemap", &start.url));
        match read(self.client, &start).await {
            Ok(found) => self.take(&start, found),
            Err(ReadError::Http(error)) => return Err(Error::Listing(error.to_string())),
            Err(ReadError::Unreadable(Unreadable::Other, feeds)) => self.discover(&start.url, feeds).await,
            Err(failure) => {
                if start.url.path() != "/" {
                    self.warn_unread(&start, &failure);
                }
                self.discover(&start.url, Vec::new()).await;
            }
        }
        let (client, mut reading, mut timeouts) = (self.client, FuturesOrdered::new(), 0);
        let (at_once, delay) = (if self.delay.is_zero() { CONCURRENCY } else { 1 }, self.delay);
        while self.listing.urls.len() < self.limit && timeouts < MAX_TIMEOUTS {
            while reading.len() < at_once
                && let Some(file) = self.queue.pop_front()
            {
                reading.push_back(async move {
                    tokio::time::sleep(delay).await;
                    (read(client, &file).await, file)
                });
            }
            let Some((result, file)) = reading.next().await else { break };
            timeouts = if matches!(result, Err(ReadError::Http(webrain_net::Error::Timeout { .. }))) {
                timeouts + 1
            } else {
                0
            };
            match result {
                Ok(found) => self.take(&file, found),
                Err(failure) => self.warn_unread(&file, &failure),
            }
            progress(self.listing.sources.len(), self.listing.urls.len());
        }
        if let unread @ 1.. = self.queue.len() + reading.len() {
            let why = if timeouts < MAX_TIMEOUTS { "max_urls was reached" } else { "the site stopped answering" };
            self.warn(format!("{why}, with {unread} sitemaps unread"));
        }
        if self.listing.sources.is_empty() {
            let tried = match self.listing.warnings.as_slice() {
                [] => format!("none is named in robots.txt or on the page, or is at {}", DEFAULT_PATHS.join(", ")),
                warnings => warnings[..warnings.len().min(3)].join("; "),
            };
            return Err(Error::Listing(format!("no sitemap or feed was found: {tried}; follow links with `spider`")));
        }
        Ok(())
    }

    /// Queues what robots.txt names, or else reads the first of the usual addresses that answers.
    async fn discover(&mut self, page: &Url, feeds: Vec<File>) {
        let at = |path| page.join(path).unwrap_or_else(|_| page.clone());
        let answer = self.client.send_with_retries(Request::get(at("/robots.txt"), Source::Caller)).await;
        if let Ok(mut response) = answer
            && response.status == 200
        {
            let robots = Robots::parse(&robots::read_text(&mut response).await.unwrap_or_default(), AGENT);
            self.delay = robots.delay.unwrap_or_default().min(MAX_CRAWL_DELAY);
            for url in robots.sitemaps.iter().filter_map(|named| response.url.join(named).ok()) {
                self.enqueue(File { url, source: Source::Content(response.zone), nesting: 0 });
            }
        }
        let guesses: &[&str] = if self.queue.is_empty() { &DEFAULT_PATHS } else { &[] };
        for &path in guesses {
            let file = File { url: at(path), source: Source::Caller, nesting: 0 };
            match read(self.client, &file).await {
                Ok(found) => {
                    self.files.insert(address::key("sitemap", &file.url));
                    self.take(&file, found);
                    break;
                }
                Err(ReadError::Status(400..500) | ReadError::Unreadable(Unreadable::Other, _)) => {}
                Err(failure) => self.warn_unread(&file, &failure),
            }
        }
        for feed in feeds {
            self.enqueue(feed);
        }
    }

    fn enqueue(&mut self, file: File) {
        if file.nesting > MAX_NESTING {
            self.warn(format!("sitemaps more than {MAX_NESTING} indexes deep were not read"));
        } else if self.files.len() as u64 > MAX_FILES {
            self.warn(format!("the site has more than {MAX_FILES} sitemaps; the rest were not read"));
        } else if self.files.insert(address::key("sitemap", &file.url)) {
            self.queue.push_back(file);
        }
    }

    fn take(&mut self, file: &File, (found, source): (Listing, Source)) {
        let url = address::clean(file.url.clone()).to_string();
        if let Some(damage) = found.damage {
            self.warn(format!("{url}: {damage}"));
        }
        self.listing.sources.push(SitemapSource { url, count: found.pages.len() + found.sitemaps.len() });
        for page in found.pages.into_iter().map(address::clean) {
            if !self.pages.insert(address::key("page", &page)) {
                continue;
            } else if self.listing.urls.len() == self.limit {
                self.warn(format!("the site lists more than {} addresses; raise max_urls for the rest", self.limit));
                break;
            }
            self.listing.urls.push(page.into());
        }
        for url in found.sitemaps {
            self.enqueue(File { url, source, nesting: file.nesting + 1 });
        }
    }

    fn warn_unread(&mut self, file: &File, failure: &ReadError) {
        let cause = match failure {
            ReadError::Http(error) => error.to_string(),
            ReadError::Status(status) => describe_status(*status),
            ReadError::Unreadable(why, _) => why.to_string(),
        };
        self.warn(format!("{}: {cause}", address::clean(file.url.clone())));
    }

    fn warn(&mut self, warning: String) {
        if !self.listing.warnings.contains(&warning) {
            self.listing.warnings.push(warning);
        }
    }
}

async fn read(client: &Client, file: &File) -> Result<(Listing, Source), ReadError> {
    let mut request = Request::get(file.url.clone(), file.source);
    request.max_bytes = sitemap::MAX_BYTES;
    let mut response = client.send_with_retries(request).await.map_err(ReadError::Http)?;
    if response.status >= 300 {
        return Err(ReadError::Status(response.status));
    }
    let bytes = response.bytes().await.map_err(ReadError::Http)?;
    let (url, headers, zone) = (response.url, response.headers, response.zone);
    let source = Source::Content(zone);
    crate::blocking(move || match sitemap::parse(&bytes, &url) {
        Ok(listing) => Ok((listing, source)),
        Err(why) => {
            let feeds =
                Page::from_bytes(url, 200, headers, zone, bytes).map(|page| feeds_of(&page)).unwrap_or_default();
            Err(ReadError::Unreadable(why, feeds.into_iter().map(|url| File { url, source, nesting: 0 }).collect()))
        }
    })
    .await
}

fn feeds_of(page: &Page) -> Vec<Url> {
    let Some(document) = page.document() else { return Vec::new() };
    let links = document.named("link").filter(|link| {
        let is_feed = link.attr("type").is_some_and(|kind| kind.contains("rss+xml") || kind.contains("atom+xml"));
        is_feed || link.attr_has("rel", "sitemap")
    });
    links.filter_map(|link| document.resolve(link.attr("href")?)).collect()
}
