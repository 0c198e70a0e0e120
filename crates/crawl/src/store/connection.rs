//! A connection to PostgreSQL, where any number of workers share a crawl.

use std::collections::HashMap;
use std::future::poll_fn;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::runtime::{Builder, Runtime};
use tokio::task::AbortHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{AsyncMessage, Client, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::postgres::causes;
use super::{Database, Lock, Postgres, Row, Tables, Value, Waker, values};
use crate::Error;

/// How long one round trip may take before the connection counts as lost.
const QUERY_TIMEOUT: Duration = Duration::from_secs(20);
const SLOW_QUERY_TIMEOUT: Duration = Duration::from_secs(1800);
/// Errors after which a transaction may be tried again: a broken connection, a deadlock or a serialization failure, a
/// shutdown, too many connections, and the limits on waiting for a lock and on idle transactions.
const TRANSIENT_ERRORS: [&str; 6] = ["08", "40", "57", "53300", "55P03", "25P03"];

/// A frozen worker must not keep its crawl's lock. And the tables start empty and grow fast, so plans made from their
/// statistics would scan what every statement here has an index for.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'; SET enable_seqscan = off; \
    SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off; LISTEN webrain";

/// Connections have a thread of their own. Among the tasks that parse pages, each round trip would wait its turn.
static DRIVERS: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().expect("the system can start a thread")
});

type Parameter = Box<dyn ToSql + Send + Sync>;

/// A connection that is made when it is first needed, and again after it was lost.
pub(super) struct Connection {
    address: Postgres,
    waker: Arc<OnceLock<Waker>>,
    live: Option<Live>,
    patience: Duration,
}

struct Live {
    client: Arc<Client>,
    statements: HashMap<&'static str, Statement>,
    driver: AbortHandle,
    in_transaction: bool,
    /// Statements whose answers nobody waits for. They share the next round trip.
    unsent: Vec<(Statement, Vec<Parameter>)>,
}

impl Drop for Live {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

impl Connection {
    pub fn new(address: &Postgres) -> Self {
        Self { address: address.clone(), waker: Arc::default(), live: None, patience: QUERY_TIMEOUT }
    }

    fn lost(&self, cause: impl Into<String>) -> Error {
        Error::Connection { store: self.address.to_string(), cause: cause.into() }
    }

