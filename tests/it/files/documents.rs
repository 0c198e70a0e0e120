//! Scans, office documents, and the tables of both and of PDFs, through the tools that read any address.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use serde_json::json;
use webrain_testkit::office::{rows, word, workbook};
use webrain_testkit::pdf::{cells, document, document_with, stream, styled, text};

use crate::support::{Home, Site, assert_has, assert_lacks};

fn letter() -> Vec<u8> {
    word("<w:p><w:r><w:t>Cod rose in May.</w:t></w:r></w:p>")
}

/// A typed page, and a picture of another with a stamp on it. Also that picture alone.
async fn scans(home: &Home) -> (Vec<u8>, Vec<u8>) {
    let size = "/MediaBox [0 642 400 792]";
    home.write(
        "typed.pdf",
        document_with(&[styled("Sans", 14, 20, 60, "The harbour office counted these landings.")], size, &[]),
    );
    let drawn = home.run("pdf-render typed.pdf --dpi 144 --dir pictures --json").await.json();
    let picture = image::open(drawn["images"][0]["path"].as_str().unwrap()).unwrap().into_luma8();
    let image = stream("/Subtype /Image /Width 800 /Height 300 /ColorSpace /DeviceGray /BitsPerComponent 8", &picture);
    let font = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";
    let entries = format!("{size} /Resources << /XObject << /Scan 3 0 R >> /Font << /Sans {font} >> >>");
    let scan = "q 400 0 0 150 0 642 cm /Scan Do Q ".to_owned() + &text(20, 140, "Received by fax");
    (
        document_with(&[&text(20, 60, "A cover letter."), &scan], &entries, &[&image]),
        document_with(&[scan], &entries, &[&image]),
    )
}

#[tokio::test]
async fn a_scan_is_recognised_and_named_or_says_what_it_needs() {
    let home = Home::new();
    let (mixed, scan) = scans(&home).await;
    home.write("mixed.pdf", mixed);
    home.write("scan.pdf", scan);
    let read = home.run("pdf-extract mixed.pdf --json").await.json();
    assert_eq!(read["recognised"], json!([2]));
    assert_eq!(read["pages"][1]["text"], "The harbour office counted these landings.\n\nReceived by fax");

    let home = home.env("WEBRAIN_OCR_LANGUAGES", "none");
    assert_has(&home.run("pdf-extract mixed.pdf").await.fails(1), "page 2 failed: Tesseract failed");

    let home = home.env("PATH", "/nowhere");
    assert_has(&home.run("fetch mixed.pdf").await.ok(), "[scanned, and not read: page 2; install Tesseract");
    for tool in ["fetch", "table", "pdf-extract"] {
        assert_has(&home.run(&format!("{tool} scan.pdf")).await.fails(1), "apt install tesseract-ocr");
    }
}

#[tokio::test]
async fn table_joins_a_pdfs_table_across_pages() {
    let home = Home::new();
    let page = |number, rows: &[&[&str]]| {
        text(72, 40, "Annual report") + &cells(&[72, 200], 100, 16, rows) + &text(300, 760, number)
    };
    let header = &["Port", "Cod"][..];
    let pages = [
        page("1", &[header, &["Alta", "3"], &["Bergen", "12"]]),
        page("2", &[header, &["Bodo", "7"], &["Molde", "5"]]),
        page("3", &[&["Vardo", "4"]]),
    ];
    home.write("report.pdf", document(&pages));
    let ports = [("Alta", "3"), ("Bergen", "12"), ("Bodo", "7"), ("Molde", "5"), ("Vardo", "4")];
    let expected = ports.map(|(port, cod)| json!({"Port": port, "Cod": cod}));
    assert_eq!(home.run("table report.pdf --json").await.json()["tables"], json!([expected]));
    home.write("prose.pdf", document(&[text(72, 100, "Only words.")]));
    assert_has(&home.run("table prose.pdf").await.fails(1), "has no table");
}

#[tokio::test]
async fn office_documents_are_read_wherever_pages_are() {
    let cover = rows("Harbour office\nPrinted in May", &[]);
    let book = workbook(&[
        ("Cover", &cover),
        ("Catch", &rows("Port|Cod\nBergen|12", &[])),
        ("Fleet", &rows("Boat|Crew\nTern|4", &[])),
    ]);
    let router = Router::new()
        .route("/", get(Html("<p>Read the <a href=/letter.docx>letter</a> and the <a href=/book>figures</a>.")))
        .route("/letter.docx", get(async || ([("content-type", "application/zip")], letter())))
        .route("/book", get(async move || book));
    let (site, home) = (Site::serve(router).await, Home::new());
    let (letter, book) = (site.url("/letter.docx"), site.url("/book"));
    assert_has(
        &home.run(&format!("fetch {book}")).await.ok(),
        "# Catch\n\n| Port | Cod |\n| --- | --- |\n| Bergen | 12 |",
    );
    assert_eq!(home.run(&format!("table {book} --json")).await.json()["captions"], json!(["Catch", "Fleet"]));
    let fleet = home.run(&format!("table {book} --target Fleet --json")).await.json();
    assert_eq!(fleet, json!({"tables": [[{"Boat": "Tern", "Crew": "4"}]], "captions": ["Fleet"]}));
    for command in [format!("batch fetch {letter} {book}"), format!("spider {}", site.url("/"))] {
        let read = home.run(&command).await.ok();
        assert_has(&read, "Cod rose in May.");
        assert_has(&read, "| Tern | 4 |");
    }
}

#[tokio::test]
async fn a_bad_office_document_gives_its_cause() {
    let home = Home::new();
    let whole = letter();
    // The size that the archive's list gives for its one part.
    let size = whole.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    let swollen = [&whole[..size], &(200_u32 << 20).to_le_bytes(), &whole[size + 4..]].concat();
    for (file, cause) in [
        (whole[..whole.len() / 2].to_vec(), "damaged or truncated"),
        (vec![0; 100], "it is damaged, or is not a Word"),
        (Vec::new(), "it is empty"),
        (swollen, "more than the limit of 128 MB"),
        (include_bytes!("encrypted.docx").to_vec(), "the document is encrypted"),
    ] {
        home.write("bad.docx", file);
        assert_has(&home.run("fetch bad.docx").await.fails(1), cause);
    }
    home.write("half.xlsx", workbook(&[("Good", &rows("Port|Cod\nBergen|12", &[])), ("Bad", "<sheetData><<")]));
    let half = home.run("table half.xlsx").await;
    assert_has(&half.stdout, "Bergen");
    assert_lacks(&half.stdout, "Bad");
    assert_has(&half.fails(1), "is damaged, and a part of it may be missing");
}

#[tokio::test]
async fn no_links_leaves_the_addresses_out_of_a_pdf_and_changes_nothing_else() {
    let link = "/Annots [<< /Subtype /Link /Rect [70 688 120 704] /A << /URI (https://rope.test/) >> >>]";
    let file = document_with(&[text(72, 100, "Our shop") + &text(72, 140, "Call list[0](x) first.")], link, &[]);
    let (site, home) = (Site::serve(Router::new().route("/", get(async move || file))).await, Home::new());
    assert_has(&home.run(&format!("fetch {}", site.url("/"))).await.ok(), "rope.test");
    let plain = home.run(&format!("fetch {} --no-links", site.url("/"))).await.ok();
    assert_has(&plain, "Call list[0](x) first.");
    assert_lacks(&plain, "rope.test");
}
