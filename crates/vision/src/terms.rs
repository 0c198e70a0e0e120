//! Cuts text into the terms that the full-text index matches.

/// Later terms of a query are ignored.
const MAX_TERMS: usize = 64;
const MAX_LINE: usize = 160;
/// In an index of a few pages these would count as rare, and so as telling.
const FUNCTION_WORDS: &str = "a an and are as at be by can do does for from how i in is it of on or that the this to was \
    what when where which who why with";

/// Scripts that have no spaces are indexed sign by sign, and searched in pairs of signs.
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
    for word in query.to_lowercase().split_whitespace() {
        let letters: Vec<char> = word.chars().collect();
        for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            let width = if is_unspaced(run[0]) { run.len().min(2) } else { run.len() };
            for term in run.windows(width).map(String::from_iter) {
                let term = term.trim_matches(|letter: char| !letter.is_alphanumeric());
                if !term.is_empty() && terms.len() < MAX_TERMS && !terms.iter().any(|known| known == term) {
                    terms.push(term.to_owned());
                }
            }
        }
    }
    let is_telling = |term: &String| !FUNCTION_WORDS.split(' ').any(|word| word == term);
    if terms.iter().any(is_telling) {
        terms.retain(is_telling);
    }
    terms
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
    let worth = |line: &str| {
        let line = line.to_lowercase();
        stems.iter().filter(|(stem, _)| line.contains(stem)).map(|(_, weight)| weight).sum::<f64>()
    };
    let lines = text.lines().flat_map(|line| line.split_inclusive(". ")).map(str::trim).filter(|line| !line.is_empty());
    let line = lines.min_by(|a, b| worth(b).total_cmp(&worth(a))).unwrap_or_default();
    let letters: Vec<char> = line.chars().collect();
    if letters.len() <= MAX_LINE {
        return line.to_owned();
    }
    let window = |start: usize| String::from_iter(&letters[start..(start + MAX_LINE).min(letters.len())]);
    let starts = (0..letters.len() - MAX_LINE / 2).step_by(MAX_LINE / 2);
    let start = starts.min_by(|a, b| worth(&window(*b)).total_cmp(&worth(&window(*a)))).unwrap_or(0);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), window(start), dots(start + MAX_LINE < letters.len()))
}
