//! Which lines and controls of a view match a name. Pure.

use super::parse::Named;
use crate::clip;
use crate::script::Role;
use crate::view::{
    Control, ElementSummary, Group, Kind, Line, Part, TOO_LARGE, View, escape_fence, is_word_char, normalise, quote,
};

const MAX_CANDIDATES: usize = 8;
/// A name that ends in an ellipsis, and is longer than this many bytes, matches any text that starts with it.
const MIN_TRUNCATED_NAME: usize = 30;

/// What an action can work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TargetKind {
    /// Anything that the pointer can reach.
    Pointer,
    Field,
    /// A field, or whatever may open or hold options.
    Choice,
    Checkable,
    /// A part of the page, to read.
    Part,
}

impl TargetKind {
    fn accepts(self, control: &Control) -> bool {
        match self {
            Self::Pointer | Self::Part => true,
            Self::Field | Self::Choice => control.is_field(),
            Self::Checkable => control.role.is_checkable(),
        }
    }

    /// Whether the action works on plain text too, and on controls of any role.
    fn accepts_anything(self) -> bool {
        matches!(self, Self::Pointer | Self::Part)
    }
}

/// How much of a name the wanted text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NameMatch {
    Partial,
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Match<'a> {
    /// A control, and the index of its line.
    Control(usize, &'a Control),
    Group(&'a Group),
    /// Text in the line with this index.
    Text(usize),
}

/// How good a match is, from worst to best. A control or group is usable if the action can work on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    PartialText,
    PartialGroupOrUnusableControl,
    UnusableText,
    UnusableGroup,
    UnusableControl,
    PartialControl,
    LabelledControl,
    Text,
    Control,
    ControlWithExactRole,
    Group,
}

struct Candidate<'a> {
    rank: Rank,
    fit: NameMatch,
    found: Match<'a>,
}

/// Without what does not count in a comparison: case, spacing, and the colon or star of a label.
fn comparable(name: &str) -> String {
    normalise(name).trim_matches([':', '*', ' ', '：']).to_owned()
}

/// Compares whatever the case, spacing or trailing colon. A part must be whole words: "Part 17" is not in "Part 170".
pub(crate) fn fit(name: &str, wanted: &str) -> Option<NameMatch> {
    fit_comparable(name, &comparable(wanted))
}

/// As [`fit`], for a `wanted` that is already [`comparable`].
fn fit_comparable(name: &str, wanted: &str) -> Option<NameMatch> {
    let name = comparable(name);
    let is_start_of_wanted = |start: &str| start.len() > MIN_TRUNCATED_NAME && wanted.starts_with(start);
    if name == wanted || name.strip_suffix('…').is_some_and(is_start_of_wanted) {
        return Some(NameMatch::Whole);
    }
    if wanted.is_empty() {
        return None;
    }
    let is_inside_word = |at: usize| name[..at].ends_with(is_word_char) && name[at..].starts_with(is_word_char);
    for (start, _) in name.match_indices(wanted) {
        if !is_inside_word(start) && !is_inside_word(start + wanted.len()) {
            return Some(NameMatch::Partial);
        }
    }
    None
}

/// The best matches to act on, and how well their names fit.
pub(super) fn best<'a>(view: &'a View, named: &Named, target_kind: TargetKind) -> Option<(NameMatch, Vec<Match<'a>>)> {
    let (fit, mut matches) = all_best(view, named, target_kind)?;
    narrow(view, &mut matches, target_kind);
    Some((fit, matches))
}

