//! Each search service, against a stand-in on loopback that behaves as its maintained clients report.

use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::{any, get, post};
use axum::{Form, Router};
use serde_json::json;
use webrain_net::{Client, Options};
use webrain_search::{Found, SearchError, Service, search_in_turn};
use webrain_testkit::Site;

async fn search_at(site: &Site, service: &Service) -> Result<Found, SearchError> {
    service.search(&Client::new(Options::default()).unwrap(), &site.url("/").parse().unwrap(), "rope & knots", 10).await
}

async fn search(service: &Service, status: u16, body: impl ToString) -> Result<Found, SearchError> {
    let answer = (StatusCode::from_u16(status).unwrap(), Html(body.to_string()));
    search_at(&Site::serve(Router::new().route("/", any(async move || answer))).await, service).await
}

fn services() -> [Service; 4] {
    let searxng = Service::SearXng("http://s.test".parse().unwrap());
    [Service::DuckDuckGo, Service::Bing, Service::Brave { key: "k".into() }, searxng]
}

#[tokio::test]
async fn each_service_gives_titles_own_addresses_and_snippets_without_advertisements() {
    let url = "https://port.test/a?b=1";
    let answers = [
        "<div class='result result--ad'><a class=result__a href=https://ad.test>Ad</a></div><div class=result><h2>\
         <a class=result__a href='//duckduckgo.com/l/?uddg=https%3A%2F%2Fport.test%2Fa%3Fb%3D1&amp;rut=0'>Rope</a></h2>\
         <a class=result__snippet>On <b>rope</b></a></div>"
            .to_owned(),
        "<ol id=b_results><li class=b_ad><h2><a href=https://ad.test>Ad</a></h2><li class=b_algo><h2>\
         <a href='https://www.bing.com/ck/a?!&amp;u=a1aHR0cHM6Ly9wb3J0LnRlc3QvYT9iPTE'>Rope</a></h2><div class=b_caption><p>On rope</div></ol>"
            .to_owned(),
        json!({"type": "search", "web": {"results": [{"title": "Rope", "url": url, "description": "On <strong>rope</strong>"}]}}).to_string(),
        json!({"results": [{"title": "Rope", "url": url, "content": "On rope"}]}).to_string(),
    ];
    for (service, answer) in services().iter().zip(answers) {
        let results = search(service, 200, answer).await.unwrap().results;
        assert_eq!(
            json!(results),
            json!([{"position": 1, "title": "Rope", "url": url, "snippet": "On rope"}]),
            "{}",
            service.name()
        );
    }
}

#[tokio::test]
async fn a_list_is_empty_only_when_the_service_says_so() {
    let none = [
        "<div class=no-results>No results.</div>",
        "<ol id=b_results><li class=b_no></ol>",
        r#"{"type": "search"}"#,
        r#"{"results": []}"#,
    ];
    for (service, none) in services().iter().zip(none) {
        assert!(search(service, 200, none).await.unwrap().results.is_empty());
        assert!(matches!(
            search(service, 200, "<main><a href=https://a.test>A new look</a>").await,
            Err(SearchError::UnknownLayout(_))
        ));
        assert!(matches!(search(service, 200, "{}").await, Err(SearchError::UnknownLayout(_))));
        assert!(matches!(search(service, 200, "<div class=g-recaptcha></div>").await, Err(SearchError::Blocked(_))));
    }
    let [duckduckgo, _, brave, searxng] = services();
    assert!(matches!(search(&duckduckgo, 202, "").await, Err(SearchError::Blocked(_))));
    let refusal = search(&brave, 422, json!({"error": {"detail": "API key not valid"}})).await.unwrap_err();
    assert!(refusal.to_string().contains("API key not valid"));
    assert!(search(&searxng, 200, json!({"results": [], "unresponsive_engines": [["a", "timeout"]]})).await.is_err());
}

type Fields = HashMap<String, String>;

