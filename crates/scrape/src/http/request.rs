//! A request, and what of it may follow a redirect.

use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::{Host, Url};
use webrain_policy::{Source, Zone};

use super::{Error, Response};

/// The most redirects that are followed, as in browsers.
pub const MAX_REDIRECTS: u8 = 20;
/// The default cap on a body after decompression.
pub const MAX_BODY_BYTES: u64 = 32 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);

/// No top-level domain is spelled like these, so a mistyped path need not be sent to a name server.
const FILE_ENDINGS: [&str; 6] = ["htm", "html", "xhtml", "pdf", "txt", "json"];

/// Any other header may be a credential, whatever its name.
const HARMLESS_HEADERS: [HeaderName; 4] = [header::ACCEPT, header::ACCEPT_LANGUAGE, header::RANGE, header::USER_AGENT];

/// One request.
#[derive(Clone, Debug)]
pub struct Request {
    /// Where to.
    pub url: Url,
    /// Who named the address.
    pub source: Source,
    /// `GET` unless changed.
    pub method: Method,
    /// Headers for this origin alone.
    pub headers: HeaderMap,
    /// What to send.
    pub body: Option<Bytes>,
    /// The time for the whole exchange, body included. Without one, only a stall ends it.
    pub timeout: Option<Duration>,
    /// The cap on the body after decompression.
    pub max_bytes: u64,
    redirects: u8,
}

impl Request {
    /// A `GET` with the default limits.
    pub fn get(url: Url, source: Source) -> Self {
        Self {
            url,
            source,
            method: Method::GET,
            headers: HeaderMap::new(),
            body: None,
            timeout: Some(TIMEOUT),
            max_bytes: MAX_BODY_BYTES,
            redirects: 0,
        }
    }

    /// The request that `response` redirects to, if it does.
    ///
    /// A redirect that would send the body to another origin is not followed: it is the answer.
    pub fn follow(&self, response: &Response) -> Result<Option<Self>, Error> {
        let location = response.headers.get(header::LOCATION).map(|value| String::from_utf8_lossy(value.as_bytes()));
        match location {
            Some(location) if matches!(response.status, 301 | 302 | 303 | 307 | 308) => {
                let url = response.url.join(&location).map_err(|_| Error::Address(location.into_owned()))?;
                self.redirect(url, response.status, response.zone)
            }
            _ => Ok(None),
        }
    }

    /// The request for `url`, to which an answer from `zone` sent us on.
    pub fn redirect(&self, url: Url, status: u16, zone: Zone) -> Result<Option<Self>, Error> {
        if self.redirects >= MAX_REDIRECTS {
            return Err(Error::Redirects(without_credentials(&self.url).into()));
        }
        // Once public content has had a say, a later hop cannot win the trust back.
        let zone = if self.source == Source::Content(Zone::Public) { Zone::Public } else { zone };
        let mut next = Self { url, source: Source::Content(zone), redirects: self.redirects + 1, ..self.clone() };
        if (status == 303 && self.method != Method::HEAD) || (status <= 302 && self.method == Method::POST) {
            next.method = Method::GET;
            next.body = None;
            next.headers.remove(header::CONTENT_TYPE);
        }
        if !shares_credentials(&self.url, &next.url) {
            if next.body.is_some() {
                return Ok(None);
            }
            let harmless = next.headers.iter().filter(|(name, _)| HARMLESS_HEADERS.contains(name));
            next.headers = harmless.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        pass_credentials(&self.url, &mut next.url);
        Ok(Some(next))
    }
}

/// Gives `to` the user name and password in `from`, if it may have them and has none of its own.
pub fn pass_credentials(from: &Url, to: &mut Url) {
    if (!from.username().is_empty() || from.password().is_some())
        && to.username().is_empty()
        && to.password().is_none()
        && shares_credentials(from, to)
    {
        // These fail only for an address without a host, which shares no origin.
        let _ = (to.set_username(from.username()), to.set_password(from.password()));
    }
}

/// The same origin, or its move from `http` to `https`.
fn shares_credentials(from: &Url, to: &Url) -> bool {
    let upgrade = (from.scheme(), to.scheme()) == ("http", "https") && from.port().or(to.port()).is_none();
    from.origin() == to.origin() || (upgrade && from.host() == to.host())
}

/// The address as it may be shown, and as links are resolved against it.
pub(crate) fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    if !url.username().is_empty() || url.password().is_some() {
        let _ = (url.set_username(""), url.set_password(None));
    }
    url
}

/// An address as it was typed, for a reply or a file: unless it has a password, which is left out.
pub fn as_shown(typed: &str) -> String {
    let with_password = Some(typed).filter(|typed| typed.contains('@')).and_then(|typed| parse_address(typed).ok());
    let with_password = with_password.filter(|url| url.password().is_some());
    with_password.map_or_else(|| typed.to_owned(), |url| without_credentials(&url).into())
}

