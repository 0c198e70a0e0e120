//! Files that version 0.1.0 stored open whole. `tests/fixtures/0.1.0/README.md` tells how they were made.
//!
//! The stored addresses name the port that the site had then. So the site is now webrain's proxy, on any free port.

#[cfg(unix)]
mod record;
mod site;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use webrain_testkit::packages::project;
use webrain_testkit::{Home, Postgres, Site, assert_has, assert_snapshot};
use webrain_vision::{Index, Query, Service};

const PASSPHRASE: &str = "correct horse";

fn fixture(name: &str) -> PathBuf {
    project("tests/fixtures/0.1.0").join(name)
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        for entry in from.read_dir().unwrap().flatten() {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        std::fs::create_dir_all(to.parent().unwrap()).unwrap();
        std::fs::copy(from, to).unwrap();
    }
}

/// A machine whose requests for `origin` reach `site`.
struct Machine {
    home: Home,
    site: Site,
    origin: String,
}

impl Machine {
    /// With a copy of the fixture `name`, which has the folders `state` (`WEBRAIN_HOME`) and `work`.
    async fn with(name: &str) -> Self {
        let site = site::serve(false).await;
        let home = Home::new().env("WEBRAIN_PROXY", site.url(""));
        copy(&fixture(name), &home.path(".."));
        Self { home, site, origin: std::fs::read_to_string(fixture("origin.txt")).unwrap() }
    }

    fn spider(&self, flags: &str) -> String {
        format!("spider {}/p/0 --concurrency 1 --output pages.jsonl {flags}", self.origin)
    }

    /// Resumes the stored crawl, which must give every page once, and fetch only those that it lacked. Then refreshes it.
    async fn finish_crawl(&self, flags: &str) {
        assert_eq!(self.home.run(&self.spider(flags)).await.json()["resumed"], site::PAGES_BEFORE_STALL);
        let output = self.home.read("pages.jsonl");
        let pages: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(pages.len(), site::PAGES);
        for (number, page) in pages.iter().enumerate() {
            assert_eq!(page["url"], format!("{}/p/{number}", self.origin));
            assert_eq!((&page["title"], &page["depth"]), (&json!(format!("Page {number}")), &json!(number)));
            assert_has(page["content"].as_str().unwrap(), &format!("Blåbær number {number}."));
            assert_eq!(self.site.hits(&format!("/p/{number}")), usize::from(number >= site::PAGES_BEFORE_STALL));
        }
        let refreshed = self.home.run(&self.spider(&format!("{flags} --refresh"))).await.json();
        assert_eq!([&refreshed["pages"], &refreshed["same"]], [site::PAGES; 2]);
    }
}

#[tokio::test]
async fn a_vault_signs_in_under_a_key_file_and_under_a_passphrase() {
    for (name, passphrase) in [("vault", ""), ("vault-passphrase", PASSPHRASE)] {
        let Machine { home, origin, site: _site } = Machine::with(name).await;
        let home = home.env("WEBRAIN_VAULT_PASSPHRASE", passphrase);
        let listed = format!("shop\tmain\tZoë\t{origin}/\ttotp\thttps://sso.example\n");
        assert_eq!(home.run("vault list").await.ok(), listed);
        let server = home.mcp("").await;
        assert_eq!(server.json("login shop main").await["logged_in"], true);
        assert_has(&server.ok("snapshot").await, "Your orders");
    }
}

#[tokio::test]
async fn a_saved_state_restores_cookies_and_storage() {
    let machine = Machine::with("state").await;
    let server = machine.home.mcp("").await;
    server.ok("restore_state shop main").await;
    server.ok(&format!("navigate {}/stores", machine.origin)).await;
    assert_eq!(machine.site.asked("/stores").await.header("cookie"), Some("sid=signed-in"));
    assert_eq!(server.json("eval stored()").await, json!(["", "local-token", 5, 2, "b"]));
}

#[tokio::test]
async fn a_crawl_in_sqlite_is_searched_resumed_and_refreshed() {
    let machine = Machine::with("crawl-sqlite").await;
    let found = machine.home.run("search 'blåbær 1' --crawldir crawl").await.json();
    assert_eq!(found["results"][0]["title"], "Page 1");
    machine.finish_crawl("--crawldir crawl").await;
}

