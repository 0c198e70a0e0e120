//! Naming the fields that have no label by the words around them, as a person would, unless that is in doubt.

use super::{Kind, Line, Part, View};

const LONGEST_LABEL: usize = 50;

/// Which side of its field a label is on.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

impl View {
    pub(super) fn name_bare_fields(&mut self) {
        for at in 0..self.lines.len() {
            let line = &self.lines[at];
            let above = self.lines[..at].last().filter(|line| matches!(line.kind, Kind::Text | Kind::Term));
            let names = [box_names(line), field_names(line, above)].concat();
            for (index, name) in names {
                if let Part::Control(control) = &mut self.lines[at].parts[index] {
                    control.name = name.trim_end_matches([':', ' ']).to_owned();
                }
            }
        }
    }
}

fn bare(line: &Line, roles: &[&str]) -> Vec<usize> {
    let is_bare = |part: &Part| matches!(part, Part::Control(it) if it.name.is_empty() && roles.contains(&&*it.role));
    (0..line.parts.len()).filter(|&index| is_bare(&line.parts[index])).collect()
}

/// The nearest words on one side of a part, and whether they are in its own cell.
fn beside(line: &Line, index: usize, side: Side) -> Option<(&str, bool)> {
    let next = match side {
        Side::Before => index.checked_sub(1)?,
        Side::After => index + 1,
    };
    let Part::Text(text) = line.parts.get(next)? else { return None };
    let mut cells: Vec<_> = text.split('|').map(str::trim).collect();
    if matches!(side, Side::Before) {
        cells.reverse();
    }
    let away = cells.iter().position(|cell| !cell.is_empty())?;
    (cells[away].len() <= LONGEST_LABEL).then_some((cells[away], away == 0))
}

/// A remark such as "(required)" or "*" is no label.
fn is_remark(words: &str) -> bool {
    words.starts_with('(') || !words.chars().any(char::is_alphanumeric)
}

fn names_on(side: Side, line: &Line, fields: &[usize]) -> Vec<(usize, String)> {
    fields.iter().filter_map(|&index| Some((index, beside(line, index, side)?.0.to_owned()))).collect()
}

/// Boxes are called by the words after them, unless the words lead: the last box has none, and the first has.
fn box_names(line: &Line) -> Vec<(usize, String)> {
    let boxes = bare(line, &["checkbox", "radio"]);
    let (Some(&first), Some(&last)) = (boxes.first(), boxes.last()) else { return Vec::new() };
    let trailing = beside(line, last, Side::After).filter(|(words, _)| !is_remark(words));
    let side = match (beside(line, first, Side::Before), trailing) {
        (Some((_, true)), Some((_, false))) | (Some(_), None) => Side::Before,
        _ => Side::After,
    };
    let names = names_on(side, line, &boxes);
    // A row's one box, or a run of them, is for the whole record or for a column.
    let is_for_the_row = line.kind == Kind::Row && (boxes.len() < 2 || names.len() < boxes.len());
    if is_for_the_row { Vec::new() } else { names }
}

/// Fields are called by the words before or above them. Words between two fields may be the unit of the first.
fn field_names(line: &Line, above: Option<&Line>) -> Vec<(usize, String)> {
    // The words beside a slider are its read-out, and change with it.
    let fields = bare(line, &["textbox", "searchbox", "combobox", "spinbutton"]);
    let is_loose = |index, side| {
        beside(line, index, side).is_some_and(|(words, near)| near && !is_remark(words) && !words.ends_with(':'))
    };
    if fields.len() > 1 && fields.iter().all(|&index| is_loose(index, Side::After)) {
        let has_lead = beside(line, fields[0], Side::Before).is_some();
        return if has_lead { Vec::new() } else { names_on(Side::After, line, &fields) };
    }
    let mut names = names_on(Side::Before, line, &fields);
    if let Some(above) = above.filter(|above| fields.first() == Some(&0) && above.parts.len() == 1) {
        names.extend(beside(above, 1, Side::Before).map(|(words, _)| (0, words.to_owned())));
    }
    names
}
