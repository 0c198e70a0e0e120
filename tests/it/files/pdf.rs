//! Reading and drawing PDFs, good and bad.

use std::io::Write;
use std::time::Duration;

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use serde_json::json;
use webrain_documents::{Error, Format, Limits, Reader, Source};
use webrain_testkit::pdf::{IMAGE, document, document_with, stream, text};

use super::names_in;
use crate::support::{Home, Server, Site, assert_has, assert_lacks};

fn numbered(count: u32) -> Vec<u8> {
    document(&(1..=count).map(|page| text(72, 100, &format!("Sheet {page}."))).collect::<Vec<_>>())
}

/// Reads with the real child, within `limits`.
fn reader(bytes: &[u8], limits: Limits) -> Reader<'_> {
    Reader { limits, program: Some(env!("CARGO_BIN_EXE_webrain").into()), ..Reader::new(Source::Bytes(bytes)) }
}

#[tokio::test]
async fn pages_are_numbered_and_those_without_text_are_named() {
    let server = Server::start().await;
    server.home.write("mixed.pdf", document(&[&text(72, 100, "First"), IMAGE, IMAGE, &text(72, 100, "Last")]));
    let read = server.ok("pdf_extract mixed.pdf").await;
    assert_has(&read, "mixed.pdf PDF, 4 pages\n<page>\n<!-- page 1 -->\n\nFirst\n\n<!-- page 4 -->\n\nLast\n</page>");
    assert_has(&read, "no text on pages 2-3 (scanned or blank): pdf_render");

    assert_eq!(server.home.run("pdf-extract mixed.pdf --format text").await.ok().trim(), "First\n\nLast");
    let typed = server.home.run("pdf-extract mixed.pdf --pages 3- --json").await.json();
    assert_eq!((&typed["page_count"], &typed["no_text"]), (&json!(4), &json!([3])));
    assert_eq!(typed["pages"], json!([{"page": 3, "text": ""}, {"page": 4, "text": "Last"}]));
    assert_has(&server.fails("pdf_extract mixed.pdf --pages 5").await, "no page 5: the PDF ends at page 4");
}

#[tokio::test]
async fn a_thousand_pages_come_in_ranges_in_parts_or_as_a_file() {
    let server = Server::start().await;
    server.home.write("long.pdf", numbered(1000));
    let range = server.ok("pdf_extract long.pdf --pages 999-").await;
    assert_has(&range, "1000 pages\n<page>\n<!-- page 999 -->\n\nSheet 999.\n\n<!-- page 1000 -->");
    let first = server.ok("pdf_extract long.pdf").await;
    assert_has(&first, "more characters: repeat with offset");
    assert_lacks(&first, "Sheet 1000.");
    assert_eq!(server.json("pdf_extract long.pdf --output all.jsonl").await["rows"], 1000);
    let drawn = server.step("pdf_render long.pdf --dpi 10").await;
    assert_eq!(drawn.images().len(), 8);
    assert_has(&drawn.ok(), "not reached: pages 9-1000");
}

#[tokio::test]
async fn links_past_the_limit_are_said_to_be_left_out() {
    let link = |number| format!("<< /Subtype /Link /Rect [0 0 612 792] /A << /URI (http://a.test/{number}) >> >>");
    let links = format!("/Annots [{}]", (1..=1001).map(link).collect::<String>());
    let file = document_with(&[text(72, 100, "Go")], &links, &[]);
    let read = reader(&file, Limits::default()).text(Format::Markdown).await.unwrap().joined(Format::Markdown);
    assert_has(&read, "[Go]: http://a.test/1000\n[links past the first 1000 on this page are left out]");
}

#[tokio::test]
async fn reading_stops_at_its_deadline_and_names_the_rest() {
    let file = numbered(3);
    let late = Reader { deadline: Some(tokio::time::Instant::now()), ..reader(&file, Limits::default()) };
    let reading = late.text(Format::Plain).await.unwrap();
    assert_eq!((reading.info.page_count, reading.unread.to_string()), (3, "1-3".to_owned()));
}

