//! The loader, against sites on loopback and a browser that only reports what it was asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::get;
use futures_util::future::BoxFuture;
use url::Url;
use webrain_extract::Format;
use webrain_load::{Body, Challenge, Loader, Page, Render, RenderError, Rendered, Renderer, Retry};
use webrain_net::{Client, HeaderMap, Options, parse_address, parse_headers};
use webrain_policy::{Source, Zone};
use webrain_testkit::Site;

struct EchoBrowser;

impl Renderer for EchoBrowser {
    fn render<'a>(&'a self, url: &'a Url, _: Source) -> BoxFuture<'a, Result<Rendered, RenderError>> {
        let html = format!("<p>rendered {}", url.path());
        Box::pin(async {
            Ok(Rendered {
                url: url.clone(),
                status: 200,
                headers: HeaderMap::new(),
                zone: Zone::Private,
                html,
                still_loading: None,
            })
        })
    }
}

async fn load_with(address: &str, retry: Retry) -> Page {
    let loader =
        Loader { client: Client::new(Options::default()).unwrap(), renderer: Arc::new(EchoBrowser), files: None };
    loader.load(&address.parse().unwrap(), Source::Caller, Render::Auto, retry).await.unwrap()
}

async fn load(address: &str) -> Page {
    load_with(address, Retry::Never).await
}

fn text(page: &Page) -> String {
    page.document().unwrap().body().text()
}

fn page(content_type: &str, bytes: impl Into<Vec<u8>>) -> Page {
    let headers = parse_headers(&[format!("Content-Type: {content_type}")]).unwrap();
    Page::from_bytes(parse_address("site.test").unwrap(), 200, headers, Zone::Public, bytes.into().into()).unwrap()
}

#[tokio::test]
async fn links_resolve_against_the_base_and_then_the_final_address() {
    let router = Router::new()
        .route("/old", get(async || ([("set-cookie", "seen=1")], Redirect::to("/v2/docs/"))))
        .route("/v2/docs/", get(async || "<html><a href=intro>Intro</a>"))
        .route("/based", get(async || "<html><base href=/v3/><a href=intro>Intro</a>"));
    let site = Site::serve(router).await;
    for (path, expected) in [("/old", "/v2/docs/intro"), ("/based", "/v3/intro")] {
        let page = load(&site.url(path)).await;
        let document = page.document().unwrap();
        assert_eq!(document.links().next().unwrap().url.as_str(), site.url(expected));
        assert_eq!(document.whole_content().write(Format::Markdown), format!("[Intro]({})", site.url(expected)));
    }
    assert_eq!(site.requests()[1].header("cookie"), Some("seen=1"));
}

#[tokio::test]
async fn a_delayed_refresh_is_followed_to_a_shell_which_is_rendered() {
    let site = Site::pages([
        ("/", "<meta http-equiv=refresh content='3; url=/app'><p>One moment"),
        ("/app", "<div id=root></div><script src=app.js></script>"),
    ])
    .await;
    assert_eq!(text(&load(&site.url("/")).await), "rendered /app");
}

#[tokio::test]
async fn the_refresh_of_a_challenge_or_an_error_page_is_not_followed() {
    let refresh = "<html><meta http-equiv=refresh content='0; url=/elsewhere'>";
    let router = Router::new()
        .route("/check", get(format!("{refresh}<script id=anubis_challenge></script>")))
        .route("/gone", get((StatusCode::NOT_FOUND, refresh)));
    let site = Site::serve(router).await;
    assert_eq!(load(&site.url("/check")).await.challenge(), Some(Challenge::Script));
    assert_eq!(load(&site.url("/gone")).await.status, 404);
    assert_eq!(site.requests().len(), 2);
}

#[tokio::test]
async fn a_busy_server_is_asked_again_only_on_request() {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    let answer = async || match REQUESTS.fetch_add(1, Ordering::Relaxed) {
        0 | 1 => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::OK,
    };
    let site = Site::serve(Router::new().route("/", get(answer))).await;
    assert_eq!(load_with(&site.url("/"), Retry::Never).await.status, 503);
    assert_eq!(load_with(&site.url("/"), Retry::WhenBusy).await.status, 200);
}

#[test]
fn the_query_of_a_link_is_in_the_charset_of_its_page_and_the_path_in_utf_8() {
    let page = page("text/html; charset=windows-1252", *b"<a href='/caf\xe9?q=caf\xe9'>Menu</a>");
    let document = page.document().unwrap();
    let expected = "https://site.test/caf%C3%A9?q=caf%E9";
    assert_eq!(document.links().next().unwrap().url.as_str(), expected);
    assert_eq!(document.whole_content().write(Format::Markdown), format!("[Menu]({expected})"));
}

#[test]
fn legacy_charsets_are_read_from_the_header_or_the_markup() {
    for (label, words) in [("Shift_JIS", "港の時刻表"), ("GBK", "港口时刻表"), ("windows-1251", "Расписание")]
    {
        let encode = |html: &str| encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(html).0.to_vec();
        for page in [
            page(&format!("text/html; charset=\"{label}\""), encode(&format!("<meta charset=utf-8><p>{words}"))),
            page("text/html", encode(&format!("<META CHARSET={label}><p>{words}"))),
            page("text/html", format!("<p>{words}")),
        ] {
            assert_eq!(page.document().unwrap().body().text(), words);
        }
    }
}

#[test]
fn legacy_text_is_read_with_a_late_declaration_an_xml_declaration_or_none() {
    for (label, words) in [
        ("Shift_JIS", "港の時刻表は毎週月曜日に更新されます"),
        ("GBK", "港口时刻表每周一更新"),
        ("windows-1251", "Расписание обновляется по понедельникам"),
        ("windows-1252", "Smørbrød på kaia"),
    ] {
        let late = format!("<!--{}--><meta charset={label}>", " ".repeat(2000));
        for start in [late, format!("<?xml version='1.0' encoding='{label}'?><html>"), String::new()] {
            let html = format!("{start}<p>{words}");
            let bytes = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&html).0;
            assert_eq!(text(&page("text/html", bytes)), words);
        }
    }
    assert_eq!(text(&page("text/html", ["<p>Smørbrød på ".as_bytes(), b"\xff"].concat())), "Smørbrød på \u{fffd}");
}

#[test]
fn a_body_is_what_its_bytes_say_whatever_its_type() {
    assert!(matches!(page("application/pdf", "<!DOCTYPE html><p>Sign in").body, Body::Html(_)));
    assert!(matches!(page("text/html", "%PDF-1.7").body, Body::Pdf(_)));
    assert!(matches!(page("text/html", r#"{"a": "<b>"}"#).body, Body::Text(_)));
    assert!(matches!(page("text/plain", "<b> is bold").body, Body::Text(_)));
    assert!(matches!(page("text/html", *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").body, Body::Binary(_)));
}
