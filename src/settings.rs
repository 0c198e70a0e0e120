//! Settings: flags override the environment, which overrides `config.toml`.
//!
//! To add one, add its field to [`Settings`] and its row to [`SETTINGS`].

use std::io::Read;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use webrain_policy::AddressPolicy;

use crate::arguments::{Arguments, Param, decode};
use crate::{Context, Error, Result};

const CONFIG_VERSION: u64 = 1;
const MAX_CONFIG_BYTES: u64 = 1 << 20;
/// Keys that a stored `config.toml` may have, and that no longer do anything.
const REMOVED_KEYS: [&str; 2] = ["google_api_key", "google_cse_id"];

/// The settings in force. Each field is described by its row in [`SETTINGS`].
// No `Debug`: it holds keys.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
#[expect(missing_docs, reason = "described once, in SETTINGS")]
pub struct Settings {
    pub folders: Folders,
    pub tools: Vec<String>,
    pub disable: Vec<String>,
    pub allow_domains: Vec<String>,
    pub allow_private: Option<bool>,
    pub allow_path: Vec<PathBuf>,
    pub allow_hosts: Vec<String>,
    pub trust_certificates: Vec<String>,
    pub idle_seconds: Option<u64>,
    pub max_sessions: Option<usize>,
    pub output_dir: Option<PathBuf>,
    pub engine: Option<String>,
    pub headed: bool,
    pub proxy: Option<String>,
    pub cdp_url: Option<String>,
    pub attach: Option<String>,
    /// The folders that `attach` stands for on the caller's machine.
    pub attach_folders: Vec<PathBuf>,
    pub watch_address: Option<String>,
    pub job_after_ms: Option<u64>,
    pub chrome: Option<PathBuf>,
    pub headless_shell: Option<PathBuf>,
    pub lightpanda: Option<PathBuf>,
    pub obscura: Option<PathBuf>,
    pub token: Option<String>,
    pub vault_passphrase: Option<String>,
    pub no_keyring: bool,
    pub ocr_languages: Option<String>,
    pub embed_url: Option<String>,
    pub embed_model: Option<String>,
    pub embed_api_key: Option<String>,
    pub embed_images: Option<String>,
    pub vision_model: Option<String>,
    pub hf_endpoint: Option<String>,
    pub searxng_url: Option<String>,
    pub brave_api_key: Option<String>,
}

/// What kind of value a setting has.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// On or off.
    Switch,
    /// A whole number.
    Number,
    /// Any text.
    Text,
    /// Names with commas between them.
    Names,
    /// Folders.
    Paths,
}

/// One setting: its key in `config.toml`, its variable, and whether the key is a flag too.
pub struct Setting {
    /// The key, which is also the field of [`Settings`].
    pub key: &'static str,
    /// The environment variable.
    pub variable: &'static str,
    /// The kind of value.
    pub kind: Kind,
    /// Whether it is a flag. Secrets are not: other users can read a command line.
    pub flag: bool,
    /// What it means.
    pub about: &'static str,
}

const fn flag(key: &'static str, variable: &'static str, kind: Kind, about: &'static str) -> Setting {
    Setting { key, variable, kind, flag: true, about }
}

const fn text(key: &'static str, variable: &'static str, about: &'static str) -> Setting {
    Setting { key, variable, kind: Kind::Text, flag: false, about }
}

