//! Ranked search of a view's words and names.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use super::write::write_parts;
use super::{ElementSummary, Kind, Line, PageText, Part, View, escape_fence, normalise, quote};
use crate::script::Role;
use crate::util::HashSet;

/// A search is for one fact or one control: further hits cost more than they tell.
const DEFAULT_MAX_HITS: usize = 8;
/// The same where no line has the words themselves.
const DEFAULT_MAX_NEAR_HITS: usize = 4;
const DEFAULT_BUDGET: usize = 1600;
/// The part of a caller's budget that is kept for the fence and the notes.
const NOTES_BUDGET: usize = 150;
/// A line up to this long is shown whole, and a longer one as the sentence that matched.
const MAX_WHOLE_LINE: usize = 280;
/// In a reference page, a hit this many lines below a term is shown with it.
const MAX_TERM_DISTANCE: usize = 12;
/// A line shorter than this may be a term, a heading or a label, which the next line explains.
const MAX_LABEL_LENGTH: usize = 80;
/// How many hits may be shown with their next line.
const MAX_EXPLAINED_HITS: usize = 3;
const MAX_TERMS: usize = 32;
/// Words may be forms of one another if they share this many first letters.
const STEM_LETTERS: usize = 4;

/// The score of a text that has the phrase as whole words.
const WHOLE_PHRASE: f64 = 3.0;
/// The score of a text that has the phrase within longer words. One that only shares words with it scores up to 1.
const EMBEDDED_PHRASE: f64 = 2.0;
/// Between those two and any score for shared words.
const ANY_PHRASE: f64 = 1.5;
const MIN_SCORE: f64 = 0.4;

/// Unicode's words, split further at the punctuation in them, so that `join` is a word of `os.path.join`.
/// A date, time or amount is one word, so that `12` is none of `2027-12-01`.
fn words(text: &str) -> Vec<&str> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u:\b)[0-9]+([-/.:,][0-9]+)+").expect("the pattern is valid"));
    let mut words = Vec::new();
    let mut start = 0;
    for number in NUMBER.find_iter(text).map(|found| found.range()).chain(std::iter::once(text.len()..text.len())) {
        words.extend(text[start..number.start].unicode_words().flat_map(|it| it.split(|c: char| !c.is_alphanumeric())));
        start = number.end;
        words.push(&text[number]);
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The words alone, each between spaces.
fn spaced_words(text: &str) -> String {
    words(text).into_iter().fold(" ".to_owned(), |joined, word| joined + word + " ")
}

/// Whether two words are the same but for an ending.
fn have_same_stem(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b && a.is_alphabetic()).count();
    a == b
        || (shared >= STEM_LETTERS
            && a.chars().count().min(b.chars().count()) <= shared + 1
            && a.len().abs_diff(b.len()) <= 4)
}

fn stem(word: &str) -> &str {
    match word.char_indices().nth(STEM_LETTERS) {
        Some((end, _)) if word.starts_with(char::is_alphabetic) => &word[..end],
        _ => word,
    }
}

struct Query {
    phrase: String,
    spaced_words: String,
    /// Each word, and its weight: how rare it is on the page.
    terms: Vec<(String, f64)>,
    /// For each word, the lines that may have it.
    lines_by_term: Vec<Vec<usize>>,
}

impl Query {
    fn new(query: &str, view: &View) -> Self {
        let phrase = normalise(&escape_fence(query.trim().trim_matches('"')));
        let mut terms = Vec::new();
        let mut lines_by_term = Vec::new();
        for term in words(&phrase).into_iter().take(MAX_TERMS) {
            let lines = view.lines_with(stem(term));
            // A word that is nowhere on the page, such as the "what" of a question, does not help to rank the lines.
            let weight = if lines.is_empty() { 0.5 } else { (1.0 + view.lines.len() as f64 / lines.len() as f64).ln() };
            terms.push((term.to_owned(), weight));
            lines_by_term.push(lines);
        }
        Self { spaced_words: spaced_words(&phrase), phrase, terms, lines_by_term }
    }

