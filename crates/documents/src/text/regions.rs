//! Finds the reading order by cutting a page along its gutters: strips of white space with text on both sides.
//!
//! The longest gutter divides the page into what is above it, beside it and below it. What is beside it is either
//! columns, each of which is cut again, or a table.

use std::ops::Range;

use super::rules::Rules;
use super::table::Table;
use super::words::{self, GUTTER, Row, SPACE, Word, is_marker, is_unspaced};
use super::{Block, prose, table};

/// Real pages nest a few levels; past this a region is read row by row.
const MAX_DEPTH: usize = 48;
/// How many strips are followed down the page at once.
const MAX_STRIPS: usize = 256;
/// A row this many ems from the next, at the top or bottom of columns, is the page's header or footer.
const HEADER_GAP: f64 = 2.6;

/// How many ems an item may stand from its number, and from a bullet at the start of its row.
const MARKER_INDENT: f64 = 2.5;
const BULLET_INDENT: f64 = 5.0;

/// A line of this many letters is more likely prose than a cell.
const LONG_LINE: usize = 22;
/// Aligned lines of fewer letters are cells, even if they were drawn column by column.
const SHORT_LINE: usize = 16;

/// White space that runs down through `rows`, and how many of them have text on each side of it.
#[derive(Debug, Clone)]
struct Strip {
    left: f64,
    right: f64,
    rows: Range<usize>,
    text_left: usize,
    text_right: usize,
}

struct Layout<'a> {
    tables: Vec<Table>,
    rules: &'a Rules,
    body_size: f64,
    blocks: Vec<Block>,
}

/// The blocks of `rows`, on a page whose usual text has `body_size`.
pub(super) fn read(mut rows: Vec<Row>, tables: Vec<Table>, rules: &Rules, body_size: f64) -> Vec<Block> {
    let mut layout = Layout { tables, rules, body_size, blocks: Vec::new() };
    let inner_words: Vec<&Word> = rows.iter().flat_map(Row::phrases).flat_map(|phrase| &phrase[1..]).collect();
    let draws_spaces = inner_words.iter().filter(|word| word.spaced).count() * 2 > inner_words.len();
    for row in &mut rows {
        if draws_spaces {
            separate_cells(row);
        }
        attach_markers(row);
    }
    layout.cut(rows, 0);
    layout.blocks
}

/// On a page that draws its spaces, a gap without one separates two cells, however tight. This widens it to a gutter.
fn separate_cells(row: &mut Row) {
    for index in 1..row.words.len() {
        let (next, is_spaced) = (row.words[index].left, row.words[index].spaced);
        let word = &mut row.words[index - 1];
        if !is_spaced && next - word.right > SPACE * word.size && word.table.is_none() && word.monospaced != Some(true)
        {
            word.right = word.right.min(next - 1.5 * GUTTER * word.size).max(word.left);
        }
    }
}

/// Widens a list's marker up to its item, so that the space after markers is not taken for a gutter.
fn attach_markers(row: &mut Row) {
    for index in 1..row.words.len() {
        let (marker, next) = (&row.words[index - 1], row.words[index].left);
        let opens = index == 1 || words::is_bullet(&marker.text);
        let reach = if index == 1 && words::is_bullet(&marker.text) { BULLET_INDENT } else { MARKER_INDENT };
        if opens && is_marker(&marker.text) && next - marker.right < reach * marker.size {
            row.words[index - 1].right = next;
        }
    }
}

