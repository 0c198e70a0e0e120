//! What a crawl hands back: a record for each page, and a summary.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use webrain_extract::passages::Outline;
use webrain_load::Challenge;

use crate::Error;

/// How the reason for leaving a host begins if it no longer takes the sign-in.
pub(crate) const SIGNED_OUT: &str = "the sign-in is lost";

/// One line of the output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The page's address, after redirects.
    pub url: String,
    /// The HTTP status, if there was an answer.
    pub status: Option<u16>,
    /// Link hops from the first page.
    pub depth: i64,
    /// The page's title.
    pub title: Option<String>,
    /// Its content as Markdown.
    pub content: Option<String>,
    /// Whether it went through the browser.
    pub rendered: bool,
    /// The challenge that stood in for it.
    pub challenge: Option<Challenge>,
    /// Why it could not be read, or not whole.
    pub error: Option<String>,
    /// The SHA-256 of `content`, in hexadecimal.
    pub hash: Option<String>,
    /// When the site last gave or confirmed this, in RFC 3339.
    pub fetched_at: Option<String>,
    /// How it differs from the kept copy. `None` if a refresh could not tell.
    pub change: Option<Change>,
}

/// How a page differs from the copy that a crawl had kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// There was none.
    New,
    /// Its content is another.
    Changed,
    /// Its content is the same.
    Same,
    /// The site says that it no longer exists at this address.
    Gone,
}

/// A record in JSON, as it is stored and written.
#[derive(Clone, Debug)]
pub struct Line {
    /// A [`Record`].
    pub json: String,
    /// The page's [`webrain_extract::passages::Outline`], in JSON.
    pub outline: String,
}

impl Line {
    /// Parses the line.
    pub fn read(&self) -> Result<(Record, Outline), Error> {
        let damaged = |error: serde_json::Error| Error::Damaged(error.to_string());
        Ok((serde_json::from_str(&self.json).map_err(damaged)?, serde_json::from_str(&self.outline).map_err(damaged)?))
    }
}

impl Record {
    pub(crate) fn hash_of(content: &str) -> Option<String> {
        if content.trim().is_empty() {
            return None;
        }
        Some(Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    /// The present time, for `fetched_at`.
    pub(crate) fn now() -> Option<String> {
        Some(format!("{:.3}", jiff::Timestamp::now()))
    }

    pub(crate) fn is_missing(&self) -> bool {
        matches!(self.status, Some(404 | 410))
    }

    /// What this line adds to the totals.
    pub(crate) fn counts(&self) -> Counts {
        let is = |change| u64::from(self.change == Some(change));
        let is_failed = self.error.is_some() && self.challenge.is_none() && self.change != Some(Change::Gone);
        Counts {
            pages: 1,
            failed: is_failed.into(),
            challenged: self.challenge.is_some().into(),
            rendered: self.rendered.into(),
            new: is(Change::New),
            changed: is(Change::Changed),
            same: is(Change::Same),
            gone: is(Change::Gone),
            ..Counts::default()
        }
    }
}

/// What a crawl knows of addresses that have no page, by their keys.
#[derive(Debug, Default)]
pub struct EmptyAddresses {
    /// Where each redirect leads.
    pub(crate) redirects: HashMap<i64, i64>,
    /// Those that had a page until a refresh found it gone.
    pub(crate) gone: HashSet<i64>,
}

/// Why an address was not crawled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    OffSite,
    Refused,
    Denied,
    NotAllowed,
    NotAPage,
    Trap,
    TooDeep,
    Robots,
    Nofollow,
    Duplicate,
    OutsidePath,
    Unsafe,
}

impl Skip {
    /// The name in the store and the summary.
    pub fn name(self) -> &'static str {
        match self {
            Self::OffSite => "off_site",
            Self::Refused => "address_policy",
            Self::Denied => "deny",
            Self::NotAllowed => "not_in_allow",
            Self::NotAPage => "not_a_page",
            Self::Trap => "trap",
            Self::TooDeep => "max_depth",
            Self::Robots => "robots_txt",
            Self::Nofollow => "nofollow",
            Self::Duplicate => "duplicate",
            Self::OutsidePath => "outside_path",
            Self::Unsafe => "unsafe",
        }
    }
}

/// Why a crawl ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// No page in scope is left.
    Complete,
    /// It has `max_pages` pages.
    MaxPages,
    /// The pages that are left are deeper than `max_depth`.
    MaxDepth,
    /// The pages that are left are on hosts that could not be crawled.
    HostUnavailable,
    /// The site no longer takes the session's sign-in.
    SignedOut,
    /// It was asked to stop.
    Cancelled,
    /// Its store or its output failed.
    Failed,
}

/// The running totals of a crawl, over all its runs and workers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Lines in the output.
    pub pages: u64,
    /// Those with an error and no challenge.
    pub failed: u64,
    /// Those that were a challenge.
    pub challenged: u64,
    /// Those that went through the browser.
    pub rendered: u64,
    /// Addresses that wait their turn.
    pub queued: u64,
    /// Requests that were made again.
    pub retries: u64,
    /// Times that a host asked for fewer requests.
    pub slowdowns: u64,
    /// Lines whose `change` is `new`.
    pub new: u64,
    /// Those whose `change` is `changed`.
    pub changed: u64,
    /// Those whose `change` is `same`.
    pub same: u64,
    /// Those whose `change` is `gone`.
    pub gone: u64,
}

impl Counts {
    pub(crate) fn add(&mut self, other: Self) {
        self.combine(other, u64::saturating_add);
    }

    pub(crate) fn subtract(&mut self, other: Self) {
        self.combine(other, u64::saturating_sub);
    }

    fn combine(&mut self, mut other: Self, operation: fn(u64, u64) -> u64) {
        for (ours, theirs) in self.fields().into_iter().zip(other.fields()) {
            *ours = operation(*ours, *theirs);
        }
    }

    fn fields(&mut self) -> [&mut u64; 11] {
        let Self { pages, failed, challenged, rendered, queued, retries, slowdowns, new, changed, same, gone } = self;
        [pages, failed, challenged, rendered, queued, retries, slowdowns, new, changed, same, gone]
    }
}

/// The addresses that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// How many different ones.
    pub count: u64,
    /// One of them.
    pub example: String,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// How a crawl went.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Why it ended.
    pub stopped: Stop,
    /// The totals.
    #[serde(flatten)]
    pub counts: Counts,
    /// The pages that a refresh did not get to, or that now lead elsewhere for the time being. They stay as they were.
    #[serde(skip_serializing_if = "is_zero")]
    pub unchecked: u64,
    /// How many of the pages came from earlier runs.
    pub resumed: u64,
    /// What was skipped, by reason.
    pub skipped: BTreeMap<String, Skipped>,
    /// Hosts that were slowed or given up, and sitemaps that could not be read.
    pub warnings: Vec<String>,
    /// What failed, if the crawl did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Summary {
    /// Whether the run went as far as it could, so that another would not go on with it.
    pub fn is_at_end(&self) -> bool {
        match self.stopped {
            Stop::Complete | Stop::MaxPages | Stop::MaxDepth => true,
            // A further domain may be down for good.
            Stop::HostUnavailable => self.error.is_none(),
            Stop::SignedOut | Stop::Cancelled | Stop::Failed => false,
        }
    }
}
