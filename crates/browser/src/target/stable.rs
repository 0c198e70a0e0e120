//! Targets that will name the same element in a fresh browser. Each is checked against the view that it is made from.

use super::matching::{self, Match, NameMatch, TargetKind};
use super::parse::{Form, Named, Target, looks_like_selector};
use crate::Point;
use crate::generated::{GAP, without_generated};
use crate::script::{NodeId, Role};
use crate::view::{Control, Group, View, quote};

/// How a recording names an element.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StableTarget {
    /// As a target of a step.
    pub spelling: String,
    /// For a tool that finds elements by the standards alone.
    pub locator: Locator,
}

/// The way to an element by its ARIA role and name, its text or a selector.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Locator {
    /// The frames that it is in, outermost first: the index of each among the visible frames of its document.
    pub frames: Vec<usize>,
    /// Text that its row or card has.
    pub row: Option<String>,
    /// What it is found by.
    pub by: By,
    /// Which of several matches it is, from 0, or -1 for the last.
    pub index: Option<isize>,
}

/// What an element is found by.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum By {
    /// Its role and its exact name.
    Name(Role, String),
    /// Its role and a part of its name, in any letter case. Every name has the empty part.
    NamePart(Role, String),
    /// Words that it shows.
    Text(String),
    /// A CSS selector.
    Css(String),
    /// An XPath.
    XPath(String),
    /// Its place in the window.
    Point(Point),
    /// Nothing that would hold in another browser, such as a ref.
    #[default]
    Nothing,
}

impl Named {
    fn spelling(&self) -> String {
        let role = self.role.as_ref().map(|role| format!("{role} ")).unwrap_or_default();
        let within = self.within.as_ref().map(|row| format!(" in {}", quote(row))).unwrap_or_default();
        let nth = self.nth.map(|nth| format!(" #{nth}")).unwrap_or_default();
        format!("{role}{}{within}{nth}", quote(&self.name))
    }

    fn by(&self) -> By {
        match &self.role {
            None | Some(Role::Text | Role::Clickable | Role::Draggable) => By::Text(self.name.clone()),
            Some(role) => By::NamePart(role.clone(), self.name.clone()),
        }
    }

    /// The same, with its place among its namesakes if it has any. `None` if it does not name the element at all.
    fn made_unique(self, view: &View, kind: TargetKind, is_it: impl Fn(&Match<'_>) -> bool) -> Option<Self> {
        let (_, matches) = matching::all_best(view, &self, kind)?;
        let place = matches.iter().position(is_it)?;
        Some(Self { nth: Some(place + 1).filter(|_| matches.len() > 1), ..self })
    }
}

impl From<&Named> for StableTarget {
    fn from(named: &Named) -> Self {
        let index = named.nth.map(|nth| nth as isize - 1);
        let locator = Locator { frames: Vec::new(), row: named.within.clone(), by: named.by(), index };
        Self { spelling: named.spelling(), locator }
    }
}

impl From<&Target> for StableTarget {
    /// A target as the caller spelled it, with no page to ask what it means.
    fn from(target: &Target) -> Self {
        let by = match &target.form {
            Form::Named(named) | Form::NamedOrText(named) => {
                return Self { spelling: target.typed.clone(), ..named.into() };
            }
            Form::Css(selector) => By::Css(selector.clone()),
            Form::TextOrSelector(text) if looks_like_selector(text) => By::Css(text.clone()),
            Form::TextOrSelector(text) => By::Text(text.clone()),
            Form::XPath(path) => By::XPath(path.clone()),
            Form::Point(point) => By::Point(*point),
            Form::Ref(_) => By::Nothing,
        };
        Self { spelling: target.typed.clone(), locator: Locator { by, ..Locator::default() } }
    }
}

impl StableTarget {
    /// A role and a whole name, or with no role some text.
    pub(crate) fn named(role: Option<Role>, name: &str) -> Self {
        let mut target = Self::from(&Named { role, name: name.into(), ..Named::default() });
        if let By::NamePart(role, name) = target.locator.by {
            target.locator.by = By::Name(role, name);
        }
        target
    }

    /// The same target, for an element in the same frame as `node`.
    pub(crate) fn in_frame_of(mut self, view: &View, node: NodeId) -> Self {
        self.locator.frames = frames_around(view, node);
        self
    }

    pub(crate) fn of_control(view: &View, control: &Control) -> Self {
        let named = name_control(view, control);
        Self { spelling: named.spelling(), locator: locate_control(view, control, &named) }
    }

    pub(crate) fn of_group(view: &View, group: &Group) -> Self {
        let first_line = group.lines.start;
        let named = match view.lines.get(first_line) {
            // A list has no name, so its first words stand for it.
            Some(line) if group.is_list() => {
                Named { name: line.segments().next().unwrap_or_default().into(), ..Named::default() }
            }
            _ => Named { role: Some(group.role.clone()), name: group.name.clone(), ..Named::default() },
        };
        let unique = named.clone().made_unique(view, TargetKind::Part, |found| found.line() == first_line);
        Self::from(&unique.unwrap_or(named)).in_frame_of(view, group.node)
    }
}

impl View {
    /// How many elements a role and name, or a quoted text, matches.
    pub(crate) fn count_named(&self, role: Option<Role>, name: &str) -> usize {
        let named = Named { role, name: name.into(), ..Named::default() };
        matching::all_best(self, &named, TargetKind::Part).map_or(0, |(_, matches)| matches.len())
    }

