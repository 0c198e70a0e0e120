//! Which network addresses may be reached, depending on who named them.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// How the path of every watch page starts. It is refused on any host, since a tunnel or a container can give the
/// page any name and port.
pub const WATCH_PATH: &str = "/.webrain-watch/";

/// The side of the user's network boundary that an address is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Zone {
    /// The open internet.
    Public,
    /// This machine, or a private network.
    Private,
}

/// Who named an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The user or their agent.
    Caller,
    /// A redirect, link, frame or script that came from this zone.
    Content(Zone),
}

/// Why an address may not be reached.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Not a web address.
    #[error("{0}: addresses are refused; use an http or https address")]
    Scheme(String),
    /// A link-local, multicast or cloud metadata address.
    #[error("{0} is a link-local, multicast or metadata address, which is never reached; use another address")]
    Reserved(IpAddr),
    /// Public content pointed into the user's network.
    #[error("a public page led to the private address {0}; if you mean to go there, name that address yourself")]
    PublicToPrivate(String),
    /// The server is shared, so its own network is closed to callers.
    #[error("{0} is a private address, and this server listens beyond loopback; start it with --allow-private")]
    PrivateClosed(String),
    /// A page through which a person controls a session.
    #[error("that is a watch page, which is only for the user; give them its address")]
    WatchPage,
    /// The host is outside `--allow-domains`.
    #[error("{host} is outside --allow-domains ({allowed}); stay on those or restart with it added")]
    Domain {
        /// The host asked for.
        host: String,
        /// The domains that are allowed.
        allowed: String,
    },
}

/// The rules for addresses. Every tool, redirect hop and engine asks the same value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AddressPolicy {
    /// When not empty, the only domains (each with its subdomains) that may be reached.
    pub allow_domains: Vec<String>,
    /// Refuse private addresses even when the caller names them.
    pub refuse_private: bool,
    /// The hosts besides loopback whose certificates are accepted even if they cannot be verified.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trust_certificates: Vec<String>,
}

impl AddressPolicy {
    /// Checks the address without a DNS lookup, and gives its zone if the host alone shows it.
    pub fn check_url(&self, url: &Url, source: Source) -> Result<Option<Zone>, Refusal> {
        let ("http" | "https" | "ws" | "wss", Some(host)) = (url.scheme(), url.host()) else {
            return Err(Refusal::Scheme(url.scheme().to_owned()));
        };
        if url.path().starts_with(WATCH_PATH) {
            return Err(Refusal::WatchPage);
        }
        let name = host.to_string();
        let name = name.trim_end_matches('.');
        if !self.allows_host(name) {
            return Err(Refusal::Domain { host: name.to_owned(), allowed: self.allow_domains.join(", ") });
        }
        match host {
            Host::Ipv4(ip) => self.check_ip(ip.into(), source).map(Some),
            Host::Ipv6(ip) => self.check_ip(ip.into(), source).map(Some),
            Host::Domain(_) if is_within(name, "localhost") => self.check_private(name, source).map(Some),
            Host::Domain(_) => Ok(None),
        }
    }

    /// Checks an address that is about to be, or was, connected to.
    pub fn check_ip(&self, ip: IpAddr, source: Source) -> Result<Zone, Refusal> {
        match Zone::of(ip) {
            None => Err(Refusal::Reserved(ip)),
            Some(Zone::Private) => self.check_private(&ip.to_string(), source),
            Some(Zone::Public) => Ok(Zone::Public),
        }
    }

    /// Checks an address by looking its name up, for programs that make their own connections.
    ///
    /// A name that does not resolve counts as public: the connection then fails by itself, or goes through a proxy.
    pub async fn resolve(&self, url: &Url, source: Source) -> Result<Zone, Refusal> {
        if let Some(zone) = self.check_url(url, source)? {
            return Ok(zone);
        }
        let found = tokio::net::lookup_host((url.host_str().unwrap_or_default(), 0)).await;
        let ips = found.into_iter().flatten().map(|address| address.ip());
        let zones = ips.map(|ip| self.check_ip(ip, source)).collect::<Result<Vec<_>, _>>()?;
        // A name with addresses in both zones counts as public, the less trusted zone.
        Ok(if zones.is_empty() || zones.contains(&Zone::Public) { Zone::Public } else { Zone::Private })
    }

    fn check_private(&self, shown: &str, source: Source) -> Result<Zone, Refusal> {
        if self.refuse_private {
            Err(Refusal::PrivateClosed(shown.to_owned()))
        } else if source == Source::Content(Zone::Public) {
            Err(Refusal::PublicToPrivate(shown.to_owned()))
        } else {
            Ok(Zone::Private)
        }
    }

    fn allows_host(&self, host: &str) -> bool {
        self.allow_domains.is_empty() || self.allowed_hosts().any(|domain| is_within(host, &domain))
    }

