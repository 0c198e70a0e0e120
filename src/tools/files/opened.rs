//! What `navigate` answers when the address is a PDF. A browser shows a viewer, saves the file, or shows its bytes.

use std::time::Instant;

use serde_json::json;
use tokio::io::AsyncReadExt;
use url::Url;
use webrain_browser::{ActionResult, Tab};
use webrain_pdf::Format;

use super::source::{Pdf, describe};
use crate::text::head;
use crate::{Call, Reply, Result};

/// More would not fit a view, and is not waited for.
const PAGES: usize = 20;

/// The start of the PDF that the visit to `url`, begun at `since`, led to. `None` if it led to anything else.
pub async fn opened_pdf(
    call: &Call,
    tab: &Tab,
    url: &Url,
    since: Instant,
    done: &ActionResult,
    as_json: bool,
) -> Result<Option<Reply>> {
    let context = &call.session().await?.context;
    let (pdf, handle, address, status) = match (context.saved_since(since), &done.view) {
        (Some(file), _) if !done.summary.is_empty() => {
            let mut start = Vec::new();
            tokio::fs::File::open(&file).await?.take(1024).read_to_end(&mut start).await?;
            if !webrain_pdf::is_pdf(&start) {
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
    reader.enough = Some(PAGES);
    let reading = reader.text(Format::Markdown).await.map_err(|error| pdf.failure(error))?;
    let whole = reading.joined(Format::Markdown);
    let (text, title) = (
        head(&whole, call.view_chars().saturating_sub(500).max(200)),
        reading.info.title.as_deref().unwrap_or_default(),
    );
    let typed = json!({
        "url": address, "status": status, "title": title, "text": text, "elements": [], "links": [], "challenge": null,
        "page_count": reading.info.page_count,
    });
    let reply = match as_json {
        true => Reply::data(typed)?,
        false => {
            Reply::content(text).with_heading(format!("{address} {}", describe(&reading.info))).with_typed(typed)?
        }
    };
    let rest = (text.len() < whole.len()).then(|| format!("this is only the start: `pdf_extract` {handle} gives all"));
    let notes =
        rest.into_iter().chain(reading.text_notes()).chain([done.summary.clone()]).chain(context.take_notices(None));
    Ok(Some(notes.filter(|note| !note.is_empty()).fold(reply, Reply::with_note)))
}
