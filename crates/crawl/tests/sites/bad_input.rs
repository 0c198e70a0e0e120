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
async fn stalls_and_redirect_loops_become_lines_and_transient_errors_do_not() {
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
    let error = Crawl::open(Plan::new(site.url("/0").parse().unwrap()), store, Start::Resume).await.err().unwrap();
    assert!(error.to_string().starts_with("no connection to postgres://127.0.0.1"), "{error}");
}

#[tokio::test]
async fn a_deadlock_is_tried_again_and_a_database_that_cannot_serve_is_refused_at_the_start() {
    let (server, site) = (Postgres::start(), site(chain).await);
    let store = |address: String| Store::Postgres(Box::new(address.parse().unwrap()));
    let open =
        async |address| Crawl::open(Plan::new(site.url("/0").parse().unwrap()), store(address), Start::Resume).await;
    open(server.url()).await.unwrap();
    server.query(
        "CREATE SEQUENCE tries; CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \
         CASE nextval('tries') WHEN 3 THEN RAISE deadlock_detected; WHEN 9 THEN RAISE serialization_failure; \
         ELSE RETURN NEW; END CASE; END $$; \
         CREATE TRIGGER fail BEFORE INSERT ON webrain_results FOR EACH ROW EXECUTE FUNCTION fail()",
    );
    let crawled = crawl_in(store(server.url()), usize::MAX, &site.url("/0"), unlimited).await;
    assert_eq!((crawled.summary.stopped, crawled.lines.len()), (Stop::Complete, 40));

    server.query("CREATE DATABASE postgres_latin ENCODING 'LATIN1' TEMPLATE template0");
    for (ending, cause) in [("_latin", "its encoding is LATIN1"), ("?sslmode=require", "leave out sslmode")] {
        let error = open(server.url() + ending).await.err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_a_crawl_s_file() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, site) = (tempfile::tempdir().unwrap(), site(chain).await);
    crawl_in(Store::Folder(folder.path().into()), usize::MAX, &site.url("/39"), unlimited).await;
    assert_eq!(folder.path().join("crawl.sqlite").metadata().unwrap().permissions().mode() & 0o077, 0);
}
