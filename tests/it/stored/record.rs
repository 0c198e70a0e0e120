//! Makes the fixtures with a released build.

use std::path::Path;

use webrain_testkit::processes::signal;
use webrain_testkit::{Home, Postgres, ref_after};

use super::site::{self, PASSWORD, SEED};
use super::{Machine, PASSPHRASE, copy, fixture};

#[tokio::test]
#[ignore = "rewrites tests/fixtures/0.1.0 with the build that RELEASED_WEBRAIN names"]
async fn record_fixtures() {
    let released = std::env::var("RELEASED_WEBRAIN").expect("RELEASED_WEBRAIN is set");
    let site = site::serve(true).await;
    let mut machine = Machine { home: Home::with_binary(&released), origin: site.url(""), site };
    std::fs::write(fixture("origin.txt"), &machine.origin).unwrap();
    let new_home = || Home::with_binary(&released).env("WEBRAIN_PROXY", machine.origin.clone());
    let [for_sqlite, for_postgresql] = [new_home(), new_home()];

    vault_and_state(&new_home(), &machine.origin).await;
    let home = new_home().env("WEBRAIN_VAULT_PASSPHRASE", PASSPHRASE);
    set_entry(&home, &machine.origin).await;
    keep(&home, "vault-passphrase", "state/vault");
    tiles(new_home(), &machine.origin).await;
    steps(&new_home(), &machine.origin).await;

    let home = new_home();
    home.run(&format!("download {}/file.bin --dir got", machine.origin)).await.fails(1);
    keep(&home, "download", "work/got");

    let home = new_home();
    copy(&fixture("config.toml"), &home.state().join("config.toml"));
    home.run("guide").await.ok();

    machine.home = for_sqlite;
    interrupt_crawl(&machine, "--crawldir crawl").await;
    keep(&machine.home, "crawl-sqlite", "work/crawl");

    machine.home = for_postgresql;
    let database = Postgres::start();
    interrupt_crawl(&machine, &format!("--store {}", database.url())).await;
    machine.home.write("dump.sql", database.dump());
    keep(&machine.home, "crawl-postgresql", "work/dump.sql");
}

/// Makes the fixture `name` of one file or folder.
fn keep(home: &Home, name: &str, path: impl AsRef<Path>) {
    let _ = std::fs::remove_dir_all(fixture(name));
    copy(&home.path("..").join(&path), &fixture(name).join(&path));
}

async fn set_entry(home: &Home, origin: &str) {
    let set = format!("vault set shop main --url {origin}/ --username Zoë --origin sso.example");
    home.run_with_input(&set, format!("{PASSWORD}\n{SEED}")).await.ok();
}

async fn vault_and_state(home: &Home, origin: &str) {
    set_entry(home, origin).await;
    keep(home, "vault", "state/vault");
    let server = home.mcp("").await;
    for step in ["login shop main", &format!("navigate {origin}/stores"), "eval store()", "save_state shop main"] {
        server.ok(step).await;
    }
    keep(home, "state", "state/vault");
}

async fn tiles(home: Home, origin: &str) {
    let server = home.env("EMBED_URL", format!("{origin}/v1/embeddings")).mcp("").await;
    for step in ["emulate --width 400 --height 100", &format!("navigate {origin}/tiles"), "vision_index --tag port"] {
        server.ok(step).await;
    }
    keep(&server.home, "tiles", "state/vision");
}

async fn steps(home: &Home, origin: &str) {
    let server = home.mcp("").await;
    let view = server.ok(&format!("navigate {origin}/order")).await;
    let [name, country, tar, more] = ["Full name", "Country", "Tar", "More"].map(|words| ref_after(&view, words));
    for step in [
        &format!(r#"type {name} -- "--O'Neil \"Å\"""#),
        &format!("select {country} Portugal"),
        &format!("check {tar}"),
        &format!("click {more} --count 2"),
        "click Order",
        "wait --text 'Thank you'",
        "history --output order.steps",
    ] {
        server.ok(step).await;
    }
    keep(home, "steps", "work/order.steps");
}

async fn interrupt_crawl(machine: &Machine, flags: &str) {
    let stalling = format!("/p/{}", site::PAGES_BEFORE_STALL);
    let earlier = machine.site.hits(&stalling);
    let mut crawl = machine.home.command(&machine.spider(flags)).spawn().unwrap();
    webrain_testkit::processes::eventually("the crawl stalls", async || machine.site.hits(&stalling) > earlier).await;
    signal(crawl.id().unwrap(), "INT");
    crawl.wait().await.unwrap();
}
