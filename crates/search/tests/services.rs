//! Each search service, against a stand-in on loopback.

//! The services are stand-ins on loopback, written from their public descriptions.

use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{any, get};
use serde_json::json;
use webrain_net::{Client, Options};
use webrain_search::{Found, SearchError, Service};
use webrain_testkit::Site;

async fn search_at(site: &Site, service: &Service) -> Result<Found, SearchError> {
    service.search(&Client::new(Options::default()).unwrap(), &site.url("/").parse().unwrap(), "rope & knots", 10).await
}

async fn search(service: &Service, status: u16, body: impl ToString) -> Result<Found, SearchError> {
    let answer = (StatusCode::from_u16(status).unwrap(), Html(body.to_string()));
    search_at(&Site::serve(Router::new().route("/", any(async move || answer))).await, service).await
}

fn services() -> [Service; 5] {
    let google = Service::Google { key: "k".into(), engine_id: "e".into() };
    [
        Service::DuckDuckGo,
        Service::Bing,
        google,
        Service::Brave { key: "k".into() },
        Service::SearXng("http://s.test".parse().unwrap()),
    ]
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
        json!({"kind": "customsearch#search", "items": [{"title": "Rope", "link": url, "snippet": "On\nrope"}]}).to_string(),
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
        r#"{"kind": "customsearch#search"}"#,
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
    let [duckduckgo, _, google, _, searxng] = services();
    assert!(matches!(search(&duckduckgo, 202, "").await, Err(SearchError::Blocked(_))));
    let refusal = search(&google, 400, json!({"error": {"message": "API key not valid"}})).await.unwrap_err();
    assert!(refusal.to_string().contains("API key not valid"));
    assert!(search(&searxng, 200, json!({"results": [], "unresponsive_engines": [["a", "timeout"]]})).await.is_err());
}

#[tokio::test]
async fn later_pages_are_posted_for_and_a_block_there_keeps_the_earlier_results() {
    let page = |n: u32| {
        format!(
            "<div class=result><a class=result__a href=https://port.test/{n}>R</a></div>\
        <div class=nav-link><form><input type=submit value=Next><input type=hidden name=s value={n}></form></div>"
        )
    };
    let later = async move |form: String| {
        if form == "s=1" { (StatusCode::OK, Html(page(2))) } else { (StatusCode::ACCEPTED, Html(String::new())) }
    };
    let site = Site::serve(Router::new().route("/", get(async move || Html(page(1))).post(later))).await;
    let found = search_at(&site, &Service::DuckDuckGo).await.unwrap();
    assert_eq!((found.results.len(), found.results[1].position, found.cut_short.is_some()), (2, 2, true));
    assert_eq!(site.requests()[0].path, "/?q=rope+%26+knots");
}
