//! What gets in the way of a call: an open dialog, a cancellation, and a page that starts downloads by itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;
use webrain_testkit::processes::eventually;
use webrain_testkit::{Home, Page, Server, Site, assert_has};

#[tokio::test]
async fn every_action_and_navigation_names_the_open_dialog() {
    let html = r#"<input aria-label=Note><button onclick="confirm('Sure?')">Ask</button>
        <button onclick="onbeforeunload = (e) => e.preventDefault(); location = '/next'">Leave</button>"#;
    let page = Page::serve_all(&[("/", html), ("/next", "Arrived")], Router::new()).await;
    let navigate = format!("navigate {}", page.site.url("/next"));
    let steps = [&navigate, "nav back", "nav reload", "click Ask", "type Note a", "press a", "scroll", "wait Note"];
    for (button, dialog, answer) in
        [("Ask", "a confirm dialog", "dismiss"), ("Leave", "a beforeunload dialog", "accept")]
    {
        page.says(&format!("click {button}"), &[dialog]).await;
        for step in steps {
            page.refuses(step, &[dialog, "answer it with", "accept or dismiss"]).await;
        }
        page.ok(&format!("dialog {answer}")).await;
    }
    page.says("snapshot", &["Arrived"]).await;
}

/// Sends a message when it is dropped, as a request's handler is when the browser hangs up.
struct HangUp(mpsc::UnboundedSender<()>);

impl Drop for HangUp {
    fn drop(&mut self) {
        let _ = self.0.send(());
    }
}

#[tokio::test]
async fn a_cancelled_navigation_is_stopped_and_the_tab_keeps_its_page() {
    let (hang_up, mut hang_ups) = mpsc::unbounded_channel();
    // Each page is served once. A second request for it is never answered.
    let serve_once = |html: &'static str| {
        let served = Arc::new(AtomicBool::new(html.is_empty()));
        let hang_up = hang_up.clone();
        get(async move || {
            if served.swap(true, Ordering::Relaxed) {
                let _hang_up = HangUp(hang_up);
                std::future::pending::<()>().await;
            }
            ([("cache-control", "no-store")], Html(html))
        })
    };
    let routes = Router::new()
        .route("/first", serve_once("First"))
        .route("/second", serve_once("Second"))
        .route("/never", serve_once(""));
    let page = Page::serve_all(&[("/", "Start")], routes).await;
    page.open("/first").await;
    page.open("/second").await;

    let navigate = format!("navigate {}", page.site.url("/never"));
    for (step, path) in [(&*navigate, "/never"), ("nav back", "/first"), ("nav reload", "/second")] {
        let hits = page.site.hits(path);
        let call = page.send(step).await;
        eventually("the page is requested", async || page.site.hits(path) > hits).await;
        call.cancel().await;
        page.says("snapshot", &["/second", "Second"]).await;
        eventually("the browser hangs up", async || !hang_ups.is_empty()).await;
        hang_ups.recv().await;
    }
}

/// `save(name, count)` starts that many downloads.
const SAVE: &str = "<script>function save(name, count) { for (let n = 0; n < count; n++)
    Object.assign(document.createElement('a'), { href: 'data:,' + n, download: name + n + '.txt' }).click() }</script>";

/// Takes snapshots until the replies, starting with `reply`, have reported this many refused downloads.
async fn expect_refused(server: &Server, reply: String, count: usize) {
    let refused_in = |reply: &str| -> usize {
        let counts = reply.lines().filter_map(|line| line.strip_prefix("refused ")?.split(' ').next());
        counts.map(|count| count.parse::<usize>().unwrap()).sum()
    };
    let total = std::cell::Cell::new(refused_in(&reply));
    eventually("the refusals are reported", async || {
        total.set(total.get() + refused_in(&server.ok("snapshot").await));
        total.get() >= count
    })
    .await;
    assert_eq!(total.get(), count);
}

/// Waits until the output folder holds just these files. Their names are compared without numbers.
async fn expect_files(home: &Home, expected: &[&str]) {
    let names = || {
        let entries = std::fs::read_dir(home.state().join("output")).into_iter().flatten();
        let names = entries.map(|entry| entry.unwrap().file_name().to_string_lossy().replace(char::is_numeric, ""));
        let mut names: Vec<_> = names.collect();
        names.sort();
        names
    };
    eventually(&format!("the files are {expected:?}"), async || names() == expected).await;
}

#[tokio::test]
async fn a_page_saves_one_file_unasked_and_one_for_each_click() {
    let front = format!("{SAVE}<script>save('a', 5)</script><button onclick=\"save('b', 3)\">Export</button>");
    let frame = format!("{SAVE}<script>save('c', 2)</script>");
    let popup = format!("{SAVE}<script>save('d', 2)</script>");
    let pages = [
        ("/", &*front),
        (
            "/frames",
            "Frames <iframe src=/frame></iframe><iframe src={other}/frame></iframe><a href=/popup target=_blank>Open</a>",
        ),
        ("/frame", &frame),
        ("/popup", &popup),
    ];
    let page = Page::serve_all(&pages, Router::new()).await;
    expect_refused(&page, page.view.clone(), 4).await;
    expect_files(&page.home, &["a.txt"]).await;
    expect_refused(&page, page.ok("click Export").await, 2).await;
    expect_refused(&page, page.open("/frames").await, 3).await;
    expect_refused(&page, page.ok("click Open").await, 1).await;
    page.step(&format!("fetch {} --render always", page.site.url("/"))).await;
    expect_files(&page.home, &["a.txt", "b.txt", "c.txt", "d.txt"]).await;
}

#[tokio::test]
async fn in_a_browser_that_a_person_may_use_downloads_are_limited_until_the_page_gets_input() {
    let site =
        Site::page(format!("{SAVE}<script>save('a', 3)</script><button onclick=\"save('b', 2)\">Export</button>"))
            .await;
    let home = Home::new();
    let mut chrome = home.command("chrome --port 0").spawn().unwrap();
    let line = BufReader::new(chrome.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let server = home.env("CDP_URL", line.strip_prefix("CDP_URL=").unwrap()).mcp("").await;
    server.ok("navigate about:blank").await;
    // A further session gets a context of its own, whose downloads go to the output folder.
    server.ok("open-session own").await;
    let reply = server.ok(&format!("navigate {} --session-id own", site.url("/"))).await;
    assert_has(&reply, "Export");
    expect_files(&server.home, &["a.txt"]).await;
    server.ok("click Export --session-id own").await;
    expect_files(&server.home, &["a.txt", "b.txt", "b.txt"]).await;
}
