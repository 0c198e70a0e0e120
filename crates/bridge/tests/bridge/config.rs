use serde_json::{Value, json};
use webrain_bridge::{Layer, read_config};

const DECLARE: &str = "declare browser.weles to drive Weles, or browser.playwright_mcp (command, args) to drive the Playwright MCP server without Weles";

fn refusal(browser: Value) -> String {
    Layer::from_config(&json!({"browser": browser})).unwrap_err().to_string()
}

#[test]
fn refusals_are_exact_and_come_in_order() {
    assert_eq!(
        Layer::from_config(&json!({})).unwrap_err().to_string(),
        format!("no browser layer is configured: {DECLARE}")
    );
    assert_eq!(
        refusal(json!({"weles": 1, "playwright_mcp": 1, "chrome": {}})),
        format!("browser.chrome is not a browser layer: {DECLARE}")
    );
    assert_eq!(refusal(json!({})), format!("the browser section is empty: {DECLARE}"));
    assert_eq!(
        refusal(json!({"weles": 1, "playwright_mcp": null})),
        "both browser.weles and browser.playwright_mcp are declared: keep the one this pipeline uses"
    );
    assert_eq!(refusal(json!({"weles": [1, "a"]})), r#"browser.weles must be an object, got [1,"a"]"#);
    assert_eq!(refusal(json!({"playwright_mcp": null})), "browser.playwright_mcp must be an object, got null");
    assert_eq!(
        refusal(json!({"playwright_mcp": {"command": " ", "args": 1}})),
        "browser.playwright_mcp.command must name the program that starts the Playwright MCP server"
    );
    assert_eq!(
        refusal(json!({"playwright_mcp": {"command": "npx", "args": ["a", 1]}})),
        r#"browser.playwright_mcp.args must be a list of strings, got ["a",1]"#
    );
    assert_eq!(
        refusal(json!({"playwright_mcp": {"command": "npx"}})),
        "browser.playwright_mcp.args must be a list of strings, got null"
    );
    assert!(refusal(json!({"weles": {"env": {}}})).starts_with("browser.weles.env is not a setting"));
}

#[test]
fn weles_needs_no_settings() {
    assert_eq!(Layer::from_config(&json!({"browser": {"weles": {}}})).unwrap().command(), ("weles-mcp", &[][..]));
}

#[test]
fn a_file_is_read_as_editors_save_it_or_refused_with_the_cause() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        read_config(file.path()).map_err(|error| error.to_string())
    };
    let text = "\u{feff}{\r\n\"a\": \"ø\"}\r\n";
    assert_eq!(read(text.as_bytes()), Ok(json!({"a": "ø"})));
    assert_eq!(read(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), Ok(json!({"a": "ø"})));
    assert!(read(b"{\n,").unwrap_err().contains("line 2"));
    assert!(read(br#"{"version": 2}"#).unwrap_err().contains("version 2"));
    assert!(read(&vec![b' '; (1 << 20) + 1]).unwrap_err().contains("larger than 1 MB"));
}
