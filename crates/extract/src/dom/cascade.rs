//! The style that an element gets from the page's `<style>` elements and its own attribute.

use std::cell::OnceCell;

use cssparser::Parser;
use html5ever::local_name;

use super::css::{self, Key, Rule, Style, Variable};
use super::{Document, Node, Selector, media_query};
use crate::HashMap;
use crate::step_budget::spend;

/// Selectors that hold only until the page's scripts have started, or until a reader opens a `<details>`.
const PASSING_STATES: [&str; 7] = ["[open]", "hydrated", "cloak", "no-js", "nojs", ":defined", "async-hide"];

/// How many variables may stand for each other in a row.
const MAX_VARIABLE_CHAIN: usize = 4;

struct Entry<'a> {
    rule: Rule<'a>,
    /// The host of the shadow root that has the rule, or else the document's root.
    scope: Node<'a>,
    /// Few rules are ever tried, so a selector is parsed at first need. One that needs a state such as `:hover`, or
    /// a pseudo-element, is `None`.
    selector: OnceCell<Option<Selector>>,
}

impl Entry<'_> {
    /// The selector's specificity, if it matches.
    fn matches(&self, node: Node) -> Option<u32> {
        spend(1);
        let parse = || {
            let is_passing = PASSING_STATES.iter().any(|word| self.rule.selector.contains(word));
            Selector::parse(&self.rule.selector).ok().filter(|_| !is_passing)
        };
        let selector = self.selector.get_or_init(parse).as_ref().filter(|_| self.scope.contains(node))?;
        selector.among(node.document().root(), [node].into_iter()).next().map(|_| selector.specificity())
    }
}

/// Positions in [`Cascade::entries`].
type Index<'a> = HashMap<Key<'a>, Vec<usize>>;

pub(super) struct Cascade<'a> {
    entries: Vec<Entry<'a>>,
    /// The few rules that can hide or strike out text.
    affecting_text: Index<'a>,
    /// Every rule, since any may undo that.
    all: OnceCell<Index<'a>>,
    /// The rules that give each variable a value.
    definitions: OnceCell<HashMap<Variable, Index<'a>>>,
}

impl<'a> Cascade<'a> {
    pub fn of(document: &'a Document) -> Self {
        let is_for_screen = |sheet: &Node| {
            sheet.filled_attr("media").is_none_or(|media| media_query::holds(&mut Parser::new(media)))
                && sheet.filled_attr("type").is_none_or(|kind| kind.eq_ignore_ascii_case("text/css"))
        };
        let mut entries = Vec::new();
        for sheet in document.named("style").filter(is_for_screen) {
            let scope = sheet.parent().filter(|_| sheet.attr("scoped").is_some()).unwrap_or(document.root());
            let rules = sheet.children().filter_map(Node::as_text).flat_map(css::rules);
            entries.extend(rules.map(|rule| Entry { rule, scope, selector: OnceCell::new() }));
        }
        Self {
            affecting_text: index(&entries, Style::affects_text),
            entries,
            all: OnceCell::new(),
            definitions: OnceCell::new(),
        }
    }

    /// The element's style, if anything in it may hide or strike out its text.
    pub fn style(&self, node: Node<'a>) -> Option<Style> {
        let matters = own_style(node).affects_text() || !self.matching(&self.affecting_text, node).is_empty();
        matters.then(|| self.full_style(node))
    }

    /// The element's style, for which every rule is tried.
    pub fn full_style(&self, node: Node<'a>) -> Style {
        let by_rules = self.cascaded(self.all.get_or_init(|| index(&self.entries, |_| true)), node);
        by_rules.unwrap_or_default().then(own_style(node)).resolved(|it| self.value(it, node, MAX_VARIABLE_CHAIN))
    }

    /// What the rules in `index` come to, if any matches.
    fn cascaded(&self, index: &Index<'a>, node: Node<'a>) -> Option<Style> {
        let mut matching = self.matching(index, node);
        matching.sort_by_key(|&(at, specificity)| (!self.entries[at].rule.is_layered, specificity, at));
        matching.iter().map(|&(at, _)| self.entries[at].rule.style).reduce(Style::then)
    }

    /// The value that `node` has or inherits for `variable`, through at most `chain` other variables.
    fn value(&self, variable: Variable, node: Node<'a>, chain: usize) -> Option<Style> {
        let chain = chain.checked_sub(1)?;
        let rules = self.definitions.get_or_init(|| definitions(&self.entries)).get(&variable);
        node.and_ancestors().filter(|holder| holder.is_element()).find_map(|holder| {
            let own = holder.known_attr(&local_name!("style")).filter(|own| own.contains("--"));
            spend(1 + own.map_or(0, str::len));
            let own = own.and_then(|own| Style::parse_variable(own, variable));
            let value =
                rules.and_then(|rules| self.cascaded(rules, holder)).into_iter().chain(own).reduce(Style::then)?;
            Some(value.resolved(|next| self.value(next, holder, chain)))
        })
    }

    /// The position and specificity of each rule in `index` that matches.
    fn matching(&self, index: &Index<'a>, node: Node<'a>) -> Vec<(usize, u32)> {
        if index.is_empty() {
            return Vec::new();
        }
        let id = node.known_attr(&local_name!("id")).map(|id| Key::Id(id.into()));
        let classes = node.classes().map(|class| Key::Class(class.into()));
        let keys = [Key::Any, Key::Tag(node.name().into())].into_iter().chain(id).chain(classes);
        let keys = keys.chain(node.attrs().map(|(name, _)| Key::Attribute(name.into())));
        let candidates = keys.filter_map(|key| index.get(&key)).flatten();
        candidates.filter_map(|&at| Some((at, self.entries[at].matches(node)?))).collect()
    }
}

fn own_style(node: Node) -> Style {
    node.known_attr(&local_name!("style")).map(Style::parse).unwrap_or_default()
}

fn index<'a>(entries: &[Entry<'a>], is_wanted: fn(Style) -> bool) -> Index<'a> {
    let mut index = Index::default();
    for (at, entry) in
        entries.iter().enumerate().filter(|(_, entry)| entry.rule.defines.is_none() && is_wanted(entry.rule.style))
    {
        index.entry(entry.rule.key.clone()).or_default().push(at);
    }
    index
}

fn definitions<'a>(entries: &[Entry<'a>]) -> HashMap<Variable, Index<'a>> {
    let mut definitions: HashMap<Variable, Index> = HashMap::default();
    for (at, Entry { rule, .. }) in entries.iter().enumerate() {
        if let Some(variable) = rule.defines {
            definitions.entry(variable).or_default().entry(rule.key.clone()).or_default().push(at);
        }
    }
    definitions
}
