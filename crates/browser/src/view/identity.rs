//! Whether a control or group of a new view is the one that a ref was given for.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::rows::MAX_LABEL_LENGTH;
use super::{Control, Group, Kind, Line, Part, View};
use crate::script::{NodeId, Role};
use crate::util::{HashMap, HashSet};

/// A dialog with no name of its own says what it is about in this many lines.
const DIALOG_TITLE_LINES: usize = 2;

/// How an element of a new view relates to one of an earlier view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// The same node, for the same purpose.
    SameNode,
    /// A new node that the page has drawn in the old one's place.
    Redrawn,
    /// The same node, which now stands for another record or action.
    Recycled,
    /// Another element, whatever its name.
    Namesake,
}

/// What a ref stands for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Identity {
    pub role: Role,
    pub name: String,
    pub(super) node: NodeId,
    pub(super) place: Place,
    /// The block of its line.
    block: NodeId,
    /// Whether the name describes its look, or is taken from the words around it.
    has_guessed_name: bool,
    /// Whether the page has inserted its node since the view before.
    is_inserted: bool,
    /// The words that identify its row or card, and the lines of that.
    pub(super) row_label: String,
    row: Range<usize>,
    has_weak_label: bool,
    /// A hash of what it holds.
    value: u64,
    /// Whether its line is a table row or a list item.
    is_in_row: bool,
    /// Whether its name alone does not say which record it is for.
    needs_row_label: bool,
    /// How many controls in its place have its role and name, and which of them it is.
    namesakes: usize,
    position: usize,
}

/// The ancestors of an element in the view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Place {
    /// A hash of the roles and names of the regions around it, outermost first.
    pub regions: u64,
    /// A hash of the heading above it.
    pub section: u64,
    /// The node of the innermost region.
    region: NodeId,
    is_boilerplate: bool,
    is_in_cards: bool,
}

/// An identity as it was last seen.
#[derive(Clone, Debug)]
pub(super) struct LastSeen {
    pub identity: Identity,
    /// A hash of the page's address, less what only filters or scrolls it.
    pub route: u64,
    /// The highest number of a node in its document then. Any that has a higher one was not in that view.
    pub newest_node: u32,
}

