//! Web search. An answer that is a block page, or in a layout that we do not know, is an error and never an empty list.

mod parse;
mod relevance;
mod request;

use std::collections::HashSet;

use serde::Serialize;
use url::Url;
use webrain_load::Page;
use webrain_net::Client;

use self::request::Progress;

/// The most results of one search.
pub const MAX_RESULTS: usize = 50;
/// A page may have as few as five results.
const MAX_PAGES: usize = 10;

/// A search service, with what it needs to be used.
#[derive(Clone)]
pub enum Service {
    /// DuckDuckGo's page for browsers without scripts.
    DuckDuckGo,
    /// Bing's result page.
    Bing,
    /// Brave's Web Search API.
    Brave {
        /// The subscription token.
        key: String,
    },
    /// A SearXNG instance that has its JSON format turned on.
    SearXng(Url),
}

/// One result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SearchResult {
    /// Its rank, from 1. Advertisements are left out.
    pub position: usize,
    /// The page's title.
    pub title: String,
    /// The page's own address, not the service's redirect.
    pub url: String,
    /// An excerpt.
    pub snippet: String,
}

/// What a search found.
#[derive(Debug)]
pub struct Found {
    /// The name of the service that answered.
    pub service: &'static str,
    /// The results in order.
    pub results: Vec<SearchResult>,
    /// Why a later page of results could not be had.
    pub cut_short: Option<SearchError>,
    /// What else the caller should know: which services failed before this one, or why there are so few results.
    pub warnings: Vec<String>,
}

/// A search that gave no list.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// No answer.
    #[error(transparent)]
    Load(#[from] webrain_load::Error),
    /// A human check or a rate limit.
    #[error("{0} blocked the search with a human check or a rate limit; wait, or choose another engine")]
    Blocked(&'static str),
    /// An error from the service.
    #[error("{service} refused the search: {cause}")]
    Refused {
        /// The service's name.
        service: &'static str,
        /// What it said, and what to do.
        cause: String,
    },
    /// Neither results nor a statement that there are none.
    #[error("{0} answered in a layout that is not known; choose another engine")]
    UnknownLayout(&'static str),
    /// Results for something else.
    #[error("{0} gave results that are unrelated to the query; try other words, or choose another engine")]
    Unrelated(&'static str),
    /// Each of several services failed.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join(". "))]
    All(Vec<Self>),
}

impl Service {
    /// The name that people know it by.
    pub fn name(&self) -> &'static str {
        match self {
            Self::DuckDuckGo => "DuckDuckGo",
            Self::Bing => "Bing",
            Self::Brave { .. } => "Brave",
            Self::SearXng(_) => "SearXNG",
        }
    }

    /// Where searches are sent.
    pub fn endpoint(&self) -> Url {
        let known = |address| Url::parse(address).expect("a valid address");
        match self {
            Self::DuckDuckGo => known("https://html.duckduckgo.com/html/"),
            Self::Bing => known("https://www.bing.com/search"),
            Self::Brave { .. } => known("https://api.search.brave.com/res/v1/web/search"),
            Self::SearXng(instance) => {
                let mut endpoint = instance.clone();
                endpoint
                    .set_path(&format!("{}/search", instance.path().trim_end_matches('/').trim_end_matches("/search")));
                endpoint
            }
        }
    }

    /// Up to `limit` results for `query`, from [`Self::endpoint`] or a stand-in for it.
    pub async fn search(
        &self,
        client: &Client,
        endpoint: &Url,
        query: &str,
        limit: usize,
    ) -> Result<Found, SearchError> {
        let mut found = Found { service: self.name(), results: Vec::new(), cut_short: None, warnings: Vec::new() };
        let mut seen = HashSet::new();
        let mut next_form = None;
        for pages in 0..MAX_PAGES {
            let before = found.results.len();
            let progress = Progress { pages, results: before, next_form };
            let listing = match self.results_page(client, endpoint, query, progress).await {
                Ok(listing) => listing,
                Err(error) if before == 0 => return Err(error),
                Err(error) => return Ok(Found { cut_short: Some(error), ..found }),
            };
            let is_empty = listing.results.is_empty();
            let new = listing.results.into_iter().filter(|result| seen.insert(result.url.clone()));
            for result in new.take(limit - before) {
                found.results.push(SearchResult { position: found.results.len() + 1, ..result });
            }
            if is_empty || !listing.has_more || found.results.len() == limit {
                break;
            }
            if found.results.len() == before {
                found.warnings.push(format!("{} repeated its results in place of a next page", self.name()));
                break;
            }
            next_form = listing.next_form;
        }
        Ok(found)
    }

    async fn results_page(
        &self,
        client: &Client,
        endpoint: &Url,
        query: &str,
        progress: Progress,
    ) -> Result<parse::Listing, SearchError> {
        let request = request::next(self, endpoint, query, progress)?;
        let response = client.send(request).await.map_err(webrain_load::Error::Http)?;
        let listing = parse::listing(self, &Page::from_response(response).await?)?;
        if matches!(self, Self::Bing) && !relevance::answers(query, &listing.results) {
            return Err(SearchError::Unrelated(self.name()));
        }
        Ok(listing)
    }
}

/// Searches with each service at its endpoint in turn, until one answers. An empty list is an answer.
pub async fn search_in_turn(
    services: Vec<(Url, Service)>,
    client: &Client,
    query: &str,
    limit: usize,
) -> Result<Found, SearchError> {
    let mut failures = Vec::new();
    for (endpoint, service) in services {
        match service.search(client, &endpoint, query, limit).await {
            Ok(mut found) => {
                let fell_back = |failure| format!("these results are from {}, because: {failure}", service.name());
                found.warnings.splice(..0, failures.iter().map(fell_back));
                return Ok(found);
            }
            Err(failure) => failures.push(failure),
        }
    }
    Err(if failures.len() == 1 { failures.remove(0) } else { SearchError::All(failures) })
}
