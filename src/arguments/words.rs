//! The syntax that commands and steps share: words, quotes, positional arguments and flags.

use serde_json::Value;

use super::param::{Param, boolean};
use super::{Arguments, variables};
use crate::{Error, Result};

/// Which characters are syntax.
#[derive(Clone, Copy, PartialEq)]
pub enum Punctuation {
    /// Only those of a shell.
    Plain,
    /// Also the quotes, dashes and spaces that word processors and chats put in their place.
    Typographic,
}

/// Splits a step as a POSIX shell would, with nothing expanded. `None` if a quote is left open.
///
/// Unlike in a shell, `#buy` is a word, because it is a selector: a comment starts at a `#` that stands alone.
pub fn split(mut step: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    while !step.is_empty() {
        let (more, rest) = split_line(step, Punctuation::Plain)?;
        words.extend(more);
        step = rest;
    }
    Some(words)
}

/// The words up to the first line break outside quotes, and the text after it.
pub fn split_line(text: &str, punctuation: Punctuation) -> Option<(Vec<String>, &str)> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if quote.is_none() && punctuation == Punctuation::Typographic {
            let starts_value = word.as_ref().is_none_or(|word| word.starts_with("--") && word.ends_with('='));
            if starts_value && let Some((inner, rest)) = typographic_quotation(c, chars.as_str()) {
                word.get_or_insert_default().push_str(inner);
                chars = rest.chars();
                continue;
            } else if word.is_none() && "–—".contains(c) && chars.as_str().starts_with(|c: char| c.is_ascii_lowercase())
            {
                word = Some("--".into());
                continue;
            } else if c.is_whitespace() && !c.is_ascii() {
                words.extend(word.take());
                continue;
            }
        }
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            (None, '\n') => break,
            (None, _) if c.is_ascii_whitespace() => words.extend(word.take()),
            (None, '#') if word.is_none() && chars.clone().next().is_none_or(|c| c.is_ascii_whitespace()) => {
                chars.find(|&c| c == '\n');
                break;
            }
            // A backslash before anything else is kept, for the sake of patterns and Windows paths.
            (None, '\\') => word.get_or_insert_default().push(escaped(&mut chars, "\"'\\ ")),
            (Some('"'), '\\') => word.get_or_insert_default().push(escaped(&mut chars, "\"\\")),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some((words, chars.as_str()))
}

/// If `opening` starts a quotation that ends with a word of this line: what it holds, and the text after it.
fn typographic_quotation(opening: char, text: &str) -> Option<(&str, &str)> {
    let closing: &[char] = match opening {
        '“' | '„' => &['”', '“'],
        '‘' | '‚' => &['’', '‘'],
        _ => return None,
    };
    // Within a word, the same mark is an apostrophe.
    let ends_word = |(at, mark): &(usize, &str)| text[at + mark.len()..].chars().next().is_none_or(char::is_whitespace);
    let (at, mark) = text.lines().next()?.match_indices(closing).find(ends_word)?;
    Some((&text[..at], &text[at + mark.len()..]))
}

/// What a backslash stands for: the next character if that is `special`, or else itself.
fn escaped(chars: &mut std::str::Chars, special: &str) -> char {
    if chars.as_str().starts_with(|c| special.contains(c)) { chars.next().unwrap_or_default() } else { '\\' }
}

