//! References to credentials, and their values in memory.

use secrecy::SecretString;

use crate::ConfigError;
use crate::config::{Section, text};

/// Where `vault://` references are looked up.
pub trait Vault: Sync {
    /// A field (`username` or `password`) of an entry, or why it cannot be had.
    fn lookup(&self, service: &str, profile: &str, field: &str) -> Result<Secret, String>;
}

/// For programs whose configs use only `env://`.
pub struct NoVault;

impl Vault for NoVault {
    fn lookup(&self, _: &str, _: &str, _: &str) -> Result<Secret, String> {
        Err("this program has no vault; use env://NAME".into())
    }
}

/// A credential's value.
pub struct Secret {
    /// The text to fill in.
    pub value: SecretString,
    /// The only origins that may receive it, as `scheme://host[:port]`; `None` for any.
    pub origins: Option<Vec<String>>,
}

impl Secret {
    pub(super) fn may_go_to(&self, origin: &str) -> bool {
        self.origins.as_ref().is_none_or(|origins| origins.iter().any(|allowed| allowed == origin))
    }
}

pub(super) enum Credential {
    Vault { service: String, profile: String, field: String },
    Env(String),
    Text(SecretString),
}

impl Credential {
    pub fn reference(section: &Section<'_>, name: &str) -> Result<Self, ConfigError> {
        let parsed = section.get(name).as_str().and_then(|given| {
            let (scheme, rest) = given.trim().split_once("://")?;
            match (scheme.to_lowercase().as_str(), &rest.split('/').collect::<Vec<_>>()[..]) {
                (_, parts) if parts.contains(&"") => None,
                ("env", &[name]) => Some(Self::Env(name.into())),
                ("vault", &[service, profile, field]) => {
                    Some(Self::Vault { service: service.into(), profile: profile.into(), field: field.to_lowercase() })
                }
                _ => None,
            }
        });
        parsed.ok_or_else(|| ConfigError::NotAReference(section.key(name)))
    }

    pub fn reference_or_text(section: &Section<'_>, name: &str) -> Result<Self, ConfigError> {
        let is_reference = |text: &str| ["vault:", "env:"].iter().any(|it| text.trim().to_lowercase().starts_with(it));
        match text(section.get(name)) {
            Some(text) if !is_reference(&text) => Ok(Self::Text(text.into())),
            _ => Self::reference(section, name),
        }
    }

    pub fn resolve(&self, vault: &dyn Vault) -> Result<Secret, String> {
        let value = match self {
            Self::Vault { service, profile, field } => return vault.lookup(service, profile, field),
            Self::Text(text) => text.clone(),
            Self::Env(name) => {
                let value = std::env::var(name).ok().filter(|value| !value.is_empty());
                value.ok_or_else(|| format!("the environment variable {name} is not set"))?.into()
            }
        };
        Ok(Secret { value, origins: None })
    }
}
