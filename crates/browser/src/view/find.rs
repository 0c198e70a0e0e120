//! Ranked search of a view's words and names.

use std::fmt::Write;

use super::write::write_parts;
use super::{Kind, Line, Part, View, Written, defuse, normalise, quote};

/// A search is for one fact or one control: further hits cost more than they tell.
const MOST_HITS: usize = 8;
const USUAL_BUDGET: usize = 1600;
/// A line up to this long is shown whole, and a longer one as the sentence that matched.
const WHOLE_LINE: usize = 280;
/// In a reference page, a hit this close below a term is shown with it.
const FARTHEST_TERM: usize = 12;

/// Words, with each character of a script that is written without spaces as a word of its own.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let unspaced = |c: char| c >= '\u{2e80}' && !('\u{ac00}'..='\u{d7af}').contains(&c);
    let spaced = text.split(|c: char| !c.is_alphanumeric());
    spaced.flat_map(move |word| word.split_inclusive(unspaced)).filter(|word| !word.is_empty())
}

/// Whether two words are the same but for an ending.
fn is_akin(a: &str, b: &str) -> bool {
    let shared = a.chars().zip(b.chars()).take_while(|(a, b)| a == b && a.is_alphabetic()).count();
    a == b || (shared >= 4 && a.chars().count().min(b.chars().count()) <= shared + 1 && a.len().abs_diff(b.len()) <= 4)
}

fn stem(word: &str) -> &str {
    word.char_indices().nth(5).filter(|_| word.starts_with(char::is_alphabetic)).map_or(word, |(at, _)| &word[..at])
}

struct Query {
    phrase: String,
    /// The phrase's words alone, between spaces.
    bare: String,
    /// Each word, and how rare it is on the page.
    terms: Vec<(String, f64)>,
}

impl Query {
    fn new(query: &str, texts: &[String]) -> Self {
        let phrase = normalise(&defuse(query.trim().trim_matches('"')));
        let rarity = |term: &str| {
            let holding = texts.iter().filter(|text| text.contains(stem(term))).count();
            // A word that is nowhere on the page, such as the "what" of a question, tells no line from another.
            if holding == 0 { 0.5 } else { (1.0 + texts.len() as f64 / holding as f64).ln() }
        };
        let terms = words(&phrase).take(32).map(|term| (term.to_owned(), rarity(term))).collect();
        Self { bare: bare(&phrase), phrase, terms }
    }

    /// 3 and up for the phrase as whole words, 2 for the phrase within words, and up to 1 for the share of its words.
    fn score(&self, text: &str) -> f64 {
        let found = |term: &str| words(text).any(|word| is_akin(word, term));
        let whole: f64 = self.terms.iter().map(|(_, weight)| weight).sum();
        let share =
            self.terms.iter().filter(|(term, _)| found(term)).map(|(_, weight)| weight).sum::<f64>() / whole.max(1e-9);
        if share > 0.999 && bare(text).contains(&self.bare) {
            3.0
        } else if text.contains(&self.phrase) {
            2.0
        } else {
            share
        }
    }
}

fn bare(text: &str) -> String {
    words(text).fold(" ".to_owned(), |joined, word| joined + word + " ")
}

impl View {
    /// The best lines for `query`, each under its heading. Empty if none matches.
    pub(crate) fn find(&self, query: &str, role: Option<&str>, budget: Option<usize>) -> Written {
        let has_role = |line: &Line| {
            let heading = role == Some("heading") && matches!(line.kind, Kind::Heading(_));
            role.is_none_or(|role| heading || line.controls().any(|control| control.role == role))
        };
        let texts: Vec<_> = self.lines.iter().map(|line| normalise(&line.plain())).collect();
        let wanted = Query::new(query, &texts);
        let score = |at: usize| {
            let line = &self.lines[at];
            let exact = line.pieces().any(|piece| bare(&normalise(piece)) == wanted.bare);
            let in_menu = || self.groups_around(at).any(|group| group.is_furniture());
            match wanted.score(&texts[at]) {
                weak if weak < 0.4 => 0.0,
                base if base < 3.0 => base - texts[at].len().min(2000) as f64 / 1e5,
                base => base + f64::from(exact) - f64::from(exact && in_menu()) / 2.0,
            }
        };
        let mut hits: Vec<_> =
            (0..texts.len()).filter(|&at| has_role(&self.lines[at])).map(|at| (score(at), at)).collect();
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let best = hits.first().map_or(0.0, |hit| hit.0);
        // Once the phrase itself is found, lines that merely share words with it are noise.
        hits.retain(|hit| {
            hit.0
                > if best >= 3.0 {
                    2.5
                } else if best > 1.5 {
                    1.5
                } else {
                    (best * 0.7).max(0.1)
                }
        });
        self.write_hits(&hits, &wanted, query, budget)
    }

