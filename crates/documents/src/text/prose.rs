//! Makes headings, paragraphs, list items and code of the rows of one column.

use super::Block;
use super::words::{self, Row, Word, append_line, is_bullet, is_marker, is_unspaced};

/// Text of this size, in points, is never a heading by size alone; on a title page the usual size is larger.
const MAX_BODY_SIZE: f64 = 13.0;
const MAX_HEADING_LETTERS: usize = 160;
/// The width of a monospaced letter, in ems.
const MONOSPACE_WIDTH: f64 = 0.6;
/// In ems, for a column with too few rows to measure it.
const DEFAULT_LINE_SPACING: f64 = 1.3;
/// A gap of this many line spacings starts a new paragraph.
const PARAGRAPH_GAP: f64 = 1.2;
/// A gap of this many line spacings also ends a block of code.
const SECTION_GAP: f64 = 2.6;
/// A gap of this many ems in code is a blank line.
const BLANK_LINE_GAP: f64 = 1.9;
/// Font sizes within this ratio are one style.
const SAME_SIZE_RATIO: f64 = 1.12;
/// Text that is this many times as large as the body is a heading.
const MIN_HEADING_SCALE: f64 = 1.15;
/// The same for headings of levels 1 and 2.
const LEVEL_SCALES: [f64; 2] = [1.6, 1.3];
/// The most spaces that one gap in code becomes.
const MAX_INDENT: usize = 200;

pub(super) fn read(rows: &[Row], body_size: f64) -> Vec<Block> {
    let right = rows.iter().map(Row::right).fold(f64::MIN, f64::max);
    let spacing = line_spacing(rows);
    let mut blocks = Vec::new();
    for part in rows.chunk_by(|last, row| {
        has_same_style(last, row) && row.baseline - last.baseline < SECTION_GAP * spacing * row.size
    }) {
        for passage in passages(part, spacing) {
            if is_code(passage.iter().flat_map(|row| &row.words)) {
                blocks.push(Block::Code(code(passage)));
                continue;
            }
            let paragraphs = passage.chunk_by(|last, row| !starts_paragraph(last, row, right));
            blocks.extend(paragraphs.map(|rows| paragraph(rows, right, body_size)));
        }
    }
    blocks
}

/// Splits rows at blank space, but keeps code whole across its blank lines.
fn passages(rows: &[Row], spacing: f64) -> Vec<&[Row]> {
    let is_code = |rows: &[Row]| is_code(rows.iter().flat_map(|row| &row.words));
    let mut passages: Vec<&[Row]> = Vec::new();
    let mut end = 0;
    for passage in rows.chunk_by(|last, row| row.baseline - last.baseline < PARAGRAPH_GAP * spacing * row.size) {
        end += passage.len();
        match passages.last_mut() {
            Some(last) if is_code(passage) && is_code(last) => *last = &rows[end - passage.len() - last.len()..end],
            _ => passages.push(passage),
        }
    }
    passages
}

/// The distance between the lines of a paragraph, in ems.
fn line_spacing(rows: &[Row]) -> f64 {
    let mut spacings: Vec<f64> =
        rows.windows(2).map(|pair| (pair[1].baseline - pair[0].baseline) / pair[1].size).collect();
    spacings.retain(|spacing| (0.9..2.5).contains(spacing));
    spacings.sort_by(f64::total_cmp);
    if spacings.len() < 3 { DEFAULT_LINE_SPACING } else { spacings[spacings.len() / 4] }
}

fn is_bold(row: &Row) -> bool {
    row.words.iter().all(|word| word.bold)
}

fn has_same_style(last: &Row, row: &Row) -> bool {
    (last.size / row.size).max(row.size / last.size) < SAME_SIZE_RATIO && is_bold(last) == is_bold(row)
}

pub(super) fn is_code<'w>(words: impl Iterator<Item = &'w Word>) -> bool {
    let known: Vec<bool> = words.filter_map(|word| word.monospaced).collect();
    !known.is_empty() && known.iter().all(|monospaced| *monospaced)
}

