//! The terms that the full-text index matches, and the line that shows them best.

pub(crate) use webrain_extract::terms::{of, quoted, spaced};

const MAX_LINE_CHARS: usize = 160;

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
