//! What a crawl hands back: a record for each page, and a summary.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use webrain_load::Challenge;

/// One line of the output.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Record {
    pub url: String,
    pub status: Option<u16>,
    pub depth: i64,
    pub title: Option<String>,
    pub content: Option<String>,
    pub rendered: bool,
    pub challenge: Option<Challenge>,
    pub error: Option<String>,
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
    /// It was asked to stop.
    Cancelled,
    /// Its store or its output failed.
    Failed,
}

/// The running totals of a crawl, over all its runs and workers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
}

/// The addresses that were skipped for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// How many different ones.
    pub count: u64,
    /// One of them.
    pub example: String,
}

/// How a crawl went.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// Why it ended.
    pub stopped: Stop,
    /// The totals.
    #[serde(flatten)]
    pub counts: Counts,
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
