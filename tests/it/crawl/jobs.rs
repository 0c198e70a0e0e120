use serde_json::json;

use super::*;
use crate::support::processes::eventually;
use crate::support::{Home, assert_has};

#[tokio::test]
async fn a_long_crawl_answers_with_a_job_that_can_be_followed_paged_and_cancelled() {
    let ((site, gate), server) = (gated_site(40, 4).await, Home::new().mcp("--job-after-ms 500").await);
    let job = server.json(&format!("spider {}", site.url("/p/0"))).await;
    let id = job["id"].as_str().unwrap();
    assert_eq!(job["state"], "running");

    let mut partial = job.clone();
    while partial["progress"]["done"] != 4 {
        partial = server.json(&format!("job results {id} --wait-ms 50")).await;
    }
    assert_different_pages(partial["results"].as_array().unwrap(), 4);
    gate.open(40);
    let status = server.json(&format!("job status {id} --wait-ms 30000")).await;
    assert_eq!((&status["state"], &status["summary"]["pages"]), (&json!("done"), &json!(40)));
    assert_eq!(server.json(&format!("job results {id} --offset 4")).await["results"].as_array().unwrap().len(), 36);

    gate.open(41);
    let stuck = server.json(&format!("spider {} --output part.json", site.other_url("/p/0"))).await;
    while server.json("job status --wait-ms 50").await["progress"]["done"] != 1 {}
    let cancelled = server.json(&format!("job cancel {}", stuck["id"].as_str().unwrap())).await;
    assert_eq!((&cancelled["state"], &cancelled["summary"]["stopped"]), (&json!("cancelled"), &json!("cancelled")));
    assert_each_page_once(&serde_json::from_str::<Vec<Value>>(&server.home.read("part.json")).unwrap(), 1);
    assert_eq!(server.json("job list").await["jobs"].as_array().unwrap().len(), 2);
    assert_has(&server.fails("job status j0").await, "there is no job");
}

#[tokio::test]
async fn any_slow_tool_becomes_a_job_whose_answer_is_paged() {
    let (gate, opened) = watch::channel(false);
    let map = async move || {
        let _ = opened.clone().wait_for(|open| *open).await;
        (0..50).map(|n| format!("http://site.test/{n}\n")).collect::<String>()
    };
    let site = Site::serve(Router::new().route("/map", get(map))).await;
    let server = Home::new().mcp("--job-after-ms 100").await;
    assert_eq!(server.json(&format!("sitemap {}", site.url("/map"))).await["tool"], "sitemap");
    gate.send_replace(true);
    let page = server.json("job results --wait-ms 30000 --offset 48").await;
    assert_eq!(page["urls"], json!(["http://site.test/48", "http://site.test/49"]));
}

#[tokio::test]
async fn a_client_that_asks_is_sent_progress() {
    let ((site, gate), server) = (gated_site(10, 1).await, Home::new().mcp("").await);
    let crawl = server.send(&format!("spider {}", site.url("/p/0"))).await;
    let one_page_done = async || server.progress().iter().any(|notice| notice["progress"].as_f64() == Some(1.0));
    eventually("progress is reported", one_page_done).await;
    gate.open(10);
    assert_eq!(crawl.answer().await.json()["pages"], 10);
}
