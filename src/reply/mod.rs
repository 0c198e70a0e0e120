//! What a tool returns, and the one renderer that turns it into an answer for each way in.

pub mod paging;
mod picture;
mod render;

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::render::{Answer, harmless};
use crate::Result;
use crate::output::{Format, Output, write_data};

/// A tool's result, before any budget is applied.
#[derive(Clone, Debug)]
pub struct Reply {
    body: Body,
    heading: Option<String>,
    notes: Vec<String>,
    warnings: Vec<String>,
    typed: Option<Value>,
    rows: Option<&'static str>,
    images: Vec<Image>,
    failed: bool,
}

#[derive(Clone, Debug)]
enum Body {
    View(String),
    Text(String),
    Content(String),
    Data(Value),
}

/// A picture for the model, at most 1,568 px a side and 700 KB.
#[derive(Clone, Debug)]
pub struct Image {
    /// The encoded picture.
    pub bytes: Vec<u8>,
    /// `image/png` or `image/jpeg`.
    pub mime: &'static str,
    /// The file that holds the original. Without one, a command saves the picture in the output folder.
    pub file: Option<PathBuf>,
}

impl From<Value> for Reply {
    /// As [`Reply::data`], without making a copy.
    fn from(data: Value) -> Self {
        Self::of(Body::Data(data))
    }
}

impl Reply {
    fn of(body: Body) -> Self {
        let (heading, notes, warnings, typed, rows, images) = Default::default();
        Self { body, heading, notes, warnings, typed, rows, images, failed: false }
    }

    /// Text that is never cut: a view that has folded itself into [`crate::Call::view_chars`], or a short message.
    pub fn view(text: impl Into<String>) -> Self {
        Self::of(Body::View(text.into()))
    }

    /// Text that is paged by `max_chars` and `offset`.
    pub fn text(text: impl Into<String>) -> Self {
        Self::of(Body::Text(text.into()))
    }

    /// A page's own text: paged, and over MCP put between `<page>` lines that it cannot forge.
    pub fn content(text: impl Into<String>) -> Self {
        Self::of(Body::Content(text.into()))
    }

    /// JSON. Over budget it stays valid, with a part of its main list and `more` to say how to go on.
    pub fn data(data: impl Serialize) -> Result<Self> {
        Ok(Self::of(Body::Data(serde_json::to_value(data)?)))
    }

    /// Names the member of the data that holds its rows, for paging and for files. Otherwise it is the largest.
    pub fn with_rows(self, member: &'static str) -> Self {
        Self { rows: Some(member), ..self }
    }

    /// Lines above the text over MCP, such as address and title. A command prints the text alone.
    pub fn with_heading(self, heading: impl Into<String>) -> Self {
        Self { heading: Some(heading.into()), ..self }
    }

    /// A remark: below the text over MCP, in `notes` of data, and on stderr for a command.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// A note that the result may not be what was wanted. A tool that runs this one passes it on.
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        let note = self.warnings.push_mut(warning.into()).clone();
        self.with_note(note)
    }

    /// The notes that are warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What `--json` and `.json` files give for a reply in text. [`Reply::content`] adds its text as `content`.
    pub fn with_typed(self, typed: impl Serialize) -> Result<Self> {
        Ok(Self { typed: Some(serde_json::to_value(typed)?), ..self })
    }

    /// Adds a picture.
    pub fn with_image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }

    /// Marks the reply as a failure that still has something to show.
    pub fn failed(self) -> Self {
        Self { failed: true, ..self }
    }

    /// If it is marked as a failure, its last remark, which gives the cause.
    pub fn failure(&self) -> Option<String> {
        self.failed.then(|| self.notes.last().cloned().unwrap_or_default())
    }

    /// The reply as JSON.
    pub(crate) fn into_data(self) -> Value {
        match (self.body, self.typed) {
            (Body::Data(data), _) => data,
            (Body::Content(text), typed) => {
                let mut data = typed.filter(Value::is_object).unwrap_or_else(|| json!({}));
                data["content"] = text.into();
                data
            }
            (_, Some(typed)) => typed,
            (Body::View(text) | Body::Text(text), None) => json!({"text": text}),
        }
    }

    /// Writes the whole reply to a file, and gives the reply that says so.
    pub(crate) fn save(mut self, output: &Output) -> Result<Self> {
        let format = Format::of(&output.path)?;
        let (heading, failed, rows) = (self.heading.take(), self.failed, self.rows);
        let (notes, images) = (std::mem::take(&mut self.notes), std::mem::take(&mut self.images));
        let receipt = match (&self.body, format) {
            (Body::View(text) | Body::Text(text) | Body::Content(text), Format::Markdown | Format::Text) => {
                output.write(text.as_bytes())?;
                json!({"output": output.path, "chars": text.chars().count()})
            }
            _ => write_data(output, format, self.into_data(), rows)?,
        };
        Ok(Self { heading, notes, images, failed, ..Self::of(Body::Data(receipt)) })
    }
}
