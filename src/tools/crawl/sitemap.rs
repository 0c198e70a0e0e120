//! `sitemap`: the addresses that a site lists.

use schemars::JsonSchema;
use serde::Deserialize;
use webrain_net::parse_address;

use crate::crawling::clients;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const DEFAULT_URLS: usize = 100_000;
const MAX_URLS: usize = 2_000_000;

/// List a site's addresses from its sitemaps and feeds.
///
/// Reads the sitemaps that robots.txt names, or else `/sitemap.xml`, and the feeds that the page links to. Indexes,
/// gzip, RSS, Atom and plain lists are all read. Answers `{count, sources, warnings, urls}`.
#[derive(Deserialize, JsonSchema)]
pub struct Sitemap {
    /// Any page of the site, or one sitemap or feed.
    url: String,
    /// Stop at this many; otherwise 100000.
    max_urls: Option<usize>,
}

impl Tool for Sitemap {
    type Output = Reply;

    const NAME: &str = "sitemap";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Paging, Shared::Output];
    const WATCHES_CANCELLATION: bool = true;

    async fn run(self, call: &Call) -> Result<Reply> {
        let limit = self.max_urls.unwrap_or(DEFAULT_URLS);
        if !(1..=MAX_URLS).contains(&limit) {
            return Err(Error::usage(format!("max_urls is {limit}")).next(format!("give 1 to {MAX_URLS}")));
        }
        let (client, url) = (clients::http(call, call.addresses())?, parse_address(&self.url).map_err(Error::usage)?);
        let client = client.with_credentials(vec![url.clone()]);
        let progress = |files, urls| call.progress(files as u64, None, format!("sitemaps read, {urls} addresses"));
        let listing = webrain_crawl::list_site(&client, url, limit, call.cancellation(), progress).await?;
        Ok(Reply::data(listing)?.with_rows("urls"))
    }
}
