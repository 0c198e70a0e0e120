use serde_json::json;

use super::*;
use crate::support::{Home, Server, assert_has};

#[tokio::test]
async fn addresses_are_checked_in_order_and_a_bad_one_fails_alone() {
    let (site, server) = (Site::page("<p>Here").await, Server::start().await);
    let urls = [site.url("/slow/100"), "two words".into(), site.url("/gone"), site.url("/")];
    let reply = server.call("validate_urls", json!({"urls": urls})).await.json();
    let verdicts: Vec<_> =
        reply["results"].as_array().unwrap().iter().map(|row| json!([row["alive"], row["status"]])).collect();
    assert_eq!(json!(verdicts), json!([[true, 200], [false, null], [false, 404], [true, 200]]));
    assert_eq!((&reply["alive"], &reply["dead"]), (&json!(2), &json!(2)));
}

#[tokio::test]
async fn a_command_reads_its_addresses_from_a_spreadsheet_or_stdin() {
    let (site, home) = (Site::page("<p>Here").await, Home::new());
    let sheet = format!("\u{feff}Links\r\nName;URL\r\nHome;{}\r\n;\r\nOld;{}\r\n", site.url("/"), site.url("/gone"));
    home.write("links.csv", sheet.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let from_file = home.run("validate-urls links.csv").await.json();
    assert_eq!((&from_file["alive"], &from_file["dead"]), (&json!(1), &json!(1)));
    let lines = format!("{}\n{}", site.url("/"), site.url("/gone"));
    assert_eq!(home.run_with_input("validate-urls -", lines).await.json(), from_file);
    assert_has(&home.run("validate-urls missing.txt").await.fails(1), "cannot use the list missing.txt");
}

#[tokio::test]
async fn a_sitemap_is_found_from_any_page_and_its_absence_is_an_error() {
    let map = "<urlset><url><loc>http://127.0.0.1:{port}/a</loc></url></urlset>";
    let (site, server) = (Site::pages([("/", "<p>Home"), ("/sitemap.xml", map)]).await, Server::start().await);
    let sources = json!([{"url": site.url("/sitemap.xml"), "count": 1}]);
    let listed = server.json(&format!("sitemap {}", site.url("/"))).await;
    assert_eq!(listed, json!({"count": 1, "sources": sources, "urls": [site.url("/a")]}));
    let bare = Site::page("<p>Home").await;
    assert_has(&server.fails(&format!("sitemap {}", bare.url("/"))).await, "no sitemap or feed");
}