    /// The allowed domains as addresses spell them. People also write `*.example.com` or paste a whole address.
    pub fn allowed_hosts(&self) -> impl Iterator<Item = String> {
        self.allow_domains.iter().filter_map(|typed| {
            let bare = typed.trim().split("://").last()?.trim_start_matches(['*', '.']);
            Some(Url::parse(&format!("http://{bare}")).ok()?.host_str()?.trim_end_matches('.').to_owned())
        })
    }
}

pub(crate) fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

impl Zone {
    /// The zone of `ip`, or `None` for an address that is never reached.
    pub fn of(ip: IpAddr) -> Option<Self> {
        match ip {
            IpAddr::V4(ip) => Self::of_v4(ip),
            IpAddr::V6(ip) => Self::of_v6(ip),
        }
    }

    fn of_v4(ip: Ipv4Addr) -> Option<Self> {
        match ip.octets() {
            // The second is Alibaba Cloud's metadata service, which is not link-local.
            [169, 254, ..] | [100, 100, 100, 200] | [224..=255, ..] => None,
            [0 | 10 | 127, ..] | [100, 64..=127, ..] | [172, 16..=31, ..] => Some(Self::Private),
            [192, 168, ..] | [192, 0, 0, _] | [198, 18..=19, ..] => Some(Self::Private),
            _ => Some(Self::Public),
        }
    }

    fn of_v6(ip: Ipv6Addr) -> Option<Self> {
        let inner = |high: u16, low: u16| Self::of_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)));
        match ip.segments() {
            // Mapped, compatible, NAT64 and 6to4 addresses carry an IPv4 address. `::` and `::1` land in 0.0.0.0/8.
            [0, 0, 0, 0, 0, 0 | 0xffff, high, low] | [0x64, 0xff9b, _, _, _, _, high, low] => inner(high, low),
            [0x2002, high, low, ..] => inner(high, low),
            // The last is AWS's metadata service.
            [0xfe80..=0xfebf | 0xff00..=0xffff, ..] | [0xfd00, 0xec2, ..] => None,
            [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] => Some(Self::Private),
            _ => Some(Self::Public),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROM_PUBLIC: Source = Source::Content(Zone::Public);

    fn check(policy: &AddressPolicy, url: &str, source: Source) -> Result<Option<Zone>, Refusal> {
        policy.check_url(&url.parse().unwrap(), source)
    }

    #[test]
    fn ranges_fall_in_their_zones() {
        let private = "127.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 192.168.1.1 100.64.0.1 ::1 :: fd12::1 ::ffff:10.0.0.1 \
                       64:ff9b::7f00:1 2002:c0a8:101::";
        let never = "169.254.169.254 100.100.100.200 224.0.0.1 255.255.255.255 fe80::1 ff02::1 fd00:ec2::254 \
                     ::ffff:169.254.0.1";
        let public = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8";
        for (list, zone) in [(private, Some(Zone::Private)), (never, None), (public, Some(Zone::Public))] {
            for ip in list.split_whitespace() {
                assert_eq!(Zone::of(ip.parse().unwrap()), zone, "{ip}");
            }
        }
    }

    #[test]
    fn only_callers_and_private_content_reach_private_addresses() {
        let policy = AddressPolicy::default();
        for url in ["http://localhost:3000", "http://app.localhost.", "http://0x7f.1", "http://2130706433"] {
            assert_eq!(check(&policy, url, Source::Caller), Ok(Some(Zone::Private)));
            assert_eq!(check(&policy, url, Source::Content(Zone::Private)), Ok(Some(Zone::Private)));
            assert!(matches!(check(&policy, url, FROM_PUBLIC), Err(Refusal::PublicToPrivate(_))), "{url}");
        }
        let shared = AddressPolicy { refuse_private: true, ..policy };
        assert!(matches!(check(&shared, "http://[::1]", Source::Caller), Err(Refusal::PrivateClosed(_))));
    }

    #[test]
    fn a_watch_page_is_refused_under_any_name() {
        for url in ["http://127.0.0.1:1/.webrain-watch/k/", "https://box.test/a/../.webrain-watch/k/events"] {
            assert_eq!(check(&AddressPolicy::default(), url, Source::Caller), Err(Refusal::WatchPage), "{url}");
        }
    }

    #[test]
    fn other_schemes_are_refused() {
        for url in ["file:///etc/passwd", "data:text/html,x", "blob:http://a.test/1", "chrome://version"] {
            assert!(matches!(check(&AddressPolicy::default(), url, Source::Caller), Err(Refusal::Scheme(_))), "{url}");
        }
    }

    #[test]
    fn allowed_domains_cover_subdomains_however_they_are_typed() {
        for typed in ["shop.test", "*.Shop.Test", "https://shop.test:8443/cart"] {
            let policy = AddressPolicy { allow_domains: vec![typed.into()], ..Default::default() };
            assert_eq!(check(&policy, "https://img.shop.test/a", FROM_PUBLIC), Ok(None));
            for url in ["https://evilshop.test", "https://shop.test.evil.test", "https://shop.test@evil.test"] {
                assert!(matches!(check(&policy, url, Source::Caller), Err(Refusal::Domain { .. })), "{url}");
            }
        }
    }
}
