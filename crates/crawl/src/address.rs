//! One spelling for each address, so that a page is crawled once however it is linked.

use std::borrow::Cow;
use std::fmt::Write;

use sha2::{Digest, Sha256};
use url::{Position, Url};
use webrain_policy::{has_credentials, without_credentials};

/// Parameters that follow a visitor and never choose a page. Names that start with `utm_` count too.
const TRACKING: [&str; 13] = [
    "_ga", "_gl", "_hsenc", "_hsmi", "dclid", "fbclid", "gbraid", "gclid", "mc_cid", "mc_eid", "msclkid", "wbraid",
    "yclid",
];

/// Parameters that hold the id of a session.
pub(crate) const SESSION_IDS: [&str; 2] = ["jsessionid", "phpsessid"];

/// The path and query in a fragment such as `#/users?page=2` or `#!/users`, by which an application chooses its page.
pub(crate) fn route(url: &Url) -> Option<&str> {
    let fragment = url.fragment()?;
    Some(fragment.strip_prefix('!').unwrap_or(fragment)).filter(|route| route.starts_with('/') && *route != "/")
}

/// The address that an application would use for a route if it did without fragments.
pub(crate) fn with_route_as_path(url: &Url) -> Cow<'_, Url> {
    route(url).and_then(|route| url.join(&format!(".{route}")).ok()).map_or(Cow::Borrowed(url), Cow::Owned)
}

/// The address to keep: without credentials, tracking parameters, a session id or a fragment that is no route.
pub(crate) fn clean(mut url: Url) -> Url {
    if route(&url).is_none() {
        url.set_fragment(None);
    }
    if has_credentials(&url) {
        url = without_credentials(&url);
    }
    if let Some((path, _)) = url.path().split_once(";jsessionid=") {
        let path = path.to_owned();
        url.set_path(&path);
    }
    if let Some(query) = url.query().filter(|query| query.is_empty() || query.split('&').any(is_tracking)) {
        let kept = query.split('&').filter(|pair| !is_tracking(pair)).collect::<Vec<_>>().join("&");
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    url
}

fn is_tracking(pair: &str) -> bool {
    let name = name_of(pair);
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("utm_"))
        || TRACKING.iter().chain(&SESSION_IDS).any(|known| name.eq_ignore_ascii_case(known))
}

fn name_of(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(name, _)| name)
}

/// The scheme, host and port, which is what one robots.txt governs.
pub(crate) fn origin(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort])
}

/// The host without `www.`, and its port unless that is the scheme's own.
pub(crate) fn site(url: &Url) -> &str {
    let host = &url[Position::BeforeHost..Position::AfterPort];
    host.strip_prefix("www.").unwrap_or(host)
}

/// Equal for cleaned addresses that differ only in their escapes or the order of their parameters.
pub(crate) fn key(role: &str, url: &Url) -> i64 {
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let mut query = sorted_query(url);
    if let Some(route) = route(url) {
        query.extend(["#", &normalise_escapes(route)]);
    }
    digest(&[role, url.scheme(), host, &normalise_escapes(url.path()), &query])
}

/// Equal for addresses that are usually, but not always, the same page: with and without `www.`, TLS, a final slash
/// or `index.html`, or the query of a route.
pub(crate) fn twin_key(url: &Url) -> i64 {
    content_key(url, route(url).and_then(|route| route.split('?').next()).unwrap_or_default())
}

/// Equal for twin addresses whose content has the same hash.
pub(crate) fn content_key(url: &Url, hash: &str) -> i64 {
    let path = normalise_escapes(url.path());
    let (folder, file) = path.rsplit_once('/').unwrap_or_default();
    let path = if matches!(file, "" | "index.html" | "index.htm" | "index.php") { folder } else { &path };
    digest(&["twin", site(url), path, &sorted_query(url), hash])
}

fn sorted_query(url: &Url) -> String {
    let Some(query) = url.query().map(normalise_escapes) else { return String::new() };
    let mut pairs: Vec<_> = query.split('&').filter(|pair| !pair.is_empty()).collect();
    // By name only: the order of one name's values can matter.
    pairs.sort_by_key(|pair| name_of(pair));
    pairs.join("&").replace('+', "%20")
}

/// A hash that is the same on every machine, and that a site cannot aim at another page's.
pub(crate) fn digest(parts: &[&str]) -> i64 {
    let hash = parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0])).finalize();
    i64::from_le_bytes(std::array::from_fn(|index| hash[index]))
}

/// Decodes the escapes that RFC 3986 calls needless, writes the rest in upper case, and escapes what must be.
pub(crate) fn normalise_escapes(text: &str) -> Cow<'_, str> {
    let plain = |byte: u8| byte.is_ascii_graphic() && !b"%\"<>`{}'".contains(&byte);
    if text.bytes().all(plain) {
        return text.into();
    }
    let digit = |at: usize| char::from(*text.as_bytes().get(at)?).to_digit(16);
    let (mut out, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(&byte) = text.as_bytes().get(at) {
        let escaped = digit(at + 1).zip(digit(at + 2)).filter(|_| byte == b'%').map(|(high, low)| high * 16 + low);
        at += if escaped.is_some() { 3 } else { 1 };
        match escaped.map(|value| value as u8) {
            Some(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => out.push(byte.into()),
            None if plain(byte) => out.push(byte.into()),
            other => drop(write!(out, "%{:02X}", other.unwrap_or(byte))),
        }
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn key_of(url: &str) -> i64 {
        key("page", &clean(url.parse().unwrap()))
    }

    #[test]
    fn spellings_of_one_address_share_a_key() {
        for spelling in [
            "HTTP://Site.Test:80/a/../%7eann?b=2&a=x+y#top",
            "http://user:secret@site.test/~ann?a=x%20y&utm_source=mail&b=2&",
            "http://site.test/~ann;jsessionid=0A?a=x y&b=2&FBCLID=1",
        ] {
            assert_eq!(key_of(spelling), key_of("http://site.test/~ann?a=x%20y&b=2"), "{spelling}");
        }
        assert_eq!(clean("http://site.test/?utm_medium=x#a".parse().unwrap()).as_str(), "http://site.test/");
    }

    #[test]
    fn addresses_that_can_be_other_pages_keep_their_own_keys() {
        for (one, other) in
            [("/a", "/A"), ("/a", "/a/"), ("/a%2Fb", "/a/b"), ("/?s=1&s=2", "/?s=2&s=1"), ("/#/a", "/#!/b")]
        {
            assert_ne!(key_of(&format!("http://site.test{one}")), key_of(&format!("http://site.test{other}")));
        }
    }

    #[test]
    fn an_index_page_is_its_folder_only_when_the_content_agrees() {
        let twin = |url: &str, content| content_key(&url.parse().unwrap(), content);
        assert_eq!(twin("http://site.test/a/index.html", "x"), twin("https://www.site.test/a", "x"));
        assert_ne!(twin("http://site.test/a/index.html", "x"), twin("http://site.test/a/", "y"));
        assert_ne!(twin("http://site.test/a", "x"), twin("http://site.test/b", "x"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn normalising_twice_changes_nothing(text in "([%a2F7e/ ]|\\PC){0,20}") {
            let once = normalise_escapes(&text);
            prop_assert_eq!(&normalise_escapes(&once), &once);
        }
    }
}
