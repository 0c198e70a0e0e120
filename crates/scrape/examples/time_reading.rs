//! Prints the mean milliseconds from HTML to main text, on one thread, over the files that are named.

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use webrain_scrape::{Document, Format};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pages: Vec<String> = std::env::args().skip(1).map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let url = url::Url::parse("https://example.com/")?;
    let start = Instant::now();
    for html in &pages {
        black_box(Document::parse(html, url.clone())?.main_content().write(Format::Text));
    }
    Ok(writeln!(std::io::stdout(), "{}", start.elapsed().as_secs_f64() * 1000.0 / pages.len() as f64)?)
}
