//! Writes a reply's JSON to a file, as it is or as rows.

use serde_json::{Value, json};

use super::file::Output;
use super::format::Format;
use super::rows::RowWriter;
use crate::Result;
use crate::text::json_size;

/// A receipt repeats the members of the data that are at most this long, until it has this many characters.
const MAX_MEMBER_CHARS: usize = 1_000;
const MAX_RECEIPT_CHARS: usize = 4_000;

/// Writes `data`, or for a format of rows its member `rows`, and gives a receipt with the members that are short.
pub(crate) fn write_data(output: &Output, format: Format, data: Value, rows: Option<&str>) -> Result<Value> {
    let members = || data.as_object().into_iter().flatten();
    let largest = || members().max_by_key(|(_, value)| json_size(value)).map(|(key, _)| key.as_str());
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
    for (key, value) in
        members().filter(|(key, value)| Some(key.as_str()) != member && json_size(value) <= MAX_MEMBER_CHARS)
    {
        if receipt.get(key).is_none() && json_size(&receipt) < MAX_RECEIPT_CHARS {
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
}
