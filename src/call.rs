//! One call of a tool: who asks, which session they use, and how the work is followed and stopped.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use webrain_browser::Tab;
use webrain_net::Notes;
use webrain_policy::{AddressPolicy, FilePolicy};

use crate::arguments::{Arguments, Script};
use crate::jobs::{Job, Progress, Results};
use crate::output::Output;
use crate::reply::{MAX_CHARS, TEXT_CHARS, VIEW_CHARS};
use crate::session::{Session, Setup, Slot};
use crate::settings::Settings;
use crate::{Answer, App, Caller, Context as _, Error, Frontend, Reply, Result};

/// MCP clients give up after about a minute, so an answer is due well before.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
/// Kept back from a call's time, to settle and answer before its deadline.
const TIME_TO_ANSWER: Duration = Duration::from_secs(4);

/// The dispatcher, as the layers below it see it: `run` and `batch` call other tools through this.
pub trait Dispatch: Sync {
    /// Runs a call that has just arrived, in its turn, and renders its reply.
    fn answer(&'static self, call: Call, tool: String, arguments: Arguments) -> BoxFuture<'static, Answer>;

    /// Checks a tool's arguments without running it.
    fn check(&self, call: &Call, tool: &str, arguments: Arguments) -> Result<()>;

    /// Runs a tool as a part of a call that has its turn already. `call` is a [`Call::child`] of that one.
    fn run_tool<'a>(&'a self, call: Call, tool: &'a str, arguments: Arguments) -> BoxFuture<'a, Result<Reply>>;

    /// Runs steps in order, and gives one reply for them all.
    fn run_steps<'a>(&'a self, call: &'a Call, script: Script<'a>) -> BoxFuture<'a, Result<Reply>>;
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
    dispatcher: &'static dyn Dispatch,
    caller: Arc<Caller>,
    arrived: Instant,
    /// When it got its turn.
    started: Instant,
    cancel: CancellationToken,
    progress: watch::Sender<Progress>,
    results: Arc<Results>,
    pub(crate) shared: SharedValues,
    /// What its HTTP clients have to add to its reply.
    pub(crate) http_notes: Notes,
    /// The session that it has used, which cannot expire while this is held.
    slot: Arc<OnceLock<Arc<Slot>>>,
}

impl Call {
    /// A call that arrives now.
    pub fn new(app: Arc<App>, dispatcher: &'static dyn Dispatch, caller: Arc<Caller>) -> Self {
        Self {
            cancel: app.stopping.child_token(),
            app,
            dispatcher,
            caller,
            arrived: Instant::now(),
            started: Instant::now(),
            progress: watch::Sender::default(),
            results: Arc::default(),
            shared: SharedValues::default(),
            http_notes: Notes::default(),
            slot: Arc::default(),
        }
    }

    /// A call for one part of this one: the same caller, session and cancellation, with a deadline of its own.
    pub fn child(&self) -> Self {
        Self {
            cancel: self.cancel.child_token(),
            shared: SharedValues { session_id: self.shared.session_id.clone(), ..SharedValues::default() },
            ..Self::new(Arc::clone(&self.app), self.dispatcher, Arc::clone(&self.caller))
        }
    }

    /// This call, on the session `id` or else the caller's default one.
    pub fn in_session(mut self, id: Option<String>) -> Self {
        self.shared.session_id = id;
        self.slot = Arc::default();
        self
    }

    /// Starts the time that the call may take, which waiting for its turn has not used up.
    pub(crate) fn start_clock(&mut self) {
        self.started = Instant::now();
    }

    /// The state that outlives calls.
    pub fn app(&self) -> &Arc<App> {
        &self.app
    }

    /// The dispatcher that runs the call.
    pub fn dispatcher(&self) -> &'static dyn Dispatch {
        self.dispatcher
    }

    /// Who makes the call.
    pub fn caller(&self) -> &Arc<Caller> {
        &self.caller
    }

    /// Where the call came from.
    pub fn frontend(&self) -> Frontend {
        self.caller.frontend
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

    /// The bytes of a file that those rules allow, and that has at most `max_bytes`.
    pub fn read_file(&self, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let file = std::fs::File::open(self.files().read(path)?);
        file.and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes)).during(path.display())?;
        if bytes.len() as u64 > max_bytes {
            let error = Error::new(format!("{} is over {} MB", path.display(), max_bytes >> 20));
            return Err(error.next("use a smaller file"));
        }
        Ok(bytes)
    }
}

/// Time, progress and cancellation.
impl Call {
    /// When the answer is due. A command has no deadline: it waits as long as the work takes.
    pub fn deadline(&self) -> Option<Instant> {
        (self.frontend() == Frontend::Mcp).then(|| self.started + ANSWER_WITHIN)
    }

    /// How long a tool may wait, if it has `asked` for that long.
    pub fn time_limit(&self, asked: Duration) -> Duration {
        match self.deadline() {
            Some(deadline) => asked.min((deadline - TIME_TO_ANSWER).saturating_duration_since(Instant::now())),
            None => asked,
        }
    }

