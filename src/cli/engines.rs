//! The commands that install, examine and serve engines.

use clap::{Args, Subcommand};
use webrain_browser::{Engine, Machine};

use super::runtime::with_app;
use super::terminal;
use crate::session::{Setup, program};
use crate::settings::Settings;
use crate::tools::DISPATCHER;
use crate::{Call, Caller, Error, Frontend, Result, doctor, install};

#[derive(Subcommand)]
pub(super) enum EngineCommand {
    /// Start each engine, check the rest of the install, and say how to fix what is broken
    Doctor {
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
        /// Only print the chosen engine's program, without starting it
        #[arg(long)]
        find: bool,
    },
    /// Download the engine that --engine names (chrome by default) into the cache
    Install {
        /// A mirror's list of releases, in the format of the engine's makers
        #[arg(long, value_name = "URL", env = "WEBRAIN_INSTALL_FROM")]
        from: Option<url::Url>,
    },
    /// Serve Chrome on loopback, and print its CDP_URL
    Chrome(Port),
    /// Serve Lightpanda on loopback, and print its CDP_URL
    Lightpanda(Port),
    /// Serve Obscura on loopback, and print its CDP_URL
    Obscura(Port),
}

#[derive(Args)]
pub(super) struct Port {
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 9222)]
    port: u16,
}

impl EngineCommand {
    /// Runs the command, and gives its exit code.
    pub(super) fn run(self, settings: Settings) -> Result<u8> {
        let chosen = Setup::of(&settings)?.engine.unwrap_or_default();
        crate::secrets::learn(&settings);
        match self {
            Self::Doctor { find: true, .. } => match (&settings.cdp_url, program(chosen, &settings)) {
                (Some(_), _) => terminal::say("CDP_URL")?,
                (None, Some(program)) => terminal::say(&program.display().to_string())?,
                (None, None) => return Err(Error::usage(Machine::this_one().not_found(chosen))),
            },
            Self::Doctor { json, .. } => {
                let findings = until_interrupted(async |_| doctor::examine(&settings).await)?;
                terminal::say(&if json { serde_json::to_string(&findings)? } else { findings.to_string() })?;
                return Ok(if findings.works { 0 } else { 2 });
            }
            Self::Install { from } => terminal::say(&until_interrupted(async |app| {
                let call = Call::new(app, &DISPATCHER, Caller::here(Frontend::Command, settings)?.into());
                terminal::with_progress(call.watch_progress(), install::install(chosen, from, &call)).await
            })?)?,
            Self::Chrome(at) => serve(if chosen.is_chromium() { chosen } else { Engine::Chrome }, at.port, &settings)?,
            Self::Lightpanda(at) => serve(Engine::Lightpanda, at.port, &settings)?,
            Self::Obscura(at) => serve(Engine::Obscura, at.port, &settings)?,
        }
        Ok(0)
    }
}

fn until_interrupted<T>(work: impl AsyncFnOnce(std::sync::Arc<crate::App>) -> Result<T>) -> Result<T> {
    with_app(async |app| {
        let stopping = app.stopping.clone();
        stopping.run_until_cancelled(work(app)).await.unwrap_or_else(|| Err(Error::new("interrupted")))
    })
}

fn serve(engine: Engine, port: u16, settings: &Settings) -> Result<()> {
    let setup = Setup { engine: Some(engine), ..Setup::of(settings)? };
    let launch = webrain_browser::Launch { proxy: setup.proxy.clone(), ..setup.launch(settings)? };
    with_app(async |app| {
        let mut served = launch.serve(port).await?;
        terminal::say(&format!("CDP_URL={}", served.url))?;
        let ending = app.stopping.run_until_cancelled(served.ended()).await;
        served.close().await;
        ending.map_or(Ok(()), |words| Err(Error::new(format!("{engine} has stopped: {words}")).next("start it again")))
    })
}