/// Writes `word` so that [`split`] and a shell both read it back.
pub fn quote(word: &str) -> String {
    let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:=@%+,".contains(c));
    if plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Writes a step that [`split`] and [`parse`] read back. Each flag is a name without its dashes, and a value.
pub fn write(command: &str, positional: &[Value], flags: &[(String, Value)]) -> String {
    let word = |value: &Value| value.as_str().map_or_else(|| quote(&value.to_string()), quote);
    let flags = flags.iter().map(|(name, value)| match value {
        Value::Bool(true) => format!("--{name}"),
        Value::Bool(false) => format!("--{name}=false"),
        _ => format!("--{name} {}", word(value)),
    });
    let mut words = vec![command.to_owned()];
    if positional.iter().filter_map(Value::as_str).any(|text| text.starts_with("--")) {
        words.extend(flags.chain(["--".to_owned()]).chain(positional.iter().map(word)));
    } else {
        words.extend(positional.iter().map(word).chain(flags));
    }
    words.join(" ")
}

/// Names the words after a command. Values stay strings: they are converted like those of any other frontend.
pub fn parse(params: &[Param], words: Vec<String>) -> Result<Arguments> {
    let mut arguments = Arguments::new();
    let mut loose = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(word) = words.next() {
        if word == "--" {
            loose.extend(words.by_ref());
        } else if let Some(flag) = word.strip_prefix("--").filter(|flag| flag.starts_with(char::is_alphabetic)) {
            let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let negated = || Param::find(params, name.strip_prefix("no-")?).filter(|param| param.kind() == "boolean");
            let (param, value) = match (Param::find(params, name), attached) {
                (Some(param), Some(value)) => (param, value.to_owned()),
                (Some(param), None) if param.kind() == "boolean" => {
                    // In `type e4 --submit yes`, the last word is the text.
                    let filled = loose.len() >= params.iter().filter(|param| param.required).count();
                    let is_full = loose.len() >= params.iter().filter(|param| param.positional).count();
                    let is_value = |next: &String| {
                        (filled && boolean(next).is_some()) || (is_full && variables::is_variable(next))
                    };
                    (param, words.next_if(is_value).unwrap_or_else(|| "true".into()))
                }
                (Some(param), None) => {
                    (param, words.next().ok_or_else(|| Error::usage(format!("--{name} needs a value")))?)
                }
                (None, _) => (negated().ok_or_else(|| Error::usage(format!("there is no --{name}")))?, "false".into()),
            };
            add(&mut arguments, param, value)?;
        } else {
            loose.push(word);
        }
    }

    let mut open: Vec<_> = params.iter().filter(|p| p.positional && !arguments.contains_key(&p.name)).collect();
    open.sort_by_key(|param| !param.required);
    let rest = open.last().copied().filter(|param| param.kind() == "array");
    for (index, word) in loose.into_iter().enumerate() {
        let param = open.get(index).copied().or(rest).ok_or_else(|| {
            Error::usage(format!(
                "\"{word:.60}\" is one word too many; quote what belongs together, as in 'link \"Home\"'"
            ))
        })?;
        add(&mut arguments, param, word)?;
    }
    Ok(arguments)
}

fn add(arguments: &mut Arguments, param: &Param, word: String) -> Result<()> {
    match arguments.get_mut(&param.name) {
        None => drop(arguments.insert(param.name.clone(), word.into())),
        Some(_) if param.kind() != "array" => return Err(Error::usage(format!("--{} is given twice", param.flag()))),
        Some(Value::Array(items)) => items.push(word.into()),
        Some(first) => *first = vec![first.take(), word.into()].into(),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn parsed(step: &str) -> Value {
        let required = |name, kind| Param { required: true, positional: true, ..Param::plain(name, kind, "") };
        let params = [
            required("target", "string"),
            required("paths", "array"),
            Param::plain("submit", "boolean", ""),
            Param::plain("timeout_ms", "integer", ""),
        ];
        parse(&params, split(step).unwrap()).map_or_else(|error| error.to_string().into(), Value::from)
    }

    #[test]
    fn words_become_positional_arguments_and_flags() {
        assert_eq!(
            parsed(r#"'button "Go"' a --timeout-ms=5 C:\b --submit # why"#),
            json!({"target": "button \"Go\"", "paths": ["a", r"C:\b"], "timeout_ms": "5", "submit": "true"})
        );
        assert_eq!(parsed("#buy -5 --submit false"), json!({"target": "#buy", "paths": "-5", "submit": "false"}));
        assert_eq!(parsed("e4 --submit no"), json!({"target": "e4", "paths": "no", "submit": "true"}));
        assert_eq!(parsed("--no-submit '' -- --x"), json!({"target": "", "paths": "--x", "submit": "false"}));
        assert_eq!(parsed("e4 --sumbit"), "there is no --sumbit");
        assert_eq!(split("it's"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn quoted_words_are_read_back(words in prop::collection::vec("[a'\"\\\\ #\né-]{0,6}", 0..4)) {
            let step = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
            prop_assert_eq!(split(&step), Some(words));
        }
    }
}
