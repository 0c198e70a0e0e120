//! Connections: which route a request takes, and the policy's check on each.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Method;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::header::{self, HeaderMap, HeaderValue};
use tokio::time::Instant;
use url::Url;
use webrain_policy::{AddressPolicy, Source, Zone, certificate_accepted_note, is_loopback_name};

use crate::request::pass_credentials;
use crate::response::Deadline;
use crate::retry::{Backoff, RetryCause};
use crate::{Cookies, Error, Jar, Request, Response, body};

/// The default `User-Agent`.
pub const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; webrain/", env!("CARGO_PKG_VERSION"), ")");
const ACCEPT: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";
/// Without it some servers take us for a bot, and others pick an arbitrary language.
const ACCEPT_LANGUAGE: &str = "en-US,en;q=0.9";
/// The libraries stop at 100 headers and, over HTTP/2, at 16 KB. Sites send more, since browsers take 256 KB.
const MAX_HEADERS: usize = 1000;
const MAX_HEADER_BYTES: u32 = 256 << 10;

/// How a [`Client`] is set up.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Which addresses may be reached.
    pub policy: AddressPolicy,
    /// An `http`, `https` or `socks5` proxy for every request. Without one, the system's is used for public hosts.
    pub proxy: Option<String>,
    /// In place of [`USER_AGENT`].
    pub user_agent: Option<String>,
}

/// Sends requests. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
    cookies: Option<Arc<dyn Cookies>>,
    credentials: Arc<[Url]>,
    notes: Notes,
}

/// What the user should know about a client's requests, such as a certificate that was accepted unverified.
#[derive(Clone, Default)]
pub struct Notes(Arc<Mutex<BTreeSet<String>>>);

impl Notes {
    fn add(&self, note: String) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
    }

    /// Removes and returns them.
    pub fn take(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// How a pool treats certificates.
#[derive(Clone, Copy, PartialEq)]
enum Tls {
    /// It loads no roots, which takes longer than a local request.
    Unused,
    Verified,
    /// Only for the hosts of which the policy accepts any certificate.
    Unverified,
}

/// Each route has its own pool, so that a connection allowed to the caller is never reused for public content.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    Trusted,
    PublicOnly,
    Proxied,
}

struct Shared {
    options: Options,
    proxy: Option<reqwest::Proxy>,
    system_proxy: Matcher,
    /// By route, then by their use of TLS.
    pools: [[OnceLock<Result<reqwest::Client, Error>>; 3]; 3],
}

impl Client {
    /// A client that keeps no cookies from one request to the next.
    pub fn new(options: Options) -> Result<Self, Error> {
        // The proxy is to look names up, as it does for a browser. Only `socks5h` says so to reqwest.
        let proxy = options.proxy.as_ref().map(|proxy| proxy.replacen("socks5://", "socks5h://", 1));
        let proxy = proxy.map(reqwest::Proxy::all).transpose();
        let proxy =
            proxy.map_err(|_| Error::Setup("write the proxy as http://host:port or socks5://host:port".into()))?;
        let shared = Shared { options, proxy, system_proxy: Matcher::from_system(), pools: Default::default() };
        Ok(Self { shared: Arc::new(shared), cookies: None, credentials: Arc::default(), notes: Notes::default() })
    }

    /// The same client, adding to these notes.
    pub fn with_notes(&self, notes: Notes) -> Self {
        Self { notes, ..self.clone() }
    }

    /// The same client, sending and keeping these cookies.
    pub fn with_cookies(&self, cookies: Arc<dyn Cookies>) -> Self {
        Self { cookies: Some(cookies), ..self.clone() }
    }

    /// The same client, sending the user name and password in each of these addresses to its origin.
    ///
    /// They take precedence over any that it had.
    pub fn with_credentials(&self, mut addresses: Vec<Url>) -> Self {
        addresses.extend_from_slice(&self.credentials);
        Self { credentials: addresses.into(), ..self.clone() }
    }

    /// `url` with the user name and password that this client has for its origin, unless it has its own.
    pub fn add_credentials(&self, url: &Url) -> Url {
        let mut url = url.clone();
        for known in self.credentials.iter() {
            pass_credentials(known, &mut url);
        }
        url
    }

    /// The `Cookie` header that this client would send to `url`.
    pub async fn cookie_header(&self, url: &Url) -> Option<String> {
        self.cookies.as_ref()?.header(url).await
    }

