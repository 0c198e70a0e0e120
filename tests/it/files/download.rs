//! Downloads over HTTP, from servers that behave and servers that do not.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderValue, Response, StatusCode};
use axum::response::Redirect;
use axum::routing::get;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::names_in;
use crate::support::{Home, Server, Site, assert_has};

const SIZE: usize = 300_000;

/// How `/file.bin` is served.
#[derive(Default)]
struct Plan {
    /// Which content it has now.
    version: u8,
    has_etag: bool,
    /// Its ETag is weak, and its versions differ in their first byte alone.
    is_weak: bool,
    ignores_ranges: bool,
    /// No answer gets past this byte.
    cut_at: Option<usize>,
    /// Whether only the first answer is cut.
    recovers: bool,
}

fn content(version: u8) -> Vec<u8> {
    (0..SIZE).map(|index| (index % 251) as u8 ^ version).collect()
}

fn start_of(range: &HeaderValue) -> usize {
    range.to_str().unwrap()[6..].trim_end_matches('-').parse().unwrap()
}

async fn serve(plan: Plan) -> (Site, Arc<Mutex<Plan>>) {
    let plan = Arc::new(Mutex::new(plan));
    let shared = plan.clone();
    let answer = move |headers: HeaderMap| {
        let mut plan = shared.lock().unwrap();
        let range = headers.get("range").filter(|_| !plan.ignores_ranges);
        let start = range.map_or(0, start_of);
        let mut response = Response::builder().header("content-length", SIZE - start);
        if range.is_some() {
            response = response.status(206).header("content-range", format!("bytes {start}-{}/{SIZE}", SIZE - 1));
        }
        if plan.has_etag {
            response = response.header("etag", format!("{}\"{}\"", if plan.is_weak { "W/" } else { "" }, plan.version));
        }
        let end = if plan.recovers { plan.cut_at.take() } else { plan.cut_at };
        let mut whole = content(if plan.is_weak { 0 } else { plan.version });
        whole[0] = plan.version;
        let bytes = whole[start..end.unwrap_or(SIZE).max(start)].to_vec();
        // The pause lets the bytes out before the connection is dropped.
        let cut = stream::iter(end).then(async |_| {
            tokio::task::yield_now().await;
            Err(std::io::Error::other("cut"))
        });
        std::future::ready(response.body(Body::from_stream(stream::iter([Ok(bytes)]).chain(cut))).unwrap())
    };
    (Site::serve(Router::new().route("/file.bin", get(answer))).await, plan)
}

fn step(site: &Site) -> String {
    format!("download {} --dir got", site.url("/file.bin"))
}

fn assert_saved(home: &Home, version: u8) {
    assert_eq!(names_in(&home.path("got")), ["file.bin"]);
    assert!(std::fs::read(home.path("got/file.bin")).unwrap() == content(version));
}

#[tokio::test]
async fn a_dropped_connection_is_resumed_by_range() {
    for (has_etag, ignores_ranges) in [(true, false), (false, false), (true, true)] {
        let (site, _) =
            serve(Plan { has_etag, ignores_ranges, cut_at: Some(30_000), recovers: true, ..Plan::default() }).await;
        let server = Server::start().await;
        let saved = server.json(&step(&site)).await;
        assert_saved(&server.home, 0);
        assert_eq!(saved["files"][0]["resumed_from"].is_number(), !ignores_ranges, "{saved}");
        assert_eq!(site.requests().len(), 2);
    }
}

#[tokio::test]
async fn a_failed_download_stays_partial_and_a_later_call_resumes_it() {
    let (site, plan) = serve(Plan { has_etag: true, cut_at: Some(30_000), ..Plan::default() }).await;
    let home = Home::new();
    assert_has(&home.run(&step(&site)).await.fails(1), "The first 30000 bytes are kept");
    assert!(!home.path("got/file.bin").exists());
    plan.lock().unwrap().cut_at = None;
    assert_eq!(home.run(&step(&site)).await.json()["files"][0]["resumed_from"], 30_000);
    assert_eq!(site.requests().last().unwrap().header("range"), Some("bytes=30000-"));
    assert_saved(&home, 0);
}

#[tokio::test]
async fn a_file_that_changed_meanwhile_is_never_spliced() {
    let attempt = async |has_etag| {
        let (site, plan) = serve(Plan { has_etag, cut_at: Some(30_000), ..Plan::default() }).await;
        let home = Home::new();
        home.run(&step(&site)).await.fails(1);
        *plan.lock().unwrap() = Plan { has_etag, version: 1, ..Plan::default() };
        home.run(&step(&site)).await.ok();
        assert_saved(&home, 1);
    };
    tokio::join!(attempt(true), attempt(false));
}

#[tokio::test]
async fn a_weak_etag_can_show_a_change_but_not_rule_one_out() {
    let (site, plan) = serve(Plan { has_etag: true, is_weak: true, cut_at: Some(30_000), ..Plan::default() }).await;
    let home = Home::new();
    home.run(&step(&site)).await.fails(1);
    assert_eq!(site.requests().last().unwrap().header("range"), Some("bytes=25904-"));
    *plan.lock().unwrap() = Plan { has_etag: true, is_weak: true, version: 1, ..Plan::default() };
    home.run(&step(&site)).await.ok();
    assert_eq!(std::fs::read(home.path("got/file.bin")).unwrap()[0], 1);
}

