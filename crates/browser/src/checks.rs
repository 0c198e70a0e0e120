//! What `expect` can check.

use serde::{Deserialize, Serialize};

use crate::view::is_blank;

/// The states of a control that can be checked: as a view writes each, and its opposite.
pub(crate) const STATES: [(&str, &str); 3] =
    [("pressed", "unpressed"), ("expanded", "collapsed"), ("disabled", "enabled")];

/// What must hold of a target, or without one of the page. A target with no check need only be visible.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Checks {
    /// Its whole text.
    pub text: Option<String>,
    /// Whole words that its text has.
    pub contains: Option<String>,
    /// What a field holds.
    pub value: Option<String>,
    /// The state of a checkbox, radio button or switch.
    pub checked: Option<bool>,
    /// Another state of a control, such as `pressed` or `enabled`.
    pub state: Option<String>,
    /// How many visible elements match.
    pub count: Option<usize>,
    /// Whether no visible element matches.
    pub absent: bool,
    /// A part of the address, in which `*` stands for anything. See [`address_regex`] for a final `$`.
    pub url: Option<String>,
}

impl Checks {
    /// Whether they look at what an element holds.
    pub fn reads_content(&self) -> bool {
        self.text.is_some()
            || self.contains.is_some()
            || self.value.is_some()
            || self.checked.is_some()
            || self.state.is_some()
    }

    /// Whether they hold when nothing matches.
    pub fn wants_none(&self) -> bool {
        self.absent || self.count == Some(0)
    }

    /// Why they would always hold or never could, if that is so.
    pub fn fault(&self, has_target: bool) -> Option<&'static str> {
        let needs_target = self.text.is_some()
            || self.value.is_some()
            || self.checked.is_some()
            || self.state.is_some()
            || self.count.is_some()
            || self.absent;
        if self.contains.as_deref().is_some_and(is_blank) {
            Some("`contains` is empty, so it checks nothing")
        } else if self.url.as_ref().is_some_and(|pattern| is_blank(&pattern.replace(['*', '$'], ""))) {
            Some("`url` would match any address")
        } else if self.state.as_deref().is_some_and(|state| STATES.iter().all(|&(on, off)| state != on && state != off))
        {
            Some("`state` is one of pressed, unpressed, expanded, collapsed, disabled and enabled")
        } else if !has_target && needs_target {
            Some("`text`, `value`, `checked`, `state`, `count` and `absent` need a target")
        } else if !has_target && self.contains.is_none() && self.url.is_none() {
            Some("there is nothing to check")
        } else if self.wants_none() && (self.reads_content() || self.count > Some(0)) {
            Some("what is absent has no text, value, state or count")
        } else {
            None
        }
    }
}

/// A pattern for addresses as a regular expression that JavaScript reads too. Its ends cut no word or number in two.
///
/// A final `$` says that the path ends there. Each `*` is then one segment of it.
pub fn address_regex(pattern: &str) -> String {
    let border = |end: Option<char>| if end.is_some_and(|c| c.is_ascii_alphanumeric()) { r"\b" } else { "" };
    let (pattern, wildcard, end) = match pattern.strip_suffix('$') {
        Some(path) => (path, "[^/?#]+", "/?(?:[?#]|$)"),
        None => (pattern, ".*", border(pattern.chars().next_back())),
    };
    let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
    format!("{}{}{end}", border(pattern.chars().next()), parts.join(wildcard))
}

pub(crate) fn address_matches(address: &str, pattern: &str) -> bool {
    regex::Regex::new(&address_regex(pattern)).is_ok_and(|regex| regex.is_match(address))
}

#[test]
fn an_address_pattern_cuts_no_number_in_two() {
    assert!(address_matches("http://a.test/orders/5?new", "/orders/5"));
    assert!(address_matches("http://a.test/orders/5/pay", "orders/*/pay"));
    assert!(!address_matches("http://a.test/orders/55", "/orders/5"));
    assert!(address_matches("http://a.test/orders/55/?new", "/orders/*$"));
    assert!(!address_matches("http://a.test/orders/55/failed", "/orders/*$"));
}
