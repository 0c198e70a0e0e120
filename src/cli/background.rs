//! The background server that keeps the browser between commands. The first command that needs it starts it.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};

use super::terminal;
use crate::arguments::Arguments;
use crate::settings::Settings;
use crate::socket::{Client, Listener, Server, Stop};
use crate::tools::{CATALOG, DISPATCHER};
use crate::{Access, Answer, App, Call, Caller, Context, Error, Result, Spec};

/// The hidden command that is the server.
pub(super) const COMMAND: &str = "background";
const READY: &str = "ready";

fn socket(settings: &Settings) -> PathBuf {
    settings.folders.cache.join("run/commands")
}

/// Runs a command's tool where the browser is. One that leaves nothing to keep starts no server.
pub(super) async fn answer(call: Call, spec: &'static Spec, arguments: Arguments) -> Result<Answer> {
    // A wrong call is refused here, so that it does not cost a server.
    let invocation = CATALOG.find_enabled(spec.name, call.settings())?.prepare(arguments.clone())?;
    let uses_session = invocation.tool.access() != Access::None;
    // The connection to the user's browser is kept, so that they are asked only once.
    let attaches = !call.settings().attach_folders.is_empty();
    let keeps = uses_session && (attaches || CATALOG.group_of(spec).is_some_and(|group| group.keeps_sessions));
    let path = socket(call.settings());

    if uses_session && let Some(client) = Client::connect(&path).await {
        match client.call(&call, spec.name, &arguments).await? {
            Some(answer) => return Ok(answer),
            None => terminal::remark("webrain has changed, so its background server is replaced; its pages are gone"),
        }
    }
    if !keeps {
        return Ok(call.dispatcher().answer(call, spec.name.into(), arguments).await);
    }
    start(call.settings()).await?;
    let lost = || Error::new("the background server ended at once").next("run the command again");
    Client::connect(&path).await.ok_or_else(lost)?.call(&call, spec.name, &arguments).await?.ok_or_else(lost)
}

async fn start(settings: &Settings) -> Result<()> {
    let log_path = socket(settings).with_extension("log");
    log_path.parent().map(webrain_vault::create_private_dir).transpose().during(log_path.display())?;
    let log =
        std::fs::File::create(&log_path).during(log_path.display()).or_try("set WEBRAIN_HOME to a folder of yours")?;
    let mut command = tokio::process::Command::new(std::env::current_exe()?);
    command.args([COMMAND, "--idle-seconds", &settings.idle().as_secs().to_string()]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
    crate::platform::detach(&mut command);
    let stdout = command.spawn().during("cannot start the background server")?.stdout.expect("stdout is piped");
    if BufReader::new(stdout).lines().next_line().await?.as_deref() != Some(READY) {
        let log = std::fs::read_to_string(&log_path).unwrap_or_default();
        return Err(
            Error::new(format!("the background server did not start: {}", log.trim())).next("run `webrain doctor`")
        );
    }
    Ok(())
}

/// Is the server, unless another process got there first.
pub(super) async fn serve(app: Arc<App>, settings: Settings) -> Result<()> {
    let path = socket(&settings);
    // Every call brings its own folder, and the user may want to delete or unmount this one.
    std::env::set_current_dir(std::env::temp_dir())?;
    let mut pause = Duration::from_millis(2);
    let listener = loop {
        if let Some(listener) = Listener::bind(&path).during(path.display())? {
            break listener;
        }
        // Its holder is starting or ending.
        tokio::time::sleep(pause).await;
        pause *= 2;
        if Client::connect(&path).await.is_some() {
            return Ok(terminal::say(READY)?);
        } else if pause > Duration::from_secs(10) {
            return Err(Error::new(format!("another process holds {}, but does not answer", path.display())));
        }
    };
    terminal::say(READY)?;
    let done = |unused| unused >= settings.idle() && !app.sessions.is_attended();
    Server { listener, replaceable: true, dispatcher: &DISPATCHER }.serve(Arc::clone(&app), done).await;
    Ok(())
}

/// Ends the caller's sessions, or `all`, and the server if none are left. Gives the words that say what happened.
pub(super) async fn stop(caller: &Caller, all: bool) -> Result<&'static str> {
    let Some(server) = Client::connect(&socket(&caller.settings)).await else {
        return Ok("no background server is running");
    };
    let client = if all { None } else { Some(caller.client.clone()) };
    if server.stop(Stop { client }).await? {
        Ok("stopped this project's sessions; the server goes on for other projects (stop --all ends it)")
    } else {
        Ok("stopped")
    }
}
