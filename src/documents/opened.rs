//! What `navigate` answers when the address is a PDF. A browser shows a viewer, saves the file, or shows its bytes.

use std::time::Instant;

use serde::Serialize;
use tokio::io::AsyncReadExt;
use url::Url;
use webrain_browser::{ActionResult, Tab};
use webrain_documents::Format;
use webrain_load::Challenge;

use super::source::{Pdf, describe};
use crate::text::head;
use crate::{Call, Reply, Result};

/// More would not fit a view, and is not waited for.
const MAX_PAGES: usize = 20;
const CHARS_FOR_NOTES: usize = 500;
const MIN_CHARS: usize = 200;

/// A PDF in the JSON shape of a page's view.
#[derive(Serialize)]
struct PdfView<'a> {
    url: &'a str,
    status: Option<u16>,
    title: &'a str,
    text: &'a str,
    elements: [(); 0],
    links: [(); 0],
    challenge: Option<Challenge>,
    page_count: u32,
}

/// The start of the PDF that the visit to `url`, begun at `since`, led to. `None` if it led to anything else.
pub async fn opened_pdf(
    call: &Call,
    tab: &Tab,
    url: &Url,
    since: Instant,
    result: &ActionResult,
    as_json: bool,
) -> Result<Option<Reply>> {
    let context = &call.session().await?.context;
    let (pdf, handle, address, status) = match (context.saved_since(since), &result.view) {
        (Some(file), _) if !result.summary.is_empty() => {
            let mut start = Vec::new();
            tokio::fs::File::open(&file).await?.take(1024).read_to_end(&mut start).await?;
            if !webrain_documents::is_pdf(&start) {
                return Ok(None);
            }
            let handle = format!("{:?}", file.display().to_string());
            (Pdf::in_file(file), handle, url.to_string(), None)
        }
        (_, Some(view)) if tab.shows_pdf().await => {
            (Pdf::in_tab(call, tab).await?, tab.id().to_string(), view.url.clone(), view.status)
        }
        _ => return Ok(None),
    };
    let mut reader = pdf.reader(call, None, None)?;
    reader.enough = Some(MAX_PAGES);
    let reading = reader.text(Format::Markdown).await.map_err(|error| pdf.failure(error))?;
    let whole = reading.joined(Format::Markdown);
    let text = head(&whole, call.view_chars().saturating_sub(CHARS_FOR_NOTES).max(MIN_CHARS));
    let view = PdfView {
        url: &address,
        status,
        title: reading.info.title.as_deref().unwrap_or_default(),
        text,
        elements: [],
        links: [],
        challenge: None,
        page_count: reading.info.page_count,
    };
    let reply = if as_json {
        Reply::data(view)?
    } else {
        Reply::content(text).with_heading(format!("{address} {}", describe(&reading.info))).with_typed(view)?
    };
    let mut notes = Vec::new();
    if text.len() < whole.len() {
        notes.push(format!("this is only the start: `pdf_extract` {handle} gives all"));
    }
    notes.extend(reading.text_notes());
    if !result.summary.is_empty() {
        notes.push(result.summary.clone());
    }
    notes.extend(context.take_notices());
    Ok(Some(reply.with_notes(notes)))
}
