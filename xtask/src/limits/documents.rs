//! PDFs, downloads and vision.

use axum::body::Bytes;
use flate2::{Compress, Compression, FlushCompress};
use serde_json::{Value, json};
use webrain_testkit::office::{archive, rows, workbook};
use webrain_testkit::packages::project;
use webrain_testkit::pdf::{document_with, stream};

use super::site::{BINARY, JSON, drip, endless, reply};
use super::trial::{Answer, Limit, Trial, limit};
use super::{GB, MB, list};

pub const LIMITS: &[Limit] = &[
    limit("A PDF", pdf_size).seconds(60).mb(700),
    limit("Opening a PDF, and each of its pages", page_cost).seconds(60).mb(1_800),
    limit("Pages of one PDF that may crash the parser or pass those limits", bad_pages).seconds(90).mb(1_800),
    limit("Links, and lines of tables, on a PDF's page", links_and_lines),
    limit("A scanned page", |t| t.not_tried("2 minutes", "no setting shortens them")),
    limit("An office document or an EPUB", office_size).seconds(60).mb(1_800),
    limit("A rendered page or an embedded image", pixels).seconds(60).mb(1_300),
    limit("`dpi`, `tile_size`", resolution).mb(400),
    limit("A PDF that a tab keeps", kept_by_tab).seconds(60).mb(300),
    limit("Pages that `navigate` reads of a PDF", navigated),
    limit("Images in a reply of `pdf_render`, `pdf_images` or `pixel`", images_in_reply).mb(150),
    limit("Printing a page", |t| t.not_tried("5 minutes", "no setting shortens them")),
    limit("Addresses in one `download`", addresses),
    limit("Videos from one address", videos).seconds(90),
    limit("Saved files of one name in a folder", same_names),
    limit("One downloaded file", |t| file_size(t, |url| download(t, url))).mb(60),
    limit("One downloaded file", |t| silence(t, |url| download(t, url))).seconds(45).waits(),
    limit("Tries of a download that get no further", retries),
    limit("`tile_width`, `tile_height`, `max_tiles`", tiles).seconds(60).mb(400),
    limit("A tag; a query; `k`", retrieval).mb(150),
    limit("An embeddings service's answer", embeddings).mb(200),
];

const PDF: &str = "application/pdf";
const FORM: &str = "/Subtype/Form/BBox[0 0 9 9]/Resources 3 0 R";

fn text(words: &str) -> String {
    format!("BT/F 12 Tf 20 40 Td({words})Tj ET")
}

fn draw(object: usize) -> String {
    format!("200 0 0 100 0 0 cm/X{object} Do")
}

/// A page for each content stream, with `entries` in its dictionary. Pages and forms can [`draw`] each of `objects`.
fn pdf_with(pages: &[String], entries: &str, objects: &[Vec<u8>]) -> Vec<u8> {
    let names = list(objects.len(), |n| format!("/X{n} {} 0 R", n + 4)).concat();
    let resources = format!("<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<<{names}>>>>");
    let mut all = vec![resources.as_bytes()];
    all.extend(objects.iter().map(Vec::as_slice));
    document_with(pages, &format!("/Resources 3 0 R{entries}"), &all)
}

fn pdf(pages: &[String], objects: &[Vec<u8>]) -> Vec<u8> {
    pdf_with(pages, "/MediaBox[0 0 200 100]", objects)
}

/// A PDF that says "Hello", and is somewhat larger than `padding`.
fn padded(padding: usize) -> Vec<u8> {
    pdf(&[text("Hello")], &[stream("", &vec![0; padding])])
}

/// A small stream that unpacks to `size` times `byte`. One compressed block is repeated, so it is quick to make.
fn inflating(size: usize, byte: u8, entries: &str) -> Vec<u8> {
    const ZLIB_HEADER: [u8; 2] = [0x78, 0x9c];
    const ADLER_MODULUS: u128 = 65_521;
    let deflate = |size, flush| {
        let mut block = Vec::with_capacity(MB);
        Compress::new(Compression::best(), false).compress_vec(&vec![byte; size], &mut block, flush).unwrap();
        block
    };
    let (count, value) = (size as u128, u128::from(byte));
    let sum = (1 + count * value) % ADLER_MODULUS;
    let sum_of_sums = (count + value * count * (count + 1) / 2) % ADLER_MODULUS;
    let checksum = (((sum_of_sums << 16) | sum) as u32).to_be_bytes();
    let megabytes = deflate(MB, FlushCompress::Full).repeat(size / MB);
    let data = [&ZLIB_HEADER[..], &megabytes, &deflate(size % MB, FlushCompress::Finish), &checksum].concat();
    stream(&format!("{entries}/Filter/FlateDecode"), &data)
}

