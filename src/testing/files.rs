//! Finding the step files that paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Context, Error, Result};

const MAX_TESTS: usize = 10_000;
/// What a project's tools fill, which is large and has none of its tests.
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

pub(super) fn is_steps(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("steps"))
}

/// Each file that is named, and the `.steps` files in each folder, once each. A folder with none is an error.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let known = files.len();
        if path.metadata().map_err(Error::usage).during(path.display())?.is_dir() {
            collect(path, &mut files)?;
        } else {
            files.push(path.clone());
        }
        if files.len() == known {
            let error = Error::usage(format!("there is no .steps file in {}", path.display()));
            return Err(error.next("record one with: webrain history --output NAME.steps"));
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    if files.len() > MAX_TESTS {
        return Err(Error::usage(format!("there are over {MAX_TESTS} tests")).next("run a part of them at a time"));
    }
    Ok(files)
}

/// A link to a folder is not followed, since it may lead in a circle.
fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries = folder.read_dir().and_then(Iterator::collect::<Result<Vec<_>, _>>).during(folder.display())?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || SKIPPED_FOLDERS.contains(&name.as_str()) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), files)?;
        } else if is_steps(&entry.path()) {
            files.push(entry.path());
        }
    }
    Ok(())
}
