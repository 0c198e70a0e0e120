//! Files in, HTML and rows out.

use webrain_extract::Document;
use webrain_extract::table::find_tables;
use webrain_testkit::office::{archive, rows, word, workbook};

use super::convert;
use crate::Error;

fn html(file: Vec<u8>) -> String {
    convert(file).unwrap().html
}

/// Declares one of OpenDocument's namespaces.
fn space(name: &str) -> String {
    format!("xmlns:{name}='urn:oasis:names:tc:opendocument:xmlns:{name}:1.0'")
}

/// Each table of one sheet as lines: its caption if it has one, its columns, and its rows.
fn tables(lines: &str, merged: &[&str]) -> Vec<String> {
    let html = html(workbook(&[("Sheet", &rows(lines, merged))]));
    let page = Document::parse(&html, url::Url::parse("file:///a.xlsx").unwrap()).unwrap();
    let write = |table: webrain_extract::table::Table| {
        let lines = [table.columns].into_iter().chain(table.rows).map(|cells| cells.join("|"));
        table.caption.map(|caption| format!("[{caption}]")).into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    };
    find_tables(&page, None).unwrap().into_iter().map(write).collect()
}

#[test]
fn titles_facts_notes_and_empty_rows_are_no_part_of_a_table() {
    let table = "Port|Day|Cod\nBergen|2024-05-01|12\nBodo|2024-05-02|7";
    for sheet in [
        "Landings\nPort|Day|Cod\nBergen|@45413|12\nBodo|@45414|7",
        "Landings\n\nPort|Day|Cod\n\nBergen|@45413|12\n\n\nBodo|@45414|7\n\nCounted on the quay",
        "Landings\nIn tonnes\nPrinted:|@45500\nPort|Day|Cod\nBergen|@45413|12\nBodo|@45414|7\nSource: the harbour office",
        "Landings\nPrepared by|Ann\nDate|@45500\n\nPort|Day|Cod\nBergen|@45413|12\nBodo|@45414|7",
        "\n||Landings\n\n|Port|Day||Cod\n|Bergen|@45413||12\n|Bodo|@45414||7",
        "Landings\nPort|Day|Cod\nBergen|@45413|12\n\nPort|Day|Cod\nBodo|@45414|7",
    ] {
        assert_eq!(tables(sheet, &[]), [format!("[Landings]\n{table}")], "{sheet}");
    }
    assert_eq!(
        tables("Staff\n\nName|Town\nAda|Bodo\n\nBo|Alta\nCy", &["A1:B1"]),
        ["[Staff]\nName|Town\nAda|Bodo\nBo|Alta\nCy|"]
    );
    assert_eq!(tables("Port\nBergen\nBodo", &[]), ["Port\nBergen\nBodo"]);
    assert_eq!(tables("Bergen|12\nBodo|7", &[]), ["column_1|column_2\nBergen|12\nBodo|7"]);
    assert_eq!(tables("Port|2023|2024\nBergen|12|9", &[]), ["Port|2023|2024\nBergen|12|9"]);
}

#[test]
fn merged_cells_fill_their_places_and_group_the_columns() {
    let table = "Port|2023 / Cod|2023 / Ling|2024 / Cod|2024 / Ling\nBergen|1|2|3|4\nBergen|5|6|7|8";
    assert_eq!(
        tables("Port|2023||2024\n|Cod|Ling|Cod|Ling\nBergen|1|2|3|4\n|5|6|7|8", &["A1:A2", "B1:C1", "D1:E1", "A3:A4"]),
        [table]
    );
    assert_eq!(tables("|2023||2024\nPort|Cod|Ling|Cod|Ling\nBergen|1|2|3|4\nBergen|5|6|7|8", &[]), [table]);
}

#[test]
fn a_sheet_may_hold_several_tables() {
    let (catch, crew) = ("Port|Cod\nBergen|12\nBodo|7", "Boat|Crew\nTern|4");
    assert_eq!(tables("Port|Cod||Boat|Crew\nBergen|12||Tern|4\nBodo|7", &[]), [catch, crew]);
    assert_eq!(tables(&format!("{catch}\n\nFleet\n{crew}"), &[]), [catch.to_owned(), format!("[Fleet]\n{crew}")]);
    assert_eq!(
        tables("Port|Cod\nNorth\nBodo|7\n\nSouth\nBergen|12", &[]),
        ["Port|Cod\nNorth|\nBodo|7\nSouth|\nBergen|12"]
    );
}

#[test]
fn text_stays_text() {
    assert_eq!(tables("Tag|Count\n<b>x</b>|1", &[]), ["Tag|Count\n<b>x</b>|1"]);
}

#[test]
fn raised_lowered_and_hidden_text_is_kept_apart() {
    let run = |properties: &str, text: &str| format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>");
    let raised = "<w:vertAlign w:val='superscript'/>";
    let runs = [run("", "10"), run(raised, "1"), run(raised, "2"), run("<w:vanish/>", "draft"), run("", "m")].concat();
    assert_eq!(html(word(&format!("<w:p>{runs}</w:p>"))), "<p>10<sup>12</sup><span hidden>draft</span>m</p>");

    let content = format!(
        "<office:document-content {} {} {}><office:automatic-styles><style:style style:name='T1' style:family='text'>\
         <style:text-properties style:text-position='sub 58%'/></style:style></office:automatic-styles><office:body>\
         <office:text><text:p>H<text:span text:style-name='T1'>2</text:span>O</text:p></office:text></office:body>\
         </office:document-content>",
        space("office"),
        space("style"),
        space("text")
    );
    let file = archive(&[("mimetype", "application/vnd.oasis.opendocument.text"), ("content.xml", &content)]);
    assert_eq!(html(file), "<p>H<sub>2</sub>O</p>");
}

