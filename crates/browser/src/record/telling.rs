//! Choosing what to expect of a change: the few parts that tell whether a replay had the same outcome.
//!
//! An expectation is false before the step and true after it, so that a step that does nothing fails the replay. Only on
//! a new page are amounts and typed texts expected again, since that page has worked them out anew.

use std::collections::HashMap;

use webrain_redact::Redactor;

use super::change::{Change, Place, Places};
use super::lasting::{Lasting, phrase_of};
use crate::checks::{Checks, STATES, address_matches};
use crate::generated::{GAP, address_pattern};
use crate::script::Role;
use crate::target::StableTarget;
use crate::view::{CURRENCY_SIGNS, Group, Kind, Line, Part, has_phrase};
use crate::{Control, View};

const MAX_EXPECTATIONS: usize = 10;
/// Of more changed lines, only this many at each end are looked at, and every message.
const MAX_LINES_AT_EACH_END: usize = 60;
/// A longer line is prose, even if it has a number.
const MAX_FACT_BYTES: usize = 120;
/// How many lines above it may be needed to tell a phrase from what the page said before.
const MAX_CONTEXT_LINES: usize = 2;

/// The kinds of expectation, in the order in which they are checked: a message first, since it may not last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    Message,
    Address,
    Heading,
    /// A short line with a number, or with what was typed.
    Fact,
    Row,
    Field,
    GoneRow,
    /// A fact or a row that the page before had too.
    Restated,
    OtherText,
    GoneText,
}

/// How many expectations of each topic one step gets.
const QUOTAS: [(Topic, usize); 10] = [
    (Topic::Message, 4),
    (Topic::Address, 1),
    (Topic::Heading, 1),
    (Topic::Fact, 6),
    (Topic::Row, 5),
    (Topic::Field, 2),
    (Topic::GoneRow, 2),
    (Topic::Restated, 5),
    (Topic::OtherText, 2),
    (Topic::GoneText, 1),
];

/// An `expect` step that a recording writes by itself.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The element. Without one it is about the page.
    pub target: Option<StableTarget>,
    /// What must hold.
    pub checks: Checks,
    /// The frames that the page's words are in, as in a [`Locator`](crate::Locator).
    pub frames: Vec<usize>,
    pub(super) topic: Topic,
    /// The lines that it was taken from.
    pub(super) places: Vec<Place>,
}

impl Expectation {
    fn new(topic: Topic, target: Option<StableTarget>, checks: Checks) -> Self {
        Self { target, checks, frames: Vec::new(), topic, places: Vec::new() }
    }

    fn of_words(topic: Topic, phrase: &str) -> Self {
        Self::new(topic, None, Checks { contains: Some(phrase.into()), ..Checks::default() })
    }

    /// Whether it holds whenever `other` does.
    pub(super) fn follows_from(&self, other: &Self) -> bool {
        match (&self.checks.contains, other.checks.contains.as_ref().or(other.checks.text.as_ref())) {
            (Some(own), Some(others)) => has_phrase(others, own),
            _ => self.target == other.target && self.checks == other.checks,
        }
    }
}

