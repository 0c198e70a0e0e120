//! PDFs and downloads together with a browser: its cookies, its printing, and addresses that turn out to be PDFs.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use webrain_testkit::pdf::{document, text};

use super::ytdlp::home_with_ytdlp;
use crate::support::{Server, Site, assert_has, assert_lacks};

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
    assert_eq!(server.json(&at("download --engine ytdlp", "/clip.mp4")).await["files"][0]["bytes"], 5);
}

#[tokio::test]
async fn a_page_is_printed_to_a_file_however_large() {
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

    let noise = "const canvas = document.body.appendChild(Object.assign(document.createElement('canvas'), {width: 3200, height: 3200}));
        const pixels = new ImageData(3200, 3200), words = new Uint32Array(pixels.data.buffer);
        for (let at = 0, seed = 1; at < words.length; at++) words[at] = (seed ^= seed << 13, seed ^= seed >>> 17, seed ^= seed << 5) | 0xff000000;
        canvas.style.width = '600px'; canvas.getContext('2d').putImageData(pixels, 0, 0)";
    server.call("eval", json!({"js": noise})).await.ok();
    let bytes = server.json("pdf --output large.pdf").await["bytes"].as_u64().unwrap();
    assert!(bytes > 30_000_000, "{bytes}");
    assert_eq!(server.home.path("large.pdf").metadata().unwrap().len(), bytes);
    assert_has(&server.ok("pdf_extract large.pdf --pages 1").await, "Shackles");
    assert_has(&server.fails("pdf --output large.pdf").await, "already exists");
}
