//! Downloads over HTTP, from servers that behave and servers that do not.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Response};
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
    edition: u8,
    has_etag: bool,
    ignores_ranges: bool,
    /// No answer gets past this byte.
    cut_at: Option<usize>,
    /// Whether only the first answer is cut.
    recovers: bool,
}

fn content(edition: u8) -> Vec<u8> {
    (0..SIZE).map(|index| (index % 251) as u8 ^ edition).collect()
}

async fn serve(plan: Plan) -> (Site, Arc<Mutex<Plan>>) {
    let plan = Arc::new(Mutex::new(plan));
    let shared = plan.clone();
    let answer = move |headers: HeaderMap| {
        let mut plan = shared.lock().unwrap();
        let range = headers.get("range").filter(|_| !plan.ignores_ranges);
        let start: usize = range.map_or(0, |range| range.to_str().unwrap()[6..].trim_end_matches('-').parse().unwrap());
        let mut response = Response::builder().header("content-length", SIZE - start);
        if range.is_some() {
            response = response.status(206).header("content-range", format!("bytes {start}-{}/{SIZE}", SIZE - 1));
        }
        if plan.has_etag {
            response = response.header("etag", format!("\"{}\"", plan.edition));
        }
        let end = if plan.recovers { plan.cut_at.take() } else { plan.cut_at };
        let bytes = content(plan.edition)[start..end.unwrap_or(SIZE).max(start)].to_vec();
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

fn assert_saved(home: &Home, edition: u8) {
    assert_eq!(names_in(&home.path("got")), ["file.bin"]);
    assert!(std::fs::read(home.path("got/file.bin")).unwrap() == content(edition));
}

#[tokio::test]
async fn a_dropped_connection_is_resumed_by_range() {
    for (has_etag, ignores_ranges) in [(true, false), (false, false), (true, true)] {
        let (site, _) =
            serve(Plan { has_etag, ignores_ranges, cut_at: Some(30_000), recovers: true, edition: 0 }).await;
        let server = Server::start().await;
        let saved = server.json(&step(&site)).await;
        assert_saved(&server.home, 0);
        assert_eq!(saved["files"][0]["resumed_from"].is_number(), !ignores_ranges, "{saved}");
        assert_eq!(site.requests().len(), 2);
    }
}

#[tokio::test]
async fn a_failed_download_has_no_name_and_a_later_call_goes_on() {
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
        *plan.lock().unwrap() = Plan { has_etag, edition: 1, ..Plan::default() };
        home.run(&step(&site)).await.ok();
        assert_saved(&home, 1);
    };
    tokio::join!(attempt(true), attempt(false));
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
    assert_has(&answer.fails(), r#""count":2,"failed":1"#);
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
async fn an_oversized_file_is_refused_at_its_head() {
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
