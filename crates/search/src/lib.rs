//! Web search. An answer that is a block page, or in a layout that we do not know, is an error and never an empty list.

mod parse;

use std::collections::HashSet;

use serde::Serialize;
use url::Url;
use webrain_load::Page;
use webrain_net::{Client, Method, Request, header};
use webrain_policy::Source;

/// The most results of one search.
pub const MAX_RESULTS: usize = 50;
const MAX_PAGES: usize = 5;

/// A search service, with what it needs to be used.
#[derive(Clone)]
pub enum Service {
    /// DuckDuckGo's page for browsers without scripts.
    DuckDuckGo,
    /// Bing's result page.
    Bing,
    /// Google's Custom Search JSON API.
    Google {
        /// The API key.
        key: String,
        /// The search engine's id.
        engine_id: String,
    },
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
    /// The results in order.
    pub results: Vec<SearchResult>,
    /// Why a later page of results could not be had.
    pub cut_short: Option<SearchError>,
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
}

impl Service {
    /// The name that people know it by.
    pub fn name(&self) -> &'static str {
        match self {
            Self::DuckDuckGo => "DuckDuckGo",
            Self::Bing => "Bing",
            Self::Google { .. } => "Google",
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
            Self::Google { .. } => known("https://www.googleapis.com/customsearch/v1"),
            Self::Brave { .. } => known("https://api.search.brave.com/res/v1/web/search"),
            Self::SearXng(instance) => {
                let mut endpoint = instance.clone();
                endpoint
                    .set_path(&format!("{}/search", instance.path().trim_end_matches('/').trim_end_matches("/search")));
                endpoint
            }
        }
    }

    /// The request for page `page`, counted from 0, when `seen` results came before it.
    fn request(&self, endpoint: &Url, query: &str, page: usize, seen: usize) -> Result<Request, webrain_load::Error> {
        let (parameters, headers) = match self {
            Self::DuckDuckGo => (vec![], vec![]),
            Self::Bing => (vec![("first", (seen + 1).to_string())], vec![]),
            Self::Google { key, engine_id } => (
                vec![("cx", engine_id.clone()), ("start", (page * 10 + 1).to_string())],
                vec![format!("X-Goog-Api-Key: {key}")],
            ),
            Self::Brave { key } => (
                vec![("count", "20".to_owned()), ("offset", page.to_string())],
                vec![format!("X-Subscription-Token: {key}"), "Accept: application/json".to_owned()],
            ),
            Self::SearXng(_) => (vec![("format", "json".to_owned()), ("pageno", (page + 1).to_string())], vec![]),
        };
        let mut request = Request::get(endpoint.clone(), Source::Caller);
        request.url.query_pairs_mut().append_pair("q", query).extend_pairs(parameters);
        request.headers = webrain_net::parse_headers(&headers)?;
        Ok(request)
    }

    async fn results_page(&self, client: &Client, request: Request) -> Result<parse::Listing, SearchError> {
        let response = client.send(request).await.map_err(webrain_load::Error::Http)?;
        parse::listing(self, &Page::from_response(response).await?)
    }

    /// Up to `limit` results for `query`, from [`Self::endpoint`] or a stand-in for it.
    pub async fn search(
        &self,
        client: &Client,
        endpoint: &Url,
        query: &str,
        limit: usize,
    ) -> Result<Found, SearchError> {
        let mut found = Found { results: Vec::new(), cut_short: None };
        let mut seen = HashSet::new();
        let mut request = self.request(endpoint, query, 0, 0)?;
        for page in 1..=MAX_PAGES {
            let listing = match self.results_page(client, request).await {
                Ok(listing) => listing,
                Err(error) if found.results.is_empty() => return Err(error),
                Err(error) => return Ok(Found { cut_short: Some(error), ..found }),
            };
            let before = found.results.len();
            for result in
                listing.results.into_iter().filter(|result| seen.insert(result.url.clone())).take(limit - before)
            {
                found.results.push(SearchResult { position: found.results.len() + 1, ..result });
            }
            if [before, limit].contains(&found.results.len()) || !listing.has_more {
                break;
            }
            request = self.request(endpoint, query, page, found.results.len())?;
            if let Some(form) = listing.next_form {
                request.url = endpoint.clone();
                request.method = Method::POST;
                request.body = Some(form.into());
                request.headers.insert(
                    header::CONTENT_TYPE,
                    header::HeaderValue::from_static("application/x-www-form-urlencoded"),
                );
            }
        }
        Ok(found)
    }
}
