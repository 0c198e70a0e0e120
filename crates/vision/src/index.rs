//! The tile index: one SQLite file with each tile's place, image, text and vectors.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior, params};

use crate::rank::{Candidate, fuse};
use crate::{Error, Vector, terms};

/// Kept in SQLite's `user_version`.
const FORMAT: u32 = 1;
/// How long to wait for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

// Images have a table of their own, so that ranking never pages through them.
const SCHEMA: &str = "
    CREATE TABLE tile (
        id INTEGER PRIMARY KEY, tag TEXT NOT NULL, url TEXT NOT NULL, title TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL, text TEXT NOT NULL
    );
    CREATE INDEX tile_page ON tile (tag, url);
    CREATE TABLE image (tile INTEGER PRIMARY KEY REFERENCES tile ON DELETE CASCADE, bytes BLOB NOT NULL);
    CREATE TABLE vector (tile INTEGER NOT NULL REFERENCES tile ON DELETE CASCADE, space TEXT NOT NULL, bytes BLOB NOT NULL);
    CREATE INDEX vector_tile ON vector (tile);
    CREATE VIRTUAL TABLE words USING fts5 (text, title, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE TRIGGER forget_words AFTER DELETE ON tile BEGIN DELETE FROM words WHERE rowid = old.id; END;
";

/// A page, as the index knows it.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    /// The collection that it belongs to.
    pub tag: String,
    /// Its address.
    pub url: String,
    /// Its title.
    pub title: String,
}

/// A rectangle of a page, in CSS pixels.
#[derive(Debug, Clone, Default)]
pub struct Tile {
    /// From the page's left edge.
    pub x: u32,
    /// From the page's top.
    pub y: u32,
    /// Its width.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// A PNG or JPEG file.
    pub image: Vec<u8>,
    /// The text that shows in it.
    pub text: String,
    /// The x, y, width and height of each picture in it, for a model to look at. The index does not keep these.
    pub figures: Vec<[u32; 4]>,
}

/// What to look for.
pub struct Query<'a> {
    /// The words.
    pub text: &'a str,
    /// The same words as each model sees them.
    pub vectors: &'a [Vector],
    /// Search this tag alone.
    pub tag: Option<&'a str>,
    /// How many tiles to return at most.
    pub limit: usize,
}

/// A tile that was found.
#[derive(Debug)]
pub struct Hit {
    /// The page that it is a part of.
    pub page: Page,
    /// The tile.
    pub tile: Tile,
    /// The line of its text that is nearest to the query.
    pub line: String,
}

/// The answer to a [`Query`].
#[derive(Debug)]
pub struct Results {
    /// The best first.
    pub hits: Vec<Hit>,
    /// How many tiles were searched.
    pub searched: usize,
    /// The addresses of pages that one of the query's models never saw, and so could not rank.
    pub unseen: Vec<String>,
}

/// An open index. Several processes may have the same file open.
pub struct Index(Connection);

