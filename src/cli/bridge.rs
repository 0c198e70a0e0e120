//! `webrain bridge check` and `webrain studio`: commands that reach a page only through the config's server.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use webrain_bridge::studio::{self, Job, Out, Secret, Studio};
use webrain_bridge::{Client, Layer, Options, read_config, until_interrupted};
use webrain_vault::{Account, Vault};

use super::terminal;
use crate::output::Output;
use crate::settings::Settings;
use crate::{Result, secrets};

#[derive(Subcommand)]
pub(super) enum BridgeCommand {
    /// Validate a config, start its server, list the server's tools, and stop it
    Check {
        /// The JSON config
        config: PathBuf,
    },
}

#[derive(Args)]
pub(super) struct StudioCommand {
    /// The JSON config
    config: PathBuf,
    /// What to ask the studio for
    prompt: String,
    /// The file to write; otherwise the artifact goes to the output folder
    #[arg(long, alias = "out")]
    output: Option<PathBuf>,
    /// Replace an existing file
    #[arg(long)]
    overwrite: bool,
    /// The result is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

impl BridgeCommand {
    pub(super) fn run(self) -> Result<()> {
        let Self::Check { config } = self;
        let config = read_config(&config)?;
        let layer = Layer::from_config(&config)?;
        Studio::check(&config)?;
        let (command, args) = layer.command();
        let tools =
            interruptibly(async { Client::start(command, args, Options::default()).await?.list_tools().await })??;
        let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
        terminal::say(&names.join("\n"))?;
        let missing: Vec<_> = layer.tools().iter().copied().filter(|tool| !names.contains(tool)).collect();
        if !missing.is_empty() {
            let cause = format!("{command} lacks tools that browser.{} calls: {}", layer.name(), missing.join(", "));
            return Err(crate::Error::new(cause).next("check the layer's command and args"));
        }
        terminal::remark(&format!("{command} has every tool that browser.{} calls", layer.name()));
        Ok(())
    }
}

impl StudioCommand {
    pub(super) fn run(self, settings: &Settings) -> Result<()> {
        let studio = Studio::from_config(&read_config(&self.config)?)?;
        let out = match self.output {
            Some(path) if path.is_dir() => Out::Folder(path),
            Some(path) => {
                Output { path: path.clone(), overwrite: self.overwrite }.check()?;
                Out::File(path)
            }
            None => Out::Folder(settings.folders.output.clone()),
        };
        let job = Job {
            prompt: &self.prompt,
            out,
            vault: &Entries(secrets::vault(settings)),
            policy: settings.addresses(),
            options: Options::default(),
            on_step: &terminal::remark,
        };
        let outcome = interruptibly(studio.run(job))??;
        Ok(terminal::say(&serde_json::to_string(&outcome)?)?)
    }
}

fn interruptibly<T>(work: impl Future<Output = T>) -> Result<T> {
    Ok(tokio::runtime::Runtime::new()?.block_on(until_interrupted(work))?)
}

struct Entries(Vault);

impl studio::Vault for Entries {
    fn lookup(&self, service: &str, profile: &str, field: &str) -> Result<Secret, String> {
        let found = Account::new(service, profile).and_then(|account| secrets::unlock(&self.0, &account));
        let (entry, credentials) = found.map_err(|error| error.to_string())?;
        let value = match field {
            "username" => entry.username.into(),
            "password" => credentials.password,
            _ => return Err(format!("a vault entry has no field {field:?}; use username or password")),
        };
        Ok(Secret { value, origins: Some(entry.origins) })
    }
}
