//! The engines behind the same tools, how their processes end, and `doctor`.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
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
async fn every_engine_completes_the_checkout() {
    let (server, shop) = (with_engines().mcp("").await, Site::shop().await);
    for engine in ["headless-shell", "lightpanda", "obscura"] {
        assert_eq!(server.json(&format!("open_session {engine} --engine {engine}")).await["engine"], engine);
        let go = format!("navigate {}?buyer={engine}", shop.url("/"));
        let steps = [&go, "type 'Full name' Zoë", "select Country Portugal", "click 'I agree'", "click 'Place order'"];
        let done = server.call("run", json!({"steps": steps, "session_id": engine})).await.ok();
        assert_has(&done, &format!("Order: Zoë, pt, on; cookies: buyer={engine}."));
    }
    let launched: Value =
        serde_json::from_slice(&std::fs::read(server.home.state().join("obscura.json")).unwrap()).unwrap();
    assert_eq!(launched["args"], json!(["serve", "--port", launched["args"][2], "--allow-private-network"]));
}

#[tokio::test]
async fn lightpanda_refuses_by_name_what_it_cannot_do() {
    let (server, shop) = (with_engines().mcp("--engine lightpanda").await, Site::shop().await);
    server.ok(&format!("navigate {}", shop.url("/"))).await;
    for (step, words) in [
        ("screenshot", "take screenshots"),
        ("tab new", "open a second tab"),
        ("scroll", "scroll"),
        ("click 10,10", "scroll, hover, drag, aim at a point"),
        ("emulate --width 400", "emulate"),
    ] {
        assert_has(&server.fails(step).await, &format!("lightpanda cannot {words}"));
    }
    assert_has(&server.ok("snapshot").await, "Place order");
    let pages = [
        ("/", "<button onclick='confirm(`Sure?`)'>Ask</button><a href=/terms target=_blank>Terms</a>"),
        ("/terms", ""),
    ];
    let site = Site::pages(pages).await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    assert_has(&server.ok("click Ask").await, "dialog \"Sure?\" was dismissed");
    assert_has(&server.ok("click Terms").await, "in a second tab, which lightpanda cannot show");
    let headed = server.home.mcp("--engine lightpanda --headed").await;
    assert_has(&headed.fails("navigate about:blank").await, "lightpanda cannot show a window");
}

#[tokio::test]
async fn lightpanda_renders_for_fetch_with_the_sessions_cookies_and_is_known_when_attached() {
    let page = "<div id=app></div><script>app.textContent = `Built by ${navigator.userAgent} for ${document.cookie}`;\
        navigator.sendBeacon('/saved', 'draft')</script>";
    let (home, shop, app) = (with_engines(), Site::shop().await, Site::page(page).await);
    let mut served = home.command("lightpanda --port 0").spawn().unwrap();
    let line = BufReader::new(served.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let attached = home.clone().env("CDP_URL", line.strip_prefix("CDP_URL=").unwrap()).mcp("").await;
    for server in [home.mcp("--engine lightpanda").await, attached] {
        server.ok(&format!("navigate {}?buyer=ann", shop.url("/"))).await;
        let text = server.ok(&format!("fetch {} --render always", app.url("/"))).await;
        assert_has(&text, "Built by Lightpanda");
        assert_has(&text, "buyer=ann");
        assert_has(&server.ok("snapshot").await, "Place order");
        assert_has(&server.fails("screenshot").await, "lightpanda cannot take screenshots");
    }
    assert_eq!(app.asked("/saved").await.method, "POST");
}

#[tokio::test]
async fn obscura_is_driven_with_what_it_has_and_refuses_the_rest_by_name() {
    let page = "<script>function start() { return 1 }</script><script src=/app.js></script><iframe src=/inner></iframe>\
        <label>Name <input></label><input type=file><button onclick='said.append(confirm(`Sure?`))'>Ask</button><p id=said>";
    let app = "addEventListener('DOMContentLoaded', () => document.body.append('Built by script'))";
    let site = Site::pages([("/", page), ("/app.js", app), ("/inner", "<p>Inside")]).await;
    let home = with_engines();
    let server = home.mcp("--engine obscura").await;
    let view = server.ok(&format!("navigate {}", site.url("/"))).await;
    for part in ["status: 200", "Built by script", "textbox \"Name\"", "(not loaded)"] {
        assert_has(&view, part);
    }
    assert_eq!(server.json("eval 'const n = 6; n * 7'").await, 42);
    assert_has(&server.fails("eval 'nothing.here'").await, "ReferenceError");
    assert_has(&server.ok("click Ask").await, "confirm dialog \"Sure?\" was dismissed");
    assert_eq!(server.json("eval said.textContent").await, "false");
    assert_has(&server.ok(&format!("fetch {} --render always", site.url("/"))).await, "Built by script");
    server.ok("screenshot").await;

    home.write("note.html", "<p>Local");
    for (step, words) in [
        ("press Tab", "press chords"),
        ("press Control+A", "press chords"),
        ("tab new", "open a second tab"),
        ("hover Ask", "scroll, hover"),
        ("emulate --timezone Asia/Tokyo", "emulate"),
        ("upload 'css=[type=file]' note.html", "open or upload local files"),
        ("navigate note.html", "open or upload local files"),
        ("save_state shop main", "save or restore"),
    ] {
        assert_has(&server.fails(step).await, &format!("obscura cannot {words}"));
    }
    let confined = home.mcp("--engine obscura --allow-domains 127.0.0.1").await;
    assert_has(&confined.fails(&format!("navigate {}", site.url("/"))).await, "obscura cannot keep to --allow-domains");

    let mut served = home.command("obscura --port 0").spawn().unwrap();
    let line = BufReader::new(served.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let attached = home.clone().env("CDP_URL", line.strip_prefix("CDP_URL=").unwrap()).mcp("").await;
    assert_has(&attached.ok(&format!("navigate {}", site.url("/"))).await, "Built by script");
    assert_has(&attached.fails("press Tab").await, "obscura cannot");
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
    // The client hangs up at a line that is not MCP.
    server.ok("guide").await;

    let bare = Home::new().env("PATH", "/nonexistent").env("WEBRAIN_LIGHTPANDA", "").mcp("--engine lightpanda").await;
    let command = format!("run `{} install --engine lightpanda`", bare.home.binary().display());
    assert_has(&bare.fails("navigate about:blank").await, &command);

    if cfg!(target_os = "linux") {
        let blind = Home::new().env("DISPLAY", "").env("WAYLAND_DISPLAY", "").mcp("--headed").await;
        assert_has(&blind.fails("navigate about:blank").await, "a window needs a display");
    }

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
