//! The engines behind the same tools, how their processes end, and `doctor`.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use webrain_testkit::packages::{project, python};

use crate::support::processes::{descendants, ended, eventually, signal};
use crate::support::{Home, Site, assert_has};

fn with_engines() -> Home {
    Home::new()
        .env("WEBRAIN_LIGHTPANDA", python("lightpanda"))
        .env("WEBRAIN_OBSCURA", project("tests/clients/obscura.mjs"))
}

fn with_stub(script: &str) -> Home {
    let home = Home::new();
    let stub = home.write("stub", format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(&stub, PermissionsExt::from_mode(0o755)).unwrap();
    home.env("WEBRAIN_CHROME", stub)
}

#[tokio::test]
async fn no_engine_outlives_the_server_however_that_ends() {
    let (home, site) = (with_engines(), Site::page("<p>up").await);
    let profiles = || home.state().join("scratch").read_dir().unwrap().count();
    for ending in ["stdin", "TERM", "KILL"] {
        let mut server = home.mcp("").await;
        for engine in ["chrome", "lightpanda", "obscura"] {
            server.ok(&format!("open_session {engine} --engine {engine}")).await;
        }
        server.ok(&format!("navigate {} --session-id chrome", site.url("/"))).await;
        let engines = descendants(server.pid());
        assert!(engines.len() > 5);
        if ending == "stdin" {
            server.close().await;
        } else {
            signal(server.pid(), ending);
            server.wait().await;
        }
        ended(&engines).await;
        assert_eq!(profiles(), usize::from(ending == "KILL"), "after {ending}");
    }
    let _next = home.mcp("").await;
    eventually("the stale profile is removed", async || profiles() == 0).await;
}

#[tokio::test]
async fn two_servers_share_a_home_and_leave_each_others_profiles_alone() {
    let (home, shop) = (Home::new(), Site::shop().await);
    let first = home.mcp("--engine headless-shell").await;
    first.ok(&format!("navigate {}?buyer=ann", shop.url("/"))).await;
    let second = home.mcp("--engine headless-shell").await;
    assert_has(&second.ok(&format!("navigate {}", shop.url("/whoami"))).await, "cookies: none");
    assert_eq!(home.state().join("scratch").read_dir().unwrap().count(), 2);
    assert_has(&first.ok(&format!("navigate {}", shop.url("/whoami"))).await, "buyer=ann");
}

#[tokio::test]
async fn a_noisy_or_missing_browser_is_explained_and_stdout_stays_protocol() {
    let home = with_stub("echo noise; echo 'libnss3.so: error while loading shared libraries' >&2; exit 127");
    let server = home.clone().env("WEBRAIN_LOG", "trace").mcp("").await;
    let failure = server.fails("navigate about:blank").await;
    assert_has(&failure, "libnss3.so");
    assert_has(&failure, "install the library");
    assert!(server.notifications().is_empty());

    let bare = Home::new().env("PATH", "/nonexistent").env("WEBRAIN_LIGHTPANDA", "").mcp("--engine lightpanda").await;
    assert_has(&bare.fails("navigate about:blank").await, "webrain install --engine lightpanda");

    let ran = home.run("doctor").await;
    assert_has(&ran.stdout, "libnss3.so");
    ran.fails(2);
}

#[tokio::test]
async fn doctor_starts_each_engine_and_checks_the_http_server() {
    let home =
        Home::new().env("WEBRAIN_LIGHTPANDA", python("lightpanda")).env("WEBRAIN_OBSCURA", "/nonexistent/obscura");
    let _server = home.http("").await;
    let found = home.run("doctor --json").await.json();
    let check = |name: &str| found["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    for name in ["chrome", "headless-shell", "lightpanda", "HTTP server"] {
        assert_eq!(check(name)["state"], "ok", "{found:#}");
    }
    assert_has(check("obscura")["detail"].as_str().unwrap(), "webrain install --engine obscura");
}
