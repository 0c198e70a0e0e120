//! Which hosts may show a certificate that cannot be verified, as development servers do.

use url::{Host, Url};

use crate::AddressPolicy;

impl AddressPolicy {
    /// Whether the host of `url` is loopback, or is one that the user has named. No other host shares in that: not a
    /// subdomain, and not a name that happens to resolve to the same address.
    pub fn accepts_any_certificate(&self, url: &Url) -> bool {
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => is_loopback_name(name),
            Some(Host::Ipv4(ip)) => ip.is_loopback(),
            Some(Host::Ipv6(ip)) => ip.is_loopback(),
            None => false,
        };
        is_loopback || self.trust_certificates.iter().any(|typed| names_host(typed, url))
    }
}

/// Whether a host name is `localhost` or below it, and so may only ever mean this machine (RFC 6761).
pub fn is_loopback_name(name: &str) -> bool {
    crate::address::is_within(name.trim_end_matches('.'), "localhost")
}

/// People write `host`, `host:port` or a whole address. With a port, only that port is meant.
fn names_host(typed: &str, url: &Url) -> bool {
    let bare = typed.trim().rsplit("://").next().unwrap_or_default();
    // Parsing drops a scheme's default port, so the scheme is one that has none in common with TLS.
    let Ok(named) = Url::parse(&format!("ftp://{bare}")) else { return false };
    named.host() == url.host() && named.port().is_none_or(|port| Some(port) == url.port_or_known_default())
}

/// The note for a certificate that was accepted though it could not be verified.
pub fn certificate_accepted_note(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    format!("the certificate of {host} could not be verified, and was accepted as a development server's own")
}

/// What to do about a certificate that was refused.
pub fn how_to_trust(host: &str) -> String {
    format!("if it is the user's own development server, they can start webrain with --trust-certificates {host}")
}

#[test]
fn only_loopback_and_the_very_hosts_that_are_named_go_unverified() {
    let named = ["Dev.Test", "https://box.test:443/app", "10.0.0.5:8443", "*", "*.wild.test"];
    let policy = AddressPolicy { trust_certificates: named.map(String::from).into(), ..AddressPolicy::default() };
    let accepts = |host: &str| policy.accepts_any_certificate(&format!("https://{host}/").parse().unwrap());
    for host in ["localhost:5173", "app.localhost", "127.0.0.2", "[::1]", "dev.test:3000", "box.test", "10.0.0.5:8443"]
    {
        assert!(accepts(host), "{host}");
    }
    for host in [
        "localhost.shop.test",
        "notlocalhost",
        "localhost@shop.test",
        "a.dev.test",
        "box.test:444",
        "10.0.0.5",
        "a.wild.test",
    ] {
        assert!(!accepts(host), "{host}");
    }
}
