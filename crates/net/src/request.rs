//! A request, and what of it may follow a redirect.

use std::time::Duration;

use bytes::Bytes;
use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Url;
use webrain_policy::{Source, Zone, has_credentials, without_credentials};

use super::{Error, Response};

/// The most redirects that are followed, as in browsers.
pub const MAX_REDIRECTS: u8 = 20;
/// The default cap on a body after decompression.
pub const MAX_BODY_BYTES: u64 = 32 << 20;
const TIMEOUT: Duration = Duration::from_secs(30);

/// The headers that follow a redirect to another origin. Any other may be a credential, whatever its name.
const CROSS_ORIGIN_HEADERS: [HeaderName; 4] =
    [header::ACCEPT, header::ACCEPT_LANGUAGE, header::RANGE, header::USER_AGENT];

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

    /// The request for `url`, to which a server in `zone` redirected.
    pub fn redirect(&self, url: Url, status: u16, zone: Zone) -> Result<Option<Self>, Error> {
        if self.redirects >= MAX_REDIRECTS {
            return Err(Error::Redirects(without_credentials(&self.url).into()));
        }
        // A chain that has passed through a public server stays untrusted.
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
            let kept = next.headers.iter().filter(|(name, _)| CROSS_ORIGIN_HEADERS.contains(name));
            next.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        pass_credentials(&self.url, &mut next.url);
        Ok(Some(next))
    }
}

/// Gives `to` the user name and password in `from`, if it may have them and has none of its own.
pub(crate) fn pass_credentials(from: &Url, to: &mut Url) {
    if has_credentials(from) && !has_credentials(to) && shares_credentials(from, to) {
        // These fail only for an address without a host, which shares no origin.
        let _ = to.set_username(from.username());
        let _ = to.set_password(from.password());
    }
}

/// The same origin, or its move from `http` to `https`.
fn shares_credentials(from: &Url, to: &Url) -> bool {
    let upgrade = (from.scheme(), to.scheme()) == ("http", "https") && from.port().or(to.port()).is_none();
    from.origin() == to.origin() || (upgrade && from.host() == to.host())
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
        post.method = Method::POST;
        post.body = Some("password=1".into());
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
