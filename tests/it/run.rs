//! `run`, and files of steps.

use serde_json::json;

use crate::support::{Home, Server, Site, assert_has, assert_snapshot};

#[tokio::test]
async fn a_wrong_step_stops_all_before_the_first_runs() {
    let server = Server::start().await;
    let refusal = server.call("run", json!({"steps": ["guide --output a.md", "guide --offset far"]})).await.fails();
    assert_snapshot!(refusal, @r#"
    nothing was run: step 2 (guide --offset far): guide: `offset` must be a number, not "far"
    next: use guide(topic, max_chars, offset, output, overwrite)
    "#);
    assert!(!server.home.path("a.md").exists());
}

#[tokio::test]
async fn a_failed_step_says_how_far_the_run_got() {
    let server = Server::start().await;
    let steps = ["guide --output a.md", "guide --output a.md", "guide --output b.md"];
    let answer = server.call("run", json!({"steps": steps})).await.fails();
    assert_has(&answer, "[1] {\"output\"");
    assert_has(&answer, "step 2 of 3 failed");
    assert!(!server.home.path("b.md").exists());
}

#[tokio::test]
async fn many_answers_share_one_budget_and_the_last_stays_whole() {
    let server = Server::start().await;
    let answer = server.call("run", json!({"steps": ["guide --max 200", "guide run"]})).await.ok();
    assert!(answer.chars().count() < 20_100, "{}", answer.len());
    assert_has(&answer, "left out");
    assert!(answer.ends_with(&server.ok("guide run").await));
}

#[tokio::test]
async fn a_step_repeats_until_the_page_shows_a_text() {
    let site = Site::page("<button onclick='n.textContent++'>More</button><p>Page <b id=n>1</b>").await;
    let server = Home::new().mcp("--engine headless-shell").await;
    let run = async |step: &str| server.call("run", json!({"steps": step})).await;
    server.ok(&format!("navigate {}", site.url("/"))).await;
    assert_has(&run("click More --until 'Page 4'").await.ok(), "[1.3] clicked");
    assert_has(&run("click More --until 'Page 4'").await.ok(), "already shows");
    assert_has(&run("click More --until 'Page 9' --max 2").await.fails(), "after 2 repeats");
    assert_has(&run("click More --max 1001").await.fails(), "from 1 to 1000");
    assert_has(&server.ok("snapshot").await, "Page 6");
}

#[tokio::test]
async fn step_files_work_as_people_save_them() {
    let home = Home::new();
    let clean = home.run_with_input("run -", "guide run\nguide engines\n").await.ok();
    let saved = "\u{feff}# webrain steps 1\r\n\r\n# it's a comment\r\n  webrain Guide 'run' # why\r\nguide engines";
    home.write("utf8.steps", saved);
    home.write("utf16.steps", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(home.run("run utf8.steps").await.ok(), clean);
    assert_eq!(home.run("run utf16.steps").await.ok(), clean);
    assert_eq!(home.run_with_input("run -", saved.replace('\n', "")).await.ok(), clean);
    assert_eq!(home.run("run utf8.steps --json").await.json()["steps"][1]["step"], "2");

    assert_has(&home.run_with_input("run -", "# webrain steps 3\nguide").await.fails(2), "format version 3");
    assert_has(&home.run_with_input("run -", "guide it's\nguide").await.fails(2), "never closed in: guide it's");
    assert_has(&home.run_with_input("run -", "guide\n".repeat(10_001)).await.fails(2), "over 10000 steps");
    assert_has(&home.run_with_input("run -", " ".repeat(5 << 20)).await.fails(2), "over 4 MB");
    assert_has(&home.run("run missing.steps").await.fails(1), "missing.steps");
}
