//! Bringing a kept crawl up to date.

use std::collections::HashMap;
use std::sync::Mutex;

use axum::http::HeaderMap;
use webrain_crawl::Stop;
use webrain_testkit::Postgres;

use super::*;

/// A site that can be edited. Its pages have an `ETag`, except those whose path says `plain`.
struct Wiki {
    site: Site,
    /// By path: the text and the links, or a status and where it leads.
    pages: Arc<Mutex<HashMap<String, (String, String)>>>,
    sent: Arc<Mutex<Vec<String>>>,
}

impl Wiki {
    async fn start(pages: &[(&str, &str, &str)]) -> Self {
        let (texts, sent) = <(Arc<Mutex<HashMap<String, (String, String)>>>, Arc<Mutex<Vec<_>>>)>::default();
        let (served, log) = (Arc::clone(&texts), Arc::clone(&sent));
        let serve = async move |uri: Uri, headers: HeaderMap| {
            let path = uri.path().trim_end_matches("index.html");
            let Some((text, links)) = served.lock().unwrap().get(path).cloned() else { return status(404) };
            if let Ok(code) = text.parse::<u16>() {
                return ([("location", links)], status(code)).into_response();
            }
            let tag = format!("\"{text} {links}\"");
            if headers.get("if-none-match").is_some_and(|known| *known == tag) {
                return status(304);
            }
            log.lock().unwrap().push(uri.path().to_owned());
            let page = page(&text, links.split_whitespace());
            if path.contains("plain") { page } else { ([("etag", tag)], page).into_response() }
        };
        let this = Self { site: Site::serve(Router::new().fallback(serve)).await, pages: texts, sent };
        this.edit(pages);
        this
    }

    fn edit(&self, pages: &[(&str, &str, &str)]) {
        let edits = pages.iter().map(|(path, text, links)| (path.to_string(), (text.to_string(), links.to_string())));
        self.pages.lock().unwrap().extend(edits);
        self.sent.lock().unwrap().clear();
    }

    async fn refresh(&self, store: &Store, room: usize, max_pages: u64) -> Crawled {
        run(store.clone(), Start::Refresh, room, &self.site.url("/"), |plan| plan.max_pages = max_pages).await
    }

    fn bodies_sent(&self) -> String {
        let mut sent = self.sent.lock().unwrap().clone();
        sent.sort();
        sent.join(" ")
    }
}

fn changes(crawled: &Crawled) -> String {
    let change = |path: &String| format!("{path}:{}", crawled.line(path)["change"].as_str().unwrap_or("?"));
    crawled.paths().iter().map(change).collect::<Vec<_>>().join(" ")
}

async fn refreshes(store: Store) {
    let wiki = Wiki::start(&[
        ("/", "home", "/a /index.html /menu /moved /plain /removed /unlinked"),
        ("/a", "a", "/a/deep"),
        ("/a/deep", "deep", ""),
        ("/menu", "menu", "/a"),
        ("/moved", "moved", ""),
        ("/plain", "plain", ""),
        ("/removed", "removed", ""),
        ("/unlinked", "unlinked", ""),
    ])
    .await;
    assert_eq!(wiki.refresh(&store, usize::MAX, 100).await.summary.counts.new, 8);
    wiki.edit(&[]);
    assert_eq!((wiki.refresh(&store, usize::MAX, 100).await.summary.counts.same, &*wiki.bodies_sent()), (8, "/plain"));

    wiki.edit(&[
        ("/", "home", "/a /index.html /menu /moved /plain /removed"),
        ("/a/deep", "deeper", "/new"),
        ("/new", "new", ""),
        ("/menu", "menu", "/a /plain"),
        ("/moved", "301", "/moved/"),
        ("/moved/", "moved", ""),
        ("/removed", "410", ""),
    ]);
    // A refresh that breaks off is finished by the next, which still reports all its changes.
    assert_eq!(wiki.refresh(&store, 3, 100).await.summary.stopped, Stop::Failed);
    let refreshed = wiki.refresh(&store, usize::MAX, 100).await;
    let expected = "/:same /a:same /a/deep:changed /menu:same /moved:gone /moved/:new /new:new /plain:same \
        /removed:gone /unlinked:same";
    assert_eq!(changes(&refreshed), expected);
    let Counts { pages, failed, new, changed, same, gone, .. } = refreshed.summary.counts;
    assert_eq!([pages, failed, new, changed, same, gone], [10, 0, 2, 1, 5, 2]);
    assert_eq!(refreshed.line("/a")["content"], "This is a.");

    let again = wiki.refresh(&store, usize::MAX, 100).await;
    assert_eq!((again.lines.len(), again.summary.counts.same, again.summary.stopped), (8, 8, Stop::Complete));
}

