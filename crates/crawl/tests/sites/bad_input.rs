//! Sites and machines that misbehave end a crawl in a bounded time, with a report, and with its pages kept.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use axum::body::Body;
use futures_util::{StreamExt, stream};
use webrain_crawl::Stop;
use webrain_testkit::Postgres;

use super::*;

fn unlimited(plan: &mut Plan) {
    (plan.max_pages, plan.max_depth) = (1_000_000, 1_000_000);
}

/// Pages 0 to 39, each linking to the next two.
fn chain(path: &str) -> Option<Response> {
    let number: u32 = path[1..].parse().ok()?;
    Some(page(path, (number + 1..40).take(2).map(|next| format!("/{next}"))))
}

#[tokio::test]
async fn a_calendar_and_a_loop_of_relative_links_end_by_themselves() {
    let site = site(|path| match path.strip_prefix("/events?month=") {
        Some(month) => {
            let month: i32 = month.parse().unwrap();
            Some(page(&format!("month {month}"), [month - 1, month + 1].map(|month| format!("/events?month={month}"))))
        }
        None if path.ends_with('/') => Some(page(path, ["more/", "/events?month=0"])),
        None => None,
    })
    .await;
    let crawled = crawl(&site.url("/"), unlimited).await;
    assert!((30..45).contains(&crawled.lines.len()), "{}", crawled.lines.len());
    assert_eq!((crawled.summary.stopped, crawled.skipped("trap")), (Stop::Complete, 3));
}

#[tokio::test]
async fn endless_and_broken_sitemaps_are_warnings() {
    let site = site(|path| match path {
        "/robots.txt" => Some("Sitemap: /map/0\nSitemap: /missing.xml\nSitemap: /good.xml".into_response()),
        "/good.xml" => Some(urlset(&["/listed"]).into_response()),
        "/" | "/listed" => Some(leaf(path)),
        _ => Some(index(&[&format!("/map/{}", path.strip_prefix("/map/")?.parse::<u32>().ok()? + 1)]).into_response()),
    })
    .await;
    let crawled = crawl(&site.url("/"), unlimited).await;
    assert_eq!(crawled.paths(), ["/", "/listed"]);
    assert!(crawled.warns("indexes deep") && crawled.warns("missing.xml was not read: HTTP 404"));
}

#[tokio::test]
async fn stalls_and_redirect_loops_become_lines_and_passing_errors_do_not() {
    let failed_once = AtomicBool::new(false);
    let site = site(move |path| match path {
        "/" => Some(page("home", ["/never", "/drip", "/ping", "/flaky"])),
        "/drip" => {
            Some(Body::from_stream(stream::iter([Ok::<_, String>("<p>")]).chain(stream::pending())).into_response())
        }
        "/ping" => Some(redirect("/pong")),
        "/pong" => Some(redirect("/ping")),
        "/flaky" => Some(if failed_once.swap(true, SeqCst) { leaf("fine") } else { status(502) }),
        _ => None,
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| plan.timeout_ms = 1500).await;
    for (path, error) in [("/never", "did not finish"), ("/drip", "did not finish"), ("/ping", "in a loop")] {
        assert!(crawled.error(path).contains(error), "{}", crawled.line(path));
    }
    assert_eq!((crawled.error("/flaky"), crawled.lines.len()), ("", 5));
}

#[tokio::test]
async fn an_output_that_runs_out_of_room_stops_the_crawl_and_the_next_run_loses_nothing() {
    let (folder, site) = (tempfile::tempdir().unwrap(), site(chain).await);
    let run = async |room| crawl_in(Store::Folder(folder.path().into()), room, &site.url("/0"), unlimited).await;
    let first = run(10).await;
    assert_eq!((first.summary.stopped, first.summary.error.as_deref()), (Stop::Failed, Some("no space left")));
    let second = run(usize::MAX).await;
    assert_eq!((second.lines.len(), &second.lines[..10], site.hits("/1")), (40, &first.lines[..10], 1));
    assert_eq!(second.summary.resumed, first.summary.counts.pages);
}

#[tokio::test]
async fn a_cut_database_connection_is_made_again_and_a_dead_database_is_named() {
    let server = Arc::new(Postgres::start());
    let (store, cutter) = (Store::Postgres(Box::new(server.url().parse().unwrap())), Arc::downgrade(&server));
    let site = site(move |path| {
        if matches!(path, "/10" | "/25") {
            let cut =
                "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE application_name = 'webrain'";
            assert_ne!(cutter.upgrade()?.query(cut), "0");
        }
        chain(path)
    })
    .await;
    let crawled = crawl_in(store.clone(), usize::MAX, &site.url("/0"), unlimited).await;
    assert_eq!((crawled.summary.stopped, crawled.lines.len(), crawled.summary.counts.retries), (Stop::Complete, 40, 0));
    drop(server);
    let error = Crawl::open(Plan::new(site.url("/0").parse().unwrap()), store, false).await.err().unwrap();
    assert!(error.to_string().starts_with("no connection to postgres://127.0.0.1"), "{error}");
}
