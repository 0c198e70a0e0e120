//! Reading CSS, as far as it decides whether text is seen. `cssparser` does the parsing.

use std::borrow::Cow;
use std::hash::BuildHasher;

use cssparser::{AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState, QualifiedRuleParser};
use cssparser::{RuleBodyItemParser, RuleBodyParser, StyleSheetParser, Token, match_ignore_ascii_case};

use super::media_query;
use crate::step_budget::spend;

/// What is moved this many pixels up or to the left is out of every window.
const OFF_SCREEN_PX: f32 = -999.0;

/// What a property does when it has the value that matters here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    NoBox,
    Invisible,
    ContentSkipped,
    Transparent,
    NoColor,
    Shrunk,
    NoFontSize,
    FarLeft,
    FarUp,
    FarIndented,
    Clipped,
    NoHeight,
    Struck,
    Visible,
    // The rest do nothing by themselves.
    CutsOverflow,
    Padded,
    Animated,
    Transformed,
    /// A font size that does not depend on the parent's.
    OwnFontSize,
    OwnColor,
    // These three draw letters that have no colour.
    BackgroundInText,
    Shadowed,
    Outlined,
}

/// The declarations of one block, as a bit for each [`Effect`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Style {
    declared: u32,
    on: u32,
    important: u32,
    /// The variable from which each of [`BY_VARIABLE`] takes its value. `on` then has the fallback.
    variables: [Option<Variable>; 2],
}

/// The effects of the two properties in which `var()` is followed: `display` and `visibility`.
const BY_VARIABLE: [&[Effect]; 2] = [&[Effect::NoBox], &[Effect::Invisible, Effect::Visible]];

/// The hash of a custom property's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variable(u32);

impl Variable {
    fn named(name: &str) -> Self {
        Self(foldhash::fast::FixedState::default().hash_one(name) as u32)
    }
}

impl Style {
    /// Reads a `style` attribute.
    pub fn parse(declarations: &str) -> Self {
        Block { rules: &mut Vec::new(), selectors: &[], is_layered: false, style: Self::default() }
            .read(&mut Parser::new(declarations))
    }

    /// The value that a `style` attribute gives `variable`, as the style that `display` and `visibility` would get.
    pub fn parse_variable(declarations: &str, variable: Variable) -> Option<Self> {
        let (mut rules, selectors) = (Vec::new(), [("*".into(), Key::Any)]);
        Block { rules: &mut rules, selectors: &selectors, is_layered: false, style: Self::default() }
            .read(&mut Parser::new(declarations));
        rules.iter().filter(|rule| rule.defines == Some(variable)).map(|rule| rule.style).reduce(Self::then)
    }

    /// This style with each variable replaced by its `value`, where it has one.
    pub fn resolved(mut self, value: impl Fn(Variable) -> Option<Self>) -> Self {
        for (variable, effects) in std::mem::take(&mut self.variables).into_iter().zip(BY_VARIABLE) {
            if let Some(value) = variable.and_then(&value) {
                let own = bits(effects.iter());
                self.on = (self.on & !own) | (value.on & own);
            }
        }
        self
    }

    pub fn has(self, effect: Effect) -> bool {
        self.on & (1 << effect as u16) != 0
    }

    /// Whether this can hide or strike out text, or show it within an invisible element.
    pub fn affects_text(self) -> bool {
        self.on & ((1 << Effect::CutsOverflow as u16) - 1) != 0 || self.variables != [None; 2]
    }

    /// This style, with `later` on top of all but its important declarations.
    pub fn then(self, later: Self) -> Self {
        let wins = later.declared & (later.important | !self.important);
        Self {
            declared: self.declared | wins,
            on: (self.on & !wins) | (later.on & wins),
            important: self.important | later.important,
            variables: [0, 1]
                .map(|at| if wins & bits(BY_VARIABLE[at].iter()) == 0 { self } else { later }.variables[at]),
        }
    }
}

