//! Splits text into the terms that the full-text index matches.

use unicode_segmentation::UnicodeSegmentation;

/// Later terms of a query are ignored.
const MAX_TERMS: usize = 64;
const MAX_LINE_CHARS: usize = 160;
/// In an index of a few pages these would count as rare, and so weigh heavily.
const STOP_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or that the this to was \
    what when where which who why with";

/// Scripts that have no spaces are indexed character by character, and searched in bigrams.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// `text` as SQLite's tokenizer must see it.
pub(crate) fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unspaced(letter) { spaced.extend([' ', letter, ' ']) } else { spaced.push(letter) }
    }
    spaced
}

/// The distinct terms of a query, in lower case.
pub(crate) fn of(query: &str) -> Vec<String> {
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
pub(crate) fn quoted(term: &str) -> String {
    format!("\"{}\"", spaced(term).replace(['"', '\0'], " "))
}

/// The line of `text` that has the most of these weighted terms, or else its first.
pub(crate) fn best_line(text: &str, terms: &[(String, f64)]) -> String {
    // The index matches stems, so a term's ending need not be there.
    let stem = |term: &str| term.chars().take(term.chars().count().saturating_sub(2).max(4)).collect::<String>();
    let stems: Vec<(String, f64)> = terms.iter().map(|(term, weight)| (stem(term), *weight)).collect();
    let score = |line: &str| {
        let line = line.to_lowercase();
        stems.iter().filter(|(stem, _)| line.contains(stem)).map(|(_, weight)| weight).sum::<f64>()
    };
    let lines = text.lines().flat_map(|line| line.split_inclusive(". ")).map(str::trim).filter(|line| !line.is_empty());
    let line = lines.min_by(|a, b| score(b).total_cmp(&score(a))).unwrap_or_default();
    let letters: Vec<char> = line.chars().collect();
    if letters.len() <= MAX_LINE_CHARS {
        return line.to_owned();
    }
    let window = |start: usize| String::from_iter(&letters[start..(start + MAX_LINE_CHARS).min(letters.len())]);
    let starts = (0..letters.len() - MAX_LINE_CHARS / 2).step_by(MAX_LINE_CHARS / 2);
    let start = starts.min_by(|a, b| score(&window(*b)).total_cmp(&score(&window(*a)))).unwrap_or(0);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), window(start), dots(start + MAX_LINE_CHARS < letters.len()))
}
