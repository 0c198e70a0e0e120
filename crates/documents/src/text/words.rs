//! Joins glyphs into words and words into rows. Distances are in ems: multiples of the font size.

use compact_str::{CompactString, format_compact};
use hayro::kurbo::Point;
use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

use super::drawing::Glyph;

/// A wider gap than this is a space. Kerning stays below it, and the tightest justified space above.
pub(super) const SPACE: f64 = 0.14;
/// The narrowest white space that can separate columns or cells.
pub(super) const GUTTER: f64 = 0.75;
/// Baselines closer than this are one row, raised and lowered letters included.
const SAME_ROW: f64 = 0.5;
/// A superscript is smaller than this, and raised by more than [`SUPERSCRIPT_RISE`].
const SUPERSCRIPT_SCALE: f64 = 0.85;
const SUPERSCRIPT_RISE: f64 = 0.2;
/// In a proportional font, letters such as `i` and `l` are narrower than this.
const MIN_MONOSPACE_WIDTH: f64 = 0.45;
const BULLETS: &str = "•◦▪▫■□●○‣⁃∙·➢➣➤►▶▸❖◆◇♦◊❑❒❏➔→⇒★☐✓✔";

#[derive(Debug, Clone)]
pub(super) struct Word {
    /// In the order seen from left to right.
    pub text: CompactString,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    pub bold: bool,
    /// Whether all its letters are as wide as each other; unknown if they would be in any font.
    pub monospaced: Option<bool>,
    /// Whether a space was drawn before it.
    pub spaced: bool,
    /// Its place in the order of drawing.
    pub order: usize,
    /// Set when this is no word, but holds the place of the ruled table with that index.
    pub table: Option<usize>,
}

impl Word {
    pub fn middle(&self) -> Point {
        Point::new(self.left.midpoint(self.right), self.baseline - self.size * 0.3)
    }
}

/// The words on one baseline, from left to right. Never empty.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub words: Vec<Word>,
    pub baseline: f64,
    pub size: f64,
}

impl Row {
    pub fn left(&self) -> f64 {
        self.words[0].left
    }

    pub fn right(&self) -> f64 {
        self.words.iter().map(|word| word.right).fold(f64::MIN, f64::max)
    }

    /// The height of the middle of its small letters.
    pub fn middle(&self) -> f64 {
        self.baseline - self.size * 0.3
    }

    pub fn text(&self) -> String {
        line(&self.words)
    }

    /// The runs of words that no gutter separates.
    pub fn phrases(&self) -> impl Iterator<Item = &[Word]> {
        self.words.chunk_by(|word, next| next.left - word.right < GUTTER * word.size.min(next.size))
    }
}

pub(super) fn is_bullet(text: &str) -> bool {
    let mut letters = text.chars();
    // Symbol fonts such as Wingdings have their signs in the private use area.
    let is_sign =
        |sign: char| !sign.is_ascii() && (BULLETS.contains(sign) || ('\u{f020}'..='\u{f0ff}').contains(&sign));
    letters.next().is_some_and(is_sign) && letters.next().is_none()
}

/// Whether `text` can start a list item: a bullet, a dash, `3.` or `(b)`.
pub(super) fn is_marker(text: &str) -> bool {
    let counter = text.trim_start_matches('(').strip_suffix(['.', ')']).unwrap_or_default();
    is_bullet(text)
        || matches!(text, "-" | "–" | "*")
        || (matches!(counter.len(), 1..=2) && counter.bytes().all(|byte| byte.is_ascii_digit()))
        || (counter.len() == 1 && counter.bytes().all(|byte| byte.is_ascii_lowercase()))
}

/// Whether the script of `letter` is written without spaces.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ff9f}')
}

