//! Finds a table's columns, and puts each piece of text in those that it covers.
//!
//! Vertical rules are borders. So is white space that more lines have text on both sides of than across.

use std::ops::Range;

use super::lines::{Line, Piece, WIDE_SPACE};
use crate::text::rules::{Rule, Rules, TOLERANCE};
use crate::text::words::{Word, is_marker};

/// No readable table has more.
const MAX_COLUMNS: usize = 200;
/// A header names the columns within this many lines.
const HEADER_LINES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub(super) struct Border {
    pub x: f64,
    /// The share of the lines that a rule passes here.
    pub ruled: f64,
}

impl Border {
    pub fn is_mostly_ruled(&self) -> bool {
        self.ruled > 0.5
    }
}

#[derive(Debug)]
pub(super) struct Columns {
    /// Between the columns, from the left.
    pub borders: Vec<Border>,
    /// How far each column's text reaches to the left and the right, cells that span columns apart.
    pub extents: Vec<(f64, f64)>,
}

/// The white space between two neighbours on a line.
struct Gap<'a> {
    line: usize,
    before: &'a Piece,
    after: &'a Piece,
}

impl Gap<'_> {
    fn contains(&self, x: f64) -> bool {
        (self.before.right - 1.0..=self.after.left + 1.0).contains(&x)
    }
}

