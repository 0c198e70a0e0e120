//! Crawling with the session's sign-in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect};
use serde_json::json;

use super::*;
use crate::support::{Server, assert_has};

const SHELL: &str = "<div id=root></div><script>
    fetch('/app/visits', {method: 'POST'}).catch(() => {});
    fetch('/app/2/delete').catch(() => {});
    document.body.append(Object.assign(document.createElement('iframe'), {src: '/app/logout'}));
    location = '/app/logout';
    root.innerHTML = '<h1>Report</h1><p>It belongs to ' + localStorage.user</script>";

/// An application that ends the session once, on the way to `/app/late`. Its first page links to `other`.
async fn application(other: String) -> Site {
    let (is_valid, has_expired) = <(Arc<AtomicBool>, Arc<AtomicBool>)>::default();
    let serve = async move |uri: Uri, headers: HeaderMap| {
        if uri.path() == "/app/late" && !has_expired.swap(true, SeqCst) {
            is_valid.store(false, SeqCst);
        }
        let is_known = is_valid.load(SeqCst) && headers.get("cookie").is_some_and(|it| it == "sid=s3cr3t");
        let html = match uri.path() {
            "/enter" => {
                is_valid.store(true, SeqCst);
                let page = Html("<p>Welcome<script>localStorage.user = 'Ann'</script>");
                return ([("set-cookie", "sid=s3cr3t; Path=/")], page).into_response();
            }
            "/app/admin" => return Redirect::to("/login").into_response(),
            _ if !is_known => return Redirect::to("/login").into_response(),
            "/app/" => format!(
                "<p>Home <a href=report>Report</a> <a href=admin>Admin</a> <a href=late?sid=s3cr3t>Late</a> <a href=/blog>Blog</a> \
                 <a href=logout>Bye</a> <a href=1>Details</a> <a href=1>Delete</a> <a href=2 data-method=post>Two</a> \
                 <a href=3 rel=nofollow>Three</a> <a href=4?csrf=s3cr3t>Four</a></p><nav><a href={other}>Other</a></nav>"
            ),
            "/app/report" => SHELL.to_owned(),
            path => format!("<p>This is {path}."),
        };
        Html(html).into_response()
    };
    Site::serve(Router::new().fallback(serve)).await
}

#[tokio::test]
async fn a_signed_in_crawl_only_reads_and_goes_on_after_a_new_sign_in() {
    let other = Site::page("<p>Another port").await;
    let (site, server) = (application(other.url("/")).await, Server::start().await);
    let flags = "--signed-in --crawldir kept --concurrency 1 --ignore-sitemap --allowed-domains 127.0.0.1";
    let line = format!("spider {} {flags}", site.url("/app/"));
    assert_has(&server.fails(&line).await, "sign in first");
    server.ok(&format!("navigate {}", site.url("/enter"))).await;
    assert_has(&server.fails(&line).await, r#""stopped":"signed_out""#);

    server.ok(&format!("navigate {}", site.url("/enter"))).await;
    let crawled = server.json(&line).await;
    let counts =
        [&crawled["pages"], &crawled["skipped"]["unsafe"]["count"], &crawled["skipped"]["outside_path"]["count"]];
    assert_eq!((&crawled["stopped"], json!(counts)), (&json!("complete"), json!([4, 5, 2])));
    assert_has(&crawled.to_string(), "It belongs to Ann");
    let is_harmless = |path: &str| {
        !["/app/logout", "/app/1", "/app/2", "/app/3", "/app/4", "/blog"].iter().any(|it| path.starts_with(it))
    };
    assert!(site.requests().iter().all(|seen| seen.method == "GET" && is_harmless(&seen.path)));
    assert_eq!(other.asked("/").await.header("cookie"), None);
    for file in server.home.path("kept").read_dir().unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("s3cr3t"));
    }

    let batch = server.ok(&format!("batch interact {} --steps 'eval localStorage.user'", site.url("/app/"))).await;
    assert_has(&batch, "Ann");
}
