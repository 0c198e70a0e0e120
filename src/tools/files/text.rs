//! `pdf_extract`: a PDF's text, page by page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webrain_documents::{FailedPage, Scan};

use crate::documents::{Pdf, describe, status_of};
use crate::reply::Status;
use crate::{Access, Call, Effects, Frontend, Reply, Result, Shared, Tool};

/// Read a PDF as Markdown, page by page, with its tables and with columns in reading order.
///
/// Scanned pages are read by Tesseract where it is installed, and are named, as are pages without text. Running heads
/// and page numbers come once. No browser is needed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PdfExtract {
    /// A file, an address, or a tab that shows a PDF, such as t1.
    path: String,
    /// Such as 3, 1-5, 2,4,9-12 or 20-; otherwise all.
    pages: Option<String>,
    /// For an encrypted PDF.
    password: Option<String>,
    /// `text` gives the words alone.
    #[serde(default)]
    format: Format,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Markdown,
    Text,
}

#[derive(Serialize)]
struct PdfText<'a> {
    path: &'a str,
    title: Option<&'a str>,
    author: Option<&'a str>,
    page_count: u32,
    truncated: bool,
    pages: Vec<PageText<'a>>,
    /// The scanned pages that Tesseract read.
    recognised: Vec<u32>,
    /// The pages that have no text, such as blank ones.
    no_text: Vec<u32>,
    failed: &'a [FailedPage],
}

#[derive(Serialize)]
struct PageText<'a> {
    page: u32,
    text: &'a str,
}

impl Tool for PdfExtract {
    type Output = Reply;

    const NAME: &str = "pdf_extract";
    const EFFECTS: Effects = Effects::READS;
    const SHARED: &[Shared] = &[Shared::Session, Shared::Paging, Shared::Output];

    async fn run(self, call: &Call) -> Result<Reply> {
        let format = match self.format {
            Format::Markdown => webrain_documents::Format::Markdown,
            Format::Text => webrain_documents::Format::Plain,
        };
        let pdf = Pdf::locate(call, &self.path).await?;
        let reader = pdf.reader(call, self.pages.as_deref(), self.password)?;
        let reading = reader.text(format).await.map_err(|error| pdf.failure(error))?;
        let (info, text) = (&reading.info, reading.joined(format));
        let status = match reading.unreadable() {
            Some(error) => Status::Failed(pdf.failure(error)),
            None => status_of(!text.is_empty(), reading.failed.len()),
        };
        let is_shown = call.frontend() == Frontend::Mcp && call.shared.output.is_none();
        let reply = if is_shown {
            Reply::content(text).with_heading(format!("{} {}", pdf.place, describe(info)))
        } else {
            Reply::text(text).with_rows("pages").with_typed(PdfText {
                path: &pdf.place,
                title: info.title.as_deref(),
                author: info.author.as_deref(),
                page_count: info.page_count,
                truncated: info.truncated,
                pages: reading.items.iter().map(|item| PageText { page: item.page, text: &item.text }).collect(),
                recognised: reading.scans(Scan::Recognised),
                no_text: reading.without_text(),
                failed: &reading.failed,
            })?
        };
        Ok(reply.with_notes(reading.text_notes()).with_status(status))
    }

    fn access(&self) -> Access {
        Access::Background
    }
}
