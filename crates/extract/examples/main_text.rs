//! Prints the main text of each UTF-8 file that is named, with a NUL after each. The reading benchmark runs it.
//!
//! `--signals` lists the signals by which pages are pruned, and `--without NAME FILE...` takes one of them out.

use std::io::Write;

use webrain_extract::{Document, Format, Weights};

/// As in the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    let (mut weights, mut out) = (Weights::default(), std::io::stdout().lock());
    if arguments.next_if_eq("--signals").is_some() {
        return Ok(weights.iter_mut().try_for_each(|(name, _)| writeln!(out, "{name}"))?);
    }
    if arguments.next_if_eq("--without").is_some() {
        let wanted = arguments.next().unwrap_or_default();
        *weights.iter_mut().find(|(name, _)| *name == wanted).ok_or("no signal has that name")?.1 = 0;
    }
    let url = url::Url::parse("https://example.com/")?;
    for path in arguments {
        let document = Document::parse(&std::fs::read_to_string(path)?, url.clone())?;
        write!(out, "{}\0", document.main_content_by(&weights).write(Format::Text))?;
    }
    Ok(())
}