    /// The policy that this client follows.
    pub fn policy(&self) -> &AddressPolicy {
        &self.shared.options.policy
    }

    /// Sends a request and follows its redirects.
    pub async fn send(&self, mut request: Request) -> Result<Response, Error> {
        // Many sites set a cookie and redirect until they see it again.
        let cookies = self.cookies.clone().unwrap_or_else(|| Arc::new(Jar::default()));
        let deadline = Deadline { start: Instant::now(), timeout: request.timeout };
        loop {
            let response = deadline.enforce(&request.url, self.exchange(&request, Some(&*cookies), deadline)).await?;
            match request.follow(&response)? {
                Some(next) => request = next,
                None => return Ok(response),
            }
        }
    }

    /// Sends a request, and again while the server answers that it is busy.
    pub async fn send_with_retries(&self, request: Request) -> Result<Response, Error> {
        let mut backoff = Backoff::default();
        loop {
            let response = self.send(request.clone()).await?;
            if !backoff.wait(RetryCause::of_busy_status(response.status, &response.headers)).await {
                return Ok(response);
            }
        }
    }

    /// Sends a request and follows nothing, for callers that check each hop with [`Request::follow`].
    pub async fn hop(&self, request: &Request) -> Result<Response, Error> {
        let deadline = Deadline { start: Instant::now(), timeout: request.timeout };
        deadline.enforce(&request.url, self.exchange(request, self.cookies.as_deref(), deadline)).await
    }

    async fn exchange(
        &self,
        request: &Request,
        cookies: Option<&dyn Cookies>,
        deadline: Deadline,
    ) -> Result<Response, Error> {
        let Request { url, source, .. } = request;
        let mut zone = self.policy().check_url(url, *source)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(webrain_policy::Refusal::Scheme(url.scheme().to_owned()).into());
        }
        let route = self.shared.route(url, *source, zone);
        if route == Route::Proxied {
            // The proxy makes the connection, so the name is all that can be checked.
            zone = Some(self.policy().resolve(url, *source).await?);
        }
        let mut headers = request.headers.clone();
        if let Some(cookies) = cookies
            && !headers.contains_key(header::COOKIE)
            && let Some(value) = cookies.header(url).await
            && let Ok(value) = HeaderValue::from_bytes(value.as_bytes())
        {
            headers.insert(header::COOKIE, value);
        }
        // A wrong length from the caller would cut the body short, and some servers refuse a POST without one.
        headers.remove(header::CONTENT_LENGTH);
        if matches!(request.method, Method::POST | Method::PUT | Method::PATCH) {
            headers.insert(header::CONTENT_LENGTH, request.body.as_ref().map_or(0, |body| body.len()).into());
        }
        let response = self.transmit(request, headers, route).await.map_err(|error| match error {
            Error::Connect { host, cause } if route == Route::Proxied => {
                Error::Connect { host: format!("{host} through the proxy"), cause }
            }
            other => other,
        })?;
        if route != Route::Proxied
            && let Some(peer) = response.remote_addr()
        {
            zone = Some(self.policy().check_ip(peer.ip(), *source)?);
        }
        if let Some(cookies) = cookies
            && response.headers().contains_key(header::SET_COOKIE)
        {
            let set = response.headers().get_all(header::SET_COOKIE).iter();
            let set = set.map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned()).collect();
            cookies.store(url, set).await;
        }
        Ok(Response::new(request, response, zone.unwrap_or(Zone::Public), deadline))
    }

    /// A failed handshake sends nothing, so a development server whose certificate fails can safely be asked again.
    async fn transmit(&self, request: &Request, headers: HeaderMap, route: Route) -> Result<reqwest::Response, Error> {
        let url = &request.url;
        let target = if headers.contains_key(header::AUTHORIZATION) { url.clone() } else { self.add_credentials(url) };
        let send = async |tls| {
            let pool = self.shared.pool(route, tls)?;
            let mut outgoing = pool.request(request.method.clone(), target.clone()).headers(headers.clone());
            if let Some(body) = &request.body {
                outgoing = outgoing.body(body.clone());
            }
            outgoing.send().await.map_err(|error| Error::transport(url, error))
        };
        let uses_tls = url.scheme() == "https" || route == Route::Proxied;
        match send(if uses_tls { Tls::Verified } else { Tls::Unused }).await {
            Err(Error::Certificate { .. }) if self.shared.may_skip_verifying(url, route) => {
                let response = send(Tls::Unverified).await?;
                self.notes.add(certificate_accepted_note(url));
                Ok(response)
            }
            sent => sent,
        }
    }
}