fn image(width: usize, height: usize, shade: u8) -> Vec<u8> {
    let entries = format!("/Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8");
    inflating(width * height, shade, &entries)
}

#[track_caller]
fn on_file<'a>(t: &'a Trial, command: &str, pdf: Vec<u8>) -> Answer<'a> {
    t.run(format!("{command} {}", t.file("input.pdf", pdf)))
}

/// The width and height of the first image that was saved in `folder`.
fn saved_size(t: &Trial, folder: &str) -> Option<(u32, u32)> {
    image::image_dimensions(t.saved(folder, ".png").first()?).ok()
}

fn pdf_size(t: &Trial) {
    on_file(t, "pdf-extract", padded(512 * MB - 2_000)).works("Hello");
    t.run(format!("pdf-extract {}", t.sparse_file("past.pdf", padded(0), 512 * MB + 1))).refused("512 MB");
    let endless = t.site.route("/endless", |_| endless("%PDF-1.7\n", "\0".repeat(MB)).content_type(PDF));
    t.run(format!("pdf-extract {endless}")).fails("512 MB").within(6);
    let at = t.site.file("/at.pdf", PDF, padded(32 * MB - 2_000));
    for tool in ["fetch", "spider"] {
        t.run(format!("{tool} {at}")).works("Hello");
        t.run(format!("{tool} {endless}")).refused("32 MB");
    }
}

fn office_size(t: &Trial) {
    let fetch = |file: Vec<u8>| t.run(format!("fetch {}", t.file("input.xlsx", file)));
    let sheet = |lines: usize| workbook(&[("Sheet", &rows(&"1|2|3|4|5|6|7|8|9|10\n".repeat(lines), &[]))]);
    fetch(sheet(60_000)).succeeds();
    fetch(sheet(70_000)).refused("2,000,000");
    fetch(archive(&[("word/document.xml", &" ".repeat(128 * MB + 1))])).refused("128 MB").within(2);
    let corners = "<sheetData><row><c r='A1'><v>1</v></c><c r='ZZ9999'><v>1</v></c></row></sheetData>";
    fetch(workbook(&[("Sheet", corners)])).refused("4,000,000");
    let endless = t.site.route("/endless", |_| endless("PK\u{3}\u{4}", "\0".repeat(MB)).content_type(BINARY));
    t.run(format!("fetch {endless}")).refused("32 MB");
    t.not_tried("512 MB in all", "that takes five parts of nearly the largest size");
}

fn page_cost(t: &Trial) {
    let extract = |forms: &[Vec<u8>]| on_file(t, "pdf-extract", pdf(&[text("Before"), draw(0), text("After")], forms));
    extract(&[inflating(2_000 * MB, b' ', FORM)]).says("Before").says("After").says("memory").says("MB").within(12);
    extract(&[inflating(300 * MB, b' ', FORM)]).works("After").lacks("memory");
    // Each form draws the next one a hundred times.
    let mut forms: Vec<_> = (1..7).map(|next| stream(FORM, format!("/X{next} Do ").repeat(100).as_bytes())).collect();
    forms.push(stream(FORM, b""));
    extract(&forms).says("Before").says("After").says("limit of 20").took(20, 24);
}

fn bad_pages(t: &Trial) {
    let pages = [draw(0), draw(0), text("Between"), draw(0), text("After")];
    let file = pdf(&pages, &[inflating(2_000 * MB, b' ', FORM)]);
    on_file(t, "pdf-extract", file).says("Between").says("not reached").lacks("After");
}

fn links_and_lines(t: &Trial) {
    let link = |n| format!("<</Subtype/Link/Rect[0 0 200 100]/A<</S/URI/URI({}{}.)>>>>", t.site.url("/"), n + 1);
    let file = pdf_with(&[text("Hello")], &format!("/Annots[{}]", list(1_001, link).concat()), &[]);
    on_file(t, "pdf-extract", file).works("/1000.").says("first 1,000").lacks("/1001.");
    for count in [9_999, 200_000] {
        let lines = list(count, |n| format!("0 {0} m 9000 {0} l S {0} 0 m {0} 9000 l S ", n as f64 / 2.0)).concat();
        let file = pdf_with(&[lines + &text("Hello")], "/MediaBox[0 0 9000 9000]", &[]);
        on_file(t, "pdf-extract", file).works("Hello").within(3);
    }
}

