//! The config file, and the one browser layer that it declares. Everything is refused before anything starts.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

const MAX_CONFIG_BYTES: u64 = 1 << 20;
const DECLARE: &str = "declare browser.weles to drive Weles, or browser.playwright_mcp (command, args) to drive the \
                       Playwright MCP server without Weles";

/// Why a config was refused.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
#[non_exhaustive]
pub enum ConfigError {
    #[error("could not read the config {}: {reason}", path.display())]
    Unreadable { path: PathBuf, reason: String },
    #[error("no browser layer is configured: {DECLARE}")]
    NoLayer,
    #[error("browser.{0} is not a browser layer: {DECLARE}")]
    UnknownLayer(String),
    #[error("the browser section is empty: {DECLARE}")]
    Empty,
    #[error("both browser.weles and browser.playwright_mcp are declared: keep the one this pipeline uses")]
    Both,
    #[error("browser.playwright_mcp.command must name the program that starts the Playwright MCP server")]
    NoCommand,
    #[error("{key} must be {expected}, got {got}")]
    Wrong { key: String, expected: &'static str, got: String },
    #[error("{key} is not a setting; the settings there are {known}")]
    UnknownKey { key: String, known: String },
    #[error("{0} must be vault://SERVICE/PROFILE/FIELD or env://NAME; a password written into the file is refused")]
    NotAReference(String),
}

/// Reads a JSON config of up to 1 MB.
pub fn read_config(path: &Path) -> Result<Value, ConfigError> {
    let unreadable = |reason: String| ConfigError::Unreadable { path: path.to_owned(), reason };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| unreadable(error.to_string()))? as u64 > MAX_CONFIG_BYTES {
        return Err(unreadable("it is larger than 1 MB".into()));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(unreadable("it is not UTF-8 or UTF-16 text".into()));
    }
    let config: Value = serde_json::from_str(&text).map_err(|error| unreadable(format!("it is not JSON ({error})")))?;
    match config.get("version") {
        Some(version) if version != 1 => Err(unreadable(format!("it has version {version}, and only 1 is known"))),
        _ => Ok(config),
    }
}

/// The server through which every page action goes.
#[derive(Debug, Clone, PartialEq)]
pub enum Layer {
    /// A server with the Weles tools.
    Weles {
        /// The program.
        command: String,
        /// Its arguments.
        args: Vec<String>,
        /// Sent to `weles_browser_start`, if present.
        headless: Option<bool>,
        /// Sent to `weles_browser_start` as `browser`, if present.
        engine: Option<String>,
        /// Sent to `weles_browser_start`, if present: the system that the browser is to pass for.
        os: Option<String>,
    },
    /// The Playwright MCP server.
    PlaywrightMcp {
        /// The program.
        command: String,
        /// Its arguments.
        args: Vec<String>,
    },
}

impl Layer {
    /// Reads the `browser` section of a whole config.
    pub fn from_config(config: &Value) -> Result<Self, ConfigError> {
        let layers = config.get("browser").and_then(Value::as_object).ok_or(ConfigError::NoLayer)?;
        if let Some(key) = layers.keys().find(|key| !["weles", "playwright_mcp"].contains(&key.as_str())) {
            return Err(ConfigError::UnknownLayer(key.clone()));
        }
        let browser = Section::root(config).section("browser")?;
        match (layers.contains_key("weles"), layers.contains_key("playwright_mcp")) {
            (false, false) => Err(ConfigError::Empty),
            (true, true) => Err(ConfigError::Both),
            (true, false) => {
                let weles = browser.section("weles")?.only(&["command", "args", "headless", "engine", "os"])?;
                Ok(Self::Weles {
                    command: weles.optional("command", "a program's name", text)?.unwrap_or_else(|| "weles-mcp".into()),
                    args: weles.optional("args", "a list of strings", texts)?.unwrap_or_default(),
                    headless: weles.optional("headless", "true or false", Value::as_bool)?,
                    engine: weles.optional("engine", "an engine's name", text)?,
                    os: weles.optional("os", "macos, windows or linux", text)?,
                })
            }
            (false, true) => {
                let playwright = browser.section("playwright_mcp")?;
                let command = text(playwright.get("command")).ok_or(ConfigError::NoCommand)?;
                let args = playwright.required("args", "a list of strings", texts)?;
                playwright.only(&["command", "args"])?;
                Ok(Self::PlaywrightMcp { command, args })
            }
        }
    }

    /// The layer's key in the config.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Weles { .. } => "weles",
            Self::PlaywrightMcp { .. } => "playwright_mcp",
        }
    }

    /// The server's program and its arguments.
    pub fn command(&self) -> (&str, &[String]) {
        let (Self::Weles { command, args, .. } | Self::PlaywrightMcp { command, args }) = self;
        (command, args)
    }

    /// The tools that pages call on this layer.
    pub fn tools(&self) -> &'static [&'static str] {
        match self {
            Self::Weles { .. } => &[
                "weles_browser_start",
                "weles_browser_close",
                "weles_page_new",
                "weles_page_goto",
                "weles_page_text",
                "weles_page_click",
                "weles_page_fill",
                "weles_page_screenshot",
                "weles_page_evaluate",
            ],
            Self::PlaywrightMcp { .. } => &[
                "browser_navigate",
                "browser_click",
                "browser_type",
                "browser_take_screenshot",
                "browser_evaluate",
                "browser_close",
            ],
        }
    }
}

/// An object in the config that knows its own place, so that every refusal names its key.
pub(crate) struct Section<'a> {
    prefix: String,
    members: Option<&'a Map<String, Value>>,
}

impl<'a> Section<'a> {
    pub fn root(config: &'a Value) -> Self {
        Self { prefix: String::new(), members: config.as_object() }
    }

    pub fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.members.into_iter().flat_map(Map::keys)
    }

    pub fn get(&self, name: &str) -> &'a Value {
        self.members.and_then(|members| members.get(name)).unwrap_or(&Value::Null)
    }

    pub fn section(&self, name: &str) -> Result<Self, ConfigError> {
        let members = self.required(name, "an object", Value::as_object)?;
        Ok(Self { prefix: self.key(name) + ".", members: Some(members) })
    }

    /// For a section that may hold secrets: it may be missing, and a refusal does not quote it.
    pub fn private_section(&self, name: &str) -> Result<Self, ConfigError> {
        match self.get(name) {
            value @ (Value::Null | Value::Object(_)) => {
                Ok(Self { prefix: self.key(name) + ".", members: value.as_object() })
            }
            _ => Err(ConfigError::Wrong { key: self.key(name), expected: "an object", got: "something else".into() }),
        }
    }

    pub fn only(self, known: &[&str]) -> Result<Self, ConfigError> {
        match self.names().find(|name| !known.contains(&name.as_str())) {
            Some(name) => Err(ConfigError::UnknownKey { key: self.key(name), known: known.join(", ") }),
            None => Ok(self),
        }
    }

    pub fn required<T>(
        &self,
        name: &str,
        expected: &'static str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<T, ConfigError> {
        let value = self.get(name);
        read(value).ok_or_else(|| ConfigError::Wrong { key: self.key(name), expected, got: value.to_string() })
    }

    pub fn optional<T>(
        &self,
        name: &str,
        expected: &'static str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>, ConfigError> {
        (!self.get(name).is_null()).then(|| self.required(name, expected, read)).transpose()
    }
}

pub(crate) fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned)
}

fn texts(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(|item| item.as_str().map(str::to_owned)).collect()
}
