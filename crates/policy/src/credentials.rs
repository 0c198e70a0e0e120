//! The user name and password that an address can carry.

use url::Url;

/// Whether the address has a user name or a password.
pub fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

/// The address without its user name and password: the form to show, to store and to resolve links against.
pub fn without_credentials(url: &Url) -> Url {
    let mut url = url.clone();
    if has_credentials(&url) {
        // These fail only for an address without a host, which cannot have credentials.
        let _ = url.set_username("");
        let _ = url.set_password(None);
    }
    url
}
