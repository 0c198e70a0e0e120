//! Owner-only files that are replaced whole or not at all, and read with their format version.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Result, VaultError};

pub(crate) const VERSION: u64 = 1;
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
const TEMP_PREFIX: &str = ".webrain-draft-";

/// Makes `path` and any missing parents, closed to other users. On Windows they inherit the parent's permissions.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces `path` with an owner-only file. A crash at any point leaves the old content or the new.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    create_private_dir(folder)?;
    let mut temp = tempfile::Builder::new().prefix(TEMP_PREFIX).tempfile_in(folder)?;
    temp.write_all(bytes)?;
    temp.as_file().sync_all()?;
    temp.persist(path)?;
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(())
}

/// Waits for the folder's write lock. The system releases it when the file closes or the process dies.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let path = folder.join("vault.lock");
    let locked = || {
        create_private_dir(folder)?;
        let file = File::options().create(true).write(true).truncate(false).open(&path)?;
        file.lock()?;
        // With the lock held, any temporary file is that of a writer that was killed.
        for item in fs::read_dir(folder)?.flatten() {
            if item.file_name().to_string_lossy().starts_with(TEMP_PREFIX) {
                fs::remove_file(item.path())?;
            }
        }
        Ok(file)
    };
    locked().map_err(VaultError::io(&path))
}

/// Reads a JSON file that carries a `version`; `None` if there is no such file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(VaultError::io(path))?,
    };
    if file.metadata().map_err(VaultError::io(path))?.len() > MAX_FILE_BYTES {
        return Err(VaultError::damaged(path, "it is larger than 256 MB"));
    }
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(VaultError::io(path))?;
    let damaged = |error| VaultError::damaged(path, error);
    match serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version {
        found if found > VERSION => Err(VaultError::Newer { path: path.to_owned(), found }),
        _ => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
    }
}

pub(crate) fn write(path: &Path, content: &impl serde::Serialize) -> Result<()> {
    let bytes = serde_json::to_vec_pretty(content).map_err(io::Error::from);
    bytes.and_then(|bytes| write_private(path, &bytes)).map_err(VaultError::io(path))
}
