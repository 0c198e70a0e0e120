//! Crawls and batches that need a browser.

use axum::http::{HeaderMap, StatusCode};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;
use crate::support::{Home, Server, assert_has};

fn column(reply: &Value, name: &str) -> Value {
    reply["results"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[tokio::test]
async fn only_shells_are_rendered_and_their_links_are_followed() {
    let shell =
        "<div id=root></div><script>fetch('/api').then(r => r.text()).then(html => root.innerHTML = html)</script>";
    let site = Site::pages([
        ("/", "<p>Plain text, and <a href=/shell>an app</a>."),
        ("/shell", shell),
        ("/api", "<p>Filled by script, with <a href=/behind>a link</a>."),
        ("/behind", "<p>Found through the browser."),
    ])
    .await;
    let server = Server::start().await;
    let reply = server.json(&format!("spider {}", site.url("/"))).await;
    assert_eq!((column(&reply, "rendered"), &reply["failed"]), (json!([false, true, false]), &json!(0)));
    assert_has(reply["results"][1]["content"].as_str().unwrap(), "Filled by script");
    let never = server.json(&format!("spider {} --render never", site.url("/"))).await;
    assert_has(never["results"][1]["error"].as_str().unwrap(), "needs a browser");
}

#[tokio::test]
async fn each_route_of_an_application_is_a_page() {
    let app = "<div id=root></div><script>(onhashchange = () => {
        const name = location.hash.slice(2).split('?')[0] || 'home';
        root.innerHTML = `<main><h1>About ${name}</h1><p>Read of <a href=#/tides>tides</a>, <a href=#/knots>knots</a>,
            <a href='#/knots?id=top'>their start</a> and <a href=#/>the rest</a>.</main>` })()</script>";
    let (site, server) = (Site::pages([("/", app)]).await, Server::start().await);
    let reply = server.json(&format!("spider {} --output pages/ --concurrency 1", site.url("/"))).await;
    assert_eq!((&reply["pages"], &reply["skipped"]["duplicate"]["count"]), (&json!(3), &json!(1)), "{reply}");
    assert_has(&server.home.read("pages/tides.md"), "# About tides");
    assert_has(&server.home.read("pages/index.md"), "[knots](knots.md), [their start](knots.md)");
}

#[tokio::test]
async fn a_batch_fetches_and_extracts_past_bad_and_busy_addresses() {
    let list =
        |name: &str| Html((1..=3).map(|n| format!("<div class=item><h2>{name} {n}</h2></div>")).collect::<String>());
    let turned_away = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    let busy = async move || match turned_away.fetch_xor(true, std::sync::atomic::Ordering::SeqCst) {
        false => Err((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")])),
        true => Ok(list("Chain")),
    };
    let site = Site::serve(Router::new().route("/a", get(list("Rope"))).route("/busy", get(busy))).await;
    let (server, urls) =
        (Server::start().await, [site.url("/a"), "no address".into(), site.url("/gone"), site.url("/busy")]);

    let fetched = server.call("batch", json!({"op": "fetch", "urls": urls})).await.json();
    assert_eq!((column(&fetched, "url"), column(&fetched, "status")), (json!(urls), json!([200, null, 404, 200])));
    assert_has(fetched["results"][3]["content"].as_str().unwrap(), "Chain 2");
    assert_has(fetched["results"][2]["error"].as_str().unwrap(), "404");

    let fields = json!([{"name": "name", "selector": "h2"}]);
    let call = json!({"op": "extract", "urls": urls, "base_selector": ".item", "fields": fields, "output": "all.csv"});
    assert_eq!(server.call("batch", call).await.json()["failed"], 2);
    let sheet = server.home.read("all.csv");
    assert!(
        sheet.starts_with(&format!("source_url,name,error\n{},Rope 1,\n", urls[0])) && sheet.ends_with("Chain 3,\n"),
        "{sheet}"
    );

    assert_has(&sheet, "answered HTTP 404; check the address\n");

    let shown = server.json(&format!("batch interact {} --steps snapshot", urls[3])).await;
    assert_eq!((column(&shown, "status"), site.hits("/busy")), (json!([200]), 6));

    assert_has(&server.fails(&format!("batch interact {}", urls[0])).await, "needs steps");
    assert_has(&server.fails(&format!("batch fetch {} --base-selector li", urls[0])).await, "base_selector");
    assert_has(&server.fails(&format!("batch fetch {}", urls[2])).await, r#""failed":1"#);
}

#[tokio::test]
async fn a_batch_works_in_tabs_of_its_own_with_the_sessions_cookies_or_in_other_browsers() {
    let page = async |Path(name): Path<String>, headers: HeaderMap| {
        let who = if headers.contains_key("cookie") { "member" } else { "guest" };
        let button = "<button onclick=\"this.after('Opened ' + document.title)\">Open</button>";
        Html(format!("<title>{name} {who}</title><p>Page {name}</p>{button}"))
    };
    let sign_in = ([("set-cookie", "id=1; Path=/")], Html("<p>Signed in"));
    let site = Site::serve(Router::new().route("/p/{name}", get(page)).route("/in", get(sign_in))).await;
    let (server, urls) = (Server::start().await, ["/p/a", "/gone", "/p/b"].map(|path| site.url(path)));
    server.ok(&format!("navigate {}", site.url("/in"))).await;

    let call = json!({"op": "interact", "urls": urls, "steps": ["click Open"], "concurrency": 2});
    let clicked = server.call("batch", call).await.json();
    assert_has(&clicked["results"][0]["steps"].to_string(), "Opened a member");
    assert_has(&clicked["results"][2]["steps"].to_string(), "Opened b member");
    assert_eq!(column(&clicked, "error"), json!([null, "HTTP 404 Not Found", null]));
    assert_has(&server.ok("snapshot").await, "Signed in");
    assert_eq!(server.json("list_sessions").await["sessions"].as_array().unwrap().len(), 1);

    let elsewhere = Home::new();
    let mut served = elsewhere.command("chrome --port 0").spawn().unwrap();
    let line = BufReader::new(served.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let browsers = [line.strip_prefix("CDP_URL=").unwrap().to_owned(), site.url("")];
    let call = json!({"op": "screenshot", "urls": urls, "cdp_urls": browsers, "dir": "shots", "concurrency": 2});
    let shot = server.call("batch", call).await.json();
    assert_eq!((&shot["results"][2]["title"], shot["warnings"].as_array().unwrap().len()), (&json!("b guest"), 1));
    assert!(std::fs::read(shot["results"][2]["file"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(server.home.path("shots").read_dir().unwrap().count(), 2);
}
