//! A whole PDF as one text, for tools that read whatever an address turns out to hold.

use tokio::time::Instant;

use crate::{Error, Format, Info, PageText, Pages, Reader, Reading, Source};

/// The text of a PDF.
#[derive(Debug)]
pub struct Document {
    /// Its title, author and size.
    pub info: Info,
    /// All pages, and after them a line for each kind of page whose text is not there.
    pub content: String,
}

/// Reads every page of the PDF in `bytes`, or as many as `deadline` allows.
pub async fn read(bytes: &[u8], format: Format, deadline: Option<Instant>) -> Result<Document, Error> {
    let reading = Reader { deadline, ..Reader::new(Source::Bytes(bytes)) }.text(format).await?;
    let mut parts = vec![reading.joined(format)];
    for note in reading.text_notes() {
        parts.push(format!("[{note}]"));
    }
    Ok(Document { info: reading.info, content: parts.join("\n\n").trim_start().to_owned() })
}

impl Reading<PageText> {
    /// The pages as one text. In Markdown, each page of several follows a comment with its number.
    pub fn joined(&self, format: Format) -> String {
        let is_marked = format == Format::Markdown && self.info.page_count > 1;
        let marked = |PageText { page, text }: &PageText| {
            if is_marked { format!("<!-- page {page} -->\n\n{text}") } else { text.clone() }
        };
        self.items.iter().filter(|page| !page.text.is_empty()).map(marked).collect::<Vec<_>>().join("\n\n")
    }

    /// The pages that were read and have no text: scans, pictures and blank ones.
    pub fn without_text(&self) -> Vec<u32> {
        let has_failed = |page: &u32| self.failed.binary_search_by_key(page, |failed| failed.page).is_ok();
        self.items
            .iter()
            .filter(|item| item.text.is_empty())
            .map(|item| item.page)
            .filter(|page| !has_failed(page))
            .collect()
    }

    /// [`Reading::notes`], after one for the pages without text.
    pub fn text_notes(&self) -> Vec<String> {
        let blank: Pages = self.without_text().into_iter().collect();
        let mut notes = Vec::new();
        if !blank.is_empty() {
            notes.push(format!("no text on {} (scanned or blank): pdf_render shows what is there", blank.named()));
        }
        notes.extend(self.notes());
        notes
    }
}

impl<T> Reading<T> {
    /// A note for each reason that something asked for is missing.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.info.truncated {
            notes.push("the PDF is truncated, so pages or parts of them may be missing".to_owned());
        }
        for same_error in self.failed.chunk_by(|a, b| a.error == b.error) {
            let pages: Pages = same_error.iter().map(|failed| failed.page).collect();
            notes.push(format!("{} failed: {}", pages.named(), same_error[0].error));
        }
        if !self.unread.is_empty() {
            notes.push(format!(
                "not reached: {}; a PDF tool goes on with pages \"{}\"",
                self.unread.named(),
                self.unread
            ));
        }
        notes
    }
}