/// Text less the numbers that count something: "Cart (3)", "Unread: 3", or a number alone.
pub(super) fn without_counts(text: &str) -> Cow<'_, str> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\s*[(\[][\d\s.,+]*[)\]]|:\s*[\d.,:]+|^[\d\s.,:]+$").expect("the pattern is valid")
    });
    if text.contains(|c: char| c.is_numeric() || c == '[') { COUNT.replace_all(text, "") } else { text.into() }
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// Which page of a site an address is. A query only filters it, and a fragment only scrolls it unless it is a path.
pub(super) fn route_of(url: &str) -> u64 {
    let fragment = url.split_once('#').map(|(_, fragment)| fragment).filter(|it| it.starts_with(['/', '!']));
    hash_of((url.split(['?', '#']).next(), fragment.and_then(|path| path.split('?').next())))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

/// The number that a label such as "Order 17" ends in.
fn serial_number(label: &str) -> Option<&str> {
    let (before, last) = label.rsplit_once([' ', '#', '-'])?;
    let is_serial = !before.ends_with(':') && last.starts_with(|c: char| c.is_ascii_digit());
    is_serial.then_some(last)
}

/// Whether two names are the same but for a number that counts something, and the plural that goes with it.
fn differ_only_in_count(old: &str, new: &str) -> bool {
    // After several words, as in "Delete order 17", a number more often names a record.
    if words(old).count() > 1 && serial_number(old).is_some() && serial_number(old) != serial_number(new) {
        return false;
    }
    words(old).map(|word| word.trim_end_matches('s')).eq(words(new).map(|word| word.trim_end_matches('s')))
}

impl View {
    /// The identities of its controls, and then of its groups.
    pub(super) fn identities(&self) -> Vec<Identity> {
        let mut places = vec![Place::default(); self.lines.len() + 1];
        let mut groups = Vec::new();
        for group in &self.groups {
            let Group { role, name, node, .. } = group;
            let place = places[group.lines.start];
            let (role, name, node) = (role.clone(), name.clone(), *node);
            groups.push(Identity { role, name, node, block: node, place, is_inserted: true, ..Identity::default() });
            self.enter(group, &mut places[group.lines.clone()]);
        }

        let mut namesakes = HashMap::<_, Vec<_>>::default();
        let mut identities = Vec::new();
        for (at, control) in self.controls_with_lines() {
            if control.has_duplicate {
                namesakes.entry((places[at].region, &control.role, &control.name)).or_default().push(identities.len());
            }
            identities.push(Identity::of(control, at, &self.lines[at], places[at]));
        }
        for indexes in namesakes.values().filter(|indexes| indexes.len() > 1) {
            for (position, &index) in indexes.iter().enumerate() {
                let identity = &mut identities[index];
                identity.needs_row_label = true;
                identity.namesakes = indexes.len();
                identity.position = position;
            }
        }
        identities.extend(groups);
        identities
    }

    /// Adds a group to the places of its lines.
    fn enter(&self, group: &Group, places: &mut [Place]) {
        let mut title = without_counts(&group.name).into_owned();
        if group.is_dialog() {
            let opening = self.lines[group.lines.clone()].iter().take(DIALOG_TITLE_LINES);
            title.extend(opening.flat_map(|line| line.parts.iter()).filter(|part| part.has_words()).map(Part::plain));
        }
        let hash = hash_of((&group.role, title));
        for place in places {
            if group.is_list() {
                place.is_in_cards |= group.has_cards();
            } else if group.is_section() {
                place.section = hash;
            } else {
                let is_boilerplate = place.is_boilerplate || group.is_boilerplate();
                let regions = place.regions.rotate_left(1) ^ hash;
                // A dialog or a menu bar has nothing to do with the heading or the list that it happens to follow.
                if group.is_dialog() || group.is_boilerplate() {
                    *place = Place::default();
                }
                *place = Place { regions, region: group.node, is_boilerplate, ..*place };
            }
        }
    }
}

impl Identity {
    /// What tells it from its namesakes: its row label or, if it has none, its position among them.
    pub(super) fn row_key(&self) -> (&str, usize) {
        (&self.row_label, if self.row_label.is_empty() { self.position } else { 0 })
    }

    /// Whether it has namesakes that are not the rows of a list.
    pub(super) fn has_loose_namesakes(&self) -> bool {
        self.namesakes > 1 && !self.is_in_record()
    }

    fn is_in_record(&self) -> bool {
        self.is_in_row || self.place.is_in_cards
    }

    fn of(control: &Control, at: usize, line: &Line, place: Place) -> Self {
        let is_in_row = matches!(line.kind, Kind::Row | Kind::Item);
        // A name with a number in it, or a link's, already says which record it is for.
        let is_generic = matches!(control.role, Role::Button | Role::Checkbox)
            && !control.name.contains(|c: char| c.is_ascii_digit());
        Self {
            role: control.role.clone(),
            name: control.name.clone(),
            node: control.node,
            place,
            block: line.node,
            has_guessed_name: control.has_guessed_name,
            is_inserted: control.is_inserted,
            row_label: control.row_label.clone(),
            row: at.saturating_add_signed(control.row.start)..at.saturating_add_signed(control.row.end),
            has_weak_label: control.has_weak_label,
            value: hash_of(&control.value),
            is_in_row,
            // The only one of its name among several rows is no part of what they repeat.
            needs_row_label: is_generic && is_in_row && !place.is_in_cards,
            namesakes: 1,
            position: 0,
        }
    }
}

/// A new view, and what is known of the earlier ones.
pub(super) struct Comparison<'a, F> {
    pub view: &'a View,
    pub route: u64,
    /// The names of which some control has kept its node and its row label.
    pub steady_names: HashSet<&'a str>,
    /// The words that only one row label or name of the earlier views had.
    pub distinctive_words: LazyCell<HashSet<&'a str>, F>,
}

/// The words that occur in only one of the different texts.
pub(super) fn distinctive_words<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let mut counts = HashMap::<_, u32>::default();
    for word in texts.collect::<HashSet<_>>().into_iter().flat_map(words) {
        *counts.entry(word).or_default() += 1;
    }
    counts.into_iter().filter(|&(_, count)| count == 1).map(|(word, _)| word).collect()
}

