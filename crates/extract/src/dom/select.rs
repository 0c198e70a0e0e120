//! CSS selectors, matched by Servo's engine against our tree.

use std::cell::RefCell;
use std::fmt;

use cssparser::{CowRcStr, ToCss};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags};
use selectors::context::{QuirksMode, SelectorCaches};
use selectors::matching::{ElementSelectorFlags, matches_selector_list};
use selectors::parser::{self, ParseRelative, SelectorList, SelectorParseErrorKind};
use selectors::{Element, NthIndexCache, OpaqueElement};

use super::Node;
use crate::step_budget::{BYTES_PER_STEP, spend};
use crate::text::nesting;

/// The longest selector, in characters.
const MAX_LENGTH: usize = 8000;
/// How deep parentheses may nest. The engine recurses into each.
const MAX_NESTING: usize = 8;

/// A selector that cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectorError {
    /// Not CSS.
    #[error("{0:?} is not a CSS selector; write one such as \"ul.results > li\", with no ::text or ::attr()")]
    Syntax(String),
    /// Past the limits.
    #[error("a selector may have {MAX_LENGTH} characters and {MAX_NESTING} levels of parentheses; shorten it")]
    TooLong,
}

/// A list of CSS selectors, with `:has()`, `:is()`, `:scope`, `:checked` and `:contains("text")`.
///
/// It serves one document: it remembers the positions of elements, so that a list is not counted again for each item.
pub struct Selector(SelectorList<Css>, RefCell<NthIndexCache>);

impl Selector {
    /// Reads a selector. One that starts with `>` is relative to the node searched.
    pub fn parse(css: &str) -> Result<Self, SelectorError> {
        if css.chars().count() > MAX_LENGTH || nesting(css) > MAX_NESTING {
            return Err(SelectorError::TooLong);
        }
        let scope = if css.trim_start().starts_with(['>', '+', '~']) { ":scope " } else { "" };
        let whole = format!("{scope}{css}");
        let list = SelectorList::parse(&Css, &mut cssparser::Parser::new(&whole), ParseRelative::No);
        list.map(|list| Self(list, RefCell::default())).map_err(|_| SelectorError::Syntax(css.to_owned()))
    }

    /// The highest specificity in the list.
    pub(super) fn specificity(&self) -> u32 {
        self.0.slice().iter().map(|selector| selector.specificity()).max().unwrap_or(0)
    }

    /// The matches below `scope`, in document order.
    pub fn below<'a>(&self, scope: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.among(scope, scope.descendants())
    }

    /// The matches among `nodes`, with `:scope` meaning `scope`.
    pub fn among<'a>(&self, scope: Node<'a>, nodes: impl Iterator<Item = Node<'a>>) -> impl Iterator<Item = Node<'a>> {
        let mut caches = SelectorCaches::default();
        nodes.inspect(|_| spend(1)).filter(|node| node.is_element()).filter(move |node| {
            caches.nth_index = self.1.take();
            let (mode, quirks) = (MatchingMode::Normal, QuirksMode::NoQuirks);
            let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
            let mut context = MatchingContext::new(mode, None, &mut caches, quirks, flags, invalidation);
            context.scope_element = scope.is_element().then(|| Styled(scope).opaque());
            let matches = matches_selector_list(&self.0, &Styled(*node), &mut context);
            self.1.replace(std::mem::take(&mut caches.nth_index));
            matches
        })
    }
}

/// A tag name, class or id as a selector has to spell it.
pub(crate) fn identifier(name: &str) -> String {
    Word::from(name).to_css_string()
}

