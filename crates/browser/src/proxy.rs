//! A proxy's address, and answering its authentication challenge.

use std::fmt;
use std::str::FromStr;

use serde_json::Value;
use url::Url;

use crate::credentials::{answer, decoded};
use crate::{Error, Result};

const SOCKS_PORT: u16 = 1080;

/// A proxy. It is shown without its user and password.
#[derive(Clone, PartialEq, Eq)]
pub struct Proxy(Url);

impl Proxy {
    /// Chromium would otherwise reach loopback directly.
    pub(crate) const NO_BYPASS: &str = "<-loopback>";

    /// The address with its user and password.
    pub fn full(&self) -> String {
        self.0.as_str().trim_end_matches('/').to_owned()
    }

    /// The password, if it has one.
    pub fn password(&self) -> Option<String> {
        self.0.password().map(decoded)
    }

    /// Chromium can give a password only to an HTTP proxy.
    pub(crate) fn for_chromium(&self) -> Result<String> {
        if self.0.scheme().starts_with("socks") && !self.0.username().is_empty() {
            return Err(Error::Invalid(
                "chrome cannot sign in to a SOCKS proxy; use the proxy's http:// address".into(),
            ));
        }
        // Chromium always leaves names to a SOCKS 5 proxy, and does not know the spelling that asks for it.
        Ok(self.to_string().replace("socks5h:", "socks5:"))
    }

    /// The answer to `Fetch.authRequired`. A site's own challenge never gets the proxy's password.
    pub(crate) fn answer(&self, challenge: &Value, repeated: bool) -> Value {
        answer(&self.0, challenge["source"] != "Proxy" || repeated || self.0.username().is_empty())
    }
}

impl FromStr for Proxy {
    type Err = Error;

    /// The error does not repeat the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let address = if text.contains("://") { text.into() } else { format!("http://{text}") };
        if let Ok(url) = Url::parse(&address)
            && matches!(url.scheme(), "http" | "https" | "socks4" | "socks5" | "socks5h")
            && url.has_host()
            && url.path().len() <= 1
            && url.query().is_none()
            && url.fragment().is_none()
        {
            return Ok(Self(url));
        }
        Err(Error::Invalid(
            "the proxy's address cannot be read; write it as http://user:password@host:port or socks5://host:port, \
             with any / ? # of the password percent-encoded"
                .into(),
        ))
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.0.port_or_known_default().unwrap_or(SOCKS_PORT);
        write!(out, "{}://{}:{port}", self.0.scheme(), self.0.host_str().unwrap_or_default())
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