impl<'a, F: FnOnce() -> HashSet<&'a str>> Comparison<'a, F> {
    pub fn relation(&self, old: &LastSeen, new: &Identity) -> Relation {
        if old.identity.node == new.node {
            if self.has_same_purpose(old, new) { Relation::SameNode } else { Relation::Recycled }
        } else if self.is_in_place_of(old, new) {
            Relation::Redrawn
        } else {
            Relation::Namesake
        }
    }

    fn has_same_purpose(&self, last_seen: &LastSeen, new: &Identity) -> bool {
        let old = &last_seen.identity;
        if old.role != new.role {
            return false;
        }
        let has_new_heading = old.place.section != new.place.section && !new.place.is_boilerplate;
        // An app shows the next record's page in the nodes of the last one's.
        if has_new_heading && last_seen.route != self.route && (new.role == Role::Button || new.role.is_field()) {
            return false;
        }
        if old.name != new.name {
            return self.is_renamed(old, new, has_new_heading);
        }
        if !old.needs_row_label && !new.needs_row_label {
            return true;
        }
        // Outside a list, words that change beside one of several namesakes are its status.
        let is_status =
            old.has_loose_namesakes() && old.namesakes == new.namesakes && self.steady_names.contains(&*new.name);
        let keeps_its_text = old.has_weak_label && new.role.is_field() && old.value == new.value;
        is_status || keeps_its_text || old.row_label.is_empty() || self.shows_same_record(old, new)
    }

    /// Whether a node with a new name is still for the same thing: only its count, its look or its value has changed.
    fn is_renamed(&self, old: &Identity, new: &Identity, has_new_heading: bool) -> bool {
        let has_same_words = differ_only_in_count(&old.name, &new.name);
        let is_guess = old.has_guessed_name && new.has_guessed_name;
        if !is_guess && (!has_same_words || has_new_heading) {
            return false;
        }
        if !old.is_in_record() {
            return old.namesakes == 1 || old.row_label.is_empty() || self.shows_same_record(old, new);
        }
        if old.row_label.is_empty() {
            let keeps_own_word = has_same_words && words(&old.name).any(|word| self.distinctive_words.contains(word));
            // The name is all that tells its record from the others.
            let is_count = without_counts(&old.name) == without_counts(&new.name) && words(&old.name).next().is_some();
            let is_swatch = is_guess && new.role == Role::Clickable;
            return keeps_own_word || is_count || is_swatch;
        }
        self.shows_same_record(old, new)
    }

    /// Whether the row of `new` still has the label of `old`, or the word of it that no other row had.
    fn shows_same_record(&self, old: &Identity, new: &Identity) -> bool {
        if old.row_label == new.row_label {
            return true;
        }
        let segments = || self.view.lines[new.row.clone()].iter().flat_map(Line::segments);
        if segments().any(|segment| segment.chars().take(MAX_LABEL_LENGTH).eq(old.row_label.chars())) {
            return true;
        }
        if serial_number(&old.row_label) != serial_number(&new.row_label) {
            return false;
        }
        let word = words(&old.row_label).find(|word| self.distinctive_words.contains(word));
        word.is_some_and(|word| segments().flat_map(words).any(|other| other == word))
    }

    /// Whether a new node has the old one's ancestors and record, and was not there beside it.
    fn is_in_place_of(&self, last_seen: &LastSeen, new: &Identity) -> bool {
        let old = &last_seen.identity;
        let is_new = |node: NodeId| node.number > last_seen.newest_node;
        let is_same_or_new = |old: NodeId, new: NodeId| old == new || is_new(new);
        let has_same_ancestors = last_seen.route == self.route
            && (old.place.regions, old.place.section) == (new.place.regions, new.place.section)
            && is_same_or_new(old.place.region, new.place.region)
            && is_same_or_new(old.block, new.block);
        let is_replacement = new.is_inserted && is_new(new.node) && !self.view.hidden.contains(&old.node);
        if !has_same_ancestors || !is_replacement {
            return false;
        }
        // A button that a list draws only in the row under the pointer has no namesake, and is still for that row.
        let is_row_button = new.role == Role::Button && old.place.is_in_cards && new.is_in_row;
        if !old.needs_row_label && !new.needs_row_label && !is_row_button {
            return true;
        }
        if old.row_label.is_empty() && new.row_label.is_empty() {
            return (old.namesakes, old.position) == (new.namesakes, new.position);
        }
        !old.row_label.is_empty() && self.shows_same_record(old, new)
    }
}