impl Layout<'_> {
    fn cut(&mut self, mut rows: Vec<Row>, depth: usize) {
        if depth >= MAX_DEPTH {
            return self.read_rows(rows);
        }
        let Some(gutter) = longest_gutter(&rows) else {
            return self.read_rows(rows);
        };
        let x = gutter.left.midpoint(gutter.right);
        let beside = without_header_and_footer(&rows, gutter.rows);
        let beside = first_section(&rows, beside, x);
        let is_columns = are_columns(&rows[beside.clone()], x);
        let (span, table) = if is_columns { (beside, None) } else { self.find_table(&rows, beside, x) };
        let below = rows.split_off(span.end);
        let middle = rows.split_off(span.start);
        self.cut(rows, depth + 1);
        if is_columns {
            let (left, right): (Vec<Word>, Vec<Word>) =
                middle.into_iter().flat_map(|row| row.words).partition(|word| word.left < x);
            let is_right_to_left =
                left.iter().chain(&right).filter(|word| word.text.starts_with(words::is_right_to_left)).count() * 2
                    > left.len() + right.len();
            let (first, second) = if is_right_to_left { (right, left) } else { (left, right) };
            self.cut(words::rows(first), depth + 1);
            let first_block = self.blocks.len();
            self.cut(words::rows(second), depth + 1);
            self.join_paragraph_across_columns(first_block);
        } else {
            match table {
                Some(table) => self.blocks.push(Block::Table(table)),
                None => self.read_rows(middle),
            }
        }
        self.cut(below, depth + 1);
    }

    /// The first table among the rows `beside` a gutter at `x`, or else the rows that only seemed to be one.
    fn find_table(&self, rows: &[Row], beside: Range<usize>, x: f64) -> (Range<usize>, Option<Table>) {
        let span = table::unruled_extent(rows, beside, x);
        let grown = table::grow(rows, span.clone(), 0..rows.len(), self.rules);
        match table::read(&rows[grown.clone()], self.rules, false) {
            Some(table) => (grown, Some(table)),
            None => (span, None),
        }
    }

    /// Joins a paragraph that runs on from one column into the block at `first_block`, the first of the next.
    fn join_paragraph_across_columns(&mut self, first_block: usize) {
        if let Some([Block::Paragraph(start), Block::Paragraph(rest)]) =
            self.blocks.get_mut(first_block.saturating_sub(1)..=first_block)
            && rest.starts_with(char::is_lowercase)
            && !start.ends_with(['.', '!', '?', ':'])
        {
            words::append_line(start, rest);
            self.blocks.remove(first_block);
        }
    }

    /// Reads rows from top to bottom, with the ruled tables in their places.
    fn read_rows(&mut self, rows: Vec<Row>) {
        let mut text = Vec::new();
        for mut row in rows {
            let placeholders: Vec<Word> = row.words.extract_if(.., |word| word.table.is_some()).collect();
            if !row.words.is_empty() {
                text.push(row);
            }
            for index in placeholders.iter().filter_map(|placeholder| placeholder.table) {
                self.blocks.extend(prose::read(&std::mem::take(&mut text), self.body_size));
                self.blocks.push(Block::Table(std::mem::take(&mut self.tables[index])));
            }
        }
        self.blocks.extend(prose::read(&text, self.body_size));
    }
}

/// The white space in a row, margins included.
fn gaps(row: &Row) -> Vec<(f64, f64)> {
    let mut gaps = Vec::new();
    let mut right_edge = f64::NEG_INFINITY;
    for word in &row.words {
        if word.left - right_edge >= GUTTER * row.size {
            gaps.push((right_edge, word.left));
        }
        right_edge = right_edge.max(word.right);
    }
    gaps.push((right_edge, f64::INFINITY));
    gaps
}

fn longest_gutter(rows: &[Row]) -> Option<Strip> {
    let narrowest = GUTTER * words::median_size(rows.iter().flat_map(|row| &row.words));
    let score = |strip: &Strip| (strip.text_left.min(strip.text_right), strip.rows.len(), strip.right - strip.left);
    let mut best: Option<Strip> = None;
    let mut open: Vec<Strip> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let (left, right) = (f64::NEG_INFINITY, f64::INFINITY);
        open.push(Strip { left, right, rows: index..index, text_left: 0, text_right: 0 });
        let mut continued: Vec<Strip> = Vec::new();
        for (from, to) in gaps(row) {
            let first = continued.len();
            for strip in &open {
                let (left, right) = (strip.left.max(from), strip.right.min(to));
                // Older strips come first, so one that an older strip covers adds nothing.
                let is_covered =
                    || continued[first..].iter().any(|older| older.left <= left + 1.0 && older.right >= right - 1.0);
                if right - left >= narrowest && continued.len() < MAX_STRIPS && !is_covered() {
                    let text_left = strip.text_left + usize::from(from.is_finite());
                    let text_right = strip.text_right + usize::from(to.is_finite());
                    continued.push(Strip { left, right, rows: strip.rows.start..index + 1, text_left, text_right });
                }
            }
        }
        continued.sort_by_key(|strip| strip.rows.start);
        open = continued;
        for strip in &open {
            if score(strip).0 >= 2
                && best.as_ref().is_none_or(|best| score(strip) > score(best))
                && is_gutter(strip, rows)
            {
                best = Some(strip.clone());
            }
        }
    }
    best
}

/// Wide spaces in justified text line up by chance over a few rows; a real gutter is wider than its rows' other spaces.
fn is_gutter(strip: &Strip, rows: &[Row]) -> bool {
    let rows = &rows[strip.rows.clone()];
    let is_loose = |row: &Row| row.phrases().count() > 4 && row.phrases().count() * 4 > row.words.len() * 3;
    rows.len() > 3 || strip.right - strip.left > 1.5 * rows[0].size || !rows.iter().any(is_loose)
}

