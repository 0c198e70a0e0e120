//! Where a crawl is kept. SQLite and PostgreSQL run the same statements behind one trait, so the frontier's rules are
//! written once.

mod connection;
mod postgres;
mod sqlite;
mod upgrade;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

pub use postgres::Postgres;
pub(crate) use sqlite::{FILE as SQLITE_FILE, create_private, failure as sqlite_failure};

use crate::Error;

/// The version of the tables and of the JSON in them.
const FORMAT: i64 = 2;

/// Where a crawl is kept.
#[derive(Clone, Debug)]
pub enum Store {
    /// In a SQLite file that is gone when the crawl ends, however it ends.
    Temporary,
    /// In a SQLite file in this folder.
    Folder(PathBuf),
    /// In PostgreSQL, where other workers can join it.
    Postgres(Box<Postgres>),
}

impl Store {
    /// Connects, and makes or upgrades the tables. Blocks.
    pub(crate) fn open(&self) -> Result<Box<dyn Database>, Error> {
        let mut db: Box<dyn Database> = match self {
            Self::Temporary => Box::new(sqlite::Sqlite::temporary()?),
            Self::Folder(folder) => Box::new(sqlite::Sqlite::in_folder(folder)?),
            Self::Postgres(address) => Box::new(connection::Connection::new(address)),
        };
        db.begin()?;
        if db.lock_tables()? == Tables::Missing {
            db.script(include_str!("schema.sql"))?;
            db.run("INSERT INTO webrain_format VALUES (1)", values![])?;
        }
        let found = db.run("SELECT version FROM webrain_format", values![])?.first().map_or(0, |row| row.int(0));
        if found > FORMAT {
            return Err(Error::Newer { found, known: FORMAT });
        } else if found < FORMAT {
            db.script(include_str!("upgrade.sql"))?;
            upgrade::upgrade_lines(&mut *db)?;
            db.run("UPDATE webrain_format SET version = $1", values![FORMAT])?;
        }
        db.commit()?;
        Ok(db)
    }

    /// Whether it outlasts the run.
    pub fn is_kept(&self) -> bool {
        !matches!(self, Self::Temporary)
    }

    /// Whether other processes can work on the same crawl.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }
}

/// Whether a database has webrain's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tables {
    Missing,
    Present,
}

/// How a transaction holds its crawl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lock {
    /// Side by side with other workers.
    Shared,
    /// Alone.
    Exclusive,
}

/// Called when another process has changed something that may give this one work.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;

/// A blocking connection to a SQL database.
///
/// Within a transaction, a statement that gives no rows may be sent with the next that does, and fail there.
pub(crate) trait Database: Send {
    /// Starts a transaction, connecting again if the connection was lost.
    fn begin(&mut self) -> Result<(), Error>;

    /// Commits the transaction.
    fn commit(&mut self) -> Result<(), Error>;

    /// Rolls the transaction back after an error.
    fn rollback(&mut self);

    /// Keeps other processes from making or upgrading the tables during this transaction.
    fn lock_tables(&mut self) -> Result<Tables, Error>;

    /// Runs statements that make or change tables.
    fn script(&mut self, sql: &str) -> Result<(), Error>;

    /// Locks a crawl for this transaction, and gives the time in milliseconds by a clock that all workers share.
    fn lock_crawl(&mut self, crawl: i64, lock: Lock) -> Result<i64, Error>;

    /// Runs a statement once.
    fn run(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error>;

    /// Runs an `INSERT` in which `{rows}` stands for these rows. They are written in order, and no two may conflict.
    fn insert(&mut self, sql: &'static str, rows: Vec<Vec<Value>>) -> Result<Vec<Row>, Error>;

    /// Runs a statement in which `{keys}` stands for "is one of these keys", and `{skip_locked}` for PostgreSQL's clause.
    fn for_keys(&mut self, sql: &'static str, values: Vec<Value>, keys: Vec<Value>) -> Result<Vec<Row>, Error>;

    /// Wakes the other processes that listen, once the transaction commits.
    fn notify(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Has `waker` called when another process notifies.
    fn listen(&mut self, _waker: Waker) {}

    /// Runs a statement that goes through a whole crawl, and so may take long without being stuck.
    fn run_slow(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        self.run(sql, values)
    }
}

/// A parameter or a column. The tables hold only these two types, and no nulls.
#[derive(Clone, Debug)]
pub(crate) enum Value<'a> {
    Int(i64),
    Text(Cow<'a, str>),
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        // PostgreSQL refuses NUL in text.
        Self::Text(if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() })
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }.into())
    }
}

/// The values for `$1`, `$2` and so on.
macro_rules! values {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::Value::from($value)),*] };
}
pub(crate) use values;

/// One row of an answer.
#[derive(Debug)]
pub(crate) struct Row(Vec<Value<'static>>);

impl Row {
    pub fn int(&self, column: usize) -> i64 {
        if let Value::Int(number) = self.0[column] { number } else { 0 }
    }

    pub fn text(&self, column: usize) -> &str {
        if let Value::Text(text) = &self.0[column] { text } else { "" }
    }

    pub fn take_text(&mut self, column: usize) -> String {
        if let Value::Text(text) = &mut self.0[column] { std::mem::take(text).into_owned() } else { String::new() }
    }

    pub fn into_text(mut self, column: usize) -> String {
        self.take_text(column)
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, column: usize) -> Result<T, Error> {
        serde_json::from_str(self.text(column)).map_err(|error| Error::Damaged(error.to_string()))
    }
}
