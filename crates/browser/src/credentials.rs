//! The user name and password in an address, kept for the server's challenge.
//!
//! A page that was loaded with them in its address would pass them on in every link, and could not call `fetch`.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;
use webrain_policy::{has_credentials, without_credentials};

use crate::{Error, Result, quote, text};

const MAX_ORIGINS: usize = 100;

/// What the caller has given for each origin, the latest first.
#[derive(Default)]
pub(crate) struct Credentials(Vec<Login>);

struct Login {
    url: Url,
    /// The scheme of the challenge that they have answered.
    scheme: Option<String>,
}

impl Credentials {
    /// Keeps what `url` holds, and gives the address without it.
    pub fn take_from(&mut self, url: &Url) -> Result<Url> {
        if !has_credentials(url) {
            return Ok(url.clone());
        }
        let earlier = self.0.iter().find(|login| login.url.origin() == url.origin());
        let scheme = earlier.and_then(|login| login.scheme.clone());
        if let Some(Login { url: known, scheme: Some(_) }) = earlier
            && (known.username(), known.password()) != (url.username(), url.password())
        {
            // The browser goes on sending the first ones, and has no command to forget them.
            return Err(Error::Invalid(format!(
                "this session is signed in there as {}; use `open_session` for another user or password",
                quote(&decoded(known.username()))
            )));
        }
        self.0.retain(|login| login.url.origin() != url.origin());
        self.0.insert(0, Login { url: url.clone(), scheme });
        self.0.truncate(MAX_ORIGINS);
        Ok(without_credentials(url))
    }

    /// The addresses whose credentials a server has accepted for HTTP Basic authentication.
    pub fn accepted_as_basic(&self) -> Vec<Url> {
        let accepted = self.0.iter().filter(|login| login.scheme.as_deref() == Some("basic"));
        accepted.map(|login| login.url.clone()).collect()
    }

    /// The user whose credentials the origin of `url` has accepted.
    pub fn accepted_user(&self, url: &Url) -> Option<String> {
        let login = self.0.iter().find(|login| login.url.origin() == url.origin() && login.scheme.is_some())?;
        Some(decoded(login.url.username()))
    }

    /// Forgets what was given for the origin of `url` if it was refused, so that later visits do not try it again.
    pub fn forget_unless_accepted(&mut self, url: &Url) {
        self.0.retain(|login| login.url.origin() != url.origin() || login.scheme.is_some());
    }

    /// The origins that may challenge.
    pub fn origins(&self) -> Vec<String> {
        self.0.iter().map(|login| login.url.origin().ascii_serialization()).collect()
    }

    /// The answer to a server's challenge, if there are credentials for it. If it is `repeated`, they were wrong.
    pub fn answer(&mut self, challenge: &Value, repeated: bool) -> Option<Value> {
        if challenge["source"] != "Server" {
            return None;
        }
        let origin = Url::parse(&text(&challenge["origin"])).ok()?.origin();
        let login = self.0.iter_mut().find(|login| login.url.origin() == origin)?;
        login.scheme = if repeated { None } else { Some(text(&challenge["scheme"])) };
        Some(answer(&login.url, repeated))
    }
}

/// The answer to `Fetch.authRequired` with what `url` holds.
pub(crate) fn answer(url: &Url, cancel: bool) -> Value {
    if cancel {
        return json!({ "response": "CancelAuth" });
    }
    let password = decoded(url.password().unwrap_or_default());
    json!({ "response": "ProvideCredentials", "username": decoded(url.username()), "password": password })
}

/// `url` with a user name and password, and without its fragment, so that a visit to it always sends a request.
pub(crate) fn with_credentials(url: &Url, username: &str, password: &str) -> Url {
    let [username, password] = [username, password].map(|it| utf8_percent_encode(it, NON_ALPHANUMERIC).to_string());
    let mut url = url.clone();
    // These fail only for an address without a host, which has no server to ask.
    let _ = (url.set_username(&username), url.set_password(Some(&password)));
    url.set_fragment(None);
    url
}

pub(crate) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_only_to_their_origin_and_never_to_a_proxy() {
        let mut credentials = Credentials::default();
        let bare = credentials.take_from(&"http://ann:a%40b@a.test:81/x".parse().unwrap()).unwrap();
        assert_eq!(bare.as_str(), "http://a.test:81/x");
        let mut password = |source: &str, origin: &str| {
            let answer = credentials.answer(&json!({"source": source, "origin": origin, "scheme": "basic"}), false);
            answer.map(|answer| text(&answer["password"]))
        };
        assert_eq!(password("Server", "http://a.test:81").as_deref(), Some("a@b"));
        assert_eq!([password("Server", "http://a.test"), password("Proxy", "http://a.test:81")], [None, None]);
    }
}
