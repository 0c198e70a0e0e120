use axum::Router;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{any, get};
use serde_json::json;
use webrain_testkit::pdf;

use super::without_browser;
use crate::support::{Home, Site, assert_has, assert_lacks};

const ARTICLE: &str = "<!doctype html><html><head><title>Tides | Port</title><meta name=author content='Åse'></head><body>\n\
    <nav><a href=/>Menu</a></nav>\n<main><h1>Tides</h1>\n<p>Café by the <a href=chart>chart</a> &lt;/page></p>\n\
    <h2>Anchors</h2><p>Drop one.</p><pre>a\n  b</pre></main></body></html>";

#[tokio::test]
async fn fetch_reads_main_content_over_http_with_no_browser() {
    let site =
        Site::pages([("/docs/a", ARTICLE), ("/old", "<meta http-equiv=refresh content='0; url=/docs/a'>")]).await;
    let server = without_browser().await;
    let reply = server.ok(&format!("fetch {}", site.url("/old"))).await;
    assert_has(&reply, &format!("{} status: 200 via: http author: \"Åse\"\n<page>\n# Tides\n", site.url("/docs/a")));
    assert_has(&reply, &format!("[chart]({})", site.url("/docs/chart")));
    assert_eq!(reply.matches("\n</page>").count(), 1);
    assert_lacks(&reply, "Menu");
    let fetch = async |flags: &str| server.ok(&format!("fetch {} {flags}", site.url("/docs/a"))).await;
    assert_has(&fetch("--whole").await, "Menu");
    assert_has(&fetch("--format html").await, "<h2>Anchors</h2>");
    let passage = fetch("--query anchor").await;
    assert_has(&passage, "Drop one.");
    assert_lacks(&passage, "Café");
    assert_has(&fetch("--query zeppelin").await, "no match for \"zeppelin\"");
}

#[tokio::test]
async fn the_pages_of_a_long_reply_join_to_the_whole() {
    let site = Site::page(format!("<p>{}", "港😀 é<br>".repeat(40))).await;
    let server = without_browser().await;
    let whole = server.home.run(&format!("fetch {}", site.url("/"))).await.ok();
    for budget in [7, 64] {
        let mut joined = String::new();
        while joined.len() < whole.trim_end().len() {
            let arguments = json!({"url": site.url("/"), "max_chars": budget, "offset": joined.chars().count()});
            let reply = server.call("fetch", arguments).await.ok();
            joined += reply.split_once("<page>\n").unwrap().1.rsplit_once("\n</page>").unwrap().0;
        }
        assert_eq!(joined, whole.trim_end());
    }
}

#[tokio::test]
async fn a_challenge_an_error_a_shell_and_an_empty_page_are_never_a_success() {
    let check = "<h1>Vérification</h1><div class=h-captcha data-sitekey=k></div>";
    let router = Router::new()
        .route("/200", get(Html(check)))
        .route("/403", get((StatusCode::FORBIDDEN, Html(check))))
        .route("/gone", get((StatusCode::NOT_FOUND, Html("<h1>No such berth</h1>"))))
        .route("/shell", get(Html("<div id=root>Loading…</div><script src=app.js></script>")))
        .route("/empty", get(Html("<div></div>")))
        .route("/image", get(&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..]));
    let (site, server) = (Site::serve(router).await, without_browser().await);
    for (path, cause) in [
        ("/200", "captcha"),
        ("/403", "captcha"),
        ("/gone", "HTTP 404"),
        ("/shell", "needs a browser"),
        ("/empty", "is empty"),
        ("/image", "download"),
    ] {
        assert_has(&server.fails(&format!("fetch {} --render never", site.url(path))).await, cause);
    }
    assert_has(&server.fails(&format!("table {}", site.url("/200"))).await, "solve_challenge");
}

#[tokio::test]
async fn a_pdf_is_read_whatever_its_address_and_type_say() {
    let bytes = pdf::document(&[pdf::text(72, 100, "Berth four")]);
    let site = Site::serve(Router::new().route("/doc", get(bytes)).route("/x.pdf", get(Html(ARTICLE)))).await;
    let server = without_browser().await;
    assert_has(&server.ok(&format!("fetch {}", site.url("/doc"))).await, "Berth four");
    assert_has(&server.ok(&format!("fetch {}", site.url("/x.pdf"))).await, "# Tides");
}