    fn refused(&self, cause: String) -> Error {
        Error::Store { store: self.address.to_string(), cause }
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T, Error> {
        let answer = DRIVERS.block_on(async { tokio::time::timeout(self.patience, work).await });
        answer.map_err(|_| self.lost(format!("no answer in {} s", self.patience.as_secs())))?.map_err(|error| {
            let passing = |code: &str| TRANSIENT_ERRORS.iter().any(|class| code.starts_with(class));
            let refused = |cause| self.refused(cause);
            match (error.as_db_error(), causes(&error)) {
                (Some(said), _) if !passing(said.code().code()) => refused(said.message().to_owned()),
                (None, cause) if cause.contains("certificate") => {
                    refused(format!("{cause}; name its authority in SSL_CERT_FILE, or add ?sslmode=disable"))
                }
                (None, cause) if cause.contains("not support TLS") => {
                    refused(format!("{cause}; turn it on there, or leave out sslmode"))
                }
                (None, cause) if cause.contains("password") => refused(format!("{cause}; set PGPASSWORD")),
                (_, cause) => self.lost(cause),
            }
        })
    }

    fn connect(&self) -> Result<Live, Error> {
        let mut roots = rustls::RootCertStore::empty();
        if self.address.0.get_ssl_mode() != SslMode::Disable {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        }
        #[expect(deprecated, reason = "ring is the provider that the HTTP client uses")]
        let tls = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(|error| self.lost(error.to_string()))?
            .with_root_certificates(roots)
            .with_no_client_auth();
        let (client, mut driver) = self.wait(self.address.0.connect(MakeRustlsConnect::new(tls)))?;
        // In any other, the first page with a character that it lacks would end the crawl for good.
        if let Some(other) = driver.parameter("server_encoding").filter(|name| !matches!(*name, "UTF8" | "SQL_ASCII")) {
            return Err(self.refused(format!("its encoding is {other}; make a database with ENCODING 'UTF8'")));
        }
        let (waker, own_process) = (Arc::clone(&self.waker), Arc::new(OnceLock::new()));
        let own = Arc::clone(&own_process);
        let driver = DRIVERS.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| driver.poll_message(context)).await {
                if let (AsyncMessage::Notification(notice), Some(wake)) = (message, waker.get())
                    && own.get() != Some(&notice.process_id())
                {
                    wake();
                }
            }
        });
        let (statements, unsent) = Default::default();
        let live =
            Live { client: Arc::new(client), statements, driver: driver.abort_handle(), in_transaction: false, unsent };
        let process: i32 = self.wait(live.client.query_one("SELECT pg_backend_pid()", &[]))?.get(0);
        own_process.get_or_init(|| process);
        self.wait(live.client.batch_execute(SESSION))?;
        Ok(live)
    }

    /// The connection, which is made again if it was lost.
    fn live(&mut self) -> Result<&mut Live, Error> {
        let live = match self.live.take() {
            Some(live) => live,
            None => self.connect()?,
        };
        Ok(self.live.insert(live))
    }

    /// Runs the statement `sql`, whose text as PostgreSQL reads it `translate` gives.
    fn query(
        &mut self,
        sql: &'static str,
        translate: impl FnOnce() -> String,
        parameters: Vec<Parameter>,
    ) -> Result<Vec<Row>, Error> {
        let statement = match self.live()?.statements.get(sql) {
            Some(statement) => statement.clone(),
            None => {
                let client = Arc::clone(&self.live()?.client);
                self.wait(client.prepare(&translate()))?
            }
        };
        let live = self.live()?;
        let can_wait = live.in_transaction && statement.columns().is_empty();
        live.statements.entry(sql).or_insert_with(|| statement.clone());
        live.unsent.push((statement, parameters));
        if can_wait { Ok(Vec::new()) } else { self.send() }
    }

    /// Sends the statements that wait, in one round trip, and gives the rows of the last.
    fn send(&mut self) -> Result<Vec<Row>, Error> {
        let live = self.live()?;
        let (client, unsent) = (Arc::clone(&live.client), std::mem::take(&mut live.unsent));
        let query = async |(statement, parameters): &(Statement, Vec<Parameter>)| {
            let parameters: Vec<_> = parameters.iter().map(|it| &**it as &(dyn ToSql + Sync)).collect();
            client.query(statement, &parameters).await?.iter().map(read).collect::<Result<Vec<_>, _>>()
        };
        // Each query is sent when it is first polled, and they are first polled in order.
        Ok(self.wait(try_join_all(unsent.iter().map(query)))?.pop().unwrap_or_default())
    }

    fn slowly<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let usual = std::mem::replace(&mut self.patience, SLOW_QUERY_TIMEOUT);
        let result = work(self).and_then(|done| self.send().map(|_| done));
        self.patience = usual;
        result
    }
}

impl Database for Connection {
    fn begin(&mut self) -> Result<(), Error> {
        self.live()?.in_transaction = true;
        self.run("BEGIN ISOLATION LEVEL READ COMMITTED", Vec::new()).map(drop)
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.live()?.in_transaction = false;
        self.run("COMMIT", Vec::new()).map(drop)
    }

    fn rollback(&mut self) {
        self.live = None;
    }

    fn lock_tables(&mut self) -> Result<Tables, Error> {
        // Workers that start together would each find the tables missing.
        self.run_slow("SELECT 1::bigint FROM pg_advisory_xact_lock(hashtext('webrain_format'))", Vec::new())?;
        let sql =
            "SELECT 1::bigint FROM pg_tables WHERE tablename = 'webrain_format' AND schemaname = current_schema()";
        Ok(if self.run(sql, Vec::new())?.is_empty() { Tables::Missing } else { Tables::Present })
    }

