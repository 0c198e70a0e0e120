//! Which pages a crawl delivers, and what it says of the rest.

use webrain_crawl::{Stop, Strategy};

use super::*;

#[tokio::test]
async fn the_page_limit_is_exact_and_is_not_spent_on_other_spellings() {
    let site = site(|path| match path {
        "/" => {
            let spellings =
                (0..20).flat_map(|n| [format!("/one#{n}"), format!("/r/{n}"), format!("/one?utm_source={n}")]);
            Some(page("hub", spellings.chain((0..40).map(|n| format!("/p/{n}")))))
        }
        _ if path.starts_with("/r/") => Some(redirect("/one")),
        _ => Some(page(path, ["/", "/one"])).filter(|_| path == "/one" || path.starts_with("/p/")),
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| (plan.max_pages, plan.concurrency) = (10, 32)).await;
    let mut paths = crawled.paths();
    paths.dedup();
    assert_eq!((paths.len(), crawled.lines.len(), crawled.summary.stopped), (10, 10, Stop::MaxPages));
    assert_eq!(site.requests().iter().filter(|seen| seen.path.starts_with("/p/")).count(), 8);
    assert_eq!((site.hits("/one"), crawled.skipped("redirected")), (1, 20));
}

#[tokio::test]
async fn a_moved_seed_links_outside_its_path_and_a_partial_sitemap_are_all_followed() {
    let blog = site(|path| match path {
        "/blog" => {
            Some(page("blog", ["/post/1", "http://elsewhere.invalid/", "/logo.png", "/private/x", "/drafts/1", "/pic"]))
        }
        "/post/1" => Some(page("first", ["2"])),
        "/post/2" => Some(page("second", ["3"])),
        "/orphan" => Some(leaf("orphan")),
        "/pic" => Some(([("content-type", "image/png")], "x").into_response()),
        "/robots.txt" => Some("User-agent: *\nDisallow: /private".into_response()),
        "/sitemap.xml" => Some(urlset(&["/post/1", "/orphan"]).into_response()),
        _ => None,
    })
    .await;
    let target = blog.other_url("/blog");
    let old = site(move |path| (path == "/").then(|| redirect(&target))).await;
    let crawled =
        crawl(&old.url("/"), |plan| (plan.max_depth, plan.subject.deny) = (2, vec!["/drafts/*".into()])).await;
    assert_eq!(crawled.paths(), ["/blog", "/orphan", "/post/1", "/post/2"]);
    assert_eq!(["/blog", "/orphan", "/post/2"].map(|path| crawled.line(path)["depth"].clone()), [0, 1, 2]);
    let reasons = ["off_site", "not_a_page", "robots_txt", "deny", "max_depth"];
    assert_eq!(
        (reasons.map(|reason| crawled.skipped(reason)), crawled.summary.stopped),
        ([1, 2, 1, 1, 1], Stop::MaxDepth)
    );
    assert_eq!(blog.hits("/private/x") + blog.hits("/logo.png") + blog.hits("/post/3"), 0);
}

#[tokio::test]
async fn links_resolve_against_the_base_or_else_the_final_address() {
    let site = site(|path| match path {
        "/old" => Some(redirect("/v2/docs/")),
        "/v2/docs/" | "/v2/docs/index.html" => Some(page("docs", ["guide", "index.html"])),
        "/v2/docs/guide" => Some(Html("<base href='/v3/'><p>See <a href='next'>next</a>.").into_response()),
        "/v3/next" => Some(Html("<meta http-equiv=refresh content='0; url=last'>").into_response()),
        "/v3/last" => Some(leaf("last")),
        _ => None,
    })
    .await;
    let crawled = crawl(&site.url("/old"), |_| {}).await;
    assert_eq!(crawled.paths(), ["/v2/docs/", "/v2/docs/guide", "/v3/last"]);
    assert!(crawled.line("/v2/docs/guide")["content"].as_str().unwrap().contains(&site.url("/v3/next")));
    assert_eq!((crawled.skipped("duplicate"), crawled.summary.stopped), (1, Stop::Complete));
}

#[tokio::test]
async fn challenges_shells_errors_and_empty_pages_are_not_content() {
    let site = site(|path| match path {
        "/" => Some(page("home", ["/check", "/shell", "/gone", "/blank", "/closed"])),
        "/check" => Some(
            (StatusCode::SERVICE_UNAVAILABLE, [("cf-mitigated", "challenge")], page("wait", ["/no"])).into_response(),
        ),
        "/shell" => Some(Html("<div id=root></div><script src=/app.js></script>").into_response()),
        "/blank" => Some(Html("<title>Blank</title>").into_response()),
        "/closed" => Some(Html("<meta name=robots content=nofollow><p>Read <a href=/no>this</a>.").into_response()),
        _ => None,
    })
    .await;
    let crawled = crawl(&site.url("/"), |_| {}).await;
    let check = crawled.line("/check");
    assert_eq!((&check["challenge"], &check["content"]), (&"cloudflare_challenge".into(), &Value::Null));
    let errors = ["/shell", "/gone", "/blank"].map(|path| crawled.error(path));
    assert_eq!(errors, ["the page needs a browser: none is installed", "HTTP 404 Not Found", "the page has no text"]);
    let counts = crawled.summary.counts;
    assert_eq!((counts.challenged, counts.failed, site.hits("/check"), site.hits("/no")), (1, 3, 1, 0));
}

#[tokio::test]
async fn best_first_spends_its_pages_on_the_keywords() {
    let site = site(|path| match path {
        "/" => Some(Html("<a href=/1>News</a> <a href=/2>Tide tables</a> <a href=/3>Staff</a>").into_response()),
        "/2" => Some(page("times", ["/4", "/tides/oslo"])),
        "/robots.txt" | "/sitemap.xml" => None,
        _ => Some(leaf(path)),
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| {
        (plan.subject.strategy, plan.subject.keywords) = (Strategy::Bestfirst, vec!["TIDE".into()]);
        (plan.max_pages, plan.concurrency) = (3, 1);
    })
    .await;
    assert_eq!(crawled.paths(), ["/", "/2", "/tides/oslo"]);
}

#[tokio::test]
async fn a_crawl_can_start_at_a_sitemap_and_keeps_a_password_to_its_origin() {
    let other = site(|path| (path == "/b").then(|| leaf("b"))).await;
    let listed = urlset(&["/a", &other.url("/b")]);
    let site = site(move |path| match path {
        "/map.xml" => Some(listed.clone().into_response()),
        _ => (path == "/a").then(|| leaf("a")),
    })
    .await;
    let seed = site.url("/map.xml").replace("//", "//ann:hunter2@");
    let crawled = crawl(&seed, |plan| plan.subject.allowed_domains = vec!["127.0.0.1".into()]).await;
    assert_eq!(crawled.paths(), ["/a", "/b"]);
    assert!(site.asked("/a").await.header("authorization").is_some());
    assert!(other.requests().iter().all(|seen| seen.header("authorization").is_none()));
    assert!(!format!("{:?} {:?}", crawled.lines, crawled.summary).contains("hunter2"));
}

#[tokio::test]
async fn in_a_page_with_no_scripts_a_fragment_is_no_route() {
    let site = site(|path| match path {
        "/" => Some(page("home", ["/b#/intro", "/b#/usage", "#/top"])),
        _ => (path == "/b").then(|| leaf(path)),
    })
    .await;
    let crawled = crawl(&site.url("/"), |_| {}).await;
    assert_eq!(crawled.paths(), ["/", "/b"]);
    assert_eq!(crawled.line("/b")["url"], site.url("/b"));
}

#[tokio::test]
async fn a_folder_keeps_no_password_and_goes_on_with_a_new_one() {
    let site = site(|path| Some(if path == "/" { page("home", ["/a"]) } else { leaf(path) })).await;
    let folder = tempfile::tempdir().unwrap();
    let run = async |password: &str, max_pages| {
        let seed = site.url("/").replace("//", &format!("//ann:{password}@"));
        crawl_in(Store::Folder(folder.path().into()), usize::MAX, &seed, |plan| plan.max_pages = max_pages).await
    };
    run("hunter2", 1).await;
    assert_eq!(run("hunter3", 2).await.summary.resumed, 1);
    assert_eq!(site.asked("/a").await.header("authorization"), Some("Basic YW5uOmh1bnRlcjM="));
    for file in std::fs::read_dir(folder.path()).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("hunter"));
    }
}

