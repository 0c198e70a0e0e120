use std::time::Duration;

use serde_json::json;
use webrain_bridge::{Client, Options};

use crate::Server;

async fn failure(client: &Client, tool: &str) -> String {
    client.call_tool(tool, json!({}), Duration::ZERO).await.unwrap_err().to_string()
}

#[tokio::test]
async fn a_missing_program_fails_to_start() {
    let error = Client::start("webrain-no-such-program", &[], Options::default()).await.err().unwrap().to_string();
    assert!(error.starts_with("MCP server webrain-no-such-program process failed to start: "), "{error}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_childs_whole_environment_is_path_and_home() {
    let server = Server::on(json!({}));
    server.client().await;
    let ours = |name| std::env::var(name).unwrap();
    assert!(std::env::vars().count() > 2);
    assert_eq!(server.records()[0]["env"], json!({"HOME": ours("HOME"), "PATH": ours("PATH")}));
}

#[tokio::test]
async fn an_exit_fails_every_pending_request_and_later_ones() {
    let server = Server::on(json!({"slow": {"silent": true}, "fatal": {"exit": 3}}));
    let client = server.client().await;
    let (first, second) = tokio::join!(failure(&client, "slow"), failure(&client, "fatal"));
    for message in [first, second, failure(&client, "later").await] {
        assert_eq!(message, "MCP server node process exited (code 3, signal null)");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_killed_server_names_its_signal() {
    let server = Server::on(json!({"fatal": {"signal": "SIGKILL", "silent": true}}));
    assert_eq!(
        failure(&server.client().await, "fatal").await,
        "MCP server node process exited (code null, signal SIGKILL)"
    );
}

#[tokio::test]
async fn errors_and_failed_tools_are_told_apart() {
    let server = Server::on(json!({
        "error": {"error": {"code": -32000, "message": "unknown pageId: x"}},
        "failed": {"result": {"isError": true, "content": [{"type": "text", "text": "no"}]}},
        "flood": {"flood": 65 << 20},
        "tools/list": {"result": {"tools": 1}},
    }));
    let client = server.client().await;
    assert_eq!(failure(&client, "error").await, "MCP server node answered error -32000: unknown pageId: x");
    assert_eq!(
        failure(&client, "failed").await,
        r#"MCP server node tool failed failed: [{"type":"text","text":"no"}]"#
    );
    assert_eq!(failure(&client, "flood").await, "MCP server node wrote a line longer than 64 MB");
    assert!(client.list_tools().await.unwrap_err().to_string().ends_with(r#"no list of tools: {"tools":1}"#));
}

#[tokio::test]
async fn silence_ends_at_the_usual_deadline_or_the_steps_longer_one() {
    let server = Server::on(json!({"slow": {"silent": true}}));
    let mut client = server.client().await;
    assert_eq!(Options::default().deadline, Duration::from_secs(120));
    client.set_deadline(Duration::from_millis(100));
    assert_eq!(failure(&client, "slow").await, "MCP server node did not answer tools/call within 0.1 s");
    let longer = client.call_tool("slow", json!({}), Duration::from_secs(1)).await.unwrap_err();
    assert_eq!(longer.to_string(), "MCP server node did not answer tools/call within 1 s");
    drop(client);
    assert_eq!(server.records().last().unwrap()["name"], "notifications/cancelled");
}

#[tokio::test]
async fn noise_is_a_warning_and_the_request_goes_on() {
    let ping = json!({"id": 7, "method": "ping"});
    let server = Server::on(json!({"initialize": {"noise": "ready \u{1b}[2J\n{\"level\":1}", "say": ping}}));
    let tools = server.client().await.list_tools().await.unwrap();
    assert_eq!(tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(
        *server.logged.lock().unwrap(),
        [
            "MCP server node wrote a line that is not JSON-RPC: ready \u{fffd}[2J",
            r#"MCP server node wrote a line that is not JSON-RPC: {"level":1}"#
        ]
    );
    assert!(server.records().iter().any(|record| record["answer"]["result"] == json!({})));
}

#[tokio::test]
async fn a_server_that_will_not_exit_is_ended() {
    let server = Server::scripted(json!({"stubborn": true}));
    drop(server.client().await);
    server.assert_ended();
}

#[tokio::test]
async fn a_list_of_tools_that_never_ends_is_refused() {
    let server = Server::on(json!({"tools/list": {"result": {"tools": [], "nextCursor": "more"}}}));
    let error = server.client().await.list_tools().await.unwrap_err().to_string();
    assert_eq!(error, "MCP server node has more than 100 pages of tools");
}
