//! `mock`, emulated networks, and `network`'s archive.

use axum::Router;
use axum::routing::any;
use serde_json::{Value, json};
use webrain_testkit::{Home, Site};

use super::{Page, has_all};
use crate::support::{assert_has, assert_lacks};

const PAGE: &str = "<script>
    const get = (...request) => fetch(...request).then(async it => `${it.status} ${await it.text()}`, () => 'failed');
    const worker = new Worker('/worker.js');
    const inWorker = url => new Promise(done => { worker.onmessage = it => done(it.data); worker.postMessage(url) });
    const underServiceWorker = () => new Promise(done => {
        navigator.serviceWorker.oncontrollerchange = () => done(true);
        navigator.serviceWorker.register('/service-worker.js');
    });</script>";
const FRAME: &str =
    "<body><script>fetch('/api/cart').then(it => it.text()).then(it => document.body.append('Has ' + it))</script>";

async fn shop() -> Page {
    let script = |code: &'static str| any(([("content-type", "text/javascript")], code));
    let worker = "onmessage = it => fetch(it.data).then(it => it.text(), () => 'failed').then(it => postMessage(it))";
    let service_worker = "onactivate = () => clients.claim(); onfetch = it => it.respondWith(fetch(it.request))";
    let router = Router::new()
        .route("/api/{name}", any("real"))
        .route("/session", any(([("set-cookie", "id=t0k"), ("x-csrf-token", "t0k")], r#"{"access_token":"t0k"}"#)))
        .route("/worker.js", script(worker))
        .route("/service-worker.js", script(service_worker));
    Page::serve_all(&[("/", PAGE), ("/frame", FRAME), ("/framed", "<iframe src={other}/frame></iframe>")], router).await
}

#[tokio::test]
async fn a_mock_holds_everywhere_until_it_is_cleared() {
    let page = shop().await;
    page.eval("underServiceWorker()").await;
    page.ok("mock /api/* --status 599").await;
    page.call("mock", json!({"pattern": "/api/cart", "body": {"items": 2}})).await.ok();
    let both = "[await get('/api/cart'), await get('/api/user'), await inWorker('/api/cart')]";
    assert_eq!(page.eval(both).await, json!([r#"200 {"items":2}"#, "599 ", r#"{"items":2}"#]));
    assert_eq!(page.json("network --filter mocked").await["count"], 2);
    assert_eq!(page.json("mock").await["mocks"][1]["hits"], 2);

    page.home.write("cart.txt", "3 ropes");
    page.ok("mock /api/cart --file cart.txt").await;
    page.says(&format!("tab new --url {}", page.site.url("/framed")), &["Has 3 ropes"]).await;
    page.says("nav reload", &["Has 3 ropes"]).await;
    assert_eq!(page.site.hits("/api/cart"), 0);

    page.says("mock /api/cart --clear", &["removed 1 mock"]).await;
    page.says("mock --clear", &["removed 1 mock"]).await;
    page.says("nav reload", &["Has real"]).await;
    page.says("history", &["mock '/api/*' --status 599\n", "mock /api/cart --file cart.txt\n", "mock --clear\n"]).await;
}

#[tokio::test]
async fn a_mock_stands_in_for_another_origin_and_can_fail_or_delay() {
    let page = shop().await;
    let api = page.site.other_url("/api/order?id=1");
    page.ok("mock 'order?id=' --body [] --status 201 --header 'X-Total: 7'").await;
    let put = format!("fetch('{api}', {{method: 'PUT', credentials: 'include', headers: {{'x-app': '1'}}}})");
    let seen = page
        .eval(&format!("{put}.then(it => [it.status, it.headers.get('x-total'), it.headers.get('content-type')])"))
        .await;
    assert_eq!(seen, json!([201, "7", "application/json; charset=utf-8"]));
    assert_eq!(page.site.hits("/api/order?id=1"), 0);

    page.ok("mock /api/broken --abort").await;
    page.ok("mock /api/slow --delay-ms 300").await;
    let timed = "const start = Date.now(); return [await get('/api/broken'), await get('/api/slow'), Date.now() - start >= 300]";
    assert_eq!(page.eval(timed).await, json!(["failed", "200 real", true]));

    page.ok("mock /made-up --body '<h1>Made up</h1><script type=module src=/made.js></script>'").await;
    page.ok("mock /made.js --body 'document.body.append(`It ran`)'").await;
    has_all(page.open("/made-up").await, &["Made up", "It ran"]);
}

#[tokio::test]
async fn a_mock_is_under_the_rules_for_addresses_files_and_scripts() {
    let (site, elsewhere) = (Site::page("Real").await, Home::new());
    let server = Home::new().mcp("--allow-domains 127.0.0.1").await;
    server.ok("mock localhost --body Mocked").await;
    server.ok(&format!("mock /away --status 302 --header 'Location: {}'", site.other_url("/"))).await;
    for url in [site.other_url("/"), site.url("/away")] {
        assert_has(&server.fails(&format!("navigate {url}")).await, "outside --allow-domains");
    }
    let refusals = [
        (json!({"file": elsewhere.write("a.txt", "private")}), "outside the allowed folders"),
        (json!({"header": "X-A: 1\r\nSet-Cookie: a=1"}), "on one line"),
        (json!({"status": 99}), "200 to 599"),
        (json!({"abort": true, "body": "a"}), "no response"),
        (json!({"clear": true}), "no mock has the pattern"),
        (json!({}), "would do nothing"),
    ];
    for (mut arguments, refusal) in refusals {
        arguments["pattern"] = "/a".into();
        assert_has(&server.call("mock", arguments).await.fails(), refusal);
    }
    let without_scripts = Home::new().mcp("--disable eval").await;
    assert_has(&without_scripts.fails("mock /app.js --body 'run()'").await, "eval is disabled");
}

#[tokio::test]
async fn an_emulated_network_holds_for_workers_too_and_can_be_ended() {
    let page = shop().await;
    let both = "[navigator.onLine, await get('/api/a'), await inWorker('/api/a')]";
    page.eval("inWorker('/api/a')").await;
    page.ok("emulate --offline").await;
    assert_eq!(page.eval(both).await, json!([false, "failed", "failed"]));
    page.refuses("nav reload", &["offline"]).await;
    page.says("emulate --device laptop --offline false", &["the network is online"]).await;
    page.ok("nav reload").await;

    page.eval("underServiceWorker()").await;
    page.ok("emulate --network offline").await;
    assert_eq!(page.eval(both).await, json!([false, "failed", "failed"]));
    page.ok("emulate --network fast-4g").await;
    assert_eq!(page.eval("const start = Date.now(); await get('/api/a'); return Date.now() - start > 150").await, true);
    page.refuses("emulate --network 6g", &["slow-3g"]).await;
    page.says("history", &["emulate --device laptop --offline=false"]).await;
}

#[tokio::test]
async fn an_archive_has_each_request_and_no_secret() {
    let page = shop().await;
    page.ok("mock /api/stock --body 17").await;
    let sent =
        "{method: 'POST', headers: {authorization: 't0k'}, body: JSON.stringify({user: 'ann', password: 't0k'})}";
    page.eval("document.cookie = 'visit=t0k-of-this-visit'").await;
    page.eval(&format!(
        "await get('/session?api_key=t0k&page=2&v=t0k-of-this-visit', {sent}); await get('/api/stock')"
    ))
    .await;
    page.ok("network --filter fetch --output shop.har").await;
    let file = page.home.read("shop.har");
    assert_lacks(&file, "t0k");
    let log = serde_json::from_str::<Value>(&file).unwrap()["log"].take();
    let [session, stock] = log["entries"].as_array().unwrap().as_slice() else { panic!("{log}") };
    assert_eq!(log["version"], "1.2");
    assert_eq!(session["request"]["queryString"][1], json!({"name": "page", "value": "2"}));
    assert_eq!(session["request"]["postData"]["text"], r#"{"user":"ann","password":"[secret]"}"#);
    assert_eq!((&stock["response"]["content"]["text"], &stock["_mocked"]), (&json!("17"), &json!(true)));
    assert!(stock["startedDateTime"].as_str().unwrap().ends_with('Z'));
}
