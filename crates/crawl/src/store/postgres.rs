//! A crawl in PostgreSQL, which any number of workers share.

use std::collections::HashMap;
use std::error::Error as _;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use futures_util::future::try_join_all;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use url::Url;

use super::{Database, Row, SCHEMA, Value};
use crate::Error;

/// How long one round trip may take before the connection counts as lost.
const QUERY_TIMEOUT: Duration = Duration::from_secs(20);
const SLOW_QUERY_TIMEOUT: Duration = Duration::from_secs(1800);
/// The most statements in one round trip, so that a large sitemap does not look like a lost connection.
const PIPELINE: usize = 1_000;
/// Errors after which a transaction may be tried again: a broken connection, a deadlock or a serialization failure, a
/// shutdown, too many connections, and the limits on waiting for a lock and on idle transactions.
const TRANSIENT_ERRORS: [&str; 6] = ["08", "40", "57", "53300", "55P03", "25P03"];

/// A frozen worker must not keep its crawl's lock. And the tables start empty and grow fast, so plans made from their
/// statistics would scan what every statement here has an index for.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'; SET enable_seqscan = off; \
    SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off";

/// The address of a PostgreSQL database. It is shown without its password.
#[derive(Clone)]
pub struct Postgres(Config);

impl FromStr for Postgres {
    type Err = Error;

    fn from_str(address: &str) -> Result<Self, Error> {
        let wrong = |cause: &str| Error::Plan(format!("store {cause}; write postgres://USER@HOST:PORT/DATABASE"));
        if !address.starts_with("postgres://") && !address.starts_with("postgresql://") {
            return Err(wrong("is not a PostgreSQL address"));
        }
        // Certificates are always verified, so these two ask for nothing more than `require`.
        let address = address.replace("sslmode=verify-full", "sslmode=require").replace("=verify-ca", "=require");
        if address.contains("sslrootcert=") {
            return Err(Error::Plan("store cannot take sslrootcert; name that file in SSL_CERT_FILE".into()));
        }
        let mut config: Config = address.parse().map_err(|error| wrong(&format!("has an {}", causes(&error))))?;
        if config.get_hosts().is_empty() {
            return Err(wrong("names no host"));
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        let local = |host: &Host| match host {
            Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
            #[cfg(unix)]
            Host::Unix(_) => true,
        };
        // A local server usually has a self-signed certificate, and nobody is between us and it.
        let is_local = config.get_hosts().iter().all(local) && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
        if config.get_ssl_mode() == SslMode::Prefer && is_local {
            config.ssl_mode(SslMode::Disable);
        }
        let patience = config.get_connect_timeout().copied().unwrap_or(Duration::from_secs(5));
        config.application_name("webrain").connect_timeout(patience);
        Ok(Self(config))
    }
}

impl Postgres {
    /// Every host that a connection may go to, as web addresses for the address policy to check.
    pub fn hosts(&self) -> Vec<Url> {
        let named = self.0.get_hosts().iter().map(|host| match host {
            Host::Tcp(name) => name.clone(),
            #[cfg(unix)]
            Host::Unix(_) => "localhost".to_owned(),
        });
        let hosts = named.chain(self.0.get_hostaddrs().iter().map(ToString::to_string));
        let bracketed = hosts.map(|host| if host.contains(':') { format!("[{host}]") } else { host });
        bracketed.filter_map(|host| format!("http://{host}").parse().ok()).collect()
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let hosts = self.hosts();
        let host = hosts.first().and_then(Url::host_str).unwrap_or_default();
        let port = self.0.get_ports().first().unwrap_or(&5432);
        write!(out, "postgres://{host}:{port}/{}", self.0.get_dbname().unwrap_or_default())
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

fn causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"))
}

/// A connection that is made when it is first needed, and again after it was lost.
pub(super) struct Connection {
    address: Postgres,
    runtime: Handle,
    live: Option<Live>,
    patience: Duration,
}

struct Live {
    client: Client,
    statements: HashMap<&'static str, Statement>,
    driver: AbortHandle,
}

impl Drop for Live {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

impl Connection {
    pub fn new(address: &Postgres) -> Self {
        Self { address: address.clone(), runtime: Handle::current(), live: None, patience: QUERY_TIMEOUT }
    }

    fn lost(&self, cause: impl Into<String>) -> Error {
        Error::Connection { store: self.address.to_string(), cause: cause.into() }
    }