/// Every setting.
pub const SETTINGS: &[Setting] = &[
    flag("tools", "WEBRAIN_TOOLS", Kind::Names, "The groups or tools that MCP lists; also `default` and `all`"),
    flag("disable", "WEBRAIN_DISABLE", Kind::Names, "Tools or groups to remove from every frontend"),
    flag("allow_domains", "WEBRAIN_ALLOW_DOMAINS", Kind::Names, "Reach only these domains and their subdomains"),
    flag("allow_private", "WEBRAIN_ALLOW_PRIVATE", Kind::Switch, "Reach private addresses even when serving a network"),
    flag("allow_path", "WEBRAIN_ALLOW_PATH", Kind::Paths, "A further folder that MCP clients may read and write"),
    flag("allow_hosts", "WEBRAIN_ALLOW_HOSTS", Kind::Names, "Further names by which clients may call the HTTP server"),
    flag(
        "trust_certificates",
        "WEBRAIN_TRUST_CERTIFICATES",
        Kind::Names,
        "Hosts besides loopback whose own certificates are accepted",
    ),
    flag("idle_seconds", "WEBRAIN_IDLE_SECONDS", Kind::Number, "When an idle session or background server ends (1800)"),
    flag("max_sessions", "WEBRAIN_MAX_SESSIONS", Kind::Number, "How many sessions may be open at once (64)"),
    flag("output_dir", "WEBRAIN_OUTPUT_DIR", Kind::Text, "The output folder"),
    flag("engine", "WEBRAIN_ENGINE", Kind::Text, "chrome (the default), headless-shell, lightpanda or obscura"),
    flag("headed", "WEBRAIN_HEADED", Kind::Switch, "Show the browser's window"),
    flag("proxy", "WEBRAIN_PROXY", Kind::Text, "The proxy for pages, as an address"),
    flag("cdp_url", "CDP_URL", Kind::Text, "Attach to this browser and launch none"),
    flag(
        "attach",
        "WEBRAIN_ATTACH",
        Kind::Text,
        "Work in your running browser: any, or chrome, chromium, edge, brave or a folder",
    ),
    flag("watch_address", "WEBRAIN_WATCH_ADDRESS", Kind::Text, "The watch page's loopback port, or its ADDRESS:PORT"),
    flag("job_after_ms", "WEBRAIN_JOB_AFTER_MS", Kind::Number, "When an MCP call goes on as a job; at most 32000"),
    text("chrome", "WEBRAIN_CHROME", "Chrome's program, which may be a wrapper script"),
    text("headless_shell", "WEBRAIN_HEADLESS_SHELL", "The headless shell's program"),
    text("lightpanda", "WEBRAIN_LIGHTPANDA", "Lightpanda's program"),
    text("obscura", "WEBRAIN_OBSCURA", "Obscura's program"),
    text("token", "WEBRAIN_TOKEN", "The HTTP transport's bearer token; otherwise one is made and kept"),
    text("vault_passphrase", "WEBRAIN_VAULT_PASSPHRASE", "Unlocks a vault that is kept under a passphrase"),
    flag("no_keyring", "WEBRAIN_NO_KEYRING", Kind::Switch, "Keep a new vault's key out of the system keyring"),
    text("ocr_languages", "WEBRAIN_OCR_LANGUAGES", "The languages of scans, as Tesseract names them: `deu+eng`"),
    text("embed_url", "EMBED_URL", "An embeddings service; none is contacted unless this is set"),
    text("embed_model", "EMBED_MODEL", "The embeddings service's model"),
    text("embed_api_key", "EMBED_API_KEY", "The embeddings service's key"),
    text("embed_images", "EMBED_IMAGES", "Send the service images, not text, as vllm, jina or infinity takes them"),
    text("vision_model", "WEBRAIN_VISION_MODEL", "A local model's name on Hugging Face, its folder, or `none`"),
    text("hf_endpoint", "HF_ENDPOINT", "A mirror of Hugging Face"),
    text("searxng_url", "SEARXNG_URL", "A SearXNG server for `search`"),
    text("brave_api_key", "BRAVE_API_KEY", "The key of Brave's search API"),
];

impl Setting {
    /// The setting as an argument, so that it is parsed and converted like any other.
    pub fn param(&self) -> Param {
        let kind = match self.kind {
            Kind::Switch => "boolean",
            Kind::Number => "integer",
            Kind::Text => "string",
            Kind::Names | Kind::Paths => "array",
        };
        Param { commas: self.kind == Kind::Names, ..Param::plain(self.key, kind, self.about) }
    }

    fn in_environment(&self) -> Option<Value> {
        let text = std::env::var(self.variable).ok().filter(|text| !text.is_empty())?;
        Some(match self.kind {
            Kind::Paths => std::env::split_paths(&text).map(|path| path.to_string_lossy().into_owned()).collect(),
            _ => text.into(),
        })
    }
}

