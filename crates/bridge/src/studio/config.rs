//! The `studio`, `credentials` and `artifact` sections of a config.

use std::time::Duration;

use serde_json::Value;
use url::Url;
use webrain_net::header::HeaderName;

use super::credential::Credential;
use crate::config::{Section, text};
use crate::{ConfigError, Layer};

const DEFAULT_TIMEOUT_MS: u64 = 300_000;
const MAX_TIMEOUT_MS: u64 = 24 * 3600 * 1000;
const ADDRESS: &str = "an http or https address";

/// A checked config for the studio job.
pub struct Studio {
    pub(super) layer: Layer,
    pub(super) username: Credential,
    pub(super) password: Credential,
    pub(super) login_url: Url,
    pub(super) generate_url: Url,
    pub(super) selectors: Selectors,
    pub(super) expression: String,
    pub(super) timeout: Duration,
    pub(super) download_headers: Vec<(HeaderName, Credential)>,
    /// An address on each origin that may receive `download_headers`.
    pub(super) header_origins: Vec<Url>,
}

pub(super) struct Selectors {
    pub login_user: String,
    pub login_password: String,
    pub login_submit: String,
    pub signed_in: Option<String>,
    pub prompt_input: String,
    pub generate_submit: String,
}

impl Studio {
    /// Checks those of the job's sections that a config has, since a pipeline of its own needs none.
    pub fn check(config: &Value) -> Result<(), ConfigError> {
        let credentials = Section::root(config).private_section("credentials")?;
        if !credentials.get("password").is_null() {
            Credential::reference(&credentials, "password")?;
        }
        config.get("studio").map_or(Ok(()), |_| Self::from_config(config).map(drop))
    }

    /// Reads a whole config. No credential is looked up yet.
    pub fn from_config(config: &Value) -> Result<Self, ConfigError> {
        let layer = Layer::from_config(config)?;
        let root = Section::root(config);
        let credentials = root.private_section("credentials")?.only(&["username", "password"])?;
        let password = Credential::reference(&credentials, "password")?;
        let studio = root.section("studio")?.only(&["loginUrl", "generateUrl", "selectors", "artifact"])?;
        let generate_url = studio.required("generateUrl", ADDRESS, address)?;
        let awaited = studio.section("artifact")?.only(&["expression", "timeoutMs"])?;
        let milliseconds = |value: &Value| value.as_u64().filter(|ms| (1..=MAX_TIMEOUT_MS).contains(ms));
        let timeout = awaited.optional("timeoutMs", "a number of milliseconds, up to a day", milliseconds)?;
        let expression = awaited.required("expression", "a JavaScript expression", text)?;
        let artifact = root.private_section("artifact")?.only(&["downloadHeaders", "headerOrigins"])?;
        let addresses = |value: &Value| value.as_array()?.iter().map(address).collect::<Option<Vec<_>>>();
        let origins = artifact.optional("headerOrigins", "a list of http or https origins", addresses)?;
        Ok(Self {
            layer,
            username: Credential::reference_or_text(&credentials, "username")?,
            password,
            login_url: studio.required("loginUrl", ADDRESS, address)?,
            selectors: selectors(studio.section("selectors")?)?,
            // Playwright's server puts it in brackets, where a closing semicolon is an error.
            expression: expression.trim().trim_end_matches(';').to_owned(),
            timeout: Duration::from_millis(timeout.unwrap_or(DEFAULT_TIMEOUT_MS)),
            download_headers: headers(&artifact.private_section("downloadHeaders")?)?,
            header_origins: origins.into_iter().flatten().chain([generate_url.clone()]).collect(),
            generate_url,
        })
    }
}

fn selectors(section: Section<'_>) -> Result<Selectors, ConfigError> {
    let known = ["loginUser", "loginPassword", "loginSubmit", "signedIn", "promptInput", "generateSubmit"];
    let section = section.only(&known)?;
    let selector = |name| section.required(name, "a selector", text);
    Ok(Selectors {
        login_user: selector("loginUser")?,
        login_password: selector("loginPassword")?,
        login_submit: selector("loginSubmit")?,
        signed_in: section.optional("signedIn", "a selector", text)?,
        prompt_input: selector("promptInput")?,
        generate_submit: selector("generateSubmit")?,
    })
}

fn headers(section: &Section<'_>) -> Result<Vec<(HeaderName, Credential)>, ConfigError> {
    let header = |name: &String| {
        let (key, expected) = (section.key(name), "named as an HTTP header");
        let header = name.parse().map_err(|_| ConfigError::Wrong { key, expected, got: format!("{name:?}") })?;
        Ok((header, Credential::reference_or_text(section, name)?))
    };
    section.names().map(header).collect()
}

pub(super) fn address(value: &Value) -> Option<Url> {
    Url::parse(value.as_str()?).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}
