//! The rows of long work on their way out, as they come: to `output`, to the terminal, and to the call's job.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{BufWriter, ErrorKind, Seek, Write};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::results::{Printer, Results};
use crate::output::{self, Format, Output, RowWriter};
use crate::reply::paging;
use crate::{Call, Context, Error, Reply, Result, Way};

/// Takes a tool's rows, and makes its reply. Memory does not grow with their size.
pub struct Rows {
    call: Call,
    tool: &'static str,
    started: Instant,
    output: Option<RowFile>,
    printer: Option<Printer>,
    /// A file with a line for each record in this member of the rows. It is written last, when its columns are known.
    sheet: Option<(RowFile, &'static str)>,
}

struct RowFile {
    output: Output,
    format: Format,
    columns: &'static [&'static str],
    resumes: bool,
    /// Opened at the first row, so that work that cannot start leaves an earlier file as it was.
    open: Option<(File, Writer)>,
    /// Where the last whole row ends.
    whole: u64,
}

enum Writer {
    /// Rows arrive as JSON, so these need no parsing.
    Lines(BufWriter<File>),
    /// Pages in Markdown follow each other, where a table would fold each into a cell.
    Pages(BufWriter<File>),
    Table(RowWriter<BufWriter<File>>),
}

impl Rows {
    /// Checks `output`, whose formats with cells hold `columns`.
    ///
    /// The file at `resumed` is one that the same rows were written to before. It is written over in place, so it
    /// never loses a row, and it needs no `overwrite`.
    pub fn new(
        call: &Call,
        tool: &'static str,
        columns: &'static [&'static str],
        resumed: Option<&str>,
    ) -> Result<Self> {
        let output = call.output()?.map(|mut output| {
            let resumes = resumed.is_some_and(|path| output.path.as_os_str() == path);
            output.overwrite |= resumes;
            let format = Format::of(&output.path)?;
            output.check().map(|()| RowFile { output, format, columns, resumes, open: None, whole: 0 })
        });
        call.results().columns.get_or_init(|| columns);
        Ok(Self {
            call: call.clone(),
            tool,
            started: Instant::now(),
            output: output.transpose()?,
            printer: None,
            sheet: None,
        })
    }

    /// Has a command with no `output` print one JSON line a row as they come, and its summary on stderr.
    pub fn printed(self) -> Self {
        Self { printer: self.call.results().printer.get().cloned().filter(|_| self.output.is_none()), ..self }
    }

    /// Gives each record in the rows' list `member` a line of its own, if `output` is a spreadsheet.
    pub fn with_records(mut self, member: &'static str) -> Self {
        let is_sheet =
            |file: &mut RowFile| matches!(file.format, Format::Separated(_)) && file.columns.contains(&member);
        Self { sheet: self.output.take_if(is_sheet).map(|file| (file, member)), ..self }
    }

    /// The file that the rows go to, or an empty string.
    pub fn path(&self) -> String {
        self.output.as_ref().map(|file| file.output.path.to_string_lossy().into_owned()).unwrap_or_default()
    }

    /// Adds a row.
    pub fn push(&mut self, row: &impl Serialize) -> Result<()> {
        self.extend(&[serde_json::to_string(row)?])
    }

    /// Adds rows that are JSON already.
    pub fn extend(&mut self, rows: &[String]) -> Result<()> {
        let rows = rows.iter().map(|row| redacted(row)).collect::<Result<Vec<_>>>()?;
        if let Some(print) = &self.printer {
            return match rows.iter().try_for_each(|row| print(row)) {
                // The reader has all that it wants, as `head` does.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                    self.call.cancellation().cancel();
                    Ok(())
                }
                printed => printed.during("cannot print the results"),
            };
        }
        if let Some(file) = &mut self.output {
            file.write(&rows)?;
        }
        if self.output.is_none() || self.call.way() == Way::Mcp {
            self.call.results().append(&rows).during("cannot keep the results in the temporary folder")?;
        }
        Ok(())
    }

    /// Ends the output, and gives the reply: `summary`, with the rows that fit unless they went elsewhere.
    ///
    /// Work that `failed` before its first row makes no file.
    pub fn finish(self, mut summary: Value, failed: bool) -> Result<Reply> {
        let (call, results) = (&self.call, self.call.results());
        let has_output = self.output.is_some() || self.sheet.is_some();
        if let Some((RowFile { output, format, .. }, member)) = self.sheet {
            output.write_with(|file| write_records(results, member, file, format))?;
            summary["output"] = output.path.to_string_lossy().into();
        }
        if let Some(file) = self.output.filter(|file| file.open.is_some() || !failed) {
            summary["output"] = file.output.path.to_string_lossy().into();
            file.finish()?;
        }
        webrain_redact::global().json(&mut summary);
        results.summary.get_or_init(|| summary.clone());
        let reply = if self.printer.is_some() {
            Reply::view("").with_note(summary.to_string())
        } else if has_output {
            Reply::data(summary)?
        } else {
            if call.way() == Way::Mcp {
                let (rows, shortened) = results.fitting(0, call.text_chars().saturating_sub(paging::size(&summary)))?;
                if shortened || rows.len() < results.count() {
                    call.app().jobs.adopt(call, self.tool, self.started);
                }
            }
            results.page(summary, 0, if call.way() == Way::Mcp { call.text_chars() } else { usize::MAX })?
        };
        Ok(if failed { reply.failed() } else { reply })
    }
}