/// Something that each element which a selector matches has, so that most rules need not be tried.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Key<'i> {
    Id(CowRcStr<'i>),
    Class(CowRcStr<'i>),
    Tag(CowRcStr<'i>),
    Attribute(CowRcStr<'i>),
    Any,
}

/// One selector of a style rule that applies on a desktop's screen.
#[derive(Clone, Debug)]
pub(super) struct Rule<'i> {
    pub selector: Cow<'i, str>,
    pub key: Key<'i>,
    pub style: Style,
    /// Set if `style` is the value that the rule gives this variable.
    pub defines: Option<Variable>,
    /// Whether it is in a `@layer`, and so gives way to any rule that is not.
    pub is_layered: bool,
}

/// The rules of a style sheet that declare any [`Effect`], in order.
pub(super) fn rules(sheet: &str) -> Vec<Rule<'_>> {
    let mut rules = Vec::new();
    Block { rules: &mut rules, selectors: &[], is_layered: false, style: Style::default() }
        .read_rules(&mut Parser::new(sheet));
    rules
}

type Selectors<'i> = Vec<(Cow<'i, str>, Key<'i>)>;
type Parsed<T> = Result<T, ParseError<()>>;

/// The content of a sheet, or of a pair of braces.
struct Block<'b, 'i> {
    rules: &'b mut Vec<Rule<'i>>,
    /// Those of the style rule that this block is, or is nested in.
    selectors: &'b [(Cow<'i, str>, Key<'i>)],
    is_layered: bool,
    style: Style,
}

impl<'i> Block<'_, 'i> {
    fn read_rules(mut self, input: &mut Parser<'i>) {
        StyleSheetParser::new(input, &mut self).for_each(drop);
    }

    /// Reads declarations, and the rules that are nested among them.
    fn read(mut self, input: &mut Parser<'i>) -> Style {
        let start = self.rules.len();
        RuleBodyParser::new(input, &mut self).for_each(drop);
        if self.style.declared != 0 {
            self.add_rules(start, self.style, None);
        }
        self.style
    }

    /// Puts a rule for each of the block's selectors at this `place` among the rules.
    fn add_rules(&mut self, place: usize, style: Style, defines: Option<Variable>) {
        spend(self.selectors.iter().map(|(selector, _)| size_of::<Rule>() + selector.len()).sum());
        let is_layered = self.is_layered;
        let own =
            self.selectors.iter().cloned().map(|(selector, key)| Rule { selector, key, style, defines, is_layered });
        self.rules.splice(place..place, own);
    }
}

impl<'i> QualifiedRuleParser<'i> for Block<'_, 'i> {
    type Prelude = Selectors<'i>;
    type QualifiedRule = ();
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Selectors<'i>> {
        input.parse_comma_separated(|input| {
            let start = input.position();
            let key = key(input);
            let own = input.slice_from(start).trim();
            if self.selectors.is_empty() {
                return Ok((own.into(), key));
            }
            // A nested rule repeats the selectors above it, so a sheet can ask for far more than its own length.
            let parent_length: usize = self.selectors.iter().map(|(parent, _)| parent.len() + 1).sum();
            spend(parent_length * (own.matches('&').count() + 1));
            let parents: Vec<&str> = self.selectors.iter().map(|(parent, _)| &**parent).collect();
            let parent = format!(":is({})", parents.join(","));
            let whole = if own.contains('&') { own.replace('&', &parent) } else { format!("{parent} {own}") };
            Ok((whole.into(), key))
        })
    }

    fn parse_block(&mut self, selectors: Selectors<'i>, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        Block { rules: self.rules, selectors: &selectors, is_layered: self.is_layered, style: Style::default() }
            .read(input);
        Ok(())
    }
}

/// Reads a selector to its end, and gives the key of its last compound.
fn key<'i>(input: &mut Parser<'i>) -> Key<'i> {
    let (mut key, mut starts_compound, mut after_dot) = (Key::Any, true, false);
    while let Ok(token) = input.next_including_whitespace() {
        if matches!(token, Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~')) {
            starts_compound = true;
            continue;
        }
        let (is_dot, is_attribute) = (*token == Token::Delim('.'), *token == Token::SquareBracketBlock);
        match token {
            Token::Ident(name) if after_dot => key = Key::Class(name.clone()),
            Token::Ident(name) if starts_compound => key = Key::Tag(name.to_ascii_lowercase().into()),
            Token::IDHash(name) => key = Key::Id(name.clone()),
            _ if starts_compound => key = Key::Any,
            _ => {}
        }
        if is_attribute && key == Key::Any {
            let name = input.parse_nested_block(|test| -> Parsed<_> {
                let name = test.expect_ident_cloned()?;
                while test.next().is_ok() {}
                Ok(name.to_ascii_lowercase())
            });
            key = name.map_or(Key::Any, |name| Key::Attribute(name.into()));
        }
        (starts_compound, after_dot) = (false, is_dot);
    }
    key
}

