//! `webrain studio` and `webrain bridge check` through real servers: Playwright's, and our Weles dialect.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse};
use axum::routing::{get, post};
use serde_json::{Value, json};
use webrain_testkit::packages::{npm, project};

use crate::account::{PASSWORD, assert_no_secret_on_disk, set_entry};
use crate::support::{Home, Site, assert_has};

/// The sign-in takes effect only after a slow request, so a job that does not wait is sent away from `/new`.
const LOGIN: &str = "<input id=user><input id=pass type=password><button>Sign in</button><script>
    document.querySelector('button').onclick = async () => {
      await fetch('/slow/1200');
      if ((await fetch('/session', {method: 'POST', body: user.value + pass.value})).ok) location = '/';
    }</script>";
const NEW: &str = "<textarea id=q></textarea><button id=go>Make it</button><script>
    go.onclick = () => setTimeout(() => document.body.append(
      Object.assign(document.createElement('a'), {className: 'result', href: '/files/model.glb?' + q.value})), 700)</script>";

async fn studio() -> Site {
    let session = async |body: String| match body == format!("ann{PASSWORD}") {
        true => [(header::SET_COOKIE, "in=1")].into_response(),
        false => StatusCode::FORBIDDEN.into_response(),
    };
    let new = async |headers: HeaderMap| Html(if headers.contains_key(header::COOKIE) { NEW } else { LOGIN });
    let router = Router::new()
        .route("/", get(async || Html("Welcome")))
        .route("/login", get(async || Html(LOGIN)))
        .route("/session", post(session))
        .route("/new", get(new))
        .route("/files/model.glb", get(async |uri: axum::http::Uri| format!("model of {}", uri.query().unwrap())));
    Site::serve(router).await
}

fn config(site: &Site, browser: Value) -> String {
    let selectors = json!({"loginUser": "#user", "loginPassword": "#pass", "loginSubmit": "text=sign in",
        "promptInput": "#q", "generateSubmit": "button:has-text(\"Make\")"});
    let studio = json!({"loginUrl": site.url("/login"), "generateUrl": site.url("/new"), "selectors": selectors,
        "artifact": {"expression": "document.querySelector('a.result')?.href"}});
    let credentials = json!({"username": "vault://shop/main/username", "password": "vault://shop/main/password"});
    json!({"browser": browser, "credentials": credentials, "studio": studio}).to_string()
}

async fn the_job_downloads_the_right_file(browser: Value, tool: &str) {
    let (site, home) = (studio().await, Home::new());
    // The server gets only PATH and HOME, so HOME keeps it away from the developer's own folders.
    let home = home.clone().env("HOME", home.state());
    set_entry(&home, &site.url("/login"), "", PASSWORD).await;
    home.write("studio.json", config(&site, browser));
    let checked = home.run("bridge check studio.json").await;
    assert_has(&checked.stderr, "has every tool");
    assert_has(&checked.ok(), tool);

    let path = home.state().join("output/model.glb");
    let expected = json!({"outPath": path, "artifactUrl": site.url("/files/model.glb?a%20boat"), "prompt": "a boat"});
    assert_eq!(home.run("studio studio.json 'a boat'").await.json(), expected);
    assert_eq!(std::fs::read_to_string(path).unwrap(), "model of a%20boat");
    assert_no_secret_on_disk(home.state().parent().unwrap());
}

#[tokio::test]
async fn the_studio_job_works_through_the_playwright_server() {
    let chrome = std::env::var_os("WEBRAIN_CHROME").map_or_else(|| which::which("chromium").unwrap(), Into::into);
    let args =
        json!([npm("@playwright/mcp/cli.js"), "--headless", "--isolated", "--no-sandbox", "--executable-path", chrome]);
    the_job_downloads_the_right_file(json!({"playwright_mcp": {"command": "node", "args": args}}), "browser_type")
        .await;
}

#[tokio::test]
async fn the_studio_job_works_through_our_weles_dialect() {
    let weles =
        json!({"command": env!("CARGO_BIN_EXE_webrain"), "args": ["mcp", "--dialect", "weles"], "headless": true});
    the_job_downloads_the_right_file(json!({"weles": weles}), "weles_page_fill").await;
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_closes_the_browser_and_credentials_stay_out_of_the_childs_environment() {
    let (site, home) = (studio().await, Home::new().env("STUDIO_PASSWORD", "Marker-71"));
    let script = json!({"log": home.path("log"), "on": {"weles_page_goto": {"silent": true, "noise": "stuck"}}});
    let weles = json!({"command": "node", "args": [project("crates/bridge/tests/server.mjs"), script.to_string()]});
    let config = config(&site, json!({"weles": weles})).replace("vault://shop/main/password", "env://STUDIO_PASSWORD");
    home.write("studio.json", config.replace("vault://shop/main/username", "ann"));

    let mut job = home.command("studio studio.json boat").spawn().unwrap();
    let mut said = tokio::io::AsyncBufReadExt::lines(tokio::io::BufReader::new(job.stderr.take().unwrap()));
    while !said.next_line().await.unwrap().unwrap().ends_with("stuck") {}
    home.program("kill").args(["-INT", &job.id().unwrap().to_string()]).status().await.unwrap();
    assert_eq!(job.wait().await.unwrap().code(), Some(1));
    let log = home.read("log");
    assert_has(log.lines().last().unwrap(), "weles_browser_close");
    crate::support::assert_lacks(&log, "Marker");
    let started: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert!(!home.program("kill").args(["-0", &started["pid"].to_string()]).status().await.unwrap().success());
}

#[tokio::test]
async fn a_refused_config_or_a_server_without_the_tools_fails() {
    let home = Home::new();
    home.write(
        "a.json",
        r#"{"browser": {"weles": {"command": "no-such-program"}}, "credentials": {"password": "Marker"}}"#,
    );
    home.write("b.json", r#"{"browser": {}}"#);
    let bare = json!({"command": "node", "args": [project("crates/bridge/tests/server.mjs")]});
    home.write("c.json", json!({"browser": {"weles": bare}}).to_string());
    assert_has(&home.run("bridge check c.json").await.fails(1), "lacks tools that browser.weles calls");
    assert_has(&home.run("bridge check a.json").await.fails(1), "a password written into the file is refused");
    assert_has(&home.run("studio b.json boat").await.fails(1), "the browser section is empty: declare browser.weles");
}
