//! Searching the index of a `crawldir`, in a time that does not grow with its size.
//!
//! BM25 has to count every passage that has a term, and to score every one that may be a result. Both are bounded by
//! leaving out the commonest terms, which say the least.

use std::path::Path;

use rusqlite::params;
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use url::Url;
use webrain_extract::terms;

use super::index::{Index, joined};
use super::ranking::{Match, best_sections};
use crate::store::SQLITE_FILE;
use crate::{Error, Store};

/// A term's frequency is estimated from its first so many passages.
const SAMPLE: i64 = 2_000;
/// The most passages that are scored, and the most occurrences of terms that are counted for that.
const MAX_SCORED: i64 = 5_000;
const MAX_COUNTED: i64 = 120_000;
/// What a match is worth in a passage's own heading, those above it, its terms, its text, and a list of links.
const RANK: &str = "bm25(words, 5.0, 1.0, 2.0, 1.0, 0.1)";
/// A section is one result however many of its passages match, so more passages than results are needed.
const PASSAGES_PER_RESULT: usize = 10;
const MIN_PASSAGES: usize = 100;
/// What a passage gains by having a name with its signs.
const EXACT_NAME_WEIGHT: f64 = 4.0;
const MAX_EXACT_NAMES: usize = 4;

/// A passage that answers a query.
#[derive(Debug, Serialize)]
pub struct Hit {
    /// Its rank, from 1.
    pub position: usize,
    /// The page's title.
    pub title: String,
    /// The page's address, with the anchor of the section.
    pub url: String,
    /// The passage, without the addresses of its links.
    pub snippet: String,
    /// The section's heading and those above it, from the H1 down.
    pub headings: Vec<String>,
}

/// What a search found.
#[derive(Debug, Default)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Why better ones may have been missed.
    pub notes: Vec<String>,
}

/// A term as FTS5 reads it, and about how many passages have it.
struct Term {
    phrase: String,
    passages: i64,
}

/// The best passages for `query` of the crawl in `folder`, one for each section. Blocks.
///
/// An index that is behind its crawl is first brought up to date.
pub fn search(folder: &Path, query: &str, limit: usize, cancel: &CancellationToken) -> Result<Found, Error> {
    if !folder.join(SQLITE_FILE).is_file() {
        return Err(Error::Plan(format!("{} holds no crawl; give the crawldir of a `spider`", folder.display())));
    }
    let (index, mut found) = (Index::open(folder)?, Found::default());
    if !index.is_current()? {
        match Store::Folder(folder.to_owned()).open() {
            Ok(mut store) => index.update(&mut *store, cancel)?,
            Err(Error::Busy(_)) => {
                found.notes.push("a crawl is running there, and its pages are searched once it ends".into())
            }
            Err(error) => return Err(error),
        }
    }
    index.find(query, limit, &mut found).map_err(|error| index.failure(&error))?;
    Ok(found)
}

/// The terms of a query. An identifier is a phrase, and is also looked for by its parts between dots.
fn phrases(query: &str) -> Vec<String> {
    let mut words = terms::of(query);
    let parts: Vec<_> = words.iter().filter(|word| word.contains('.')).flat_map(|word| word.split('.')).collect();
    let names: Vec<_> =
        parts.into_iter().filter(|part| part.contains(char::is_alphabetic)).map(str::to_owned).collect();
    words.extend(names);
    words.extend(words.iter().filter(|word| !word.contains('.')).filter_map(|word| joined(word)).collect::<Vec<_>>());
    words.sort_unstable();
    words.dedup();
    words.iter().map(|word| terms::quoted(word)).collect()
}

/// The first few names such as `__init__` and `C++`, which the index cannot tell from `init` and `C`.
fn names_with_signs(query: &str) -> impl Iterator<Item = &str> {
    let names = query.split(|c: char| !c.is_alphanumeric() && !"_+#".contains(c));
    names
        .filter(|name| name.contains(char::is_alphabetic) && (name.starts_with('_') || name.ends_with(['+', '#'])))
        .take(MAX_EXACT_NAMES)
}

fn combined(terms: &[Term], operator: &str) -> String {
    terms.iter().map(|term| term.phrase.as_str()).collect::<Vec<_>>().join(operator)
}

/// The first terms that together have at most `budget` passages.
fn within(terms: &[Term], budget: i64) -> &[Term] {
    let totals = terms.iter().scan(0, |total, term| {
        *total += term.passages;
        Some(*total)
    });
    &terms[..totals.take_while(|total| *total <= budget).count()]
}

