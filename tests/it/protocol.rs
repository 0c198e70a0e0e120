//! MCP on stdio: handshakes, the tool list, arguments as clients send them, and replies.

use serde_json::{Value, json};

use crate::support::processes::eventually;
use crate::support::{Home, RawServer, Server, Site, assert_has};

fn lint(schema: &Value, place: &str) {
    let keys = ["type", "description", "enum", "default", "items", "properties", "required"];
    let members = schema.as_object().unwrap_or_else(|| panic!("{place} is {schema}"));
    assert!(members.keys().all(|key| keys.contains(&key.as_str())), "{place}: {schema}");
    match schema["type"].as_str() {
        Some("object") => {
            let properties = schema["properties"].as_object().unwrap_or_else(|| panic!("{place} has no properties"));
            for (name, schema) in properties {
                lint(schema, &format!("{place}.{name}"));
            }
            for name in schema["required"].as_array().into_iter().flatten() {
                assert!(properties.contains_key(name.as_str().unwrap()), "{place} requires the unlisted {name}");
            }
        }
        Some("array") => lint(&schema["items"], &format!("{place}[]")),
        Some("string" | "integer" | "number" | "boolean") => {}
        _ => panic!("{place} has no plain type: {schema}"),
    }
}

#[tokio::test]
async fn every_schema_is_flat_and_plainly_typed() {
    let tools = Home::new().mcp("--tools all").await.tools().await;
    assert_eq!(tools.len(), webrain::tools::CATALOG.all().count());
    for tool in tools {
        let name = tool["name"].as_str().unwrap();
        // Clients put their own prefix before it, and model services take 64 of these characters.
        assert!(name.len() <= 40 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'), "{name}");
        lint(&tool["inputSchema"], name);
        assert!(!tool["description"].as_str().unwrap().is_empty(), "{name} has no description");
        assert!(
            tool["annotations"]["readOnlyHint"].is_boolean() && tool["annotations"]["destructiveHint"].is_boolean()
        );
    }
}

#[test]
fn every_tool_and_argument_has_one_name() {
    for spec in webrain::tools::CATALOG.all() {
        assert_eq!(webrain::tools::CATALOG.all().filter(|other| other.name == spec.name).count(), 1, "{}", spec.name);
        assert_eq!(spec.stray_names(), [""; 0], "{}", spec.name);
        let params = spec.params();
        for param in &params {
            assert_eq!(
                params.iter().filter(|other| other.name == param.name).count(),
                1,
                "{}.{}",
                spec.name,
                param.name
            );
        }
    }
}

#[tokio::test]
async fn every_revision_with_a_handshake_is_served() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = Home::new().mcp_with_version("", version).await;
        assert_eq!(server.server_info()["protocolVersion"], version);
        assert_has(&server.ok("guide").await, "navigate");
        assert!(server.close().await.success());
    }
    assert_eq!(Home::new().mcp_with_version("", "2099-01-01").await.server_info()["protocolVersion"], "2025-11-25");
}

#[tokio::test]
async fn discovery_may_come_first_with_or_without_a_handshake() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    for handshake in [true, false] {
        let mut server = RawServer::start(&Home::new());
        server.request("no meta", "server/discover", json!({})).await;
        let found = server.request("discover", "server/discover", json!({"_meta": meta})).await;
        let found: Value = serde_json::from_str(&found).unwrap();
        assert_has(&found["result"]["supportedVersions"].to_string(), "2026-07-28");
        let mut call = json!({"name": "webrain_guide"});
        if handshake {
            server.initialize("2025-06-18").await;
        } else {
            call["_meta"] = meta.clone();
        }
        assert_has(&server.request("call", "tools/call", call).await, "navigate");
    }
}

#[tokio::test]
async fn replies_are_content_blocks_with_their_cost() {
    let answer = Server::start().await.step("guide").await;
    assert!(answer.0.get("structuredContent").is_none());
    assert!(answer.0["_meta"]["tokens"].as_u64().unwrap() > 100 && answer.0["_meta"]["ms"].is_u64(), "{answer:?}");
}

