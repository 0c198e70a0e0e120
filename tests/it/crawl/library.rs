//! A crawl as a folder, as passages, and as something to search.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect};
use serde_json::json;

use super::*;
use crate::support::{Home, assert_has};

type Pages = Arc<Mutex<HashMap<&'static str, String>>>;

const TIDES: &str = "<title>Tides: \"high\" #1</title><h1 id=top>Tides</h1><p>The sea rises twice a day.\
    <h2 id=s-limits>Limits</h2><p>Set <code>max_pages</code> before running.<h2 id=zh>潮汐</h2><p>今天的天气很好。";

/// A manual whose pages can be edited.
async fn manual() -> (Site, Pages) {
    let home = "<h1>Manual</h1><p>See <a href=/old#s-limits>limits</a>, <a href=/guide/>the guide</a>, \
        <a href=/guide>its start</a> and <a href=/missing>nothing</a>. The max number of pages is free.\
        <pre>[as is](/guide/)</pre>";
    let guide = "<h1>Guide</h1><p>Go <a href=/>home</a>.";
    let pages = [("/", home), ("/guide/tides.html", TIDES), ("/guide/", guide), ("/guide", "<h1>Start</h1><p>Begin.")];
    let pages: Pages = Arc::new(Mutex::new(pages.map(|(path, html)| (path, html.to_owned())).into()));
    let served = Arc::clone(&pages);
    let serve = async move |uri: Uri| match served.lock().unwrap().get(uri.path()) {
        Some(html) => Html(html.clone()).into_response(),
        None if uri.path() == "/old" => Redirect::permanent("/guide/tides.html").into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    };
    (Site::serve(Router::new().fallback(serve)).await, pages)
}

#[tokio::test]
async fn a_folder_has_working_links_and_a_refresh_touches_only_its_own_files_that_changed() {
    let ((site, pages), home) = (manual().await, Home::new());
    home.write("out/guide.md", "my own notes");
    let line = format!("spider {} --crawldir kept --output out/", site.url("/"));
    assert_eq!(home.run(&line).await.json()["files"], json!({"written": 4, "unchanged": 0, "removed": 0}));
    let index = home.read("out/index.md");
    for part in ["(guide/tides.md#s-limits)", "(guide/index.md)", "(guide-", &site.url("/missing"), "[as is](/guide/)"]
    {
        assert_has(&index, part);
    }
    assert_has(&home.read("out/guide/index.md"), "[home](../index.md)");
    let tides = home.read("out/guide/tides.md");
    assert!(
        tides.starts_with(&format!(
            "---\nurl: \"{}\"\ntitle: \"Tides: \\\"high\\\" #1\"\n",
            site.url("/guide/tides.html")
        ))
    );
    assert_has(&tides, "<a id=\"s-limits\"></a>\n\n## Limits");

    home.write("out/guide/index.md", "edited");
    pages.lock().unwrap().retain(|path, _| !matches!(*path, "/guide/" | "/guide"));
    pages.lock().unwrap().insert("/guide/tides.html", TIDES.replace("twice", "two times"));
    let summary = home.run(&format!("{line} --refresh")).await.json();
    assert_eq!(
        summary["files"],
        json!({"written": 2, "unchanged": 0, "removed": 1, "edited_by_you": ["guide/index.md"]})
    );
    assert!(
        summary["changes"]
            .as_array()
            .unwrap()
            .contains(&json!({"url": site.url("/guide/tides.html"), "change": "changed"}))
    );
    assert_eq!([home.read("out/guide.md"), home.read("out/guide/index.md")], ["my own notes", "edited"]);
    assert_eq!(home.run(&format!("{line} --refresh")).await.json()["files"]["written"], 0);
    assert_has(
        &home.run(&format!("spider {} --output out/", site.url("/guide/tides.html"))).await.fails(1),
        "has the pages of",
    );
}