impl<'i> AtRuleParser<'i> for Block<'_, 'i> {
    /// Whether the rule is a layer.
    type Prelude = bool;
    type AtRule = ();
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<bool> {
        let applies = match_ignore_ascii_case! { &name,
            "media" => media_query::holds(input),
            "supports" => input.expect_ident_matching("not").is_err(),
            "layer" => true,
            _ => false,
        };
        while input.next().is_ok() {}
        if applies { Ok(name.eq_ignore_ascii_case("layer")) } else { Err(ParseError::custom(())) }
    }

    fn parse_block(&mut self, is_layer: bool, _: &ParserState, input: &mut Parser<'i>) -> Parsed<()> {
        let is_layered = self.is_layered || is_layer;
        let block = Block { rules: self.rules, selectors: self.selectors, is_layered, style: Style::default() };
        if self.selectors.is_empty() {
            block.read_rules(input);
        } else {
            block.read(input);
        }
        Ok(())
    }
}

impl<'i> DeclarationParser<'i> for Block<'_, 'i> {
    type Declaration = ();
    type Error = ();

    fn parse_value(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>, _: &ParserState) -> Parsed<()> {
        let is_variable = name.starts_with("--");
        let effects =
            if is_variable { &[Effect::NoBox, Effect::Invisible, Effect::Visible] } else { effects_of(&name) };
        let (mut on, mut is_important, mut is_past_slash) = (0, false, false);
        let (declared, mut variables, mut has_word) = (bits(effects.iter()), [None; 2], false);
        let takes_variable = BY_VARIABLE.map(|effects| declared & bits(effects.iter()) != 0);
        while let Ok(token) = input.next() {
            match token.clone() {
                // This is a nested rule such as `a:hover {}`, which the caller then tries.
                Token::CurlyBracketBlock => return Err(ParseError::custom(())),
                Token::Delim('!') => is_important = true,
                // In `font`, the line's height follows.
                Token::Delim('/') => is_past_slash = true,
                _ if is_important || is_past_slash => {}
                Token::Function(call) if takes_variable.contains(&true) && call.eq_ignore_ascii_case("var") => {
                    let (variable, fallback) = read_variable(effects, input)?;
                    variables = takes_variable.map(|takes| Some(variable).filter(|_| takes));
                    (on, has_word) = (fallback, true);
                }
                token => {
                    has_word |= matches!(token, Token::Ident(_));
                    on |= bits(effects.iter().filter(|effect| turns_on(**effect, &token, input)));
                }
            }
        }
        let style = Style { declared, on, important: if is_important { declared } else { 0 }, variables };
        if !is_variable {
            self.style = self.style.then(style);
        } else if has_word {
            // Most variables are lengths and colours, and no value of `display` or `visibility`.
            self.add_rules(self.rules.len(), style, Some(Variable::named(&name)));
        }
        Ok(())
    }
}

impl<'i> RuleBodyItemParser<'i, (), ()> for Block<'_, 'i> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        !self.selectors.is_empty()
    }
}

/// Reads the arguments of `var()`: the variable, and which of `effects` its fallback turns on.
fn read_variable(effects: &[Effect], input: &mut Parser) -> Parsed<(Variable, u32)> {
    input.parse_nested_block(|arguments| {
        let (variable, mut on) = (Variable::named(arguments.expect_ident()?), 0);
        while let Ok(token) = arguments.next().cloned() {
            on |= bits(effects.iter().filter(|effect| turns_on(**effect, &token, arguments)));
        }
        Ok((variable, on))
    })
}

fn bits<'e>(effects: impl Iterator<Item = &'e Effect>) -> u32 {
    effects.fold(0, |bits, effect| bits | (1 << *effect as u16))
}