#[tokio::test]
async fn a_folder_holds_one_crawl_and_one_process() {
    let (folder, site) = (tempfile::tempdir().unwrap(), site(|path| (path == "/").then(|| leaf("home"))).await);
    let store = || Store::Folder(folder.path().into());
    crawl_in(store(), usize::MAX, &site.url("/"), |_| {}).await;
    let open = |path, start| Crawl::open(Plan::new(site.url(path).parse().unwrap()), store(), start);
    assert!(open("/other", Start::Resume).await.err().unwrap().to_string().contains("with another url"));
    let _holder = open("/other", Start::Fresh).await.unwrap();
    assert!(open("/", Start::Resume).await.err().unwrap().to_string().contains("another crawl is running"));
}

#[tokio::test]
async fn a_frame_that_holds_the_content_is_read_at_its_page_s_depth() {
    let site = site(|path| match path {
        "/" => {
            let frames =
                "<iframe src=/tides></iframe><iframe src=/like width=80></iframe><iframe srcdoc='<p>Low at six'>";
            Some(Html(format!("<main><h1>Port</h1>{frames}</iframe></main>")).into_response())
        }
        "/tides" | "/like" => Some(leaf(path)),
        _ => None,
    })
    .await;
    let crawled = crawl(&site.url("/"), |plan| plan.max_depth = 0).await;
    assert_eq!(crawled.paths(), ["/", "/tides"]);
    assert_eq!(crawled.line("/")["content"], format!("# Port\n\n[Frame]({})\n\nLow at six", site.url("/tides")));
}
