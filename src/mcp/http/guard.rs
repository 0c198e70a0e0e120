//! Who may call the HTTP server: checks of the Host, the Origin and the bearer token.

use std::net::SocketAddr;

use axum::http::{HeaderMap, StatusCode, header};
use sha2::{Digest, Sha256};

use crate::host_check::HostCheck;
use crate::settings::Settings;

pub struct Guard {
    hosts: HostCheck,
    pub token: String,
}

impl Guard {
    /// Clients elsewhere must not reach this machine's network through us, unless the user says so.
    pub fn new(address: SocketAddr, token: String, settings: &mut Settings) -> Self {
        settings.allow_private.get_or_insert(address.ip().is_loopback());
        Self { hosts: HostCheck::new(address, &settings.allow_hosts), token }
    }

    pub fn admit(&self, headers: &HeaderMap, path: &str) -> Result<(), (StatusCode, &'static str)> {
        self.hosts.admit(headers)?;
        // Not 401, which would send a client that looks for OAuth's addresses on a longer search.
        if path != "/mcp" {
            return Err((StatusCode::NOT_FOUND, "MCP is served at /mcp"));
        }
        let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        // Comparing digests takes a time that says nothing of the token.
        if given.is_none_or(|given| Sha256::digest(given) != Sha256::digest(&self.token)) {
            return Err((StatusCode::UNAUTHORIZED, "send `Authorization: Bearer TOKEN`, with the server's token"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host_check::parse_address;

    #[test]
    fn a_server_on_a_network_refuses_private_addresses_unless_told() {
        let refuses = |address, allow_private| {
            let mut settings = Settings { allow_private, ..Settings::default() };
            Guard::new(parse_address(address).unwrap(), String::new(), &mut settings);
            settings.addresses().refuse_private
        };
        assert!(refuses("0.0.0.0:8", None) && !refuses("0.0.0.0:8", Some(true)) && !refuses("8", None));
    }
}
