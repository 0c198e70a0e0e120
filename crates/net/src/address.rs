//! Addresses as people type them.

use url::{Host, Url};
use webrain_policy::without_credentials;

use crate::Error;

/// No top-level domain is spelled like these, so a mistyped path need not be sent to a name server.
const FILE_ENDINGS: [&str; 16] = [
    "htm", "html", "xhtml", "pdf", "txt", "json", "doc", "docx", "xls", "xlsx", "ppt", "pptx", "odt", "ods", "odp",
    "epub",
];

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

/// An address as it was typed, for a reply or a file. If it has a password, its credentials are left out.
pub fn without_password(typed: &str) -> String {
    if typed.contains('@')
        && let Ok(url) = parse_address(typed)
        && url.password().is_some()
    {
        return without_credentials(&url).into();
    }
    typed.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
