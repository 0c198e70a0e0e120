//! Keeps raised, lowered and hidden text apart, which `anydoc` reads as plain text: 10⁴ would become 104.
//!
//! Such text is put between private-use characters before the file is parsed, and those become tags afterwards. The
//! dates of an OpenDocument sheet are rewritten too, since it gives them as they are shown: 01/05/24. So are Word's
//! symbols and non-breaking hyphens, which it drops, and an EPUB's definition lists and hidden elements.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};
use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::hidden;
use crate::Error;

pub(super) const TOO_LARGE: &str = "a part of it unpacks to more than the limit of 128 MB";
const MAX_PART_BYTES: u64 = 128 << 20;
/// How much is unpacked here in all. The parts after that are left to `anydoc`, which refuses so much.
const MAX_TOTAL_BYTES: u64 = 512 << 20;
/// The starts and the ends of the names of the parts that hold formatted text.
const TEXT_PARTS: [&str; 6] =
    ["word/document", "word/footnotes", "word/endnotes", "ppt/slides/slide", "xl/sharedStrings", "content.xml"];
const CHAPTERS: [&str; 3] = [".xhtml", ".html", ".htm"];
/// A part without one of these has nothing to mark.
const SIGNS: [&str; 14] = [
    "date-value",
    "vertAlign",
    "vanish",
    "baseline=",
    "text-position",
    "text:display",
    "<sup",
    "<sub",
    "noBreakHyphen",
    "<w:sym",
    "<dl",
    "<div",
    "<figcaption",
    "hidden",
];
/// The characters of the Symbol font from code 0x20, and from code 0xA0.
const SYMBOL_LOW: &str =
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼";
const SYMBOL_HIGH: &str = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ ⟩∫";

#[derive(Clone, Copy)]
struct Mark {
    start: char,
    end: char,
}

const RAISED: Mark = Mark { start: '\u{10fff0}', end: '\u{10fff1}' };
const LOWERED: Mark = Mark { start: '\u{10fff2}', end: '\u{10fff3}' };
const HIDDEN: Mark = Mark { start: '\u{10fff4}', end: '\u{10fff5}' };

/// The tag that `letter` stands for, if it is a mark.
pub(super) fn tag(letter: char) -> Option<&'static str> {
    let tags = ["<sup>", "</sup>", "<sub>", "</sub>", "<span hidden>", "</span>"];
    tags.get(u32::from(letter).checked_sub(RAISED.start.into())? as usize).copied()
}

/// The ZIP archive in `bytes` with its text marked.
pub(super) fn add(bytes: Vec<u8>) -> Result<Vec<u8>, Error> {
    let mut archive = ZipArchive::new(Cursor::new(&bytes)).map_err(|_| Error::DocumentTruncated)?;
    let damaged = |error: zip::result::ZipError| Error::DocumentDamaged(error.to_string());
    let mut marked: HashMap<usize, (String, String)> = HashMap::new();
    let mut unpacked = 0;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let (name, size) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size());
        if entry.encrypted() {
            return Err(Error::DocumentEncrypted);
        }
        drop(entry);
        let is_key_list = name == "META-INF/encryption.xml";
        let has_text =
            TEXT_PARTS.iter().any(|start| name.starts_with(start)) || CHAPTERS.iter().any(|end| name.ends_with(end));
        if size > MAX_PART_BYTES && (has_text || name.starts_with("xl/worksheets/")) {
            return Err(Error::DocumentTooLarge(TOO_LARGE.to_owned()));
        }
        if !(has_text || is_key_list) || unpacked > MAX_TOTAL_BYTES {
            continue;
        }
        let mut xml = String::new();
        // What cannot be read here is left for `anydoc` to read or to report.
        let is_read =
            archive.by_index(index).is_ok_and(|part| part.take(MAX_PART_BYTES).read_to_string(&mut xml).is_ok());
        unpacked += size.max(xml.len() as u64);
        // An EPUB also lists the fonts that it only disguises, but not with this cipher.
        if is_key_list && xml.contains("xmlenc#aes") {
            return Err(Error::DocumentEncrypted);
        }
        if is_read {
            let shown = hidden::cut(&xml);
            let with_marks = mark(shown.as_ref().unwrap_or(&xml));
            marked.extend(with_marks.or(shown).map(|xml| (index, (name, xml))));
        }
    }
    if marked.is_empty() {
        return Ok(bytes);
    }
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..archive.len() {
        let Some((name, xml)) = marked.remove(&index) else {
            copy.raw_copy_file(archive.by_index_raw(index).map_err(damaged)?).map_err(damaged)?;
            continue;
        };
        copy.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .map_err(damaged)?;
        copy.write_all(xml.as_bytes()).map_err(|error| damaged(error.into()))?;
    }
    Ok(copy.finish().map_err(damaged)?.into_inner())
}

pub(super) fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(found.value.into_owned())
}

/// The mark for an offset from the baseline, such as `superscript`, `sub 58%`, `-25000` or `0% 100%`.
fn shifted(offset: &str) -> Option<Mark> {
    if offset.starts_with("sub") || offset.starts_with('-') {
        Some(LOWERED)
    } else if offset.starts_with("super") || offset.starts_with(|digit| ('1'..='9').contains(&digit)) {
        Some(RAISED)
    } else {
        None
    }
}

