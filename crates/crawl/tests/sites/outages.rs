//! A host that is down for a while costs no page, and a page that is broken costs no wait for its host.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use webrain_crawl::Stop;

use super::*;

#[tokio::test]
async fn an_outage_that_outlasts_a_pages_tries_loses_nothing() {
    // The outage is counted in requests, and robots.txt is served all along.
    let failures = AtomicUsize::new(0);
    let site = site(move |path| {
        let number: usize = path[1..].parse().ok()?;
        let has_begun = number == 2 || failures.load(SeqCst) > 0;
        let is_down = has_begun && failures.fetch_add(1, SeqCst) < 5;
        Some(if is_down { status(502) } else { page(path, [format!("/{}", (number + 1) % 4)]) })
    })
    .await;
    let crawled = crawl(&site.url("/0"), |_| {}).await;
    assert_eq!(crawled.paths(), ["/0", "/1", "/2", "/3"]);
    assert_eq!((crawled.summary.stopped, crawled.summary.counts.failed), (Stop::Complete, 0));
}

#[tokio::test]
async fn a_sitemap_that_is_down_leaves_the_crawl_unfinished_until_a_rerun_reads_it() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = Arc::clone(&is_mended);
    let site = site(move |path| match path {
        "/robots.txt" => Some("Sitemap: /map.xml".into_response()),
        "/map.xml" if mended.load(SeqCst) => Some(urlset(&["/hidden"]).into_response()),
        "/map.xml" => Some(status(500)),
        _ => Some(leaf(path)),
    })
    .await;
    let folder = tempfile::tempdir().unwrap();
    let run = async || crawl_in(Store::Folder(folder.path().into()), usize::MAX, &site.url("/"), |_| {}).await;
    let first = run().await;
    assert_eq!(
        (first.summary.stopped, first.warns("map.xml"), site.hits("/map.xml")),
        (Stop::HostUnavailable, true, 4)
    );
    is_mended.store(true, SeqCst);
    let second = run().await;
    assert_eq!((second.summary.stopped, second.warns("map.xml"), second.lines.len()), (Stop::Complete, false, 2));
}

#[tokio::test]
async fn a_page_that_was_turned_away_with_429_is_read_by_a_rerun() {
    let is_busy = Arc::new(AtomicBool::new(true));
    let busy = Arc::clone(&is_busy);
    let site = site(move |path| match path {
        "/" => Some(page("home", ["/busy"])),
        "/busy" if busy.load(SeqCst) => {
            let notice = Html("<h1>Too Many Requests</h1>");
            Some((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")], notice).into_response())
        }
        _ => (path == "/busy").then(|| leaf(path)),
    })
    .await;
    let folder = tempfile::tempdir().unwrap();
    for status in [429, 200] {
        let crawled = crawl_in(Store::Folder(folder.path().into()), usize::MAX, &site.url("/"), |_| {}).await;
        assert_eq!(crawled.line("/busy")["status"], status);
        is_busy.store(false, SeqCst);
    }
}

#[tokio::test]
async fn a_page_that_keeps_failing_is_a_line_until_a_rerun_reads_it() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let mended = Arc::clone(&is_mended);
    let site = site(move |path| match path {
        "/" => Some(page("home", ["/broken", "/missing"])),
        "/broken" if mended.load(SeqCst) => Some(page("mended", ["/behind"])),
        "/broken" => Some(status(500)),
        _ => (path == "/behind").then(|| leaf(path)),
    })
    .await;
    let folder = tempfile::tempdir().unwrap();
    let run = async || crawl_in(Store::Folder(folder.path().into()), usize::MAX, &site.url("/"), |_| {}).await;
    let first = run().await;
    assert_eq!((first.summary.stopped, first.summary.counts.failed, site.hits("/broken")), (Stop::Complete, 2, 4));
    is_mended.store(true, SeqCst);
    let second = run().await;
    assert_eq!(second.paths(), ["/", "/behind", "/broken", "/missing"]);
    let counts = second.summary.counts;
    assert_eq!((counts.pages, counts.failed, counts.new, site.hits("/missing")), (4, 1, 4, 1));
}
