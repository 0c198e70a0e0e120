//! One call of a tool: who asks, what they may reach, and how the work is followed and stopped.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use webrain_policy::{AddressPolicy, FilePolicy, Places};

use crate::jobs::Results;
use crate::output::Output;
use crate::settings::Settings;
use crate::{App, Context, Result};

/// The default budget of a view, in characters.
pub const VIEW_CHARS: usize = 6_000;
/// The default budget of text and data over MCP.
pub const TEXT_CHARS: usize = 20_000;
/// The largest budget over MCP.
pub const MOST_CHARS: usize = 40_000;
/// MCP clients give up after about a minute, so an answer is due well before.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);

/// The way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Way {
    /// An MCP client: replies have a budget, and files are confined.
    Mcp,
    /// A command that prints text.
    Command,
    /// A command with `--json`.
    Json,
}

/// Who makes a call. It travels with the call to the background server.
#[derive(Clone, Deserialize, Serialize)]
pub struct Caller {
    /// The way in.
    pub way: Way,
    /// The caller's working folder.
    pub folder: PathBuf,
    /// The caller's settings.
    pub settings: Settings,
    /// Tells apart the clients of one server, each of which has a default session of its own. Empty for the only one.
    pub client: String,
}

impl Caller {
    /// The user of this process.
    pub fn here(way: Way, settings: Settings) -> Result<Self> {
        let folder = std::env::current_dir().during("the working folder is unusable")?;
        Ok(Self { way, folder, settings, client: String::new() })
    }

    /// The rules for this caller's files.
    pub fn files(&self) -> FilePolicy {
        let folders = &self.settings.folders;
        let places = Places {
            working: self.folder.clone(),
            output: folders.output.clone(),
            allowed: self.settings.allow_path.clone(),
            private: vec![folders.config.clone(), folders.data.clone(), folders.cache.clone()],
            home: std::env::home_dir(),
        };
        if self.way == Way::Mcp { FilePolicy::confined(places) } else { FilePolicy::open(places) }
    }
}

/// How far a call has got.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    /// Units of work done.
    pub done: u64,
    /// Units in all, if known.
    pub total: Option<u64>,
    /// What is being done.
    pub message: String,
}

/// The values of the arguments that tools share.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SharedValues {
    pub session_id: Option<String>,
    pub max_chars: Option<usize>,
    pub offset: Option<usize>,
    pub output: Option<PathBuf>,
    pub overwrite: bool,
}

/// All that a tool needs besides its own arguments. Cheap to clone.
#[derive(Clone)]
pub struct Call {
    app: Arc<App>,
    caller: Arc<Caller>,
    started: Instant,
    cancel: CancellationToken,
    progress: watch::Sender<Progress>,
    results: Arc<Results>,
    pub(crate) shared: SharedValues,
    /// The session that it has used, which cannot expire while it runs.
    pub(crate) lease: Arc<std::sync::OnceLock<Arc<crate::session::Slot>>>,
    /// Whether it is a step that another action follows, so that it need not say what changed.
    pub(crate) interim: bool,
    /// Whether it reads one of a batch's addresses.
    pub(crate) batched: bool,
    /// Set once it has made something that it would rather give than lose to a cancellation, which it then watches.
    pub(crate) winds_down: Arc<AtomicBool>,
}

impl Call {
    /// A call that starts now.
    pub fn new(app: Arc<App>, caller: Arc<Caller>) -> Self {
        let cancel = app.stopping.child_token();
        let progress = watch::Sender::new(Progress::default());
        let (results, shared, lease, winds_down) = Default::default();
        let started = Instant::now();
        Self {
            app,
            caller,
            started,
            cancel,
            progress,
            results,
            shared,
            lease,
            interim: false,
            batched: false,
            winds_down,
        }
    }

    /// A call for one step of this one: the same caller, session and cancellation, with a deadline of its own.
    pub fn step(&self) -> Self {
        Self {
            cancel: self.cancel.child_token(),
            shared: SharedValues { session_id: self.shared.session_id.clone(), ..SharedValues::default() },
            ..Self::new(Arc::clone(&self.app), Arc::clone(&self.caller))
        }
    }

    /// The state that outlives calls.
    pub fn app(&self) -> &Arc<App> {
        &self.app
    }

    /// Who makes the call.
    pub fn caller(&self) -> &Arc<Caller> {
        &self.caller
    }

    /// The way in.
    pub fn way(&self) -> Way {
        self.caller.way
    }

    /// The caller's settings. Read these, never the environment: the call may run in the background server.
    pub fn settings(&self) -> &Settings {
        &self.caller.settings
    }

    /// The rules for addresses.
    pub fn addresses(&self) -> AddressPolicy {
        self.settings().addresses()
    }

    /// The rules for files. Every path that a caller gives goes through them.
    pub fn files(&self) -> FilePolicy {
        self.caller.files()
    }

    /// When the answer is due. A command has no deadline: it waits as long as the work takes.
    pub fn deadline(&self) -> Option<Instant> {
        (self.way() == Way::Mcp).then(|| self.started + ANSWER_WITHIN)
    }

    /// How long ago the call started.
    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Cancelled when the caller gives up or the server stops.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancel
    }

    /// Reports progress. Only the latest report is shown, so call it as often as is convenient.
    pub fn progress(&self, done: u64, total: Option<u64>, message: impl Into<String>) {
        self.progress.send_replace(Progress { done, total, message: message.into() });
    }

    /// Follows the call's progress.
    pub fn watch_progress(&self) -> watch::Receiver<Progress> {
        self.progress.subscribe()
    }

    /// What the call has made so far.
    pub fn results(&self) -> &Arc<Results> {
        &self.results
    }

    /// The session that the caller named, if any.
    pub fn session_id(&self) -> Option<&str> {
        self.shared.session_id.as_deref()
    }

    /// Where in a long answer the caller wants to start.
    pub fn offset(&self) -> usize {
        self.shared.offset.unwrap_or_default()
    }

    /// The characters that a view may take. A view that goes to a file is whole.
    pub fn view_chars(&self) -> usize {
        match self.shared.max_chars {
            None if self.shared.output.is_some() => usize::MAX,
            None => VIEW_CHARS,
            Some(_) => self.text_chars(),
        }
    }

    /// The characters that text or data may take. A command prints them whole unless told otherwise.
    pub fn text_chars(&self) -> usize {
        match self.way() {
            Way::Mcp => self.shared.max_chars.unwrap_or(TEXT_CHARS).clamp(1, MOST_CHARS),
            Way::Command | Way::Json => self.shared.max_chars.unwrap_or(usize::MAX).max(1),
        }
    }

    /// Whether the caller allows an existing file to be replaced.
    pub fn overwrite(&self) -> bool {
        self.shared.overwrite
    }

    /// The file that the caller asked for, once the rules for files have allowed it.
    pub fn output(&self) -> Result<Option<Output>> {
        let Some(path) = &self.shared.output else { return Ok(None) };
        Ok(Some(Output { path: self.files().write(path)?, overwrite: self.overwrite() }))
    }
}