pub(super) fn is_right_to_left(letter: char) -> bool {
    !letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// The combining form of an accent that TeX draws as a glyph of its own, before its letter.
fn combining(accent: &str) -> Option<char> {
    let marks = "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}";
    "`´ˆ˜¯˘˙¨˚˝ˇ¸".chars().zip(marks.chars()).find(|(spacing, _)| accent.chars().eq([*spacing])).map(|(_, mark)| mark)
}

/// A glyph's letters without ligatures or control codes, in the order seen.
fn letters(glyph: &Glyph) -> CompactString {
    if glyph.text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        return glyph.text.clone();
    }
    let mut text = CompactString::default();
    for letter in glyph.text.chars() {
        match letter {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => text.extend(letter.nfkc()),
            '\u{ad}' => text.push('-'),
            '\u{200b}' | '\u{feff}' => {}
            _ if letter.is_whitespace() => text.push(' '),
            _ if letter.is_control() => {}
            _ => text.push(letter),
        }
    }
    if text.chars().any(is_right_to_left) { text.chars().rev().collect() } else { text }
}

/// The extra room between all letters of a widely set run of `glyphs`, such as a heading in spaced capitals.
fn letter_spacing(glyphs: &[Glyph]) -> f64 {
    let gaps = glyphs.windows(2).map(|pair| (pair[1].origin.x - pair[0].origin.x - pair[0].advance) / pair[0].size);
    let min_gap = gaps.fold(f64::MAX, f64::min);
    let is_lettered = || glyphs.iter().filter(|glyph| glyph.text.chars().all(char::is_alphabetic)).nth(3).is_some();
    if (0.0..0.5).contains(&min_gap) && is_lettered() { min_gap } else { 0.0 }
}

/// Joins glyphs that were drawn one after the other with no space between them.
pub(super) fn join(glyphs: &[Glyph]) -> Vec<Word> {
    let follows = |last: &Glyph, next: &Glyph| {
        let size = last.size.max(next.size);
        let gap = next.origin.x - last.origin.x - last.advance;
        (next.origin.y - last.origin.y).abs() < SAME_ROW * size
            && gap > -last.advance - 0.3 * size
            && gap < GUTTER * size
    };
    let mut words: Vec<Word> = Vec::new();
    let mut spaced = false;
    for run in glyphs.chunk_by(follows) {
        let space = SPACE + letter_spacing(run);
        let mut in_word = false;
        let mut raised = false;
        let mut accent = None;
        let mut width = 0.0;
        for (index, glyph) in run.iter().enumerate() {
            let (left, right) = (glyph.origin.x, glyph.origin.x + glyph.advance);
            let is_over_next = run.get(index + 1).is_some_and(|next| next.origin.x < left.midpoint(right));
            if is_over_next && let Some(mark) = combining(&glyph.text) {
                accent = Some(mark);
                continue;
            }
            let mut text = letters(glyph);
            if let Some(mark) = accent.take() {
                text = format_compact!("{}{mark}", text.replace('ı', "i"));
            }
            if text.bytes().all(|byte| byte == b' ') {
                spaced |= !text.is_empty();
                continue;
            }
            match words.last_mut() {
                Some(word) if in_word && !spaced && left - word.right < space * word.size.max(glyph.size) => {
                    if (glyph.advance - width).abs() > 0.01 * glyph.size {
                        word.monospaced = Some(false);
                    } else if word.monospaced.is_none()
                        && is_narrow(&text) != is_narrow(&word.text[..word.text.ceil_char_boundary(1)])
                    {
                        word.monospaced = Some(width > MIN_MONOSPACE_WIDTH * glyph.size);
                    }
                    // A footnote mark or an exponent must not become one more digit of its number.
                    let is_raised = glyph.size < SUPERSCRIPT_SCALE * word.size
                        && word.baseline - glyph.origin.y > SUPERSCRIPT_RISE * word.size;
                    if is_raised
                        && !raised
                        && word.text.ends_with(char::is_numeric)
                        && !text.starts_with(char::is_alphabetic)
                    {
                        word.text.push('^');
                    }
                    raised = is_raised;
                    word.text.push_str(&text);
                    word.right = word.right.max(right);
                    if glyph.size > word.size {
                        word.size = glyph.size;
                        word.baseline = glyph.origin.y;
                    }
                }
                _ => {
                    let (baseline, size, bold, order) = (glyph.origin.y, glyph.size, glyph.bold, words.len());
                    words.push(Word {
                        text,
                        left,
                        right,
                        baseline,
                        size,
                        bold,
                        monospaced: None,
                        spaced,
                        order,
                        table: None,
                    });
                    in_word = true;
                    spaced = false;
                    raised = false;
                    width = glyph.advance;
                }
            }
        }
    }
    words
}

