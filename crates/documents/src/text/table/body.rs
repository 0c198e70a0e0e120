//! Groups the lines of a table's body into rows: a line either starts a row or goes on with the cells above it.

use std::ops::Range;

use super::columns::{Border, Columns};
use super::lines::{Line, Piece};
use super::{Draft, MAX_LEADING, is_ruled_above};
use crate::text::words::is_bullet;

/// Lines closer than this many ems overlap, as those of cells do that are centred in their row.
const OVERLAP: f64 = 0.8;
/// A line that is this many times further from the last than the lines of a cell are starts a row.
const ROW_GAP: f64 = 1.32;
/// In ems.
const MIN_INDENT: f64 = 0.2;
const SPACE_WIDTH: f64 = 0.3;
/// A step that is this much larger than another is larger on purpose.
const CLEAR_STEP: f64 = 1.15;
/// With this many boxes one above the other, the rules are taken to divide all rows.
const MIN_RULED_ROWS: usize = 3;
/// A line that ends in one of these is not finished.
const LINKING_WORDS: [&str; 12] = ["and", "or", "of", "the", "for", "in", "to", "with", "by", "on", "from", "per"];

struct Body<'a> {
    lines: &'a [Line],
    columns: &'a Columns,
    /// For each line, whether text at or below it was drawn before text above it. Most programs draw a table cell by
    /// cell, so such lines are of one row.
    is_tied: Vec<bool>,
    /// The least distance between two lines of a column.
    leading: f64,
    /// The usual distance from a row to the line above it.
    row_spacing: f64,
    /// Whether the names of rows start with a capital or a digit.
    is_capitalised: bool,
}

/// A line, as it follows the row that is being gathered.
struct Step<'a> {
    row: &'a [Line],
    line: &'a Line,
    /// The line after it, unless a rule comes first.
    next: Option<&'a Line>,
    /// Its distance from the line before.
    spacing: f64,
    /// Each of its pieces that has one of the row's above it, after that one.
    stacked: Vec<(&'a Piece, &'a Piece)>,
}

impl Step<'_> {
    fn stacks_values(&self) -> bool {
        let is_lone_name = self.line.pieces.len() == 1 && self.line.stub().is_some();
        !is_lone_name
            && self.stacked.iter().any(|(above, below)| above.is_value && below.is_value && !is_unfinished(above))
    }

    /// Whether it is the first line of a name that is centred on the next row's figures.
    fn leads_figures(&self) -> bool {
        let overlap = OVERLAP * self.line.size;
        let Some(next) = self.next.filter(|next| next.baseline - self.line.baseline < overlap) else { return false };
        let is_under_value = |piece: &Piece| piece_above(self.row, piece).is_some_and(|above| above.is_value);
        self.spacing > overlap && next.pieces.iter().any(|piece| piece.is_value && is_under_value(piece))
    }
}

fn piece_above<'a>(row: &'a [Line], piece: &Piece) -> Option<&'a Piece> {
    row.iter().rev().flat_map(|line| &line.pieces).find(|above| overlap(&above.columns, &piece.columns))
}

/// The cells of `lines`, in rows that are numbered from `first_row`.
pub(super) fn cells<'a>(lines: &'a [Line], columns: &'a Columns, first_row: usize) -> Vec<Draft<'a>> {
    let rows = Body::new(lines, columns).rows();
    let mut drafts: Vec<Draft> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let first = drafts.len();
        for piece in lines[row.clone()].iter().flat_map(|line| &line.pieces) {
            match drafts[first..].iter_mut().find(|draft| overlap(&draft.columns, &piece.columns)) {
                Some(draft) => draft.pieces.push(piece),
                None => {
                    drafts.push(Draft { rows: index..index + 1, columns: piece.columns.clone(), pieces: vec![piece] })
                }
            }
        }
    }
    merge_down(&mut drafts, &rows, lines, columns);
    for draft in &mut drafts {
        draft.rows = draft.rows.start + first_row..draft.rows.end + first_row;
    }
    drafts
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Makes one cell of the text in a box that covers several rows: the rules between those stop at its sides.
fn merge_down(drafts: &mut Vec<Draft>, rows: &[Range<usize>], lines: &[Line], columns: &Columns) {
    let is_ruled = |row: usize, column| is_ruled_above(&lines[rows[row].start], column, columns);
    let has_rule: Vec<bool> =
        (0..rows.len()).map(|row| (0..columns.count()).any(|column| is_ruled(row, column))).collect();
    for column in 0..columns.count() {
        let mut start = 0;
        for end in (1..=rows.len()).filter(|end| *end == rows.len() || is_ruled(*end, column)) {
            let boxed = std::mem::replace(&mut start, end)..end;
            if boxed.len() < 2 || !has_rule[boxed.start + 1..end].iter().all(|has_rule| *has_rule) {
                continue;
            }
            let inside: Vec<usize> = (0..drafts.len())
                .filter(|index| drafts[*index].columns.start == column && boxed.contains(&drafts[*index].rows.start))
                .collect();
            let pieces: Vec<&Piece> = inside.iter().flat_map(|index| drafts[*index].pieces.clone()).collect();
            let is_one_text = pieces.windows(2).all(|pair| {
                let (above, below) = (&pair[0].words[0], &pair[1].words[0]);
                below.baseline - above.baseline < MAX_LEADING * below.size
                    && below.order == above.order + pair[0].words.len()
            });
            if let Some((first, rest)) = inside
                .split_first()
                .filter(|_| is_one_text && (inside.len() == 1 || !pieces.iter().all(|piece| piece.is_value)))
            {
                (drafts[*first].rows, drafts[*first].pieces) = (boxed, pieces);
                for index in rest {
                    drafts[*index].pieces.clear();
                }
            }
        }
    }
    drafts.retain(|draft| !draft.pieces.is_empty());
}

