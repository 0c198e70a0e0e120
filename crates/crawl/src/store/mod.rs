//! Where a crawl is kept. SQLite and PostgreSQL run the same statements behind one trait, so the frontier's rules are
//! written once.

mod postgres;
mod sqlite;

use std::borrow::Cow;
use std::path::PathBuf;

pub use postgres::Postgres;

use crate::Error;

/// The version of the tables and of the JSON in them.
const FORMAT: i64 = 1;
const SCHEMA: &str = include_str!("schema.sql");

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
    /// Connects, and makes the tables if they are missing. Blocks, and must be called inside a Tokio runtime.
    pub(crate) fn open(&self) -> Result<Box<dyn Database>, Error> {
        let mut db: Box<dyn Database> = match self {
            Self::Temporary => Box::new(sqlite::Sqlite::temporary()?),
            Self::Folder(folder) => Box::new(sqlite::Sqlite::in_folder(folder)?),
            Self::Postgres(address) => Box::new(postgres::Connection::new(address)),
        };
        db.begin()?;
        if db.create_tables()? {
            db.run("INSERT INTO webrain_format VALUES ($1)", values![FORMAT])?;
        }
        let found = db.run("SELECT version FROM webrain_format", values![])?.first().map_or(0, |row| row.int(0));
        db.commit()?;
        if found > FORMAT { Err(Error::Newer { found, known: FORMAT }) } else { Ok(db) }
    }

    /// Whether other processes can work on the same crawl.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }
}

/// A blocking connection to a SQL database.
pub(crate) trait Database: Send {
    /// Starts a transaction, connecting again if the connection was lost.
    fn begin(&mut self) -> Result<(), Error>;

    /// Commits the transaction.
    fn commit(&mut self) -> Result<(), Error>;

    /// Rolls the transaction back after an error.
    fn rollback(&mut self);

    /// Makes the tables unless they exist, and says whether it did.
    fn create_tables(&mut self) -> Result<bool, Error>;

    /// The time in milliseconds, by a clock that all workers share.
    fn now(&mut self) -> Result<i64, Error>;

    /// Runs a statement once for each list of values, in order and in one round trip, and gives the rows of each.
    fn each(&mut self, sql: &'static str, batch: &[Vec<Value>]) -> Result<Vec<Vec<Row>>, Error>;

    /// Runs a statement once.
    fn run(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        Ok(self.each(sql, &[values])?.pop().unwrap_or_default())
    }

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

    pub fn into_text(mut self, column: usize) -> String {
        if let Value::Text(text) = self.0.swap_remove(column) { text.into_owned() } else { String::new() }
    }

    pub fn json<T: serde::de::DeserializeOwned>(&self, column: usize) -> Result<T, Error> {
        serde_json::from_str(self.text(column)).map_err(|error| Error::Damaged(error.to_string()))
    }
}
