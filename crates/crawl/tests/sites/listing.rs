//! Listing a site's sitemaps, and checking addresses.

use std::io::Write;
use std::time::Duration;

use webrain_crawl::{Error, SiteListing, list_site, validate};

use super::*;

async fn list(url: String, limit: usize) -> Result<SiteListing, Error> {
    list_site(&client(), url.parse().unwrap(), limit, &CancellationToken::new(), |_, _| {}).await
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

#[tokio::test]
async fn sitemaps_are_known_by_their_bytes_and_one_bad_child_is_a_warning() {
    let site = site(|path| match path {
        "/" => Some(Html("<link rel=alternate type=application/rss+xml href=/feed><p>Home").into_response()),
        "/feed" => Some("<rss><channel><item><link>/5</link></item></channel></rss>".into_response()),
        "/robots.txt" => Some("Sitemap: /index".into_response()),
        "/index" => Some(Html(index(&["/real.gz", "/twice.gz", "/bad", "/plain.gz", "/index"])).into_response()),
        "/real.gz" => Some(gzip(urlset(&["/1", "<![CDATA[/2?a&b]]>"])).into_response()),
        "/twice.gz" => Some(([("content-encoding", "gzip")], gzip(gzip(urlset(&["/3", "/1"])))).into_response()),
        "/plain.gz" => Some(([("content-type", "application/gzip")], urlset(&["/4"])).into_response()),
        _ => None,
    })
    .await;
    let listing = list(site.url("/"), 100).await.unwrap();
    assert_eq!(listing.urls, ["/5", "/1", "/2?a&b", "/3", "/4"].map(|path| site.url(path)));
    assert_eq!((listing.sources.len(), listing.warnings), (5, vec![site.url("/bad: HTTP 404 Not Found")]));
    let few = list(site.url("/real.gz"), 1).await.unwrap();
    assert!(few.count == 1 && few.warnings[0].contains("raise max_urls"));
}

#[tokio::test]
async fn the_usual_address_is_tried_and_an_endless_index_ends() {
    let endless = site(|path| path.ends_with(".xml").then(|| index(&[&format!("/a{path}")]).into_response())).await;
    let listing = list(endless.url("/"), 100).await.unwrap();
    assert!(listing.sources.len() == 6 && listing.warnings[0].contains("indexes deep"), "{listing:?}");
    let bare = site(|_| Some(leaf("anything"))).await;
    assert!(list(bare.url("/"), 100).await.unwrap_err().to_string().starts_with("no sitemap or feed was found"));
}

#[tokio::test]
async fn an_address_is_alive_or_has_a_reason() {
    let site = site(|path| match path {
        "/moved" => Some(redirect("/here")),
        "/here" => Some(leaf("here")),
        "/check" => Some((StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")]).into_response()),
        _ => None,
    })
    .await;
    let check = async |url| validate(&client(), url, Duration::from_secs(20)).await;
    let moved = check(site.url("/moved")).await;
    assert_eq!((moved.alive, moved.final_url), (true, Some(site.url("/here"))));
    assert_eq!(check(site.url("/gone")).await.error.unwrap(), "HTTP 404 Not Found");
    assert!(check(site.url("/check")).await.challenge.is_some());
    assert!(check("two words".into()).await.error.unwrap().contains("not a web address"));
}