#[tokio::test]
async fn a_file_comes_whole_from_another_host_that_gives_only_ranges() {
    let in_parts = async |headers: HeaderMap| {
        let start = headers.get("range").map_or(0, start_of);
        let end = (start + 120_000).min(SIZE);
        let range = format!("bytes {start}-{}/{SIZE}", end - 1);
        (StatusCode::PARTIAL_CONTENT, [("content-range", range)], content(0)[start..end].to_vec())
    };
    let store = Site::serve(Router::new().route("/file.bin", get(in_parts))).await;
    let there = Redirect::temporary(&store.url("/file.bin"));
    let site = Site::serve(Router::new().route("/file.bin", get(async move || there))).await;
    let home = Home::new();
    home.run(&step(&site)).await.ok();
    assert_saved(&home, 0);
    let asked: Vec<_> =
        store.requests().iter().map(|seen| seen.header("accept-encoding") == Some("identity")).collect();
    assert_eq!(asked, [true; 3]);
}

#[tokio::test]
async fn an_archive_that_arrives_unpacked_is_named_for_what_it_is() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, b"tape").unwrap();
    let packed = packer.finish().unwrap();
    let labelled = ([("content-encoding", "gzip")], packed.clone());
    let router =
        Router::new().route("/a.tar.gz", get(async move || labelled)).route("/b.tar.gz", get(async move || packed));
    let (site, home) = (Site::serve(router).await, Home::new());
    home.run(&format!("download {} {} --dir got", site.url("/a.tar.gz"), site.url("/b.tar.gz"))).await.ok();
    assert_eq!(names_in(&home.path("got")), ["a.tar", "b.tar.gz"]);
    assert_eq!(home.read("got/a.tar"), "tape");
}

#[tokio::test]
async fn names_stay_in_the_folder_and_replace_nothing() {
    let attachment = async || ([("content-disposition", "attachment; filename=\"../../notes.txt\"")], "theirs");
    let site =
        Site::serve(Router::new().route("/get", get(attachment)).route("/..%2f.profile", get(async || "x"))).await;
    let server = Server::start().await;
    server.home.write("got/notes.txt", "mine");
    let urls = ["/get", "/..%2f.profile", "/missing"].map(|path| site.url(path));
    let answer = server.call("download", json!({"urls": urls, "dir": "got"})).await;
    assert_has(&answer.fails(), r#""count":3,"failed":1"#);
    assert_has(&answer.fails(), "the server answered 404");
    assert_eq!(names_in(&server.home.path("got")), ["notes (1).txt", "notes.txt", "profile"]);
    assert_eq!(server.home.read("got/notes.txt"), "mine");
    let many = server.call("download", json!({"urls": vec![&urls[0]; 12], "max_chars": 1500})).await.json();
    let listed: serde_json::Value =
        serde_json::from_slice(&std::fs::read(many["list"].as_str().unwrap()).unwrap()).unwrap();
    assert_eq!((&many["count"], listed.as_array().unwrap().len()), (&json!(12), 12));
    assert_has(&server.call("download", json!({"urls": vec!["a.test"; 1001]})).await.fails(), "from 1 to 1000");
}

#[tokio::test]
async fn a_busy_server_is_tried_again_unless_it_names_a_time() {
    let router = Router::new()
        .route("/file.bin", get(async || StatusCode::SERVICE_UNAVAILABLE))
        .route("/rationed", get(async || (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "120")])));
    let (site, server) = (Site::serve(router).await, Server::start().await);
    assert_has(&server.fails(&step(&site)).await, "answered 503; try again later");
    assert_has(&server.fails(&format!("download {}", site.url("/rationed"))).await, "Retry-After: 120");
    assert_eq!((site.hits("/file.bin"), site.hits("/rationed")), (3, 1));
}

#[tokio::test]
async fn an_oversized_file_is_refused_by_its_content_length() {
    let endless = async || {
        (
            [("content-length", (257_u64 << 30).to_string())],
            Body::from_stream(stream::pending::<std::io::Result<Vec<u8>>>()),
        )
    };
    let site = Site::serve(Router::new().route("/file.bin", get(endless))).await;
    assert_has(&Server::start().await.fails(&step(&site)).await, "over the limit of 256 GB");
}

/// A limit on the size of files makes writes fail part-way, as a full disk does, and needs no privilege.
#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_is_named_and_leaves_nothing_behind() {
    let ((site, _), home) = (serve(Plan::default()).await, Home::new());
    let mut limited = home.program("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_webrain")]);
    let ran = limited.args(step(&site).split(' ')).output().await.unwrap();
    assert_eq!(ran.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&ran.stderr), "free some space");
    assert_eq!(names_in(&home.path("got")), [""; 0]);
}
