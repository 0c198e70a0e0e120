//! Where a request's cookies come from and go to.

use futures_util::future::{self, BoxFuture, FutureExt};
use reqwest::cookie::CookieStore;
use url::Url;

/// A store of cookies, asked again at every hop. A session answers from its browser.
pub trait Cookies: Send + Sync {
    /// The `Cookie` header for a request to `url`.
    fn header<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Option<String>>;

    /// Keeps the `Set-Cookie` values that `url` answered with.
    fn store<'a>(&'a self, url: &'a Url, set_cookies: Vec<String>) -> BoxFuture<'a, ()>;
}

/// Cookies kept in memory.
#[derive(Debug, Default)]
pub struct Jar(reqwest::cookie::Jar);

impl Jar {
    /// Keeps one `Set-Cookie` value and says so, unless it is for another site or for a whole public suffix.
    pub fn add(&self, url: &Url, set_cookie: &str) -> bool {
        let host = url.host_str().unwrap_or_default();
        let attributes = set_cookie.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
        let is_own = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("domain")).all(|(_, domain)| {
            let domain = domain.trim().trim_start_matches('.').to_ascii_lowercase();
            let is_above = url.domain().is_some() && host.ends_with(&format!(".{domain}"));
            domain.is_empty() || domain == host || (is_above && psl::domain_str(&domain).is_some())
        });
        if is_own {
            self.0.add_cookie_str(set_cookie, url);
        }
        is_own
    }

    /// The `Cookie` header for a request to `url`.
    pub fn get(&self, url: &Url) -> Option<String> {
        self.0.cookies(url).map(|header| String::from_utf8_lossy(header.as_bytes()).into_owned())
    }
}

impl Cookies for Jar {
    fn header<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Option<String>> {
        future::ready(self.get(url)).boxed()
    }

    fn store<'a>(&'a self, url: &'a Url, set_cookies: Vec<String>) -> BoxFuture<'a, ()> {
        for set_cookie in set_cookies {
            self.add(url, &set_cookie);
        }
        future::ready(()).boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_for_another_site_or_a_public_suffix_is_dropped() {
        let url = |text| Url::parse(text).unwrap();
        let jar = Jar::default();
        jar.add(&url("https://a.example.co.uk/"), "wide=1; Domain=.CO.uk");
        assert!(!jar.add(&url("https://a.example.co.uk/"), "foreign=1; Domain=other.co.uk"));
        jar.add(&url("https://a.example.co.uk/"), "own=1; Domain=example.co.uk");
        assert_eq!(jar.get(&url("https://other.co.uk/")), None);
        assert_eq!(jar.get(&url("https://b.example.co.uk/")).as_deref(), Some("own=1"));
    }
}