impl Index {
    /// Opens the index at `path`, or makes an empty one there.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || -> rusqlite::Result<(Connection, u32)> {
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.pragma_update(None, "foreign_keys", true)?;
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let found: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if found == 0 {
                transaction.execute_batch(SCHEMA)?;
                transaction.pragma_update(None, "user_version", FORMAT)?;
            }
            transaction.commit()?;
            Ok((connection, found))
        };
        match open().map_err(|cause| Error::Open { path: path.to_owned(), cause: cause.to_string() })? {
            (_, found) if found > FORMAT => Err(Error::NewerFormat { path: path.to_owned(), found, known: FORMAT }),
            (connection, _) => Ok(Self(connection)),
        }
    }

    /// Stores a page's tiles, each with its vectors, in place of its earlier ones. Returns how many those were.
    pub fn replace(&mut self, page: &Page, tiles: &[(Tile, Vec<Vector>)]) -> Result<usize, Error> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let replaced = transaction.execute("DELETE FROM tile WHERE tag = ?1 AND url = ?2", [&page.tag, &page.url])?;
        for (tile, vectors) in tiles {
            transaction.execute(
                "INSERT INTO tile (tag, url, title, x, y, width, height, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
                params![page.tag, page.url, page.title, tile.x, tile.y, tile.width, tile.height, tile.text],
            )?;
            let id = transaction.last_insert_rowid();
            transaction.execute("INSERT INTO image VALUES (?1, ?2)", params![id, tile.image])?;
            let (text, title) = (terms::spaced(&tile.text), terms::spaced(&page.title));
            transaction
                .execute("INSERT INTO words (rowid, text, title) VALUES (?1, ?2, ?3)", params![id, text, title])?;
            for vector in vectors {
                transaction
                    .execute("INSERT INTO vector VALUES (?1, ?2, ?3)", params![id, vector.space, vector.to_bytes()])?;
            }
        }
        transaction.commit()?;
        Ok(replaced)
    }

    /// The number of tiles under `tag`, or in all. It is an error if there are none.
    pub fn count(&self, tag: Option<&str>) -> Result<usize, Error> {
        let count: u32 =
            self.0.query_row("SELECT count(*) FROM tile WHERE ?1 IS NULL OR tag = ?1", [tag], |row| row.get(0))?;
        if count > 0 {
            return Ok(count as usize);
        }
        let mut tags = self.0.prepare("SELECT DISTINCT tag FROM tile ORDER BY tag LIMIT 50")?;
        let known: Vec<String> = tags.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Err(match tag {
            Some(tag) if !known.is_empty() => Error::NoSuchTag { tag: tag.to_owned(), known },
            _ => Error::Empty,
        })
    }

    /// Ranks tiles by BM25 and by each of the query's vectors, and fuses the rankings.
    pub fn search(&self, query: &Query<'_>) -> Result<Results, Error> {
        // One snapshot, so that a page replaced meanwhile cannot take a ranked tile away.
        let _snapshot = self.0.unchecked_transaction()?;
        let searched = self.count(query.tag)?;
        let mut terms: Vec<(String, f64)> = terms::of(query.text).into_iter().map(|term| (term, 0.0)).collect();
        let mut by_words = self.rank_by_words(&mut terms, query.tag, searched)?;
        if query.vectors.is_empty() {
            for candidate in &mut by_words {
                candidate.weight = 1.0;
            }
        }
        let mut rankings = vec![by_words];
        let mut unseen = Vec::new();
        for vector in query.vectors {
            rankings.push(self.rank_by_vector(vector, query.tag)?);
            unseen.extend(self.pages_without(vector, query.tag)?);
        }
        unseen.sort();
        unseen.dedup();
        let hits = fuse(rankings).into_iter().take(query.limit).map(|(id, _)| self.hit(id, &terms));
        Ok(Results { hits: hits.collect::<Result<_, _>>()?, searched, unseen })
    }

    /// Also sets each term's weight to its inverse document frequency.
    fn rank_by_words(
        &self,
        terms: &mut [(String, f64)],
        tag: Option<&str>,
        tiles: usize,
    ) -> Result<Vec<Candidate>, Error> {
        // The title is the same for all tiles of a page, so it only settles near ties.
        let mut matching = self.0.prepare(
            "SELECT id, -bm25(words, 1.0, 0.1) FROM words CROSS JOIN tile ON id = words.rowid
             WHERE words MATCH ?1 AND (?2 IS NULL OR tag = ?2)",
        )?;
        let mut candidates: HashMap<i64, Candidate> = HashMap::new();
        for (term, idf) in terms.iter_mut() {
            let found = matching.query_map(params![terms::quoted(term), tag], |row| Ok((row.get(0)?, row.get(1)?)))?;
            let found: Vec<(i64, f64)> = found.collect::<Result<_, _>>()?;
            *idf = ((tiles as f64 + 1.0) / (found.len().max(1) as f64 + 0.5)).ln();
            for (tile, score) in found {
                let candidate = candidates.entry(tile).or_insert(Candidate { tile, score: 0.0, weight: 0.0 });
                candidate.score += score;
                candidate.weight += *idf;
            }
        }
        // A tile with all of the query's words outweighs a model's first choice; one with less than half does not.
        let all: f64 = terms.iter().map(|(_, idf)| idf).sum();
        Ok(candidates
            .into_values()
            .map(|candidate| Candidate { weight: 2.0 * candidate.weight / all, ..candidate })
            .collect())
    }

    fn rank_by_vector(&self, query: &Vector, tag: Option<&str>) -> Result<Vec<Candidate>, Error> {
        let mut stored = self.0.prepare(
            "SELECT id, bytes FROM tile JOIN vector ON id = vector.tile WHERE space = ?1 AND (?2 IS NULL OR tag = ?2)",
        )?;
        let mut rows = stored.query(params![query.space, tag])?;
        let mut nearest: HashMap<i64, f64> = HashMap::new();
        while let Some(row) = rows.next()? {
            let similarity = query.similarity(&row.get::<_, Vec<u8>>(1)?);
            nearest.entry(row.get(0)?).and_modify(|best| *best = best.max(similarity)).or_insert(similarity);
        }
        Ok(nearest.into_iter().map(|(tile, score)| Candidate { tile, score, weight: 1.0 }).collect())
    }

    fn pages_without(&self, query: &Vector, tag: Option<&str>) -> Result<Vec<String>, Error> {
        let mut pages = self.0.prepare(
            "SELECT url FROM tile LEFT JOIN vector ON id = vector.tile AND space = ?1
             WHERE ?2 IS NULL OR tag = ?2 GROUP BY tag, url HAVING count(space) = 0",
        )?;
        Ok(pages.query_map(params![query.space, tag], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn hit(&self, id: i64, terms: &[(String, f64)]) -> rusqlite::Result<Hit> {
        let select = "SELECT tag, url, title, x, y, width, height, bytes, text FROM tile JOIN image ON id = image.tile WHERE id = ?1";
        self.0.query_row(select, [id], |row| {
            let page = Page { tag: row.get(0)?, url: row.get(1)?, title: row.get(2)? };
            let (x, y, width, height) = (row.get(3)?, row.get(4)?, row.get(5)?, row.get(6)?);
            let tile = Tile { x, y, width, height, image: row.get(7)?, text: row.get(8)?, figures: Vec::new() };
            Ok(Hit { page, line: terms::best_line(&tile.text, terms), tile })
        })
    }
}