impl Settings {
    /// Reads the configuration file and the environment, and lays `flags` over them.
    pub fn load(mut flags: Arguments) -> Result<Self> {
        let folders = Folders::find()?;
        let file = folders.config.join("config.toml");
        let mut config = read_config(&file).map_err(|error| error.during(file.display()))?;
        let mut merged = Arguments::new();
        for setting in SETTINGS {
            let in_config = config.remove(setting.key);
            if let Some(value) = flags.remove(setting.key).or_else(|| setting.in_environment()).or(in_config) {
                merged.insert(setting.key.into(), setting.param().convert(value).during("wrong setting")?);
            }
        }
        for key in REMOVED_KEYS {
            if config.remove(key).is_some() {
                tracing::warn!(
                    "{key} is ignored, since Google's search API has ended; remove it from {}",
                    file.display()
                );
            }
        }
        if let Some(key) = config.keys().next() {
            let keys = SETTINGS.iter().map(|setting| setting.key).collect::<Vec<_>>().join(", ");
            return Err(Error::usage(format!("{} has no setting {key:?}", file.display())).next(format!("use {keys}")));
        }
        let mut settings = Self { folders, ..decode(merged).during("wrong setting")? };
        settings.attach_folders = crate::browser_folders::named_by(settings.attach.as_deref().unwrap_or_default())?;
        if !settings.attach_folders.is_empty() && settings.cdp_url.is_some() {
            return Err(
                Error::usage("both attach and cdp_url name a browser").next("set only one, or give --attach=off")
            );
        }
        settings.anchor_paths()?;
        Ok(settings)
    }

    /// Paths must keep their meaning in the background server, which runs in another folder.
    fn anchor_paths(&mut self) -> Result<()> {
        // A program's bare name is looked up on the PATH instead.
        let programs = [&mut self.chrome, &mut self.headless_shell, &mut self.lightpanda, &mut self.obscura];
        let programs = programs.into_iter().flatten().filter(|program| program.components().count() > 1);
        for path in
            self.allow_path.iter_mut().chain(&mut self.output_dir).chain(programs).chain(&mut self.attach_folders)
        {
            *path = match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => std::path::absolute(&*path).during("a setting holds an unusable path")?,
            };
        }
        if let Some(folder) = &self.output_dir {
            self.folders.output = folder.clone();
        }
        Ok(())
    }

    /// How long a session, or the background server, may lie idle.
    pub fn idle(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.idle_seconds.unwrap_or(30 * 60).max(1))
    }

    /// The rules for addresses.
    pub fn addresses(&self) -> AddressPolicy {
        AddressPolicy {
            allow_domains: self.allow_domains.clone(),
            refuse_private: self.allow_private == Some(false),
            trust_certificates: self.trust_certificates.clone(),
        }
    }
}

fn read_config(file: &Path) -> Result<Arguments> {
    let mut bytes = Vec::new();
    match std::fs::File::open(file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Arguments::new()),
        file => file?.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes)?,
    };
    if bytes.len() as u64 > MAX_CONFIG_BYTES {
        return Err(Error::usage("it is over 1 MB").next("keep only settings in it"));
    }
    let config: Arguments =
        toml::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error: toml::de::Error| {
            // The parser's own text quotes the line, which may hold a key.
            let line =
                bytes.iter().take(error.span().map_or(0, |span| span.start)).filter(|byte| **byte == b'\n').count();
            Error::usage(format!("line {}: {}", line + 1, error.message())).next("correct the file")
        })?;
    let mut config: Arguments = config.into_iter().map(|(key, value)| (key.replace('-', "_"), value)).collect();
    match config.remove("version").map(|given| Param::plain("version", "integer", "").convert(given)).transpose()? {
        Some(version) if version != CONFIG_VERSION => {
            Err(Error::usage(format!("its format version is {version}, and this webrain reads {CONFIG_VERSION}"))
                .next("upgrade webrain"))
        }
        _ => Ok(config),
    }
}

/// Where webrain keeps its state. With `WEBRAIN_HOME`, all of it is there. None is made before it is needed.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Folders {
    /// Holds `config.toml`.
    pub config: PathBuf,
    /// What must be kept: the vault, profiles, saved states, jobs and indexes.
    pub data: PathBuf,
    /// What can be fetched or made again: engines, models, sockets and throwaway profiles.
    pub cache: PathBuf,
    /// Files for the user.
    pub output: PathBuf,
}

impl Folders {
    fn find() -> Result<Self> {
        if let Some(home) = std::env::var_os("WEBRAIN_HOME").filter(|home| !home.is_empty()) {
            let home = std::path::absolute(home)?;
            return Ok(Self { output: home.join("output"), config: home.clone(), data: home.clone(), cache: home });
        }
        let base = etcetera::choose_base_strategy().or_try("set WEBRAIN_HOME")?;
        Ok(Self {
            config: base.config_dir().join("webrain"),
            data: base.data_dir().join("webrain"),
            cache: base.cache_dir().join("webrain"),
            output: base.home_dir().join("Downloads").join("webrain"),
        })
    }
}