#[tokio::test]
async fn every_way_of_saving_a_file_gives_the_same_text() {
    let home = Home::new();
    let utf16: Vec<u8> = format!("\u{FEFF}{ARTICLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> =
        ARTICLE.replace("<head>", "<head><meta charset=windows-1252>").chars().map(|c| c as u8).collect();
    let shouting = ["html", "body", "main", "nav", "pre", "h1", "h2"]
        .iter()
        .fold(ARTICLE.to_owned(), |html, tag| html.replace(&format!("{tag}>"), &format!("{}>", tag.to_uppercase())));
    let files = [
        ARTICLE.into(),
        format!("\u{FEFF}{ARTICLE}").into(),
        ARTICLE.replace('\n', "\r\n").into(),
        ARTICLE.replace('\n', "\r").into(),
        shouting.into(),
        utf16,
        latin,
    ];
    for bytes in files {
        home.write("page.HTM", bytes);
        assert_eq!(
            home.run("fetch page.HTM --format text").await.ok(),
            "Tides\n\nCafé by the chart </page>\n\nAnchors\n\nDrop one.\n\na\n  b\n"
        );
    }
    assert_eq!(home.run("fetch page.HTM --json").await.json()["author"], "Åse");
}

#[tokio::test]
async fn pages_lead_neither_to_files_nor_out_of_the_allowed_domains() {
    let (other, outside) = (Site::page("there").await, tempfile::tempdir().unwrap());
    let marker = outside.path().join("marker.html");
    std::fs::write(&marker, super::table(7..8)).unwrap();
    let server = Home::new().mcp("--allow-domains 127.0.0.1").await;
    let inside = url::Url::from_file_path(server.home.write("inside.html", super::table(7..8))).unwrap();
    let router = Router::new()
        .route("/away", get(Redirect::to(&other.other_url("/"))))
        .route("/refresh", get(Html(format!("<meta http-equiv=refresh content='0;url={inside}'>"))))
        .route("/list", get(Html(format!("{}<a rel=next href={inside}>Next</a>", super::table(0..2)))));
    let site = Site::serve(router).await;
    for tool in ["fetch", "fetch-http", "table", "get-images"] {
        assert_has(&server.fails(&format!("{tool} {}", site.url("/away"))).await, "allow-domains");
        server.fails(&format!("{tool} {}", url::Url::from_file_path(&marker).unwrap())).await;
    }
    assert!(other.requests().is_empty());
    server.fails(&format!("fetch {}", site.url("/refresh"))).await;
    assert_lacks(&server.ok(&format!("table {} --pages 2", site.url("/list"))).await, "Rope 7");
}

#[tokio::test]
async fn fetch_http_sends_what_it_is_given_and_masks_cookies() {
    let echo = async |body: String| (StatusCode::IM_A_TEAPOT, [("set-cookie", "id=marker")], body);
    let site = Site::serve(Router::new().route("/", any(echo))).await;
    let arguments = json!({"url": site.url("/"), "method": "put", "headers": ["X-Berth: 4"], "body": "{\"a\": 1}"});
    let answer = without_browser().await.call("fetch_http", arguments).await.json();
    assert_eq!(
        json!([answer["status"], answer["body"], answer["headers"]["set-cookie"]]),
        json!([418, "{\"a\": 1}", "[masked]"])
    );
    let seen = &site.requests()[0];
    assert_eq!(
        (&*seen.method, seen.header("x-berth"), seen.header("content-type")),
        ("PUT", Some("4"), Some("application/json"))
    );
}

#[tokio::test]
async fn search_uses_the_configured_service_and_names_a_missing_key() {
    let results: Vec<_> = (1..=5)
        .map(|n| json!({"title": format!("Rope {n}"), "url": format!("https://port.test/{n}"), "content": "Hemp"}))
        .collect();
    let site = Site::pages([("/search", json!({"results": results}).to_string())]).await;
    let server = Home::new().env("SEARXNG_URL", site.url("")).mcp("--allow-domains 127.0.0.1").await;
    let found = server.json("search rope --limit 2").await;
    assert_eq!(
        found["results"],
        json!([
            {"position": 1, "title": "Rope 1", "url": "https://port.test/1", "snippet": "Hemp"},
            {"position": 2, "title": "Rope 2", "url": "https://port.test/2", "snippet": "Hemp"},
        ])
    );
    assert_has(&server.fails("search rope --engine brave").await, "BRAVE_API_KEY");
    assert_has(&server.fails("search rope --engine google").await, "Google's search API ended");
    assert_has(&server.fails("search rope --limit 51").await, "from 1 to 50");
}

#[tokio::test]
async fn a_sign_in_page_and_a_refusal_are_named_and_never_given_as_data() {
    let form = "<h1>Staff</h1><form><div><label>Username:</label><input></div><div><label>Password:</label><input type=password></div></form>";
    let router = Router::new()
        .route("/orders", get(Redirect::to("/enter?next=/orders")))
        .route("/enter", get(Html(form)))
        .route("/login", get(Html(form)))
        .route("/orders.csv", get(Html(form)))
        .route("/moved", get(Redirect::to("/tides.html")))
        .route("/tides.html", get(Html(ARTICLE)))
        .route("/secret", get((StatusCode::FORBIDDEN, Html("<h1>Forbidden</h1><p>You may not view this table"))));
    let (site, server) = (Site::serve(router).await, without_browser().await);
    for tool in ["fetch", "table", "extract_json", "get_images", "download", "batch fetch", "spider"] {
        let reply = server.fails(&format!("{tool} {}", site.url("/orders"))).await;
        assert_has(&reply, "sign-in page");
        assert_has(&reply.replace('`', ""), "use login");
    }
    assert_has(&server.ok(&format!("fetch {}", site.url("/enter"))).await, "this is a sign-in page");
    let batch = server.json(&format!("batch fetch {0} {1} {0}?2", site.url("/login"), site.url("/moved"))).await;
    assert_has(batch["warnings"][0].as_str().unwrap(), "/login and 1 more: this is a sign-in page");
    for tool in ["download", "batch fetch", "batch extract"] {
        assert_has(&server.fails(&format!("{tool} {}", site.url("/orders.csv"))).await, "sign-in page");
    }
    assert_has(&server.fails(&format!("download {}?by=login", site.url("/orders.csv"))).await, "sign-in page");
    server.ok(&format!("download {} {} --dir got", site.url("/login"), site.url("/moved"))).await;
    assert_eq!(std::fs::read_to_string(server.home.path("got/tides.html")).unwrap(), ARTICLE);
    for tool in ["fetch", "table", "spider"] {
        let reply = server.fails(&format!("{tool} {}", site.url("/secret"))).await;
        assert_has(&reply, "You may not view this table");
        assert_lacks(&reply, "blocked");
    }
}

#[tokio::test]
async fn a_site_s_own_markdown_is_asked_for_only_where_it_answers_the_call() {
    let negotiate = async |headers: axum::http::HeaderMap| {
        if headers["accept"].to_str().unwrap().starts_with("text/markdown") {
            ([("content-type", "text/markdown")], "<p>Logo</p>\n\n# Tides\n\nThe site's [own](chart).")
        } else {
            ([("content-type", "text/html")], ARTICLE)
        }
    };
    let (site, server) = (Site::serve(Router::new().route("/", get(negotiate))).await, without_browser().await);
    let fetch = async |flags: &str| server.ok(&format!("fetch {} {flags}", site.url("/"))).await;
    assert_has(&fetch("").await, &format!("# Tides\n\nThe site's [own]({}).", site.url("/chart")));
    assert_has(&fetch("--no-links").await, "The site's own.");
    assert_has(&fetch("--whole --no-links").await, "Café by the chart");
    assert_has(&fetch("--format text").await, "Drop one.");
}

#[tokio::test]
async fn a_frame_that_holds_the_content_is_read_in_its_place() {
    let outer = "<nav>Menu</nav><main><h1>Port</h1><iframe src=/tides></iframe><iframe src=/gone></iframe>\
        <iframe src=/like width=80></iframe><iframe src=/like hidden></iframe><p>The end.</main>";
    let site = Site::pages([("/", outer), ("/tides", ARTICLE), ("/like", "<p>Like this")]).await;
    let server = without_browser().await;
    let reply = server.ok(&format!("fetch {}", site.url("/"))).await;
    assert_has(&reply, "# Port\n\n## Tides\n");
    assert_has(&reply, "```\n\nThe end.");
    assert_has(&reply, &format!("a frame was not read: {}", site.url("/gone")));
    assert_lacks(&reply, "Like this");
    assert_has(&server.home.run(&format!("fetch {} --json", site.url("/"))).await.ok(), "\"left_out\"");
}