/// Whether a line has a name and something else, and neither reads as the rest of a sentence.
fn is_full(line: &Line) -> bool {
    line.pieces.len() > 1
        && line.stub().is_some_and(|stub| !stub.text.starts_with('('))
        && (line.has_values() || !line.pieces.iter().any(Piece::starts_lower))
}

impl<'a> Body<'a> {
    fn new(lines: &'a [Line], columns: &'a Columns) -> Self {
        let spacing = |index: usize| lines[index].baseline - lines[index - 1].baseline;
        let size = lines.first().map_or(0.0, |line| line.size);
        let leading = (1..lines.len())
            .map(spacing)
            .filter(|spacing| *spacing > OVERLAP * size * CLEAR_STEP)
            .fold(MAX_LEADING * size, f64::min);
        let mut spacings: Vec<f64> = (1..lines.len()).filter(|index| is_full(&lines[*index])).map(spacing).collect();
        spacings.sort_by(f64::total_cmp);
        let row_spacing = spacings.get(spacings.len() / 2).copied().unwrap_or(0.0);
        let stubs: Vec<&Piece> = lines.iter().filter(|line| line.pieces.len() > 1).filter_map(Line::stub).collect();
        let is_capitalised = stubs.iter().filter(|stub| !stub.starts_lower()).count() * 2 > stubs.len();
        Self { lines, columns, is_tied: ties(lines), leading, row_spacing, is_capitalised }
    }

    fn rows(&self) -> Vec<Range<usize>> {
        let lines = self.lines;
        let is_ruled = |line: &Line| (0..self.columns.count()).any(|column| is_ruled_above(line, column, self.columns));
        let mut bands: Vec<Range<usize>> = Vec::new();
        for band in lines.chunk_by(|_, line| !is_ruled(line)) {
            let start = bands.last().map_or(0, |last| last.end);
            bands.push(start..start + band.len());
        }
        let holds_rows = |band: &Range<usize>| {
            let full: Vec<&Line> = lines[band.clone()].iter().filter(|line| is_full(line)).collect();
            let with_values = full
                .iter()
                .filter(|line| line.has_values() && (!self.is_capitalised || !line.pieces[0].starts_lower()));
            let is_drawn_by_row =
                (band.start + 1..band.end).any(|index| is_full(&lines[index]) && !self.is_tied[index]);
            with_values.count() >= 2 || (full.len() >= 2 && is_drawn_by_row && full.len() * 3 >= band.len() * 2)
        };
        let lines_between_rules: usize = bands.iter().filter(|band| holds_rows(band)).map(Range::len).sum();
        let rules_every_row = bands.len() >= MIN_RULED_ROWS && lines_between_rules * 3 < lines.len();
        let mut rows: Vec<Range<usize>> = Vec::new();
        for band in bands {
            if rules_every_row && !holds_rows(&band) {
                rows.push(band);
                continue;
            }
            let mut start = band.start;
            for index in band.start + 1..=band.end {
                if index == band.end || self.starts_row(start, index, band.end) {
                    rows.push(std::mem::replace(&mut start, index)..index);
                }
            }
        }
        rows
    }

    /// Whether the line at `index` ends the row that began at `start`. The next rule is before `end`.
    fn starts_row(&self, start: usize, index: usize, end: usize) -> bool {
        let (row, line) = (&self.lines[start..index], &self.lines[index]);
        let stacked = line.pieces.iter().filter_map(|piece| Some((piece_above(row, piece)?, piece))).collect();
        let spacing = line.baseline - self.lines[index - 1].baseline;
        let step = Step { row, line, next: self.lines[..end].get(index + 1), spacing, stacked };
        if step.stacks_values() {
            // Figures on two lines are one cell's only if they were drawn so, and the other cells have ended.
            let is_partial =
                line.stub().is_none_or(Piece::starts_lower) && line.pieces.len() < self.columns.count() - 1;
            return !(self.is_tied[index] && is_partial);
        }
        if step.leads_figures() {
            return true;
        }
        if self.is_tied[index] || spacing < OVERLAP * line.size {
            return false;
        }
        match line.stub() {
            Some(stub) => !self.name_goes_on(&step, stub),
            None => !self.cells_go_on(&step, step.next.is_some() && self.is_tied[index + 1]),
        }
    }

