//! A whole PDF as one text or as its tables, and what has to be said of it.

use crate::grid::Grid;
use crate::{Error, Format, HOW_TO_GET_TESSERACT, Info, PageText, Pages, Reader, Reading, Scan};

/// The text of a PDF.
#[derive(Debug)]
pub struct Document {
    /// Its title, author and size.
    pub info: Info,
    /// All pages, and after them a line for each of [`Reading::text_notes`].
    pub content: String,
}

impl Reader<'_> {
    /// The pages as one text, for tools that read whatever an address turns out to hold.
    pub async fn document(&self, format: Format) -> Result<Document, Error> {
        let reading = self.text(format).await?;
        if let Some(error) = reading.unreadable() {
            return Err(error);
        }
        let mut parts = vec![reading.joined(format)];
        for note in reading.text_notes() {
            parts.push(format!("[{note}]"));
        }
        Ok(Document { info: reading.info, content: parts.join("\n\n").trim_start().to_owned() })
    }
}

impl Reading<PageText> {
    /// The pages as one text. In Markdown, each page of several follows a comment with its number.
    pub fn joined(&self, format: Format) -> String {
        let is_marked = format == Format::Markdown && self.info.page_count > 1;
        let marked = |PageText { page, text, .. }: &PageText| {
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

    /// The scanned pages of which this became.
    pub fn scans(&self, outcome: Scan) -> Vec<u32> {
        self.items.iter().filter(|item| item.scan == Some(outcome)).map(|item| item.page).collect()
    }

    /// Why there is nothing to read, if no page gave more than a stamp. Blank pages among others are no failure.
    pub fn unreadable(&self) -> Option<Error> {
        let has_text = |item: &PageText| !item.text.is_empty() && item.scan != Some(Scan::Unread);
        if self.items.iter().any(has_text) || !self.unread.is_empty() {
            return None;
        }
        match self.failed.first() {
            _ if !self.scans(Scan::Unread).is_empty() => Some(Error::NeedsTesseract),
            Some(failed) => Some(Error::NoPage(failed.error.clone())),
            None if self.items.len() == self.info.page_count as usize => Some(Error::NoText),
            None => None,
        }
    }

    /// [`Reading::notes`], after those on scans and on pages without text.
    pub fn text_notes(&self) -> Vec<String> {
        let is_blank = |page: &u32| self.items.iter().any(|item| item.page == *page && item.scan.is_none());
        let blank = self.without_text().into_iter().filter(is_blank).collect();
        let kinds = [
            (self.scans(Scan::Recognised), "recognised by OCR, so letters and digits may be wrong: {}".to_owned()),
            (self.scans(Scan::Unread), format!("scanned, and not read: {{}}; {HOW_TO_GET_TESSERACT}")),
            (
                self.scans(Scan::Illegible),
                "no words were recognised in the picture on {}: pdf_render shows it".to_owned(),
            ),
            (blank, "no text on {} (scanned or blank): pdf_render shows what is there".to_owned()),
        ];
        let mut notes = Vec::new();
        for (pages, note) in kinds.into_iter().filter(|(pages, _)| !pages.is_empty()) {
            notes.push(note.replace("{}", &Pages::from_iter(pages).named()));
        }
        notes.extend(self.notes());
        notes
    }

    /// The tables that [`Reader::tables`] found, as HTML. One that runs over several pages is one.
    pub fn tables_as_html(&self) -> String {
        let mut tables: Vec<(Grid, Option<&str>)> = Vec::new();
        for part in self.items.iter().flat_map(|item| &item.tables) {
            match tables.last_mut() {
                Some((grid, _)) if part.continues => grid.append_after_break(part.grid.clone()),
                _ => tables.push((part.grid.clone(), part.caption.as_deref())),
            }
        }
        let mut html = String::new();
        for (grid, caption) in tables {
            grid.write_html(&mut html, caption, None, grid.header_rows());
        }
        html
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