    /// How long ago the call arrived.
    pub fn elapsed(&self) -> Duration {
        self.arrived.elapsed()
    }

    /// Cancelled when the caller gives up or the server stops.
    pub fn cancellation(&self) -> &CancellationToken {
        &self.cancel
    }

    /// The outcome of `work`, or an error as soon as the call is cancelled.
    pub fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        // Boxed first, since an async block would hold a large future twice over.
        let work = Box::pin(work);
        async {
            tokio::select! {
                biased;
                () = self.cancel.cancelled() => Err(Error::cancelled()),
                outcome = work => outcome,
            }
        }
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

    /// Makes a job of this call of `tool`, unless it is one already.
    pub(crate) fn become_job(&self, tool: &'static str) -> Job {
        let job = Job {
            tool,
            client: self.caller.client.clone(),
            started: self.arrived,
            cancel: self.cancel.clone(),
            progress: self.watch_progress(),
            results: Arc::clone(&self.results),
        };
        self.app.jobs.add(job.clone());
        job
    }
}

/// The shared arguments.
impl Call {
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
        match self.frontend() {
            Frontend::Mcp => self.shared.max_chars.unwrap_or(TEXT_CHARS).clamp(1, MAX_CHARS),
            Frontend::Command | Frontend::Json => self.shared.max_chars.unwrap_or(usize::MAX).max(1),
        }
    }

    /// The file that the caller asked for, once the rules for files have allowed it.
    pub fn output(&self) -> Result<Option<Output>> {
        let Some(path) = &self.shared.output else { return Ok(None) };
        Ok(Some(Output { path: self.files().write(path)?, overwrite: self.shared.overwrite }))
    }

    /// Whether `output` names a folder: one that exists, or any with a final slash.
    pub fn wants_folder(&self) -> bool {
        let has_slash = |path: &PathBuf| path.to_string_lossy().ends_with(std::path::is_separator);
        self.shared.output.as_ref().is_some_and(|path| has_slash(path) || self.files().base().join(path).is_dir())
    }
}

/// The call's session.
impl Call {
    fn slot(&self) -> Result<Option<Arc<Slot>>> {
        if let Some(slot) = self.slot.get() {
            return Ok(Some(Arc::clone(slot)));
        }
        let slot = self.app.sessions.find(self.session_id(), &self.caller)?;
        if let Some(slot) = &slot {
            self.slot.get_or_init(|| Arc::clone(slot));
        }
        Ok(slot)
    }

    /// What the call's session runs on, or would run on.
    pub fn setup(&self) -> Result<Setup> {
        match self.slot()? {
            Some(slot) => Ok(slot.setup.clone()),
            None => Setup::of(self.settings()),
        }
    }

    /// The proxy that the call's own requests must go through: its session's, with the password.
    pub fn proxy(&self) -> Result<Option<String>> {
        Ok(self.setup()?.proxy.map(|proxy| proxy.full()))
    }

    /// The call's session, if it has a browser already.
    ///
    /// If its cookies were lost, that is an error until the caller has been told. Later calls go on without them.
    pub fn running_session(&self) -> Result<Option<Arc<Session>>> {
        let slot = self.slot()?;
        if let Some(loss) = self.app.sessions.loss(slot.as_deref(), &self.caller.client)
            && loss.is_new_to_call_from(self.arrived)
        {
            return Err(loss.error().next("sign in again if that is needed, and repeat the call"));
        }
        Ok(slot.and_then(|slot| slot.running()))
    }

    /// The session whose cookies the call's own requests carry. Only the user's own browser is connected to for them.
    pub async fn session_with_cookies(&self) -> Result<Option<Arc<Session>>> {
        match self.running_session()? {
            None if !self.setup()?.attach.is_empty() => self.session().await.map(Some),
            running => Ok(running),
        }
    }

    /// The call's session, even if its browser has since exited.
    pub fn last_session(&self) -> Result<Option<Arc<Session>>> {
        Ok(self.slot()?.and_then(|slot| slot.last()))
    }

    /// The call's session, starting a browser if need be.
    pub async fn session(&self) -> Result<Arc<Session>> {
        let folders = self.setup()?.attach;
        if !folders.is_empty() && self.slot()?.is_none_or(|slot| slot.running().is_none()) {
            self.app.sessions.attached.browser(&folders, |what| self.progress(0, Some(0), what)).await?;
        }
        let slot = match self.slot()? {
            Some(slot) => slot,
            None => self.app.sessions.add_default(&self.caller)?,
        };
        let session = self.app.sessions.start(&slot, self.settings()).await?;
        self.slot.get_or_init(|| slot);
        Ok(session)
    }

    /// The current tab of the call's session. It is an error if no page has been opened.
    pub fn tab(&self) -> Result<Tab> {
        let slot = self.slot()?;
        if let Some(loss) = self.app.sessions.loss(slot.as_deref(), &self.caller.client) {
            return Err(loss.error().next("`navigate` to start again"));
        }
        let tab = slot.and_then(|slot| slot.last()?.context.current());
        tab.ok_or_else(|| Error::new("no page is open").next("`navigate` to one"))
    }
}
