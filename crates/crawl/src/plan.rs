//! What a crawl is asked to do. It is kept in the store, where every worker reads it.

use std::collections::BTreeSet;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use url::Url;
use webrain_load::Render;
use webrain_policy::AddressPolicy;

use crate::address;

/// The most requests that one host is sent at once, whatever is asked.
pub const MAX_CONCURRENCY: usize = 256;

/// The order in which pages are crawled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "a comment on a variant would turn the flat schema into a oneOf")]
pub enum Strategy {
    #[default]
    Bfs,
    Dfs,
    Bestfirst,
}

/// What a run does with what its store has of the crawl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Goes on with it.
    Resume,
    /// Brings it up to date.
    Refresh,
    /// Drops it.
    Fresh,
}

/// A crawl: which pages it is about, and the limits of this run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// What makes this crawl the one that it is. A run resumes a crawl only if all of it agrees.
    pub subject: Subject,
    /// The most lines in the output.
    pub max_pages: u64,
    /// The most link hops from the first page.
    pub max_depth: u32,
    /// The most requests open at one host, over all workers.
    pub concurrency: usize,
    /// How long one request may take.
    pub timeout_ms: u64,
    /// When a page goes to the browser.
    pub render: Render,
    /// The addresses that may be reached.
    pub policy: AddressPolicy,
    /// Whether the output needs the ids of each page's headings. A crawl that is kept has them anyway.
    #[serde(default)]
    pub with_outlines: bool,
}

/// The pages that a crawl is about. The names are those of `spider`'s arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The first page. A user name and password in it are sent to its origin alone.
    pub url: Url,
    /// The order of pages.
    pub strategy: Strategy,
    /// What a best-first crawl looks for.
    pub keywords: Vec<String>,
    /// If any, patterns of which an address must match one.
    pub allow: Vec<String>,
    /// Patterns that no address may match.
    pub deny: Vec<String>,
    /// Domains to crawl besides the first page's host.
    pub allowed_domains: Vec<String>,
    /// Keep whole pages, not only their main content.
    pub whole: bool,
    /// Follow links only.
    pub ignore_sitemap: bool,
    /// Pass over the rules of robots.txt and `nofollow` pages, on a site of one's own.
    pub ignore_robots: bool,
    /// Follow addresses that look endless.
    pub ignore_traps: bool,
    /// Leave the addresses of links out of the content.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub no_links: bool,
    /// Crawl the first page's site as the user who is signed in there.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub signed_in: bool,
}

impl Plan {
    /// A polite breadth-first crawl from `url`, with the default limits.
    pub fn new(url: Url) -> Self {
        let subject = Subject {
            url,
            strategy: Strategy::Bfs,
            keywords: Vec::new(),
            allow: Vec::new(),
            deny: Vec::new(),
            allowed_domains: Vec::new(),
            whole: false,
            ignore_sitemap: false,
            ignore_robots: false,
            ignore_traps: false,
            no_links: false,
            signed_in: false,
        };
        let (render, policy) = Default::default();
        Self {
            subject,
            max_pages: 100,
            max_depth: 10,
            concurrency: 4,
            timeout_ms: 20_000,
            render,
            policy,
            with_outlines: false,
        }
    }

    /// The plan without the user name and password of its first address.
    pub(crate) fn without_credentials(&self) -> Self {
        let url = webrain_policy::without_credentials(&self.subject.url);
        Self { subject: Subject { url, ..self.subject.clone() }, ..self.clone() }
    }
}

impl Subject {
    /// The crawl's id in a store.
    pub(crate) fn id(&self) -> i64 {
        address::digest(&[&crate::to_json(self)])
    }

    /// The names of the arguments in which two crawls differ.
    pub(crate) fn differences(&self, other: &Self) -> Vec<String> {
        let [ours, theirs] = [self, other].map(|subject| serde_json::json!(subject));
        let names = [&ours, &theirs].into_iter().filter_map(|subject| subject.as_object()).flat_map(|it| it.keys());
        let differing: BTreeSet<_> = names.filter(|&name| ours[name] != theirs[name]).cloned().collect();
        differing.into_iter().collect()
    }
}
