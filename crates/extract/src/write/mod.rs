//! Writing part of a document as Markdown, plain text or HTML.

mod blocks;
mod callouts;
mod code;
mod html;
mod inline;
mod lines;
mod tables;
mod tex;

use serde::{Deserialize, Serialize};

use crate::content::Content;

/// The form that content is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Headings, lists, tables, code, links and images.
    #[default]
    Markdown,
    /// The words alone.
    Text,
    /// Bare structural HTML with absolute addresses.
    Html,
}

impl Content<'_> {
    /// The content as text in `format`.
    pub fn write(&self, format: Format) -> String {
        match format {
            Format::Html => html::clean_html(self),
            Format::Markdown | Format::Text => blocks::write(self, format),
        }
    }
}
