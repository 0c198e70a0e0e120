//! Which lines and controls of a view answer to a name. Pure.

use super::parse::Named;
use crate::view::{Control, Described, Group, Kind, Line, Part, View, normalise};
use crate::{clip, quote};

const MOST_CANDIDATES: usize = 8;

/// What an action can work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    /// Anything that the pointer can reach.
    Pointer,
    Field,
    /// A field, or whatever may open or hold options.
    Choice,
    Checkable,
    /// A part of the page, to read.
    Part,
}

/// How well a name answers to what was asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Partial,
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Match<'a> {
    Control(usize, &'a Control),
    Group(&'a Group),
    /// Words in this line.
    Text(usize),
}

fn bare(name: &str) -> String {
    normalise(name).trim_matches([':', '*', ' ', '：']).to_owned()
}

/// Compares whatever the case, spacing or trailing colon. A part must be whole words: "Part 17" is not in "Part 170".
pub(crate) fn fit(name: &str, wanted: &str) -> Option<Fit> {
    fit_bare(name, &bare(wanted))
}

fn fit_bare(name: &str, wanted: &str) -> Option<Fit> {
    let name = bare(name);
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}'))
    };
    let whole_words = |(at, _): (usize, &str)| {
        !joins(name[..at].chars().next_back(), wanted.chars().next())
            && !joins(wanted.chars().next_back(), name[at + wanted.len()..].chars().next())
    };
    if name == wanted || name.strip_suffix('…').is_some_and(|start| start.len() > 30 && wanted.starts_with(start)) {
        Some(Fit::Whole)
    } else {
        (!wanted.is_empty() && name.match_indices(wanted).any(whole_words)).then_some(Fit::Partial)
    }
}

impl Want {
    fn suits(self, control: &Control) -> bool {
        match self {
            Self::Pointer | Self::Part => true,
            Self::Field | Self::Choice => control.is_field(),
            Self::Checkable => ["checkbox", "radio", "switch"].iter().any(|role| control.role.ends_with(role)),
        }
    }
}

/// People say "textbox" of anything that they type into, and "button" of anything that they press.
fn passes_for(role: &str, asked: &str) -> bool {
    role == asked
        || matches!(
            (asked, role),
            ("textbox", "searchbox" | "combobox" | "spinbutton")
                | ("searchbox", "textbox")
                | ("button", "clickable")
                | ("dialog", "alertdialog")
        )
}

/// The best matches, all of one rank, and how well their names fit.
pub(super) fn best<'a>(view: &'a View, named: &Named, want: Want) -> Option<(Fit, Vec<Match<'a>>)> {
    let wanted = bare(&crate::view::defuse(&named.name));
    let role = named.role.as_deref();
    let controls =
        view.placed_controls().filter(|(_, control)| role.is_none_or(|role| passes_for(&control.role, role)));
    let controls = controls.filter_map(|(at, control)| {
        let shown =
            (!control.is_field() || want == Want::Pointer).then_some(&control.value).filter(|value| !value.is_empty());
        let by_value = || shown.and_then(|value| fit_bare(value, &wanted)).map(|_| Fit::Partial);
        let fit = fit_bare(&control.name, &wanted).or_else(by_value)?;
        let rank = match (fit, want.suits(control)) {
            (Fit::Whole, true) => 10 + u8::from(role == Some(&control.role)),
            (Fit::Partial, true) => 5,
            (Fit::Whole, false) => 4,
            (Fit::Partial, false) => 1,
        };
        Some((rank, fit, Match::Control(at, control)))
    });
    let groups =
        view.groups.iter().filter(|group| !group.is_run() && role.is_none_or(|role| passes_for(&group.role, role)));
    let groups = groups.filter_map(|group| {
        let fit = fit_bare(&group.name, &wanted)?;
        let useful = (want == Want::Part) || (want == Want::Choice && !group.is_section());
        Some((
            if fit == Fit::Whole && useful { 12 } else { 1 + 2 * u8::from(fit == Fit::Whole) },
            fit,
            Match::Group(group),
        ))
    });
    let lines = (0..view.lines.len())
        .filter(|&at| role.is_none_or(|role| role == "text") && !matches!(view.lines[at].kind, Kind::Heading(_)));
    let texts = lines.flat_map(|at| {
        let line = &view.lines[at];
        let Some(partly) = fit_bare(&line.plain(), &wanted).filter(|_| !wanted.is_empty()) else { return Vec::new() };
        let fit = line.pieces().filter_map(|piece| fit_bare(piece, &wanted)).fold(partly, Fit::max);
        if fit == Fit::Whole && matches!(want, Want::Pointer | Want::Part) {
            return vec![(7, fit, Match::Text(at))];
        }
        // Words beside a field are its label, and so are those above it that have their line to themselves.
        let is_alone = partly == Fit::Whole && line.controls().next().is_none();
        let fields = match view.lines.get(at + 1).filter(|_| is_alone) {
            Some(below) => {
                below.controls().filter(|it| want.suits(it)).take(1).map(|it| Match::Control(at + 1, it)).collect()
            }
            None => labelled_by(line, &wanted, want).into_iter().map(|it| Match::Control(at, it)).collect::<Vec<_>>(),
        };
        match fit {
            Fit::Whole if !fields.is_empty() => fields.into_iter().map(|field| (6, fit, field)).collect(),
            _ => vec![(2 * u8::from(fit == Fit::Whole), fit, Match::Text(at))],
        }
    });
    let is_within = |found: &Match<'_>| named.within.as_ref().is_none_or(|row| found.is_within(view, row));
    let ranked: Vec<_> = controls.chain(groups).chain(texts).filter(|(.., found)| is_within(found)).collect();
    let &(top, fit, _) = ranked.iter().max_by_key(|(rank, ..)| *rank)?;
    let mut matches: Vec<_> = ranked.into_iter().filter(|(rank, ..)| *rank == top).map(|(.., found)| found).collect();
    match named.nth {
        Some(nth) => matches = vec![*matches.get(nth.checked_sub(1)?)?],
        None => narrow(view, &mut matches),
    }
    Some((fit, matches))
}

