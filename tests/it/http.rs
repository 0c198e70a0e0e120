//! MCP over HTTP: authentication, and which browser session each client has.

use serde_json::json;

use crate::support::{Endpoint, Home, Site, assert_has};

#[tokio::test]
async fn a_request_needs_our_host_no_foreign_origin_and_the_token() {
    let home = Home::new();
    let server = home.http("--allow-hosts box.test").await;
    let client = server.connect().await.endpoint;
    assert!(client.url.starts_with("http://127.0.0.1:"));
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let status = async |client: &Endpoint, name: &str, value: &str| {
        client.request("POST").header(name, value).json(&ping).send().await.unwrap().status().as_u16()
    };
    assert_eq!(status(&client, "host", "other.test").await, 403);
    assert_eq!(status(&client, "host", "box.test:8931").await, 200);
    assert_eq!(status(&client, "origin", "http://other.test").await, 403);
    assert_eq!(status(&client, "origin", "http://127.0.0.1:1").await, 403);
    assert_eq!(status(&client, "origin", "null").await, 403);
    assert_eq!(status(&client, "origin", client.url.trim_end_matches("/mcp")).await, 200);
    for token in ["", "wrong", &client.token[1..]] {
        assert_eq!(status(&Endpoint::new(&client.url, token), "x", "").await, 401);
    }
    let refusal = Endpoint::new(&client.url, "wrong").request("POST").json(&ping).send().await.unwrap();
    assert_eq!(refusal.headers()["www-authenticate"], r#"Bearer realm="webrain", error="invalid_token""#);
    assert!(refusal.json::<serde_json::Value>().await.unwrap().get("id").is_none());
    assert_eq!(status(&server.endpoint, "mcp-session-id", "unknown").await, 404);

    assert_eq!(home.http("").await.endpoint.token, client.token, "the token is kept");
    let mut chosen = home.env("WEBRAIN_TOKEN", "a-chosen-token").http("").await;
    assert_eq!(chosen.endpoint.token, "${WEBRAIN_TOKEN}");
    chosen.endpoint.token = "a-chosen-token".into();
    chosen.connect_sessionless().await.ok("guide").await;
}

#[tokio::test]
async fn an_oversized_or_malformed_request_is_refused_and_the_server_keeps_running() {
    let home = Home::new();
    let server = home.http("").await;
    let post = async |body: String| {
        let request = server.endpoint.request("POST").header("content-type", "application/json").body(body);
        let response = request.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    };
    let (status, text) = post(" ".repeat((16 << 20) + 1)).await;
    assert!(status == 413 && text.contains("16 MB"), "{status} {text}");
    for body in ["{\"jsonrpc\":", "[]", "7", &"[".repeat(100_000)] {
        let (status, text) = post(body.into()).await;
        assert!((400..500).contains(&status) && !text.is_empty(), "{status} {text}");
    }
    server.connect_sessionless().await.ok("guide").await;
    let port = server.endpoint.url.trim_end_matches("/mcp").rsplit(':').next().unwrap();
    assert_has(&home.run(&format!("mcp --http {port}")).await.fails(1), "choose another port");
}

#[tokio::test]
async fn a_batch_is_answered_in_one_stream_of_whole_messages() {
    let home = Home::new();
    let server = home.http("").await;
    let client = server.connect().await.endpoint;
    let guide = json!({"name": "webrain_guide", "arguments": null});
    let batch = json!([
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": guide},
        {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"},
        {"jsonrpc": "2.0", "id": 2, "method": "ping"},
    ]);
    let events = client.request("POST").json(&batch).send().await.unwrap().text().await.unwrap();
    let data = events.lines().filter_map(|line| line.strip_prefix("data:"));
    let answers: Vec<serde_json::Value> = data.map(|data| serde_json::from_str(data).unwrap()).collect();
    assert!(answers.len() == 2 && answers.iter().all(|answer| answer["result"].is_object()), "{events}");
}

#[tokio::test]
async fn each_client_has_its_own_session_and_named_ones_outlive_a_reconnect() {
    let (home, shop) = (Home::new(), Site::shop().await);
    let server = home.http("").await;
    let (first, second) = (server.connect().await, server.connect().await);
    let address = shop.url("/");
    let sessionless = server.connect_sessionless().await;
    tokio::try_join!(
        first.check_out(&address, "a"),
        second.check_out(&address, "b"),
        sessionless.check_out(&address, "c")
    )
    .unwrap();
    assert_has(&first.ok("snapshot").await, "buyer=a");
    let also_sessionless = server.connect_sessionless().await;
    assert_has(&also_sessionless.ok("snapshot").await, "buyer=c");

    // New clients evict sessions that were never closed, but none that has a page open.
    let (idle, busy) = (server.connect().await, server.connect().await);
    for number in 0..300 {
        server.connect().await;
        if number == 150 {
            busy.ok("guide").await;
        }
    }
    assert_has(&idle.try_call("guide", json!({})).await.unwrap_err(), "404");
    busy.ok("guide").await;

    first.call("open_session", json!({"session_id": "kept"})).await.ok();
    first.call("navigate", json!({"url": address, "session_id": "kept"})).await.ok();
    let refused = first.endpoint.request("DELETE").header("mcp-protocol-version", "1999-01-01").send().await.unwrap();
    assert!(refused.status().is_client_error());
    assert_has(&first.ok("snapshot").await, "buyer=a");
    assert_eq!(first.endpoint.request("DELETE").send().await.unwrap().status(), 204);
    let again = server.connect().await;
    assert_has(&again.call("snapshot", json!({"session_id": "kept"})).await.ok(), "Full name");
    assert_has(&again.fails("snapshot").await, "no page is open");
    assert_has(&again.ok("list_sessions").await, r#""other_clients":2"#);
}
