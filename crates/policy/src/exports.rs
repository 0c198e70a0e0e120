//! A register of the files of secrets that webrain has written for its user, which no agent may read back.
//!
//! A file is known by its length and digest, so a copy under another name is known too.

use std::io;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// Records in `state`, one of webrain's private folders, that a file with this content holds secrets.
pub fn register(state: &Path, content: &[u8]) -> io::Result<()> {
    let folder = folder(state, content.len() as u64);
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join(digest(content)), "")
}

/// Whether the file at `path` has been registered. It is read only if one of its length has.
pub(crate) fn is_registered(state: &Path, path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    let folder = folder(state, metadata.len());
    if !metadata.is_file() || !folder.exists() {
        return false;
    }
    std::fs::read(path).is_ok_and(|content| folder.join(digest(&content)).exists())
}

fn folder(state: &Path, length: u64) -> PathBuf {
    state.join("exports").join(length.to_string())
}

fn digest(content: &[u8]) -> String {
    Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect()
}
