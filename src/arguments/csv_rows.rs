//! The values of variables, from a CSV file as people and spreadsheets save it.

use std::collections::HashMap;

use csv::StringRecord;

use crate::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Titles and notes may stand above the header, which must be among this many rows that are not empty.
const MAX_ROWS_TO_HEADER: usize = 50;
const TOTALS: [&str; 5] = ["total", "totals", "grand total", "sum", "subtotal"];
/// Read after the file as a row of its own. A quote that is never closed swallows it.
const END_MARK: &str = "\0";

/// The values of one row.
#[derive(Debug, Default)]
pub struct Row {
    /// Where it starts in the file.
    pub line: u64,
    /// By the name of their variable.
    pub values: HashMap<String, String>,
}

/// The rows below the header. It must have a column for each `required` variable, and may have one for the `optional`.
pub fn parse(text: &str, required: &[&str], optional: &[&str]) -> Result<Vec<Row>> {
    let text = format!("{text}\n{END_MARK}");
    let variables = [required, optional].concat();
    let mut tables: Vec<_> = SEPARATORS.iter().filter_map(|&by| Table::find(&text, by, &variables)).collect();
    // A header of one column does not show its separator, so each is tried until one fits the rows too.
    tables.sort_by_key(|table| std::cmp::Reverse((table.columns.len(), table.header.len())));
    let Some(best) = tables.first() else {
        let error = Error::usage(format!("no row names a column for {}", list(&variables)));
        return Err(error.next("add a header with the variables' names"));
    };
    let missing: Vec<_> =
        required.iter().copied().filter(|name| best.columns.iter().all(|(has, _)| has != name)).collect();
    if !missing.is_empty() {
        let header = best.header.iter().collect::<Vec<_>>().join(", ");
        let error = Error::usage(format!("there is no column for {}, only: {header:.300}", list(&missing)));
        return Err(error.next("add it, or give its value with --var"));
    }
    let alternatives = tables[1..].iter().filter(|other| other.header == best.header);
    best.rows().or_else(|fault| alternatives.map(Table::rows).find(Result::is_ok).unwrap_or(Err(fault)))
}

fn list(variables: &[&str]) -> String {
    variables.iter().map(|name| format!("${{{name}}}")).collect::<Vec<_>>().join(", ")
}

/// `First name`, `FIRST_NAME` and `firstName` are one name.
fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(a) == letters(b)
}

/// A first row that has only units over columns of numbers, or a last one that calls itself a total and is one.
fn row_that_is_no_data(records: &[StringRecord]) -> Option<(&StringRecord, &'static str)> {
    let [first, _, .., last] = records else { return None };
    let column = |rows: &[StringRecord], at: usize| rows.iter().map(|row| amount(row.get(at)?)).sum::<Option<f64>>();
    let is_unit = |(at, cell): (usize, &str)| {
        cell.trim().is_empty() || (!cell.contains(char::is_numeric) && column(&records[1..], at).is_some())
    };
    // With no empty cell it may be a test of a value that is not a number.
    if first.iter().any(|cell| cell.trim().is_empty()) && first.iter().enumerate().all(is_unit) {
        return Some((first, "a row of units"));
    }
    let is_sum = |(at, cell): (usize, &str)| {
        column(&records[..records.len() - 1], at).zip(amount(cell)).is_some_and(|(sum, own)| (sum - own).abs() < 0.01)
    };
    let says_total = last.iter().any(|cell| TOTALS.iter().any(|total| is_same_name(cell, total)));
    (says_total && last.iter().enumerate().any(is_sum)).then_some((last, "a total"))
}

/// A number with any signs around it. A last point or comma with up to two digits after it starts the decimals.
fn amount(cell: &str) -> Option<f64> {
    if cell.contains(char::is_alphabetic) {
        return None;
    }
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit() && c != '-', "");
    let split = cell.rsplit_once(['.', ',']).filter(|(_, decimals)| digits(decimals).len() <= 2);
    let (whole, decimals) = split.unwrap_or((cell, ""));
    format!("{}.{}", digits(whole), digits(decimals)).parse().ok()
}

struct Table<'a> {
    header: StringRecord,
    /// Each variable with the index of its column. A variable that two columns name is here twice.
    columns: Vec<(&'a str, usize)>,
    records: Vec<StringRecord>,
}

