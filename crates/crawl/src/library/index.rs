//! The full-text index of a `crawldir`: its pages' passages, in a SQLite file of their own.
//!
//! It is made from the crawl's lines alone, and can be read while the crawl runs.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, params};
use tokio_util::sync::CancellationToken;
use webrain_extract::passages::{self, Outline, Passage};
use webrain_extract::text::name_words;
use webrain_extract::{markdown, terms};

use crate::store::{Database, create_private, sqlite_failure};
use crate::{Error, Line, Record, address, frontier, to_json};

const FILE: &str = "search.sqlite";
/// The version of the tables, and of how text is put in them.
const FORMAT: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE state (is_current INTEGER NOT NULL);
    INSERT INTO state VALUES (0);
    CREATE TABLE pages (key INTEGER PRIMARY KEY, digest INTEGER NOT NULL, url TEXT NOT NULL, title TEXT,
        first_passage INTEGER NOT NULL, last_passage INTEGER NOT NULL);
    CREATE TABLE passages (id INTEGER PRIMARY KEY, page INTEGER NOT NULL, anchor TEXT, headings TEXT NOT NULL,
        content TEXT NOT NULL);
    CREATE VIRTUAL TABLE words USING fts5 (heading, path, terms, body, links,
        content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2');
    INSERT INTO words (words, rank) VALUES ('hashsize', 8000000);";
const PASSAGE_CHARS: usize = 1_000;
/// A page with less than this share of its Markdown left without its links' addresses is a table of contents or an index.
const MIN_TEXT_SHARE: f64 = 0.4;
/// How many lines are indexed in one transaction.
const LINES_AT_ONCE: usize = 1_000;

pub(crate) struct Index {
    pub(super) connection: Connection,
    name: String,
}

impl Index {
    /// Opens the index in `folder`, or makes an empty one.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        let name = path.display().to_string();
        create_private(&path).map_err(|error| Error::Store { store: name.clone(), cause: error.to_string() })?;
        let connection = Connection::open(&path).map_err(|error| sqlite_failure(&name, &error))?;
        let this = Self { connection, name };
        match this.create_tables().map_err(|error| this.failure(&error))? {
            FORMAT => Ok(this),
            found => Err(Error::Newer { found, known: FORMAT }),
        }
    }

    /// Makes the tables unless they exist, and gives their format.
    fn create_tables(&self) -> rusqlite::Result<i64> {
        let format = || self.connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0));
        self.connection.execute_batch("PRAGMA synchronous = NORMAL")?;
        if format()? == 0 {
            self.connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")?;
            // Another process may have been first.
            if format()? == 0 {
                self.connection.execute_batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT}"))?;
            }
            self.connection.execute_batch("COMMIT")?;
        }
        format()
    }

    pub(super) fn failure(&self, error: &rusqlite::Error) -> Error {
        Error::Store {
            store: self.name.clone(),
            cause: format!("{error}; if that lasts, remove the file, which is made again"),
        }
    }

    /// Notes that the crawl in `folder` is about to change. An index that cannot be written says so at its update.
    pub fn mark_outdated(folder: &Path) {
        if let Ok(index) = Self::open(folder) {
            let _ = index.execute("UPDATE state SET is_current = 0");
        }
    }

    pub(super) fn is_current(&self) -> Result<bool, Error> {
        self.connection.query_row("SELECT is_current FROM state", [], |row| row.get(0)).map_err(|it| self.failure(&it))
    }

    fn execute(&self, sql: &str) -> Result<(), Error> {
        self.connection.execute_batch(sql).map_err(|error| self.failure(&error))
    }

    /// Indexes the pages in `store` that are new or changed, and drops those that it no longer has.
    pub fn update(&self, store: &mut dyn Database, cancel: &CancellationToken) -> Result<(), Error> {
        let mut unseen = self.digests().map_err(|error| self.failure(&error))?;
        let mut uncommitted = 0;
        self.execute("BEGIN IMMEDIATE")?;
        frontier::for_each_line(store, cancel, |lines| {
            lines.iter().try_for_each(|line| self.update_page(line, &mut unseen))?;
            uncommitted += lines.len();
            if uncommitted >= LINES_AT_ONCE {
                uncommitted = 0;
                self.execute("COMMIT; BEGIN IMMEDIATE")?;
            }
            Ok(())
        })?;
        if !cancel.is_cancelled() {
            unseen.into_keys().try_for_each(|key| self.remove(key)).map_err(|error| self.failure(&error))?;
            self.execute("UPDATE state SET is_current = 1")?;
        }
        self.execute("COMMIT")
    }

    fn digests(&self) -> rusqlite::Result<HashMap<i64, i64>> {
        let mut statement = self.connection.prepare("SELECT key, digest FROM pages")?;
        statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
    }

    fn update_page(&self, line: &Line, unseen: &mut HashMap<i64, i64>) -> Result<(), Error> {
        let (record, outline) = line.read()?;
        let Some(hash) = &record.hash else { return Ok(()) };
        let key = address::digest(&[&record.url]);
        let digest = address::digest(&[hash, record.title.as_deref().unwrap_or_default(), &line.outline]);
        if unseen.remove(&key) == Some(digest) {
            return Ok(());
        }
        self.remove(key).and_then(|()| self.add(key, digest, &record, &outline)).map_err(|error| self.failure(&error))
    }

    fn remove(&self, key: i64) -> rusqlite::Result<()> {
        let mut page = self.connection.prepare_cached("SELECT first_passage, last_passage FROM pages WHERE key = ?")?;
        let ranges = page.query_map([key], |row| Ok(row.get::<_, i64>(0)?..=row.get(1)?))?;
        for ids in ranges.collect::<Result<Vec<_>, _>>()? {
            for id in ids {
                self.connection.prepare_cached("DELETE FROM words WHERE rowid = ?")?.execute([id])?;
                self.connection.prepare_cached("DELETE FROM passages WHERE id = ?")?.execute([id])?;
            }
            self.connection.execute("DELETE FROM pages WHERE key = ?", [key])?;
        }
        Ok(())
    }

    fn add(&self, key: i64, digest: i64, record: &Record, outline: &Outline) -> rusqlite::Result<()> {
        let content = record.content.as_deref().unwrap_or_default();
        // Every address repeats the site's name and a page's path, which would match anywhere.
        let text = markdown::without_links(content);
        let is_directory = (text.len() as f64) < content.len() as f64 * MIN_TEXT_SHARE;
        let mut newest = self.connection.prepare_cached("SELECT coalesce(max(id), 0) FROM passages")?;
        let before: i64 = newest.query_row([], |row| row.get(0))?;
        let mut add_passage = self.connection.prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?, ?)")?;
        let sql = "INSERT INTO words (rowid, heading, path, terms, body, links) VALUES (?, ?, ?, ?, ?, ?)";
        let mut add_words = self.connection.prepare_cached(sql)?;
        let mut id = before;
        for Passage { anchor, headings, content } in passages::split(&text, outline, PASSAGE_CHARS) {
            id += 1;
            add_passage.execute(params![id, key, anchor, to_json(&headings), content])?;
            let title = record.title.as_deref().unwrap_or_default();
            let (heading, above) = headings.split_last().map_or(("", &[][..]), |(own, above)| (own.as_str(), above));
            let path = format!("{title}\n{}", above.join("\n"));
            let terms: Vec<_> = content.lines().filter(|line| line.starts_with("**") && line.ends_with("**")).collect();
            let (body, links) = if is_directory { ("", &*content) } else { (&*content, "") };
            let [heading, path, terms, body, links] = [heading, &path, &terms.join("\n"), body, links].map(searchable);
            add_words.execute(params![id, heading, path, terms, body, links])?;
        }
        let mut add_page = self.connection.prepare_cached("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)")?;
        add_page.execute(params![key, digest, record.url, record.title, before + 1, id]).map(drop)
    }
}

/// `text` as the tokenizer must see it, followed by the other spellings of its identifiers.
///
/// The tokenizer splits `max_pages`, so it is added as one word. It keeps `maxPages` whole, so that is added in parts.
fn searchable(text: &str) -> String {
    let mut searchable = if text.is_ascii() { text.to_owned() } else { terms::spaced(text) };
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        if let Some(joined) = joined(word) {
            searchable.extend([" ", &joined]);
        } else if word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()) {
            name_words(word).for_each(|part| searchable.extend([" ", part]));
        }
    }
    searchable
}

/// An identifier of several words without its underscores.
pub(super) fn joined(word: &str) -> Option<String> {
    word.trim_matches('_').contains('_').then(|| word.replace('_', ""))
}