/// The best matches, all of one rank, even those that are behind a dialog or as good as each other.
pub(super) fn all_best<'a>(
    view: &'a View,
    named: &Named,
    target_kind: TargetKind,
) -> Option<(NameMatch, Vec<Match<'a>>)> {
    let search = Search { view, name: comparable(&escape_fence(&named.name)), role: named.role.as_ref(), target_kind };
    let mut candidates = Vec::new();
    let mut lines = lines_that_may_fit(view, &search.name);
    if let Some(row) = &named.within {
        keep_near_row(view, row, &mut lines);
    }
    for &at in &lines {
        candidates.extend(view.lines[at].controls().filter_map(|control| search.match_control(at, control)));
    }
    candidates.extend(view.groups.iter().filter_map(|group| search.match_group(group)));
    candidates.extend(lines.iter().flat_map(|&at| search.match_line(at)));
    if let Some(row) = &named.within {
        candidates.retain(|candidate| candidate.found.is_within(view, row));
    }

    let &Candidate { rank, fit, .. } = candidates.iter().max_by_key(|candidate| candidate.rank)?;
    let mut matches: Vec<_> = candidates.iter().filter(|it| it.rank == rank).map(|it| it.found).collect();
    if let Some(nth) = named.nth {
        matches = vec![*matches.get(nth.checked_sub(1)?)?];
    }
    Some((fit, matches))
}

/// `wanted` is already [`comparable`]. A name that was cut short has only its start.
fn lines_that_may_fit(view: &View, wanted: &str) -> Vec<usize> {
    view.lines_with(&wanted[..wanted.floor_char_boundary(MIN_TRUNCATED_NAME)])
}

/// Drops the lines that are too far from any mention of `row` to be in it.
fn keep_near_row(view: &View, row: &str, lines: &mut Vec<usize>) {
    let mentions = lines_that_may_fit(view, &comparable(row));
    let groups: Vec<_> = view.groups.iter().filter(|group| fit(&group.name, row) == Some(NameMatch::Whole)).collect();
    lines.retain(|&at| {
        let nearest = mentions.get(mentions.partition_point(|&mention| mention + Group::MAX_ITEM_LINES < at));
        nearest.is_some_and(|&mention| mention <= at + Group::MAX_ITEM_LINES)
            || groups.iter().any(|group| group.lines.contains(&at) || group.lines.start == at + 1)
    });
}

/// The controls and regions whose role has this name.
pub(super) fn with_role<'a>(view: &'a View, role: &str) -> Vec<Match<'a>> {
    let controls = view.controls_with_lines().filter(|(_, control)| control.role.as_str() == role);
    let regions = view.groups.iter().filter(|group| group.is_region() && group.role.as_str() == role);
    controls.map(|(at, control)| Match::Control(at, control)).chain(regions.map(Match::Group)).collect()
}

struct Search<'a, 'b> {
    view: &'a View,
    /// Already [`comparable`].
    name: String,
    role: Option<&'b Role>,
    target_kind: TargetKind,
}

