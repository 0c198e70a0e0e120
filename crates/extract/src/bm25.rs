//! Ranking texts against a query with BM25, and keeping the passages of a page that answer one.

use std::collections::HashMap;

use unicode_segmentation::UnicodeSegmentation;

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// A passage ends at the first blank line after this many bytes, or at any line after three times as many.
const PASSAGE_BYTES: usize = 500;
const MAX_PASSAGES: usize = 8;
/// A passage is kept if it scores at least this share of the best one's score.
const MIN_SHARE: f64 = 0.4;
/// Unicode's word rules join across these. We split there, so that `retries` finds `max_retries` and `join` finds
/// `path.join`.
const WORD_JOINERS: [char; 7] = ['_', '.', ':', ',', ';', '\'', '’'];

/// How often each of the query's terms occurs in a text.
type Counts = Vec<(usize, f64)>;

/// A text that matched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its place among the texts given.
    pub index: usize,
    /// Higher is better.
    pub score: f64,
}

/// Scripts that are written without spaces: Thai, Lao, Khmer, kana, Han, and Hangul, whose endings attach to words.
fn is_unspaced(c: char) -> bool {
    matches!(u32::from(c), 0xE01..=0xEFF | 0x1780..=0x17FF | 0x3041..=0x30FA | 0x30FC | 0x3400..=0x9FFF | 0xAC00..=0xD7AF | 0xF900..=0xFAFF | 0x20000..=0x3134F)
}

/// Calls `each` with every term: a word, or in unspaced scripts each character and each pair.
fn terms(text: &str, mut each: impl FnMut(&str)) {
    let lower = text.to_lowercase();
    let spaced = lower.replace(|c| is_unspaced(c) || WORD_JOINERS.contains(&c), " ");
    for word in spaced.unicode_words() {
        each(singular(word));
    }
    for run in lower.split(|c| !is_unspaced(c)) {
        let mut previous = None;
        for (start, c) in run.char_indices() {
            let end = start + c.len_utf8();
            if let Some(previous) = previous {
                each(&run[previous..end]);
            }
            each(&run[start..end]);
            previous = Some(start);
        }
    }
}

fn singular(word: &str) -> &str {
    word.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u', 'i'])).unwrap_or(word)
}

/// The texts that share a term with `query`, best first.
pub fn rank(query: &str, texts: &[impl AsRef<str>]) -> Vec<Hit> {
    let mut wanted: HashMap<String, usize> = HashMap::new();
    terms(query, |term| {
        let next = wanted.len();
        wanted.entry(term.to_owned()).or_insert(next);
    });
    let mut texts_with = vec![0_usize; wanted.len()];
    let count = |text: &str| {
        let (mut length, mut found) = (0.0, Vec::new());
        terms(text, |term| {
            length += 1.0;
            found.extend(wanted.get(term));
        });
        found.sort_unstable();
        let counts: Counts = found.chunk_by(|a: &usize, b| a == b).map(|run| (run[0], run.len() as f64)).collect();
        counts.iter().for_each(|&(term, _)| texts_with[term] += 1);
        (length, counts)
    };
    let counted: Vec<(f64, Counts)> = texts.iter().map(AsRef::as_ref).map(count).collect();
    let total = counted.len() as f64;
    let mean_length = counted.iter().map(|(length, _)| length).sum::<f64>() / total;
    let rarity = |term: usize| (1.0 + (total - texts_with[term] as f64 + 0.5) / (texts_with[term] as f64 + 0.5)).ln();
    let score = |(index, (length, counts)): (usize, &(f64, Counts))| {
        let damping = K1 * (1.0 - B + B * length / mean_length);
        Hit { index, score: counts.iter().map(|&(term, n)| rarity(term) * n * (K1 + 1.0) / (n + damping)).sum() }
    };
    let mut hits: Vec<Hit> = counted.iter().enumerate().map(score).filter(|hit| hit.score > 0.0).collect();
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits
}

/// What a query keeps of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passages {
    /// The best passages in their own order, each under its heading.
    pub text: String,
    /// How many were kept.
    pub kept: usize,
    /// How many the text has.
    pub total: usize,
}

#[derive(Clone, Default)]
struct Passage<'t> {
    heading: &'t str,
    /// The first two lines of the table that this passage continues.
    table_head: String,
    body: String,
}

/// Cuts Markdown or plain text between paragraphs and rows, but never within a code block.
fn split(text: &str) -> Vec<Passage<'_>> {
    let mut passages = vec![Passage::default()];
    let (mut heading, mut table_head, mut previous) = ("", String::new(), "");
    let mut fence: Option<usize> = None;
    for line in text.lines() {
        let length = passages.last().map_or(0, |passage| passage.body.len());
        let is_heading = fence.is_none() && line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        let is_full = length > PASSAGE_BYTES * if previous.is_empty() { 1 } else { 3 };
        heading = if is_heading { line } else { heading };
        if !line.starts_with('|') {
            table_head.clear();
        }
        if is_heading || (is_full && fence.is_none()) {
            passages.push(Passage { heading, table_head: table_head.clone(), body: String::new() });
        }
        if line.starts_with("| --- |") && previous.len() < PASSAGE_BYTES {
            table_head = format!("{previous}\n{line}\n");
        }
        let ticks = line.trim_start().bytes().take_while(|&byte| byte == b'`').count();
        if ticks >= fence.unwrap_or(3) {
            fence = fence.xor(Some(ticks));
        }
        if let Some(passage) = passages.last_mut().filter(|_| !is_heading) {
            passage.body.extend([line, "\n"]);
        }
        previous = line;
    }
    passages.retain(|passage| !passage.body.trim().is_empty());
    passages
}

/// The passages of `text` that best match `query`.
pub fn best_passages(text: &str, query: &str) -> Passages {
    let passages = split(text);
    let searched = |passage: &Passage| {
        // Every link repeats the site's name and the page's path, which would match anywhere.
        let mut parts = passage.body.split("](");
        let mut words =
            format!("{0} {0} {1}", crate::text::clip(passage.heading, 200), parts.next().unwrap_or_default());
        words.extend(parts.map(|part| part.find(')').map_or(part, |end| &part[end..])));
        words
    };
    let mut hits = rank(query, &passages.iter().map(searched).collect::<Vec<_>>());
    let min_score = hits.first().map_or(0.0, |best| best.score * MIN_SHARE);
    hits.retain(|hit| hit.score >= min_score);
    hits.truncate(MAX_PASSAGES);
    hits.sort_by_key(|hit| hit.index);
    let mut parts: Vec<String> = Vec::new();
    let mut last: Option<usize> = None;
    for &Hit { index, .. } in &hits {
        let Passage { heading, table_head, body } = &passages[index];
        if last.is_some_and(|last| last + 1 < index) {
            parts.push("[…]".to_owned());
        }
        if !heading.is_empty() && last.is_none_or(|last| passages[last].heading != *heading) {
            parts.push((*heading).to_owned());
        }
        parts.push(format!("{table_head}{}", body.trim_matches('\n')));
        last = Some(index);
    }
    Passages { text: parts.join("\n\n"), kept: hits.len(), total: passages.len() }
}
