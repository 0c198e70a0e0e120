//! Matching what was asked for against the names of options. Pure.

use crate::script::ListOption;
use crate::target::{NameMatch, fit};
use crate::{clip, quote};

const MAX_NAMES_SHOWN: usize = 30;
/// How many comma-separated parts one option's label may have.
const MAX_LABEL_PARTS: usize = 8;

/// How well a text names an option, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// Some of its words.
    Partial,
    /// In quotation marks, as in `Create "urgent"`.
    Quoted,
    Value,
    /// One of its lines, beside a description or a count.
    Line,
    FirstLine,
    /// Its label, whatever the case and spacing.
    Label,
    Exact,
}

impl ListOption {
    pub(super) fn label(&self) -> String {
        self.lines.join(" ")
    }

    pub(super) fn likeness(&self, wanted: &str) -> Option<Likeness> {
        let label = self.label();
        if label == wanted {
            return Some(Likeness::Exact);
        }
        if is_same(&label, wanted) {
            return Some(Likeness::Label);
        }
        match self.lines.iter().position(|line| is_same(line, wanted)) {
            Some(0) => Some(Likeness::FirstLine),
            Some(_) => Some(Likeness::Line),
            None if self.value == wanted && !wanted.is_empty() => Some(Likeness::Value),
            None if label.replace(['“', '”'], "\"").contains(&format!("\"{wanted}\"")) => Some(Likeness::Quoted),
            None if has_words(&label, wanted) => Some(Likeness::Partial),
            None => None,
        }
    }
}

/// Whether two names are equal, whatever their case and spacing. A highlighted match may split a word in two.
pub(super) fn is_same(name: &str, wanted: &str) -> bool {
    fit(name, wanted) == Some(NameMatch::Whole) || name.replace(' ', "") == wanted.replace(' ', "")
}

/// Whether `words` are whole words of `text`.
pub(super) fn has_words(text: &str, words: &str) -> bool {
    fit(text, words).is_some()
}

/// The index of the option that `wanted` names at least this well. Only a label may be shared by several options.
pub(super) fn best_match(options: &[ListOption], wanted: &str, at_least: Likeness) -> Option<usize> {
    let best = options.iter().filter_map(|option| option.likeness(wanted)).max().filter(|best| *best >= at_least)?;
    let matches: Vec<_> = (0..options.len()).filter(|&at| options[at].likeness(wanted) == Some(best)).collect();
    if best < Likeness::Label && matches.iter().any(|&at| options[at].lines != options[matches[0]].lines) {
        return None;
    }
    matches.iter().find(|&&at| !options[at].disabled).or(matches.first()).copied()
}

/// The option that the first of `parts` name, and how many of them that takes. A label may hold commas itself, so the
/// longest run is tried first.
pub(super) fn match_start(options: &[ListOption], parts: &[&str], at_least: Likeness) -> Option<(usize, usize)> {
    for count in (1..=parts.len().min(MAX_LABEL_PARTS)).rev() {
        if let Some(at) = best_match(options, parts[..count].join(",").trim(), at_least) {
            return Some((at, count));
        }
    }
    None
}

/// The levels of a path such as `Norway / Bergen` or `Norway > Bergen`.
pub(super) fn path_levels(path: &str) -> Vec<&str> {
    path.split(" / ").flat_map(|level| level.split('>')).map(str::trim).collect()
}

/// Names for a message, in quotation marks.
pub(super) fn quote_all(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut quoted: Vec<_> = names.into_iter().map(|name| quote(&clip(name.as_ref(), 60))).collect();
    let rest = quoted.split_off(quoted.len().min(MAX_NAMES_SHOWN));
    match (quoted.len(), rest.len()) {
        (0, _) => "none".into(),
        (_, 0) => quoted.join(", "),
        (_, more) => format!("{} and {more} more", quoted.join(", ")),
    }
}

/// The options that can be chosen, for a message. If there are too many, those that start like `wanted` come first.
pub(super) fn offered(options: &[ListOption], wanted: &str) -> String {
    let mut names: Vec<_> = options.iter().filter(|option| !option.disabled).map(ListOption::label).collect();
    if names.len() > MAX_NAMES_SHOWN {
        let start: String = wanted.to_lowercase().chars().take(2).collect();
        names.sort_by_key(|name| !name.to_lowercase().starts_with(&start));
    }
    quote_all(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(labels: &[&str]) -> Vec<ListOption> {
        let option =
            |label: &&str| ListOption { lines: label.lines().map(String::from).collect(), ..ListOption::default() };
        labels.iter().map(option).collect()
    }

    #[test]
    fn the_closest_name_wins_and_a_shared_word_names_nothing() {
        let list = options(&["Papua New Guinea", "Guinea\n+224", "Dark red", "Light red", "Create \"red\""]);
        assert_eq!(best_match(&list, "guinea", Likeness::Partial), Some(1));
        assert_eq!(best_match(&list, "red", Likeness::Partial), Some(4));
        assert_eq!(best_match(&list[..4], "red", Likeness::Partial), None);
        assert_eq!(best_match(&list, "Papua", Likeness::Line), None);
    }

    #[test]
    fn a_label_may_hold_commas() {
        let list = options(&["Paris", "Paris, Texas", "Oslo"]);
        assert_eq!(match_start(&list, &["Paris", " Texas", " Oslo"], Likeness::Line), Some((1, 2)));
        assert_eq!(match_start(&list, &["Paris", " Oslo"], Likeness::Line), Some((0, 1)));
    }
}
