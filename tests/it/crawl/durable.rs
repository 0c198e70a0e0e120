use std::collections::HashSet;

use webrain_testkit::Postgres;

use super::*;
#[cfg(unix)]
use crate::support::Output;
use crate::support::{Home, assert_has};

const PAGES: usize = 150;

#[tokio::test]
async fn a_killed_crawl_is_finished_by_the_same_command_with_each_page_once() {
    let ((site, gate), home) = (gated_site(PAGES, 0).await, Home::new());
    let line = format!("spider {} --max-pages 999 --crawldir state --output out.jsonl", site.url("/p/0"));
    for reached in [1, 30, 90] {
        // Past the page that is waited for, so that the kill falls among pages on their way.
        gate.open(reached + 10);
        let mut crawl = home.command(&line).spawn().unwrap();
        gate.reached(reached).await;
        crawl.kill().await.unwrap();
    }
    home.write("out.jsonl", home.read("out.jsonl") + "{\"url\":\"half a li");
    gate.open(usize::MAX);
    assert!(home.run(&line).await.json()["resumed"].as_u64().unwrap() >= 70);
    assert_each_page_once(&json_lines(&home.read("out.jsonl")), PAGES);
    // Only the four pages that are open at a kill are asked for again.
    assert!(site.requests().iter().filter(|seen| seen.path.starts_with("/p/")).count() <= PAGES + 3 * 4);

    home.write("other.jsonl", "mine");
    assert_has(&home.run(&line.replace("out.jsonl", "other.jsonl")).await.fails(1), "already exists");
    assert_has(&home.run(&line).await.ok(), "every page is from an earlier run");
}

#[cfg(unix)]
#[tokio::test]
async fn an_interrupt_or_a_full_disk_keeps_whole_lines_and_says_how_to_resume() {
    let ((site, gate), home) = (gated_site(PAGES, 13).await, Home::new());
    let line = |kept: &str| format!("spider {} --max-pages 999 {kept}", site.url("/p/0"));
    let resumable = line("--crawldir state --output out.jsonl");
    let crawl = home.command(&resumable).spawn().unwrap();
    gate.reached(13 + 4).await;
    assert!(
        home.program("sh")
            .args(["-c", &format!("kill -INT {}", crawl.id().unwrap())])
            .status()
            .await
            .unwrap()
            .success()
    );
    let interrupted = Output::from(crawl.wait_with_output().await.unwrap());
    assert_has(&interrupted.stdout, "run the same again");
    assert_has(&interrupted.fails(1), "cancelled");
    assert_different_pages(&json_lines(&home.read("out.jsonl")), 13);

    // A limit on the size of files fails writes as a full disk does.
    gate.open(usize::MAX);
    let with_file_size_limit = async |blocks: u32, line: &str| {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line}");
        Output::from(home.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_webrain")]).output().await.unwrap())
    };
    assert_has(&with_file_size_limit(16, &line("--output small.jsonl")).await.fails(1), "cannot write");
    assert!((1..PAGES).contains(&json_lines(&home.read("small.jsonl")).len()));
    assert_has(&with_file_size_limit(1000, &resumable).await.fails(1), "check that the disk has room");
    home.run(&resumable).await.ok();
    assert_each_page_once(&json_lines(&home.read("out.jsonl")), PAGES);
}

#[tokio::test]
async fn workers_finish_a_crawl_in_postgresql_whose_spider_was_killed() {
    let ((site, gate), home, database) = (gated_site(PAGES, 13).await, Home::new(), Postgres::start());
    let line = format!("spider {} --max-pages 999 --store {} --output out.jsonl", site.url("/p/0"), database.url());
    let mut spider = home.command(&line).spawn().unwrap();
    gate.reached(13 + 4).await;
    spider.kill().await.unwrap();
    // The dead spider's leases would run out in ten seconds.
    database.query("UPDATE webrain_workers SET heard = 0");
    gate.open(usize::MAX);
    let before = site.requests().len();
    let worker = format!("worker --store {} --idle-exit 1", database.url());
    let (one, two) = tokio::join!(home.run(&worker), home.run(&worker));
    assert_eq!(one.json()["pages"].as_u64().unwrap() + two.json()["pages"].as_u64().unwrap(), PAGES as u64 - 13);
    let asked: Vec<_> = site.requests().split_off(before).into_iter().map(|seen| seen.path).collect();
    assert_eq!(asked.iter().collect::<HashSet<_>>().len(), asked.len());
    assert_eq!(home.run(&line).await.json()["resumed"], PAGES);
    assert_each_page_once(&json_lines(&home.read("out.jsonl")), PAGES);
}