#[tokio::test]
async fn a_shell_that_is_unchanged_is_rendered_again_for_its_data() {
    let (home, loads) = (Home::new(), Arc::new(Mutex::new(0)));
    let shell = async |headers: axum::http::HeaderMap| {
        let html =
            "<div id=root></div><script>fetch('/data').then(r => r.text()).then(t => root.innerHTML = t)</script>";
        let status = if headers.contains_key("if-none-match") { StatusCode::NOT_MODIFIED } else { StatusCode::OK };
        (status, [("etag", "\"1\""), ("cache-control", "no-store")], Html(html))
    };
    let data = async move || {
        let mut loads = loads.lock().unwrap();
        *loads += 1;
        format!("<p>This is edition {loads}.")
    };
    let site = Site::serve(Router::new().route("/", get(shell)).route("/data", get(data))).await;
    let line = format!("spider {} --crawldir kept --refresh --output out.jsonl", site.url("/"));
    assert_eq!(home.run(&line).await.json()["new"], 1);
    assert_eq!(home.run(&line).await.json()["changed"], 1);
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_is_written_through_a_link_in_the_folder() {
    let ((site, _pages), home) = (manual().await, Home::new());
    home.write("elsewhere/tides.md", "mine");
    std::fs::create_dir(home.path("out")).unwrap();
    std::os::unix::fs::symlink(home.path("elsewhere"), home.path("out/guide")).unwrap();
    std::os::unix::fs::symlink(home.path("elsewhere/tides.md"), home.path("out/index.md")).unwrap();
    assert_eq!(
        home.run(&format!("spider {} --output out/ --overwrite", site.url("/"))).await.json()["files"]["written"],
        4
    );
    assert_eq!((home.path("elsewhere").read_dir().unwrap().count(), &*home.read("elsewhere/tides.md")), (1, "mine"));
}

#[tokio::test]
async fn spider_batch_and_fetch_give_the_same_passages() {
    let ((site, _pages), home) = (manual().await, Home::new());
    let url = site.url("/guide/tides.html");
    let expected = json!([url, "s-limits", ["Tides", "Limits"], "## Limits\n\nSet `max_pages` before running."]);
    for command in ["spider --max-pages 1", "batch fetch", "fetch"] {
        home.run(&format!("{command} {url} --chunks 60 --output out.jsonl --overwrite")).await.ok();
        let lines = json_lines(&home.read("out.jsonl"));
        let second = ["url", "anchor", "headings", "content"].map(|name| &lines[1][name]);
        assert_eq!((lines.len(), json!(second)), (3, expected.clone()), "{command}");
    }
    assert_eq!(json_lines(&home.run(&format!("fetch {url} --chunks 60 --query sea")).await.ok())[0]["anchor"], "top");
    assert_has(&home.run(&format!("fetch {url} --chunks 0")).await.fails(2), "chunks");
    let plain = home.run(&format!("spider {} --no-links --max-pages 1", site.url("/"))).await.ok();
    assert_has(&plain, "See limits, the guide");
}

#[tokio::test]
async fn a_kept_crawl_is_searched_by_stems_identifiers_and_chinese_and_a_query_is_only_text() {
    let ((site, pages), home) = (manual().await, Home::new());
    let (line, url) = (format!("spider {} --crawldir kept", site.url("/")), site.url("/guide/tides.html"));
    home.run(&line).await.ok();
    let guide = "<h1>Start</h1><p>Embark.<h2>C</h2><p>C is small.<h2>Other</h2><p>Larger boats carry C++ too.";
    pages.lock().unwrap().insert("/guide", guide.into());
    home.run(&format!("{line} --refresh")).await.ok();
    drop(site);
    let server = home.mcp("").await;
    let search = async |query: &str| server.json(&format!("search '{query}' --crawldir kept")).await["results"].take();
    for (query, anchor) in
        [("runs", "s-limits"), ("max_pages", "s-limits"), ("天气", "zh"), ("NEAR(\"sea* OR -", "top")]
    {
        assert_eq!(search(query).await[0]["url"], format!("{url}#{anchor}"), "{query}");
    }
    assert_eq!(search("max_pages").await[0]["headings"], json!(["Tides", "Limits"]));
    assert_eq!(search("C++").await[0]["headings"], json!(["Start", "Other"]));
    assert_eq!([search("begin").await, search("\"*^").await], [json!([]), json!([])]);
    std::fs::remove_file(server.home.path("kept/search.sqlite")).unwrap();
    assert_has(search("embarking").await[0]["snippet"].as_str().unwrap(), "Embark.");
    assert_has(&server.fails("search tides --crawldir nowhere").await, "holds no crawl");
    assert_has(&server.fails("bm25 tides kept/crawl.sqlite").await, "crawldir");
}
