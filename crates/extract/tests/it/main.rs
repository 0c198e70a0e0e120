//! The library as its callers use it.

mod content;
mod facts;
mod hidden;
mod markdown;
mod properties;
mod records;
mod tables;

use url::Url;
use webrain_extract::Document;

fn document(html: &str) -> Document {
    Document::parse(html, Url::parse("https://site.test/dir/page").unwrap()).unwrap()
}
