//! Keeping web pages out of webrain's own HTTP servers, by the Host and Origin of a request.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};

/// Reads where a server is to listen: a port on loopback, or an address and a port.
pub fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    let address = port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into()).or_else(|_| text.parse());
    address.map_err(|_| "give a port, or an address and a port such as 0.0.0.0:8931")
}

/// The names by which a server may be called.
pub struct HostCheck {
    on_loopback: bool,
    hosts: Vec<String>,
}

impl HostCheck {
    /// For a server at `address`, which also goes by `hosts`.
    pub fn new(address: SocketAddr, hosts: &[String]) -> Self {
        Self { on_loopback: address.ip().is_loopback(), hosts: hosts.to_vec() }
    }

    /// Refuses a request for another name, or from a page of another origin.
    pub fn admit(&self, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|authority| self.knows(&authority)) {
            return Err((StatusCode::FORBIDDEN, "this Host is not allowed; start webrain with --allow-hosts NAME"));
        }
        let same = |origin: &str| origin.split_once("://").is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(host));
        if !text(header::ORIGIN).is_none_or(same) {
            return Err((StatusCode::FORBIDDEN, "this Origin is not allowed: web pages may not call webrain"));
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

#[test]
fn only_a_server_on_a_network_answers_to_any_address() {
    let knows = |on_loopback, host: &str| {
        HostCheck { on_loopback, hosts: vec!["Box.test".into()] }.knows(&host.parse().unwrap())
    };
    for host in ["localhost:1", "127.0.0.1", "[::1]:8", "box.test:8"] {
        assert!(knows(true, host), "{host}");
    }
    assert!(knows(false, "192.0.2.7:8") && !knows(true, "192.0.2.7:8"));
    assert!(!knows(false, "localhost.other.test") && !knows(false, "127.0.0.1.other.test"));
}