impl Shared {
    /// An unverified pool would not verify an HTTPS proxy either, and that is another host.
    fn may_skip_verifying(&self, url: &Url, route: Route) -> bool {
        let proxy = self.options.proxy.clone().or_else(|| {
            let intercept = self.system_proxy.intercept(&url.as_str().parse().ok()?)?;
            Some(intercept.uri().to_string())
        });
        let has_https_proxy = route == Route::Proxied && proxy.is_some_and(|proxy| proxy.starts_with("https:"));
        self.options.policy.accepts_any_certificate(url) && !has_https_proxy
    }

    fn route(&self, url: &Url, source: Source, zone: Option<Zone>) -> Route {
        let by_system = || url.as_str().parse().is_ok_and(|uri| self.system_proxy.intercept(&uri).is_some());
        if self.proxy.is_some() || (zone != Some(Zone::Private) && by_system()) {
            Route::Proxied
        } else if source == Source::Content(Zone::Public) {
            Route::PublicOnly
        } else {
            Route::Trusted
        }
    }

    fn pool(&self, route: Route, tls: Tls) -> Result<&reqwest::Client, Error> {
        self.pools[route as usize][tls as usize].get_or_init(|| self.open(route, tls)).as_ref().map_err(Clone::clone)
    }

    fn open(&self, route: Route, tls: Tls) -> Result<reqwest::Client, Error> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring builds with a C compiler alone, on every platform")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .http1_max_headers(MAX_HEADERS)
            .http2_max_header_list_size(MAX_HEADER_BYTES)
            // Browsers read on past headers that are not well formed, so servers go on sending them.
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_allow_spaces_after_header_name_in_responses(true)
            .http1_ignore_invalid_headers_in_responses(true)
            .no_decompression()
            .user_agent(self.options.user_agent.as_deref().unwrap_or(USER_AGENT))
            .default_headers(HeaderMap::from_iter([
                (header::ACCEPT, HeaderValue::from_static(ACCEPT)),
                (header::ACCEPT_ENCODING, HeaderValue::from_static(body::ACCEPT_ENCODING)),
                (header::ACCEPT_LANGUAGE, HeaderValue::from_static(ACCEPT_LANGUAGE)),
            ]));
        let checked = |source| CheckedDns { policy: self.options.policy.clone(), source };
        let builder = match (route, &self.proxy) {
            (Route::Proxied, Some(proxy)) => builder.proxy(proxy.clone()),
            (Route::Proxied, None) => builder,
            (Route::Trusted, _) => builder.no_proxy().dns_resolver(checked(Source::Caller)),
            (Route::PublicOnly, _) => builder.no_proxy().dns_resolver(checked(Source::Content(Zone::Public))),
        };
        let builder = match tls {
            Tls::Unused => builder.tls_certs_only([]),
            Tls::Verified => builder,
            Tls::Unverified => builder.tls_danger_accept_invalid_certs(true),
        };
        builder.build().map_err(|error| Error::Setup(std::error::Error::source(&error).unwrap_or(&error).to_string()))
    }
}

/// Checks the very addresses that are then connected to, so a name cannot change between check and use.
#[derive(Clone)]
struct CheckedDns {
    policy: AddressPolicy,
    source: Source,
}

impl Resolve for CheckedDns {
    fn resolve(&self, name: Name) -> Resolving {
        let Self { policy, source } = self.clone();
        Box::pin(async move {
            // As in a browser, no name server has a say in where `app.localhost` is.
            let name = if is_loopback_name(name.as_str()) { "localhost" } else { name.as_str() };
            let found: Vec<SocketAddr> = tokio::net::lookup_host((name, 0)).await?.collect();
            for address in &found {
                policy.check_ip(address.ip(), source)?;
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_name_that_resolves_to_a_private_address_is_refused_to_public_content() {
        let resolve =
            |source| CheckedDns { policy: AddressPolicy::default(), source }.resolve("localhost".parse().unwrap());
        assert!(resolve(Source::Caller).await.is_ok());
        let refused = resolve(Source::Content(Zone::Public)).await.err().unwrap();
        assert!(refused.is::<webrain_policy::Refusal>());
    }
}