    fn write_hits(&self, hits: &[(f64, usize)], wanted: &Query, query: &str, budget: Option<usize>) -> Written {
        let (most, budget) =
            budget.map_or((MOST_HITS, USUAL_BUDGET), |budget| (usize::MAX, budget.saturating_sub(150)));
        let mut out = Written::default();
        let (mut shown, mut used, mut last_section) = (0, 0, None);
        for &(_, at) in hits.iter().take(most) {
            let mut entry = String::new();
            let section =
                self.groups_around(at).find(|group| group.is_section() || group.is_furniture() || group.is_dialog());
            if let Some(section) = section.filter(|section| last_section != Some(section.reference)) {
                let _ = writeln!(entry, "in {}:", super::Described::from(section));
            }
            last_section = section.map(|section| section.reference);
            let line = &self.lines[at];
            let above = self.lines[at.saturating_sub(FARTHEST_TERM)..=at].iter().rev();
            let term =
                above.take_while(|line| !matches!(line.kind, Kind::Heading(_))).find(|line| line.kind == Kind::Term);
            if let Some(term) = term.filter(|_| line.kind != Kind::Term) {
                let _ = writeln!(entry, "{}", clipped(term, 0, 120));
            }
            let _ = writeln!(entry, "{}", excerpt(line, wanted));
            // A term, a heading or a label is explained by what follows it.
            let bare_term =
                line.kind != Kind::Row && line.plain().len() < 80 && !line.controls().any(|c| c.role != "link");
            let next =
                self.lines.get(at + 1).filter(|_| bare_term && shown < 3 && !hits.iter().any(|hit| hit.1 == at + 1));
            if let Some(next) = next.filter(|next| !matches!(next.kind, Kind::Heading(_))) {
                let _ = writeln!(entry, "{}", clipped(next, 0, 200));
            }
            used += entry.chars().count();
            if used > budget && shown > 0 {
                break;
            }
            out.body += &entry;
            shown += 1;
        }
        if hits.first().is_some_and(|hit| hit.0 < 1.5) {
            out.notes.push(format!("no exact match for {}; these share its words", quote(query)));
        }
        if shown < hits.len() {
            out.notes.push(format!("{} more matches left out: add words, or raise max_chars", hits.len() - shown));
        }
        out
    }
}

/// A short line whole; of a long one, the sentence that matches best.
fn excerpt(line: &Line, wanted: &Query) -> String {
    let plain: String = line.parts.iter().map(Part::plain).collect();
    if plain.len() <= WHOLE_LINE || line.kind == Kind::Row {
        return line.to_string();
    }
    let marks = if line.kind == Kind::Code { &["\n"][..] } else { &[". ", "? ", "! ", "。"] };
    let mut starts: Vec<_> =
        marks.iter().flat_map(|mark| plain.match_indices(mark).map(|(at, m)| at + m.len())).collect();
    starts.extend([0, plain.len()]);
    starts.sort_unstable();
    // Pairs of sentences too, since the phrase may hold a full stop.
    let spans = starts.windows(2).chain(starts.windows(3)).map(|span| (span[0], span[span.len() - 1]));
    let scored = spans.map(|(from, to)| (wanted.score(&normalise(&plain[from..to])), from, to));
    let (_, from, to) = scored.reduce(|best, span| if span.0 > best.0 { span } else { best }).unwrap_or_default();
    clipped(line, from, to)
}

/// The part of a line between two places in its plain text, with the controls that it touches.
fn clipped(line: &Line, from: usize, to: usize) -> String {
    let mut end = 0;
    let parts = line.parts.iter().filter_map(|part| {
        let start = end;
        end += part.plain().len();
        match part {
            _ if end < from || (end == from && start < end) || start >= to => None,
            Part::Text(text) => {
                let place = |at: usize| text.floor_char_boundary(at.saturating_sub(start));
                Some(Part::Text(text[place(from)..place(to)].into()))
            }
            control => Some(control.clone()),
        }
    });
    let text = write_parts(&parts.collect::<Vec<_>>());
    format!("{}{}{}", if from > 0 { "… " } else { "" }, text.trim_end(), if to < end { " …" } else { "" })
}
