//! Files for the caller: written whole or not at all, and never over another without `overwrite`.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Context, Error, Result};

/// A file to write, which the rules for files have allowed.
#[derive(Clone, Debug)]
pub struct Output {
    /// Where it goes.
    pub path: PathBuf,
    /// Whether an existing file may be replaced.
    pub overwrite: bool,
}

impl Output {
    /// Fails if the file could not take its name. Call it before long work.
    pub fn check(&self) -> Result<()> {
        match self.path.metadata() {
            Ok(found) if !found.is_file() => {
                Err(Error::usage(format!("{} is not an ordinary file", self.path.display())).next("name a file"))
            }
            Ok(_) if !self.overwrite => Err(self.exists()),
            _ => Ok(()),
        }
    }

    /// Where a result goes until it is known to be whole: `NAME.partial.EXT` if a file would be replaced.
    pub fn for_partial(&self) -> Option<Self> {
        if !(self.overwrite && self.path.exists()) {
            return None;
        }
        let extension = self.path.extension().unwrap_or_default();
        Some(Self { path: self.path.with_extension("partial").with_added_extension(extension), overwrite: true })
    }

    /// The note for a file that failed work has not replaced.
    pub fn kept_note(&self) -> String {
        format!("{} was left as it was", self.path.display())
    }

    /// Writes the whole file.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| Ok(file.write_all(bytes)?))
    }

    /// Writes the file through `fill`. If that fails, what was at the path is untouched.
    pub fn write_with<T>(&self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let mut file = BufWriter::new(self.stage()?);
        let filled = fill(&mut file).and_then(|value| Ok((value, file.into_inner()?)));
        let (value, file) = filled.during(format!("cannot write {}", self.path.display()))?;
        self.commit(file)?;
        Ok(value)
    }

    /// A temporary file beside the final one, which is removed unless it is given to [`Output::commit`].
    pub fn stage(&self) -> Result<NamedTempFile> {
        self.check()?;
        let folder = self.path.parent().unwrap_or(Path::new("."));
        let mut builder = tempfile::Builder::new();
        builder.prefix(".webrain-");
        crate::platform::as_ordinary_file(&mut builder, &self.path);
        let file = std::fs::create_dir_all(folder).and_then(|()| builder.tempfile_in(folder));
        file.during(format!("cannot write in {}", folder.display())).or_try("choose another folder")
    }

    /// Gives a staged file its final name.
    pub fn commit(&self, file: NamedTempFile) -> Result<()> {
        let named = if self.overwrite { file.persist(&self.path) } else { file.persist_noclobber(&self.path) };
        match named.map_err(|failure| failure.error) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(self.exists()),
            named => named.map(drop).during(format!("cannot write {}", self.path.display())),
        }
    }

    /// Writes a file that the caller did not name: `name` in `folder`, with a number added if that is taken.
    pub fn write_new(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf> {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        let mut number = 1;
        let mut output = Self { path: folder.join(name), overwrite: false };
        loop {
            match output.write(bytes) {
                Err(_) if output.path.symlink_metadata().is_ok() => number += 1,
                written => return written.map(|()| output.path),
            }
            output.path = folder.join(format!("{stem}-{number}{extension}"));
        }
    }

    fn exists(&self) -> Error {
        Error::new(format!("{} already exists", self.path.display())).next("choose another name, or set overwrite")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_whole_and_only_with_overwrite() {
        let folder = tempfile::tempdir().unwrap();
        let mut output = Output { path: folder.path().join("a.txt"), overwrite: false };
        output.write(b"first").unwrap();
        assert!(output.write(b"second").unwrap_err().to_string().contains("overwrite"));
        output.overwrite = true;
        output
            .write_with(|file| file.write_all(b"half").map_err(Error::from).and(Err::<(), _>(Error::new("stop"))))
            .unwrap_err();
        assert_eq!(std::fs::read(&output.path).unwrap(), b"first");
        assert_eq!(Output::write_new(folder.path(), "a.txt", b"").unwrap(), folder.path().join("a-2.txt"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
