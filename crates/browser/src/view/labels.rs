//! Naming the controls that have no label by the text around them, unless that is ambiguous.

use std::sync::Arc;

use super::{Control, Kind, Line, Part, View};
use crate::script::Role;

/// In bytes.
const MAX_LABEL_LENGTH: usize = 50;
/// How many rows of fields may lie between a field and the label of its column.
pub(super) const MAX_ROWS_BELOW_LABEL: usize = 50;
/// Sliders are left out: the text beside one is its value.
const FIELD_ROLES: &[Role] = &[Role::Textbox, Role::Searchbox, Role::Combobox, Role::Spinbutton];

/// Which side of its control a label is on.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

/// The text next to a control.
#[derive(Clone, Copy)]
struct Neighbour<'a> {
    text: &'a str,
    in_same_cell: bool,
}

impl View {
    pub(super) fn name_unlabelled_controls(&mut self, lines: &[usize]) {
        for &at in lines {
            let line = &self.lines[at];
            let above = self.lines[..at].last().filter(|line| matches!(line.kind, Kind::Text | Kind::Term));
            let names = [toggle_names(line), field_names(line, above), column_names(line, &self.lines[..at])].concat();
            for (index, name) in names {
                if let Part::Control(control) = &mut Arc::make_mut(&mut self.lines[at].parts)[index] {
                    control.name = name.trim_end_matches([':', ' ']).to_owned();
                    control.has_guessed_name = true;
                }
            }
        }
    }
}

impl Line {
    /// The nearest text before the part at `index`, unless a control lies between.
    pub fn text_before(&self, index: usize) -> Option<&str> {
        Some(self.neighbour(index, Side::Before)?.text)
    }

    fn neighbour(&self, index: usize, side: Side) -> Option<Neighbour<'_>> {
        match side {
            Side::Before => first_text(self.parts[..index].iter().rev(), |text| text.rsplit('|')),
            Side::After => first_text(self.parts[index + 1..].iter(), |text| text.split('|')),
        }
    }

    /// The neighbour, if it is short enough to be a label.
    fn label(&self, index: usize, side: Side) -> Option<Neighbour<'_>> {
        self.neighbour(index, side).filter(|neighbour| neighbour.text.len() <= MAX_LABEL_LENGTH)
    }
}

/// A bar that the page writes between fields separates them as a cell border does, so `split` cuts text at bars.
fn first_text<'a, Pieces: Iterator<Item = &'a str>>(
    parts: impl Iterator<Item = &'a Part>,
    split: impl Fn(&'a str) -> Pieces,
) -> Option<Neighbour<'a>> {
    let mut crossed_border = false;
    for part in parts {
        match part {
            Part::Control(_) => return None,
            Part::CellBorder => crossed_border = true,
            Part::Text(text) => {
                for (bars, piece) in split(text).map(str::trim).enumerate() {
                    if !piece.is_empty() {
                        return Some(Neighbour { text: piece, in_same_cell: !crossed_border && bars == 0 });
                    }
                }
            }
        }
    }
    None
}

/// The indexes of the parts that are controls with one of these roles and no name.
fn unnamed(line: &Line, roles: &[Role]) -> Vec<usize> {
    let is_unnamed = |part: &Part| matches!(part, Part::Control(it) if it.name.is_empty() && roles.contains(&it.role));
    (0..line.parts.len()).filter(|&index| is_unnamed(&line.parts[index])).collect()
}

/// A remark such as "(required)" or "*" is no label.
fn is_remark(text: &str) -> bool {
    text.starts_with('(') || !text.contains(char::is_alphanumeric)
}

fn names_on(side: Side, line: &Line, controls: &[usize]) -> Vec<(usize, String)> {
    controls.iter().filter_map(|&index| Some((index, line.label(index, side)?.text.to_owned()))).collect()
}

/// Checkboxes and radio buttons are named by the text after them, unless only the text before them can be a label.
fn toggle_names(line: &Line) -> Vec<(usize, String)> {
    let toggles = unnamed(line, &[Role::Checkbox, Role::Radio]);
    let (Some(&first), Some(&last)) = (toggles.first(), toggles.last()) else { return Vec::new() };
    let leading = line.label(first, Side::Before);
    let trailing = line.label(last, Side::After).filter(|label| !is_remark(label.text));
    let side = match (leading, trailing) {
        (Some(_), None) => Side::Before,
        (Some(leading), Some(trailing)) if leading.in_same_cell && !trailing.in_same_cell => Side::Before,
        _ => Side::After,
    };
    let names = names_on(side, line, &toggles);
    // In a table, a single toggle is for the whole row, and a series of them is for the columns.
    if line.kind == Kind::Row && (toggles.len() < 2 || names.len() < toggles.len()) {
        return Vec::new();
    }
    names
}

/// Fields are named by the text before or above them. Text between two fields may be the unit of the first.
fn field_names(line: &Line, above: Option<&Line>) -> Vec<(usize, String)> {
    let fields = unnamed(line, FIELD_ROLES);
    let has_label_after = |&index: &usize| match line.label(index, Side::After) {
        Some(label) => label.in_same_cell && !is_remark(label.text) && !label.text.ends_with(':'),
        None => false,
    };
    if fields.len() > 1 && fields.iter().all(has_label_after) {
        let is_ambiguous = line.label(fields[0], Side::Before).is_some();
        return if is_ambiguous { Vec::new() } else { names_on(Side::After, line, &fields) };
    }
    let mut names = names_on(Side::Before, line, &fields);
    if fields.first() == Some(&0)
        && let Some(above) = above
        && above.controls().next().is_none()
        && let Some(label) = above.label(above.parts.len(), Side::Before)
    {
        names.push((0, label.text.to_owned()));
    }
    names
}

/// In a row that has no words of its own, each field is named by the text above it in its column.
fn column_names(line: &Line, lines_above: &[Line]) -> Vec<(usize, String)> {
    let has_words = |line: &Line| line.parts.iter().any(Part::has_words);
    let fields = unnamed(line, FIELD_ROLES);
    if line.kind != Kind::Row || fields.is_empty() || has_words(line) {
        return Vec::new();
    }
    let rows_above = lines_above.iter().rev().take(MAX_ROWS_BELOW_LABEL);
    let Some(labels) = rows_above.take_while(|line| line.kind == Kind::Row).find(|line| has_words(line)) else {
        return Vec::new();
    };
    let is_border = |part: &Part| matches!(part, Part::CellBorder);
    let cells: Vec<_> = labels.parts.split(is_border).collect();
    if labels.controls().any(Control::is_field) || cells.len() != line.parts.split(is_border).count() {
        return Vec::new();
    }
    let mut names = Vec::new();
    for index in fields {
        let column = line.parts[..index].iter().filter(|part| is_border(part)).count();
        let label: String = cells[column].iter().map(Part::plain).collect();
        if label.len() <= MAX_LABEL_LENGTH && !is_remark(label.trim()) {
            names.push((index, label.trim().to_owned()));
        }
    }
    names
}