fn effects_of(property: &str) -> &'static [Effect] {
    match_ignore_ascii_case! { property,
        "display" => &[Effect::NoBox],
        "visibility" => &[Effect::Invisible, Effect::Visible],
        "content-visibility" => &[Effect::ContentSkipped],
        "opacity" => &[Effect::Transparent],
        "color" => &[Effect::NoColor, Effect::OwnColor],
        "font" | "font-size" => &[Effect::NoFontSize, Effect::OwnFontSize],
        "transform" => &[Effect::Shrunk, Effect::Transformed],
        "left" | "margin-left" => &[Effect::FarLeft],
        "top" => &[Effect::FarUp],
        "text-indent" => &[Effect::FarIndented],
        "clip" | "clip-path" => &[Effect::Clipped],
        "height" | "max-height" => &[Effect::NoHeight],
        "text-decoration" | "text-decoration-line" => &[Effect::Struck],
        "overflow" | "overflow-y" => &[Effect::CutsOverflow],
        "padding-top" | "padding-bottom" => &[Effect::Padded],
        "animation" | "animation-name" | "transition" | "will-change" => &[Effect::Animated],
        "background-clip" | "-webkit-background-clip" => &[Effect::BackgroundInText],
        "text-shadow" => &[Effect::Shadowed],
        "-webkit-text-stroke" | "-webkit-text-stroke-width" | "-webkit-text-fill-color" => &[Effect::Outlined],
        _ => &[],
    }
}

/// Whether this part of a property's value has the property's effect.
fn turns_on(effect: Effect, token: &Token, input: &mut Parser) -> bool {
    let is = |word: &str| matches!(token, Token::Ident(own) if own.eq_ignore_ascii_case(word));
    let calls = |name: &str| matches!(token, Token::Function(own) if own.eq_ignore_ascii_case(name));
    let is_at_most = |limit: f32| media_query::pixels(token).is_some_and(|pixels| pixels <= limit);
    match effect {
        Effect::NoBox => is("none"),
        Effect::Invisible | Effect::ContentSkipped => is("hidden") || is("collapse"),
        Effect::Visible => is("visible") || is("initial"),
        Effect::NoColor => match token {
            Token::Hash(hex) | Token::IDHash(hex) => {
                matches!(hex.as_bytes(), [_, _, _, b'0'] | [_, _, _, _, _, _, b'0', b'0'])
            }
            Token::Function(_) => matches!(numbers(input)[..], [_, _, _, Some(0.0)]),
            _ => is("transparent"),
        },
        Effect::OwnColor => !(is("inherit") || is("unset") || is("currentcolor")),
        Effect::OwnFontSize => match token {
            Token::Dimension { unit, .. } => !["em", "ex", "ch"].iter().any(|it| unit.eq_ignore_ascii_case(it)),
            Token::Function(_) => true,
            _ => ["x-small", "small", "medium", "large", "x-large", "xx-large", "initial"].into_iter().any(is),
        },
        Effect::Shrunk => {
            ["scale", "scaleX", "scaleY", "scale3d"].into_iter().any(calls)
                && numbers(input).iter().take(2).any(|factor| *factor == Some(0.0))
        }
        Effect::BackgroundInText => is("text"),
        Effect::Outlined => !is("transparent") && !is_at_most(0.0),
        Effect::Transparent => is_at_most(0.0),
        Effect::NoFontSize | Effect::NoHeight => is_at_most(1.0),
        Effect::FarLeft | Effect::FarUp | Effect::FarIndented => is_at_most(OFF_SCREEN_PX),
        Effect::Clipped if calls("rect") => {
            arguments_are(input, |edge| media_query::pixels(edge).is_some_and(|px| px <= 1.0))
        }
        Effect::Clipped => {
            calls("inset")
                && arguments_are(
                    input,
                    |edge| matches!(edge, Token::Percentage { unit_value, .. } if *unit_value >= 0.5),
                )
        }
        Effect::Struck => is("line-through"),
        Effect::CutsOverflow => is("hidden") || is("clip"),
        Effect::Padded => !is_at_most(0.0),
        Effect::Animated | Effect::Transformed | Effect::Shadowed => !is("none"),
    }
}

/// Whether each argument of the function that was just read passes `test`.
fn arguments_are(input: &mut Parser, test: fn(&Token) -> bool) -> bool {
    let all = input.parse_nested_block(|arguments| -> Parsed<bool> {
        let mut all = true;
        while let Ok(token) = arguments.next() {
            all &= *token == Token::Comma || test(token);
        }
        Ok(all)
    });
    all.unwrap_or(false)
}

/// The arguments of the function that was just read, each as a number if it is one.
fn numbers(input: &mut Parser) -> Vec<Option<f32>> {
    let all = input.parse_nested_block(|arguments| -> Parsed<_> {
        let mut all = Vec::new();
        while let Ok(token) = arguments.next() {
            if !matches!(token, Token::Comma | Token::Delim('/')) {
                all.push(media_query::pixels(token));
            }
        }
        Ok(all)
    });
    all.unwrap_or_default()
}