impl Index {
    fn find(&self, query: &str, limit: usize, found: &mut Found) -> rusqlite::Result<()> {
        // One transaction, so that an update cannot come between the statements.
        self.connection.execute_batch("BEGIN")?;
        let mut terms = phrases(query).into_iter().map(|phrase| self.term(phrase)).collect::<Result<Vec<_>, _>>()?;
        terms.retain(|term| term.passages > 0);
        terms.sort_by_key(|term| term.passages);
        if terms.first().is_some_and(|rarest| rarest.passages > MAX_SCORED) {
            found
                .notes
                .push("these words are too common for all their passages to be compared; add a rarer one".into());
        }
        let scored = self.best_passages(&terms, MIN_PASSAGES.max(limit * PASSAGES_PER_RESULT) as i64)?;
        let mut matches = scored.into_iter().map(|(id, score)| self.place(id, score)).collect::<Result<Vec<_>, _>>()?;
        for name in names_with_signs(query) {
            let sql =
                "SELECT instr(lower(replace(headings || content, '\\', '')), lower(?)) > 0 FROM passages WHERE id = ?";
            let mut has_name = self.connection.prepare_cached(sql)?;
            for found in &mut matches {
                if has_name.query_row(params![name, found.id], |row| row.get(0))? {
                    found.score *= EXACT_NAME_WEIGHT;
                }
            }
        }
        matches.sort_by(|one, other| other.score.total_cmp(&one.score));
        for (id, position) in best_sections(&matches).into_iter().zip(1..=limit) {
            found.hits.push(self.hit(id, position)?);
        }
        Ok(())
    }

    fn term(&self, phrase: String) -> rusqlite::Result<Term> {
        let sql = "SELECT count(*), coalesce(max(rowid), 1), (SELECT coalesce(max(id), 1) FROM passages) \
                   FROM (SELECT rowid FROM words WHERE words MATCH ? LIMIT ?)";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let (count, reached, all): (i64, i64, i64) =
            self.connection.prepare_cached(sql)?.query_row(params![phrase, SAMPLE], read)?;
        Ok(Term { phrase, passages: if count < SAMPLE { count } else { count * all / reached } })
    }

    /// The ids and scores of the best passages for these terms, of which the rarest is first.
    fn best_passages(&self, terms: &[Term], limit: i64) -> rusqlite::Result<Vec<(i64, f64)>> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let (counted, rare) = (within(terms, MAX_COUNTED), within(terms, MAX_SCORED));
        let first = "FROM words WHERE words MATCH ?1 LIMIT ?2";
        let unranked = format!("SELECT rowid, 1.0 {first}");
        let mut candidates = combined(rare, " OR ");
        if rare.is_empty() {
            candidates = combined(terms, " AND ");
            if self.scores(&unranked, params![candidates, 1])?.is_empty() {
                candidates.clone_from(&terms[0].phrase);
            }
        }
        if counted.is_empty() {
            return self.scores(&unranked, params![candidates, limit]);
        }
        // The plus keeps SQLite from starting the search anew for each candidate.
        let sql = format!(
            "SELECT rowid, -{RANK} AS score FROM words WHERE words MATCH ?3 AND +rowid IN (SELECT rowid {first}) \
             ORDER BY score DESC LIMIT ?4"
        );
        self.scores(&sql, params![candidates, MAX_SCORED, combined(counted, " OR "), limit])
    }

    fn scores(&self, sql: &str, parameters: impl rusqlite::Params) -> rusqlite::Result<Vec<(i64, f64)>> {
        self.connection.prepare_cached(sql)?.query_map(parameters, |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
    }

    fn place(&self, id: i64, score: f64) -> rusqlite::Result<Match> {
        let sql = "SELECT page, nullif(headings, '[]') || coalesce(anchor, '') FROM passages WHERE id = ?";
        let read = |row: &rusqlite::Row| Ok(Match { id, score, page: row.get(0)?, section: row.get(1)? });
        self.connection.prepare_cached(sql)?.query_row([id], read)
    }

    fn hit(&self, id: i64, position: usize) -> rusqlite::Result<Hit> {
        let sql = "SELECT url, title, anchor, headings, content FROM passages JOIN pages ON key = page WHERE id = ?";
        self.connection.prepare_cached(sql)?.query_row([id], |row| {
            let mut url: String = row.get(0)?;
            if let (Ok(mut parsed), Some(anchor)) = (Url::parse(&url), row.get::<_, Option<String>>(2)?)
                && parsed.fragment().is_none()
            {
                parsed.set_fragment(Some(&anchor));
                url = parsed.into();
            }
            let headings: Vec<String> = serde_json::from_str(&row.get::<_, String>(3)?).unwrap_or_default();
            let title = row.get::<_, Option<String>>(1)?.or_else(|| headings.first().cloned()).unwrap_or_default();
            Ok(Hit { position, title, url, snippet: row.get(4)?, headings })
        })
    }
}