impl Columns {
    pub fn find(lines: &[Line], rules: &Rules) -> Self {
        let mut gaps: Vec<Gap> = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            gaps.extend(line.pieces.windows(2).map(|pair| Gap { line: index, before: &pair[0], after: &pair[1] }));
        }
        let mut borders = ruled_borders(lines, rules);
        let is_ruled = !borders.is_empty();
        gaps.retain(|gap| !borders.iter().any(|border| gap.contains(border.x)));
        while borders.len() < MAX_COLUMNS
            && let Some((x, crossings)) = clearest(&gaps, lines)
        {
            let votes: Vec<Gap> = gaps.extract_if(.., |gap| gap.contains(x)).collect();
            if is_border(&votes, crossings, is_ruled, lines) {
                borders.push(Border { x, ruled: 0.0 });
            }
        }
        borders.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut columns = Self { extents: vec![(f64::MAX, f64::MIN); borders.len() + 1], borders };
        for piece in lines.iter().flat_map(|line| &line.pieces) {
            let column = columns.at(piece.left + 1.0);
            if column == columns.at(piece.right - 1.0) {
                let (left, right) = columns.extents[column];
                columns.extents[column] = (left.min(piece.left), right.max(piece.right));
            }
        }
        for (index, extent) in columns.extents.iter_mut().enumerate().filter(|(_, (left, right))| left > right) {
            let near = columns.borders[index.saturating_sub(1)..].iter().take(if index == 0 { 1 } else { 2 });
            let middle = near.map(|border| border.x).reduce(f64::midpoint).unwrap_or_default();
            *extent = (middle, middle);
        }
        columns
    }

    /// The columns whose text has these `extents`.
    pub fn between(extents: &[(f64, f64)]) -> Self {
        let borders = extents.windows(2).map(|pair| Border { x: pair[0].1.midpoint(pair[1].0), ruled: 0.0 });
        Self { borders: borders.collect(), extents: extents.to_vec() }
    }

    pub fn count(&self) -> usize {
        self.extents.len()
    }

    fn at(&self, x: f64) -> usize {
        self.borders.partition_point(|border| border.x < x)
    }

    pub fn middle(&self, columns: Range<usize>) -> f64 {
        self.extents[columns.start].0.midpoint(self.extents[columns.end - 1].1)
    }

    /// The columns whose text lies above or under the stretch from `left` to `right`.
    pub fn covered(&self, left: f64, right: f64) -> Range<usize> {
        let mut range = self.at(left + 1.0)..self.at(right - 1.0).max(self.at(left + 1.0)) + 1;
        if range.len() > 1 && self.extents[range.start].1 < left {
            range.start += 1;
        }
        if range.len() > 1 && self.extents[range.end - 1].0 > right {
            range.end -= 1;
        }
        range
    }

    /// Gives each piece of `line` its columns. Cells that are set too tightly to be two pieces are cut apart.
    pub fn assign(&self, line: &mut Line) {
        let is_crowded = line.pieces.len() > 1;
        let mut pieces: Vec<Piece> = Vec::new();
        for piece in line.pieces.drain(..) {
            let parts = if self.covered(piece.left, piece.right).len() > 1 {
                self.cut(&piece, is_crowded)
            } else {
                vec![piece]
            };
            for mut part in parts {
                part.columns = self.covered(part.left, part.right);
                if let Some(last) = pieces.last_mut().filter(|last| last.columns.end > part.columns.start) {
                    if last.columns.start < part.columns.start {
                        last.columns.end = part.columns.start;
                    } else if last.columns.end < part.columns.end {
                        part.columns.start = last.columns.end;
                    } else {
                        *last = Piece {
                            columns: last.columns.clone(),
                            ..Piece::new(&[&last.words[..], &part.words].concat())
                        };
                        continue;
                    }
                }
                pieces.push(part);
            }
        }
        line.pieces = pieces;
    }

    /// Cuts `piece` at spaces that fall between columns, if something besides that says that it is several cells.
    fn cut(&self, piece: &Piece, is_crowded: bool) -> Vec<Piece> {
        let column = |word: &Word| self.covered(word.left, word.right);
        let parts: Vec<_> = piece.words.chunk_by(|word, next| column(next).start < column(word).end).collect();
        let is_break = |pair: &[&[Word]]| {
            let (word, next) = (&pair[0][pair[0].len() - 1], &pair[1][0]);
            let is_wide = next.left - word.right > WIDE_SPACE * word.size && word.monospaced != Some(true);
            let starts_cell = next.text.starts_with(|letter: char| !letter.is_lowercase());
            let is_aligned = |part: &[Word]| {
                let (left, right) = (part[0].left, part[part.len() - 1].right);
                let extent = self.extents[self.covered(left, right).start];
                [left - extent.0, right - extent.1, (left + right - extent.0 - extent.1) / 2.0]
                    .iter()
                    .any(|off| off.abs() < 0.3 * word.size)
            };
            next.order != word.order + 1
                || (is_crowded && is_wide)
                || (is_crowded && starts_cell && is_aligned(pair[0]) && is_aligned(pair[1]))
        };
        let mut pieces = Vec::new();
        let (mut start, mut end) = (0, 0);
        for (index, part) in parts.iter().enumerate() {
            end += part.len();
            if parts.get(index..index + 2).is_none_or(is_break) {
                pieces.push(Piece::new(&piece.words[start..end]));
                start = end;
            }
        }
        pieces
    }

    /// Widens each piece that is alone between two vertical rules to all the columns between them.
    pub fn fill_boxes(&self, line: &mut Line, rules: &Rules, is_header: bool) {
        let y = line.middle();
        let is_drawn = |border: &Border| rules.divide(border.x - 1.5 * TOLERANCE, border.x + 1.5 * TOLERANCE, y);
        let has_rules = self.borders.iter().any(is_drawn);
        let is_open = |border: &&Border| {
            !is_drawn(border) && (border.is_mostly_ruled() || (is_header && (has_rules || border.ruled > 0.0)))
        };
        for index in 0..line.pieces.len() {
            let Range { start, end } = line.pieces[index].columns;
            let start = start - self.borders[..start].iter().rev().take_while(is_open).count();
            let end = end + self.borders[end - 1..].iter().take_while(is_open).count();
            let neighbours = line.pieces.iter().filter(|other| other.columns.start < end && other.columns.end > start);
            // Over columns that no rule divides, only the name of their group stands in the middle.
            let piece = &line.pieces[index];
            let off_centre = |columns: Range<usize>| (self.middle(columns) - piece.middle()).abs();
            let is_ruled = self.borders[start..end - 1].iter().all(|border| border.ruled > 0.0);
            if neighbours.count() == 1
                && (is_ruled || (start > 0 && off_centre(start..end) < off_centre(piece.columns.clone())))
            {
                line.pieces[index].columns = start..end;
            }
        }
    }
}

