//! The commands that are not tools.

use clap::Subcommand;

use super::{background, help, terminal, with_app};
use crate::settings::Settings;
use crate::{Caller, Result, Way, mcp};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Serve the tools to an MCP client
    Mcp {
        /// Serve Streamable HTTP instead of stdio: on this loopback port, or on ADDRESS:PORT
        #[arg(long, value_name = "PORT", value_parser = mcp::http::parse_address)]
        http: Option<std::net::SocketAddr>,
        /// Serve another server's tools in place of webrain's own, on stdio
        #[arg(long, value_parser = ["weles"], conflicts_with = "http")]
        dialect: Option<String>,
    },
    #[command(flatten)]
    Engines(super::engines::EngineCommand),
    /// End the background server that keeps the browser between commands
    Stop,
    #[command(name = background::COMMAND, hide = true)]
    Background,
    /// Keep the passwords that `login` uses
    #[command(subcommand)]
    Vault(super::vault::VaultCommand),
    /// Try the browser server that a bridge config declares
    #[command(subcommand)]
    Bridge(super::bridge::BridgeCommand),
    /// Sign in to a studio through the bridge, submit a prompt, and download the artifact
    Studio(super::bridge::StudioCommand),
    /// Work on the crawls in a PostgreSQL store, until stopped
    Worker {
        /// The postgres:// address that spider was given
        #[arg(long, env = "WEBRAIN_STORE", hide_env_values = true)]
        store: String,
        /// End once no crawl has run for this many seconds
        #[arg(long, value_name = "SECONDS")]
        idle_exit: Option<u64>,
    },
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the reference of every tool and setting, in Markdown
    Reference,
}

impl Command {
    /// Runs the command, and gives its exit code.
    pub(super) fn run(self, settings: Settings) -> Result<u8> {
        match self {
            Self::Mcp { dialect: Some(_), .. } => {
                with_app(async |app| mcp::serve_weles(app, Caller::here(Way::Mcp, settings)?).await)?
            }
            Self::Mcp { http: None, .. } => {
                with_app(async |app| mcp::serve_stdio(app, Caller::here(Way::Mcp, settings)?).await)?
            }
            Self::Mcp { http: Some(address), .. } => with_app(async |app| {
                let server = mcp::http::Http::bind(address, Caller::here(Way::Mcp, settings)?).await?;
                terminal::remark("webrain is serving MCP. Give your client these settings:");
                terminal::say(&server.client_settings()?)?;
                server.serve(app).await
            })?,
            Self::Engines(command) => return command.run(settings),
            Self::Stop => {
                let stopped = with_app(async |_| background::stop(&settings).await)?;
                terminal::say(if stopped { "stopped" } else { "no background server is running" })?;
            }
            Self::Background => with_app(async |app| background::serve(app, settings).await)?,
            Self::Reference => terminal::say(&crate::registry::reference::manual())?,
            Self::Vault(command) => command.run(&settings)?,
            Self::Bridge(command) => command.run()?,
            Self::Studio(command) => command.run(&settings)?,
            Self::Worker { store, idle_exit } => {
                let (caller, idle) =
                    (Caller::here(Way::Command, settings)?, idle_exit.map(std::time::Duration::from_secs));
                let work = async |app| {
                    crate::tools::crawl::worker::serve(&crate::Call::new(app, caller.into()), &store, idle).await
                };
                terminal::say(&serde_json::json!({"pages": with_app(work)?}).to_string())?;
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut help::all_commands(), "webrain", &mut script);
                terminal::say(&String::from_utf8(script)?)?;
            }
        }
        Ok(0)
    }
}
