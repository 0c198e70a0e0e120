//! Knowing an office document or an EPUB without parsing it.

use url::Url;

const ENDINGS: [&str; 14] =
    ["doc", "docm", "docx", "epub", "odp", "ods", "odt", "ppt", "pptx", "ppsx", "xls", "xlsb", "xlsm", "xlsx"];
/// How Microsoft's older formats start, and its encrypted files.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const ZIP: &[u8] = b"PK\x03\x04";
/// Where the name of a ZIP archive's first entry is.
const FIRST_NAME: usize = 30;
/// How the first entry of a document is named, by the programs that write them.
const FIRST_PARTS: [&str; 8] =
    ["[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/", "mimetype", "META-INF/container.xml"];
/// Parts that only documents have, and how far from its end an archive is searched for their names.
const MAIN_PARTS: [&str; 5] =
    ["word/document.xml", "xl/workbook.", "ppt/presentation.xml", "META-INF/manifest.xml", "META-INF/container.xml"];
const LISTING_BYTES: usize = 64 << 10;

/// Whether the last part of `url` is named as a document is.
pub fn is_named_so(url: &Url) -> bool {
    url.path()
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub(crate) fn is_document(bytes: &[u8]) -> bool {
    if !bytes.starts_with(ZIP) {
        return bytes.starts_with(COMPOUND_FILE) || bytes.starts_with(b"{\\rtf");
    }
    let first_name = bytes.get(FIRST_NAME..).unwrap_or_default();
    let listing = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(LISTING_BYTES)..]);
    FIRST_PARTS.iter().any(|part| first_name.starts_with(part.as_bytes()))
        || MAIN_PARTS.iter().any(|part| listing.contains(part))
}
