//! Splits text into the terms that a full-text index in SQLite matches.

use unicode_segmentation::UnicodeSegmentation;

/// Later terms of a query are ignored.
const MAX_TERMS: usize = 64;
/// In an index of a few pages these would count as rare, and so weigh heavily.
const STOP_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or that the this to was \
    what when where which who why with";

/// Scripts that have no spaces are indexed character by character, and searched in bigrams.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// `text` as SQLite's tokenizer must see it.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unspaced(letter) { spaced.extend([' ', letter, ' ']) } else { spaced.push(letter) }
    }
    spaced
}

/// The distinct terms of a query, in lower case.
pub fn of(query: &str) -> Vec<String> {
    let mut terms: Vec<String> = Vec::new();
    for word in words(&query.to_lowercase()) {
        if terms.len() < MAX_TERMS && !terms.contains(&word) {
            terms.push(word);
        }
    }
    let is_stop_word = |term: &String| STOP_WORDS.split(' ').any(|word| word == term);
    if !terms.iter().all(is_stop_word) {
        terms.retain(|term| !is_stop_word(term));
    }
    terms
}

/// Words by Unicode's rules, or bigrams where the script has no spaces.
fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let mut words = Vec::new();
    for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
        if is_unspaced(run[0]) {
            words.extend(run.windows(run.len().min(2)).map(String::from_iter));
        } else {
            words.extend(String::from_iter(run).unicode_words().map(str::to_owned));
        }
    }
    words
}

/// A term as an FTS5 string, in which no character is an operator.
pub fn quoted(term: &str) -> String {
    format!("\"{}\"", spaced(term).replace(['"', '\0'], " "))
}
