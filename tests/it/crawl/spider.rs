use serde_json::json;

use super::*;
use crate::support::{Home, Server, assert_has};

#[tokio::test]
async fn a_crawl_over_the_budget_is_paged_through_its_job_and_can_be_saved() {
    let ((site, _gate), server) = (gated_site(30, 30).await, Server::start().await);
    let mut reply = server.json(&format!("spider {} --max-chars 1500", site.url("/p/0"))).await;
    assert_eq!((&reply["stopped"], &reply["pages"]), (&json!("complete"), &json!(30)));
    let first = reply["results"][0].as_object().unwrap();
    let names = "url status depth title content rendered challenge error hash fetched_at change";
    assert!(first.keys().eq(names.split(' ')));
    let (id, mut lines) = (reply["more"]["id"].as_str().unwrap().to_owned(), Vec::new());
    loop {
        assert!(reply.to_string().len() <= 1500);
        lines.extend(reply["results"].as_array().unwrap().clone());
        let Some(offset) = reply["more"]["offset"].as_u64() else { break };
        reply = server.json(&format!("job results {id} --offset {offset} --max-chars 1500")).await;
    }
    assert_each_page_once(&lines, 30);
    server.ok(&format!("job results {id} --output all.jsonl")).await;
    assert_eq!(json_lines(&server.home.read("all.jsonl")), lines);
}

#[tokio::test]
async fn the_command_prints_lines_or_writes_the_format_asked_for() {
    let (home, pdf) =
        (Home::new(), webrain_testkit::pdf::document(&[webrain_testkit::pdf::text(72, 100, "Tide tables")]));
    let page = Html("<title>=1+1</title><p>Read the <a href=/tides>tables</a>.");
    let site = Site::serve(Router::new().route("/", get(page)).route("/tides", get(async move || pdf))).await;
    let spider = async |flags: &str| home.run(&format!("spider {} {flags}", site.url("/"))).await;

    let printed = spider("").await;
    assert_has(&printed.stderr, r#""stopped":"complete""#);
    assert_has(json_lines(&printed.ok())[1]["content"].as_str().unwrap(), "Tide tables");
    assert_eq!(spider("--json").await.json()["results"].as_array().unwrap().len(), 2);
    for (file, part) in [("a.csv", ",200,0,'=1+1,"), ("a.md", ">\n\nRead the [tables]"), ("a.json", "}\n]\n")] {
        assert_eq!(spider(&format!("--output {file}")).await.json()["pages"], 2);
        assert_has(&home.read(file), part);
    }
    assert_has(&spider("--output a.csv").await.fails(1), "already exists");
}

#[tokio::test]
async fn a_crawl_that_reads_nothing_fails_with_its_cause_and_keeps_the_old_file() {
    let (home, site) = (Home::new(), Site::pages([("/robots.txt", "User-agent: *\nDisallow: /private")]).await);
    home.write("old.jsonl", "kept");
    let forbidden = home.run(&format!("spider {} --output old.jsonl --overwrite", site.url("/private"))).await;
    assert_has(&forbidden.fails(1), "skipped for robots_txt");
    assert_eq!(home.read("old.jsonl"), "kept");
    let server = home.mcp("").await;
    for (flags, cause) in [
        ("", "no page could be read: HTTP 404"),
        ("--concurrency 9999", "give 1 to 256"),
        ("--deny '(a'", "deny has a pattern"),
        ("--strategy bestfirst", "needs keywords"),
        ("--store sqlite.db", "not a PostgreSQL address"),
        ("--crawldir ../outside", "outside"),
    ] {
        assert_has(&server.fails(&format!("spider {} {flags}", site.url("/gone"))).await, cause);
    }
}
