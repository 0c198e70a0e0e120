//! What each service expects to be sent.

use url::{Url, form_urlencoded};
use webrain_net::{Method, Request, parse_headers};
use webrain_policy::Source;

use crate::{SearchError, Service};

/// DuckDuckGo answers a longer query with an error page.
const MAX_DUCKDUCKGO_CHARS: usize = 499;
/// What a browser sends with a form. DuckDuckGo gives a check to clients that leave it out.
const FORM_HEADERS: [&str; 5] = [
    "Content-Type: application/x-www-form-urlencoded",
    "Sec-Fetch-Dest: document",
    "Sec-Fetch-Mode: navigate",
    "Sec-Fetch-Site: same-origin",
    "Sec-Fetch-User: ?1",
];

/// How far a search has come.
#[derive(Default)]
pub(crate) struct Progress {
    pub pages: usize,
    pub results: usize,
    /// The form that the last page gave for the next one.
    pub next_form: Option<String>,
}

/// The request for the next page of results.
pub(crate) fn next(service: &Service, endpoint: &Url, query: &str, progress: Progress) -> Result<Request, SearchError> {
    let Progress { pages, results, next_form } = progress;
    let mut request = Request::get(endpoint.clone(), Source::Caller);
    let mut headers = Vec::new();
    let parameters = match service {
        Service::DuckDuckGo => {
            // A later page needs the token in the form of the one before.
            let form = next_form.map_or_else(|| duckduckgo_form(query), Ok)?;
            let origin = endpoint.origin().ascii_serialization();
            headers.extend(FORM_HEADERS.map(String::from));
            headers.extend([format!("Origin: {origin}"), format!("Referer: {origin}/")]);
            (request.method, request.body) = (Method::POST, Some(form.into()));
            None
        }
        Service::Bing if pages == 0 => Some(vec![]),
        // Without `FORM`, which its own pager sends, Bing gives the first page again.
        Service::Bing => {
            let form = if pages == 1 { "PERE".into() } else { format!("PERE{}", pages - 1) };
            Some(vec![("first", (results + 1).to_string()), ("FORM", form)])
        }
        Service::Brave { key } => {
            headers.extend([format!("X-Subscription-Token: {key}"), "Accept: application/json".into()]);
            Some(vec![("count", "20".into()), ("offset", pages.to_string())])
        }
        Service::SearXng(_) => Some(vec![("format", "json".into()), ("pageno", (pages + 1).to_string())]),
    };
    if let Some(parameters) = parameters {
        request.url.query_pairs_mut().append_pair("q", query).extend_pairs(parameters);
    }
    request.headers = parse_headers(&headers).map_err(webrain_load::Error::Http)?;
    Ok(request)
}

fn duckduckgo_form(query: &str) -> Result<String, SearchError> {
    if query.chars().count() > MAX_DUCKDUCKGO_CHARS {
        let cause = format!("it takes at most {MAX_DUCKDUCKGO_CHARS} characters; shorten the query");
        return Err(SearchError::Refused { service: Service::DuckDuckGo.name(), cause });
    }
    // A bare word such as `!important` would be taken as an order to go to another site.
    let quote_bang = |word: &str| if word.starts_with('!') { format!("'{word}'") } else { word.into() };
    let query: Vec<_> = query.split_whitespace().map(quote_bang).collect();
    let fields = [("q", &*query.join(" ")), ("b", ""), ("kl", "wt-wt")];
    Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish())
}
