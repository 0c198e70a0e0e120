//! From the bytes of a body to its text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use webrain_net::{HeaderMap, header};

/// How much of a body is looked at to tell text from binary data.
const SAMPLE_BYTES: usize = 1024;
/// How much of a body its encoding is guessed from.
const DETECTION_BYTES: usize = 1 << 20;
/// Text has at most one control character in this many bytes.
const BYTES_PER_CONTROL: usize = 50;

/// The text of a body.
#[derive(Debug)]
pub struct Decoded<'a> {
    /// The text.
    pub text: Cow<'a, str>,
    /// What it was decoded from.
    pub encoding: &'static Encoding,
    /// Whether some bytes were not valid in that encoding, and became U+FFFD.
    pub had_errors: bool,
}

/// Decodes a body, or gives `None` if it is not text.
pub fn decode<'a>(bytes: &'a [u8], headers: &HeaderMap) -> Option<Decoded<'a>> {
    let encoding = header_charset(headers).unwrap_or_else(|| sniff(bytes));
    let (text, encoding, had_errors) = encoding.decode(bytes);
    if is_binary(&text) { None } else { Some(Decoded { text, encoding, had_errors }) }
}

pub(crate) fn content_type(headers: &HeaderMap) -> &str {
    headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn header_charset(headers: &HeaderMap) -> Option<&'static Encoding> {
    let parameters = content_type(headers).split(';').filter_map(|parameter| parameter.split_once('='));
    let mut labels = parameters.filter(|(name, _)| name.trim().eq_ignore_ascii_case("charset")).map(|(_, label)| label);
    labels.find_map(|label| Encoding::for_label(label.trim_matches(['"', '\'']).as_bytes()))
}

/// The encoding that a byte order mark or an early `<meta>` declares, else UTF-8, else Firefox's guess.
fn sniff(bytes: &[u8]) -> &'static Encoding {
    let declared = fhp_encoding::detect(bytes);
    if declared != UTF_8 || is_mostly_utf8(bytes) {
        return declared;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..bytes.len().min(DETECTION_BYTES)], false);
    detector.guess(None, Utf8Detection::Deny)
}

/// A stray byte does not make a UTF-8 page a legacy one.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let invalid = bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let valid = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii()).count();
    valid > invalid * 2
}

fn is_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
    controls * BYTES_PER_CONTROL > sample.len()
}
