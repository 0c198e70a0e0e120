//! The library as its callers use it.

mod http;
mod markdown;

use url::Url;
use webrain_scrape::Document;

fn document(html: &str) -> Document {
    Document::parse(html, Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