/// The expectations of a change. `typed` is what the session has typed.
pub(super) fn expectations(change: &Change, typed: &[String], secrets: &Redactor) -> Vec<Expectation> {
    let no_page = View::default();
    let before = change.before.as_deref().unwrap_or(&no_page);
    let lines = change.lines_to_tell_by();
    let lasting = Lasting { tab: &change.tab, typed, secrets };
    let chooser = Chooser { change, before, after: &change.after, lasting, typed };

    let mut found = Vec::from_iter(chooser.address());
    for (index, &at) in lines.iter().enumerate() {
        let is_near_end = index.min(lines.len() - 1 - index) < MAX_LINES_AT_EACH_END;
        if is_near_end || change.after.lines[at].is_message() {
            found.extend(chooser.of_line(at));
        }
    }
    found.extend(change.messages.iter().flat_map(|message| chooser.of_message(message)));
    found.extend(chooser.fields());
    found.extend(chooser.gone(found.is_empty()));
    if found.is_empty() {
        found.extend(chooser.state());
    }

    // Nothing is known yet of what moves in a new document, so its prose is expected only if it has no heading.
    if before.document != change.after.document && found.iter().any(|it| it.topic == Topic::Heading) {
        found.retain(|it| it.topic != Topic::OtherText);
    }
    // While the page is saving or loading, which step a word comes or goes in is a matter of timing.
    if change.overlaps_work {
        found.retain(|it| !matches!(it.topic, Topic::OtherText | Topic::GoneText));
    }
    // The first page is where a test starts, and not an outcome.
    if matches!(before.url.as_str(), "" | "about:blank") {
        found.retain(|it| matches!(it.topic, Topic::Heading | Topic::Message));
    }
    within_quotas(found)
}

/// A row that the step has left alone, next to one that it added or removed. A replay must not lose that either.
pub(super) fn neighbouring_row(change: &Change, lasting: &Lasting<'_>) -> Option<Expectation> {
    let before = change.before.as_deref().filter(|_| !change.is_new_page())?;
    [(&*change.after, &change.changed), (before, &change.removed)].into_iter().find_map(|(view, touched)| {
        let first = touched.iter().copied().find(|&at| is_row(view, at))?;
        let list = view.groups_around(first).find(|group| group.is_list())?;
        let own = view.record_around(first).unwrap_or(first..first + 1);
        let above = own.start.checked_sub(1).map(|at| view.record_around(at).map_or(at, |record| record.start));
        let is_untouched = |at: &usize| {
            list.lines.contains(at)
                && view.lines[*at].kind == view.lines[own.start].kind
                && touched.binary_search(at).is_err()
        };
        [Some(own.end), above].into_iter().flatten().filter(is_untouched).find_map(|at| {
            let (text, place) = (lasting.line(&view.lines[at]), Place::of(&view.lines[at]));
            let phrase = text.split(GAP).filter_map(phrase_of).find(|it| it.contains(char::is_alphabetic))?;
            let is_steady = !change.motion.has(&place) && before.has_phrase(phrase) && change.after.has_phrase(phrase);
            let frames = StableTarget::default().in_frame_of(view, view.lines[at].node).locator.frames;
            is_steady.then(|| Expectation { frames, places: vec![place], ..Expectation::of_words(Topic::Row, phrase) })
        })
    })
}

fn within_quotas(found: Vec<Expectation>) -> Vec<Expectation> {
    let mut distinct: Vec<Expectation> = Vec::new();
    for expectation in found {
        if !distinct.iter().any(|known| expectation.follows_from(known)) {
            distinct.retain(|known| !known.follows_from(&expectation));
            distinct.push(expectation);
        }
    }
    let mut chosen = Vec::new();
    for (topic, quota) in QUOTAS {
        let mut of_topic: Vec<_> = distinct.extract_if(.., |it| it.topic == topic).collect();
        let quota = quota.min(MAX_EXPECTATIONS - chosen.len());
        // The last of many rows shows that all have come, and the last number is often a total.
        if matches!(topic, Topic::Row | Topic::Fact | Topic::Restated) && (1..of_topic.len()).contains(&quota) {
            of_topic.drain(quota - 1..of_topic.len() - 1);
        }
        chosen.extend(of_topic.into_iter().take(quota));
    }
    chosen
}

struct Chooser<'a> {
    change: &'a Change,
    before: &'a View,
    after: &'a View,
    lasting: Lasting<'a>,
    typed: &'a [String],
}