/// Whether `row` began because its first word had no room after `last`.
fn wraps(last: &Row, row: &Row, right: f64) -> bool {
    let first = &row.words[0];
    let needed = if first.text.starts_with(is_unspaced) { 2.0 * row.size } else { first.right - first.left + row.size };
    last.right() + needed > right && right - last.left() > 10.0 * row.size
}

fn starts_paragraph(last: &Row, row: &Row, right: f64) -> bool {
    let first = &row.words[0].text;
    let is_indented = (0.8..5.0).contains(&((row.left() - last.left()) / row.size));
    let ends_sentence = last.words[last.words.len() - 1].text.ends_with(['.', '!', '?', ':']);
    let is_item = is_marker(first)
        && (is_bullet(first) || ends_sentence || is_marker(&last.words[0].text) || !wraps(last, row, right));
    is_item || (is_indented && ends_sentence && !is_marker(&last.words[0].text))
}

fn paragraph(rows: &[Row], right: f64, body_size: f64) -> Block {
    let own_right = rows.iter().map(Row::right).fold(f64::MIN, f64::max);
    let right = if rows.len() > 2 && own_right - rows[0].left() > 15.0 * rows[0].size { own_right } else { right };
    // Among lines that were broken on purpose, the longest only seems to wrap.
    let mostly_wraps =
        rows.windows(2).filter(|pair| wraps(&pair[0], &pair[1], right)).count() * 3 >= (rows.len() - 1) * 2;
    let mut text = rows[0].text();
    for pair in rows.windows(2) {
        let continues_sentence = pair[1].words[0].text.starts_with(char::is_lowercase);
        let is_hyphenated = continues_sentence && text.ends_with('-');
        let is_wrapped = (continues_sentence || mostly_wraps) && wraps(&pair[0], &pair[1], right);
        if is_hyphenated || is_wrapped {
            append_line(&mut text, &pair[1].text());
        } else {
            text.push('\n');
            text.push_str(&pair[1].text());
        }
    }
    let scale = rows[0].size / body_size.min(MAX_BODY_SIZE);
    let is_short = rows.len() <= 3 && text.chars().count() <= MAX_HEADING_LETTERS && text.contains(char::is_alphabetic);
    let is_bold_line = rows.len() == 1 && is_bold(&rows[0]) && scale > 0.95 && !text.ends_with(['.', ':', ',']);
    let marker = &rows[0].words[0].text;
    if let Some(item) = text.strip_prefix(marker.as_str()).filter(|_| is_bullet(marker)) {
        Block::Item(format!("- {}", item.trim_start()))
    } else if is_short && (scale >= MIN_HEADING_SCALE && rows[0].size >= body_size || is_bold_line) {
        let level = 1 + LEVEL_SCALES.iter().filter(|min_scale| scale < **min_scale).count();
        Block::Heading { level, text: text.replace('\n', " ") }
    } else if is_marker(marker) {
        Block::Item(text)
    } else {
        Block::Paragraph(text)
    }
}

/// Monospaced rows with their indentation, alignment and blank lines.
fn code(rows: &[Row]) -> String {
    let margin = rows.iter().map(Row::left).fold(f64::MAX, f64::min);
    let measured =
        rows.iter().flat_map(|row| &row.words).find(|word| word.monospaced.is_some() && !is_marker(&word.text));
    let letter_width = measured
        .map_or(MONOSPACE_WIDTH * rows[0].size, |word| (word.right - word.left) / word.text.chars().count() as f64);
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if index > 0 {
            text.push_str(if row.baseline - rows[index - 1].baseline > BLANK_LINE_GAP * row.size {
                "\n\n"
            } else {
                "\n"
            });
        }
        let mut x = margin;
        for phrase in row.phrases() {
            text.push_str(&" ".repeat((((phrase[0].left - x) / letter_width).round() as usize).min(MAX_INDENT)));
            text.push_str(&words::line(phrase));
            x = phrase[phrase.len() - 1].right;
        }
    }
    text
}