impl<'a> Search<'a, '_> {
    fn fit(&self, text: &str) -> Option<NameMatch> {
        fit_comparable(text, &self.name)
    }

    /// People say "textbox" of anything that they type into, and "button" of anything that they press.
    fn accepts_role(&self, role: &Role) -> bool {
        let Some(wanted) = self.role else { return true };
        match wanted {
            Role::Textbox => matches!(role, Role::Textbox | Role::Searchbox | Role::Combobox | Role::Spinbutton),
            Role::Searchbox => matches!(role, Role::Searchbox | Role::Textbox),
            Role::Button => matches!(role, Role::Button | Role::Clickable),
            Role::Dialog => matches!(role, Role::Dialog | Role::AlertDialog),
            _ => role == wanted,
        }
    }

    /// A line is text, and may have a role besides.
    fn accepts_line(&self, line: &Line) -> bool {
        match self.role {
            None | Some(Role::Text) => true,
            Some(Role::Row | Role::Cell) => line.kind == Kind::Row,
            Some(Role::ListItem) => line.kind == Kind::Item,
            Some(Role::Alert) => line.kind == Kind::Alert,
            Some(Role::Status) => line.kind == Kind::Status,
            Some(_) => false,
        }
    }

    fn match_control(&self, at: usize, control: &'a Control) -> Option<Candidate<'a>> {
        if !self.accepts_role(&control.role) {
            return None;
        }
        let value_counts =
            !control.value.is_empty() && (!control.is_field() || self.target_kind == TargetKind::Pointer);
        let fit = match self.fit(&control.name) {
            Some(fit) => fit,
            None if value_counts && self.fit(&control.value).is_some() => NameMatch::Partial,
            None => return None,
        };
        let rank = match (fit, self.target_kind.accepts(control)) {
            (NameMatch::Whole, true) if self.role == Some(&control.role) => Rank::ControlWithExactRole,
            (NameMatch::Whole, true) => Rank::Control,
            (NameMatch::Partial, true) => Rank::PartialControl,
            (NameMatch::Whole, false) => Rank::UnusableControl,
            (NameMatch::Partial, false) => Rank::PartialGroupOrUnusableControl,
        };
        Some(Candidate { rank, fit, found: Match::Control(at, control) })
    }

    fn match_group(&self, group: &'a Group) -> Option<Candidate<'a>> {
        if group.is_list() || !self.accepts_role(&group.role) {
            return None;
        }
        let fit = self.fit(&group.name)?;
        let is_usable =
            self.target_kind == TargetKind::Part || (self.target_kind == TargetKind::Choice && !group.is_section());
        let rank = match fit {
            NameMatch::Whole if is_usable => Rank::Group,
            NameMatch::Whole => Rank::UnusableGroup,
            NameMatch::Partial => Rank::PartialGroupOrUnusableControl,
        };
        Some(Candidate { rank, fit, found: Match::Group(group) })
    }

    /// The line's text, or the controls that it labels.
    fn match_line(&self, at: usize) -> Vec<Candidate<'a>> {
        let line = &self.view.lines[at];
        if line.is_heading() || self.name.is_empty() || !self.accepts_line(line) {
            return Vec::new();
        }
        let Some(line_fit) = self.fit(&line.plain()) else { return Vec::new() };
        let fit = line.segments().filter_map(|segment| self.fit(segment)).fold(line_fit, NameMatch::max);
        let text = |rank| vec![Candidate { rank, fit, found: Match::Text(at) }];
        if fit == NameMatch::Partial {
            return text(Rank::PartialText);
        }
        if self.target_kind.accepts_anything() {
            return text(Rank::Text);
        }
        // Text beside a field is its label, and so is text above it that has its line to itself.
        let is_alone = line_fit == NameMatch::Whole && line.controls().next().is_none();
        let labelled: Vec<_> = match self.view.lines.get(at + 1) {
            Some(below) if is_alone => self.usable_in(below).take(1).map(|it| Match::Control(at + 1, it)).collect(),
            _ => self.labelled_in(line).into_iter().map(|it| Match::Control(at, it)).collect(),
        };
        if labelled.is_empty() {
            return text(Rank::UnusableText);
        }
        labelled.into_iter().map(|found| Candidate { rank: Rank::LabelledControl, fit, found }).collect()
    }

    fn usable_in(&self, line: &'a Line) -> impl Iterator<Item = &'a Control> {
        line.controls().filter(|control| self.target_kind.accepts(control))
    }

    /// The controls that the name may label in its own line: the next one if labels come first there, or else any.
    fn labelled_in(&self, line: &'a Line) -> Vec<&'a Control> {
        let mut after_last_control = line.parts.iter().rev().take_while(|part| !matches!(part, Part::Control(_)));
        let labels_come_first = self.target_kind != TargetKind::Checkable && !after_last_control.any(Part::has_words);
        if labels_come_first {
            for (index, part) in line.parts.iter().enumerate() {
                if let Part::Control(control) = part
                    && self.target_kind.accepts(control)
                    && let Some(label) = line.text_before(index)
                    && self.fit(label) == Some(NameMatch::Whole)
                {
                    return vec![control];
                }
            }
        }
        self.usable_in(line).collect()
    }
}

/// Behind a modal dialog nothing can be used, and links to one address are as good as each other.
fn narrow(view: &View, matches: &mut Vec<Match<'_>>, target_kind: TargetKind) {
    // A slider and the number field that shows its value are one setting.
    if let [Match::Control(_, a), Match::Control(_, b)] = matches[..]
        && let [(Role::Slider, slider), (Role::Spinbutton, field)] | [(Role::Spinbutton, field), (Role::Slider, slider)] =
            [(&a.role, 0), (&b.role, 1)]
        && a.value == b.value
        && matches!(target_kind, TargetKind::Choice | TargetKind::Field)
    {
        *matches = vec![matches[if target_kind == TargetKind::Choice { slider } else { field }]];
    }
    if let Some(modal) = view.groups.iter().rfind(|group| group.modal)
        && matches.iter().any(|found| modal.lines.contains(&found.line()))
    {
        matches.retain(|found| modal.lines.contains(&found.line()));
    }
    let leaves_page = |href: &str| href.starts_with("http") && !href.contains('#') && href != view.url;
    let are_equivalent = |pair: &[Match<'_>]| match pair {
        [Match::Control(_, a), Match::Control(_, b)] => a.node == b.node || (a.href == b.href && leaves_page(&a.href)),
        _ => false,
    };
    if matches.windows(2).all(are_equivalent) {
        matches.truncate(1);
    }
}

impl Match<'_> {
    pub fn line(&self) -> usize {
        match self {
            Self::Control(at, _) | Self::Text(at) => *at,
            Self::Group(group) => group.lines.start,
        }
    }

    fn is_within(&self, view: &View, row: &str) -> bool {
        let record = view.record_around(self.line()).unwrap_or(self.line()..self.line() + 1);
        matches!(self, Self::Control(_, control) if fit(&control.row_label, row).is_some())
            || view.lines[record].iter().any(|line| fit(&line.plain(), row).is_some())
            || view.groups_around(self.line()).any(|group| fit(&group.name, row) == Some(NameMatch::Whole))
    }

    fn write(&self, view: &View) -> String {
        match self {
            Self::Control(_, control) if control.has_duplicate && !control.row_label.is_empty() => {
                format!("{} in {}", ElementSummary::from(*control), quote(&control.row_label))
            }
            Self::Control(_, control) => ElementSummary::from(*control).to_string(),
            Self::Group(group) => ElementSummary::from(*group).to_string(),
            Self::Text(at) => format!("text {}", quote(&clip(&view.lines[*at].plain(), 80))),
        }
    }
}

/// A line for each of the first few matches.
pub(super) fn list(view: &View, matches: &[Match<'_>]) -> String {
    let mut lines: Vec<_> = matches.iter().take(MAX_CANDIDATES).map(|found| found.write(view)).collect();
    if matches.len() > MAX_CANDIDATES {
        lines.push(format!("and {} more: use `find`", matches.len() - MAX_CANDIDATES));
    }
    if matches.iter().any(|found| matches!(found, Match::Text(_))) {
        lines.push(r#"(text has no ref: quote it and add its place, as in "Price" #2)"#.into());
    }
    lines.join("\n")
}

/// What the caller may have meant, as the next step after a miss.
pub(super) fn suggest(view: &View, role: Option<&Role>, name: &str, target_kind: TargetKind) -> String {
    if view.truncated {
        return format!("{TOO_LARGE}, so it may be there all the same: name it by a selector");
    }
    let name = comparable(name);
    let stems: Vec<_> =
        name.split(' ').filter(|word| word.len() > 1).map(|word| &word[..word.floor_char_boundary(4)]).collect();
    let similarity = |control: &Control| {
        let own = comparable(&control.name);
        let shared = stems.iter().filter(|&stem| own.contains(stem)).count();
        let role_fits =
            role == Some(&control.role) || (!target_kind.accepts_anything() && target_kind.accepts(control));
        // A page has too many links for the role alone to make one a suggestion.
        2 * shared + usize::from(role_fits && (shared > 0 || control.role != Role::Link))
    };
    let best = view.controls().map(similarity).max().unwrap_or_default();
    if best == 0 {
        return "use `find`, or take a `snapshot`".into();
    }
    let nearest = view.controls_with_lines().filter(|(_, control)| similarity(control) == best);
    let nearest: Vec<_> = nearest.map(|(at, control)| Match::Control(at, control)).collect();
    format!("the nearest are:\n{}", list(view, &nearest))
}
