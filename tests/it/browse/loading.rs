//! Navigation, the policy in the browser, and a browser that does not start.

use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::get;
use serde_json::json;
use tokio::net::TcpListener;

use super::{Page, has_all};
use crate::support::{Home, Site, assert_has, assert_lacks};

#[tokio::test]
async fn navigation_reports_the_final_address_and_status_and_a_failure_is_an_error() {
    let routes = Router::new()
        .route("/moved", get(Redirect::temporary("/")))
        .route("/empty", get(StatusCode::NOT_FOUND))
        .route("/broken", get((StatusCode::INTERNAL_SERVER_ERROR, Html("<h1>Oops</h1>"))));
    let dropper = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let dead = format!("http://{}/", dropper.local_addr().unwrap());
    tokio::spawn(async move { while dropper.accept().await.is_ok() {} });
    let page =
        Page::serve_all(&[("/", &format!("<a href=/broken>Broken</a> <a href={dead}>Dead</a><p id=x>Home"))], routes)
            .await;

    page.refuses("nav back", &["no page to go back to"]).await;
    for _ in 0..20 {
        assert_has(&page.open("/").await, "Home");
    }
    assert_has(&page.open("/#x").await, "/#x status: 200");
    assert_has(&page.open("/moved").await, &format!("{} status: 200 challenge: null", page.site.url("/")));
    has_all(page.open("/empty").await, &["status: 404", "the page shows nothing"]);
    page.says("nav back", &["Home"]).await;
    page.says("click Broken", &["status: 500", "# Oops"]).await;
    page.says("nav back", &["Home"]).await;
    page.refuses("click Dead", &["clicked link \"Dead\", but", "the server dropped the connection"]).await;
    for step in ["nav reload", "snapshot", &format!("navigate {dead}"), &format!("tab new --url {dead}")] {
        page.refuses(step, &["did not load"]).await;
    }
    let data = page.json(&format!("navigate {} --format json --wait-selector #x", page.site.url("/"))).await;
    assert_eq!((&data["status"], &data["challenge"]), (&json!(200), &json!(null)));
}

#[tokio::test]
async fn allowed_domains_confine_redirects_frames_popups_and_subresources() {
    let site = Site::serve_with(|port| {
        let other = format!("http://localhost:{port}/outside");
        let html = format!(
            "<img src={other}><iframe src={other}></iframe><a href={other}>Leave</a> <a target=_blank href={other}>Pop</a>
            <script>fetch('{other}'); new WebSocket('ws://localhost:{port}/outside')</script>"
        );
        Router::new().route("/", get(Html(html))).route("/hop", get(Redirect::temporary(&other)))
    })
    .await;
    let server = Home::new().mcp("--allow-domains 127.0.0.1").await;
    assert_has(&server.ok(&format!("navigate {}", site.url("/"))).await, "not loaded: localhost is outside");
    for address in [site.other_url("/outside"), site.url("/hop")] {
        assert_has(&server.fails(&format!("navigate {address}")).await, "outside --allow-domains");
    }
    assert_has(&server.fails("navigate data:text/html,hi").await, "data: addresses are refused");
    for link in ["Leave", "Pop"] {
        assert_has(&server.step(&format!("click {link}")).await.text(), "outside --allow-domains");
    }
    assert_eq!(site.hits("/outside"), 0);
}

#[tokio::test]
async fn local_files_open_only_within_the_allowed_folders() {
    let home = Home::new();
    let outside = home.write("../outside.txt", "MARKER");
    home.write("page.html", "<h1>Mine</h1><iframe src=../outside.txt></iframe><a href=../outside.txt>Out</a>");
    let server = home.mcp("").await;
    let mut replies = has_all(server.ok("navigate page.html").await, &["# Mine", "not loaded"]);
    replies += &server.step("click Out").await.text();
    replies += &server.fails(&format!("navigate file://{}", outside.display())).await;
    replies += &server.fails(&format!("navigate view-source:file://{}", outside.display())).await;
    replies += &server.step("snapshot").await.text();
    assert_lacks(&replies, "MARKER");
}

#[tokio::test]
async fn heavy_resources_and_trackers_can_be_left_unloaded() {
    // The tracker's host is never contacted: the only navigation to this page blocks it.
    let pages = [
        ("/", "Blank"),
        (
            "/heavy",
            "<img src=/picture.png><script src=/app.js></script><script src=https://www.google-analytics.com/a.js></script>Shop",
        ),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    page.ok(&format!("navigate {} --disable-resources --block-trackers", page.site.url("/heavy"))).await;
    assert_eq!((page.site.hits("/picture.png"), page.site.hits("/app.js")), (0, 1));
    page.says("network --filter analytics", &["BLOCKED_BY_CLIENT"]).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_browser_that_does_not_start_is_explained_and_the_server_keeps_running() {
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let stub = home.write("stub", "#!/bin/sh\necho noise\necho 'Missing X server or $DISPLAY' >&2\nexit 3\n");
    std::fs::set_permissions(&stub, std::fs::Permissions::from_mode(0o755)).unwrap();
    let server = home.clone().env("WEBRAIN_CHROME", &stub).env("WEBRAIN_LOG", "trace").mcp("").await;
    has_all(server.fails("navigate about:blank").await, &["did not start", "Missing X server", "leave out --headed"]);
    assert_has(&server.fails("snapshot").await, "no page is open");
    let server = home.env("WEBRAIN_CHROME", "/no/such/chrome").mcp("").await;
    has_all(server.fails("navigate about:blank").await, &["/no/such/chrome", "webrain install"]);
}