    fn score(&self, text: &str) -> f64 {
        let words = words(text);
        let mut found = 0.0;
        let mut total = 0.0;
        for (term, weight) in &self.terms {
            total += weight;
            if words.iter().any(|word| have_same_stem(word, term)) {
                found += weight;
            }
        }
        let share = found / f64::max(total, 1e-9);
        if share > 0.999 && spaced_words(text).contains(&self.spaced_words) {
            WHOLE_PHRASE
        } else if text.contains(&self.phrase) {
            EMBEDDED_PHRASE
        } else {
            share
        }
    }
}

struct Hit {
    line: usize,
    score: f64,
}

impl View {
    /// The best lines for `text`, each under its heading. Empty if none matches.
    pub(crate) fn find(&self, text: &str, role: Option<&str>, budget: Option<usize>) -> PageText {
        let query = Query::new(text, self);
        // A line with the whole phrase has its rarest word. The others are scored only if no line has the phrase.
        let rarest = query.lines_by_term.iter().min_by_key(|lines| lines.len());
        let mut hits = self.hits_among(rarest.cloned().unwrap_or_else(|| self.lines_with(&query.phrase)), role, &query);
        if hits.first().is_none_or(|best| best.score < ANY_PHRASE) {
            let mut lines = query.lines_by_term.concat();
            lines.sort_unstable();
            lines.dedup();
            hits = self.hits_among(lines, role, &query);
        }
        let best = hits.first().map_or(0.0, |hit| hit.score);
        // Once the phrase itself is found, lines that merely share words with it are noise.
        let threshold = if best >= WHOLE_PHRASE {
            EMBEDDED_PHRASE
        } else if best > ANY_PHRASE {
            ANY_PHRASE
        } else {
            best * 0.7
        };
        let mut records = HashSet::default();
        hits.retain(|hit| hit.score > threshold && self.record_around(hit.line).is_none_or(|it| records.insert(it)));

        let mut written = self.write_hits(&hits, &query, budget);
        if !hits.is_empty() && best < ANY_PHRASE {
            written.notes.insert(0, format!("no exact match for {}; these share its words", quote(text)));
        }
        written
    }

