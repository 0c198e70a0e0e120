//! A file that rows are streamed into. One that is to be replaced stays as it is until the new one is whole.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::output::{Format, Output, RowWriter};
use crate::{Context, Error, Result};

const BUFFER_BYTES: usize = 256 * 1024;

pub(super) struct RowFile {
    /// The file that the caller asked for.
    pub output: Output,
    /// Where the rows go until they are whole, if they are to replace an existing file.
    partial: Option<PathBuf>,
    format: Format,
    columns: &'static [&'static str],
    /// Whether the file holds these same rows from an earlier run. They are written over in place, so none is lost.
    resumes: bool,
    /// Opened at the first row, so that work that cannot start makes no file.
    open: Option<(File, Writer)>,
    /// Where the last whole row ends.
    whole_bytes: u64,
}

enum Writer {
    /// Rows arrive as JSON, so these need no parsing.
    Lines(BufWriter<File>),
    /// Pages in Markdown follow each other, where a table would fold each into a cell.
    Pages(BufWriter<File>),
    Table(RowWriter<BufWriter<File>>),
}

impl RowFile {
    /// Checks that `output` can be written. A file that is resumed needs no `overwrite`.
    pub fn new(mut output: Output, columns: &'static [&'static str], resumes: bool) -> Result<Self> {
        let format = Format::of(&output.path)?;
        let partial = output.for_partial().map(|beside| beside.path);
        output.overwrite |= resumes;
        output.check()?;
        let resumes = resumes && partial.is_none();
        Ok(Self { output, partial, format, columns, resumes, open: None, whole_bytes: 0 })
    }

    pub fn is_spreadsheet_with(&self, column: &str) -> bool {
        matches!(self.format, Format::Separated(_)) && self.columns.contains(&column)
    }

    pub fn has_rows(&self) -> bool {
        self.open.is_some()
    }

    /// Whether finishing would replace a file that was there before.
    pub fn replaces(&self) -> bool {
        self.partial.is_some()
    }

    /// The file that the rows are going into.
    fn path(&self) -> &Path {
        self.partial.as_ref().unwrap_or(&self.output.path)
    }

    pub fn write(&mut self, rows: &[Cow<str>]) -> Result<()> {
        let (mut file, mut writer) = self.take_open()?;
        match writer.write(rows).and_then(|()| Ok(file.stream_position()?)) {
            Ok(end) => {
                self.whole_bytes = end;
                self.open = Some((file, writer));
                Ok(())
            }
            Err(error) => {
                // Half a row is worse than none. The writer goes first, since dropping it writes.
                drop(writer);
                let _ = file.set_len(self.whole_bytes);
                Err(error.during(self.cannot_write()))
            }
        }
    }

    /// Ends the file where it is, and gives its path.
    pub fn close(&mut self) -> Result<PathBuf> {
        let (mut file, writer) = self.take_open()?;
        if let Writer::Table(table) = writer {
            table.finish().during(self.cannot_write())?;
        }
        file.stream_position().and_then(|end| file.set_len(end)).during(self.cannot_write())?;
        Ok(self.path().to_owned())
    }

    /// Ends the file, and gives it the name that was asked for.
    pub fn commit(mut self) -> Result<PathBuf> {
        let written = self.close()?;
        if self.replaces() {
            if let Ok(old) = self.output.path.metadata() {
                fs::set_permissions(&written, old.permissions()).during(self.cannot_write())?;
            }
            fs::rename(written, &self.output.path).during(format!("cannot replace {}", self.output.path.display()))?;
        }
        Ok(self.output.path)
    }

    /// Removes the rows that were to replace a file.
    pub fn discard(mut self) {
        if self.open.take().is_some()
            && let Some(partial) = &self.partial
        {
            let _ = fs::remove_file(partial);
        }
    }

    fn take_open(&mut self) -> Result<(File, Writer)> {
        match self.open.take() {
            Some(open) => Ok(open),
            None => self.create().during(self.cannot_write()),
        }
    }

    fn create(&self) -> Result<(File, Writer)> {
        if self.replaces()
            && let Ok(old) = File::open(&self.output.path)
        {
            lock(&old)?;
        }
        if let Some(folder) = self.path().parent() {
            fs::create_dir_all(folder)?;
        }
        let mut options = File::options();
        options.write(true).create(true).truncate(false).create_new(!self.output.overwrite);
        let file = options.open(self.path())?;
        lock(&file)?;
        if !self.resumes {
            file.set_len(0)?;
        }
        let buffer = BufWriter::with_capacity(BUFFER_BYTES, file.try_clone()?);
        let writer = match self.format {
            Format::JsonLines | Format::Text => Writer::Lines(buffer),
            Format::Markdown if self.columns.contains(&"content") => Writer::Pages(buffer),
            format => {
                let columns = self.columns.iter().map(|&name| name.into()).collect();
                Writer::Table(RowWriter::new(buffer, format, columns)?)
            }
        };
        Ok((file, writer))
    }

    fn cannot_write(&self) -> String {
        format!("cannot write {}", self.path().display())
    }
}

/// Keeps other runs from writing the file while it is open. On Windows a lock would shut readers out too.
fn lock(file: &File) -> Result<()> {
    if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        return Err(Error::new("another run is writing it"));
    }
    Ok(())
}

impl Writer {
    fn write(&mut self, rows: &[Cow<str>]) -> Result<()> {
        for row in rows {
            match self {
                Self::Lines(file) => writeln!(file, "{row}")?,
                Self::Table(table) => table.push(&serde_json::from_str(row)?)?,
                Self::Pages(file) => {
                    let page: Value = serde_json::from_str(row)?;
                    let text = page["content"].as_str().or(page["error"].as_str()).unwrap_or_default();
                    writeln!(file, "<{}>\n\n{}\n\n---\n", page["url"].as_str().unwrap_or_default(), text.trim_end())?;
                }
            }
        }
        match self {
            Self::Lines(file) | Self::Pages(file) => Ok(file.flush()?),
            Self::Table(table) => table.flush(),
        }
    }
}