/// Whether a proportional font draws this letter much narrower than most.
fn is_narrow(letter: &str) -> bool {
    matches!(letter, "i" | "l" | "t" | "f" | "r" | "j" | "I" | "." | "," | ":" | ";" | "(" | ")" | "/")
}

/// Sorts words into rows, from the top.
pub(super) fn rows(mut words: Vec<Word>) -> Vec<Row> {
    words.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Row> = Vec::new();
    for word in words {
        match rows.last_mut() {
            // A large word, such as a drop capital or the next column's title, must not gather several small rows.
            Some(row)
                if word.baseline - row.baseline
                    < SAME_ROW * row.size.max(word.size).min(1.5 * row.size.min(word.size)) =>
            {
                if word.size > row.size {
                    row.size = word.size;
                    row.baseline = word.baseline;
                }
                row.words.push(word);
            }
            _ => rows.push(Row { baseline: word.baseline, size: word.size, words: vec![word] }),
        }
    }
    for row in &mut rows {
        row.words.sort_by(|a, b| a.left.total_cmp(&b.left));
        row.size = median_size(&row.words);
    }
    rows
}

/// The size that the middle letter has, when all are sorted by size.
pub(super) fn median_size<'w>(words: impl IntoIterator<Item = &'w Word>) -> f64 {
    let mut sizes: Vec<(f64, usize)> = words.into_iter().map(|word| (word.size, word.text.len())).collect();
    sizes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut before = sizes.iter().map(|(_, letters)| letters).sum::<usize>() / 2;
    for &(size, letters) in &sizes {
        match before.checked_sub(letters) {
            Some(rest) => before = rest,
            None => return size,
        }
    }
    sizes.first().map_or(10.0, |(size, _)| *size)
}

/// The words of one row as text, in the order of reading.
pub(super) fn line(words: &[Word]) -> String {
    let mut text = String::new();
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            let last = &words[index - 1];
            let gap = (word.left - last.right) / word.size.max(last.size);
            let is_one_word = !word.spaced && (-0.5..SPACE).contains(&gap) && !is_marker(&last.text);
            if !is_one_word {
                text.push(' ');
            }
        }
        text.push_str(&word.text);
    }
    if text.is_ascii() {
        return text;
    }
    let right_to_left = text.chars().filter(|letter| is_right_to_left(*letter)).count();
    if right_to_left > 0 {
        // Reordering for display is its own inverse, but for some numbers next to a change of direction.
        let is_mostly_right_to_left = right_to_left * 2 >= text.chars().filter(|letter| letter.is_alphabetic()).count();
        let level = if is_mostly_right_to_left { Level::rtl() } else { Level::ltr() };
        text = ParagraphBidiInfo::new(&text, Some(level)).reorder_line(0..text.len()).into_owned();
    }
    text.nfc().collect()
}

/// Adds a line that continues `text`, rejoining a word that was hyphenated at the end of the last line.
pub(super) fn append_line(text: &mut String, line: &str) {
    let broken = text.strip_suffix(['-', '‐']).filter(|start| start.ends_with(char::is_alphabetic));
    if let Some(start) = broken {
        let is_compound = start.rsplit(' ').next().is_some_and(|word| word.contains('-'));
        if line.starts_with(char::is_lowercase) && !is_compound {
            text.pop();
        }
    } else if !(text.is_empty() || text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
        text.push(' ');
    }
    text.push_str(line);
}

/// Words of any number of rows as one line of text.
pub(super) fn to_text(words: Vec<Word>) -> String {
    let mut text = String::new();
    for row in rows(words) {
        append_line(&mut text, &row.text());
    }
    text
}
