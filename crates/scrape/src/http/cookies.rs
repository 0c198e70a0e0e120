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
    /// Keeps one `Set-Cookie` value, unless it is for a whole public suffix and so would reach other sites.
    pub fn add(&self, url: &Url, set_cookie: &str) {
        let attributes = set_cookie.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
        let too_wide = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("domain")).any(|(_, domain)| {
            let domain = domain.trim().trim_start_matches('.').to_ascii_lowercase();
            !domain.is_empty() && url.host_str() != Some(&domain) && psl::domain_str(&domain).is_none()
        });
        if !too_wide {
            self.0.add_cookie_str(set_cookie, url);
        }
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
        set_cookies.iter().for_each(|set_cookie| self.add(url, set_cookie));
        future::ready(()).boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cookie_for_a_public_suffix_is_dropped() {
        let url = |text| Url::parse(text).unwrap();
        let jar = Jar::default();
        jar.add(&url("https://a.example.co.uk/"), "wide=1; Domain=.CO.uk");
        jar.add(&url("https://a.example.co.uk/"), "own=1; Domain=example.co.uk");
        assert_eq!(jar.get(&url("https://other.co.uk/")), None);
        assert_eq!(jar.get(&url("https://b.example.co.uk/")).as_deref(), Some("own=1"));
    }
}
