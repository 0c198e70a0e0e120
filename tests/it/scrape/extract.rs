use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::get;
use serde_json::json;

use super::{table, without_browser};
use crate::support::{Home, Site, assert_has};

fn cards(class: &str, items: std::ops::Range<usize>) -> String {
    items
        .map(|n| {
            format!("<div class={class}><h2><a href=/p/{n}>Rope {n}</a></h2><span class=price>${n}.50</span></div>")
        })
        .collect()
}

#[tokio::test]
async fn table_follows_a_numbered_pager_into_a_file_and_says_why_it_stopped() {
    let page = |at: usize| {
        let number = |n| if n == at { format!("<span>{n}</span> ") } else { format!("<a href=/{n}>{n}</a> ") };
        (format!("/{at}"), format!("{}{}", table(at * 3..at * 3 + 3), (1..=3).map(number).collect::<String>()))
    };
    let broken = ("/broken".to_owned(), format!("{}<a href=/missing>Next</a>", table(0..2)));
    let circle = ("/circle".to_owned(), format!("{}<a href=/circle?again>Next</a>", table(0..2)));
    let site = Site::pages([page(1), page(2), page(3), broken, circle]).await;
    let server = without_browser().await;
    let receipt = server.json(&format!("table {} --pages 9 --output parts.csv", site.url("/1"))).await;
    assert_eq!(json!([receipt["rows"], receipt["pages"], receipt["stopped"]]), json!([9, 3, "this is the last page"]));
    assert_eq!(server.home.read("parts.csv").lines().take(2).collect::<Vec<_>>(), ["Part,Price", "Rope 3,-3.50"]);
    for (path, pages, rows, why) in
        [("/1", 1, 3, "next page"), ("/1", 2, 6, "limit"), ("/broken", 5, 2, "HTTP 404"), ("/circle", 5, 2, "repeats")]
    {
        let answer = server.step(&format!("table {} --pages {pages}", site.url(path))).await;
        assert_eq!(answer.is_error(), path == "/broken");
        let answer: serde_json::Value = answer.text().parse().unwrap();
        assert_eq!(answer["tables"][0].as_array().unwrap().len(), rows);
        assert_has(answer["stopped"].as_str().unwrap(), why);
    }
    assert_has(&server.fails(&format!("table {} --target Cargo", site.url("/1"))).await, "no table for \"Cargo\"");
}

#[tokio::test]
async fn a_pager_waits_for_a_busy_host_and_keeps_the_credentials_of_its_address() {
    let put_off = std::sync::Arc::new(std::sync::Mutex::new(std::collections::HashSet::new()));
    let page = async move |Path(at): Path<usize>, headers: HeaderMap| {
        if headers.get("authorization").is_none_or(|given| given != "Basic YW5uOnJvcGU=") {
            return Err((StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=\"parts\"")]));
        } else if put_off.lock().unwrap().insert(at) {
            return Err((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]));
        }
        let next = if at < 3 { format!("<a href=/{}>Next</a>", at + 1) } else { String::new() };
        Ok(Html(table(at * 2..at * 2 + 2) + &next))
    };
    let (site, server) = (Site::serve(Router::new().route("/{at}", get(page))).await, without_browser().await);
    assert_has(&server.fails(&format!("table {}", site.url("/1"))).await, "HTTP Basic credentials");
    let answer = server.json(&format!("table {} --pages 9", site.url("/1").replace("//", "//ann:rope@"))).await;
    assert_eq!(json!([answer["pages"], answer["stopped"]]), json!([3, "this is the last page"]));
    assert_eq!(["/1", "/2", "/3"].map(|path| site.hits(path)), [3, 2, 2]);
}

#[tokio::test]
async fn a_cancelled_pager_keeps_its_rows() {
    let site = Site::page(table(0..2) + "<a href=/never>Next</a>").await;
    let server = Home::new().mcp("--job-after-ms 1").await;
    let job = server.json(&format!("table {} --pages 9", site.url("/"))).await;
    site.asked("/never").await;
    let id = job["id"].as_str().unwrap();
    assert_eq!(server.json(&format!("job cancel {id}")).await["state"], "cancelled");
    let results = server.fails(&format!("job results {id}")).await;
    assert_has(&results, "Rope 1");
    assert_has(&results, "cancelled before page 2");
}