    fn is_spaced(&self, step: &Step) -> bool {
        step.spacing > ROW_GAP * self.leading
    }

    fn is_closer_than_rows(&self, step: &Step) -> bool {
        step.spacing * CLEAR_STEP < self.row_spacing
    }

    /// Whether a line with nothing in the first column belongs to the row above it.
    fn cells_go_on(&self, step: &Step, is_tied_to_next: bool) -> bool {
        let Step { line, next, spacing, .. } = *step;
        // It may be the first line of a cell that is taller than its row's name.
        let is_nearer =
            |next: &Line| (next.baseline - line.baseline) * CLEAR_STEP < spacing.min(line.size * CLEAR_STEP);
        if is_tied_to_next || next.is_some_and(|next| next.stub().is_some() && is_nearer(next)) {
            return false;
        }
        if line.pieces.len() == 1 {
            return !self.is_spaced(step) || self.columns.borders.iter().all(Border::is_mostly_ruled);
        }
        let goes_on = |(above, below): &(&Piece, &Piece)| {
            let wraps = !line.has_values() && self.wraps(above, below);
            wraps || below.starts_lower() || is_bullet(&below.words[0].text) || is_unfinished(above)
        };
        !self.is_spaced(step) && (self.is_closer_than_rows(step) || step.stacked.iter().all(goes_on))
    }

    /// Whether `stub`, a line's text in the first column, is more of the name of the row above it.
    fn name_goes_on(&self, step: &Step, stub: &Piece) -> bool {
        let Some(((name, _), others)) = step.stacked.split_first().filter(|((above, _), _)| above.columns.start == 0)
        else {
            return false;
        };
        if self.is_spaced(step)
            || name.is_bold() != stub.is_bold()
            || name.text.ends_with(':')
            || name.text == stub.text
        {
            return false;
        }
        let is_lower_case_odd = self.is_capitalised && stub.starts_lower();
        let goes_on = |(above, below): &(&Piece, &Piece)| match (self.wraps(above, below), below.starts_lower()) {
            (true, true) => true,
            (true, false) => self.is_closer_than_rows(step),
            (false, true) => is_lower_case_odd,
            (false, false) => false,
        };
        if !others.iter().all(goes_on) {
            return false;
        }
        if is_unfinished(name) && !name.is_value {
            return true;
        }
        // Either this line or the row so far has only a name.
        let is_one_sided =
            others.is_empty() && (step.line.pieces.len() == 1 || step.row.iter().all(|line| line.pieces.len() == 1));
        if !self.wraps(name, stub) {
            return is_lower_case_odd && (is_one_sided || name.words.len() > 2);
        }
        let indent = MIN_INDENT * step.line.size;
        let hangs = stub.left > name.left + indent
            && step.next.and_then(Line::stub).is_none_or(|next| next.left < stub.left - indent);
        let reads_on = is_lower_case_odd || (stub.starts_lower() && (is_one_sided || name.words.len() > 1));
        reads_on || (hangs && is_one_sided) || (self.is_closer_than_rows(step) && stub.left > name.left - indent)
    }

    /// Whether the first word of `below` would not have fitted after `above`.
    fn wraps(&self, above: &Piece, below: &Piece) -> bool {
        let (left, right) =
            (self.columns.extents[above.columns.start].0, self.columns.extents[above.columns.end - 1].1);
        let left = if above.columns.start == 0 { above.left } else { left };
        let word = &below.words[0];
        (above.right - above.left) + SPACE_WIDTH * word.size + (word.right - word.left) > right - left
    }
}

fn is_unfinished(piece: &Piece) -> bool {
    let last = piece.text.rsplit(' ').next().unwrap_or_default();
    piece.text.chars().count() > 3 && (last.ends_with(['-', '–', ',', '/', '&']) || LINKING_WORDS.contains(&last))
}

/// See [`Body::is_tied`].
fn ties(lines: &[Line]) -> Vec<bool> {
    let orders = |line: &Line| line.pieces.iter().map(|piece| piece.words[0].order).collect::<Vec<_>>();
    let mut first_from = vec![usize::MAX; lines.len() + 1];
    for (index, line) in lines.iter().enumerate().rev() {
        first_from[index] = orders(line).into_iter().fold(first_from[index + 1], usize::min);
    }
    let mut last_before = 0;
    let mut is_tied = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        is_tied.push(first_from[index] < last_before);
        last_before = orders(line).into_iter().fold(last_before, usize::max);
    }
    // The order says nothing of rows if the table was drawn column by column, or in no order at all.
    let full: Vec<usize> = (1..lines.len()).filter(|index| is_full(&lines[*index])).collect();
    let tied_rows = full.iter().filter(|index| is_tied[**index] && is_full(&lines[**index - 1])).count();
    if tied_rows >= 2 && tied_rows * 2 > full.len() {
        is_tied.fill(false);
    }
    is_tied
}
