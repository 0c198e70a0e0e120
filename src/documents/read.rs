//! A PDF or an office document that a tool for pages has come upon, as text or as tables.

use tokio::task::block_in_place;
use tokio::time::Instant;
use url::Url;
use webrain_documents::{Reader, Scan, Source};
use webrain_extract::{About, Document, Format};
use webrain_load::Body;

use super::source::{failure, reading_deadline, status_of};
use crate::reply::Status;
use crate::{Call, Error, Result};

/// What reading a document takes from its call.
#[derive(Clone)]
pub struct DocumentReader {
    languages: Option<String>,
    deadline: Option<Instant>,
    no_links: bool,
}

pub struct DocumentText {
    pub about: About,
    pub content: String,
    /// Why a part of it is missing.
    pub damage: Option<Error>,
}

/// A web page that holds the tables of a document.
pub struct DocumentTables {
    pub page: Document,
    pub notes: Vec<String>,
    pub status: Status,
}

impl DocumentReader {
    /// Reads for as long as `call` can wait for its answer.
    pub fn of(call: &Call) -> Self {
        Self { deadline: reading_deadline(call), ..Self::unhurried(call) }
    }

    /// Reads to the end.
    pub fn unhurried(call: &Call) -> Self {
        Self { languages: call.settings().ocr_languages.clone(), deadline: None, no_links: false }
    }

    /// With `no_links`, links and images give their words alone.
    pub fn without_links_if(self, no_links: bool) -> Self {
        Self { no_links, ..self }
    }

    fn reader<'a>(&self, bytes: &'a [u8]) -> Reader<'a> {
        let Self { languages, deadline, no_links } = self.clone();
        Reader { languages, deadline, no_links, ..Reader::new(Source::Bytes(bytes)) }
    }

    /// The text of `body`, unless that is no document.
    pub async fn text(&self, url: &Url, body: &Body, format: Format) -> Result<Option<DocumentText>> {
        match body {
            Body::Pdf(bytes) => {
                let format = match format {
                    Format::Markdown => webrain_documents::Format::Markdown,
                    Format::Text | Format::Html => webrain_documents::Format::Plain,
                };
                let pdf = self.reader(bytes).document(format).await.map_err(|error| failure(url.as_str(), &error))?;
                let about = About { title: pdf.info.title, author: pdf.info.author, date: None };
                Ok(Some(DocumentText { about, content: pdf.content, damage: None }))
            }
            Body::Office(bytes) => {
                let (page, damage) = self.convert(url, bytes).await?;
                let whole = if self.no_links { page.whole_content().without_links() } else { page.whole_content() };
                let (about, content) = block_in_place(|| (page.about(), whole.write(format)));
                Ok(Some(DocumentText { about, content, damage }))
            }
            _ => Ok(None),
        }
    }

    /// The tables of `body`, unless that is no document.
    pub async fn tables(&self, url: &Url, body: &Body) -> Result<Option<DocumentTables>> {
        match body {
            Body::Pdf(bytes) => Ok(Some(pdf_tables(url, &self.reader(bytes)).await?)),
            Body::Office(bytes) => {
                let (page, damage) = self.convert(url, bytes).await?;
                Ok(Some(DocumentTables {
                    page,
                    notes: Vec::new(),
                    status: damage.map_or(Status::Whole, Status::Partial),
                }))
            }
            _ => Ok(None),
        }
    }

    /// An office document as a web page, and why a part of it is missing.
    async fn convert(&self, url: &Url, bytes: &[u8]) -> Result<(Document, Option<Error>)> {
        let converted = self.reader(bytes).convert().await.map_err(|error| failure(url.as_str(), &error))?;
        let damage = converted.damage.map(|cause| {
            Error::new(format!("{url} is damaged, and a part of it may be missing: {cause}"))
                .next("get the file again from its source")
        });
        Ok((block_in_place(|| Document::parse(&converted.html, url.clone()))?, damage))
    }
}

/// The tables of the PDF at `url`, which `reader` reads.
pub async fn pdf_tables(url: &Url, reader: &Reader<'_>) -> Result<DocumentTables> {
    let reading = reader.tables().await.map_err(|error| failure(url.as_str(), &error))?;
    if let Some(error) = reading.unreadable() {
        return Err(failure(url.as_str(), &error));
    }
    let not_reached = reading.info.page_count as usize - reading.items.len().min(reading.info.page_count as usize);
    let missing = not_reached.max(reading.failed.len()) + reading.scans(Scan::Unread).len();
    let page = block_in_place(|| Document::parse(&reading.tables_as_html(), url.clone()))?;
    Ok(DocumentTables { page, notes: reading.text_notes(), status: status_of(true, missing) })
}