impl<'a> Table<'a> {
    /// The table under the first of the rows that name most variables, if any names one.
    fn find(text: &str, separator: u8, variables: &[&'a str]) -> Option<Self> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut records: Vec<_> = reader.records().flatten().collect();
        records.retain(|record| record.iter().any(|cell| !cell.trim().is_empty()));
        let columns_of = |record: &StringRecord| {
            let mut columns = Vec::new();
            for &name in variables {
                let named = record.iter().enumerate().filter(|(_, title)| is_same_name(title, name));
                columns.extend(named.map(|(index, _)| (name, index)));
            }
            columns
        };
        let variables_named = |record: &StringRecord| {
            variables.iter().filter(|name| record.iter().any(|title| is_same_name(title, name))).count()
        };
        let candidates = records.iter().enumerate().take(MAX_ROWS_TO_HEADER);
        let (at, header) = candidates.rev().max_by_key(|&(_, record)| variables_named(record))?;
        let (header, columns) = (header.clone(), columns_of(header));
        if columns.is_empty() {
            return None;
        }
        Some(Self { header, columns, records: records.split_off(at + 1) })
    }

    fn rows(&self) -> Result<Vec<Row>> {
        let line_of = |record: &StringRecord| record.position().map_or(0, csv::Position::line);
        if let Some(twice) = self.columns.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::usage(format!("two columns are named {}", twice[0].0)).next("rename one"));
        }
        let Some((_, records)) = self.records.split_last().filter(|(last, _)| &last[0] == END_MARK) else {
            let line = line_of(self.records.last().unwrap_or(&self.header));
            return Err(
                Error::usage(format!("line {line} has a quote that is never closed")).next("close or double it")
            );
        };
        if let Some((record, what)) = row_that_is_no_data(records) {
            let error = Error::usage(format!("line {} looks like {what}, not like values to run", line_of(record)));
            return Err(error.next("remove it, or move it among the other rows"));
        }
        // Spaces around a value belong to it, unless the header shows that they only line the columns up.
        let is_padded = self.header.iter().any(|title| title.trim() != title);
        let mut rows = Vec::new();
        for record in records.iter().filter(|record| **record != self.header) {
            let mut row = Row { line: line_of(record), values: HashMap::new() };
            if record.iter().skip(self.header.len()).any(|cell| !cell.trim().is_empty()) {
                let error = Error::usage(format!("line {} has more cells than the header", row.line));
                return Err(error.next("put a value that holds the separator in double quotes"));
            }
            for &(name, index) in &self.columns {
                let Some(cell) = record.get(index) else {
                    let error = Error::usage(format!("line {} has no cell for ${{{name}}}", row.line));
                    return Err(error.next("complete the row, or remove it"));
                };
                row.values.insert(name.into(), if is_padded { cell.trim() } else { cell }.into());
            }
            rows.push(row);
        }
        if rows.is_empty() {
            return Err(Error::usage("it has no rows below its header").next("add one for each run of the steps"));
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, variables: &[&str]) -> String {
        let write = |row: &Row| variables.iter().map(|name| &*row.values[*name]).collect::<Vec<_>>().join("/");
        match parse(text, variables, &[]) {
            Ok(rows) => rows.iter().map(write).collect::<Vec<_>>().join(" + "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn a_sheet_is_read_however_it_was_saved() {
        for text in [
            "first_name,sum\nAda,\"1,5\"\n\"B \"\"o\"\"\",\n",
            "sep=;\nOrders, March;;\n;;\nSUM;Note;First Name\n1,5;x;Ada\n;;\n\n;;\"B \"\"o\"\"\"",
            "firstName\tSum\t\nAda\t1,5\t\nfirstName\tSum\t\nB \"o\"\t\t\n",
            "first name ; sum\nAda ; 1,5\nB \"o\" ;\n",
        ] {
            assert_eq!(read(text, &["first_name", "sum"]), "Ada/1,5 + B \"o\"/", "{text}");
        }
        assert_eq!(read("a,b\nBP,5\nShell,10\nTotal,20", &["a"]), "BP + Shell + Total");
        assert_eq!(read("sum\n1,5\n 2\n", &["sum"]), "1,5 +  2");
    }

    #[test]
    fn a_doubtful_sheet_is_refused_with_its_line() {
        for (text, fault) in [
            ("a,c\n1,2", "no column for ${b}, only: a, c"),
            ("1,2", "no row names a column"),
            ("a,b\n", "no rows"),
            ("a,b,A\n1,2,3", "two columns are named a"),
            ("a,b\n1,2\n3", "line 3 has no cell for ${b}"),
            ("a,b\n,kg\nAda,2\nBo,3", "line 2 looks like a row of units"),
            ("a,b\nAda,2.50\nBo,1200\nTotal:,\"1,202.50\"", "line 4 looks like a total"),
            ("a,b\n1,2,3", "line 2 has more cells"),
            ("a,b\n1,\"2\n3,4", "line 2 has a quote"),
        ] {
            assert!(read(text, &["a", "b"]).contains(fault), "{}", read(text, &["a", "b"]));
        }
    }
}