#[tokio::test]
async fn a_refresh_tells_each_change_once_in_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    refreshes(Store::Folder(folder.path().into())).await;
}

#[tokio::test]
async fn a_refresh_tells_each_change_once_in_postgresql() {
    let server = Postgres::start();
    refreshes(Store::Postgres(Box::new(server.url().parse().unwrap()))).await;
}

#[tokio::test]
async fn a_site_that_is_down_or_a_page_that_fails_keeps_its_text_and_is_not_gone() {
    let wiki = Wiki::start(&[("/", "home", "/a /b /c"), ("/a", "a", ""), ("/b", "b", "")]).await;
    let folder = tempfile::tempdir().unwrap();
    let store = Store::Folder(folder.path().into());
    wiki.refresh(&store, usize::MAX, 3).await;

    wiki.edit(&[("/", "404", ""), ("/a", "404", ""), ("/b", "404", "")]);
    let down = wiki.refresh(&store, usize::MAX, 3).await;
    assert_eq!(
        (down.summary.stopped, down.summary.unchecked, &*changes(&down)),
        (Stop::HostUnavailable, 3, "/:? /a:? /b:?")
    );

    // The kept pages keep their places under the limit.
    wiki.edit(&[("/", "home", "/first /a /b"), ("/first", "first", ""), ("/a", "403", ""), ("/b", "302", "/first")]);
    let partly = wiki.refresh(&store, usize::MAX, 3).await;
    assert_eq!((partly.summary.counts.failed, &*changes(&partly)), (1, "/:same /a:? /b:?"));
    assert_eq!([&partly.line("/a")["content"], &partly.line("/b")["content"]], ["This is a.", "This is b."]);
}

#[tokio::test]
async fn one_answer_at_every_address_is_an_outage_and_costs_no_text() {
    let pages = [("/", "home", "/a /b /c /d"), ("/a", "a", ""), ("/b", "b", ""), ("/c", "c", ""), ("/d", "d", "")];
    let (wiki, folder) = (Wiki::start(&pages).await, tempfile::tempdir().unwrap());
    let store = Store::Folder(folder.path().into());
    assert!(wiki.refresh(&store, usize::MAX, 100).await.warns("no kept crawl"));
    for (text, target) in [("maintenance", ""), ("301", "/closed"), ("302", "/closed"), ("404", "")] {
        // With the first page, and while that still comes from a cache.
        for spared in [0, 1] {
            wiki.edit(&pages.map(|(path, ..)| (path, text, target))[spared..]);
            let down = wiki.refresh(&store, usize::MAX, 100).await.summary;
            assert_eq!((down.stopped, down.counts.changed + down.counts.gone), (Stop::HostUnavailable, 0), "{text}");
            wiki.edit(&pages);
            assert_eq!(wiki.refresh(&store, usize::MAX, 100).await.summary.counts.same, 5, "{text}");
        }
    }
    let notices = pages.map(|(path, ..)| (path, format!("maintenance.</p><p>Back soon. Your request was for {path}")));
    wiki.edit(&notices.iter().map(|(path, text)| (*path, text.as_str(), "")).collect::<Vec<_>>());
    assert_eq!(wiki.refresh(&store, usize::MAX, 100).await.summary.stopped, Stop::HostUnavailable);
    wiki.edit(&pages);
    assert_eq!(wiki.refresh(&store, usize::MAX, 100).await.summary.counts.same, 5);

    wiki.edit(&[("/a", "404", ""), ("/b", "301", "/"), ("/c", "rewritten", "")]);
    assert_eq!(changes(&wiki.refresh(&store, usize::MAX, 100).await), "/:same /a:gone /b:gone /c:changed /d:same");
}
