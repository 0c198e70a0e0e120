//! The messages between the parent and the parsing child: one request, then a JSON line an event.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::grid::Grid;
use crate::{Error, Pages};

/// The child's exit code when it passed [`Limits::memory`].
pub(crate) const OUT_OF_MEMORY: i32 = 86;

/// What one PDF may cost.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    /// The size of the file, in bytes.
    pub file: u64,
    /// The child's resident memory, in bytes.
    pub memory: u64,
    /// The time to open the file, and the time for each page.
    pub page_time: Duration,
    /// The time for a page whose words have to be recognised.
    pub scan_time: Duration,
    /// The pixels of a rendered page or an embedded image.
    pub pixels: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file: 512 << 20,
            memory: 1536 << 20,
            page_time: Duration::from_secs(20),
            scan_time: Duration::from_secs(120),
            pixels: 100_000_000,
        }
    }
}

/// How text is written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    /// With headings, lists, tables, code and links.
    Markdown,
    /// The words alone, with tabs between the cells of a table.
    Plain,
}

/// What is known of the whole document.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Info {
    /// How many pages it has.
    pub page_count: u32,
    /// The title that it declares.
    pub title: Option<String>,
    /// The author that it declares.
    pub author: Option<String>,
    /// Whether its end is missing, so that pages or their parts may be too.
    pub truncated: bool,
}

/// The text of one page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageText {
    /// The page's number, from 1.
    pub page: u32,
    /// Empty for a blank page, and for a scan that could not be read.
    pub text: String,
    /// Set if its words are in a picture.
    pub scan: Option<Scan>,
    pub(crate) tables: Vec<TablePart>,
}

/// What became of a scanned page.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Scan {
    /// Tesseract read it.
    Recognised,
    /// Tesseract found no words in it.
    Illegible,
    /// Tesseract is not installed.
    Unread,
}

/// As much of a table as is on one page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TablePart {
    pub grid: Grid,
    pub caption: Option<String>,
    /// Whether these are more rows of the table before it. They then have its columns, and no header.
    pub continues: bool,
}

/// An office document as a web page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Converted {
    /// Its text, lists and tables.
    pub html: String,
    /// What is wrong with it, if that may have cost a part of its text.
    pub damage: Option<String>,
}

/// An image file that the child wrote.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Picture {
    /// The page that it comes from.
    pub page: u32,
    /// Where it was written.
    pub path: PathBuf,
    /// For a tile, its left and top edge in the rendered page, in pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tile: Option<(u32, u32)>,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TextOptions {
    pub format: Format,
    pub with_tables: bool,
    pub no_links: bool,
    pub languages: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Task {
    Text(TextOptions),
    Render {
        dpi: u32,
        tile_size: Option<u32>,
        folder: PathBuf,
    },
    Images {
        folder: PathBuf,
    },
    /// For an office document, which counts as one page.
    Convert,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Input {
    File(PathBuf),
    /// This many bytes follow the request's line.
    Bytes(usize),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub input: Input,
    pub password: Option<String>,
    pub pages: Pages,
    pub task: Task,
    pub limits: Limits,
    /// Whether the child may start on later pages. If it then crashes, the page that caused it is not known.
    pub works_ahead: bool,
}

/// `Opened` comes first, then any number of `Item`s and one `Done` for each page that it lists.
#[derive(Serialize, Deserialize)]
pub(crate) enum Event<T> {
    Opened {
        info: Info,
        pages: Vec<u32>,
    },
    /// The page is a scan, and gets [`Limits::scan_time`].
    Recognising,
    Item(T),
    Done {
        warning: Option<String>,
    },
    Failed(Error),
}
