//! What a page says outside its drawing: links, and form values that the viewer is left to draw.

use hayro::hayro_interpret::RectExt;
use hayro::hayro_syntax::object::{self, Array, Dict, Name};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Point, Rect, Vec2};

use super::drawing::{Drawing, Glyph, to_display};
use super::words;

/// The characters of PDFDocEncoding from 0x80 to 0xA0. The rest are those of Latin-1.
const PDF_DOC_HIGH: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";
const HIDDEN_FLAGS: u32 = 1 << 1 | 1 << 5;
const PASSWORD_FLAG: u32 = 1 << 13;
const MAX_LINKS: usize = 1000;
/// The size given to text that has none of its own.
const FIELD_SIZE: f64 = 10.0;

/// Decodes the format's "text string", which titles, form values and replacement text are written in.
pub(crate) fn text_string(bytes: &[u8]) -> String {
    let letter = |byte: &u8| {
        byte.checked_sub(0x80).and_then(|i| PDF_DOC_HIGH.chars().nth(i.into())).unwrap_or(char::from(*byte))
    };
    let text = match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned(),
        None => bytes.iter().map(letter).collect(),
    };
    text.replace(|letter: char| letter.is_control() && !letter.is_whitespace(), "")
}

fn visible<'a>(page: &'a Page<'a>) -> impl Iterator<Item = (Dict<'a>, Rect)> {
    let all = page
        .raw()
        .get::<Array<'a>>("Annots")
        .into_iter()
        .flat_map(|array| array.filter_iter::<Dict<'a>>().collect::<Vec<_>>());
    all.filter(|annotation| annotation.get::<u32>("F").unwrap_or(0) & HIDDEN_FLAGS == 0).filter_map(|annotation| {
        let area = to_display(page).transform_rect_bbox(annotation.get::<object::Rect>("Rect")?.to_kurbo());
        Some((annotation, area))
    })
}

fn string(dict: &Dict<'_>, key: &str) -> Option<String> {
    dict.get::<object::String<'_>>(key).map(|value| text_string(value.as_bytes()))
}

/// Adds filled-in fields and typed notes in whose place nothing was drawn.
pub(super) fn add_undrawn_text<'a>(page: &'a Page<'a>, drawing: &mut Drawing) {
    for (annotation, area) in visible(page) {
        let text = match annotation.get::<Name<'_>>("Subtype").as_deref() {
            Some(b"FreeText") => string(&annotation, "Contents"),
            Some(b"Widget") => [Some(annotation.clone()), annotation.get("Parent")]
                .into_iter()
                .flatten()
                .take_while(|field| field.get::<u32>("Ff").unwrap_or(0) & PASSWORD_FLAG == 0)
                .find_map(|field| string(&field, "V")),
            _ => None,
        };
        let Some(text) = text else { continue };
        if annotation.contains_key("AP") && drawing.glyphs.iter().any(|glyph| area.contains(glyph.origin)) {
            continue;
        }
        let origin = Point::new(area.x0, area.y1.min(area.y0 + FIELD_SIZE * 1.2));
        drawing.glyphs.push(Glyph {
            text: text.into(),
            origin,
            angle: 0.0,
            advance: area.width(),
            size: FIELD_SIZE,
            bold: false,
            is_invisible: false,
        });
    }
}

/// A line of Markdown for each link whose label is not the address itself.
pub(super) fn links<'a>(page: &'a Page<'a>, glyphs: &[Glyph]) -> Vec<String> {
    let mut annotations =
        visible(page).filter_map(|(annotation, area)| Some((string(&annotation.get("A")?, "URI")?, area)));
    let mut links: Vec<(String, String)> = Vec::new();
    for (address, area) in annotations.by_ref().take(MAX_LINKS) {
        let is_inside =
            |glyph: &&Glyph| area.contains(glyph.origin + Vec2::new(glyph.advance / 2.0, -glyph.size / 4.0));
        let inside: Vec<Glyph> = glyphs.iter().filter(is_inside).cloned().collect();
        let label = words::to_text(words::join(&inside)).replace(['[', ']'], "");
        let address = address.split_whitespace().collect::<Vec<_>>().join("%20");
        match links.last_mut() {
            // A link that wraps is one annotation a line.
            Some((start, last)) if *last == address && *start != label => *start = format!("{start} {label}"),
            Some((_, last)) if *last == address => {}
            _ => links.push((label, address)),
        }
    }
    links.retain(|(label, address)| {
        !label.trim().is_empty()
            && !address.trim_end_matches('/').ends_with(label.replace(' ', "").trim_end_matches('/'))
    });
    let mut lines: Vec<_> = links.into_iter().map(|(label, address)| format!("[{label}]: {address}")).collect();
    if annotations.next().is_some() {
        lines.push(format!("[links past the first {MAX_LINKS} on this page are left out]"));
    }
    lines
}
