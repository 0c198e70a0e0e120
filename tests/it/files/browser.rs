//! PDFs and downloads together with a browser: its cookies, its printing, and addresses that turn out to be PDFs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use serde_json::json;
use webrain_testkit::pdf::{document, text};

use super::ytdlp::home_with_ytdlp;
use crate::support::{Home, Server, Site, assert_has, assert_lacks};

#[tokio::test]
async fn every_reading_tool_knows_a_pdf_by_its_bytes_and_sends_the_sessions_cookies() {
    let guarded = |kind: &'static str, body: Vec<u8>| {
        get(async move |headers: HeaderMap| match headers.get("cookie") {
            Some(cookie) if cookie == "pass=1" => Ok(([("content-type", kind)], body)),
            _ => Err(StatusCode::FORBIDDEN),
        })
    };
    let pdf = document(&[text(72, 100, "Quarterly figures")]);
    let router = Router::new()
        .route("/in", get(async || ([("set-cookie", "pass=1; HttpOnly")], Html("<h1>Signed in</h1>"))))
        .route("/doc", guarded("application/octet-stream", pdf.clone()))
        .route("/view.pdf", guarded("application/pdf", pdf.clone()))
        .route("/clip.mp4", guarded("video/mp4", b"video".to_vec()))
        .route("/open", get(async move || ([("content-type", "text/html")], pdf)))
        .route("/x.pdf", get(async || Html("<h1>Only a wrapper</h1><p>It links to the <a href=/open>report</a>.")));
    let (site, server) = (Site::serve(router).await, home_with_ytdlp().mcp("").await);
    let at = |tool: &str, path: &str| format!("{tool} {}", site.url(path));
    assert_has(&server.fails(&at("pdf_extract", "/doc")).await, "answered 403");

    server.ok(&at("navigate", "/in")).await;
    for tool in ["pdf_extract", "fetch", "navigate"] {
        for path in ["/doc", "/view.pdf", "/open"] {
            let read = server.ok(&at(tool, path)).await;
            assert_has(&read, "Quarterly figures");
            assert_lacks(&read, "%PDF");
        }
    }
    assert_has(&server.ok(&at("fetch", "/x.pdf")).await, "Only a wrapper");
    assert_has(&server.ok(&at("navigate", "/x.pdf")).await, "Only a wrapper");
    assert_has(&server.ok("click report").await, "this is a PDF: read it with pdf_extract");
    assert_has(&server.ok(&at("spider", "/x.pdf")).await, "Quarterly figures");

    assert_has(&server.ok(&at("download", "/doc")).await, "\"count\":1");
    server.ok(&format!("navigate {}", site.other_url("/in"))).await;
    let (by_address, by_name) = (site.url("/clip.mp4"), site.other_url("/clip.mp4"));
    assert_eq!(server.json(&format!("download --engine ytdlp {by_address} {by_name}")).await["count"], 2);
}

#[tokio::test]
async fn a_pdf_that_the_browser_got_is_not_asked_for_again() {
    let once = |kind: &'static str, words: &str| {
        let (pdf, is_spent) = (document(&[text(72, 100, words)]), Arc::new(AtomicBool::new(false)));
        get(async move || match is_spent.swap(true, Ordering::Relaxed) {
            false => Ok(([("content-type", kind), ("cache-control", "no-store")], pdf)),
            true => Err(StatusCode::GONE),
        })
    };
    let unsized_pdf = |body| ([("content-type", "application/pdf")], body);
    let invoice = async move |form: String| {
        unsized_pdf(Body::from_stream(stream::iter([std::io::Result::Ok(document(&[text(72, 100, &form)]))])))
    };
    let endless =
        async move || unsized_pdf(Body::from_stream(stream::repeat(vec![b' '; 1 << 16]).map(std::io::Result::Ok)));
    let router = Router::new()
        .route(
            "/",
            get(async || Html("<form method=post action=/invoice><input name=n value=71><button>Make</button>")),
        )
        .route("/invoice", post(invoice))
        .route("/ticket", once("application/pdf", "Admits one"))
        .route("/mislabelled", once("text/html", "Admits two"))
        .route("/endless", get(endless));
    let (site, server) = (Site::serve(router).await, Server::start().await);
    for (path, words) in [("/ticket", "Admits one"), ("/mislabelled", "Admits two")] {
        assert_has(&server.ok(&format!("navigate {}", site.url(path))).await, words);
        assert_has(&server.ok("pdf_extract t1").await, words);
        assert_eq!(site.hits(path), 1);
    }
    server.ok(&format!("navigate {}", site.url("/"))).await;
    assert_has(&server.fails("pdf_extract t1").await, "tab t1 shows no PDF");
    assert_has(&server.ok("click Make").await, "this is a PDF: read it with pdf_extract t1");
    assert_has(&server.ok("pdf_extract t1").await, "n=71");
    assert_eq!(site.hits("/invoice"), 1);
    assert_has(&server.fails(&format!("navigate {}", site.url("/endless"))).await, "shown up to 32 MB");
}

#[tokio::test]
async fn a_page_is_printed_to_a_file_without_its_passwords() {
    let site =
        Site::page("<title>Stock / list</title><h1>Shackles</h1><input type=password value=hunter2-secret>").await;
    let server = Server::start().await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    server.call("eval", json!({"js": "document.querySelector('input').type = 'text'"})).await.ok();
    let printed = server.json("pdf --paper a5").await;
    assert_has(printed["path"].as_str().unwrap(), "Stock   list.pdf");
    let read = server.call("pdf_extract", json!({"path": printed["path"]})).await.ok();
    assert_has(&read, "Shackles");
    assert_lacks(&read, "hunter2");
    server.ok("pdf --output named.pdf").await;
    assert_has(&server.fails("pdf --output named.pdf").await, "already exists");
}

/// By commands, which wait as long as the work takes. Over MCP a busy machine would turn it into a job.
#[tokio::test]
async fn a_page_is_printed_however_large() {
    let site = Site::page(
        "<h1>Shackles</h1><canvas width=3200 height=3200 style='display: block; width: 600px; break-before: page'></canvas><script>
        onbeforeprint = () => {
          const pixels = new ImageData(3200, 3200), words = new Uint32Array(pixels.data.buffer);
          for (let at = 0, seed = 1; at < words.length; at++) words[at] = (seed ^= seed << 13, seed ^= seed >>> 17, seed ^= seed << 5) | 0xff000000;
          document.querySelector('canvas').getContext('2d').putImageData(pixels, 0, 0);
        }</script>",
    )
    .await;
    let home = Home::new();
    home.write("steps", format!("navigate {}\npdf --output large.pdf", site.url("/")));
    home.run("run steps").await.ok();
    let bytes = home.path("large.pdf").metadata().unwrap().len();
    assert!(bytes > 30_000_000, "{bytes}");
    let read = home.run("pdf-extract large.pdf --pages 1 --json").await.json();
    assert_has(read["pages"][0]["text"].as_str().unwrap(), "Shackles");
    assert_eq!(read["truncated"], false);
}
