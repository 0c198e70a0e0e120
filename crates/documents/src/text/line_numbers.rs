//! Takes the line numbers off listings of code, which would else be read as a table's first column.

use super::words::{GUTTER, Row, Word};

const MIN_LINES: usize = 3;
/// The numbers of one listing end within this many ems of each other, and follow each other within so many.
const ALIGNED: f64 = 0.8;
const MAX_SPACING: f64 = 4.0;
/// How many runs of numbers are followed down the page at once.
const MAX_OPEN_RUNS: usize = 16;
/// What code has, and a numbered transcript or list in a typewriter's font has not.
const CODE_SIGNS: [char; 7] = [';', '=', '{', '}', '(', '[', '<'];

/// A whole number that stands apart from what is before it.
struct Number<'a> {
    value: u32,
    word: &'a Word,
    /// The words after it, up to the first that is not monospaced.
    line: &'a [Word],
}

pub(super) fn remove(rows: &mut Vec<Row>) {
    let listings = runs(rows).into_iter().filter(|run| is_listing(run));
    let mut numbers: Vec<usize> = listings.flatten().map(|number| number.word.order).collect();
    if numbers.is_empty() {
        return;
    }
    numbers.sort_unstable();
    for row in rows.iter_mut() {
        row.words.retain(|word| numbers.binary_search(&word.order).is_err());
    }
    rows.retain(|row| !row.words.is_empty());
}

/// Numbers that stand below each other and count up by one.
fn runs(rows: &[Row]) -> Vec<Vec<Number<'_>>> {
    let mut runs: Vec<Vec<Number>> = Vec::new();
    for row in rows {
        for (index, word) in row.words.iter().enumerate() {
            let Ok(value) = word.text.parse::<u32>() else { continue };
            if index > 0 && word.left - row.words[index - 1].right < GUTTER * word.size {
                continue;
            }
            let after = &row.words[index + 1..];
            let length = after.iter().take_while(|word| word.monospaced != Some(false)).count();
            let is_continued = |run: &&mut Vec<Number>| {
                let last = &run[run.len() - 1];
                last.value.checked_add(1) == Some(value)
                    && (last.word.right - word.right).abs() < ALIGNED * word.size
                    && word.baseline - last.word.baseline < MAX_SPACING * word.size
            };
            let number = Number { value, word, line: &after[..length] };
            match runs.iter_mut().rev().take(MAX_OPEN_RUNS).find(is_continued) {
                Some(run) => run.push(number),
                None => runs.push(vec![number]),
            }
        }
    }
    runs
}

/// A table may number the names of functions too, but they are neither indented nor statements.
fn is_listing(run: &[Number]) -> bool {
    let is_typed = |line: &&[Word]| line.iter().any(|word| word.monospaced == Some(true));
    let lines: Vec<&[Word]> = run.iter().map(|number| number.line).filter(is_typed).collect();
    let having = |signs: &[char]| lines.iter().filter(|line| line.iter().any(|word| word.text.contains(signs))).count();
    let is_indented = lines.windows(2).any(|pair| pair[1][0].left - pair[0][0].left > pair[0][0].size);
    lines.len() >= MIN_LINES
        && lines.len() * 2 > run.len()
        && having(&CODE_SIGNS) * 3 >= lines.len()
        && (is_indented || having(&[';', '=']) * 2 > lines.len())
}
