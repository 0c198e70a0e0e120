use std::path::Path;

use serde_json::{Value, json};
use webrain_bridge::{Error, Layer, Session};

use crate::Server;

async fn tour(server: &Server, layer: &Layer) -> Result<(), Error> {
    let session = Session::open(layer, server.options()).await?;
    let page = session.page().await?;
    page.goto("https://studio.example/").await?;
    page.click("#a").await?;
    page.fill("#b", "v").await?;
    page.screenshot(Path::new("s.png")).await?;
    assert_eq!(page.evaluate("[1]").await?, json!([1]));
    assert_eq!(page.evaluate("undefined").await?, Value::Null);
    assert_eq!(page.text().await?, "not JSON");
    session.close().await
}

async fn failure(layer: &str, rules: Value) -> (Server, String) {
    let server = Server::on(rules);
    let message = tour(&server, &server.layer(layer)).await.unwrap_err().to_string();
    (server, message)
}

#[tokio::test]
async fn each_operation_is_one_weles_call() {
    let server = Server::on(json!({}));
    let weles = json!({"command": "node", "args": server.args, "headless": false, "engine": "chromium", "os": "macos"});
    tour(&server, &Layer::from_config(&json!({"browser": {"weles": weles}})).unwrap()).await.unwrap();
    assert_eq!(
        server.calls(),
        [
            r#"weles_browser_start {"headless":false,"browser":"chromium","os":"macos"}"#,
            r#"weles_page_new {"browserId":"browser-1"}"#,
            r#"weles_page_goto {"url":"https://studio.example/","pageId":"page-1"}"#,
            r##"weles_page_click {"selector":"#a","pageId":"page-1"}"##,
            r##"weles_page_fill {"selector":"#b","value":"v","pageId":"page-1"}"##,
            r#"weles_page_screenshot {"path":"s.png","pageId":"page-1"}"#,
            r#"weles_page_evaluate {"expression":"[1]","pageId":"page-1"}"#,
            r#"weles_page_evaluate {"expression":"undefined","pageId":"page-1"}"#,
            r#"weles_page_text {"pageId":"page-1"}"#,
            r#"weles_browser_close {"browserId":"browser-1"}"#,
        ]
    );
    server.assert_ended();
}

#[tokio::test]
async fn each_operation_is_one_playwright_call() {
    let server = Server::on(json!({}));
    tour(&server, &server.layer("playwright_mcp")).await.unwrap();
    assert_eq!(
        server.calls(),
        [
            r#"browser_navigate {"url":"https://studio.example/"}"#,
            r##"browser_click {"element":"#a","target":"#a"}"##,
            r##"browser_type {"element":"#b","target":"#b","text":"v"}"##,
            r#"browser_take_screenshot {"filename":"s.png"}"#,
            r#"browser_evaluate {"function":"() => ([1])"}"#,
            r#"browser_evaluate {"function":"() => (undefined)"}"#,
            r#"browser_evaluate {"function":"() => (document.body.innerText)"}"#,
            "browser_close {}",
        ]
    );
    server.assert_ended();
}

#[tokio::test]
async fn a_start_in_the_wrong_shape_is_named_and_ends_the_process() {
    for (rule, expected) in [
        (json!({"result": {"content": []}}), r#"weles MCP reply is not one text item: {"content":[]}"#),
        (json!({"text": "ok"}), "weles MCP reply is not JSON (expected value at line 1 column 1): ok"),
        (json!({"text": "{ \"id\": 1 }"}), r#"weles MCP reply carries no browserId: {"id":1}"#),
    ] {
        let (server, message) = failure("weles", json!({"weles_browser_start": rule})).await;
        assert_eq!(message, expected);
        server.assert_ended();
    }
}

#[tokio::test]
async fn a_failure_closes_the_browser() {
    let (server, message) = failure("weles", json!({"weles_page_new": {"text": "{}"}})).await;
    assert_eq!(message, "weles MCP reply carries no pageId: {}");
    server.assert_closed();
}

#[tokio::test]
async fn a_playwright_value_in_the_wrong_shape_is_named() {
    let (_, message) = failure("playwright_mcp", json!({"browser_evaluate": {"text": "### Page\n1"}})).await;
    assert_eq!(message, "playwright MCP browser_evaluate reply has no Result section: ### Page\n1");
    let (_, message) =
        failure("playwright_mcp", json!({"browser_evaluate": {"text": "### Result\nNaN\n### Page"}})).await;
    assert_eq!(message, "playwright MCP browser_evaluate Result is not JSON (expected value at line 1 column 1): NaN");
}

#[test]
fn a_panic_closes_the_browser() {
    let server = Server::on(json!({}));
    let (layer, options) = (server.layer("weles"), server.options());
    let pipeline = std::thread::spawn(move || {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let _session = Session::open(&layer, options).await.unwrap();
            panic!("the pipeline's own fault");
        })
    });
    assert!(pipeline.join().is_err());
    server.assert_closed();
}

#[tokio::test]
async fn half_of_a_surrogate_pair_spoils_no_reply() {
    // The stand-in sends this line for the third request, and then nothing.
    let reply = r#"{"jsonrpc":"2.0","id":"3","result":{"content":[{"type":"text","text":"flag \ud83c"}]}}"#;
    let server = Server::on(json!({"browser_navigate": {"noise": reply, "silent": true}}));
    let session = Session::open(&server.layer("playwright_mcp"), server.options()).await.unwrap();
    let page = session.page().await.unwrap();
    assert_eq!(page.evaluate(r"'a\ud83c'").await.unwrap(), "a\u{fffd}");
    page.goto("https://studio.example/").await.unwrap();
}