/// The fields of a line that these words in it may stand for: the next one if the line ends with a field, else any.
fn labelled_by<'a>(line: &'a Line, wanted: &str, want: Want) -> Vec<&'a Control> {
    let ends_in_words = matches!(line.parts.last(), Some(Part::Text(text)) if text.chars().any(char::is_alphanumeric));
    let is_label = |text: &str| {
        text.rsplit('|').find(|cell| !cell.trim().is_empty()).and_then(|cell| fit_bare(cell, wanted))
            == Some(Fit::Whole)
    };
    let next = line.parts.windows(2).find_map(|pair| match pair {
        [Part::Text(text), Part::Control(control)] if is_label(text) && want.suits(control) => Some(&**control),
        _ => None,
    });
    match next.filter(|_| want != Want::Checkable && !ends_in_words) {
        Some(next) => vec![next],
        None => line.controls().filter(|control| want.suits(control)).collect(),
    }
}

/// Behind a modal dialog nothing can be used, and links to one address are as good as each other.
fn narrow(view: &View, matches: &mut Vec<Match<'_>>) {
    if let Some(modal) = view.groups.iter().rfind(|group| group.modal)
        && matches.iter().any(|found| modal.lines.contains(&found.line()))
    {
        matches.retain(|found| modal.lines.contains(&found.line()));
    }
    let same = |a: &Match<'_>, b: &Match<'_>| match (a, b) {
        (Match::Control(_, a), Match::Control(_, b)) => {
            a.node == b.node
                || (a.href.starts_with("http") && a.href == b.href && !a.href.contains('#') && a.href != view.url)
        }
        _ => false,
    };
    if matches.windows(2).all(|pair| same(&pair[0], &pair[1])) {
        matches.truncate(1);
    }
}

impl Match<'_> {
    fn line(&self) -> usize {
        match self {
            Self::Control(at, _) | Self::Text(at) => *at,
            Self::Group(group) => group.lines.start,
        }
    }

    fn is_within(&self, view: &View, row: &str) -> bool {
        let context = matches!(self, Self::Control(_, control) if fit(&control.context, row).is_some());
        let named_group = || view.groups_around(self.line()).any(|group| fit(&group.name, row) == Some(Fit::Whole));
        context || fit(&view.lines[self.line()].plain(), row).is_some() || named_group()
    }

    fn write(&self, view: &View) -> String {
        match self {
            Self::Control(_, control) if !control.twin || control.context.is_empty() => {
                Described::from(*control).to_string()
            }
            Self::Control(_, control) => format!("{} in {}", Described::from(*control), quote(&control.context)),
            Self::Group(group) => Described::from(*group).to_string(),
            Self::Text(at) => format!("text {}", quote(&clip(&view.lines[*at].plain(), 80))),
        }
    }
}

/// A line for each of the first few matches.
pub(super) fn list(view: &View, matches: &[Match<'_>]) -> String {
    let mut lines: Vec<_> = matches.iter().take(MOST_CANDIDATES).map(|found| found.write(view)).collect();
    if matches.len() > MOST_CANDIDATES {
        lines.push(format!("and {} more: use find", matches.len() - MOST_CANDIDATES));
    }
    if matches.iter().any(|found| matches!(found, Match::Text(_))) {
        lines.push(r#"(text has no ref: quote it and add its place, as in "Price" #2)"#.into());
    }
    lines.join("\n")
}

/// What the caller may have meant, as the next step after a miss.
pub(super) fn suggest(view: &View, role: Option<&str>, name: &str, want: Want) -> String {
    let words: Vec<_> = bare(name).split(' ').filter(|word| word.len() > 1).map(String::from).collect();
    let likeness = |control: &Control| {
        let own = bare(&control.name);
        let shared = words.iter().filter(|word| own.contains(&word[..word.floor_char_boundary(4)])).count();
        let kind = role == Some(&control.role) || (want != Want::Pointer && want != Want::Part && want.suits(control));
        2 * shared + usize::from(kind && (shared > 0 || control.role != "link"))
    };
    let best = view.controls().map(likeness).max().unwrap_or_default();
    let near = view.placed_controls().filter(|(_, control)| best > 0 && likeness(control) == best);
    match near.map(|(at, control)| Match::Control(at, control)).collect::<Vec<_>>() {
        near if near.is_empty() => "use find, or take a snapshot".into(),
        near => format!("the nearest are:\n{}", list(view, &near)),
    }
}

/// A target that will name the same control in a fresh browser.
pub(super) fn lasting(view: &View, control: &Control) -> String {
    let plain = Named { role: Some(control.role.clone()), name: control.name.clone(), ..Named::default() };
    let spelled = format!("{} {}", control.role, quote(&control.name));
    if !control.twin {
        return spelled;
    }
    let in_row = Named { within: Some(control.context.clone()), ..plain };
    let is_it = |found: &Match<'_>| matches!(found, Match::Control(_, other) if other.node == control.node);
    if !control.context.is_empty()
        && best(view, &in_row, Want::Pointer).is_some_and(|(_, found)| found.iter().all(is_it))
    {
        return format!("{spelled} in {}", quote(&control.context));
    }
    let namesakes = view
        .controls()
        .filter(|other| other.role == control.role && fit(&other.name, &control.name) == Some(Fit::Whole));
    format!("{spelled} #{}", namesakes.take_while(|other| other.node != control.node).count() + 1)
}
