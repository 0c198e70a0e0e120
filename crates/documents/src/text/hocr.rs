//! Reads Tesseract's hOCR: words with their places in the picture. See <https://kba.github.io/hocr-spec/1.2/>.

use compact_str::CompactString;
use hayro::kurbo::{Affine, Point, Rect};
use quick_xml::events::Event;

use super::drawing::Glyph;
use super::words::is_unspaced;

/// Tesseract's confidence, out of 100, in a word that is probably right, and in a line that is probably a picture.
const SURE: f64 = 70.0;
const NOISE: f64 = 30.0;
/// A shorter word is often found by chance.
const MIN_WORD_BYTES: usize = 3;
/// Lines whose size is within this ratio of the usual one have that size: the estimate depends on their letters.
const SAME_SIZE_RATIO: f64 = 1.3;
/// The white space, in ems, that a letter has beside its ink.
const SIDE_BEARING: f64 = 0.05;

#[derive(Default)]
struct Line {
    bounds: Rect,
    /// The baseline's slope, and its height at the left end, from the bottom of the bounds.
    slope: f64,
    offset: f64,
    size: f64,
    /// In degrees, anticlockwise.
    angle: u32,
    words: Vec<Word>,
}

struct Word {
    text: String,
    bounds: Rect,
    confidence: f64,
}

/// What was recognised in one picture.
pub(super) struct Recognised {
    lines: Vec<Line>,
}

/// The numbers after `name` in an element's title, which reads `bbox 1 2 3 4; x_size 20`.
fn numbers<const N: usize>(title: &str, name: &str) -> Option<[f64; N]> {
    let values = title.split(';').find_map(|property| property.trim().strip_prefix(name))?;
    values.split_whitespace().filter_map(|value| value.parse().ok()).collect::<Vec<f64>>().try_into().ok()
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Recognised {
    pub fn parse(hocr: &str) -> Self {
        let mut reader = quick_xml::Reader::from_str(hocr);
        let mut lines: Vec<Line> = Vec::new();
        while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
            let Event::Start(element) = event else { continue };
            let Ok(Some(title)) = element.try_get_attribute("title") else { continue };
            let title: &str = title.value.as_ref();
            let Some([x0, y0, x1, y1]) = numbers(title, "bbox") else { continue };
            let bounds = Rect::new(x0, y0, x1, y1);
            if let Some([size]) = numbers(title, "x_size") {
                let [slope, offset] = numbers(title, "baseline").unwrap_or_default();
                let [angle] = numbers(title, "textangle").unwrap_or_default();
                lines.push(Line { bounds, slope, offset, size, angle: angle as u32, words: Vec::new() });
            } else if let (Some([confidence]), Some(line)) = (numbers(title, "x_wconf"), lines.last_mut()) {
                let Ok(written) = reader.read_text(element.name()) else { break };
                let text = quick_xml::escape::unescape(written.as_ref()).unwrap_or_default();
                // A table's rules are read as bars and underscores.
                let text = text.trim().trim_matches(['|', '_']);
                if text.contains(char::is_alphanumeric) || (!text.is_empty() && confidence > SURE) {
                    line.words.push(Word { text: text.to_owned(), bounds, confidence });
                }
            }
        }
        lines.retain(|line| {
            line.words.iter().any(|word| word.confidence > NOISE)
                || line.words.len() == 1 && line.words[0].text.contains(char::is_numeric)
        });
        Self { lines }
    }

    /// The angle at which most words stand, in degrees anticlockwise.
    pub fn angle(&self) -> u32 {
        let words_at = |angle: &u32| {
            self.lines.iter().filter(|line| line.angle == *angle).map(|line| line.words.len()).sum::<usize>()
        };
        [270, 180, 90, 0].into_iter().max_by_key(words_at).unwrap_or_default()
    }

    /// Leaves out the words that `is_known`, by their bounds.
    pub fn remove(&mut self, is_known: impl Fn(Rect) -> bool) {
        for line in &mut self.lines {
            line.words.retain(|word| !is_known(word.bounds));
        }
    }

    /// Whether there are so many real words and so large a share of sure ones, and not only the chance letters that a
    /// photograph gives.
    pub fn is_text(&self, min_words: usize, min_share: f64) -> bool {
        let words = || self.lines.iter().flat_map(|line| &line.words);
        let sure = || words().filter(|word| word.confidence > SURE);
        sure().filter(|word| word.text.len() >= MIN_WORD_BYTES).count() >= min_words
            && sure().count() as f64 >= min_share * words().count() as f64
    }

    /// A glyph for each word and each space, straightened about `centre`, with `scale` points to a pixel.
    pub fn glyphs(&self, centre: Point, scale: f64) -> Vec<Glyph> {
        let by_word = |value: fn(&Line) -> f64| {
            median(self.lines.iter().flat_map(|line| line.words.iter().map(move |_| value(line))))
        };
        let (slope, usual_size) = (by_word(|line| line.slope).unwrap_or(0.0), by_word(|line| line.size).unwrap_or(0.0));
        let to_page = Affine::scale(scale) * Affine::rotate_about(-slope.atan(), centre);
        let mut glyphs = Vec::new();
        for line in &self.lines {
            let is_usual = (line.size / usual_size).max(usual_size / line.size) < SAME_SIZE_RATIO;
            let size = if is_usual { usual_size } else { line.size.max(1.0) };
            for Word { text, bounds, .. } in &line.words {
                let bearing = SIDE_BEARING * size;
                let (start, length, angle) = match line.angle {
                    90 => (Point::new(line.bounds.x1, bounds.y1), bounds.height(), -90.0),
                    270 => (Point::new(line.bounds.x0, bounds.y0), bounds.height(), 90.0),
                    _ => {
                        let y = line.bounds.y1 + line.offset + line.slope * (bounds.x0 - line.bounds.x0);
                        (Point::new(bounds.x0 - bearing, y), bounds.width() + 2.0 * bearing, 0.0)
                    }
                };
                let word = Glyph {
                    text: text.into(),
                    origin: to_page * start,
                    angle,
                    advance: length * scale,
                    size: size * scale,
                    bold: false,
                    is_invisible: false,
                };
                if !text.starts_with(is_unspaced) {
                    glyphs.push(Glyph { text: CompactString::const_new(" "), advance: 0.0, ..word.clone() });
                }
                glyphs.push(word);
            }
        }
        glyphs
    }
}
