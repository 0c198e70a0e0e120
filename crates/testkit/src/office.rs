//! Small office documents written by hand.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A ZIP archive of these names and contents.
pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A Word document with `body`, which is WordprocessingML.
pub fn word(body: &str) -> Vec<u8> {
    let document =
        format!("<w:document xmlns:w='{SCHEMAS}/wordprocessingml/2006/main'><w:body>{body}</w:body></w:document>");
    archive(&[("word/document.xml", &document)])
}

/// A workbook with a sheet of each name and content. [`rows`] makes the content. Style 1 shows a number as a date.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let (main, relations) =
        (format!("xmlns='{SCHEMAS}/spreadsheetml/2006/main'"), format!("{SCHEMAS}/officeDocument/2006/relationships"));
    let (mut listed, mut targets, mut parts) = (String::new(), String::new(), Vec::new());
    for (index, (name, content)) in sheets.iter().enumerate() {
        listed += &format!("<sheet name='{name}' r:id='s{index}'/>");
        targets +=
            &format!("<Relationship Id='s{index}' Type='{relations}/worksheet' Target='worksheets/{index}.xml'/>");
        parts.push((format!("xl/worksheets/{index}.xml"), format!("<worksheet {main}>{content}</worksheet>")));
    }
    parts.extend([
        (
            "xl/workbook.xml".into(),
            format!("<workbook {main} xmlns:r='{relations}'><sheets>{listed}</sheets></workbook>"),
        ),
        (
            "xl/_rels/workbook.xml.rels".into(),
            format!("<Relationships xmlns='{SCHEMAS}/package/2006/relationships'>{targets}</Relationships>"),
        ),
        (
            "xl/styles.xml".into(),
            format!("<styleSheet {main}><cellXfs><xf numFmtId='0'/><xf numFmtId='15'/></cellXfs></styleSheet>"),
        ),
    ]);
    archive(&parts.iter().map(|(name, content)| (name.as_str(), content.as_str())).collect::<Vec<_>>())
}

/// A sheet's content, from lines with `|` between their cells and ranges such as `A1:B2` that are `merged`.
///
/// A cell such as `@45413` is a date.
pub fn rows(lines: &str, merged: &[&str]) -> String {
    let cell = |text: &str| match text.strip_prefix('@') {
        Some(day) => format!("<c s='1'><v>{day}</v></c>"),
        None => format!("<c t='str'><v>{}</v></c>", text.replace('<', "&lt;")),
    };
    let rows: String =
        lines.lines().map(|line| format!("<row>{}</row>", line.split('|').map(cell).collect::<String>())).collect();
    let merged: String = merged.iter().map(|range| format!("<mergeCell ref='{range}'/>")).collect();
    format!("<sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells>")
}
