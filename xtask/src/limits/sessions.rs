//! Sessions and engines.

use std::os::unix::fs::PermissionsExt;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use webrain_testkit::{HttpClient, HttpServer};

use super::calls::call_of_size;
use super::site::{JSON, drip, gzip};
use super::trial::{Answer, Limit, Mcp, Trial, limit};
use super::{GB, MB, pad};
use crate::blocking::block_on;

pub const LIMITS: &[Limit] = &[
    limit("Open sessions", open_sessions).seconds(60),
    limit("Open sessions", eviction).seconds(150).waits(),
    limit("An idle session or background server", idle).seconds(60).waits(),
    limit("A session's name", name),
    limit("A request over HTTP", request).mb(200),
    limit("MCP sessions over HTTP", mcp_sessions).seconds(60),
    limit("An idle MCP session over HTTP", idle_mcp_session).seconds(340).waits(),
    limit("An engine's start", engine_start).seconds(50).waits(),
    limit("An engine's download", engine_download).seconds(60),
    limit("`config.toml`", config),
];

/// How often webrain looks for idle sessions.
const SWEEP_SECONDS: u64 = 15;

fn serve(t: &Trial, flags: &str) -> HttpServer {
    let server = block_on(t.home().http(flags));
    t.watch.add(server.child.id().unwrap());
    server
}

fn connect<'a>(trial: &'a Trial, server: &HttpServer) -> Mcp<'a, HttpClient> {
    Mcp { trial, client: block_on(server.connect()) }
}

fn navigate(t: &Trial) -> String {
    format!("navigate {}", t.site.page("/", "<p>Hello"))
}

fn open_sessions(t: &Trial) {
    let client = t.mcp("");
    for number in 0..64 {
        client.step(format!("open_session s{number}")).succeeds();
    }
    client.step("open_session more").refused("64 sessions");
    client.step(navigate(t) + " --session-id s63").works("Hello");
}

fn eviction(t: &Trial) {
    let server = serve(t, "--max-sessions 1");
    let (first, second) = (connect(t, &server), connect(t, &server));
    first.step(navigate(t)).works("Hello");
    sleep(Duration::from_secs(110));
    second.step(navigate(t)).refused("limit");
    sleep(Duration::from_secs(11));
    second.step(navigate(t)).works("Hello");
}

fn idle(t: &Trial) {
    fn use_twice<'a>(t: &Trial, run: impl Fn(&str) -> Answer<'a>) {
        run(&navigate(t)).works("Hello");
        sleep(Duration::from_secs(4));
        run("snapshot").works("Hello");
    }
    t.env("WEBRAIN_IDLE_SECONDS", "8");
    let client = t.mcp("");
    t.together(&[&|| use_twice(t, |step| client.step(step)), &|| use_twice(t, |line| t.run(line))]);
    sleep(Duration::from_secs(8 + SWEEP_SECONDS + 2));
    t.equal(t.watch.poll(), 1);
    client.step("snapshot").fails("idle");
    t.not_tried("the default of 30 minutes", "that is too long; it is set to 8 s");
}

fn name(t: &Trial) {
    let client = t.mcp("");
    for letter in ["a", "é"] {
        client.step(format!("open_session {}", letter.repeat(64))).succeeds();
        client.step(format!("open_session {}", letter.repeat(65))).refused("64");
    }
}

fn request(t: &Trial) {
    let server = serve(t, "");
    let mcp = connect(t, &server);
    let post = |size| t.answer(Instant::now(), block_on(mcp.client.endpoint.post(call_of_size(size))));
    post(16 * MB).works("rope");
    post(16 * MB + 1).fails("413").says("16 MB");
    mcp.step("bm25 rope rope").works("rope");
}

fn mcp_sessions(t: &Trial) {
    let server = serve(t, "");
    let clients: Vec<_> = (0..3_000).map(|_| connect(t, &server)).collect();
    clients[3_000 - 256].step("bm25 rope rope").works("rope");
    clients[3_000 - 257].step("bm25 rope rope").refused("404");
}

/// The client only posts, so it answers no ping, and it waits longer than rmcp's default of 300 s.
fn idle_mcp_session(t: &Trial) {
    let server = serve(t, "");
    let client = connect(t, &server);
    client.step("open_session kept").succeeds();
    client.step(navigate(t)).works("Hello");
    client.step(navigate(t) + " --session-id kept").works("Hello");
    sleep(Duration::from_secs(310));
    client.step("snapshot").works("Hello");
    connect(t, &server).step("snapshot --session-id kept").works("Hello");
    t.not_tried("all 12 hours", "no setting shortens them; 310 s are waited");
}

fn engine_start(t: &Trial) {
    let silent = t.file("silent", "#!/bin/sh\nexec sleep 100\n");
    std::fs::set_permissions(&silent, PermissionsExt::from_mode(0o755)).unwrap();
    t.env("WEBRAIN_CHROME", &silent);
    t.env("WEBRAIN_LIGHTPANDA", &silent);
    let times_out = |line: &str| drop(t.run(line).fails("did not start").says("30 s").took(30, 36));
    let fetch = format!("fetch {} --render always", t.site.page("/", "<p>Hello"));
    t.together(&[&|| times_out(&fetch), &|| times_out("lightpanda")]);
}

fn engine_download(t: &Trial) {
    let install = |version: &str, archive: String| {
        let name = format!("obscura-{}-linux.tar.gz", std::env::consts::ARCH);
        let release = json!({"tag_name": version, "assets": [{"name": name, "browser_download_url": archive}]});
        t.run(format!("install --engine obscura --from {}", t.site.file("/releases", JSON, release.to_string())))
    };
    let archive = |files: usize, declared_size: usize| {
        let mut tar = tar::Builder::new(Vec::new());
        for number in 0..files {
            let mut header = tar::Header::new_gnu();
            header.set_mode(0o755);
            header.set_size(declared_size as u64);
            let name = if number == 0 { "obscura".into() } else { format!("file{number}") };
            tar.append_data(&mut header, name, std::io::empty()).unwrap();
        }
        t.site.file("/engine.tar.gz", "application/gzip", gzip(&tar.into_inner().unwrap()))
    };
    install("1", archive(20_000, 0)).works("installed");
    install("2", archive(20_001, 0)).fails("20,000 files").within(10);
    install("3", archive(1, 4 * GB + 1)).refused("4 GB");
    let huge = t
        .site
        .route("/huge.tar.gz", |_| drip(["x"; 9], 1).content_type("application/gzip").header("content-length", GB + 1));
    install("4", huge).refused("1 GB").lacks("save it with download");
    let long_list = t.site.file("/long", JSON, pad("{}", 16 * MB + 1));
    t.run(format!("install --engine obscura --from {long_list}")).refused("16 MB");
    t.not_tried(
        "an engine of all 1 GB or 4 GB",
        "that fills the disk for too long; larger ones are declared and refused",
    );
}

fn config(t: &Trial) {
    t.file("../state/config.toml", pad("version = 1 #", MB));
    t.run("bm25 rope rope").works("rope");
    for size in [MB + 1, GB] {
        t.sparse_file("../state/config.toml", "version = 1", size);
        t.run("bm25 rope rope").refused("1 MB");
    }
}