    /// The best first.
    fn hits_among(&self, lines: Vec<usize>, role: Option<&str>, query: &Query) -> Vec<Hit> {
        let lines = lines.into_iter().filter(|&at| role.is_none_or(|role| has_role(&self.lines[at], role)));
        let mut hits: Vec<_> = lines.map(|line| Hit { line, score: self.score_line(line, query) }).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    fn score_line(&self, at: usize, query: &Query) -> f64 {
        let text = self.normalised_line(at);
        let score = query.score(text);
        if score < MIN_SCORE {
            return 0.0;
        }
        if score < WHOLE_PHRASE {
            // The shorter line wins a tie.
            return score - text.len().min(2000) as f64 / 1e5;
        }
        let is_exact = self.lines[at].segments().any(|segment| spaced_words(&normalise(segment)) == query.spaced_words);
        if !is_exact {
            return score;
        }
        let is_boilerplate = self.groups_around(at).any(|group| group.is_boilerplate());
        if is_boilerplate { score + 0.5 } else { score + 1.0 }
    }

    fn write_hits(&self, hits: &[Hit], query: &Query, budget: Option<usize>) -> PageText {
        let (max_hits, budget) = match budget {
            Some(budget) => (usize::MAX, budget.saturating_sub(NOTES_BUDGET)),
            None if hits.first().is_some_and(|best| best.score < WHOLE_PHRASE) => {
                (DEFAULT_MAX_NEAR_HITS, DEFAULT_BUDGET)
            }
            None => (DEFAULT_MAX_HITS, DEFAULT_BUDGET),
        };
        let mut out = PageText::default();
        let mut shown = 0;
        let mut used = 0;
        let mut last_section = None;
        for &Hit { line: at, .. } in hits.iter().take(max_hits) {
            let mut entry = String::new();
            let section =
                self.groups_around(at).find(|group| group.is_section() || group.is_boilerplate() || group.is_dialog());
            if let Some(section) = section
                && last_section != Some(section.reference)
            {
                let _ = writeln!(entry, "in {}:", ElementSummary::from(section));
            }
            last_section = section.map(|section| section.reference);
            if let Some(term) = self.term_above(at) {
                let _ = writeln!(entry, "{}", slice(term, 0, 120));
            }
            let record = self.record_around(at).map(|record| self.write_record(record));
            let is_record = record.is_some();
            let _ = writeln!(entry, "{}", record.unwrap_or_else(|| excerpt(&self.lines[at], query)));
            if shown < MAX_EXPLAINED_HITS
                && !is_record
                && !hits.iter().any(|hit| hit.line == at + 1)
                && let Some(explanation) = self.explanation_below(at)
            {
                let _ = writeln!(entry, "{}", slice(explanation, 0, 200));
            }
            used += entry.chars().count();
            if used > budget && shown > 0 {
                break;
            }
            out.body += &entry;
            shown += 1;
        }
        if shown < hits.len() {
            out.notes.push(format!("{} more matches left out: add words, or raise max_chars", hits.len() - shown));
        }
        out
    }

    /// The term whose definition a line is part of.
    fn term_above(&self, at: usize) -> Option<&Line> {
        if self.lines[at].kind == Kind::Term {
            return None;
        }
        let above = self.lines[at.saturating_sub(MAX_TERM_DISTANCE)..=at].iter().rev();
        above.take_while(|line| !line.is_heading()).find(|line| line.kind == Kind::Term)
    }

    /// The next line, if this one is only a term, a heading or a label.
    fn explanation_below(&self, at: usize) -> Option<&Line> {
        let line = &self.lines[at];
        let is_label = line.kind != Kind::Row
            && line.plain().len() < MAX_LABEL_LENGTH
            && line.controls().all(|control| control.role == Role::Link);
        self.lines.get(at + 1).filter(|next| is_label && !next.is_heading())
    }
}

fn has_role(line: &Line, role: &str) -> bool {
    (role == Role::Heading.as_str() && line.is_heading()) || line.controls().any(|it| it.role.as_str() == role)
}

/// A short line whole; of a long one, the sentence that matches best.
fn excerpt(line: &Line, query: &Query) -> String {
    let plain: String = line.parts.iter().map(Part::plain).collect();
    if plain.len() <= MAX_WHOLE_LINE || line.kind == Kind::Row {
        return line.to_string();
    }
    let separators = if line.kind == Kind::Code { &["\n"][..] } else { &[". ", "? ", "! ", "。"] };
    let mut borders = vec![0, plain.len()];
    for separator in separators {
        borders.extend(plain.match_indices(separator).map(|(at, _)| at + separator.len()));
    }
    borders.sort_unstable();
    let mut best = 0..0;
    let mut best_score = f64::NEG_INFINITY;
    // Pairs of sentences too, since the phrase may hold a full stop.
    for window in borders.windows(2).chain(borders.windows(3)) {
        let span = window[0]..window[window.len() - 1];
        let score = query.score(&normalise(&plain[span.clone()]));
        if score > best_score {
            best = span;
            best_score = score;
        }
    }
    slice(line, best.start, best.end)
}

/// The part of a line between two offsets in its plain text, with the controls that it touches.
fn slice(line: &Line, from: usize, to: usize) -> String {
    let mut parts = Vec::new();
    let mut end = 0;
    for part in line.parts.iter() {
        let start = end;
        end += part.plain().len();
        let is_before = end < from || (end == from && start < end);
        if is_before || start >= to {
            continue;
        }
        parts.push(match part {
            Part::Text(text) => {
                let offset = |at: usize| text.floor_char_boundary(at.saturating_sub(start));
                Part::Text(text[offset(from)..offset(to)].into())
            }
            other => other.clone(),
        });
    }
    let before = if from > 0 { "… " } else { "" };
    let after = if to < end { " …" } else { "" };
    format!("{before}{}{after}", write_parts(&parts).trim_end())
}
