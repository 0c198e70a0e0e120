//! Cuts what an OpenDocument file hides, which `anydoc` would read: sheets, rows, columns, sections and paragraphs.

use std::collections::HashSet;
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};

use super::marks::{attribute, edited};

/// A part without one of these hides nothing.
const SIGNS: [&str; 3] = ["table:visibility", "table:display", "text:display"];
const REPEATS: &str = "number-columns-repeated";
const SPANS: &str = "number-columns-spanned";

/// Where the reader is on a sheet.
#[derive(Default)]
struct Sheet {
    /// In order, and so each ends before the next.
    hidden_columns: Vec<Range<u64>>,
    /// The next column to be declared, or the column of the next cell.
    column: u64,
    is_in_hidden_row: bool,
}

impl Sheet {
    /// Passes the columns that `element` stands for, and gives them.
    fn advance(&mut self, element: &BytesStart) -> Range<u64> {
        let start = self.column;
        self.column += count(element, REPEATS);
        start..self.column
    }

    /// How many of `columns` are shown.
    fn shown(&self, columns: &Range<u64>) -> u64 {
        let first = self.hidden_columns.partition_point(|hidden| hidden.end <= columns.start);
        let within = self.hidden_columns[first..].iter().take_while(|hidden| hidden.start < columns.end);
        let hidden: u64 = within.map(|hidden| hidden.end.min(columns.end) - hidden.start.max(columns.start)).sum();
        columns.end - columns.start - hidden
    }
}

fn count(element: &BytesStart, name: &str) -> u64 {
    attribute(element, name).and_then(|count| count.parse::<u32>().ok()).unwrap_or(1).into()
}

/// The tag of a cell with other numbers of repeats and of spanned columns.
fn recounted(cell: &BytesStart, repeats: u64, spans: u64, has_content: bool) -> String {
    let mut tag = BytesStart::new(cell.name().as_ref().to_owned());
    tag.extend_attributes(
        cell.attributes().flatten().filter(|it| ![REPEATS, SPANS].contains(&it.key.local_name().as_ref())),
    );
    let end = if has_content { "" } else { "/" };
    format!("<{} table:{REPEATS}='{repeats}' table:{SPANS}='{spans}'{end}>", &*tag)
}

/// `xml` without its hidden parts, unless it has none or is not well-formed.
pub(super) fn cut(xml: &str) -> Option<String> {
    if !SIGNS.iter().any(|sign| xml.contains(sign)) {
        return None;
    }
    let xml = xml.trim_start_matches('\u{feff}');
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().allow_dangling_amp = true;
    let (mut hiding_styles, mut style) = (HashSet::new(), String::new());
    let (mut places, mut sheet) = (Vec::new(), Sheet::default());
    loop {
        let before = reader.buffer_position() as usize;
        let (element, has_content) = match reader.read_event().ok()? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::Eof => return edited(xml, &places),
            _ => continue,
        };
        let says = |name, values: &[&str]| attribute(&element, name).is_some_and(|value| values.contains(&&*value));
        let is_folded = || says("visibility", &["collapse", "filter"]);
        let has_hiding_style = attribute(&element, "style-name").is_some_and(|name| hiding_styles.contains(&name));
        let mut stand_in = String::new();
        let is_hidden = match element.name().as_ref() {
            "style:style" => {
                style = attribute(&element, "name").unwrap_or_default();
                false
            }
            "style:table-properties" | "style:text-properties" if says("display", &["false", "none"]) => {
                hiding_styles.insert(style.clone());
                false
            }
            "text:section" => says("display", &["none"]) || says("is-hidden", &["true"]),
            "text:p" | "text:h" => has_hiding_style,
            "table:table" => {
                sheet = Sheet::default();
                has_hiding_style
            }
            "table:table-column" => {
                let columns = sheet.advance(&element);
                if is_folded() {
                    sheet.hidden_columns.push(columns);
                }
                false
            }
            "table:table-row" => {
                (sheet.column, sheet.is_in_hidden_row) = (0, is_folded());
                // A row in which merged cells lie is emptied instead, so that the rows after it keep their columns.
                sheet.is_in_hidden_row && !(has_content && has_merged_rows(&xml[before..]))
            }
            name @ ("table:table-cell" | "table:covered-table-cell") => {
                let columns = sheet.advance(&element);
                let spanned = columns.start..columns.start + count(&element, SPANS);
                let (repeats, spans) = (sheet.shown(&columns), sheet.shown(&spanned));
                let is_narrowed = repeats < columns.end - columns.start || spans < spanned.end - spanned.start;
                if repeats > 0 && sheet.is_in_hidden_row {
                    stand_in = format!("<{name} table:{REPEATS}='{repeats}'/>");
                } else if repeats > 0 && is_narrowed {
                    let tag = recounted(&element, repeats, spans.max(1), has_content);
                    places.push((before..reader.buffer_position() as usize, tag));
                }
                repeats == 0 || sheet.is_in_hidden_row
            }
            _ => false,
        };
        if is_hidden {
            if has_content {
                reader.read_to_end(element.name()).ok()?;
            }
            places.push((before..reader.buffer_position() as usize, stand_in));
        }
    }
}

/// Whether the row with which `xml` starts has a cell that another covers.
fn has_merged_rows(xml: &str) -> bool {
    xml.split("</table:table-row>").next().is_some_and(|row| row.contains("covered-table-cell"))
}