#[tokio::test]
async fn a_crawl_in_postgresql_is_resumed_and_refreshed() {
    let (machine, database) = (Machine::with("crawl-postgresql").await, Postgres::start());
    database.query(&machine.home.read("dump.sql"));
    machine.finish_crawl(&format!("--store {}", database.url())).await;
}

#[tokio::test]
async fn a_tile_index_is_searched_by_text_and_by_vector() {
    let Machine { home, origin, .. } = Machine::with("tiles").await;
    let server = home.env("WEBRAIN_VISION_MODEL", "none").mcp("").await;
    for (query, y, line) in [
        ("berths", 0, "Winter berth 480"),
        ("cafe 1.50", 100, "The café's e-mail costs 1.50"),
        ("e-mail", 100, "The café's e-mail costs 1.50"),
        ("天気", 200, "東京の天気は晴れです"),
    ] {
        let answer = server.step(&format!("vision_retrieve '{query}' --tag port")).await;
        let (found, images) = (answer.json(), answer.images());
        let best = &found["results"][0];
        assert_eq!(
            [&best["url"], &best["y"], &best["text"]],
            [&json!(origin.clone() + "/tiles"), &json!(y), &json!(line)]
        );
        let image = image::load_from_memory(&images[0]).unwrap();
        assert_eq!((found["count"].as_u64(), image.width(), image.height()), (Some(1), 385, 100));
    }

    // The program would send this query to the old port, since an embeddings service is not reached through the proxy.
    let service = Service { name: origin.replace("http://", "") + "/v1/embeddings", model: None, images: None };
    let vectors = service.vectors(site::embeddings(&json!(["berth"])).to_string().as_bytes(), 1).unwrap();
    let index = Index::open(&server.home.state().join("vision/tiles.sqlite")).unwrap();
    let found = index.search(&Query { text: "mooring", vectors: &vectors, tag: None, limit: 1 }).unwrap();
    assert_eq!(found.hits[0].line, "Winter berth 480");
}

#[tokio::test]
async fn a_partial_download_is_resumed() {
    let Machine { home, site, origin } = Machine::with("download").await;
    let saved = home.run(&format!("download {origin}/file.bin --dir got")).await.json();
    assert_eq!(saved["files"][0]["resumed_from"], site::BYTES_BEFORE_CUT);
    assert_eq!(site.asked("/file.bin").await.header("range"), Some("bytes=100-"));
    assert_eq!(std::fs::read(home.path("got/file.bin")).unwrap(), site::file());
    assert_eq!(home.path("got").read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn a_step_file_replays() {
    let Machine { home, site, .. } = Machine::with("steps").await;
    assert_has(&home.run("run order.steps").await.ok(), "Thank you");
    assert_eq!(site.hits("/done?who=--O%27Neil+%22%C3%85%22&to=Portugal&tar=on&count=2"), 1);
}

#[tokio::test]
async fn a_config_with_every_setting_is_read() {
    let (home, site) = (Home::new(), Site::page("<p>Hello").await);
    copy(&fixture("config.toml"), &home.state().join("config.toml"));
    let server = home.mcp("").await;
    let listed: Vec<_> = server.tools().await.iter().map(|tool| tool["name"].to_string()).collect();
    assert_snapshot!(listed.join(" "), @r#""webrain_fetch" "webrain_guide""#);
    assert_has(&server.fails("eval 1").await, "disabled");
    assert_has(&server.fails(&format!("fetch {}", site.url("/"))).await, "outside --allow-domains (shop.example)");
    let outside = server.fails("guide --output ../guide.md").await;
    assert_has(&outside, home.path("results").to_str().unwrap());
    assert_has(&outside, home.path("shared").to_str().unwrap());
    let warned = home.run("guide").await;
    assert_has(&warned.stderr, "google_api_key is ignored");
    assert!(warned.code == 0 && !warned.stderr.contains("a-made-up"), "{warned:?}");
}