#[tokio::test]
async fn extract_json_needs_no_schema_and_explains_one_that_does_not_fit() {
    let site =
        Site::pages([("/", format!("{}<a href=/2>Next</a>", cards("tile", 0..4))), ("/2", cards("tile", 4..6))]).await;
    let (server, url) = (without_browser().await, site.url("/"));
    let all = server.json(&format!("extract-json {url} --pages 5")).await;
    assert_eq!(
        (&all["count"], &all["data"][5]),
        (&json!(6), &json!({"title": "Rope 5", "url": site.url("/p/5"), "price": "$5.50"}))
    );

    let best = &server.json(&format!("autoschema {url}")).await["candidates"][0];
    let proposed = server
        .call("extract_json", json!({"url": url, "base_selector": best["base_selector"], "fields": best["fields"]}))
        .await
        .json();
    assert_eq!((&proposed["count"], &proposed["data"][0]), (&best["count"], &best["sample"]));

    let fields = json!([{"name": "name", "selector": "h2"}, {"name": "cost", "selector": ".cost"}]);
    let half =
        server.call("extract_json", json!({"url": url, "base_selector": ".tile", "fields": fields})).await.json();
    assert_eq!(half["matches"], json!({"name": 4, "cost": 0}));
    assert_has(&half["notes"].to_string(), "cost");
    let mut old = json!({"url": url, "base_selector": ".product", "fields": fields});
    assert_has(&server.call("extract_json", old.clone()).await.fails(), "the main list is \"div.tile\" (4 items)");
    old["adaptive"] = true.into();
    let adapted = server.call("extract_json", old).await.json();
    assert_eq!(
        (&adapted["adapted"]["base_selector"], &adapted["data"][1]),
        (&json!("div.tile"), &json!({"name": "Rope 1", "cost": "$1.50"}))
    );
}

#[tokio::test]
async fn the_small_tools_read_a_local_file() {
    let server = without_browser().await;
    let html = r#"<script type=application/ld+json>{"name": "Rope"}</script><base href=https://port.test/>
        <p>ann@port.test, order A-17</p><img src=a.png alt=Rope><video src=a.mp4></video>"#;
    server.home.write("a.html", html);
    let found = server.json(r"extract-regex a.html --patterns email --patterns 'order=A-(\d+)' --patterns uuid").await;
    assert_eq!(found["counts"], json!({"email": 1, "order": 1, "uuid": 0}));
    assert_eq!(found["matches"][1]["value"], "17");
    assert_has(&server.fails(r"extract-regex a.html --patterns '(a)\1'").await, "backreferences");
    assert_eq!(server.json("get-jsonld a.html").await["jsonld"], json!([{"name": "Rope"}]));
    assert_eq!(server.json("get-images a.html").await["images"][0]["src"], "https://port.test/a.png");
    assert_eq!(
        server.json("media a.html").await["media"],
        json!([{"url": "https://port.test/a.mp4", "kind": "video"}])
    );
    let ranked =
        server.call("bm25", json!({"query": "港口", "items": ["rope", "新的港口", "港"], "top_k": 1})).await.json();
    assert_eq!(
        json!([ranked["results"].as_array().unwrap().len(), ranked["results"][0]["text"]]),
        json!([1, "新的港口"])
    );
}

#[tokio::test]
async fn deep_nesting_is_read_on_a_worker_and_an_oversized_file_is_refused() {
    let server = without_browser().await;
    server.home.write("deep.html", format!("{}{}{}", "<div>".repeat(50_000), table(0..2), cards("tile", 0..3)));
    for tool in ["fetch", "table", "extract-json"] {
        assert_has(&server.ok(&format!("{tool} deep.html")).await, "Rope 1");
    }
    std::fs::File::create(server.home.path("huge.html")).unwrap().set_len((128 << 20) + 1).unwrap();
    assert_has(&server.fails("fetch huge.html").await, "128 MB");
}
