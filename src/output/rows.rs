//! Writes rows one at a time in any format, so that what a page said stays text.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;

use serde_json::Value;

use super::format::Format;
use crate::Result;

/// The column of a row that is not an object.
const VALUE: &str = "value";

/// Every key of the rows, in order of first appearance.
pub fn columns<'a>(rows: impl Iterator<Item = &'a Value>) -> Vec<String> {
    let mut seen = HashSet::new();
    let keys = rows.flat_map(|row| match row {
        Value::Object(members) => members.keys().cloned().collect(),
        Value::Array(cells) => (1..=cells.len()).map(|number| number.to_string()).collect(),
        _ => vec![VALUE.to_owned()],
    });
    keys.filter(|key| seen.insert(key.clone())).collect()
}

/// Streams rows into a file.
pub struct RowWriter<W: Write> {
    sink: Sink<W>,
    format: Format,
    columns: Vec<String>,
    count: usize,
}

enum Sink<W: Write> {
    Plain(W),
    Separated(Box<csv::Writer<W>>),
}

impl<W: Write> RowWriter<W> {
    /// Starts a file. Formats with cells hold only `columns`.
    pub fn new(file: W, format: Format, columns: Vec<String>) -> Result<Self> {
        let mut sink = match format {
            Format::Separated(by) => {
                Sink::Separated(Box::new(csv::WriterBuilder::new().delimiter(by).from_writer(file)))
            }
            _ => Sink::Plain(file),
        };
        let names = columns.iter().map(|name| Cow::from(name.as_str()));
        match (&mut sink, format) {
            (Sink::Plain(file), Format::Json) => file.write_all(b"[")?,
            _ if columns.is_empty() => {}
            (Sink::Separated(file), _) => file.write_record(names.map(spreadsheet_cell))?,
            (Sink::Plain(file), Format::Markdown) => {
                writeln!(file, "{}\n|{}", markdown_row(names), "---|".repeat(columns.len()))?;
            }
            _ => {}
        }
        Ok(Self { sink, format, columns, count: 0 })
    }

    /// Writes all of `rows`, with a column for every key among them.
    pub fn write_all<'a>(file: W, format: Format, mut rows: impl Iterator<Item = &'a Value> + Clone) -> Result<()> {
        let mut writer = Self::new(file, format, columns(rows.clone()))?;
        rows.try_for_each(|row| writer.push(row))?;
        writer.finish()
    }

    /// Adds a row.
    pub fn push(&mut self, row: &Value) -> Result<()> {
        let mut row = std::borrow::Cow::Borrowed(row);
        if !webrain_redact::global().is_empty() {
            crate::secrets::mask_data(row.to_mut());
        }
        let row = &*row;
        let cells = self.columns.iter().map(|column| cell(row, column));
        match (&mut self.sink, self.format) {
            (Sink::Separated(file), _) => file.write_record(cells.map(spreadsheet_cell))?,
            (Sink::Plain(file), Format::Markdown) => writeln!(file, "{}", markdown_row(cells))?,
            (Sink::Plain(file), Format::Json) => write!(file, "{}\n{row}", if self.count > 0 { "," } else { "" })?,
            (Sink::Plain(file), Format::Text) if row.is_string() => writeln!(file, "{}", cell(row, VALUE))?,
            (Sink::Plain(file), _) => writeln!(file, "{row}")?,
        }
        self.count += 1;
        Ok(())
    }

    /// Hands what is buffered to the file.
    pub fn flush(&mut self) -> Result<()> {
        match &mut self.sink {
            Sink::Plain(file) => Ok(file.flush()?),
            Sink::Separated(file) => Ok(file.flush()?),
        }
    }

    /// Ends the file.
    pub fn finish(mut self) -> Result<()> {
        if let (Sink::Plain(file), Format::Json) = (&mut self.sink, self.format) {
            file.write_all(b"\n]\n")?;
        }
        self.flush()
    }
}

fn cell<'a>(row: &'a Value, column: &str) -> Cow<'a, str> {
    let value = match row {
        Value::Object(members) => members.get(column),
        Value::Array(cells) => column.parse::<usize>().ok().and_then(|number| cells.get(number.checked_sub(1)?)),
        _ => (column == VALUE).then_some(row),
    };
    match value {
        None | Some(Value::Null) => "".into(),
        Some(Value::String(text)) => text.into(),
        Some(other) => other.to_string().into(),
    }
}

/// Spreadsheets run a cell that starts with one of four signs, unless it is only a signed amount.
fn spreadsheet_cell(text: Cow<'_, str>) -> Vec<u8> {
    let start = text.trim_start();
    let amount = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,% \u{a0}$€£¥".contains(c));
    let formula = start.starts_with(['=', '@'])
        || start.strip_prefix(['+', '-']).is_some_and(|rest| !amount(rest) && !start.parse().is_ok_and(f64::is_finite));
    if formula { format!("'{text}") } else { text.into_owned() }.into_bytes()
}

fn markdown_row<'a>(cells: impl Iterator<Item = Cow<'a, str>>) -> String {
    cells.fold("|".to_owned(), |mut line, cell| {
        line.push(' ');
        for c in cell.chars() {
            match c {
                '\\' | '|' | '<' | '[' | '`' | '*' => line.extend(['\\', c]),
                '\n' => line.push_str("<br>"),
                '\r' => {}
                _ => line.push(c),
            }
        }
        line + " |"
    })
}
