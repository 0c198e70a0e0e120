//! Reading one page of each service's results.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;
use url::{Url, form_urlencoded};
use webrain_extract::dom::{Document, Node, Selector};
use webrain_extract::text::{clip, collapse_whitespace};
use webrain_load::{Body, Page};

use crate::{SearchError, SearchResult, Service};

/// The human check that DuckDuckGo draws itself.
const DUCKDUCKGO_CHECK: &str = "form#challenge-form, .anomaly-modal__modal";

pub(super) struct Listing {
    pub results: Vec<SearchResult>,
    pub has_more: bool,
    /// The form to post for the next page, where an address will not do.
    pub next_form: Option<String>,
}

pub(super) fn listing(service: &Service, page: &Page) -> Result<Listing, SearchError> {
    let json: Option<Value> = if let Body::Text(text) = &page.body { serde_json::from_str(text).ok() } else { None };
    let read = match (service, page.document(), &json) {
        _ if page.status != 200 => None,
        (Service::DuckDuckGo, Some(document), _) => duckduckgo(document),
        (Service::Bing, Some(document), _) => bing(document),
        (Service::Brave { .. }, _, Some(json)) if json["type"] == "search" => {
            let has_more = json["query"]["more_results_available"] == true;
            from_json(&json["web"]["results"], ["title", "url", "description"], has_more, |html| {
                without_tags(html, &page.url)
            })
        }
        (Service::SearXng(_), _, Some(json)) if json["results"].is_array() => {
            let all_failed = json["results"][0].is_null() && !json["unresponsive_engines"][0].is_null();
            if all_failed {
                let cause = format!(
                    "its engines did not answer ({}); try again later",
                    clip(&json["unresponsive_engines"].to_string(), 200)
                );
                return Err(SearchError::Refused { service: service.name(), cause });
            }
            from_json(&json["results"], ["title", "url", "content"], true, collapse_whitespace)
        }
        _ => None,
    };
    read.ok_or_else(|| failure(service, page, json.as_ref()))
}

fn failure(service: &Service, page: &Page, json: Option<&Value>) -> SearchError {
    let said = json.and_then(|json| json["error"]["message"].as_str().or(json["error"]["detail"].as_str()));
    let refused = |cause: String| SearchError::Refused { service: service.name(), cause };
    match (service, page.status, said) {
        (_, status, Some(said)) => {
            refused(format!("HTTP {status}, {:?}; check the key and its quota", clip(said, 300)))
        }
        // DuckDuckGo answers a client that it distrusts with 202.
        (_, status, _) if shows_check(page) || matches!(status, 202 | 429) => SearchError::Blocked(service.name()),
        (Service::SearXng(_), 403, _) => refused("HTTP 403; add json to search.formats in its settings.yml".to_owned()),
        (_, 200, _) => SearchError::UnknownLayout(service.name()),
        (_, status, _) => refused(format!("HTTP {status}; try again later, or choose another engine")),
    }
}

fn shows_check(page: &Page) -> bool {
    let own_check = |document: &Document| !all(document.root(), DUCKDUCKGO_CHECK).is_empty();
    page.challenge().is_some() || page.document().is_some_and(own_check)
}

fn without_tags(html: &str, url: &Url) -> String {
    Document::parse(html, url.clone()).map(|document| document.body().text()).unwrap_or_default()
}

/// `None` if there are entries and none can be read.
fn from_json(
    entries: &Value,
    [title, url, snippet]: [&str; 3],
    has_more: bool,
    plain: impl Fn(&str) -> String,
) -> Option<Listing> {
    let entries = entries.as_array().map_or(&[][..], Vec::as_slice);
    let result = |entry: &Value| {
        let snippet = plain(entry[snippet].as_str().unwrap_or_default());
        Some(SearchResult {
            position: 0,
            title: plain(entry[title].as_str()?),
            url: entry[url].as_str()?.to_owned(),
            snippet,
        })
    };
    let results: Vec<SearchResult> = entries.iter().filter_map(result).collect();
    (entries.is_empty() || !results.is_empty()).then_some(Listing { results, has_more, next_form: None })
}

fn all<'a>(scope: Node<'a>, css: &str) -> Vec<Node<'a>> {
    Selector::parse(css).expect("a valid selector").below(scope).collect()
}

/// `None` unless there are results, or the page's own statement that there are none.
fn from_html(
    document: &Document,
    [item, link, snippet, none]: [&str; 4],
    target: fn(&Url) -> Option<String>,
) -> Option<Vec<SearchResult>> {
    let result = |item: Node| {
        let link = *all(item, link).first()?;
        let href = document.resolve(link.attr("href")?)?;
        let url = target(&href).unwrap_or_else(|| href.into());
        let snippet = all(item, snippet).first().map(|snippet| snippet.text()).unwrap_or_default();
        url.starts_with("http").then(|| SearchResult { position: 0, title: link.text(), url, snippet })
    };
    let results: Vec<SearchResult> = all(document.root(), item).into_iter().filter_map(result).collect();
    (!results.is_empty() || !all(document.root(), none).is_empty()).then_some(results)
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

fn duckduckgo(document: &Document) -> Option<Listing> {
    let parts = [
        ".result:not(.result--ad, .result--no-result)",
        "a.result__a",
        ".result__snippet",
        ".no-results, .result--no-result",
    ];
    let results = from_html(document, parts, |href| parameter(href, "uddg"))?;
    // With two forms, the first leads back.
    let next_form = all(document.root(), ".nav-link form:has(input[value^=Next])").last().map(|form| {
        let fields = form
            .named("input")
            .filter_map(|input| Some((input.attr("name")?, input.attr("value").unwrap_or_default())));
        form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
    });
    Some(Listing { results, has_more: next_form.is_some(), next_form })
}

fn bing(document: &Document) -> Option<Listing> {
    let target = |href: &Url| {
        let wrapped = parameter(href, "u").filter(|_| href.path() == "/ck/a")?;
        String::from_utf8(URL_SAFE_NO_PAD.decode(wrapped.strip_prefix("a1")?.trim_end_matches('=')).ok()?).ok()
    };
    let results = from_html(document, ["#b_results > li.b_algo", "h2 a", "p", "#b_results > li.b_no"], target)?;
    Some(Listing { results, has_more: !all(document.root(), "a.sb_pagN").is_empty(), next_form: None })
}
