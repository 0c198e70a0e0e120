//! The lines of a table, cut into pieces: runs of words that belong to one cell.

use std::ops::Range;

use crate::grid::{is_value, is_year};
use crate::text::rules::{Rule, Rules};
use crate::text::words::{self, GUTTER, Row, Word, is_bullet};

/// Two figures that are further apart than this many ems are in two cells. A space in a proportional font is narrower.
pub(super) const WIDE_SPACE: f64 = 0.4;
/// The widest space, in ems, that may group the digits of one number: that of a monospaced font.
const MAX_DIGIT_SPACE: f64 = 0.65;
/// A word of this many dashes is a typed rule.
const MIN_TYPED_RULE: usize = 5;
/// So many dots lead the eye to the next cell. Three may stand for a missing value.
const MIN_LEADER: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct Piece {
    /// Never empty.
    pub words: Vec<Word>,
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub is_value: bool,
    /// The columns that it lies in, once those are known.
    pub columns: Range<usize>,
}

#[derive(Debug)]
pub(super) struct Line {
    /// Never empty.
    pub pieces: Vec<Piece>,
    pub baseline: f64,
    pub size: f64,
    /// The rules between this line and the one before.
    pub rules_above: Vec<Rule>,
    pub has_leader: bool,
}

impl Piece {
    pub fn new(words: &[Word]) -> Self {
        let (text, right) = (words::line(words), words.iter().map(|word| word.right).fold(f64::MIN, f64::max));
        Self { is_value: is_value(&text), text, left: words[0].left, right, words: words.to_vec(), columns: 0..1 }
    }

    pub fn middle(&self) -> f64 {
        self.left.midpoint(self.right)
    }

    pub fn is_bold(&self) -> bool {
        self.words.iter().all(|word| word.bold)
    }

    /// Whether it starts as the rest of a sentence does.
    pub fn starts_lower(&self) -> bool {
        self.text.starts_with(|letter: char| letter.is_lowercase() || letter == '(')
    }
}

impl Line {
    /// The height of the middle of its small letters.
    pub fn middle(&self) -> f64 {
        self.baseline - 0.3 * self.size
    }

    /// Its piece in the first column, which names the row.
    pub fn stub(&self) -> Option<&Piece> {
        self.pieces.first().filter(|piece| piece.columns.start == 0)
    }

    pub fn has_values(&self) -> bool {
        self.pieces.iter().any(|piece| piece.columns.start > 0 && piece.is_value)
    }

    /// Whether it has a name and a figure, as a row of data does and a header seldom.
    pub fn is_data(&self) -> bool {
        let is_figure = |piece: &Piece| piece.is_value && !is_year(&piece.text);
        self.stub().is_some_and(|stub| !stub.text.starts_with('(')) && self.pieces[1..].iter().any(is_figure)
    }
}

/// The lines of `rows`, without their leaders and typed rules.
pub(super) fn read(rows: &[Row], rules: &Rules) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let mut typed_rules = Vec::new();
    for row in rows {
        if row.words.iter().all(is_typed_rule) {
            typed_rules.extend(row.words.iter().map(|word| Rule {
                offset: row.baseline,
                from: word.left,
                to: word.right,
            }));
            continue;
        }
        let (words, has_leader) = without_leaders(&row.words);
        let y = row.baseline - 0.3 * row.size;
        let pieces: Vec<Piece> =
            words.chunk_by(|word, next| is_one_piece(word, next, y, rules)).map(Piece::new).collect();
        if pieces.is_empty() {
            continue;
        }
        let mut rules_above = std::mem::take(&mut typed_rules);
        if let Some(last) = lines.last() {
            rules_above.extend(rules.horizontal_in(last.middle(), y).iter().filter(|rule| !underlines(rule, last)));
        }
        lines.push(Line { pieces, baseline: row.baseline, size: row.size, rules_above, has_leader });
    }
    lines
}

fn is_typed_rule(word: &Word) -> bool {
    word.text.len() >= MIN_TYPED_RULE && word.text.chars().all(|letter| "-_=─".contains(letter))
}

fn underlines(rule: &Rule, line: &Line) -> bool {
    let slack = 0.4 * line.size;
    rule.offset < line.baseline + 0.25 * line.size
        && line.pieces.iter().any(|piece| rule.from > piece.left - slack && rule.to < piece.right + slack)
}

fn without_leaders(words: &[Word]) -> (Vec<Word>, bool) {
    let dots = |text: &str| {
        text.chars()
            .rev()
            .map_while(|letter| [".", "…"].iter().position(|dot| dot.starts_with(letter)))
            .map(|kind| 1 + 2 * kind)
            .sum::<usize>()
    };
    let is_dots = |word: &Word| word.text.chars().all(|letter| matches!(letter, '.' | '…'));
    let mut kept = Vec::with_capacity(words.len());
    let mut has_leader = false;
    for run in words.chunk_by(|word, next| is_dots(next) && next.left - word.right < GUTTER * word.size) {
        if run.iter().map(|word| dots(&word.text)).sum::<usize>() < MIN_LEADER {
            kept.extend_from_slice(run);
            continue;
        }
        has_leader = true;
        let (first, text) = (&run[0], run[0].text.trim_end_matches(['.', '…']));
        if !text.is_empty() {
            // A dot is about half as wide as a letter.
            let letters = 2.0 * text.chars().count() as f64;
            let right = first.left + (first.right - first.left) * letters / (letters + dots(&first.text) as f64);
            kept.push(Word { text: text.into(), right, ..first.clone() });
        }
    }
    (kept, has_leader)
}

fn is_one_piece(word: &Word, next: &Word, y: f64, rules: &Rules) -> bool {
    if rules.divide(word.right - 1.0, next.left + 1.0, y) {
        return false;
    }
    let gap = (next.left - word.right) / word.size.max(next.size);
    let is_figure = |word: &Word| word.text.contains(char::is_numeric) && !word.text.contains(char::is_alphabetic);
    if matches!(word.text.as_str(), "$" | "€" | "£" | "¥") && is_value(&next.text) {
        // Accounts set the currency at the left of its cell, and the amount at the right.
        return !matches!(next.text.as_str(), "$" | "€" | "£" | "¥");
    }
    if is_bullet(&word.text) && next.text.contains(char::is_alphabetic) && gap < 2.5 {
        return true;
    }
    if is_figure(word) && is_figure(next) && gap > WIDE_SPACE {
        let is_group = |text: &str| text.len() <= 3 && text.bytes().all(|byte| byte.is_ascii_digit());
        let thousands = next.text.split([',', '.']).next().unwrap_or_default();
        let groups_digits = is_group(&word.text) && is_group(thousands) && thousands.len() == 3;
        return gap < MAX_DIGIT_SPACE && (groups_digits || word.text.ends_with(','));
    }
    gap < GUTTER
}