impl Node<'_> {
    /// A selector for this element alone, by its position.
    pub fn path(self) -> String {
        let step = |node: Node| {
            let position = node.preceding_siblings().filter(|sibling| sibling.name() == node.name()).count() + 1;
            match node.name() {
                name @ ("html" | "body") => name.to_owned(),
                name => format!("{}:nth-of-type({position})", identifier(name)),
            }
        };
        let mut steps: Vec<String> = self.and_ancestors().filter(|node| node.is_element()).map(step).collect();
        steps.reverse();
        steps.join(" > ")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Css;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Word(String);

impl From<&str> for Word {
    fn from(word: &str) -> Self {
        Self(word.to_owned())
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl ToCss for Word {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        cssparser::serialize_identifier(&self.0, out)
    }
}

// Hashes feed only the Bloom filter, which we do not pass.
impl precomputed_hash::PrecomputedHash for Word {
    fn precomputed_hash(&self) -> u32 {
        0
    }
}

impl parser::PseudoElement for Word {}

#[derive(Clone, Debug, PartialEq, Eq)]
enum State {
    Checked,
    Disabled,
    Contains(String),
}

impl ToCss for State {
    fn to_css<W: fmt::Write>(&self, out: &mut W) -> fmt::Result {
        match self {
            Self::Checked => out.write_str(":checked"),
            Self::Disabled => out.write_str(":disabled"),
            Self::Contains(text) => write!(out, ":contains({text:?})"),
        }
    }
}

impl parser::NonTSPseudoClass for State {
    fn is_active_or_hover(&self) -> bool {
        false
    }

    fn is_user_action_state(&self) -> bool {
        false
    }
}

impl parser::SelectorImpl for Css {
    type ExtraMatchingData<'a> = ();
    type AttrValue = Word;
    type Identifier = Word;
    type LocalName = Word;
    type NamespaceUrl = Word;
    type NamespacePrefix = Word;
    type BorrowedLocalName = Word;
    type BorrowedNamespaceUrl = Word;
    type NonTSPseudoClass = State;
    type PseudoElement = Word;
}

type Parsed<T> = Result<T, cssparser::ParseError<SelectorParseErrorKind>>;

fn unsupported<T>() -> Parsed<T> {
    Err(cssparser::ParseError::custom(SelectorParseErrorKind::UnsupportedPseudoClassOrElement))
}

impl<'i> parser::Parser<'i> for Css {
    type Impl = Self;
    type Error = SelectorParseErrorKind;

    fn parse_is_and_where(&self) -> bool {
        true
    }

    fn parse_has(&self) -> bool {
        true
    }

    fn parse_nth_child_of(&self) -> bool {
        true
    }

    fn parse_non_ts_pseudo_class(&self, name: CowRcStr<'i>) -> Parsed<State> {
        match name.to_ascii_lowercase().as_str() {
            "checked" => Ok(State::Checked),
            "disabled" => Ok(State::Disabled),
            _ => unsupported(),
        }
    }

    fn parse_non_ts_functional_pseudo_class(
        &self,
        name: CowRcStr<'i>,
        arguments: &mut cssparser::Parser<'i>,
        _: bool,
    ) -> Parsed<State> {
        match name.to_ascii_lowercase().as_str() {
            "contains" | "has-text" => Ok(State::Contains(arguments.expect_ident_or_string()?.to_string())),
            _ => unsupported(),
        }
    }
}

#[derive(Clone, Debug)]
struct Styled<'a>(Node<'a>);

fn first_element<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Option<Styled<'a>> {
    nodes.into_iter().inspect(|_| spend(1)).find(|node| node.is_element()).map(Styled)
}

impl Element for Styled<'_> {
    type Impl = Css;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.0.data())
    }

    fn parent_element(&self) -> Option<Self> {
        first_element(self.0.parent())
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        first_element(self.0.preceding_siblings())
    }

    fn next_sibling_element(&self) -> Option<Self> {
        first_element(self.0.following_siblings())
    }

    fn first_element_child(&self) -> Option<Self> {
        first_element(self.0.children())
    }

    fn has_local_name(&self, name: &Word) -> bool {
        self.0.name().eq_ignore_ascii_case(&name.0)
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.0.name() == other.0.name()
    }

    fn attr_matches(&self, _: &NamespaceConstraint<&Word>, name: &Word, test: &AttrSelectorOperation<&Word>) -> bool {
        self.0.attrs().any(|(key, value)| key.eq_ignore_ascii_case(&name.0) && test.eval_str(value))
    }

    fn has_id(&self, id: &Word, _: CaseSensitivity) -> bool {
        self.0.attr("id") == Some(&id.0)
    }

    fn has_class(&self, name: &Word, _: CaseSensitivity) -> bool {
        self.0.classes().any(|class| class == name.0)
    }

    fn match_non_ts_pseudo_class(&self, state: &State, _: &mut MatchingContext<Css>) -> bool {
        match state {
            State::Checked => self.0.attr("checked").or(self.0.attr("selected")).is_some(),
            State::Disabled => self.0.attr("disabled").is_some(),
            State::Contains(wanted) => {
                let text = self.0.text();
                spend(self.0.range().len() + text.len() / BYTES_PER_STEP);
                text.contains(wanted)
            }
        }
    }

    fn is_empty(&self) -> bool {
        self.0.children().next().is_none()
    }

    fn is_root(&self) -> bool {
        self.parent_element().is_none()
    }

    fn is_html_element_in_html_document(&self) -> bool {
        true
    }

    fn has_namespace(&self, _: &Word) -> bool {
        true
    }

    // Shadow roots are composed away, and pseudo-elements and visited links do not exist here.

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn imported_part(&self, _: &Word) -> Option<Word> {
        None
    }

    fn is_part(&self, _: &Word) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Word) -> bool {
        false
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &Word, _: &mut MatchingContext<Css>) -> bool {
        false
    }

    fn is_link(&self) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
