//! The tile index in the caller's data folder.

use tokio::task::block_in_place;
use webrain_vision::Index;

use crate::{Call, Context, Error, Result};

const MAX_TAG_CHARS: usize = 100;

/// Works on the tile index. Its folder is its owner's alone, since tiles may show pages behind a sign-in.
pub fn with_index<T>(call: &Call, work: impl FnOnce(&mut Index) -> Result<T, webrain_vision::Error>) -> Result<T> {
    let folder = call.settings().folders.data.join("vision");
    webrain_vault::create_private_dir(&folder).during("cannot make the tile index's folder")?;
    block_in_place(|| work(&mut Index::open(&folder.join("tiles.sqlite"))?)).map_err(failure)
}

/// The error, with its next step.
pub fn failure(error: webrain_vision::Error) -> Error {
    Error::new(&error).next(error.hint())
}

/// A tag as it is stored, whatever its case and the spaces around it.
pub fn tag(written: Option<&str>) -> Result<Option<String>> {
    match written.map(|tag| tag.trim().to_lowercase()).filter(|tag| !tag.is_empty()) {
        Some(tag) if tag.chars().count() > MAX_TAG_CHARS => {
            Err(Error::usage(format!("a tag has at most {MAX_TAG_CHARS} characters")))
        }
        tag => Ok(tag),
    }
}
