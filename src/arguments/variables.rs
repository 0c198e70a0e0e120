//! `${name}` in the arguments of a step. It is filled in after the step is split, so a value never becomes syntax.

use crate::{Error, Result};

const OPEN: &str = "${";
const LITERAL_OPEN: &str = "$${";

/// The arguments that hold a target, which has quotes of its own.
pub const TARGET_ARGUMENTS: [&str; 5] = ["target", "from", "to", "gone", "wait_selector"];

enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

fn pieces(text: &str) -> Result<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(OPEN) {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text(OPEN)]);
            rest = after;
            continue;
        }
        let is_name =
            |name: &str| !name.trim().is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c));
        let Some((name, after)) = after.split_once('}').filter(|(name, _)| is_name(name)) else {
            let error = Error::usage(format!("\"{OPEN}{after:.30}\" does not start a variable"));
            return Err(
                error.next(format!("write {OPEN}name}}, or {LITERAL_OPEN} for the characters {OPEN} themselves"))
            );
        };
        pieces.extend([Piece::Text(before), Piece::Variable(name.trim())]);
        rest = after;
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}

/// Writes a text so that none of it is read as a variable.
pub fn escape(text: &str) -> String {
    text.replace(OPEN, LITERAL_OPEN)
}

/// The reverse of [`fill`], for pairs of a name and a value. `write` is given the text between the values.
pub fn put_in(text: &str, variables: &[(String, String)], write: fn(&str) -> String) -> String {
    let Some(((name, value), rest)) = variables.split_first() else { return write(text) };
    let between: Vec<_> = text.split(value.as_str()).map(|piece| put_in(piece, rest, write)).collect();
    between.join(&format!("{OPEN}{name}}}"))
}

/// Whether a text has a variable, or an escape that stands for the start of one.
pub fn needs_filling(text: &str) -> bool {
    text.contains(OPEN)
}

/// Whether a word starts with a variable.
pub fn is_variable(word: &str) -> bool {
    word.starts_with(OPEN)
}

/// The variables in a text.
pub fn names(text: &str) -> Result<Vec<&str>> {
    let names = pieces(text)?.into_iter().filter_map(|piece| match piece {
        Piece::Variable(name) => Some(name),
        Piece::Text(_) => None,
    });
    Ok(names.collect())
}

/// The text with each variable's value in its place.
pub fn fill<'v>(text: &str, value_of: &impl Fn(&str) -> &'v str) -> Result<String> {
    let filled = pieces(text)?.into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Variable(name) => value_of(name),
    });
    Ok(filled.collect())
}

/// As [`fill`], for a target: a value within its quotes, as in `button "${name}"`, cannot end them.
pub fn fill_target<'v>(target: &str, value_of: &impl Fn(&str) -> &'v str) -> Result<String> {
    let mut filled = String::new();
    let mut rest = target;
    while let Some((before, name, after)) = first_quoted(rest) {
        filled += &fill(before, value_of)?;
        if needs_filling(&name) {
            filled += &serde_json::Value::from(fill(&name, value_of)?).to_string();
        } else {
            filled += &rest[before.len()..rest.len() - after.len()];
        }
        rest = after;
    }
    Ok(filled + &fill(rest, value_of)?)
}

/// The text before the first quoted name, that name, and the text after it.
fn first_quoted(target: &str) -> Option<(&str, String, &str)> {
    let opens = |&(at, _): &(usize, &str)| at == 0 || target[..at].ends_with([' ', '=']);
    let (at, quote) = target.match_indices(['"', '\'', '“']).find(opens)?;
    let (before, quoted) = target.split_at(at);
    if quote == "\"" {
        let mut strings = serde_json::Deserializer::from_str(quoted).into_iter::<String>();
        let name = strings.next()?.ok()?;
        return Some((before, name, &quoted[strings.byte_offset()..]));
    }
    let (name, after) = quoted[quote.len()..].split_once(if quote == "“" { "”" } else { quote })?;
    Some((before, name.into(), after))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_value_is_never_read_as_syntax() {
        let value_of = |_: &str| r#"O'N "x" \ ${y}"#;
        assert_eq!(fill("a${x} $${x} $x", &value_of).unwrap(), r#"aO'N "x" \ ${y} ${x} $x"#);
        for target in [r#"button "Edit" in "${x}""#, r#"button "Edit" in '${x}'"#, r#"button "Edit" in “${x}”"#] {
            assert_eq!(fill_target(target, &value_of).unwrap(), r#"button "Edit" in "O'N \"x\" \\ ${y}""#);
        }
        assert!(["${", "${}", "${a+b}"].iter().all(|text| names(text).is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn escaped_text_is_read_back(text in "[${}a]{0,8}") {
            prop_assert_eq!(fill(&escape(&text), &|_| "value").unwrap(), text);
        }
    }
}