impl Chooser<'_> {
    fn address(&self) -> Option<Expectation> {
        if self.before.url == self.after.url {
            return None;
        }
        let mut pattern = address_pattern(&self.lasting.without_secrets(&self.after.url), self.typed)?;
        // A page that is still at work may yet go further down the path.
        if !self.change.is_busy && !pattern.contains(['?', '=']) {
            pattern.push('$');
        }
        let is_telling = !address_matches(&self.before.url, &pattern) && address_matches(&self.after.url, &pattern);
        let checks = Checks { url: Some(pattern), ..Checks::default() };
        Some(Expectation::new(Topic::Address, None, checks)).filter(|_| is_telling)
    }

    fn of_message(&self, message: &str) -> Vec<Expectation> {
        if self.after.shows(message) {
            return Vec::new();
        }
        let lasting = self.lasting.text(message);
        let phrases = lasting.split(GAP).filter_map(phrase_of).filter(|it| !self.before.has_phrase(it));
        phrases.map(|phrase| Expectation::of_words(Topic::Message, phrase)).collect()
    }

    fn of_line(&self, at: usize) -> Vec<Expectation> {
        let line = &self.after.lines[at];
        let text = self.lasting.line(line);
        let in_frame = |target: StableTarget| target.in_frame_of(self.after, line.node);
        let mut found = Vec::new();
        if self.is_new_heading(line, &text) {
            let target = in_frame(StableTarget::named(Some(Role::Heading), &text));
            let checks = Checks { text: Some(text), ..Checks::default() };
            found.push(Expectation::new(Topic::Heading, Some(target), checks));
        } else {
            for (index, piece) in text.split(GAP).enumerate() {
                let Some(phrase) = phrase_of(piece) else { continue };
                let starts_line = index == 0 && piece.trim_start().starts_with(phrase);
                found.extend(self.of_phrase(at, phrase, starts_line));
            }
        }
        for expectation in &mut found {
            expectation.places.push(Place::of(line));
            expectation.frames = in_frame(StableTarget::default()).locator.frames;
        }
        found
    }

    fn of_phrase(&self, at: usize, phrase: &str, starts_line: bool) -> Option<Expectation> {
        let may_be_old = self.change.is_new_page() && self.is_worth_restating(at, phrase);
        if !may_be_old && self.change.changed.binary_search(&at).is_err() {
            return None;
        }
        let mut expectation = Expectation::of_words(self.topic_of(at, phrase), phrase);
        if starts_line && expectation.topic != Topic::Message {
            self.add_context(&mut expectation, at, may_be_old);
        }
        let phrase = expectation.checks.contains.as_ref()?;
        // A gap may have cut a word in two.
        if !has_phrase(&self.after.said_in(at.saturating_sub(MAX_CONTEXT_LINES)..at + 1), phrase) {
            None
        } else if !self.before.has_phrase(phrase) {
            Some(expectation)
        } else if may_be_old {
            Some(Expectation { topic: Topic::Restated, ..expectation })
        } else {
            None
        }
    }

    fn is_worth_restating(&self, at: usize, phrase: &str) -> bool {
        let is_result =
            is_row(self.after, at) || is_total(phrase) || phrase.contains(CURRENCY_SIGNS) || self.has_typed(phrase);
        is_result && self.is_fact(phrase) && !self.after.groups_around(at).any(Group::is_boilerplate)
    }

    fn has_typed(&self, phrase: &str) -> bool {
        self.typed.iter().any(|typed| has_phrase(phrase, typed))
    }

    fn is_new_heading(&self, line: &Line, lasting: &str) -> bool {
        let count = |view: &View| view.count_named(Some(Role::Heading), lasting);
        line.is_heading()
            && line.controls().next().is_none()
            && phrase_of(lasting) == Some(&line.plain())
            && count(self.after) == 1
            && count(self.before) == 0
    }

    fn is_fact(&self, phrase: &str) -> bool {
        phrase.len() <= MAX_FACT_BYTES && (phrase.contains(char::is_numeric) || self.has_typed(phrase))
    }

    fn topic_of(&self, at: usize, phrase: &str) -> Topic {
        let line = &self.after.lines[at];
        let is_message = line.is_message() || self.change.messages.iter().any(|it| has_phrase(it, phrase));
        let is_menu = self.change.is_new_page() && !line.parts.iter().any(Part::has_words) && !self.is_fact(phrase);
        if is_message {
            Topic::Message
        } else if is_row(self.after, at) && !is_total(phrase) && !is_menu {
            Topic::Row
        } else if self.is_fact(phrase) {
            Topic::Fact
        } else if line.is_heading() {
            Topic::Heading
        } else {
            Topic::OtherText
        }
    }

    /// A bare number, or words that were on the page already, tell nothing without the lines above them.
    fn add_context(&self, expectation: &mut Expectation, at: usize, may_be_old: bool) {
        let Some(phrase) = &mut expectation.checks.contains else { return };
        for above in (at.saturating_sub(MAX_CONTEXT_LINES)..at).rev() {
            if phrase.contains(char::is_alphabetic) && (may_be_old || !self.before.has_phrase(phrase)) {
                return;
            }
            let (line, place) = (&self.after.lines[above], Place::of(&self.after.lines[above]));
            if line.is_message() || line.node.document != self.after.lines[at].node.document {
                return;
            }
            let text = self.lasting.line(line);
            let end = text.rsplit(GAP).next().unwrap_or_default().trim();
            if self.change.motion.has(&place) || phrase_of(end) != Some(end) {
                return;
            }
            *phrase = format!("{end} | {phrase}");
            expectation.places.push(place);
            if text.contains(GAP) {
                return;
            }
        }
    }

    /// The fields and toggles that the page has set. The one with the focus was set by the step, which reads it back.
    fn fields(&self) -> Vec<Expectation> {
        let old_controls = self.change.removed.iter().flat_map(|&at| self.before.lines[at].controls());
        let old_controls: HashMap<_, _> = old_controls.map(|control| (control.reference, control)).collect();
        let mut found = Vec::new();
        for line in self.change.changed.iter().map(|&at| &self.after.lines[at]) {
            for control in line.controls().filter(|control| !control.is_typed && !control.name.is_empty()) {
                if found.len() < MAX_EXPECTATIONS
                    && let Some(checks) = old_controls.get(&control.reference).and_then(|old| self.set_to(old, control))
                {
                    let target = StableTarget::of_control(self.after, control);
                    let places = vec![Place::of(line)];
                    found.push(Expectation { places, ..Expectation::new(Topic::Field, Some(target), checks) });
                }
            }
        }
        found
    }

    fn set_to(&self, old: &Control, new: &Control) -> Option<Checks> {
        if new.role.is_checkable() && old.is("checked") != new.is("checked") && !new.is("mixed") {
            return Some(Checks { checked: Some(new.is("checked")), ..Checks::default() });
        }
        let is_input = matches!(new.role, Role::Textbox | Role::Searchbox | Role::Spinbutton) && !new.is("password");
        let is_set = is_input && !new.focused && old.value != new.value && new.value.len() <= MAX_FACT_BYTES;
        if is_set && !new.value.contains('\n') && self.lasting.text(&new.value) == new.value {
            return Some(Checks { value: Some(new.value.clone()), ..Checks::default() });
        }
        None
    }

    /// The state that the control acted on has taken. While its work goes on, it may be disabled only for that time.
    fn state(&self) -> Option<Expectation> {
        let element = self.change.element.filter(|_| !self.change.is_busy && !self.change.overlaps_work)?;
        let (_, old) = self.before.control_of(element)?;
        let is_same = |(_, it): &(usize, &Control)| it.reference == old.reference && !it.has_guessed_name;
        let (at, new) = self.after.controls_with_lines().find(is_same)?;
        let (on, off) = STATES.into_iter().find(|(on, _)| old.is(on) != new.is(on))?;
        let checks = Checks { state: Some(if new.is(on) { on } else { off }.into()), ..Checks::default() };
        let target = StableTarget::of_control(self.after, new);
        let is_lasting = !new.is_field()
            && self.lasting.text(&new.name) == new.name
            && self.lasting.without_secrets(&target.spelling) == target.spelling;
        let places = vec![Place::of(&self.after.lines[at])];
        is_lasting.then(|| Expectation { places, ..Expectation::new(Topic::Field, Some(target), checks) })
    }

    /// The rows that have gone, or any text if there `is_nothing_else` to expect. A message goes by itself.
    fn gone(&self, is_nothing_else: bool) -> Vec<Expectation> {
        if self.change.is_busy || self.after.truncated || self.change.is_at_new_path() {
            return Vec::new();
        }
        let rewritten: Places = self
            .change
            .changed
            .iter()
            .take(MAX_LINES_AT_EACH_END)
            .map(|&at| Place::of(&self.after.lines[at]))
            .collect();
        let mut found = Vec::new();
        for &at in self.change.removed.iter().take(MAX_EXPECTATIONS) {
            let line = &self.before.lines[at];
            if line.is_message() || rewritten.has(&Place::of(line)) || !(is_nothing_else || is_row(self.before, at)) {
                continue;
            }
            // A control is the surer sign, since a message about a row may repeat its words.
            let text = self.lasting.line(line);
            let has_own_name = |it: &&Control| it.role != Role::Clickable && !it.has_guessed_name;
            let controls = line.controls().filter(has_own_name).filter(|it| self.lasting.text(&it.name) == it.name);
            let phrases = text.split(GAP).filter_map(phrase_of).filter(|it| it.contains(char::is_alphabetic));
            let mut names = controls.map(|it| (Some(it.role.clone()), &*it.name)).chain(phrases.map(|it| (None, it)));
            let has_gone = |(role, name): &(Option<Role>, &str)| {
                self.after.count_named(role.clone(), name) == 0 && self.before.count_named(role.clone(), name) > 0
            };
            if let Some((role, name)) = names.find(has_gone) {
                let target = StableTarget::named(role, name).in_frame_of(self.before, line.node);
                let topic = if is_row(self.before, at) { Topic::GoneRow } else { Topic::GoneText };
                found.push(Expectation::new(topic, Some(target), Checks { absent: true, ..Checks::default() }));
            } else if is_row(self.before, at) {
                found.extend(text.split(GAP).filter_map(phrase_of).find_map(|words| self.longer_row(words)));
            }
        }
        found
    }

    /// The words of a row that has gone are not absent while a longer row has them, as "Milk shake" has "Milk".
    /// But they now name that row, which they would not if the row with just those words were still there.
    fn longer_row(&self, words: &str) -> Option<Expectation> {
        let (at, is_text) = self.after.first_partly_named(words)?;
        let line = self.after.lines.get(at).filter(|line| !line.is_message() && is_row(self.after, at))?;
        let text = self.lasting.line(line);
        let mut cells = text.split(GAP).flat_map(|piece| piece.split('|')).filter_map(phrase_of);
        let longer = cells.find(|cell| *cell != words && has_phrase(cell, words))?;
        if !self.before.has_phrase(longer) || !has_phrase(&self.after.said_in(at..at + 1), longer) {
            return None;
        }
        // Other tools do not prefer a whole match, so they can only look for the longer row.
        let mut target = StableTarget::named(None, longer).in_frame_of(self.after, line.node);
        target.spelling = format!("{} #1", StableTarget::named(None, words).spelling);
        target.locator.index = Some(0);
        Some(Expectation {
            frames: target.locator.frames.clone(),
            target: is_text.then_some(target),
            places: vec![Place::of(line)],
            ..Expectation::of_words(Topic::GoneRow, longer)
        })
    }
}

fn is_total(phrase: &str) -> bool {
    phrase.to_lowercase().contains("total")
}

fn is_row(view: &View, at: usize) -> bool {
    matches!(view.lines[at].kind, Kind::Row | Kind::Item) || view.record_around(at).is_some()
}
