//! What passes between the frontier and a worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;
use webrain_policy::{Source, Zone};

use crate::report::Skip;
use crate::throttle::Signal;
use crate::{Line, Record, address};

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
    /// Whether one more failure is final.
    pub is_last_try: bool,
    /// Whether the crawl has a copy of it, which this is to bring up to date.
    pub is_kept: bool,
    /// That copy.
    pub kept: Option<Arc<Line>>,
    pub validators: Option<Validators>,
    /// A page that its host has answered well.
    pub witness: Option<Url>,
    /// Whether its host is known to be up, although this has failed.
    pub host_answers_others: bool,
    /// How long to wait for its turn at the host.
    pub wait_ms: i64,
    /// The host's `Crawl-delay`, should the task need a further request.
    pub delay_ms: i64,
}

/// What lets a refresh ask for a page only if it has changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Validators {
    pub etag: Option<String>,
    pub modified: Option<String>,
    /// Those of the page as it was: see [`Visited::fingerprints`].
    pub fingerprints: Vec<i64>,
    /// It needed a browser, which that run was not to use.
    pub lacks_rendering: bool,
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
    /// Whether it holds a part of the page's content, and so is no further from the start than the page.
    pub is_frame: bool,
}

impl Link {
    pub fn new(url: Url, kind: Kind, source: Source) -> Self {
        let url = address::clean(url);
        let key = address::key(if kind == Kind::Page { "page" } else { "sitemap" }, &url);
        let skip = url.host_str().is_some_and(|host| host.len() > MAX_HOST_BYTES).then_some(Skip::NotAPage);
        Self { key, url, kind, source, skip, score: 0, is_frame: false }
    }
}

/// A page, ready for the output as one that is new.
#[derive(Debug)]
pub(crate) struct Visited {
    /// Without its content, which is in `line`.
    pub record: Record,
    pub line: Line,
    /// It failed for a reason that may pass.
    pub may_pass: bool,
    pub validators: Option<Validators>,
    /// Keys of its final address and its content. If either is known, the page is a duplicate.
    pub fingerprints: Vec<i64>,
    /// See [`crate::traps::calendar_key`].
    pub calendar: Option<i64>,
}

/// The result of a task.
#[derive(Debug)]
pub(crate) enum Outcome {
    Page(Box<Visited>),
    /// The site says that the page is as it was.
    Unchanged {
        fingerprints: Vec<i64>,
    },
    /// Its one link stands in for it. `permanent` is the status if it says that this is for good.
    Redirect {
        permanent: Option<u16>,
    },
    /// A sitemap was read, or was not, with a warning if something was wrong with it.
    Listed(Option<String>),
    /// A sitemap failed for a reason that may pass, so the next run tries it again. With a warning if the site names it.
    Unlisted(Option<String>),
    /// The text of a robots.txt.
    Rules(String),
    /// Why nothing on the host can be crawled.
    Closed(String),
    /// Try again after a while, perhaps for the last time.
    Retry {
        wait_ms: i64,
        is_last: bool,
    },
    /// The host is down, which is not held against the address.
    Outage,
    Skipped(Skip),
}

impl Outcome {
    /// The fingerprints of a page, and its calendar's key.
    pub(super) fn marks(&self) -> (&[i64], Option<i64>) {
        match self {
            Self::Page(page) if !page.may_pass => (&page.fingerprints, page.calendar),
            Self::Unchanged { fingerprints } => (fingerprints, None),
            _ => (&[], None),
        }
    }
}

/// A task and all its results.
#[derive(Debug)]
pub(crate) struct Finished {
    pub task: Task,
    pub outcome: Outcome,
    pub links: Vec<Link>,
    pub signal: Signal,
    /// How long its requests took.
    pub took: std::time::Duration,
}

impl Finished {
    /// Whether it bears on the crawl as a whole: the first page has moved, or there are more sitemaps.
    pub(super) fn changes_crawl(&self) -> bool {
        match self.outcome {
            Outcome::Redirect { .. } => self.task.depth == 0 && !self.links.is_empty(),
            Outcome::Rules(_) | Outcome::Listed(_) => !self.links.is_empty(),
            _ => false,
        }
    }
}
