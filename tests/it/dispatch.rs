//! What the dispatcher makes true of every tool: the order of calls, exit codes, output files, annotations and hints.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use serde_json::json;
use webrain_testkit::processes::{descendants, ended, signal};
use webrain_testkit::{Home, Output, Page, Server, Site, assert_has, assert_snapshot};

const FORM: &str = r#"<label>To <input id=a></label><label>Sum <input id=b></label>
    <button onclick="(window.sent ??= []).push(a.value + b.value)">Send</button>"#;
const FIRST_PAGE: &str =
    "<table><tr><th>Boat<th>Fee<tr><td>Tern<td>4<tr><td>Skua<td>5</table><a rel=next href=/2>Next</a>";

#[tokio::test]
async fn calls_on_one_session_run_in_the_order_sent() {
    let page = Page::serve(FORM).await;
    let mut sent = Vec::new();
    for n in 0..8 {
        for step in [format!("type To {n}"), format!("type Sum {n}"), "click Send".into()] {
            sent.push(page.send(&step).await);
        }
    }
    let read_back = page.send("eval sent.join()").await;
    for call in sent {
        call.answer().await.ok();
    }
    assert_eq!(read_back.answer().await.json(), "00,11,22,33,44,55,66,77");
}

#[tokio::test]
async fn a_session_can_be_opened_used_and_closed_without_waiting() {
    let (server, site) = (Server::start().await, Site::page(FORM).await);
    let navigate = format!("navigate {} --session-id b", site.url("/"));
    let mut sent = Vec::new();
    for step in ["open_session --session-id b", &navigate, "type To Ann --session-id b", "close_session --session-id b"]
    {
        sent.push(server.send(step).await);
    }
    for call in sent {
        call.answer().await.ok();
    }
}

#[tokio::test]
async fn a_stuck_call_holds_up_only_what_must_come_after_it() {
    let page = Page::serve(FORM).await;
    let stuck_read = page.send(&format!("fetch_http {}", page.site.url("/never?read"))).await;
    page.site.asked("/never?read").await;
    page.ok(&format!("fetch_http {}", page.site.url("/"))).await;
    stuck_read.cancel().await;

    let stuck_script = page.send("eval \"fetch('/never?script')\"").await;
    page.site.asked("/never?script").await;
    page.ok("job list").await;
    page.ok("open_session --session-id other").await;
    let cancelled_in_queue = page.send("click Send").await;
    let later = page.send("eval 'window.sent ?? null'").await;
    cancelled_in_queue.cancel().await;
    // Messages are read in order, so the cancellation has arrived by the time that this is answered.
    page.ok("guide").await;
    stuck_script.cancel().await;
    assert_eq!(later.answer().await.json(), json!(null));
}

#[tokio::test]
async fn each_repository_has_its_own_session_and_stops_only_that() {
    let (home, site) = (Home::new(), Site::pages([("/one", "<h1>Shop one</h1>"), ("/two", "<h1>Shop two</h1>")]).await);
    home.write("one/.git/HEAD", "");
    home.write("one/src/main.rs", "");
    home.write("two/.git", "gitdir: elsewhere");
    let run_in = async |folder: &str, line: &str| {
        Output::from(home.command(line).current_dir(home.path(folder)).output().await.unwrap())
    };
    run_in("one", &format!("navigate {}", site.url("/one"))).await.ok();
    run_in("two", &format!("navigate {}", site.url("/two"))).await.ok();
    assert_has(&run_in("one/src", "snapshot").await.ok(), "Shop one");

    assert_has(&run_in("one", "stop").await.ok(), "goes on for other projects");
    assert_has(&run_in("one", "snapshot").await.fails(1), "no page is open");
    assert_has(&run_in("two", "snapshot").await.ok(), "Shop two");
    assert_eq!(run_in("one", "stop --all").await.ok(), "stopped\n");
    assert_has(&run_in("two", "stop").await.ok(), "no background server");
}

async fn site_whose_second_page_fails() -> Site {
    let first = get(async || axum::response::Html(FIRST_PAGE));
    Site::serve(Router::new().route("/", first).route("/2", get(async || StatusCode::GONE))).await
}

#[tokio::test]
async fn a_partial_result_keeps_its_rows_fails_and_replaces_no_file() {
    let (home, site) = (Home::new(), site_whose_second_page_fails().await);
    let export = format!("table {} --pages 5 --output fees.csv --overwrite", site.url("/"));
    assert_has(&home.run(&export).await.fails(1), "page 2 could not be read");
    assert_eq!(home.read("fees.csv"), "Boat,Fee\nTern,4\nSkua,5\n");

    home.write("fees.csv", "yesterday");
    assert_has(&home.run(&export).await.fails(1), "fees.csv was left as it was");
    assert_eq!(home.read("fees.csv"), "yesterday");
    assert_eq!(home.read("fees.partial.csv"), "Boat,Fee\nTern,4\nSkua,5\n");

    let records = home.run(&format!("extract-json {} --base-selector td --pages 5", site.url("/"))).await;
    assert_has(&records.stdout, "Skua");
    assert_eq!(records.code, 1);
}