#[test]
fn a_date_on_an_opendocument_sheet_is_unambiguous() {
    let content = format!(
        "<office:document-content {} {} {}><office:body><office:spreadsheet><table:table><table:table-row>\
         <table:table-cell office:date-value='2024-05-01'><text:p>01/05/24</text:p></table:table-cell>\
         </table:table-row></table:table></office:spreadsheet></office:body></office:document-content>",
        space("office"),
        space("table"),
        space("text")
    );
    let file = archive(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)]);
    assert_eq!(html(file), "<p>2024-05-01</p>");
}

#[test]
fn an_epub_is_read_unless_it_is_encrypted() {
    let parts = [
        ("mimetype", "application/epub+zip"),
        ("META-INF/container.xml", "<container><rootfile full-path='book.opf'/></container>"),
        ("book.opf", "<package><item id='a' href='a.xhtml'/><itemref idref='a'/></package>"),
        (
            "a.xhtml",
            "<html><body><h2>Tides</h2><p>10<sup>4</sup></p><p hidden=''>draft</p><dl><dt>Ebb</dt><dd>Falling</dd></dl></body></html>",
        ),
        ("META-INF/encryption.xml", "<EncryptionMethod Algorithm='http://www.w3.org/2001/04/xmlenc#aes128-cbc'/>"),
    ];
    assert_eq!(html(archive(&parts[..4])), "<h2>Tides</h2><p>10<sup>4</sup></p><p>Ebb</p><p>Falling</p>");
    assert_eq!(convert(archive(&parts)).unwrap_err(), Error::DocumentEncrypted);
}

#[test]
fn facts_above_two_columns_are_no_header() {
    for table in ["Name|Town\nAda|Bodo\nBo|Alta", "Port|Cod\nBergen|12\nBodo|7"] {
        assert_eq!(tables(&format!("Prepared by|Ann\n\n{table}"), &[]), [table]);
        assert_eq!(tables(&format!("Author:|Ann\nUnit:|Quay\n\n{table}"), &[]), [table]);
        assert_eq!(tables(&table.replacen('\n', "\n\n", 1), &[]), [table]);
    }
}

#[test]
fn symbols_and_non_breaking_hyphens_are_kept() {
    let symbols = ["F0B1", "F06D", "F0F2"].map(|code| format!("<w:sym w:font='Symbol' w:char='{code}'/>")).concat();
    let run = format!("<w:p><w:r><w:t>3</w:t><w:noBreakHyphen/><w:t>4</w:t>{symbols}</w:r></w:p>");
    assert_eq!(html(word(&run)), "<p>3-4±μ∫</p>");
}

#[test]
fn what_an_opendocument_file_hides_is_left_out() {
    let read = |kind: &str, body: &str| {
        let content = format!(
            "<office:document-content {}><office:automatic-styles>\
             <style:style style:name='ta2'><style:table-properties table:display='false'/></style:style>\
             <style:style style:name='P2'><style:text-properties text:display='none'/></style:style>\
             </office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>",
            ["office", "style", "table", "text"].map(space).join(" ")
        );
        html(archive(&[("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")), ("content.xml", &content)]))
    };
    let section = "<text:section text:display='none'><text:p>planted</text:p></text:section>";
    let paragraphs = "<text:p text:style-name='P2'>planted</text:p><text:p>Seen</text:p>";
    assert_eq!(read("text", &format!("{section}{paragraphs}")), "<p>Seen</p>");

    let cell = |text: &str, repeats: u32| {
        format!(
            "<table:table-cell table:number-columns-repeated='{repeats}'><text:p>{text}</text:p></table:table-cell>"
        )
    };
    let row = |visibility: &str, cells: &[(&str, u32)]| {
        let cells: String = cells.iter().map(|(text, repeats)| cell(text, *repeats)).collect();
        format!("<table:table-row table:visibility='{visibility}'>{cells}</table:table-row>")
    };
    let with_hidden = [
        "<table:table><table:table-column/><table:table-column table:visibility='collapse'/>",
        &row("visible", &[("Port", 1), ("planted", 1), ("Cod", 1)]),
        &row("filter", &[("planted", 3)]),
        &row("visible", &[("Bodo", 1), ("7", 2)]),
        "</table:table><table:table table:style-name='ta2'>",
        &row("visible", &[("planted", 2)]),
        "</table:table>",
    ];
    let shown = row("visible", &[("Port", 1), ("Cod", 1)]) + &row("visible", &[("Bodo", 1), ("7", 1)]);
    assert_eq!(
        read("spreadsheet", &with_hidden.concat()),
        read("spreadsheet", &format!("<table:table>{shown}</table:table>"))
    );
}
