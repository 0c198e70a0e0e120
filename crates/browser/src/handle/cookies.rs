//! A context's cookies.

use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::{Context, Error, Result};

/// A cookie, as the browser keeps it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Cookie {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: String,
    /// Its host, or with a leading dot a domain and its subdomains.
    pub domain: String,
    /// The path under which it is sent.
    pub path: String,
    /// When it expires, in seconds since 1970; negative for the end of the session.
    pub expires: f64,
    /// Whether scripts cannot read it.
    pub http_only: bool,
    /// Whether it is sent only over HTTPS.
    pub secure: bool,
    /// `Strict`, `Lax` or `None`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    /// For a partitioned cookie, `{topLevelSite, hasCrossSiteAncestor}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partition_key: Option<serde_json::Value>,
}

impl Cookie {
    fn is_for(&self, host: &str) -> bool {
        match self.domain.strip_prefix('.') {
            Some(domain) => host == domain || host.ends_with(&self.domain),
            None => host == self.domain,
        }
    }
}

impl Context {
    /// Every cookie.
    pub async fn cookies(&self) -> Result<Vec<Cookie>> {
        let mut stored = self.root().call("Storage.getCookies", self.data.scoped(json!({}))).await?;
        serde_json::from_value(stored["cookies"].take())
            .map_err(|_| Error::Protocol("the browser's cookies could not be read".into()))
    }

    /// The cookies that the caller may know of: in the user's own profile, those of the origins that were visited.
    pub async fn visited_cookies(&self) -> Result<Vec<Cookie>> {
        self.visited_cookies_and(|_| false).await
    }

    /// The same, and those that are `needed`.
    pub async fn visited_cookies_and(&self, needed: impl Fn(&Cookie) -> bool) -> Result<Vec<Cookie>> {
        let mut cookies = self.cookies().await?;
        if self.is_users_profile() {
            let visited: Vec<Url> = self.state().origins.iter().filter_map(|origin| origin.parse().ok()).collect();
            cookies.retain(|cookie| {
                needed(cookie) || visited.iter().filter_map(Url::host_str).any(|host| cookie.is_for(host))
            });
        }
        Ok(cookies)
    }

    /// Adds cookies, replacing those of the same name, domain and path.
    pub async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.root().call("Storage.setCookies", self.data.scoped(json!({ "cookies": cookies }))).await?;
        Ok(())
    }
}