/// The character that Word's `w:sym` stands for, if it is known.
fn symbol(element: &BytesStart) -> Option<char> {
    let code = u32::from_str_radix(&attribute(element, "char")?, 16).ok()?;
    // Word adds 0xF000 to the codes of fonts that have pictures in place of letters.
    match (attribute(element, "font")?.as_str(), (code & 0xFF) as usize) {
        ("Symbol", place @ 0xA0..) => SYMBOL_HIGH.chars().nth(place - 0xA0),
        ("Symbol", place @ 0x20..) => SYMBOL_LOW.chars().nth(place - 0x20),
        ("Wingdings", 0x6F | 0xA8) => Some('☐'),
        ("Wingdings", 0xFB) => Some('✗'),
        ("Wingdings", 0xFC) => Some('✓'),
        ("Wingdings", 0xFD) => Some('☒'),
        ("Wingdings", 0xFE) => Some('☑'),
        (font, _) if font.contains("dings") || (0xF000..0xF100).contains(&code) => None,
        _ => char::from_u32(code).filter(|letter| !letter.is_control()),
    }
}

/// `xml` with marks, unless it needs none or is not well-formed.
fn mark(xml: &str) -> Option<String> {
    if !SIGNS.iter().any(|sign| xml.contains(sign)) {
        return None;
    }
    let xml = xml.trim_start_matches('\u{feff}');
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().allow_dangling_amp = true;
    let is_workbook = xml.contains("<office:spreadsheet");
    // What to replace, and by what.
    let mut places: Vec<(Range<usize>, String)> = Vec::new();
    // The mark of each open element, of Office's current run, and of each of OpenDocument's styles.
    let mut open: Vec<Option<Mark>> = Vec::new();
    let mut run = None;
    let (mut styles, mut style) = (HashMap::new(), String::new());
    loop {
        let before = reader.buffer_position() as usize;
        let (element, has_content) = match reader.read_event().ok()? {
            Event::Start(element) => (element, true),
            Event::Empty(element) => (element, false),
            Event::End(_) => {
                places.extend(open.pop().flatten().map(|mark| (before..before, mark.end.into())));
                continue;
            }
            Event::Eof => break,
            _ => continue,
        };
        let value = |name| attribute(&element, name);
        let mut mark = None;
        match element.name().as_ref() {
            "w:r" | "a:r" | "a:fld" | "m:r" | "r" | "si" | "rPh" => run = None,
            "w:vertAlign" | "vertAlign" => run = run.or(value("val").as_deref().and_then(shifted)),
            "a:rPr" => run = value("baseline").as_deref().and_then(shifted),
            "w:vanish" if !matches!(value("val").as_deref(), Some("0" | "false" | "off")) => run = Some(HIDDEN),
            "w:t" | "a:t" | "t" => mark = run,
            name @ ("w:noBreakHyphen" | "w:sym") => {
                let letter =
                    if name == "w:sym" { symbol(&element).unwrap_or(char::REPLACEMENT_CHARACTER) } else { '-' };
                let text = format!("&#{};", u32::from(letter));
                let text = run.map_or(text.clone(), |Mark { start, end }| format!("{start}{text}{end}"));
                places.push((before..before, format!("<w:t>{text}</w:t>")));
            }
            "style:style" => style = value("name").unwrap_or_default(),
            "style:text-properties" if value("display").as_deref() == Some("none") => {
                styles.insert(style.clone(), HIDDEN);
            }
            "style:text-properties" => {
                styles.extend(value("text-position").as_deref().and_then(shifted).map(|mark| (style.clone(), mark)))
            }
            "text:span" => mark = value("style-name").and_then(|name| styles.get(&name).copied()),
            "table:table-cell" if is_workbook && has_content => {
                if let Some(date) = value("date-value") {
                    let content = reader.read_to_end(element.name()).ok()?;
                    let date = date.trim_end_matches("T00:00:00").replace('T', " ");
                    places.push((content.start as usize..content.end as usize, format!("<text:p>{date}</text:p>")));
                    continue;
                }
            }
            name if has_content && !name.contains(':') && value("hidden").is_some_and(|it| it != "until-found") => {
                reader.read_to_end(element.name()).ok()?;
                places.push((before..reader.buffer_position() as usize, String::new()));
                continue;
            }
            // `anydoc` runs these together. An empty paragraph ends the line before each.
            "dt" | "dd" | "div" | "figcaption" => places.push((before..before, "<p/>".to_owned())),
            "sup" => mark = Some(RAISED),
            "sub" => mark = Some(LOWERED),
            _ => {}
        }
        if has_content {
            let after = reader.buffer_position() as usize;
            places.extend(mark.map(|mark| (after..after, mark.start.into())));
            open.push(mark);
        }
    }
    edited(xml, &places)
}

/// `xml` with each of `places` replaced by its text, unless there are none.
pub(super) fn edited(xml: &str, places: &[(Range<usize>, String)]) -> Option<String> {
    let (mut marked, mut copied) = (String::new(), 0);
    for (place, text) in places {
        marked.extend([xml.get(copied..place.start)?, text]);
        copied = place.end;
    }
    if places.is_empty() { None } else { Some(marked + &xml[copied..]) }
}
