//! What a font says of each glyph, looked up once: for the standard fonts that takes longer than all the rest.

use compact_str::{CompactString, ToCompactString};
use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::BfString;
use rustc_hash::FxHashMap;

/// Parts of the names of bold fonts.
const BOLD_NAMES: [&str; 4] = ["Bold", "bold", "Black", "CMBX"];

#[derive(Clone)]
pub(super) struct Letters {
    /// U+FFFD if the font does not say.
    pub text: CompactString,
    /// In thousandths of the font size.
    pub width: Option<f32>,
    pub bold: bool,
}

/// By font program, character code and glyph.
#[derive(Default)]
pub(super) struct Fonts(FxHashMap<(u64, u32, u32), Letters>);

impl Fonts {
    /// The key to the font of `run`, unless its glyphs have to be looked up each time.
    pub fn key(&mut self, run: &GlyphRun<'_, '_>) -> Option<u64> {
        let first: &Glyph = run.glyphs().first()?;
        let Glyph::Outline(outline) = first else { return None };
        let key = Some(outline.identifier().font_key() as u64);
        // One program may stand in for several missing fonts, which then differ in their widths.
        key.filter(|_| self.letters(key, first).width == outline.advance_width())
    }

    pub fn letters(&mut self, font: Option<u64>, glyph: &Glyph<'_>) -> Letters {
        match (font, glyph) {
            // Glyph 0 stands for any letter that the program lacks.
            (Some(font), Glyph::Outline(outline)) if outline.glyph_id().to_u32() != 0 => {
                let key = (font, glyph.char_code(), outline.glyph_id().to_u32());
                self.0.entry(key).or_insert_with(|| look_up(glyph)).clone()
            }
            _ => look_up(glyph),
        }
    }
}

fn look_up(glyph: &Glyph<'_>) -> Letters {
    let (width, name) = match glyph {
        Glyph::Outline(glyph) => (glyph.advance_width(), glyph.font_data().and_then(|font| font.postscript_name)),
        Glyph::Type3(glyph) => (glyph.advance_width(), None),
    };
    // Bitmap fonts made by TeX name their glyphs by number, and those numbers are ASCII.
    let ascii =
        char::from_u32(glyph.char_code()).filter(|code| code.is_ascii_graphic() && matches!(glyph, Glyph::Type3(_)));
    let text = match glyph.as_unicode() {
        Some(BfString::String(letters)) => letters.into(),
        Some(BfString::Char(letter)) => letter.to_compact_string(),
        None => ascii.unwrap_or(char::REPLACEMENT_CHARACTER).to_compact_string(),
    };
    Letters { text, width, bold: name.is_some_and(|name| BOLD_NAMES.iter().any(|part| name.contains(part))) }
}
