//! What passes between the frontier and a worker.

use url::Url;
use webrain_policy::{Source, Zone};

use crate::address;
use crate::report::Skip;
use crate::throttle::Signal;

/// No longer name can exist, and one of kilobytes would not fit in PostgreSQL's index of hosts.
const MAX_HOST_BYTES: usize = 254;

/// What an address is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Page,
    /// A sitemap that the site names.
    Sitemap,
    /// The usual address of a sitemap, whose absence is not worth a warning.
    GuessedSitemap,
    Robots,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Page => "page",
            Self::Sitemap => "sitemap",
            Self::GuessedSitemap => "guess",
            Self::Robots => "robots",
        }
    }

    pub(super) fn named(name: &str) -> Self {
        [Self::Sitemap, Self::GuessedSitemap].into_iter().find(|kind| kind.name() == name).unwrap_or(Self::Page)
    }
}

/// How a source is stored.
pub(super) fn source_code(source: Source) -> i64 {
    match source {
        Source::Caller => 0,
        Source::Content(Zone::Private) => 1,
        Source::Content(Zone::Public) => 2,
    }
}

pub(super) fn source_of(code: i64) -> Source {
    match code {
        0 => Source::Caller,
        1 => Source::Content(Zone::Private),
        _ => Source::Content(Zone::Public),
    }
}

/// One request to make, under a lease.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub key: i64,
    pub url: Url,
    pub kind: Kind,
    pub source: Source,
    /// Link hops from the first page.
    pub depth: i64,
    /// The redirects, or sitemap indexes, that led here.
    pub hops: i64,
    /// How often it has failed.
    pub attempts: i64,
    /// How long to wait for its turn at the host.
    pub wait_ms: i64,
}

/// An address that a task led to.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub key: i64,
    pub url: Url,
    pub kind: Kind,
    pub source: Source,
    /// Why it is not to be followed.
    pub skip: Option<Skip>,
    /// How much a best-first crawl wants it.
    pub score: i64,
}

impl Link {
    pub fn new(url: Url, kind: Kind, source: Source) -> Self {
        let url = address::clean(url);
        let key = address::key(if kind == Kind::Page { "page" } else { "sitemap" }, &url);
        let skip = url.host_str().is_some_and(|host| host.len() > MAX_HOST_BYTES).then_some(Skip::NotAPage);
        Self { key, url, kind, source, skip, score: 0 }
    }
}

/// Which total a line adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Read,
    Failed,
    Challenged,
}

/// A page, ready for the output.
#[derive(Debug)]
pub(crate) struct Line {
    pub json: String,
    pub verdict: Verdict,
    pub rendered: bool,
    /// Keys of its final address and its content. If either is known, the page is a duplicate.
    pub fingerprints: Vec<i64>,
    /// See [`crate::traps::calendar_key`].
    pub calendar: Option<i64>,
}

/// The result of a task.
#[derive(Debug)]
pub(crate) enum Outcome {
    Page(Line),
    /// Its one link stands in for it.
    Redirect,
    /// A sitemap was read, or was not, with a warning if something was wrong with it.
    Listed(Option<String>),
    /// The text of a robots.txt.
    Rules(String),
    /// Why nothing on the host can be crawled.
    Closed(String),
    /// Try again after this many milliseconds.
    Retry(i64),
    Skipped(Skip),
}

/// A task and all its results.
#[derive(Debug)]
pub(crate) struct Finished {
    pub task: Task,
    pub outcome: Outcome,
    pub links: Vec<Link>,
    pub signal: Signal,
}