    fn script(&mut self, sql: &str) -> Result<(), Error> {
        // Compressing a page would take longer than all else that is done with it.
        let as_is = "ALTER TABLE webrain_results ALTER line SET STORAGE EXTERNAL;";
        let sql = sql.replace("{by_key}", "").replace("{as_is}", as_is);
        self.send()?;
        let client = Arc::clone(&self.live()?.client);
        self.slowly(|this| this.wait(client.batch_execute(&sql)))
    }

    fn lock_crawl(&mut self, crawl: i64, lock: Lock) -> Result<i64, Error> {
        let sql = match lock {
            Lock::Shared => "SELECT {now} FROM pg_advisory_xact_lock_shared($1)",
            Lock::Exclusive => "SELECT {now} FROM pg_advisory_xact_lock($1)",
        };
        let translate = || sql.replace("{now}", "(extract(epoch FROM clock_timestamp()) * 1000)::bigint");
        Ok(self.query(sql, translate, vec![Box::new(crawl)])?.first().map_or(0, |row| row.int(0)))
    }

    fn run(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        self.query(sql, || sql.to_owned(), values.into_iter().map(parameter).collect())
    }

    fn insert(&mut self, sql: &'static str, rows: Vec<Vec<Value>>) -> Result<Vec<Row>, Error> {
        let Some(first) = rows.first() else { return Ok(Vec::new()) };
        let mut columns = vec![Vec::new(); first.len()];
        for row in rows {
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        let (types, arrays): (Vec<_>, Vec<_>) = columns.into_iter().map(array).unzip();
        let translate = || {
            let arrays: Vec<_> = types.iter().zip(1..).map(|(kind, number)| format!("${number}::{kind}")).collect();
            sql.replace("{rows}", &format!("SELECT * FROM unnest({})", arrays.join(", ")))
        };
        self.query(sql, translate, arrays)
    }

    fn for_keys(&mut self, sql: &'static str, values: Vec<Value>, keys: Vec<Value>) -> Result<Vec<Row>, Error> {
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        let ((kind, keys), number) = (array(keys), values.len() + 1);
        let translate = || {
            sql.replace("{keys}", &format!("= ANY(${number}::{kind})"))
                .replace("{skip_locked}", "FOR UPDATE SKIP LOCKED")
        };
        self.query(sql, translate, values.into_iter().map(parameter).chain([keys]).collect())
    }

    fn notify(&mut self) -> Result<(), Error> {
        self.run("NOTIFY webrain", values![]).map(drop)
    }

    fn listen(&mut self, waker: Waker) {
        self.waker.get_or_init(|| waker);
    }

    fn run_slow(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        self.live()?;
        self.slowly(|this| this.run(sql, values))
    }
}

fn parameter(value: Value) -> Parameter {
    match value {
        Value::Int(number) => Box::new(number),
        Value::Text(text) => Box::new(text.into_owned()),
    }
}

/// Values of one type as an array, with the name of its type.
fn array(values: Vec<Value>) -> (&'static str, Parameter) {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    for value in values {
        match value {
            Value::Int(number) => numbers.push(number),
            Value::Text(text) => texts.push(text.into_owned()),
        }
    }
    if texts.is_empty() { ("bigint[]", Box::new(numbers)) } else { ("text[]", Box::new(texts)) }
}

fn read(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    let column = |(at, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::INT8 => row.try_get(at).map(Value::Int),
        _ => row.try_get::<_, String>(at).map(|text| Value::Text(text.into())),
    };
    row.columns().iter().enumerate().map(column).collect::<Result<_, _>>().map(Row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_slow_query_may_keep_us_waiting() {
        let server = webrain_testkit::Postgres::start();
        let mut db = Connection::new(&server.url().parse().unwrap());
        db.begin().unwrap();
        db.patience = Duration::from_millis(10);
        assert_eq!(db.run_slow("SELECT 1::bigint FROM pg_sleep(0.1)", Vec::new()).unwrap().len(), 1);
        assert!(matches!(db.run("SELECT 1::bigint FROM pg_sleep(60)", Vec::new()), Err(Error::Connection { .. })));
    }
}
