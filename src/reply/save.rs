//! Writes a reply to the file that `output` names.

use serde_json::json;

use super::value::{Body, Paging, Reply};
use crate::Result;
use crate::output::{Format, Output, write_data};

impl Reply {
    /// Writes the reply to a file, and gives the reply that says so. Only a whole one replaces an existing file.
    pub(crate) fn save(self, output: &Output) -> Result<Self> {
        let (destination, kept_note) = self.status.destination(output);
        let reply = match destination {
            Some(destination) => self.write(&destination)?,
            None => self,
        };
        Ok(reply.with_notes(kept_note))
    }

    fn write(mut self, output: &Output) -> Result<Self> {
        let format = Format::of(&output.path)?;
        let mut receipt = Self {
            status: self.status.clone(),
            heading: self.heading.take(),
            notes: std::mem::take(&mut self.notes),
            images: std::mem::take(&mut self.images),
            paging: Paging::Off,
            ..Self::message("")
        };
        let write_text = |text: &str| {
            output.write(text.as_bytes())?;
            Ok::<_, crate::Error>(json!({"output": output.path, "chars": text.chars().count()}))
        };
        let takes_text = matches!(format, Format::Markdown | Format::Text);
        receipt.body = Body::Data(match &self.body {
            Body::Message(text) | Body::Text(text) | Body::Content(text) if takes_text => write_text(text)?,
            Body::View(view) if takes_text => write_text(&view.text())?,
            _ => {
                // The receipt repeats the data's short members.
                receipt.has_page_data = self.has_page_data;
                let rows = self.rows;
                write_data(output, format, self.into_data(), rows)?
            }
        });
        Ok(receipt)
    }
}
