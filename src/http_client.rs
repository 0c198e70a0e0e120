//! A call's HTTP client: its policy, its proxy and its session's cookies and credentials.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use futures_util::future::BoxFuture;
use url::Url;
use webrain_browser::{Context, Cookie};
use webrain_net::{Client, Cookies, Jar, Options};

use crate::{Call, Context as _, Result};

/// The last client made. The next call is likely to want the same, and then keeps its connections.
static LAST: Mutex<Option<(Options, Client)>> = Mutex::new(None);

impl Call {
    /// A client that shares the session's cookies if it has a browser, and else keeps its own. It starts no browser.
    pub async fn http(&self) -> Result<Client> {
        let session = self.session_with_cookies().await?;
        // A clearance or a sign-in often holds only for the user agent that earned it.
        let user_agent = match &session {
            Some(session) => Some(session.context.browser().user_agent().await?),
            None => None,
        };
        let options = Options { policy: self.addresses(), proxy: self.proxy()?, user_agent };
        let client = {
            let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
            match &*last {
                Some((made_with, client)) if *made_with == options => client.clone(),
                _ => last.insert((options.clone(), Client::new(options)?)).1.clone(),
            }
        };
        let client = client.with_notes(self.http_notes.clone());
        let Some(session) = session else { return Ok(client.with_cookies(Arc::new(Jar::default()))) };
        let cookies = Arc::new(SessionCookies::of(&session.context).await?);
        Ok(client.with_cookies(cookies).with_credentials(session.context.basic_credentials()))
    }
}

/// A client for addresses that come from the settings, which no page had a say in, and which get no cookies.
pub fn own_client() -> Result<Client> {
    Ok(Client::new(Options::default())?)
}

/// A copy of a browser's cookies. What a server sets goes into both.
struct SessionCookies {
    jar: Jar,
    context: Context,
}

impl SessionCookies {
    async fn of(context: &Context) -> Result<Self> {
        let jar = Jar::default();
        for cookie in context.cookies().await.during("cannot read the session's cookies")? {
            let Cookie { name, value, domain, path, secure, .. } = cookie;
            let Ok(origin) = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))) else { continue };
            let domain_attribute = if domain.starts_with('.') { format!("; Domain={domain}") } else { String::new() };
            jar.add(
                &origin,
                &format!("{name}={value}; Path={path}{domain_attribute}{}", if secure { "; Secure" } else { "" }),
            );
        }
        Ok(Self { jar, context: context.clone() })
    }
}

impl Cookies for SessionCookies {
    fn header<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Option<String>> {
        self.jar.header(url)
    }

    fn store<'a>(&'a self, url: &'a Url, set_cookies: Vec<String>) -> BoxFuture<'a, ()> {
        Box::pin(async move {
            for set_cookie in set_cookies {
                if !self.jar.add(url, &set_cookie) {
                    continue;
                }
                let Some(cookie) = for_browser(url, &set_cookie) else { continue };
                // The browser refuses one that it would not take from the server either.
                if let Err(error) = self.context.set_cookies(&[cookie]).await {
                    tracing::debug!(%error, "a cookie was not passed on to the browser");
                }
            }
        })
    }
}

fn for_browser(url: &Url, set_cookie: &str) -> Option<Cookie> {
    let parsed = cookie::Cookie::parse(set_cookie).ok()?;
    let now = SystemTime::UNIX_EPOCH.elapsed().ok()?.as_secs_f64();
    let by_age = parsed.max_age().map(|age| now + age.as_seconds_f64());
    let expires = by_age.or_else(|| Some(parsed.expires_datetime()?.unix_timestamp() as f64));
    let folder = url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
    Some(Cookie {
        partition_key: None,
        name: parsed.name().to_owned(),
        value: parsed.value().to_owned(),
        domain: parsed
            .domain()
            .filter(|_| url.domain().is_some())
            .map_or(url.host_str()?.to_owned(), |domain| format!(".{domain}")),
        path: parsed.path().filter(|path| path.starts_with('/')).or(folder).unwrap_or("/").to_owned(),
        // Zero and below mean "when the session ends" to the browser, so a deletion is dated a second later.
        expires: expires.map_or(-1.0, |at| at.max(1.0)),
        http_only: parsed.http_only() == Some(true),
        secure: parsed.secure() == Some(true),
        same_site: parsed.same_site().map(|rule| rule.to_string()),
    })
}