fn pixels(t: &Trial) {
    let render = |folder: &str, size: &str| {
        let file = pdf_with(&[text("Hello")], &format!("/MediaBox[0 0 {size}]"), &[]);
        on_file(t, &format!("pdf-render --dpi 720 --dir {folder}"), file)
    };
    for (folder, size, pixels) in [("square", "1000 1000", (10_000, 10_000)), ("strip", "6500 10", (65_000, 100))] {
        render(folder, size).succeeds();
        t.equal(saved_size(t, folder), Some(pixels));
    }
    render("none", "1001 1000").refused("dpi");
    render("none", "6501 10").refused("dpi");
    on_file(t, "pdf-images --dir images", pdf(&[draw(0)], &[image(10_000, 10_000, 0)])).succeeds();
    t.equal(saved_size(t, "images"), Some((10_000, 10_000)));
    on_file(t, "pdf-images", pdf(&[draw(0)], &[image(10_001, 10_000, 0)])).refused("pixels");
}

fn resolution(t: &Trial) {
    let render = |flags: &str| {
        on_file(t, &format!("pdf-render {flags}"), pdf_with(&[text("Hello")], "/MediaBox[0 0 72 72]", &[]))
    };
    for (dpi, tile_size, tiles) in [(1, 64, 1), (2_400, 8_192, 1), (128, 64, 4)] {
        render(&format!("--dpi {dpi} --tile-size {tile_size} --dir {dpi}")).succeeds();
        t.equal(t.saved(&dpi.to_string(), ".png").len(), tiles);
    }
    render("--dpi 0").refused("2,400");
    render("--dpi 2401").refused("2,400");
    render("--tile-size 63").refused("64");
    render("--tile-size 8193").refused("8,192");
}

fn kept_by_tab(t: &Trial) {
    t.site.file("/at", PDF, padded(32 * MB - 2_000));
    t.site.file("/past", PDF, padded(32 * MB));
    t.site.route("/unstated", |_| drip([padded(32 * MB)], 0).content_type(PDF));
    let client = t.page("<a href=/at>at</a> <a href=/past>past</a> <a href=/unstated>unstated</a>");
    for (name, requests) in [("at", 1), ("past", 2)] {
        client.step(format!(r#"click 'link "{name}"'"#)).works("PDF");
        client.step("pdf_extract t1").works("Hello");
        t.equal(t.site.hits(&format!("/{name}")), requests);
        client.step(format!("navigate {}", t.site.url("/"))).succeeds();
    }
    client.step(r#"click 'link "unstated"'"#).says("32 MB");
}

fn navigated(t: &Trial) {
    let client = t.mcp("");
    let open = |pages: usize| {
        let file = pdf(&list(pages, |n| text(&format!("Leaf {}.", n + 1))), &[]);
        client.step(format!("navigate {}", t.site.file(&format!("/{pages}.pdf"), PDF, file)))
    };
    open(20).works("Leaf 20.");
    open(21).works("Leaf 20.").says("not reached: page 21").lacks("Leaf 21.");
}

fn images_in_reply(t: &Trial) {
    let images: Vec<_> = (0..9).map(|shade| image(100, 100, shade)).collect();
    let file = t.file("nine.pdf", pdf(&list(9, draw), &images));
    let client = t.page("<div style='height: 5000px'>Hello</div>");
    for (step, folder) in [
        (format!("pdf_render {file} --pages 1-9"), "pages"),
        (format!("pdf_images {file} --pages 1-9"), "images"),
        ("pixel --tile-height 200 --max-tiles 9".into(), "tiles"),
    ] {
        let answer = client.step(format!("{step} --dir {folder}")).works("first 8 of 9");
        t.equal((answer.images.len(), t.saved(folder, ".png").len()), (8, 9));
    }
}

#[track_caller]
fn download<'a>(t: &'a Trial, urls: &str) -> Answer<'a> {
    t.run(format!("download {urls} --dir files"))
}

fn addresses(t: &Trial) {
    let folder = t.site.file("/file/", BINARY, "content");
    let urls = |count| list(count, |n| format!("{folder}{n}.bin")).join(" ");
    download(t, &urls(1_000)).succeeds();
    t.equal(t.saved("files", ".bin").len(), 1_000);
    download(t, &urls(1_001)).refused("1,000");
}

fn videos(t: &Trial) {
    let programs = project("target/venv/bin");
    if !programs.join("yt-dlp").exists() {
        return t.not_tried("200 videos", "scripts/test has not installed yt-dlp");
    }
    t.env("PATH", &format!("{}:{}", std::env::var("PATH").unwrap(), programs.display()));
    let clips = t.site.file("/clip/", "video/mp4", "video");
    let page = t.site.page("/", list(201, |n| format!("<video src='{clips}{n}.mp4'></video>")).concat());
    download(t, &format!("{page} --engine ytdlp")).fails("200 videos");
    t.equal(t.saved("files", ".mp4").len(), 200);
    t.not_tried("a live stream", "no site here serves one");
}

fn same_names(t: &Trial) {
    t.file("files/a.bin", "");
    for number in 1..9_999 {
        t.file(&format!("files/a ({number}).bin"), "");
    }
    let url = t.site.file("/a.bin", BINARY, "content");
    download(t, &url).works("a (9999).bin");
    download(t, &url).refused("10,000 files");
}

/// `save` downloads an address, and answers with JSON that names the file.
pub fn file_size<'a>(t: &Trial, save: impl Fn(&str) -> Answer<'a>) {
    let large = t.site.route("/large", |_| drip(vec![Bytes::from(vec![0; MB]); 600], 0).content_type(BINARY));
    let saved = save(&large).succeeds().json();
    let path = saved["outPath"].as_str().or(saved["files"][0]["path"].as_str()).unwrap();
    t.equal(t.home().path(path).metadata().unwrap().len(), 600 * MB as u64);
    let declared = t
        .site
        .route("/declared/", |request| drip(["x"], 0).content_type(BINARY).header("content-length", request.number));
    save(&format!("{declared}{}", 256 * GB)).fails("broke off").lacks("256 GB");
    save(&format!("{declared}{}", 256 * GB + 1)).refused("256 GB");
    let hops = t.site.redirects(|_| reply("content").content_type(BINARY));
    save(&format!("{hops}20")).succeeds();
    save(&format!("{hops}21")).refused("20");
    t.not_tried("a file of all 256 GB", "that fills the disk; its size is only declared");
}

