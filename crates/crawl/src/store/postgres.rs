//! The address of a PostgreSQL store.

use std::error::Error as _;
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use url::Url;

use crate::Error;

/// The address of a PostgreSQL database. It is shown without its password.
#[derive(Clone)]
pub struct Postgres(pub(super) Config);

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

pub(super) fn causes(error: &tokio_postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |source| format!("{error}: {source}"))
}

#[cfg(test)]
mod tests {
    use super::*;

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
