//! The name under which an entry, a saved state and a browser profile are kept.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::error::{Result, VaultError};

const MAX_NAME_CHARS: usize = 64;
/// Two names and an extension must fit a file name of 255 bytes.
const MAX_NAME_BYTES: usize = 120;

/// A service and one of the user's profiles at it, written `service:profile`. Letter case does not matter,
/// because it does not on the file systems of macOS and Windows.
#[derive(Debug, Clone, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Account {
    service: String,
    profile: String,
}

#[derive(Deserialize)]
struct Unchecked {
    service: String,
    profile: String,
}

impl TryFrom<Unchecked> for Account {
    type Error = VaultError;

    fn try_from(names: Unchecked) -> Result<Self> {
        Self::new(&names.service, &names.profile)
    }
}

impl Account {
    /// Refuses names that could lead out of a folder or be mistaken for one another.
    pub fn new(service: &str, profile: &str) -> Result<Self> {
        Ok(Self { service: name("service", service)?, profile: name("profile", profile)? })
    }

    /// The site or product.
    pub fn service(&self) -> &str {
        &self.service
    }

    /// Which of the user's identities there.
    pub fn profile(&self) -> &str {
        &self.profile
    }

    /// A file name that no other account has.
    pub fn file_name(&self) -> String {
        format!("{}~{}~", self.service, self.profile).to_lowercase()
    }
}

impl PartialEq for Account {
    fn eq(&self, other: &Self) -> bool {
        self.file_name() == other.file_name()
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.service, self.profile)
    }
}

fn name(what: &'static str, given: &str) -> Result<String> {
    let name = given.trim();
    let usable = name.starts_with(char::is_alphanumeric)
        && name.len() <= MAX_NAME_BYTES
        && name.chars().count() <= MAX_NAME_CHARS
        && name.chars().all(|c| c.is_alphanumeric() || "._-@+".contains(c));
    if usable { Ok(name.to_owned()) } else { Err(VaultError::BadName { what, name: given.chars().take(80).collect() }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_could_escape_or_collide_are_refused() {
        for bad in ["../x", "..", ".hidden", "a/b", "a\\b", "a:b", "a~b", "", "-rf", "a\nb", &"x".repeat(65)] {
            assert!(matches!(Account::new(bad, "main"), Err(VaultError::BadName { what: "service", .. })), "{bad}");
            assert!(matches!(Account::new("shop", bad), Err(VaultError::BadName { what: "profile", .. })), "{bad}");
        }
    }

    #[test]
    fn case_and_surrounding_spaces_do_not_matter() {
        let typed = Account::new(" GitHub.com", "Åse+work@x.no ").unwrap();
        assert_eq!(typed, Account::new("github.com", "åse+work@x.no").unwrap());
        assert_eq!(typed.to_string(), "GitHub.com:Åse+work@x.no");
    }
}