pub fn silence<'a>(t: &Trial, save: impl Fn(&str) -> Answer<'a> + Sync) {
    let url = t.site.route("/pause/", |request| {
        drip(["", "y"], request.number as u64).content_type(BINARY).header("content-length", 1)
    });
    t.together(&[&|| drop(save(&format!("{url}27")).succeeds().took(27, 29.9)), &|| {
        drop(save(&format!("{url}33")).fails("30 s").took(30, 32.9))
    }]);
}

fn retries(t: &Trial) {
    let cut_off = |path, times: usize| {
        t.site.route(path, move |request| {
            drip([if request.earlier < times { "con" } else { "content" }], 0)
                .content_type(BINARY)
                .header("content-length", 7)
        })
    };
    // The first try gets three bytes further.
    download(t, &cut_off("/thrice", 3)).succeeds();
    download(t, &cut_off("/always", 99)).refused("broke off");
    t.equal(t.site.hits("/always"), 4);
}

fn tiles(t: &Trial) {
    let client = t.page("<body style='margin: 0'><div style='height: 4200px'>Hello</div>");
    client.step("pixel --tile-width 64 --tile-height 64 --max-tiles 500 --dir small").works("max_tiles");
    t.equal(t.saved("small", ".png").len(), 500);
    client.step("pixel --tile-width 4096 --tile-height 4096 --max-tiles 1 --dir large").succeeds();
    t.equal(saved_size(t, "large").map(|(_, height)| height), Some(4_096));
    for tool in ["pixel", "vision_index"] {
        client.step(format!("{tool} --tile-width 63")).refused("64");
        client.step(format!("{tool} --tile-height 4097")).refused("4,096");
        client.step(format!("{tool} --max-tiles 501")).refused("500");
    }
}

fn retrieval(t: &Trial) {
    let client = t.page(&"<p style='height: 100px'>Rope".repeat(30));
    client.step(format!("vision_index --tag {} --tile-height 100", "é".repeat(100))).succeeds();
    client.step(format!("vision_index --tag {}", "é".repeat(101))).refused("100");
    t.equal(client.step(format!("vision_retrieve 'rope {}' --k 20", "é".repeat(1_995))).succeeds().images.len(), 20);
    client.step(format!("vision_retrieve {}", "é".repeat(2_001))).refused("2,000");
    client.step("vision_retrieve rope --k 21").refused("20");
    for (earlier_terms, is_found) in [(63, true), (64, false)] {
        let answer =
            client.step(format!("vision_retrieve '{} rope'", list(earlier_terms, |n| format!("w{n}")).join(" ")));
        t.equal(!answer.images.is_empty(), is_found);
    }
}

fn embeddings(t: &Trial) {
    let service = t.site.route("/v1/", |request| {
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        let inputs = body["input"].as_array().unwrap();
        if request.earlier < 2 {
            return reply("Busy").status(503);
        }
        if inputs[0] == "endless" {
            return endless("", " ".repeat(MB)).content_type(JSON);
        }
        let data: Value = (0..inputs.len()).map(|n| json!({"index": n, "embedding": [1, 0]})).collect();
        reply(json!({"data": data}).to_string()).content_type(JSON)
    });
    t.env("EMBED_URL", &format!("{service}embeddings"));
    let client = t.page("<p>Rope");
    client.step("vision_index").succeeds();
    client.step("vision_retrieve endless").refused("32 MB");
    t.not_tried("2 minutes of waiting and 60 s of pause", "three tries of them are too long");
}