    /// If a quoted text matches only as a part of longer ones: the line of the first, and whether that is plain text.
    pub(crate) fn first_partly_named(&self, name: &str) -> Option<(usize, bool)> {
        let named = Named { name: name.into(), ..Named::default() };
        let (fit, matches) = matching::all_best(self, &named, TargetKind::Part)?;
        let first = matches.first().filter(|_| fit == NameMatch::Partial)?;
        Some((first.line(), matches!(first, Match::Text(_))))
    }
}

/// Whether a control is better named by its role and name than by a selector, which a change of style may break.
pub(super) fn has_lasting_name(view: &View, control: &Control) -> bool {
    !control.name.is_empty()
        && !control.has_guessed_name
        && !is_generated(&control.name)
        && !has_namesake(view, control)
}

fn is_generated(text: &str) -> bool {
    // Most names have no digit, and so need no patterns to be compiled.
    text.contains(|c: char| c.is_ascii_digit()) && without_generated(text, &[]).contains(GAP)
}

/// Whether the control's role and name, as a target compares them, fit another control too.
fn has_namesake(view: &View, control: &Control) -> bool {
    let initials = |name: &str| -> [Option<char>; 3] {
        let mut letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
        std::array::from_fn(|_| letters.next())
    };
    let own_initials = initials(&control.name);
    let is_namesake = |other: &Control| {
        other.role == control.role
            && other.node != control.node
            && initials(&other.name) == own_initials
            && matching::fit(&other.name, &control.name) == Some(NameMatch::Whole)
    };
    control.has_duplicate || view.controls().any(is_namesake)
}

/// The first of these that names only this control: the lasting words of its name, its name, its row, its place.
fn name_control(view: &View, control: &Control) -> Named {
    let whole = Named { role: Some(control.role.clone()), name: control.name.clone(), ..Named::default() };
    let is_it = |found: &Match<'_>| matches!(found, Match::Control(_, other) if other.node == control.node);
    let names_only_it = |named: &Named| {
        matching::all_best(view, named, TargetKind::Pointer).is_some_and(|(_, found)| found.iter().all(is_it))
    };
    if is_generated(&control.name) {
        let lasting = without_generated(&control.name, &[]);
        let parts = lasting.split(GAP).map(str::trim).filter(|part| part.contains(char::is_alphabetic));
        if let Some(named) = parts.map(|part| Named { name: part.into(), ..whole.clone() }).find(names_only_it) {
            return named;
        }
    }
    if !has_namesake(view, control) {
        return whole;
    }
    let mut labels = vec![control.row_label.as_str()];
    if is_generated(&control.row_label)
        && let Some((at, _)) = view.control_of(control.node)
    {
        let is_lasting = |words: &&str| words.contains(char::is_alphabetic) && !is_generated(words);
        labels.splice(..0, view.lines[at].segments().filter(is_lasting));
    }
    labels.retain(|label| !label.is_empty());
    let in_row =
        labels.into_iter().map(|label| Named { within: Some(label.into()), ..whole.clone() }).find(names_only_it);
    in_row.or_else(|| whole.clone().made_unique(view, TargetKind::Pointer, is_it)).unwrap_or(whole)
}

/// Other tools know neither the names that we guess nor our own roles, and compare names in their own way.
fn locate_control(view: &View, control: &Control, named: &Named) -> Locator {
    let role = control.role.clone();
    let by = match role {
        Role::Canvas | Role::Video | Role::Audio => By::Css(role.to_string()),
        Role::Clickable | Role::Draggable if control.has_guessed_name => By::Nothing,
        Role::Clickable | Role::Draggable if named.name != control.name || named.name.contains(['|', '…']) => {
            By::Text(named.name.trim_end_matches('…').into())
        }
        // It may be a `<summary>`, which is a button only to us.
        Role::Button if control.is_named_by_text && (control.is("collapsed") || control.is("expanded")) => {
            By::Name(Role::Clickable, control.name.clone())
        }
        _ if control.has_guessed_name => By::NamePart(role, String::new()),
        // The colon or star of a label may or may not be in its field's name.
        _ if control.is_field() || named.name != control.name || control.name.ends_with('…') => {
            By::NamePart(role, named.name.trim_end_matches(['…', '*', ' ']).into())
        }
        _ => By::Name(role, named.name.clone()),
    };
    let is_match = |other: &&Control| match &by {
        _ if other.role != control.role || other.node.document != control.node.document => false,
        By::Name(_, name) | By::Text(name) => other.name == *name,
        By::NamePart(_, part) => other.name.to_lowercase().contains(&part.to_lowercase()),
        _ => true,
    };
    let matches: Vec<_> = view.controls().filter(is_match).map(|other| other.node).collect();
    let row = named.within.clone().filter(|_| !control.has_guessed_name);
    let index = match matches.iter().position(|&node| node == control.node) {
        _ if matches.len() < 2 || row.is_some() => None,
        // A dialog comes last, and may hide from other tools the namesakes that lie behind it.
        Some(place) if place + 1 == matches.len() && view.groups.iter().any(|group| group.modal) => Some(-1),
        place => place.map(|place| place as isize),
    };
    Locator { frames: frames_around(view, control.node), row, by, index }
}

fn frames_around(view: &View, node: NodeId) -> Vec<usize> {
    let mut indexes = Vec::new();
    if node.document != view.document
        && let Some(line) = view.lines.iter().position(|line| line.node.document == node.document)
    {
        for frame in view.groups_around(line).filter(|group| group.role == Role::Frame) {
            let is_sibling = |other: &&Group| other.role == Role::Frame && other.node.document == frame.node.document;
            indexes.insert(0, view.groups.iter().filter(is_sibling).take_while(|it| it.node != frame.node).count());
        }
    }
    indexes
}