/// It gives a check to all but a browser's form, and a later page only for its token. The third page is blocked.
async fn duckduckgo(headers: HeaderMap, Form(form): Form<Fields>) -> Html<String> {
    let is_browsers = ["sec-fetch-mode", "accept-language", "referer"].iter().all(|name| headers.contains_key(*name));
    let start: usize = form.get("s").map_or(0, |start| start.parse().unwrap());
    let query = &form["q"];
    if !is_browsers || (start > 0 && !form.contains_key("vqd")) || start >= 20 || query.contains("often") {
        return Html("<form id=challenge-form><p>Select all squares containing a duck</form>".into());
    }
    let result = |n| format!("<div class=result><a class=result__a href=https://port.test/{n}>{query}</a></div>");
    let results: String = (start..start + 10).map(result).collect();
    Html(format!(
        "{results}<div class=nav-link><form><input type=submit value=Next><input type=hidden name=q value=\"{query}\">\
         <input type=hidden name=s value={}><input type=hidden name=vqd value=4-1></form></div>",
        start + 10
    ))
}

/// It pages only with its pager's `FORM`, up to 24 results, and answers a query about cake with something else.
async fn bing(Query(query): Query<Fields>) -> Html<String> {
    let first: usize = query.get("FORM").map_or(1, |_| query["first"].parse().unwrap());
    let first = first.min(17);
    let title = if query["q"].contains("cake") { "Sign in to your mail" } else { &query["q"] };
    let result = |n| format!("<li class=b_algo><h2><a href=https://port.test/{n}>{title}</a></h2>");
    let results: String = (first..first + 8).map(result).collect();
    Html(format!("<ol id=b_results>{results}<li class=b_pag><a class=sb_pagN href=/next>Next</a></ol>"))
}

async fn search_with(services: &[Service], query: &str, limit: usize) -> Result<Found, SearchError> {
    let site = Site::serve(Router::new().route("/DuckDuckGo", post(duckduckgo)).route("/Bing", get(bing))).await;
    let at_site = |service: &Service| (site.url(&format!("/{}", service.name())).parse().unwrap(), service.clone());
    search_in_turn(services.iter().map(at_site).collect(), &Client::new(Options::default()).unwrap(), query, limit)
        .await
}

#[tokio::test]
async fn later_pages_are_asked_for_and_a_block_or_a_repeat_there_keeps_the_earlier_results() {
    for service in [Service::DuckDuckGo, Service::Bing] {
        let found = search_with(&[service], "rope & knots", 18).await.unwrap();
        assert_eq!((found.results[17].position, found.results[17].title.as_str()), (18, "rope & knots"));
        assert!(found.cut_short.is_none() && found.warnings.is_empty(), "{found:?}");
    }
    let found = search_with(&[Service::DuckDuckGo], "!important", 50).await.unwrap();
    assert_eq!((found.results.len(), found.results[0].title.as_str()), (20, "'!important'"));
    assert!(matches!(found.cut_short, Some(SearchError::Blocked(_))));
    let found = search_with(&[Service::Bing], "rope", 50).await.unwrap();
    assert_eq!(found.results.len(), 24);
    assert_eq!(found.warnings, ["Bing repeated its results in place of a next page"]);
}

#[tokio::test]
async fn a_second_service_answers_for_a_blocked_one_but_never_with_unrelated_results() {
    let both = [Service::DuckDuckGo, Service::Bing];
    assert_eq!(search_with(&both, "rope", 5).await.unwrap().service, "DuckDuckGo");
    for query in ["asked too often", &"rope ".repeat(101)] {
        let found = search_with(&both, query, 5).await.unwrap();
        assert_eq!((found.service, found.results.len()), ("Bing", 5));
        assert!(found.warnings[0].starts_with("these results are from Bing, because: DuckDuckGo"), "{found:?}");
    }
    let failure = search_with(&both, "saffron cake often", 5).await.unwrap_err().to_string();
    assert!(failure.contains("DuckDuckGo blocked") && failure.contains("Bing gave results that are unrelated"));
}