/// The vertical rules that have text on both sides.
fn ruled_borders(lines: &[Line], rules: &Rules) -> Vec<Border> {
    let pieces = || lines.iter().flat_map(|line| &line.pieces);
    let left = pieces().map(|piece| piece.right).fold(f64::MAX, f64::min);
    let right = pieces().map(|piece| piece.left).fold(f64::MIN, f64::max);
    let passes = |rule: &Rule| {
        lines.partition_point(|line| line.middle() <= rule.to) - lines.partition_point(|line| line.middle() < rule.from)
    };
    let mut inner: Vec<_> = rules.vertical_in(left - 1.0, right + 1.0).iter().filter(|rule| passes(rule) > 0).collect();
    inner.truncate(MAX_COLUMNS * lines.len());
    let mut borders: Vec<Border> = Vec::new();
    for same in inner.chunk_by(|rule, next| next.offset - rule.offset < 1.5 * TOLERANCE).take(MAX_COLUMNS) {
        let is_passed = |line: &&Line| same.iter().any(|rule| (rule.from..=rule.to).contains(&line.middle()));
        let border =
            Border { x: same[0].offset, ruled: lines.iter().filter(is_passed).count() as f64 / lines.len() as f64 };
        // Two rules with no text between them are one border.
        let is_empty = |last: &&mut Border| {
            !pieces().any(|piece| {
                piece.left > last.x - 1.0 && piece.right < border.x + 1.0
                    || (last.x..border.x).contains(&piece.middle())
            })
        };
        match borders.last_mut().filter(is_empty) {
            Some(last) if last.ruled < border.ruled => *last = border,
            Some(_) => {}
            None => borders.push(border),
        }
    }
    borders
}

/// The place that lies in the most `gaps` and in the least text, and how much text that is.
fn clearest(gaps: &[Gap], lines: &[Line]) -> Option<(f64, f64)> {
    // Where a gap or a piece begins or ends, and how that changes the counts of both.
    let mut steps: Vec<(f64, f64, f64)> = Vec::new();
    for gap in gaps {
        steps.extend([(gap.before.right, 1.0, 0.0), (gap.after.left, -1.0, 0.0)]);
    }
    for line in lines {
        // A line of one piece may be a heading across the table, which says little against a border.
        let weight = if line.pieces.len() > 1 { 1.0 } else { 0.5 };
        for piece in &line.pieces {
            steps.extend([(piece.left, 0.0, weight), (piece.right, 0.0, -weight)]);
        }
    }
    steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut votes, mut crossings) = (0.0, 0.0);
    let mut best: Option<((f64, f64), f64, f64)> = None;
    for pair in steps.windows(2) {
        votes += pair[0].1;
        crossings += pair[0].2;
        let score = (votes - 2.0 * crossings, pair[1].0 - pair[0].0);
        if votes > crossings && score.1 > 0.0 && best.is_none_or(|best| score > best.0) {
            best = Some((score, pair[0].0.midpoint(pair[1].0), crossings));
        }
    }
    best.map(|(_, x, crossings)| (x, crossings))
}

/// Whether the white space that `votes` share separates cells, and not the parts of one.
fn is_border(votes: &[Gap], crossings: f64, is_ruled: bool, lines: &[Line]) -> bool {
    let is_named = votes.iter().any(|gap| {
        (gap.line < HEADER_LINES || (gap.line < 2 * HEADER_LINES && !gap.after.is_value))
            && !is_marker(&gap.before.text)
    });
    if is_ruled {
        // Between vertical rules, wide spaces are mostly those of justified text.
        let full_lines = lines.iter().filter(|line| line.pieces.len() > 1).count();
        let has_figures = votes.iter().filter(|gap| gap.after.is_value).count() * 2 >= votes.len();
        let is_clear = crossings == 0.0 || (has_figures && crossings * 3.0 <= votes.len() as f64);
        return is_named && is_clear && votes.len() >= 2 && votes.len() * 2 >= full_lines;
    }
    let follows_marker = votes.iter().all(|gap| is_marker(&gap.before.text) && !gap.after.is_value);
    (votes.len() >= 2 && !follows_marker) || (is_named && crossings == 0.0)
}