#[tokio::test]
async fn failed_work_leaves_the_last_good_file_and_whole_work_replaces_it() {
    let (home, site) = (Home::new(), site_whose_second_page_fails().await);
    for (command, file) in [
        ("spider URL --max-pages 1", "out.jsonl"),
        ("spider URL --max-pages 1 --crawldir crawl --fresh", "out.jsonl"),
        ("batch fetch URL", "out.jsonl"),
        ("batch extract URL --base-selector td", "out.csv"),
        ("fetch URL", "out.md"),
    ] {
        let line = |path| format!("{} --output {file} --overwrite", command.replace("URL", &site.url(path)));
        home.write(file, "yesterday");
        assert_has(&home.run(&line("/2")).await.fails(1), "410");
        assert_eq!(home.read(file), "yesterday", "{command}");
        home.run(&line("/")).await.ok();
        assert_has(&home.read(file), "Skua");
        assert!(!home.path(&file.replace("out", "out.partial")).exists(), "{command}");
    }
}

#[tokio::test]
async fn no_tool_that_can_write_a_file_is_marked_read_only() {
    let tools = Home::new().mcp("--tools all").await.tools().await;
    let mut read_only = Vec::new();
    let mut offline = Vec::new();
    for (tool, spec) in tools.iter().zip(webrain::tools::CATALOG.all()) {
        let hint = |name: &str| tool["annotations"][name].as_bool().unwrap();
        let takes = |names: &[&str]| spec.params().iter().any(|param| names.contains(&param.name.as_str()));
        assert!(!takes(&["output", "dir", "crawldir"]) || !hint("readOnlyHint"), "{}", spec.name);
        assert!(!takes(&["overwrite"]) || hint("destructiveHint"), "{}", spec.name);
        assert!(!takes(&["url", "urls"]) || hint("openWorldHint"), "{}", spec.name);
        if hint("readOnlyHint") {
            read_only.push(spec.name);
        }
        if !hint("openWorldHint") {
            offline.push(spec.name);
        }
    }
    assert_snapshot!(read_only.join(" "), @"wait expect page_info vision_retrieve list_sessions");
    assert_snapshot!(offline.join(" "), @"history bm25 profiles close_launch watch setcookies restore_state close_session list_sessions guide");
}

#[tokio::test]
async fn data_from_a_page_says_so_in_a_block_of_its_own() {
    let page = Page::serve(FIRST_PAGE).await;
    for step in ["table", "eval document.title", "console", "run table"] {
        let answer = page.step(step).await;
        assert_eq!(answer.texts()[1..], [webrain::reply::PAGE_DATA_NOTICE], "{step}");
    }
    let table = page.step("table").await;
    assert_eq!(serde_json::from_str::<serde_json::Value>(table.texts()[0]).unwrap()["tables"][0][0]["Boat"], "Tern");
    for step in ["list_sessions", "snapshot", "clean"] {
        assert_eq!(page.step(step).await.texts().len(), 1, "{step}");
    }
}

#[tokio::test]
async fn advice_names_a_call_that_the_client_has() {
    let challenge = async || (StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")], axum::response::Html("<p>Wait"));
    let site = Site::serve(Router::new().route("/", get(challenge))).await;
    let last_line = async |flags: &str, tool: &str| {
        let error = Home::new().mcp(flags).await.fails(&format!("{tool} {} --render never", site.url("/"))).await;
        error.lines().last().unwrap().to_owned()
    };
    let as_step = r#"solve_challenge is not in your list: call run with the step "solve-challenge [URL]""#;
    assert_eq!(last_line("", "fetch").await, as_step);
    assert_eq!(last_line("", "table").await, as_step);
    assert_has(&last_line("--tools read", "fetch").await, "the user can add it");
    assert_has(&last_line("--disable solve_challenge", "fetch").await, "is disabled");
    assert_has(&last_line("--tools all", "fetch").await, "next: use solve_challenge");
}

#[tokio::test]
async fn no_later_step_swallows_what_an_action_changed() {
    let html =
        r#"<button onclick="out.textContent = 'Report ' + (window.n = (window.n ?? 0) + 1)">Build</button><p id=out>"#;
    let page = Page::serve(html).await;
    page.ok("open_session --session-id other").await;
    let url = page.site.url("/");
    let later_steps = [
        format!("download {url}"),
        "tab list".into(),
        "click Build --until Report".into(),
        format!("navigate {url} --session-id other"),
    ];
    for (index, later) in later_steps.iter().enumerate() {
        let answer = page.call("run", json!({"steps": ["click Build", later]})).await.ok();
        assert_has(&answer, &format!("Report {}", index + 1));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn reading_does_not_go_on_in_silence_without_a_killed_browsers_cookies() {
    let page = Page::serve("<p>The account's page</p><script>document.cookie = 'user=ann'</script>").await;
    let fetch = format!("fetch {}", page.site.url("/"));
    let browser = descendants(page.server.pid());
    for pid in &browser {
        signal(*pid, "KILL");
    }
    ended(&browser).await;
    assert_has(&page.fails(&fetch).await, "any cookies that no profile keeps");
    assert_has(&page.ok(&fetch).await, "The account's page");
}