#[tokio::test]
async fn a_bad_pdf_gives_its_cause_and_the_server_keeps_running() {
    let server = Server::start().await;
    let whole = numbered(3);
    server.home.write("locked.pdf", include_bytes!("encrypted.pdf"));
    server.home.write("stub.pdf", &whole[..40]);
    server.home.write("empty.pdf", "");
    server.home.write("page.pdf", "<!doctype html><title>Sign in</title>");
    for (step, cause) in [
        ("pdf_extract locked.pdf", "the PDF is encrypted\nnext: give its password"),
        ("pdf_render locked.pdf --password wrong", "the password does not open this PDF"),
        ("pdf_extract stub.pdf", "the PDF is truncated"),
        ("pdf_images empty.pdf", "it is not a PDF: it is empty"),
        ("pdf_extract page.pdf", "it is a web page"),
        ("pdf_extract .", "it is a folder"),
        ("pdf_extract locked.pdf --pages 0", "\"0\" is not a page range"),
        ("pdf_render locked.pdf --dpi 0", "`dpi` must be from 1 to 2400"),
    ] {
        assert_has(&server.fails(step).await, cause);
    }
    assert_has(&server.ok("pdf_extract locked.pdf --password 'open sesame'").await, "Locked words");

    let last_page = whole.windows(8).position(|bytes| bytes == b"Sheet 3.").unwrap();
    server.home.write("cut.pdf", &whole[..last_page]);
    let cut = server.fails("pdf_extract cut.pdf").await;
    assert_has(&cut, "Sheet 2.");
    assert_has(&cut, "the PDF is truncated");

    let one_byte_targets =
        stream("", b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <20> <7E> <20> endbfrange");
    let font =
        "/Resources << /Font << /Sans << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 3 0 R >> >> >>";
    server.home.write("map.pdf", document_with(&[text(72, 100, "Odd map")], font, &[&one_byte_targets]));
    assert_has(&server.ok("pdf_extract map.pdf").await, "Odd map");

    server.home.write("deep.pdf", document(&[text(72, 100, "Shallow"), "[".repeat(500_000), text(72, 100, "After")]));
    assert_has(&server.ok("pdf_extract deep.pdf").await, "After");
}

#[tokio::test]
async fn a_page_past_a_limit_fails_alone() {
    // Each form draws the next ten times, so the last is drawn a million million times.
    let form = |number: u32| {
        let entries = format!("/Subtype /Form /BBox [0 0 9 9] /Resources << /XObject << /X {} 0 R >> >>", number + 1);
        stream(&entries, "/X Do ".repeat(10).as_bytes())
    };
    let forms: Vec<_> = (3..15).map(form).collect();
    let pages = ["/X Do", "0 0 1 1 re f"];
    let resources = "/Resources << /XObject << /X 3 0 R >> >>";
    let endless = document_with(&pages, resources, &forms.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let limits = Limits { page_time: Duration::from_secs(3), ..Limits::default() };
    let reading = reader(&endless, limits).text(Format::Plain).await.unwrap();
    assert_eq!(reading.notes(), ["page 1 failed: it took longer than the limit of 3s"]);
    assert_eq!(reading.without_text(), [2]);

    let mut packer = ZlibEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(&vec![b' '; 1 << 20]).and_then(|()| packer.flush()).unwrap();
    let start = packer.get_ref().len();
    packer.write_all(&vec![b' '; 1 << 20]).and_then(|()| packer.flush()).unwrap();
    let packed = [&packer.get_ref()[..start], &packer.get_ref()[start..].repeat(400)].concat();
    let swollen =
        document_with(&pages, resources, &[&stream("/Subtype /Form /BBox [0 0 9 9] /Filter /FlateDecode", &packed)]);
    let reading = reader(&swollen, Limits { memory: 96 << 20, ..Limits::default() }).text(Format::Plain).await.unwrap();
    assert_eq!(reading.notes(), ["page 1 failed: it needs more than the limit of 96 MB of memory"]);
    assert_eq!(reading.without_text(), [2]);

    let folder = tempfile::tempdir().unwrap();
    let large = folder.path().join("large.pdf");
    std::fs::File::create(&large).unwrap().set_len(513 << 20).unwrap();
    let too_large = Reader { source: Source::File(&large), ..reader(&[], Limits::default()) };
    assert_eq!(too_large.text(Format::Plain).await.unwrap_err(), Error::TooLarge(512));
}

#[tokio::test]
async fn pages_are_drawn_whole_or_in_tiles_and_images_are_saved() {
    let server = Server::start().await;
    server.home.write("flag.pdf", document(&[IMAGE, &text(72, 100, "Words")]));
    let drawn = server.step("pdf_render flag.pdf --pages 1 --dpi 36 --dir out").await;
    let page = image::load_from_memory(&drawn.images()[0]).unwrap().into_rgb8();
    assert_eq!(page.dimensions(), (306, 396));
    assert_eq!([(5, 25), (95, 25), (200, 200)].map(|at| page[at].0), [[255, 0, 0], [0, 0, 255], [255; 3]]);

    let tiles = server.json("pdf_render flag.pdf --pages 2 --dpi 36 --tile-size 256 --dir tiles").await;
    assert_eq!(tiles["count"], 4);
    assert_eq!([&tiles["images"][3]["tile"], &tiles["images"][3]["width"]], [&json!([256, 256]), &json!(50)]);
    assert_has(&server.fails("pdf_render flag.pdf --pages 1 --dpi 2400").await, "past the limit; use 1034 dpi or less");

    let saved = server.step("pdf_images flag.pdf --dir out").await;
    assert_eq!(image::load_from_memory(&saved.images()[0]).unwrap().into_rgb8().into_raw(), [255, 0, 0, 0, 0, 255]);
    server.ok("pdf_images flag.pdf --dir out").await;
    assert_eq!(
        names_in(&server.home.path("out")),
        ["flag-page-1-image-1 (1).png", "flag-page-1-image-1.png", "flag-page-1.png"]
    );
}

#[tokio::test]
async fn a_large_page_is_shown_small_and_saved_whole() {
    let server = Server::start().await;
    server.home.write("strip.pdf", document_with(&[IMAGE], "/MediaBox [0 692 2000 792]", &[]));
    let drawn = server.step("pdf_render strip.pdf --dpi 72").await;
    assert_eq!(image::load_from_memory(&drawn.images()[0]).unwrap().width(), 1568);
    assert_eq!(image::image_dimensions(drawn.json()["images"][0]["path"].as_str().unwrap()).unwrap(), (2000, 100));
}

#[tokio::test]
async fn over_mcp_a_pdf_outside_the_allowed_folders_is_refused() {
    let (server, elsewhere) = (Server::start().await, Home::new());
    let outside = elsewhere.write("outside.pdf", numbered(1));
    server.home.write("inside.pdf", numbered(1));
    for path in [json!(outside), json!(url::Url::from_file_path(&outside).unwrap())] {
        assert_lacks(&server.call("pdf_extract", json!({"path": path})).await.fails(), "Sheet");
    }
    server.call("pdf_render", json!({"path": "inside.pdf", "dir": elsewhere.path("out")})).await.fails();
    assert!(!elsewhere.path("out").exists());
}

#[tokio::test]
async fn a_pdf_at_an_address_is_known_by_its_bytes() {
    let router = Router::new()
        .route("/", get(async || Html("<a href=/doc>Report</a>")))
        .route("/doc", get(async || numbered(2)))
        .route("/x.pdf", get(async || Html("<h1>Please sign in</h1>")));
    let (site, server) = (Site::serve(router).await, Server::start().await);
    assert_has(&server.ok(&format!("pdf_extract {}", site.url("/doc"))).await, "Sheet 2.");
    assert_has(&server.fails(&format!("pdf_extract {}", site.url("/x.pdf"))).await, "it is a web page");
    assert_has(&server.fails(&format!("pdf_extract {}", site.url("/none"))).await, "answered 404");
}
