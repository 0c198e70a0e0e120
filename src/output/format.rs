//! The formats of output files.

use std::path::Path;

use crate::{Error, Result};

/// The format that a file's extension asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON value.
    Json,
    /// One JSON value a line.
    JsonLines,
    /// Cells with this separator between them.
    Separated(u8),
    /// Text as it is, and rows as a table.
    Markdown,
    /// Text as it is, and rows as JSON lines.
    Text,
}

impl Format {
    /// The format of `path`.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json" | "har") => Ok(Self::Json),
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("csv") => Ok(Self::Separated(b',')),
            Some("tsv") => Ok(Self::Separated(b'\t')),
            Some("md" | "markdown") => Ok(Self::Markdown),
            Some("txt" | "html" | "htm" | "xml" | "steps" | "log") => Ok(Self::Text),
            _ => Err(Error::usage(format!("the extension of {} names no format", path.display()))
                .next("end it in .json, .jsonl, .csv, .tsv, .md, .txt or .html")),
        }
    }
}