    fn refused(&self, cause: String) -> Error {
        Error::Store { store: self.address.to_string(), cause }
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T, Error> {
        let answer = self.runtime.block_on(async { tokio::time::timeout(self.patience, work).await });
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
        let (client, driver) = self.wait(self.address.0.connect(MakeRustlsConnect::new(tls)))?;
        // In any other, the first page with a character that it lacks would end the crawl for good.
        if let Some(other) = driver.parameter("server_encoding").filter(|name| !matches!(*name, "UTF8" | "SQL_ASCII")) {
            return Err(self.refused(format!("its encoding is {other}; make a database with ENCODING 'UTF8'")));
        }
        let live = Live { client, statements: HashMap::new(), driver: self.runtime.spawn(driver).abort_handle() };
        self.wait(live.client.batch_execute(SESSION))?;
        Ok(live)
    }

    fn live(&self) -> Result<&Live, Error> {
        self.live.as_ref().ok_or_else(|| self.lost("the connection closed"))
    }

    fn script(&self, sql: &str) -> Result<(), Error> {
        self.wait(self.live()?.client.batch_execute(sql))
    }

    fn prepared(&mut self, sql: &'static str) -> Result<Statement, Error> {
        if let Some(statement) = self.live()?.statements.get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.wait(self.live()?.client.prepare(sql))?;
        self.live.as_mut().map(|live| live.statements.insert(sql, statement.clone()));
        Ok(statement)
    }
}

impl Database for Connection {
    fn begin(&mut self) -> Result<(), Error> {
        if self.live.is_none() {
            self.live = Some(self.connect()?);
        }
        self.script("BEGIN ISOLATION LEVEL READ COMMITTED")
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.script("COMMIT")
    }

    fn rollback(&mut self) {
        self.live = None;
    }

    fn create_tables(&mut self) -> Result<bool, Error> {
        // Workers that start together would each find the tables missing.
        self.script("SELECT pg_advisory_xact_lock(hashtext('webrain_format'))")?;
        let sql =
            "SELECT 1::bigint FROM pg_tables WHERE tablename = 'webrain_format' AND schemaname = current_schema()";
        let missing = self.run(sql, Vec::new())?.is_empty();
        if missing {
            // Compressing a page would take longer than all else that is done under the crawl's lock.
            let as_is = "ALTER TABLE webrain_results ALTER line SET STORAGE EXTERNAL;";
            self.script(&SCHEMA.replace("{by_key}", "").replace("{as_is}", as_is))?;
        }
        Ok(missing)
    }

    fn now(&mut self) -> Result<i64, Error> {
        let rows = self.run("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint", Vec::new())?;
        Ok(rows.first().map_or(0, |row| row.int(0)))
    }

    fn each(&mut self, sql: &'static str, batch: &[Vec<Value>]) -> Result<Vec<Vec<Row>>, Error> {
        let mut answers = Vec::with_capacity(batch.len());
        for part in batch.chunks(PIPELINE) {
            let (statement, client) = (&self.prepared(sql)?, &self.live()?.client);
            // Each query is sent when it is first polled, and they are first polled in order.
            answers.extend(self.wait(try_join_all(part.iter().map(|values| async move {
                let values: Vec<_> = values.iter().map(parameter).collect();
                client.query(statement, &values).await?.iter().map(read).collect()
            })))?);
        }
        Ok(answers)
    }

    fn run_slow(&mut self, sql: &'static str, values: Vec<Value>) -> Result<Vec<Row>, Error> {
        let usual = std::mem::replace(&mut self.patience, SLOW_QUERY_TIMEOUT);
        let rows = self.run(sql, values);
        self.patience = usual;
        rows
    }
}

fn parameter<'a>(value: &'a Value) -> &'a (dyn ToSql + Sync) {
    match value {
        Value::Int(number) => number,
        Value::Text(text) => text,
    }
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
        let (runtime, server) = (tokio::runtime::Runtime::new().unwrap(), webrain_testkit::Postgres::start());
        let _inside = runtime.enter();
        let mut db = Connection::new(&server.url().parse().unwrap());
        db.begin().unwrap();
        db.patience = Duration::from_millis(10);
        assert_eq!(db.run_slow("SELECT 1::bigint FROM pg_sleep(0.1)", Vec::new()).unwrap().len(), 1);
        assert!(matches!(db.run("SELECT 1::bigint FROM pg_sleep(60)", Vec::new()), Err(Error::Connection { .. })));
    }

    #[test]
    fn tls_is_left_off_only_for_a_server_on_this_machine() {
        let mode = |address: &str| address.parse::<Postgres>().unwrap().0.get_ssl_mode();
        assert_eq!(mode("postgres://localhost/a"), SslMode::Disable);
        assert_eq!(mode("postgres://localhost/a?hostaddr=10.0.0.9"), SslMode::Prefer);
        assert_eq!(mode("postgres://localhost/a?sslmode=verify-full"), SslMode::Require);
        for (address, cause) in
            [("postgres:///a", "no host"), ("postgres://db.test/a?sslrootcert=a.pem", "SSL_CERT_FILE")]
        {
            assert!(address.parse::<Postgres>().unwrap_err().to_string().contains(cause));
        }
    }

    #[test]
    fn an_address_is_shown_without_its_password_and_names_every_host() {
        let store: Postgres = "postgres://ann:hunter2@db.test:6000/crawls?hostaddr=10.0.0.9".parse().unwrap();
        assert_eq!(format!("{store} {store:?}"), "postgres://db.test:6000/crawls postgres://db.test:6000/crawls");
        assert_eq!(store.hosts().iter().map(Url::as_str).collect::<Vec<_>>(), ["http://db.test/", "http://10.0.0.9/"]);
        for wrong in ["mysql://ann:hunter2@db.test", "postgres://ann:hunter2@db.test:port/x"] {
            let message = wrong.parse::<Postgres>().unwrap_err().to_string();
            assert!(message.starts_with("store ") && !message.contains("hunter2"), "{message}");
        }
    }
}
