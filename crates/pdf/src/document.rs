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
    let reading = Reader { deadline, ..Reader::new(Source::Bytes(bytes)) }.text(format, None).await?;
    let is_marked = format == Format::Markdown && reading.info.page_count > 1;
    let with_text = reading.items.iter().filter(|page| !page.text.is_empty());
    let pages = with_text.map(
        |PageText { page, text }| if is_marked { format!("<!-- page {page} -->\n\n{text}") } else { text.clone() },
    );
    let notes = reading.notes().into_iter().map(|note| format!("[{note}]"));
    let content = pages.chain(notes).collect::<Vec<_>>().join("\n\n");
    Ok(Document { info: reading.info, content })
}

impl Reading<PageText> {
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

    /// A sentence for each reason that text is missing, with the next step.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.info.truncated {
            notes.push("The PDF is truncated, so pages or parts of them may be missing.".to_owned());
        }
        let blank: Pages = self.without_text().into_iter().collect();
        if !blank.is_empty() {
            notes.push(format!("No text on {} (scanned or blank): pdf_render shows what is there.", blank.named()));
        }
        for alike in self.failed.chunk_by(|a, b| a.error == b.error) {
            let pages: Pages = alike.iter().map(|failed| failed.page).collect();
            notes.push(format!("Could not read all of {}: {}.", pages.named(), alike[0].error));
        }
        if !self.unread.is_empty() {
            notes.push(format!(
                "Not read yet: {}. Call pdf_extract with pages \"{}\".",
                self.unread.named(),
                self.unread
            ));
        }
        notes
    }
}