fn without_header_and_footer(rows: &[Row], mut span: Range<usize>) -> Range<usize> {
    let is_apart = |index: usize| {
        rows[index].baseline - rows[index - 1].baseline > HEADER_GAP * rows[index].size.max(rows[index - 1].size)
    };
    let spacing = |index: usize| rows[index].baseline - rows[index - 1].baseline;
    if span.len() > 3 && is_apart(span.start + 1) && spacing(span.start + 1) > 1.5 * spacing(span.start + 2) {
        span.start += 1;
    }
    if span.len() > 3 && is_apart(span.end - 1) && spacing(span.end - 1) > 1.5 * spacing(span.end - 2) {
        span.end -= 1;
    }
    span
}

/// Narrows `span` to its first set of columns, when what comes before or after only happens to leave the gutter free.
fn first_section(rows: &[Row], span: Range<usize>, x: f64) -> Range<usize> {
    let Some(start) = span.clone().find(|index| rows[*index].right() > x) else { return span };
    // The other column may start a little higher than this one, but not by a whole line.
    let is_level = start > span.start && rows[start].baseline - rows[start - 1].baseline < 0.9 * rows[start].size;
    let start = start - usize::from(is_level);
    if rows[start..span.end].iter().filter(|row| row.left() < x).count() < 2 {
        return span;
    }
    // These three are places in the order of drawing.
    let mut last_left = 0;
    let mut first_right = usize::MAX;
    let mut last_drawn = 0;
    let mut left_rows = 0;
    let mut right_rows = 0;
    for (index, row) in rows.iter().enumerate().take(span.end).skip(start) {
        let is_apart = index > start && row.baseline - rows[index - 1].baseline > 1.6 * rows[index - 1].size;
        let is_complete = left_rows >= 2 && right_rows >= 2 && last_left < first_right;
        if is_apart
            && is_complete
            && rows[index..span.end].iter().flat_map(|row| &row.words).all(|word| word.order > last_drawn)
            && row.left() < x
        {
            return start..index;
        }
        for word in &row.words {
            last_drawn = last_drawn.max(word.order);
            if word.left < x {
                last_left = last_left.max(word.order);
            } else {
                first_right = first_right.min(word.order);
            }
        }
        left_rows += usize::from(row.left() < x);
        right_rows += usize::from(row.right() > x);
    }
    start..span.end
}

/// Whether the two sides of a gutter at `x` are read one after the other, rather than row by row.
fn are_columns(rows: &[Row], x: f64) -> bool {
    let mut left = Vec::new();
    let mut right = Vec::new();
    let mut two_sided_rows = 0;
    for row in rows {
        let phrases: Vec<&[Word]> = row.phrases().collect();
        let (before, after) = phrases.split_at(phrases.partition_point(|phrase| phrase[0].left < x));
        left.extend(before.last());
        right.extend(after.first());
        two_sided_rows += usize::from(!before.is_empty() && !after.is_empty());
    }
    let mut drawn: Vec<(usize, bool)> =
        rows.iter().flat_map(|row| &row.words).map(|word| (word.order, word.left < x)).collect();
    drawn.sort_unstable();
    // Nearly every program draws columns one after the other, and a table row by row.
    let crossings = drawn.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    if crossings <= 1 || crossings * 2 < two_sided_rows {
        let is_short = |lines: &[&[Word]]| lines.iter().map(|line| line.len()).sum::<usize>() < 2 * lines.len();
        let is_aligned = two_sided_rows >= 3 && two_sided_rows * 10 >= rows.len() * 9;
        return !(is_aligned
            && length(&left).max(length(&right)) < SHORT_LINE
            && (is_short(&left) || is_short(&right)));
    }
    // A table of two columns has a short heading or a short key somewhere.
    let is_all_long = |lines: &[&[Word]]| lines.chunks(1).all(|line| length(line) >= LONG_LINE);
    let has_two_sides = rows.iter().all(|row| row.phrases().count() <= 2);
    [left, right].iter().all(|lines| is_running_text(lines) || has_two_sides && is_all_long(lines))
}

/// The average number of letters in a line, counting a character of an unspaced script as a short word.
fn length(lines: &[&[Word]]) -> usize {
    let letters = lines.iter().copied().flatten().flat_map(|word| word.text.chars().chain([' ']));
    letters.map(|letter| if is_unspaced(letter) { 3 } else { 1 }).sum::<usize>() / lines.len().max(1)
}

/// Whether these are long lines of which most continue a sentence.
fn is_running_text(lines: &[&[Word]]) -> bool {
    let continuing = lines
        .iter()
        .filter(|line| line[0].text.starts_with(|letter: char| letter.is_alphabetic() && !letter.is_uppercase()));
    length(lines) >= LONG_LINE && continuing.count() * 5 >= lines.len() * 2
}
