//! Why a request failed.

use std::error::Error as _;
use std::iter::successors;
use std::time::Duration;

use url::Url;
use webrain_policy::{Refusal, how_to_trust};

use super::MAX_REDIRECTS;

/// A request that got no usable answer. An HTTP error status is an answer.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The address policy said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Not an address.
    #[error("{0:?} is not a web address; write one such as https://example.com/page")]
    Address(String),
    /// A path where an address was to be.
    #[error("there is no file {0:?}; check the path, or start the address with http://")]
    NoFile(String),
    /// Not a header. The text is left out, since it may hold a secret.
    #[error("header {0} is not of the form \"Name: value\" on one line; correct it")]
    Header(usize),
    /// The client could not be set up.
    #[error("cannot set up the HTTP client: {0}")]
    Setup(String),
    /// No connection was made.
    #[error("cannot connect to {host}: {cause}; check the address and the network")]
    Connect {
        /// The host and port.
        host: String,
        /// What the system said.
        cause: String,
    },
    /// The server is not proven to be the one that was asked for.
    #[error("the certificate of {host} is not trusted: {cause}; {}; {}", certificate_advice(cause), how_to_trust(host))]
    Certificate {
        /// The host and port.
        host: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The request cannot be put into HTTP, as with an address of over 65,534 bytes.
    #[error("the request cannot be sent: {0}; correct the address")]
    Unsendable(String),
    /// The answer broke off or could not be decoded.
    #[error("the answer from {host} broke off: {cause}; try again")]
    Broken {
        /// The host and port.
        host: String,
        /// What the system said.
        cause: String,
    },
    /// The answer did not come, or did not end, in time.
    #[error("{host} did not finish answering within {:.0} s; try again later", after.as_secs_f32())]
    Timeout {
        /// The host and port.
        host: String,
        /// How long was waited.
        after: Duration,
    },
    /// The decoded body is over the cap, in bytes.
    #[error("the body is over the limit of {} MB once decoded; save it with `download`", *.0 as f64 / 1_048_576.0)]
    TooLarge(u64),
    /// The answer has more headers, or longer ones, than the client takes.
    #[error("the headers from {0} are over the limit; open it with `navigate`")]
    TooManyHeaders(String),
    /// Redirects did not end.
    #[error("{0} still redirects after {MAX_REDIRECTS} hops, probably in a loop; open it with `navigate`")]
    Redirects(String),
}

impl Error {
    pub(super) fn timeout(url: &Url, after: Duration) -> Self {
        Self::Timeout { host: host(url), after }
    }

    pub(super) fn in_body(url: &Url, error: std::io::Error) -> Self {
        match error.downcast::<reqwest::Error>() {
            Ok(error) => Self::transport(url, error),
            Err(error) => Self::Broken { host: host(url), cause: error.to_string() },
        }
    }

    /// Keeps only the innermost cause: the outer ones repeat the address, whose query may hold a key.
    pub(super) fn transport(url: &Url, error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = || successors(error.source(), |&cause| cause.source());
        if let Some(refusal) = causes().find_map(|cause| cause.downcast_ref::<Refusal>()) {
            return Self::Refused(refusal.clone());
        }
        let cause = causes().last().map_or_else(|| error.to_string(), ToString::to_string);
        let host = host(url);
        // The TLS error is wrapped in I/O errors, whose `source` passes over it.
        match cause.strip_prefix("invalid peer certificate: ") {
            Some(fault) => Self::Certificate { host, cause: fault.to_owned() },
            None if cause == "message head is too large" => Self::TooManyHeaders(host),
            None if error.is_builder() => Self::Unsendable(cause),
            None if error.is_connect() => Self::Connect { host, cause },
            None => Self::Broken { host, cause },
        }
    }
}

/// An HTTP status with its usual name, such as `HTTP 404 Not Found`.
pub fn describe_status(status: u16) -> String {
    match reqwest::StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason()) {
        Some(name) => format!("HTTP {status} {name}"),
        None => format!("HTTP {status}"),
    }
}

fn certificate_advice(cause: &str) -> &'static str {
    if cause.contains("expired") || cause.contains("not valid yet") {
        "check this machine's clock; if it is right, the site has to renew its certificate"
    } else if cause.contains("not valid for name") {
        "check the host name in the address"
    } else if cause.contains("UnknownIssuer") {
        "the server may have left out its intermediate certificate, which a browser fetches by itself: set render to \
         always, or use `navigate`. If a private authority issued it, add that to the system's roots (on Linux, \
         SSL_CERT_FILE will do)"
    } else {
        "if a private authority issued it, add that to the system's roots (on Linux, SSL_CERT_FILE will do)"
    }
}

fn host(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}
