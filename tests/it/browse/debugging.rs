//! What `console` and `page_info` tell a developer about their own page.

use axum::Router;
use axum::routing::get;
use serde_json::{Value, json};
use webrain_testkit::{Home, Site};

use super::Page;
use crate::support::assert_has;

/// The first generated line is line 13 of `cart.ts`, and the second has no source.
const MAP: &str = r#"{"version":3,"sources":["../src/cart.ts"],"names":[],"mappings":"AAYA"}"#;

async fn messages(page: &Page) -> Vec<Value> {
    page.json("console").await["messages"].as_array().unwrap().clone()
}

#[tokio::test]
async fn what_a_worker_logs_and_throws_is_in_the_console() {
    let page = Page::serve("<p>Crew").await;
    let start = "new Worker(URL.createObjectURL(new Blob(['console.log(6 * 7); setTimeout(postMessage, 200, 1); throw Error(`adrift`)'])))";
    page.eval(&format!("new Promise((go) => {start}.onmessage = () => go(1))")).await;
    page.says("console", &["42", "Uncaught Error: adrift"]).await;
}

#[tokio::test]
async fn messages_are_written_as_the_console_would() {
    let page = Page::serve("<p>Hello").await;
    let cases = [
        ("'%s has %d of %o: 100%% %cred', 'Ann', 2.7, [1], 'color: red', 'more'", "Ann has 2 of [1]: 100% red more"),
        ("'%s and %s', 'one'", "one and %s"),
        ("'100%% %s'", "100%% %s"),
        ("{cart: {items: [{sku: 7}]}, none: null}", "{cart: {items: [{sku: 7}]}, none: null}"),
        ("{a: 1, b: 2, c: 3, d: 4, e: 5, f: 6}", "{a: 1, b: 2, c: 3, d: 4, e: 5, f: 6}"),
        ("new Map([['a', 1]]), {in: {get x() { throw 1 }}}", "Map(1) {a => 1} {in: {x: (getter)}}"),
        ("new Map([['a', {b: [1]}]]), new Set([{c: 2}])", "Map(1) {a => {b: [1]}} Set(1) {{c: 2}}"),
        ("{cause: new RangeError('far')}", "{cause: RangeError: far}"),
        ("state", "{step: 1, self: (circular)}"),
    ];
    let calls = cases.map(|(arguments, _)| format!("console.log({arguments});")).concat();
    page.eval(&format!("const state = {{step: 1}}; state.self = state; {calls} state.step = 2")).await;
    let texts: Vec<_> = messages(&page).await.iter().map(|message| message["text"].clone()).collect();
    assert_eq!(texts, cases.map(|(_, text)| text));
}

#[tokio::test]
async fn errors_name_their_original_line_also_after_their_page_is_left() {
    let script =
        "function total() { null.amount }\nfunction plain() { console.log('unmapped') }\n//# sourceMappingURL=app.map";
    let html = format!(
        "<script src=/js/app.js></script><script>console.log('at the start')</script>
        <button onclick=total()>Total</button><button onclick=inline()>Inline</button><button onclick=plain()>Plain</button>
        <a href=/next onclick=total()>Next</a><script>onpagehide = () => console.log('left');
        (0, eval)('function inline() {{ null.amount }}\\n//# sourceURL=bundle.js\\n//# source' +
            'MappingURL=data:application/json;base64,' + btoa('{MAP}'))</script>"
    );
    let router = Router::new().route("/js/app.js", get(script)).route("/js/app.map", get(MAP));
    let page = Page::serve_all(&[("/", &html), ("/next", "Next page")], router).await;
    let original = page.site.url("/src/cart.ts:13");
    page.says("click Total", &[r#"(reading 'amount')" at "/src/cart.ts:13""#]).await;
    for button in ["Inline", "Plain"] {
        page.ok(&format!("click {button}")).await;
    }
    let logged = messages(&page).await;
    let sources: Vec<_> = logged[1..].iter().map(|message| message["source"].as_str().unwrap()).collect();
    assert_eq!(sources, [&original, "../src/cart.ts:13", &page.site.url("/js/app.js:2")]);
    assert_has(logged[1]["text"].as_str().unwrap(), &format!("at total ({original}:1)"));

    page.says("click Next", &["Next page", "console error"]).await;
    let kept = messages(&page).await;
    assert_eq!((kept.len(), &kept[0]["source"], &kept[1]["text"]), (2, &json!(original), &json!("left")));
    assert_eq!(kept[0]["previous_page"], true);
    page.ok("nav reload").await;
    assert!(messages(&page).await.is_empty());
}

#[tokio::test]
async fn the_note_about_an_error_has_no_typed_password() {
    let page = Page::serve(
        "<label>Key <input type=password id=k></label><button onclick='console.error(`bad ${k.value}`)'>Go</button>",
    )
    .await;
    page.ok("type Key Rope7tide").await;
    page.says("click Go", &[r#"console error: "bad [secret]""#]).await;
}

#[tokio::test]
async fn a_source_map_is_under_the_address_policy() {
    let maps = Site::page(MAP).await;
    let site = Site::page(format!("<script>null.amount\n//# sourceMappingURL={}</script>", maps.other_url("/"))).await;
    let server = Home::new().mcp("--allow-domains 127.0.0.1").await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    assert_has(&server.ok("console").await, "outside --allow-domains");
    assert!(maps.requests().is_empty());
}

#[tokio::test]
async fn on_a_phone_page_info_names_what_is_too_wide() {
    let html = "<meta name=viewport content='width=device-width,initial-scale=1'><body style='margin:0'>
        <main><div id=offer style='width:600px'><b>Free shipping</b></div></main>
        <div style='overflow:auto'><table width=900><td>Scrolls by itself</table></div>
        <nav style='position:fixed;left:100%'>Closed drawer</nav><pre class=code>{long}</pre>";
    let html = html.replace("{long}", &"x".repeat(70));
    let page = Page::serve_all(&[("/", &html), ("/desktop", "No viewport tag")], Router::new()).await;
    assert_eq!(page.json("page-info").await["overflowing"], Value::Null);
    page.says("emulate --device iphone", &["393 by 852"]).await;
    let info = page.json("page-info").await;
    assert_eq!(info["viewport"], json!({"width": 393, "height": 852}));
    let [offer, code] = info["overflowing"].as_array().unwrap().as_slice() else { panic!("{info}") };
    assert_eq!(*offer, json!({"element": "div#offer", "text": "Free shipping", "by": 207}));
    assert_eq!(code["element"], "pre.code");
    page.open("/desktop").await;
    page.says("page-info", &["393", "980 px wide"]).await;
}
