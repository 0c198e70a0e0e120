//! Prints the main text of each UTF-8 file that is named. The reading benchmark takes its CPU time.

use std::io::Write;

use webrain_extract::{Document, Format};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = url::Url::parse("https://example.com/")?;
    for path in std::env::args().skip(1) {
        let document = Document::parse(&std::fs::read_to_string(path)?, url.clone())?;
        writeln!(std::io::stdout(), "{}", document.main_content().write(Format::Text))?;
    }
    Ok(())
}
