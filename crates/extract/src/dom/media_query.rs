//! Media queries, answered for a desktop's screen. <https://drafts.csswg.org/mediaqueries/>

use cssparser::{ParseError, Parser, Token, match_ignore_ascii_case};

const WIDTH_PX: f32 = 1280.0;
const HEIGHT_PX: f32 = 800.0;
const EM_PX: f32 = 16.0;

/// Whether any query of a list holds.
pub(super) fn holds(input: &mut Parser) -> bool {
    let queries = input.parse_comma_separated(|query| Ok::<_, ParseError<()>>(condition(query)));
    queries.is_ok_and(|queries| queries.contains(&true))
}

/// A media type and features in brackets, joined by `and` or by `or`, perhaps after `not`.
fn condition(input: &mut Parser) -> bool {
    let (mut is_negated, mut needs_all, mut terms) = (false, true, Vec::new());
    while let Ok(token) = input.next().cloned() {
        match token {
            Token::Ident(word) => match_ignore_ascii_case! { &word,
                "not" => is_negated = true,
                "or" => needs_all = false,
                "and" | "only" => {},
                "all" | "screen" => terms.push(true),
                _ => terms.push(false),
            },
            Token::ParenthesisBlock => {
                terms.push(input.parse_nested_block(|inner| Ok::<_, ParseError<()>>(feature(inner))).unwrap_or(false));
            }
            _ => terms.push(false),
        }
    }
    is_negated != if needs_all { !terms.contains(&false) } else { terms.contains(&true) }
}

fn feature(input: &mut Parser) -> bool {
    let start = input.state();
    let tokens: Vec<Token> = std::iter::from_fn(|| input.next().ok().cloned()).collect();
    match &tokens[..] {
        _ if tokens.contains(&Token::ParenthesisBlock) => {
            input.reset(&start);
            condition(input)
        }
        [Token::Ident(name), Token::Colon, Token::Ident(value)] => {
            matches!(&**value, "landscape" | "hover" | "fine" | "light" | "no-preference" | "enabled")
                && !name.starts_with('-')
        }
        [Token::Ident(name), Token::Colon, value] => match (size(name), pixels(value)) {
            (Some(own), Some(least)) if name.starts_with("min-") => own >= least,
            (Some(own), Some(most)) if name.starts_with("max-") => own <= most,
            _ => false,
        },
        range => is_in_range(range),
    }
}

/// A comparison such as `400px < width <= 700px`.
fn is_in_range(tokens: &[Token]) -> bool {
    let (mut left, mut signs) = (None, String::new());
    for token in tokens {
        let right = match token {
            Token::Delim(sign) => {
                signs.push(*sign);
                continue;
            }
            Token::Ident(name) => size(name),
            length => pixels(length),
        };
        let Some(right) = right else { return false };
        let fits = |left: f32| {
            signs.contains(if left < right {
                '<'
            } else if left > right {
                '>'
            } else {
                '='
            })
        };
        if !left.is_none_or(fits) {
            return false;
        }
        (left, signs) = (Some(right), String::new());
    }
    true
}

fn size(feature: &str) -> Option<f32> {
    match feature.rsplit('-').next()? {
        "width" => Some(WIDTH_PX),
        "height" => Some(HEIGHT_PX),
        _ => None,
    }
}

/// A length or a plain number, if the token alone tells it.
pub(super) fn pixels(token: &Token) -> Option<f32> {
    match token {
        Token::Number { value, .. } => Some(*value),
        Token::Percentage { unit_value, .. } if *unit_value == 0.0 => Some(0.0),
        Token::Dimension { value, unit, .. } => match_ignore_ascii_case! { unit,
            "px" | "pt" => Some(*value),
            "em" | "rem" => Some(value * EM_PX),
            "vw" => Some(value * WIDTH_PX / 100.0),
            _ => None,
        },
        _ => None,
    }
}
