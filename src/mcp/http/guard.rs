//! Who may call the HTTP server: checks of the Host, the Origin and the bearer token.

use std::net::{IpAddr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use sha2::{Digest, Sha256};

use crate::settings::Settings;

pub struct Guard {
    on_loopback: bool,
    hosts: Vec<String>,
    pub token: String,
}

impl Guard {
    /// Clients elsewhere must not reach this machine's network through us, unless the user says so.
    pub fn new(address: SocketAddr, token: String, settings: &mut Settings) -> Self {
        let on_loopback = address.ip().is_loopback();
        settings.allow_private.get_or_insert(on_loopback);
        Self { on_loopback, hosts: settings.allow_hosts.clone(), token }
    }

    pub fn admit(&self, headers: &HeaderMap, path: &str) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|authority| self.knows(&authority)) {
            return Err((StatusCode::FORBIDDEN, "this Host is not allowed; start webrain with --allow-hosts NAME"));
        }
        let same = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        if !text(header::ORIGIN).is_none_or(same) {
            return Err((StatusCode::FORBIDDEN, "this Origin is not allowed: web pages may not call webrain"));
        }
        // Not 401, which would send a client that looks for OAuth's addresses on a longer search.
        if path != "/mcp" {
            return Err((StatusCode::NOT_FOUND, "MCP is served at /mcp"));
        }
        let given = text(header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        // Comparing digests takes a time that says nothing of the token.
        if given.is_none_or(|given| Sha256::digest(given) != Sha256::digest(&self.token)) {
            return Err((StatusCode::UNAUTHORIZED, "send `Authorization: Bearer TOKEN`, with the server's token"));
        }
        Ok(())
    }

    /// DNS rebinding needs a name, so a server that listens to a network may be called by any address.
    fn knows(&self, authority: &Authority) -> bool {
        let host = authority.host();
        let listed = |name: &String| name.eq_ignore_ascii_case(host) || name.eq_ignore_ascii_case(authority.as_str());
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || !self.on_loopback)
            || self.hosts.iter().any(listed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::http::parse_address;

    #[test]
    fn a_server_on_a_network_refuses_private_addresses_unless_told() {
        let refuses = |address, allow_private| {
            let mut settings = Settings { allow_private, ..Settings::default() };
            Guard::new(parse_address(address).unwrap(), String::new(), &mut settings);
            settings.addresses().refuse_private
        };
        assert!(refuses("0.0.0.0:8", None) && !refuses("0.0.0.0:8", Some(true)) && !refuses("8", None));
    }

    #[test]
    fn only_a_server_on_a_network_answers_to_any_address() {
        let knows = |on_loopback, host: &str| {
            Guard { on_loopback, hosts: vec!["Box.test".into()], token: String::new() }.knows(&host.parse().unwrap())
        };
        for host in ["localhost:1", "127.0.0.1", "[::1]:8", "box.test:8"] {
            assert!(knows(true, host), "{host}");
        }
        assert!(knows(false, "192.0.2.7:8") && !knows(true, "192.0.2.7:8"));
        assert!(!knows(false, "localhost.other.test") && !knows(false, "127.0.0.1.other.test"));
    }
}