/// An error as a value in a row or a summary: its cause and its next step in one sentence.
pub fn in_one_line(error: impl std::fmt::Display) -> String {
    error.to_string().replace("\nnext: ", "; ").replace('\n', " ")
}

/// Writes each record with the address that it came from as `source_url`. A row with none still gets a line.
fn write_records(results: &Results, member: &str, file: &mut dyn Write, format: Format) -> Result<()> {
    let records = |index| {
        let row = results.row(index)?;
        let found = row[member].as_array().filter(|records| !records.is_empty()).cloned();
        let sourced = found.unwrap_or_else(|| vec![json!({"error": row["error"]})]).into_iter().map(|mut record| {
            record.as_object_mut().map(|record| record.shift_insert(0, "source_url".into(), row["url"].clone()));
            record
        });
        Ok::<Vec<Value>, Error>(sourced.collect())
    };
    let mut columns = Vec::new();
    for index in 0..results.count() {
        let more: Vec<_> =
            output::columns(records(index)?.iter()).into_iter().filter(|name| !columns.contains(name)).collect();
        columns.extend(more);
    }
    let mut table = RowWriter::new(file, format, columns)?;
    (0..results.count()).try_for_each(|index| records(index)?.iter().try_for_each(|record| table.push(record)))?;
    table.finish()
}

fn redacted(row: &str) -> Result<Cow<'_, str>> {
    let redactor = webrain_redact::global();
    if redactor.is_empty() {
        return Ok(row.into());
    }
    let mut value = serde_json::from_str(row)?;
    redactor.json(&mut value);
    Ok(value.to_string().into())
}

impl RowFile {
    fn write(&mut self, rows: &[Cow<str>]) -> Result<()> {
        let (mut file, mut writer) = self.open.take().map_or_else(|| self.create(), Ok)?;
        match writer.write(rows).and_then(|()| Ok(file.stream_position()?)) {
            Ok(end) => (self.whole, self.open) = (end, Some((file, writer))),
            Err(error) => {
                // Half a row is worse than none. The writer goes first, since dropping it writes.
                drop(writer);
                let _ = file.set_len(self.whole);
                return Err(self.failure(error));
            }
        }
        Ok(())
    }

    fn create(&self) -> Result<(File, Writer)> {
        let path = &self.output.path;
        let opened = || -> Result<_> {
            path.parent().map(fs::create_dir_all).transpose()?;
            let file = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .create_new(!self.output.overwrite)
                .open(path)?;
            // Windows would shut readers out too.
            if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Err(Error::new("another run is writing it"));
            }
            if !self.resumes {
                file.set_len(0)?;
            }
            let buffer = BufWriter::with_capacity(256 * 1024, file.try_clone()?);
            let writer = match self.format {
                Format::JsonLines | Format::Text => Writer::Lines(buffer),
                Format::Markdown if self.columns.contains(&"content") => Writer::Pages(buffer),
                format => Writer::Table(RowWriter::new(
                    buffer,
                    format,
                    self.columns.iter().map(|&name| name.into()).collect(),
                )?),
            };
            Ok((file, writer))
        };
        opened().map_err(|error| self.failure(error))
    }

    fn finish(mut self) -> Result<()> {
        let (mut file, writer) = self.open.take().map_or_else(|| self.create(), Ok)?;
        let ended = if let Writer::Table(table) = writer { table.finish() } else { Ok(()) };
        let trimmed = ended.and_then(|()| Ok(file.stream_position().and_then(|end| file.set_len(end))?));
        trimmed.map_err(|error| self.failure(error))
    }

    fn failure(&self, error: Error) -> Error {
        error.during(format!("cannot write {}", self.output.path.display()))
    }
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
