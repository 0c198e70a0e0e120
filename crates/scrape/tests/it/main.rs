//! The library as its callers use it.

mod content;
mod facts;
mod http;
mod markdown;
mod properties;
mod records;
mod search;
mod tables;

use url::Url;
use webrain_scrape::Document;

fn document(html: &str) -> Document {
    Document::parse(html, Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
