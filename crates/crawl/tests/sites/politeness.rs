//! What a site may ask of a crawl. Only lower bounds on time are checked, which a busy machine cannot break.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use axum::routing::get;
use webrain_crawl::Stop;

use super::*;

#[tokio::test]
async fn a_host_gets_four_requests_at_once_from_a_crawler_that_names_itself() {
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    // No page answers until four are open.
    let (seen, four) = (Arc::clone(&most), Arc::new(tokio::sync::Barrier::new(4)));
    let held = async move || {
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        four.wait().await;
        open.fetch_sub(1, SeqCst);
        leaf("held")
    };
    let hub = async || page("hub", (0..12).map(|n| format!("/p/{n}")));
    let site = Site::serve(Router::new().route("/", get(hub)).route("/p/{n}", get(held))).await;
    assert_eq!((crawl(&site.url("/"), |_| {}).await.lines.len(), most.load(SeqCst)), (13, 4));
    assert!(site.requests().iter().all(|seen| seen.header("user-agent").unwrap().contains("webrain/")));
}

#[tokio::test]
async fn the_first_rule_and_the_crawl_delay_hold_behind_a_byte_order_mark() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&times);
    let site = site(move |path| {
        log.lock().unwrap().push(Instant::now());
        match path {
            "/robots.txt" => Some("\u{feff}User-agent: *\nDisallow: /no\nCrawl-delay: 0.15".into_response()),
            "/moved" => Some(redirect("/no/2")),
            _ => (path.len() < 3).then(|| page(path, ["/no/1", "/a", "/b", "/moved"])),
        }
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| plan.concurrency = 16).await;
    assert_eq!((crawled.paths().join(" "), crawled.skipped("robots_txt")), ("/ /a /b".into(), 2));
    assert!(times.lock().unwrap().windows(2).all(|pair| pair[1] - pair[0] >= Duration::from_millis(148)));
    assert!(crawled.warns("Crawl-delay of 0.15 s"));
}

#[tokio::test]
async fn retry_after_pauses_the_whole_host_and_the_page_still_arrives() {
    let turned_away = Mutex::new(None);
    let site = site(move |path| {
        let mut turned_away = turned_away.lock().unwrap();
        match (path, *turned_away) {
            ("/busy", None) => {
                *turned_away = Some(Instant::now());
                Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")]).into_response())
            }
            (_, Some(at)) if at.elapsed() < Duration::from_millis(998) => Some(status(400)),
            _ => (!path.contains('.')).then(|| page(path, ["/busy", "/next"])),
        }
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| plan.concurrency = 1).await;
    let counts = crawled.summary.counts;
    assert_eq!((counts.pages, counts.failed, counts.slowdowns, counts.retries), (3, 0, 1, 1));
    assert!(crawled.warns("slowed down"));
}

#[tokio::test]
async fn a_forbidden_robots_txt_allows_everything_and_a_failing_one_nothing_until_it_recovers() {
    let code = Arc::new(AtomicUsize::new(500));
    let robots = Arc::clone(&code);
    let site =
        site(move |path| Some(if path == "/" { leaf("home") } else { status(robots.load(SeqCst) as u16) })).await;
    let folder = tempfile::tempdir().unwrap();
    let run = async || crawl_in(Store::Folder(folder.path().into()), usize::MAX, &site.url("/"), |_| {}).await;
    let crawled = run().await;
    assert_eq!((crawled.summary.stopped, site.hits("/")), (Stop::HostUnavailable, 0));
    assert!(crawled.summary.error.unwrap().contains("robots.txt answers HTTP 500"));
    code.store(403, SeqCst);
    assert_eq!(run().await.paths(), ["/"]);
}
