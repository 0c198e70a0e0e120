//! The commands that are not tools.

use clap::Subcommand;

use super::runtime::with_app;
use super::{background, help, terminal};
use crate::settings::Settings;
use crate::tools::{CATALOG, DISPATCHER};
use crate::{Caller, Frontend, Result, mcp};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Serve the tools to an MCP client
    Mcp {
        /// Serve Streamable HTTP instead of stdio: on this loopback port, or on ADDRESS:PORT
        #[arg(long, value_name = "PORT", value_parser = crate::host_check::parse_address)]
        http: Option<std::net::SocketAddr>,
        /// Serve another server's tools in place of webrain's own, on stdio
        #[arg(long, value_parser = ["weles"], conflicts_with = "http")]
        dialect: Option<String>,
    },
    /// Run step files as tests, each in a fresh session, side by side
    ///
    /// A test fails at its first failed step, and on an uncaught exception unless its file has the line
    /// `# allow exceptions`. A page that shows each failure is saved in the output folder (--output-dir).
    Test(super::test::TestCommand),
    #[command(flatten)]
    Engines(super::engines::EngineCommand),
    /// End this project's sessions, and the background server if no others are left
    Stop {
        /// End the sessions of every project, and the server
        #[arg(long)]
        all: bool,
    },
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

/// The commands that are not tools.
pub(super) fn own() -> clap::Command {
    Command::augment_subcommands(help::root())
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args(help::settings().map(|arg| arg.global(true)))
}

/// Every command.
pub(super) fn all() -> clap::Command {
    own().subcommands(CATALOG.all().map(help::tool))
}

impl Command {
    /// Runs the command, and gives its exit code.
    pub(super) fn run(self, settings: Settings) -> Result<u8> {
        match self {
            Self::Mcp { dialect: Some(_), .. } => {
                with_app(async |app| mcp::serve_weles(app, Caller::here(Frontend::Mcp, settings)?).await)?
            }
            Self::Mcp { http: None, .. } => {
                with_app(async |app| mcp::serve_stdio(app, Caller::here(Frontend::Mcp, settings)?).await)?
            }
            Self::Mcp { http: Some(address), .. } => with_app(async |app| {
                let server = mcp::http::Http::bind(address, Caller::here(Frontend::Mcp, settings)?).await?;
                terminal::remark("webrain is serving MCP. Give your client these settings:");
                terminal::say(&server.client_settings()?)?;
                server.serve(app).await
            })?,
            Self::Test(command) => return command.run(settings),
            Self::Engines(command) => return command.run(settings),
            Self::Stop { all } => {
                let caller = Caller::here(Frontend::Command, settings)?;
                terminal::say(with_app(async |_| background::stop(&caller, all).await)?)?;
            }
            Self::Background => with_app(async |app| background::serve(app, settings).await)?,
            Self::Reference => terminal::say(&crate::registry::reference::manual(CATALOG))?,
            Self::Vault(command) => command.run(&settings)?,
            Self::Bridge(command) => command.run()?,
            Self::Studio(command) => command.run(&settings)?,
            Self::Worker { store, idle_exit } => {
                let caller = Caller::here(Frontend::Command, settings)?;
                let idle = idle_exit.map(std::time::Duration::from_secs);
                let work = async |app| {
                    crate::crawling::worker::serve(&crate::Call::new(app, &DISPATCHER, caller.into()), &store, idle)
                        .await
                };
                terminal::say(&serde_json::json!({"pages": with_app(work)?}).to_string())?;
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut all(), "webrain", &mut script);
                terminal::say(&String::from_utf8(script)?)?;
            }
        }
        Ok(0)
    }
}

#[test]
fn every_command_can_be_described() {
    all().debug_assert();
}
