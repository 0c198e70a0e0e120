//! An entry's public fields, the origins that it trusts, and its secrets.

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::error::{Result, VaultError};
use crate::{Account, Seed};

const MAX_VALUE_CHARS: usize = 1024;
const MAX_ADDRESS_BYTES: usize = 8192;
const MAX_ORIGINS: usize = 64;

/// All of an entry that is not secret. Each field is authenticated along with the secrets.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Whose entry this is.
    #[serde(flatten)]
    pub account: Account,
    /// The sign-in page.
    pub url: Url,
    /// The name to sign in with.
    pub username: String,
    /// The only origins that may receive the secrets; the first is that of `url`.
    pub origins: Vec<String>,
}

impl Entry {
    /// An address with no scheme is taken as `https`.
    pub fn new(account: Account, url: &str, username: &str, extra_origins: &[String]) -> Result<Self> {
        if extra_origins.len() > MAX_ORIGINS {
            return Err(VaultError::BadValue { what: "entry", why: format!("has more than {MAX_ORIGINS} origins") });
        }
        let url = address(url)?;
        let mut origins = vec![url.origin().ascii_serialization()];
        for given in extra_origins {
            let origin = address(given)?.origin().ascii_serialization();
            if !origins.contains(&origin) {
                origins.push(origin);
            }
        }
        Ok(Self { account, url, username: checked_username(username)?, origins })
    }

    /// Whether a document at `address` (an origin or a whole address) may receive the secrets: scheme, host and
    /// port must all match.
    pub fn allows(&self, address: &str) -> bool {
        Url::parse(address).is_ok_and(|url| {
            matches!(url.scheme(), "http" | "https") && self.origins.contains(&url.origin().ascii_serialization())
        })
    }
}

/// An entry's secrets.
#[derive(Debug, Clone)]
pub struct Credentials {
    /// The password, exactly as given.
    pub password: SecretString,
    /// What one-time codes are made from.
    pub seed: Option<Seed>,
}

impl Credentials {
    /// A blank `seed` means that the account has none.
    pub fn new(password: SecretString, seed: &str) -> Result<Self> {
        check_value("password", password.expose_secret())?;
        let seed = if seed.trim().is_empty() { None } else { Some(Seed::parse(seed)?) };
        Ok(Self { password, seed })
    }

    /// The texts that a redactor must know.
    pub fn secrets(&self) -> Vec<SecretString> {
        std::iter::once(self.password.clone()).chain(self.seed.iter().flat_map(Seed::written_forms)).collect()
    }
}

pub(crate) fn checked_username(username: &str) -> Result<String> {
    check_value("username", username.trim())?;
    Ok(username.trim().to_owned())
}

fn check_value(what: &'static str, value: &str) -> Result<()> {
    let why = if value.trim().is_empty() {
        "is empty".to_owned()
    } else if value.chars().count() > MAX_VALUE_CHARS {
        format!("is longer than {MAX_VALUE_CHARS} characters")
    } else if value.chars().any(char::is_control) {
        "holds a control character, which no sign-in form accepts".to_owned()
    } else {
        return Ok(());
    };
    Err(VaultError::BadValue { what, why })
}

fn address(given: &str) -> Result<Url> {
    let given = given.trim();
    if given.len() > MAX_ADDRESS_BYTES {
        return Err(VaultError::BadValue { what: "address", why: format!("is longer than {MAX_ADDRESS_BYTES} bytes") });
    }
    let bad = |why: &str| VaultError::BadAddress { given: given.to_owned(), why: why.to_owned() };
    let whole = if given.contains("://") { given.to_owned() } else { format!("https://{given}") };
    let mut url = Url::parse(&whole).map_err(|error| bad(&error.to_string()))?;
    if !url.username().is_empty() || url.password().is_some() {
        let why = "holds a name or password before an @; leave that out, as the address is stored in the clear".into();
        return Err(VaultError::BadValue { what: "address", why });
    }
    if !matches!(url.scheme(), "http" | "https") {
        return Err(bad("it must start with https:// or http://"));
    }
    if url.host_str().is_some_and(|host| host.contains('*')) {
        return Err(bad("origins are matched exactly, so name each one"));
    }
    if !given.contains("://") && is_loopback(&url) {
        url = Url::parse(&format!("http://{given}")).map_err(|error| bad(&error.to_string()))?;
    }
    Ok(url)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(url: &str, origins: &[&str]) -> Result<Entry> {
        let origins: Vec<_> = origins.iter().map(ToString::to_string).collect();
        Entry::new(Account::new("shop", "main")?, url, "ann", &origins)
    }

    #[test]
    fn only_exact_origins_are_allowed() {
        let entry = entry("Shop.example/login", &["https://sso.example:8443/authorize"]).unwrap();
        for allowed in ["https://shop.example", "https://shop.example:443/x", "https://sso.example:8443"] {
            assert!(entry.allows(allowed), "{allowed}");
        }
        for refused in [
            "http://shop.example",
            "https://www.shop.example",
            "https://shop.example.other.example",
            "https://shop.example@other.example",
            "https://sso.example",
            "blob:https://shop.example/1",
            "null",
        ] {
            assert!(!entry.allows(refused), "{refused}");
        }
    }

    #[test]
    fn a_bare_loopback_address_is_http() {
        assert_eq!(entry("localhost:8000/admin", &[]).unwrap().url.as_str(), "http://localhost:8000/admin");
    }

    #[test]
    fn unusable_addresses_are_refused_without_quoting_a_password() {
        for bad in ["ftp://shop.example", "https://*.shop.example", "https://", "https://ann:hunter2@shop.example"] {
            assert!(!entry(bad, &[]).unwrap_err().to_string().contains("hunter2"));
        }
        assert!(entry("shop.example", &["a.example"; 65]).is_err());
    }

    #[test]
    fn empty_and_oversized_passwords_are_refused() {
        let refusal = |password: &str| Credentials::new(password.into(), "").unwrap_err().to_string();
        assert_eq!(refusal(" "), "the password is empty");
        assert_eq!(refusal(&"x".repeat(1025)), "the password is longer than 1024 characters");
    }
}
