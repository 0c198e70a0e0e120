//! `pdf_render` and `pdf_images`: a PDF's pages, and the images on them, as files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use webrain_documents::{Picture, Reading};
use webrain_policy::names;

use crate::arguments::within;
use crate::documents::{Pdf, status_of};
use crate::saved_files::{MAX_SHOWN, folder, listing, show, staging};
use crate::{Access, Call, Context, Effects, Frontend, Reply, Result, Shared, Tool};

/// An A4 or letter page then fits a reply unscaled.
const DPI: u32 = 120;

/// Draw pages of a PDF as images, whole or in tiles.
///
/// Each is saved as a PNG. Over MCP the first 8 are shown, and without `pages` no more are drawn.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PdfRender {
    /// A file, an address, or a tab that shows a PDF, such as t1.
    path: String,
    /// Such as 3, 1-5, 2,4,9-12 or 20-; otherwise all.
    pages: Option<String>,
    /// Pixels an inch; 120 unless set.
    dpi: Option<u32>,
    /// Cut each page into squares of this many pixels, to keep small print legible.
    tile_size: Option<u32>,
    /// For an encrypted PDF.
    password: Option<String>,
    /// The folder for the files; otherwise the output folder.
    dir: Option<PathBuf>,
}

impl Tool for PdfRender {
    type Output = Reply;

    const NAME: &str = "pdf_render";
    const EFFECTS: Effects = Effects::READS.adding_files();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget];

    async fn run(self, call: &Call) -> Result<Reply> {
        let dpi = within("dpi", self.dpi.unwrap_or(DPI), 1..=2400)?;
        let tile_size = self.tile_size.map(|size| within("tile_size", size, 64..=8192)).transpose()?;
        let pdf = Pdf::locate(call, &self.path).await?;
        let mut reader = pdf.reader(call, self.pages.as_deref(), self.password)?;
        reader.enough = (call.frontend() == Frontend::Mcp && self.pages.is_none()).then_some(MAX_SHOWN);
        let staging = Staging::new(call, self.dir.as_deref())?;
        staging.keep(call, &pdf, reader.render(dpi, tile_size, staging.temporary.path()).await)
    }

    fn access(&self) -> Access {
        Access::Background
    }
}

/// Save the images that a PDF's pages show, each once and at its own resolution.
///
/// Charts that are drawn with lines are not images: use `pdf_render` for them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PdfImages {
    /// A file, an address, or a tab that shows a PDF, such as t1.
    path: String,
    /// Such as 3, 1-5, 2,4,9-12 or 20-; otherwise all.
    pages: Option<String>,
    /// For an encrypted PDF.
    password: Option<String>,
    /// The folder for the files; otherwise the output folder.
    dir: Option<PathBuf>,
}

impl Tool for PdfImages {
    type Output = Reply;

    const NAME: &str = "pdf_images";
    const EFFECTS: Effects = Effects::READS.adding_files();
    const SHARED: &[Shared] = &[Shared::Session, Shared::Budget];

    async fn run(self, call: &Call) -> Result<Reply> {
        let pdf = Pdf::locate(call, &self.path).await?;
        let reader = pdf.reader(call, self.pages.as_deref(), self.password)?;
        let staging = Staging::new(call, self.dir.as_deref())?;
        staging.keep(call, &pdf, reader.images(staging.temporary.path()).await)
    }

    fn access(&self) -> Access {
        Access::Background
    }
}

#[derive(Serialize)]
struct Pictures<'a> {
    page_count: u32,
    count: usize,
    images: &'a [Picture],
}

/// Where the parser writes, and the folder that finished pictures move to.
struct Staging {
    temporary: TempDir,
    folder: PathBuf,
}

impl Staging {
    fn new(call: &Call, dir: Option<&Path>) -> Result<Self> {
        let folder = folder(call, dir)?;
        Ok(Self { temporary: staging(&folder)?, folder })
    }

    fn keep(
        &self,
        call: &Call,
        pdf: &Pdf,
        reading: Result<Reading<Picture>, webrain_documents::Error>,
    ) -> Result<Reply> {
        let mut reading = reading.map_err(|error| pdf.failure(error))?;
        for picture in &mut reading.items {
            let name = picture.path.file_name().unwrap_or_default();
            let kept = names::keep_as(
                &self.temporary.path().join(name),
                &self.folder,
                &format!("{}-{}", pdf.stem, name.display()),
            );
            picture.path = kept.during(format!("cannot write in {}", self.folder.display()))?;
        }
        let Reading { info, items, failed, .. } = &reading;
        let data = Pictures { page_count: info.page_count, count: items.len(), images: items };
        let reply = listing(call, &self.folder, data, "images")?.with_notes(reading.notes());
        let reply = show(call, reply, &items.iter().map(|picture| &*picture.path).collect::<Vec<_>>())?;
        Ok(reply.with_status(status_of(!items.is_empty(), failed.len())))
    }
}
