//! The `vision` group: pages as tiles, kept and found again.

mod embed;
mod index;
#[cfg(feature = "local-vision")]
mod local;
mod pixel;
mod retrieve;
mod tiles;

use tokio::task::block_in_place;
use webrain_vision::Index;

use crate::{Call, Context, Error, Result, Spec};

/// The tools of this group, in the order in which they are listed.
pub static TOOLS: &[Spec] =
    &[Spec::of::<pixel::Pixel>(), Spec::of::<index::VisionIndex>(), Spec::of::<retrieve::VisionRetrieve>()];

const MAX_TAG_CHARS: usize = 100;

/// Works on the tile index. Its folder is its owner's alone, since tiles may show pages behind a sign-in.
fn with_index<T>(call: &Call, work: impl FnOnce(&mut Index) -> Result<T, webrain_vision::Error>) -> Result<T> {
    let folder = call.settings().folders.data.join("vision");
    webrain_vault::create_private_dir(&folder).during("cannot make the tile index's folder")?;
    block_in_place(|| work(&mut Index::open(&folder.join("tiles.sqlite"))?)).map_err(failure)
}

fn failure(error: webrain_vision::Error) -> Error {
    Error::new(&error).next(error.hint())
}

/// A tag as it is stored, whatever its case and the spaces around it.
fn tag(written: Option<&str>) -> Result<Option<String>> {
    match written.map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty()) {
        Some(tag) if tag.chars().count() > MAX_TAG_CHARS => {
            Err(Error::usage(format!("a tag has at most {MAX_TAG_CHARS} characters")))
        }
        tag => Ok(tag),
    }
}