/// Reads an address as people type it: `example.com/a` is `https`, and `localhost:3000` is `http`.
pub fn parse_address(typed: &str) -> Result<Url, Error> {
    let bare = typed.trim().trim_start_matches('<').trim_end_matches('>');
    let port_follows = |url: &Url| url.cannot_be_a_base() && url.path().starts_with(|c: char| c.is_ascii_digit());
    if let Some(url) = Url::parse(bare).ok().filter(|url| !port_follows(url)) {
        return Ok(url);
    }
    let invalid = || Error::Address(typed.to_owned());
    let bare = bare.strip_prefix("//").unwrap_or(bare);
    if bare.starts_with(['/', '.', '\\']) || bare.split(['/', '?']).next().is_some_and(|host| host.ends_with(':')) {
        return Err(invalid());
    }
    let plain = Url::parse(&format!("http://{bare}")).map_err(|_| invalid())?;
    let is_file_name = |name: &str| {
        name.rsplit_once('.').is_some_and(|(_, last)| FILE_ENDINGS.contains(&last.to_ascii_lowercase().as_str()))
    };
    let is_folder = |name: &str| !name.contains('.') && name != "localhost" && plain.port().is_none();
    if plain.domain().is_some_and(|name| is_file_name(name) || (is_folder(name) && is_file_name(plain.path()))) {
        return Err(Error::NoFile(typed.to_owned()));
    }
    let public_name = |name: &str| name.contains('.') && !name.ends_with(".localhost");
    match (plain.host(), plain.port()) {
        (_, Some(443)) => Url::parse(&format!("https://{bare}")).map_err(|_| invalid()),
        (Some(Host::Domain(name)), None) if public_name(name) => {
            Url::parse(&format!("https://{bare}")).map_err(|_| invalid())
        }
        _ => Ok(plain),
    }
}

/// Reads `Name: value` lines.
pub fn parse_headers(lines: &[impl AsRef<str>]) -> Result<HeaderMap, Error> {
    let parse = |line: &str| {
        let (name, value) = line.split_once(':')?;
        Some((HeaderName::try_from(name.trim()).ok()?, HeaderValue::from_bytes(value.trim().as_bytes()).ok()?))
    };
    let mut headers = HeaderMap::new();
    for (index, line) in lines.iter().enumerate() {
        let (name, value) = parse(line.as_ref()).ok_or(Error::Header(index + 1))?;
        headers.try_append(name, value).map_err(|_| Error::Header(index + 1))?;
    }
    Ok(headers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn typed_addresses_get_the_scheme_that_people_mean() {
        for (typed, meant) in [
            (" example.com/a?b=http://c ", "https://example.com/a?b=http://c"),
            ("HTTP://Example.com", "http://example.com/"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1:8080", "http://127.0.0.1:8080/"),
            ("example.com:443", "https://example.com/"),
            ("<https://example.com/>", "https://example.com/"),
        ] {
            assert_eq!(parse_address(typed).unwrap().as_str(), meant);
        }
        for typed in ["", "two words", "/a/path", "http://", "saved.HTML", "pages/saved.html"] {
            assert!(parse_address(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn credentials_survive_only_within_an_origin_or_its_upgrade() {
        let mut request = Request::get(url("http://ann:pw@a.test/"), Source::Caller);
        request.headers = parse_headers(&["X-Key: 1", "Accept: text/csv"]).unwrap();
        for (to, kept) in [
            ("http://a.test/next", true),
            ("https://a.test/", true),
            ("http://a.test:81/", false),
            ("https://sub.a.test/", false),
        ] {
            let next = request.redirect(url(to), 302, Zone::Public).unwrap().unwrap();
            assert_eq!((next.headers.contains_key("x-key"), next.url.password().is_some()), (kept, kept), "{to}");
            assert!(next.headers.contains_key("accept"));
        }
    }

    #[test]
    fn a_body_is_not_sent_on_to_another_origin() {
        let mut post = Request::get(url("https://a.test/"), Source::Caller);
        (post.method, post.body) = (Method::POST, Some("password=1".into()));
        assert!(post.redirect(url("https://b.test/"), 307, Zone::Public).unwrap().is_none());
        let get = post.redirect(url("https://b.test/"), 302, Zone::Public).unwrap().unwrap();
        assert_eq!((get.method, get.body), (Method::GET, None));
    }

    #[test]
    fn a_redirect_from_a_public_address_may_not_go_private() {
        let request = Request::get(url("https://a.test/"), Source::Caller);
        let next = request.redirect(url("http://10.0.0.1/"), 302, Zone::Public).unwrap().unwrap();
        assert!(webrain_policy::AddressPolicy::default().check_url(&next.url, next.source).is_err());
    }

    #[test]
    fn a_header_cannot_smuggle_another() {
        assert!(matches!(parse_headers(&["A: 1", "B: 2\r\nC: 3"]), Err(Error::Header(2))));
    }
}
