//! `eval`, `screenshot` and the `inspect` group.

use axum::Router;
use axum::routing::post;
use serde_json::json;

use super::Page;
use crate::support::assert_lacks;

#[tokio::test]
async fn eval_takes_any_form_of_script_and_an_exception_is_an_error() {
    let page = Page::serve("<p id=a>One<p>Two").await;
    let cases = [
        ("1 + 1", json!(2)),
        ("{a: undefined, b: [1n, new Set([2])]}", json!({"a": null, "b": ["1", [2]]})),
        ("await Promise.resolve('late')", json!("late")),
        ("async () => document.querySelectorAll('p')", json!(["<p#a>", "<p>"])),
        ("const n = 4; n * 2", json!(8)),
        ("window.runs = (window.runs ?? 0) + 1; return runs", json!(1)),
        ("undefined", json!(null)),
    ];
    for (script, value) in cases {
        assert_eq!(page.eval(script).await, value, "{script}");
    }
    assert_eq!(page.json("eval el.id --target One").await, "a");
    assert_eq!(page.json("eval '(node) => node.textContent' --target #a").await, "One");
    page.refuses("eval nothing.here", &["ReferenceError: nothing is not defined"]).await;
    page.refuses("eval 'Promise.reject(new Error(`no rope`))'", &["Error: no rope"]).await;
    page.refuses("eval '`x`.repeat(4e7)'", &["over 32 MB"]).await;
    page.refuses("eval '1 +'", &["SyntaxError"]).await;
}

#[tokio::test]
async fn a_screenshot_fits_what_clients_accept_and_the_original_goes_to_a_file() {
    let page = Page::serve("<body style='margin:0;height:20000px;background:linear-gradient(red,blue)'><button style='width:90px;height:30px'>Go</button>").await;
    let size =
        |bytes: &[u8]| image::load_from_memory(bytes).map(|picture| (picture.width(), picture.height())).unwrap();
    let plain = page.step("screenshot").await.images();
    assert_ne!(page.step("screenshot --annotate").await.images(), plain);
    assert!(page.step("screenshot").await.images() == plain, "the marks are gone again");
    assert_eq!(size(&page.step("screenshot --target Go").await.images()[0]), (90, 30));

    page.ok("emulate --width 300 --height 400").await;
    let tall = page.step("screenshot --full-page --output tall.png").await;
    let image = &tall.images()[0];
    assert!(size(image).1 <= 1568 && image.len() <= 700_000);
    super::has_all(tall.ok(), &["the image shows the top 3000 px", "tall.png"]);
    assert_eq!(size(&std::fs::read(page.home.path("tall.png")).unwrap()).1, 20_000);
    page.refuses("screenshot --output tall.png", &["overwrite"]).await;
}

#[tokio::test]
async fn the_page_can_be_inspected_and_emulated() {
    let html = r#"<meta name=viewport content="width=device-width"><title>Shop</title><nav aria-label=Main><a href=/>Home</a></nav>
        <h1>Ropes</h1><button>Buy</button><div style="height:3000px"></div>"#;
    let page =
        Page::serve_all(&[("/", html)], Router::new().route("/api", post(([("set-cookie", "id=crumb")], "17 left"))))
            .await;
    page.ok("scroll").await;
    let info = page.json("page-info").await;
    assert!(info["page"]["height"].as_u64() > Some(3000) && info["scroll"]["y"].as_u64() > Some(0), "{info}");
    page.says("a11y", &["navigation \"Main\"\nlink \"Home\"\nheading \"Ropes\" level 1\nbutton \"Buy\""]).await;
    page.says("semantic-tree --role link", &["<page>\nnavigation \"Main\"\n  link \"Home\"\n</page>"]).await;
    page.says("get-html --target h1", &["<page>\n<h1>Ropes</h1>\n</page>"]).await;

    page.eval("console.warn('low', {n: 2}); await (await fetch('/api', {method: 'POST', body: 'sku=1', headers: {authorization: 'crumb'}})).text()").await;
    assert_eq!(page.json("console --filter warn").await["messages"][0]["text"], "low {n: 2}");
    let id = &page.json("network --filter /api").await["requests"][0]["id"];
    assert_lacks(&page.says(&format!("network --id {id}"), &["sku=1", "17 left", "(masked)"]).await, "crumb");

    page.ok("emulate --device iphone --locale de-DE --timezone Asia/Tokyo --color-scheme dark").await;
    page.ok("nav reload").await;
    let seen = "[innerWidth, /iPhone/.test(navigator.userAgent), navigator.language, new Date(0).getHours(), matchMedia('(prefers-color-scheme: dark)').matches]";
    assert_eq!(page.eval(seen).await, json!([393, true, "de-DE", 9, true]));
    page.refuses("emulate --timezone Mars/Base", &["is unknown"]).await;
}

#[tokio::test]
async fn logs_are_kept_in_buffers_of_a_fixed_size() {
    let page = Page::serve("<p>Chatty").await;
    for from in (0..520).step_by(65) {
        let chatter = "console.log(i, 'x'.repeat(9000)); await fetch('/missing?' + i)";
        page.eval(&format!("for (let i = {from}; i < {from} + 65; i++) {{ {chatter} }}")).await;
    }
    for (tool, rows) in [("console", "messages"), ("network", "requests")] {
        page.ok(&format!("{tool} --output {tool}.json")).await;
        let kept: serde_json::Value = serde_json::from_str(&page.home.read(&format!("{tool}.json"))).unwrap();
        assert_eq!(kept[rows].as_array().unwrap().len(), 500);
        assert!(kept[rows][499].to_string().contains("519") && kept[rows][499].to_string().len() < 2200);
        page.says(tool, &["no longer kept"]).await;
    }
}
