//! Why tiles could not be stored or found.

use std::path::PathBuf;

/// A failure of the index, a service or a model.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages are the documentation")]
pub enum Error {
    #[error("the tile index cannot be used: {0}")]
    Storage(#[from] rusqlite::Error),
    #[error("the tile index {path} cannot be opened: {cause}")]
    Open { path: PathBuf, cause: String },
    #[error("the tile index {path} has format {found}, and this webrain reads format {known}")]
    NewerFormat { path: PathBuf, found: u32, known: u32 },
    #[error("no page has been indexed yet")]
    Empty,
    #[error("no page is indexed under {tag:?}; the tags are {}", .known.join(", "))]
    NoSuchTag { tag: String, known: Vec<String> },
    #[error("the embeddings service {0}")]
    Service(String),
    #[error("the vision model in {folder} cannot be used: {cause}")]
    Model { folder: PathBuf, cause: String },
}

impl Error {
    /// What to try next.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Storage(_) | Self::Open { .. } => {
                "check the disk's free space, or delete the index to start a new one"
            }
            Self::NewerFormat { .. } => "upgrade webrain",
            Self::Empty => "open a page and call vision_index",
            Self::NoSuchTag { .. } => "name one of them, or leave the tag out to search all",
            Self::Service(_) => "check EMBED_URL, EMBED_MODEL, EMBED_API_KEY and EMBED_IMAGES, or unset EMBED_URL",
            Self::Model { .. } => "name a SigLIP model that has config.json, tokenizer.json and model.safetensors",
        }
    }
}
