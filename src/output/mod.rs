//! Files for the caller: written whole or not at all, and never over another without `overwrite`.

mod rows;

use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

pub use self::rows::{RowWriter, columns};
use crate::reply::paging::size;
use crate::{Context, Error, Result};

/// The format that a file's extension asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One JSON value.
    Json,
    /// One JSON value a line.
    JsonLines,
    /// Cells with this separator between them.
    Separated(u8),
    /// Text as it is, and rows as a table.
    Markdown,
    /// Text as it is, and rows as JSON lines.
    Text,
}

impl Format {
    /// The format of `path`.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("json") => Ok(Self::Json),
            Some("jsonl" | "ndjson") => Ok(Self::JsonLines),
            Some("csv") => Ok(Self::Separated(b',')),
            Some("tsv") => Ok(Self::Separated(b'\t')),
            Some("md" | "markdown") => Ok(Self::Markdown),
            Some("txt" | "html" | "htm" | "xml" | "steps" | "log") => Ok(Self::Text),
            _ => Err(Error::usage(format!("the extension of {} names no format", path.display()))
                .next("end it in .json, .jsonl, .csv, .tsv, .md, .txt or .html")),
        }
    }
}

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

/// Writes `data`, or for a format of rows its member `rows`, and gives a receipt with the members that are short.
pub(crate) fn write_data(output: &Output, format: Format, data: Value, rows: Option<&str>) -> Result<Value> {
    let members = || data.as_object().into_iter().flatten();
    let largest = || members().max_by_key(|(_, value)| size(value)).map(|(key, _)| key.as_str());
    let member = rows.or_else(largest).filter(|member| data[member].is_array());
    let list =
        member.map_or(&data, |member| &data[member]).as_array().map_or(std::slice::from_ref(&data), Vec::as_slice);
    let is_table = |item: &Value| item.as_array().is_some_and(|rows| rows.iter().all(Value::is_object));
    let tables: Vec<&[Value]> = if !list.is_empty() && list.iter().all(is_table) {
        list.iter().filter_map(Value::as_array).map(Vec::as_slice).collect()
    } else {
        vec![list]
    };

    output.write_with(|file| match (format, &data) {
        (Format::Text | Format::Markdown, Value::String(text)) => Ok(file.write_all(text.as_bytes())?),
        (Format::Json, _) => {
            serde_json::to_writer_pretty(&mut *file, &data)?;
            Ok(writeln!(file)?)
        }
        (Format::Markdown, _) => tables.iter().enumerate().try_for_each(|(index, table)| {
            file.write_all(if index > 0 { b"\n" } else { b"" })?;
            RowWriter::write_all(&mut *file, format, table.iter())
        }),
        _ => RowWriter::write_all(file, format, tables.iter().copied().flatten()),
    })?;

    let mut receipt = json!({"output": output.path, "rows": tables.iter().map(|table| table.len()).sum::<usize>()});
    for (key, value) in members().filter(|(key, value)| Some(key.as_str()) != member && size(value) <= 1_000) {
        if receipt.get(key).is_none() && size(&receipt) < 4_000 {
            receipt[key] = value.clone();
        }
    }
    Ok(receipt)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(name: &str, data: Value) -> String {
        let folder = tempfile::tempdir().unwrap();
        let output = Output { path: folder.path().join(name), overwrite: false };
        write_data(&output, Format::of(&output.path).unwrap(), data, None).unwrap();
        std::fs::read_to_string(output.path).unwrap()
    }

    #[test]
    fn the_extension_picks_the_format() {
        let data = json!({"count": 2, "data": [{"a": 1, "b": "x|y"}, {"c": ["p", "q"], "a": "two\nlines"}]});
        assert_eq!(serde_json::from_str::<Value>(&written("a.json", data.clone())).unwrap(), data);
        assert_eq!(written("a.jsonl", data.clone()).lines().next(), Some(r#"{"a":1,"b":"x|y"}"#));
        assert_eq!(written("a.CSV", data.clone()), "a,b,c\n1,x|y,\n\"two\nlines\",,\"[\"\"p\"\",\"\"q\"\"]\"\n");
        assert!(written("a.md", data).starts_with("| a | b | c |\n|---|---|---|\n| 1 | x\\|y |  |\n| two<br>lines |"));
        assert_eq!(written("a.csv", json!({"tables": [[{"a": 1}], [{"a": 2}]]})), "a\n1\n2\n");
        assert_eq!(written("a.csv", json!({"urls": ["x", "y"]})), "value\nx\ny\n");
    }

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let cells = ["=1+1", " @SUM(A1)", "-2+3", "+A1", "-5", "+1.5", "-1,234.50", "-3%", "-1e-3", "-"];
        let csv = written("a.tsv", cells.iter().map(|cell| json!({"=h": cell})).collect());
        let expected = ["'=h", "'=1+1", "' @SUM(A1)", "'-2+3", "'+A1", "-5", "+1.5", "-1,234.50", "-3%", "-1e-3", "-"];
        assert_eq!(csv.lines().collect::<Vec<_>>(), expected);
    }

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
