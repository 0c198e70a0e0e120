//! Whether a page of results answers the query.
//!
//! To a client that it doubts, Bing gives well-formed results for the query's first word alone, or for something else.

use crate::SearchResult;

/// At least one result in so many must mention the query.
const RESULTS_PER_MENTION: usize = 4;
/// Fewer results than this may rightly all be about one word of the query.
const FULL_PAGE: usize = 5;
/// How alike two words must be to count as one, misspelt or inflected.
const MIN_SIMILARITY: f64 = 0.7;
const MIN_WORD_CHARS: usize = 3;
const STOP_WORDS: [&str; 20] = [
    "the", "and", "for", "with", "from", "how", "what", "who", "why", "when", "where", "which", "are", "was", "does",
    "can", "you", "not", "that", "this",
];

pub(crate) fn answers(query: &str, results: &[SearchResult]) -> bool {
    let terms = terms(query);
    let wanted = match terms.as_slice() {
        [] => return true,
        [_, rest @ ..] if !rest.is_empty() && results.len() >= FULL_PAGE => rest,
        all => all,
    };
    let is_relevant = |result: &&SearchResult| {
        let text = format!("{} {} {}", result.title, result.snippet, result.url).to_lowercase();
        wanted.iter().any(|term| mentions(&text, term))
    };
    results.iter().filter(is_relevant).count() * RESULTS_PER_MENTION >= results.len()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words that a result can be expected to have: no operators such as `site:`, and none that are excluded.
fn terms(query: &str) -> Vec<String> {
    let query = query.to_lowercase();
    let plain = query.split_whitespace().filter(|part| !part.starts_with('-') && !is_operator(part));
    let is_telling = |word: &&str| is_unspaced(word) || word.chars().count() >= MIN_WORD_CHARS;
    plain.flat_map(words).filter(is_telling).filter(|word| !STOP_WORDS.contains(word)).map(String::from).collect()
}

fn is_operator(part: &str) -> bool {
    matches!(part.split_once(':'), Some(("site" | "filetype" | "ext" | "language" | "loc", _)))
}

/// Whether it is in a script that puts no spaces between words: Thai and its neighbours, Japanese or Chinese.
fn is_unspaced(word: &str) -> bool {
    word.chars().any(|c| matches!(c, '\u{e00}'..='\u{109f}' | '\u{3040}'..='\u{9fff}'))
}

fn mentions(text: &str, term: &str) -> bool {
    if text.contains(term) {
        return true;
    }
    if is_unspaced(term) {
        let characters: Vec<_> = term.chars().collect();
        return characters.windows(2).any(|pair| text.contains(&String::from_iter(pair)));
    }
    let starts_alike = |word: &&str| word.chars().next() == term.chars().next();
    words(text).filter(starts_alike).any(|word| strsim::normalized_damerau_levenshtein(word, term) >= MIN_SIMILARITY)
}

#[test]
fn results_for_something_else_or_for_the_first_word_are_no_answer() {
    for (query, title, is_answer) in [
        ("saffron cake", "Cornish saffron cakes", true),
        ("saffron cake", "Saffron: the spice and its price", false),
        ("gezond eten", "Cloud ERP for small firms", false),
        ("how to install docker", "How to tie a tie", false),
        ("recieve pakage", "Receive a package", true),
        ("site:docs.test -rope", "Anything", true),
        ("東京の天気予報", "今日の天気", true),
        ("東京の天気予報", "無料ゲーム", false),
    ] {
        let result =
            SearchResult { position: 0, title: title.into(), url: "https://a.test/".into(), snippet: "".into() };
        assert_eq!(answers(query, &vec![result; 10]), is_answer, "{query}: {title}");
    }
}
