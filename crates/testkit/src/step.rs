//! Turns a step, such as `type e4 rope --submit`, into a tool call.
//!
//! The names of positional arguments come from the program's `--help`, so the harness links none of webrain and can
//! drive any build. Values stay strings, which the server converts.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::{Map, Value};

use crate::Home;

/// Splits at white space outside quotes. Outside single quotes, a backslash escapes a quote.
pub fn split_words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '\'' | '"') => {
                open_quote = Some(c);
                word.get_or_insert_default();
            }
            (None, _) if c.is_ascii_whitespace() => words.extend(word.take()),
            (None | Some('"'), '\\') => word.get_or_insert_default().push(chars.next_if_eq(&'"').unwrap_or(c)),
            _ => word.get_or_insert_default().push(c),
        }
    }
    assert!(open_quote.is_none(), "a quote is left open in: {line}");
    words.extend(word);
    words
}

/// The tool's name and its arguments. A flag takes the next word as its value, so positional arguments go first.
pub(crate) fn parse(home: &Home, step: &str) -> (String, Value) {
    let is_flag = |word: &str| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
    let mut words = split_words(step).into_iter().peekable();
    let tool = words.next().expect("a step names its tool").replace('-', "_");
    let mut arguments = Map::new();
    let mut positional = Vec::new();
    while let Some(word) = words.next() {
        if word == "--" {
            positional.extend(words.by_ref());
        } else if is_flag(&word) {
            let (name, value) = match word[2..].split_once('=') {
                Some((name, value)) => (name, value.to_owned()),
                None => (&word[2..], words.next_if(|next| !is_flag(next)).unwrap_or("true".into())),
            };
            add(&mut arguments, &name.replace('-', "_"), value);
        } else {
            positional.push(word);
        }
    }
    if !positional.is_empty() {
        let mut names = positional_names(home, &tool);
        names.retain(|name| !arguments.contains_key(name));
        for (index, value) in positional.into_iter().enumerate() {
            let name = names.get(index).or(names.last()).unwrap_or_else(|| panic!("too many words in: {step}"));
            add(&mut arguments, name, value);
        }
    }
    (tool, arguments.into())
}

/// An argument that is given again becomes a list.
fn add(arguments: &mut Map<String, Value>, name: &str, value: String) {
    match arguments.get_mut(name) {
        None => drop(arguments.insert(name.into(), value.into())),
        Some(Value::Array(items)) => items.push(value.into()),
        Some(first) => *first = vec![first.take(), value.into()].into(),
    }
}

/// Reads a line such as `Usage: webrain upload [OPTIONS] <TARGET> <PATHS>...`.
fn positional_names(home: &Home, tool: &str) -> Vec<String> {
    static CACHE: Mutex<BTreeMap<String, Vec<String>>> = Mutex::new(BTreeMap::new());
    let read = || {
        let help = home.command(&format!("{} --help", tool.replace('_', "-"))).as_std_mut().output().unwrap().stdout;
        let help = String::from_utf8_lossy(&help);
        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap_or_else(|| panic!("no tool {tool}"));
        let placeholders = usage.split(' ').filter(|word| word.starts_with(['<', '[']) && *word != "[OPTIONS]");
        placeholders.map(|word| word.trim_matches(['<', '>', '[', ']', '.']).to_lowercase()).collect()
    };
    CACHE.lock().unwrap().entry(tool.into()).or_insert_with(read).clone()
}