#[tokio::test]
async fn numbers_booleans_and_lists_may_arrive_as_strings() {
    let server = Server::start().await;
    assert_has(&server.call("guide", json!({"max_chars": "5", "topic": null})).await.ok(), "offset 5");
    assert!(server.call("guide", json!({"max_chars": "400"})).await.ok().chars().count() <= 400);
    server.home.write("guide.md", "old");
    assert_has(
        &server.call("guide", json!({"output": "guide.md", "overwrite": "false"})).await.fails(),
        "already exists",
    );
    server.call("guide", json!({"output": "guide.md", "overwrite": "true"})).await.ok();
    assert_eq!(server.home.read("guide.md"), server.ok("guide").await);
    assert_has(&server.call("run", json!({"steps": r#"["guide", "guide run"]"#})).await.ok(), "[2] Run any tools");
}

#[tokio::test]
async fn wrong_calls_name_their_cause_and_the_server_keeps_running() {
    let server = Server::start().await;
    assert_has(&server.call("giude", json!({})).await.fails(), "next: use guide");
    assert_has(
        &server.call("guide", json!({"subject": "x"})).await.fails(),
        "no argument \"subject\"\nnext: use guide(topic",
    );
    assert_has(&server.call("guide", json!({"offset": "far"})).await.fails(), "`offset` must be a number");
    assert_has(&server.call("guide", json!({"offset": -1})).await.fails(), "`offset`: invalid value");
    assert_has(&server.call("run", json!({})).await.fails(), "`steps` is missing");
    assert_has(&server.fails("guide --output ../guide.md").await, "outside the allowed folders");
    assert!(server.call("guide", json!({"x".repeat(100_000): 1})).await.fails().chars().count() <= 6_000);
    let missing = Site::page("").await;
    assert!(server.fails(&format!("fetch {}", missing.url(&"/x".repeat(25_000)))).await.chars().count() <= 6_000);
    assert_has(&server.fails("guide --output guide.xlsx").await, "names no format");
}

#[tokio::test]
async fn a_request_is_answered_under_its_id_however_it_is_written() {
    let mut server = RawServer::start(&Home::new());
    server.send(r#"{"jsonrpc": "2.0", "id": 7, "result": {}}"#).await;
    server.initialize("2025-03-26").await;
    let topic = |topic: &str| format!(r#"{{"name": "webrain_guide", "arguments": {{"topic": {topic}}}}}"#);
    for (id, params, words) in [
        ("huge", topic(&format!(r#""\"}}{}""#, "x".repeat(16 << 20))), "at most 16 MB"),
        ("deep", topic(&("[".repeat(200) + &"]".repeat(200))), "less than 128 deep"),
        ("broken", topic("run"), "-32700"),
        ("list", "[1]".into(), "an object for params"),
        ("half", topic(r#""\ud83d""#), "there is no tool"),
        ("null", r#"{"name": "webrain_guide", "arguments": null}"#.into(), "navigate"),
        ("text", json!({"name": "webrain_guide", "arguments": r#"{"topic": "run"}"#}).to_string(), "Run any tools"),
    ] {
        // The TypeScript SDK writes the id last.
        server.send(format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":"{id}"}}"#)).await;
        assert_has(&server.response(id).await, words);
    }
    server.send("this is not JSON").await;
    let ping = |id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
    server.send(json!([ping("first"), ping("second")])).await;
    assert_has(&server.response("first").await, "result");
    assert_has(&server.response("second").await, "result");
    server.send(json!(vec![ping("many"); 101])).await;
    server.receive(|message| message["error"].to_string().contains("1 to 100")).await;
}

#[tokio::test]
async fn the_list_follows_tools_and_disable() {
    let names =
        async |server: &Server| server.tools().await.iter().map(|tool| tool["name"].to_string()).collect::<String>();
    let narrow = Home::new().mcp("--tools guide").await;
    assert_eq!(names(&narrow).await, r#""webrain_guide""#);
    narrow.ok("run guide").await;

    let without = Home::new().mcp("--disable guide").await;
    assert!(!names(&without).await.contains("guide"));
    assert_has(&without.fails("guide").await, "disabled");
    assert_has(&without.fails("run guide").await, "disabled");
    assert_has(&without.home.run("guide --disable guide").await.fails(1), "disabled");
    assert_has(&without.home.run("mcp --disable gide").await.fails(2), "use guide");
}

#[tokio::test]
async fn a_slow_call_blocks_no_other_and_can_be_cancelled() {
    let (server, site) = (Home::new().mcp("--engine headless-shell").await, Site::page("<p>still here").await);
    let steps = ["guide run".to_owned(), format!("navigate {}", site.url("/never")), "guide --output late.md".into()];
    let run = server.send_call("run", json!({"steps": steps})).await;
    site.asked("/never").await;
    server.ok("guide").await;
    let progressed = async || server.progress().iter().any(|notice| notice["message"] == "navigate");
    eventually("progress is reported", progressed).await;
    run.cancel().await;
    assert_has(&server.ok(&format!("navigate {}", site.url("/"))).await, "still here");
    assert!(!server.home.path("late.md").exists());
}
