//! The rows of long work on their way out, as they come: to `output`, to the terminal, and to the call's job.

mod file;

use std::borrow::Cow;
use std::io::{ErrorKind, Write};

use serde::Serialize;
use serde_json::{Value, json};

use self::file::RowFile;
use crate::jobs::{Printer, Results};
use crate::output::{self, Format, Output, RowWriter};
use crate::reply::Status;
use crate::text::json_size;
use crate::{Call, Context, Error, Frontend, Reply, Result};

/// Takes a tool's rows, and makes its reply. Memory does not grow with their size.
pub struct Rows {
    call: Call,
    tool: &'static str,
    destination: Destination,
}

/// The file in which an earlier run of the same work left its rows. It needs no `overwrite`.
#[derive(Clone, Copy)]
pub enum Earlier<'a> {
    /// They come again as they were, and are written over in place.
    Same(&'a str),
    /// Others take their place, once those are whole.
    Outdated(&'a str),
}

enum Destination {
    /// The reply, and the call's job for those that do not fit.
    Reply,
    Terminal(Printer),
    File(RowFile),
    /// A file with a line for each record in this member of the rows. It is written last, when its columns are known.
    Records(Output, &'static str),
}

impl Rows {
    /// Checks `output`, whose formats with cells hold `columns`.
    pub fn new(
        call: &Call,
        tool: &'static str,
        columns: &'static [&'static str],
        earlier: Option<Earlier>,
    ) -> Result<Self> {
        let destination = match call.output()? {
            Some(mut output) => {
                let resumes = matches!(earlier, Some(Earlier::Same(path)) if output.path.as_os_str() == path);
                output.overwrite |= matches!(earlier, Some(Earlier::Outdated(path)) if output.path.as_os_str() == path);
                Destination::File(RowFile::new(output, columns, resumes)?)
            }
            None => Destination::Reply,
        };
        call.results().columns.get_or_init(|| columns);
        Ok(Self { call: call.clone(), tool, destination })
    }

    /// Has a command with no `output` print one JSON line a row as they come, and its summary on stderr.
    pub fn printed(mut self) -> Self {
        if let (Destination::Reply, Some(printer)) = (&self.destination, self.call.results().printer.get()) {
            self.destination = Destination::Terminal(printer.clone());
        }
        self
    }

    /// Gives each record in the rows' list `member` a line of its own, if `output` is a spreadsheet.
    pub fn with_records(mut self, member: &'static str) -> Self {
        if let Destination::File(file) = &self.destination
            && file.is_spreadsheet_with(member)
        {
            self.destination = Destination::Records(file.output.clone(), member);
        }
        self
    }

    /// The file that the rows are for, or an empty string.
    pub fn path(&self) -> String {
        match &self.destination {
            Destination::File(file) => file.output.path.to_string_lossy().into_owned(),
            _ => String::new(),
        }
    }

    /// Adds a row.
    pub fn push(&mut self, row: &impl Serialize) -> Result<()> {
        self.extend(&[serde_json::to_string(row)?])
    }

    /// Adds rows.
    pub fn push_all(&mut self, rows: impl Iterator<Item = Value>) -> Result<()> {
        self.extend(&rows.map(|row| row.to_string()).collect::<Vec<_>>())
    }

    /// Adds rows that are JSON already.
    pub fn extend(&mut self, rows: &[impl AsRef<str>]) -> Result<()> {
        let rows = rows.iter().map(|row| redacted(row.as_ref())).collect::<Result<Vec<_>>>()?;
        match &mut self.destination {
            Destination::Terminal(print) => match rows.iter().try_for_each(|row| print(row)) {
                // The reader has all that it wants, as `head` does.
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.call.cancellation().cancel(),
                printed => printed.during("cannot print the results")?,
            },
            Destination::File(file) => {
                file.write(&rows)?;
                // Over MCP the call may become a job, which shows its rows.
                if self.call.frontend() == Frontend::Mcp {
                    keep(&self.call, &rows)?;
                }
            }
            Destination::Reply | Destination::Records(..) => keep(&self.call, &rows)?,
        }
        Ok(())
    }

    /// Ends the output, and gives the reply: `summary`, with the rows that fit unless they went elsewhere.
    ///
    /// Only whole work replaces an existing file. Work that ends before its first row makes none.
    pub fn finish(self, summary: impl Serialize, status: Status) -> Result<Reply> {
        let Self { call, tool, destination } = self;
        let results = call.results();
        let mut summary = serde_json::to_value(summary)?;
        webrain_redact::global().json(&mut summary);
        let mut kept_note = None;
        let is_printed = matches!(destination, Destination::Terminal(_));
        let is_in_reply = matches!(destination, Destination::Reply);
        match destination {
            Destination::Reply | Destination::Terminal(_) => {}
            Destination::File(mut file) => {
                if file.replaces() && !matches!(status, Status::Whole) {
                    kept_note = Some(file.output.kept_note());
                }
                match status {
                    Status::Whole => summary["output"] = json!(file.commit()?),
                    Status::Failed(_) if file.replaces() => file.discard(),
                    _ if file.has_rows() => summary["output"] = json!(file.close()?),
                    _ => {}
                }
            }
            Destination::Records(output, member) => {
                let (destination, note) = status.destination(&output);
                kept_note = note;
                if let Some(output) = destination {
                    let format = Format::of(&output.path)?;
                    output.write_with(|file| write_records(results, member, file, format))?;
                    summary["output"] = json!(output.path);
                }
            }
        }
        results.summary.get_or_init(|| summary.clone());
        let reply = if is_printed {
            Reply::message("").with_note(summary.to_string())
        } else if is_in_reply {
            first_rows(&call, tool, summary)?
        } else {
            Reply::own_data(summary)?.already_paged()
        };
        Ok(reply.with_notes(kept_note).with_status(status))
    }
}

fn keep(call: &Call, rows: &[Cow<str>]) -> Result<()> {
    call.results().append(rows).during("cannot keep the results in the temporary folder")
}

/// `summary` with the rows that fit. If some do not, the call becomes a job, through which they can be had.
fn first_rows(call: &Call, tool: &'static str, summary: Value) -> Result<Reply> {
    let results = call.results();
    if call.frontend() != Frontend::Mcp {
        return results.page(summary, 0, usize::MAX);
    }
    let (rows, shortened) = results.fitting(0, call.text_chars().saturating_sub(json_size(&summary)))?;
    if shortened || rows.len() < results.count() {
        call.become_job(tool);
    }
    results.page(summary, 0, call.text_chars())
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
