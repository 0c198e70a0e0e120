//! A crawl in a SQLite file, which one process holds at a time.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::path::Path;
use std::time::{Instant, SystemTime};

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, ToSql};

use super::{Database, Lock, Row, Tables, Value};
use crate::Error;

/// The name of the store in a `crawldir`.
pub(crate) const FILE: &str = "crawl.sqlite";

pub(super) struct Sqlite {
    connection: Connection,
    name: String,
    /// Each statement as SQLite reads it.
    translated: HashMap<&'static str, String>,
    /// The time of day at one instant. Counting on from it keeps a change of the clock from stalling the crawl.
    epoch: (i64, Instant),
    _lock: Option<File>,
}

impl Sqlite {
    /// SQLite's own nameless file, which the system removes even after a kill.
    pub fn temporary() -> Result<Self, Error> {
        Self::new(
            Path::new(""),
            "in the temporary folder".into(),
            "journal_mode = MEMORY; PRAGMA synchronous = OFF",
            None,
        )
    }

    pub fn in_folder(folder: &Path) -> Result<Self, Error> {
        let name = folder.display().to_string();
        let failed = |error: std::io::Error| Error::Store { store: name.clone(), cause: error.to_string() };
        fs::create_dir_all(folder).map_err(failed)?;
        let lock = File::create(folder.join("crawl.lock")).map_err(failed)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy(folder.to_owned()),
            TryLockError::Error(error) => failed(error),
        })?;
        // A power cut can then undo the last syncs, whose pages are crawled again, but cannot damage the file.
        let durability = "journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 8000";
        let path = folder.join(FILE);
        // The plan has the first address with its password.
        create_private(&path).map_err(failed)?;
        Self::new(&path, name, durability, Some(lock))
    }

    fn new(path: &Path, name: String, durability: &str, lock: Option<File>) -> Result<Self, Error> {
        let connection = Connection::open(path).map_err(|error| failure(&name, &error))?;
        let tuning = "PRAGMA page_size = 8192; PRAGMA cache_size = -16000; PRAGMA locking_mode = EXCLUSIVE";
        connection.execute_batch(&format!("{tuning}; PRAGMA {durability}")).map_err(|error| failure(&name, &error))?;
        connection.set_prepared_statement_cache_capacity(64);
        let today = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64;
        Ok(Self { connection, name, translated: HashMap::new(), epoch: (today, Instant::now()), _lock: lock })
    }

    /// Runs a statement once for each list of values. With no server to talk to, that is as quick as a set.
    fn each(&mut self, sql: &'static str, batch: &[Vec<Value>]) -> Result<Vec<Row>, Error> {
        let Some(first) = batch.first() else { return Ok(Vec::new()) };
        self.translated.entry(sql).or_insert_with(|| {
            let row = vec!["?"; first.len()].join(", ");
            // SQLite numbers `$N` by first appearance, and `?N` as written.
            (sql.replace('$', "?").replace("{skip_locked}", ""))
                .replace("{rows}", &format!("VALUES ({row})"))
                .replace("{keys}", &format!("= ?{}", first.len()))
        });
        self.query(&self.translated[sql], batch).map_err(|error| failure(&self.name, &error))
    }

    fn query(&self, sql: &str, batch: &[Vec<Value>]) -> rusqlite::Result<Vec<Row>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let width = statement.column_count();
        let read = |row: &rusqlite::Row| {
            let column = |at| match row.get_ref(at)? {
                ValueRef::Integer(number) => Ok(Value::Int(number)),
                _ => row.get::<_, String>(at).map(|text| Value::Text(text.into())),
            };
            (0..width).map(column).collect::<Result<_, _>>().map(Row)
        };
        let mut rows = Vec::new();
        for values in batch {
            for row in statement.query_map(rusqlite::params_from_iter(values), read)? {
                rows.push(row?);
            }
        }
        Ok(rows)
    }
}

/// Makes a file that only its owner can read, unless it exists. SQLite gives its journal the same permissions.
pub(crate) fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // Closing a file that SQLite has open in this process would drop its locks.
    if !path.exists() {
        options.create(true).append(true).open(path)?;
    }
    Ok(())
}

pub(crate) fn failure(name: &str, error: &rusqlite::Error) -> Error {
    let cause = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "the disk is full; free some space".to_owned(),
        Some(ErrorCode::SystemIoFailure) => format!("{error}; check that the disk has room"),
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => format!("{error}; give another crawldir"),
        _ => error.to_string(),
    };
    Error::Store { store: name.to_owned(), cause }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, slot: Assign) -> rusqlite::Result<()> {
        match self {
            Value::Int(number) => number.to_sql(slot),
            Value::Text(text) => text.to_sql(slot),
        }
    }
}

impl Database for Sqlite {
    fn begin(&mut self) -> Result<(), Error> {
        self.run("BEGIN", Vec::new()).map(drop)
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.run("COMMIT", Vec::new()).map(drop)
    }

    fn rollback(&mut self) {
        // This fails only when the error has already rolled the transaction back.
        let _ = self.connection.execute_batch("ROLLBACK");
    }

    fn lock_tables(&mut self) -> Result<Tables, Error> {
        let found = self.run("SELECT name FROM sqlite_schema WHERE name = 'webrain_format'", Vec::new())?;
        Ok(if found.is_empty() { Tables::Missing } else { Tables::Present })
    }

    fn script(&mut self, sql: &str) -> Result<(), Error> {
        let sql = sql.replace("{by_key}", "WITHOUT ROWID").replace("{as_is}", "");
        self.connection.execute_batch(&sql).map_err(|error| failure(&self.name, &error))
    }

    fn lock_crawl(&mut self, _: i64, _: Lock) -> Result<i64, Error> {
        Ok(self.epoch.0 + self.epoch.1.elapsed().as_millis() as i64)
    }

    fn run(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        self.each(sql, &[values])
    }

    fn insert(&mut self, sql: &'static str, rows: Vec<Vec<Value>>) -> Result<Vec<Row>, Error> {
        self.each(sql, &rows)
    }

    fn for_keys(&mut self, sql: &'static str, values: Vec<Value>, keys: Vec<Value>) -> Result<Vec<Row>, Error> {
        self.each(sql, &keys.into_iter().map(|key| [&values[..], &[key]].concat()).collect::<Vec<_>>())
    }
}
