//! What shows that a scripted choice holds an option. Pure.
//!
//! `aria-selected` alone shows little: half of all drop-downs put it on the option that is merely highlighted.

use super::names::{Likeness, has_words, is_same, match_start, path_levels};
use crate::script::{ChoiceState, ListOption};

/// One thing to choose.
#[derive(Clone, Debug, Default)]
pub(super) struct Pick {
    /// As the caller wrote it.
    pub wanted: String,
    /// The option that it names. `None` for a tag that is typed in, or that is there already.
    pub option: Option<ListOption>,
    /// The label of the branch that holds it, if the caller gave a path.
    pub branch: Option<String>,
}

impl Pick {
    /// What to call it in a reply.
    pub fn name(&self) -> String {
        match &self.option {
            Some(option) if option.likeness(&self.wanted) != Some(Likeness::Quoted) => {
                let line = option.lines.iter().find(|line| is_same(line, &self.wanted));
                line.cloned().unwrap_or_else(|| option.label())
            }
            _ => self.wanted.clone(),
        }
    }

    pub fn is_named_by(&self, phrase: &str) -> bool {
        is_same(phrase, &self.name()) || self.option.as_ref().is_some_and(|option| is_same(phrase, &option.label()))
    }

    /// Whether a phrase is this choice with words added or left out, as in "Size: Large" or "+47".
    fn is_suggested_by(&self, phrase: &str, is_new: bool) -> bool {
        let Some(option) = &self.option else { return false };
        let is_shortened = has_words(&option.label(), phrase) || is_same(phrase, &option.value);
        let is_extended = has_words(phrase, &self.name()) || has_words(phrase, &self.wanted);
        option.lines.first().is_some_and(|line| is_same(line, phrase)) || is_extended || (is_new && is_shortened)
    }
}

/// The known option that a phrase is the label or the first line of.
pub(super) fn option_named<'a>(known: &'a [ListOption], phrase: &str) -> Option<&'a ListOption> {
    known.iter().find(|option| option.likeness(phrase) >= Some(Likeness::FirstLine))
}

/// A phrase that lists known options, as in "Red, Blue", is each of them.
fn split_listing(phrase: &str, known: &[ListOption]) -> Vec<String> {
    let parts: Vec<_> = phrase.split(',').collect();
    let mut rest = &parts[..];
    let mut names = Vec::new();
    while !rest.is_empty() {
        let Some((_, count)) = match_start(known, rest, Likeness::FirstLine) else { return vec![phrase.into()] };
        names.push(rest[..count].join(",").trim().to_owned());
        rest = &rest[count..];
    }
    names
}

impl ChoiceState {
    /// The option for a pick, if it is drawn now.
    pub(super) fn option_for(&self, pick: &Pick) -> Option<&ListOption> {
        let wanted = pick.option.as_ref()?;
        let branch = self.options.iter().position(|option| Some(option.label()) == pick.branch);
        let candidates = &self.options[branch.map_or(0, |at| at + 1)..];
        let matches = || candidates.iter().filter(|option| is_same(&option.label(), &wanted.label()));
        matches().find(|option| !option.disabled).or(matches().next())
    }

    /// Whether the widget surely holds a pick, so that pressing its option might remove it.
    pub(super) fn surely_holds(&self, pick: &Pick, known: &[ListOption]) -> bool {
        let mut phrases = self.shown.iter().flat_map(|phrase| split_listing(phrase, known));
        if phrases.any(|phrase| pick.is_named_by(&phrase)) {
            return true;
        }
        let is_highlight = !self.inline && self.options.iter().filter(|option| option.selected).count() == 1;
        self.option_for(pick).is_some_and(|option| option.checked || (option.selected && !is_highlight))
    }

    /// Whether the field or the page shows a pick that has been pressed. `text` is what the field's input holds.
    pub(super) fn shows_pressed(&self, pick: &Pick, text: &str, start: &Self, known: &[ListOption]) -> bool {
        if self.surely_holds(pick, known) || self.added.iter().any(|phrase| pick.is_named_by(phrase)) {
            return true;
        }
        let phrases = self.shown.iter().map(String::as_str).chain([text]).filter(|phrase| !phrase.is_empty());
        for phrase in phrases {
            let is_new = phrase != start.text && !start.shown.iter().any(|old| old == phrase);
            for part in &split_listing(phrase, known) {
                let part = path_levels(part).pop().filter(|_| option_named(known, part).is_none()).unwrap_or(part);
                let own = pick.option.as_ref().and_then(|option| option.likeness(part));
                let names_another = own < Some(Likeness::FirstLine) && option_named(known, part).is_some();
                // "Colour: Dark Red" has the words of "Red", but as a part of another label.
                let has_longer_label = known.iter().map(ListOption::label).any(|label| {
                    !pick.is_named_by(&label) && has_words(&label, &pick.name()) && has_words(part, &label)
                });
                if pick.is_named_by(part) || (!names_another && !has_longer_label && pick.is_suggested_by(part, is_new))
                {
                    return true;
                }
            }
        }
        false
    }

    /// What the widget shows as its value.
    pub(super) fn held(&self) -> Vec<String> {
        if self.inline {
            let marked = self.options.iter().filter(|option| option.checked || option.selected);
            return marked.map(ListOption::label).collect();
        }
        let mut held = self.shown.clone();
        if !self.text.is_empty() {
            held.push(self.text.clone());
        }
        held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn option(label: &str) -> ListOption {
        ListOption { lines: vec![label.into()], ..ListOption::default() }
    }

    fn pick(label: &str) -> Pick {
        Pick { wanted: label.into(), option: Some(option(label)), branch: None }
    }

    fn showing(phrase: &str) -> ChoiceState {
        ChoiceState { shown: vec![phrase.into()], ..ChoiceState::default() }
    }

    #[test]
    fn a_longer_label_is_not_the_shorter_one() {
        let known = ["Red", "Dark Red", "Blue", "Paris", "Paris, Texas"].map(option);
        let shows = |phrase, label| showing(phrase).shows_pressed(&pick(label), "", &showing("Blue"), &known);
        assert!(shows("Colour: Red", "Red") && shows("Blue, Red", "Red") && shows("France / Paris", "Paris"));
        assert!(!shows("Dark Red", "Red") && !shows("Blue, Dark Red", "Red") && !shows("Paris, Texas", "Paris"));
        assert!(!shows("Colour: Dark Red", "Red") && shows("Dark Red, Paris, Texas, Red", "Red"));
    }

    #[test]
    fn one_selected_option_of_a_popup_may_be_only_highlighted() {
        let selected = |label| ListOption { selected: true, ..option(label) };
        let list = |options: &[ListOption]| ChoiceState { options: options.to_vec(), ..ChoiceState::default() };
        assert!(!list(&[selected("Red"), option("Blue")]).surely_holds(&pick("Red"), &[]));
        assert!(list(&[selected("Red"), selected("Blue")]).surely_holds(&pick("Red"), &[]));
    }
}
