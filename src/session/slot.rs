//! A session, and its slot in the registry, which outlasts a crash of its browser.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use webrain_browser::Context;

use super::history::History;
use super::loss::Loss;
use super::setup::Setup;
use super::user_window::UserWindow;
use crate::Result;
use crate::settings::Settings;
use crate::signin::PendingSignIns;
use crate::watch::{Live, Watch};

/// How many steps the watch page shows.
const WATCHED_STEPS: usize = 10;

/// One agent's cookies, tabs and refs.
pub struct Session {
    /// Its tabs and cookies.
    pub context: Context,
    pub(crate) sign_ins: PendingSignIns,
    /// The window in which the user is passing a challenge for it.
    pub(crate) user_window: UserWindow,
    history: Arc<Mutex<History>>,
    watch: Mutex<Option<Arc<Watch>>>,
    /// What to report if its browser exits.
    pub(super) crash: Arc<Loss>,
}

impl Session {
    pub(super) fn new(context: Context, history: History) -> Self {
        Self {
            context,
            sign_ins: PendingSignIns::default(),
            user_window: UserWindow::default(),
            history: Arc::new(Mutex::new(history)),
            watch: Mutex::default(),
            crash: Arc::new(Loss::browser_exited()),
        }
    }

    /// Its watch page, which is started at the first call.
    pub fn watch(&self, settings: &Settings) -> Result<Arc<Watch>> {
        let mut watch = lock(&self.watch);
        if let Some(watch) = &*watch {
            return Ok(Arc::clone(watch));
        }
        let history = Arc::clone(&self.history);
        let started = Watch::start(&self.context, move || lock(&history).latest(WATCHED_STEPS), settings)?;
        Ok(Arc::clone(watch.insert(Arc::new(started))))
    }

    /// What its watch page sees of it, if it has one.
    pub fn live(&self) -> Option<Arc<Live>> {
        lock(&self.watch).as_ref().map(|watch| Arc::clone(&watch.live))
    }

    /// The actions taken so far.
    pub fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.history)
    }
}

/// A session's place in the registry. A call holds it for as long as it runs.
pub(crate) struct Slot {
    /// Anyone may use it by this name. `None` for its client's default session.
    pub name: Option<String>,
    /// The client that opened it.
    pub client: String,
    pub setup: Setup,
    pub(super) idle_limit: Duration,
    session: Mutex<Option<Arc<Session>>>,
    last_used: Mutex<Instant>,
    /// Locked while its browser starts. True once it is closed.
    pub(super) closed: tokio::sync::Mutex<bool>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    pub(super) fn new(name: Option<String>, client: String, setup: Setup, idle_limit: Duration) -> Self {
        Self {
            name,
            client,
            setup,
            idle_limit,
            session: Mutex::new(None),
            last_used: Mutex::new(Instant::now()),
            closed: false.into(),
        }
    }

    /// Its session, even if the browser has since exited.
    pub fn last(&self) -> Option<Arc<Session>> {
        lock(&self.session).clone()
    }

    /// Its session, if the browser is running.
    pub fn running(&self) -> Option<Arc<Session>> {
        self.last().filter(|session| !session.context.browser().is_gone())
    }

    pub(super) fn fill(&self, session: Arc<Session>) {
        *lock(&self.session) = Some(session);
        self.touch();
    }

    pub(super) fn is_default_of(&self, client: &str) -> bool {
        self.name.is_none() && self.client == client
    }

    pub(super) fn has_page(&self) -> bool {
        self.last().is_some_and(|session| session.context.current().is_some())
    }

    pub(super) fn touch(&self) {
        *lock(&self.last_used) = Instant::now();
    }

    pub(super) fn last_used(&self) -> Instant {
        *lock(&self.last_used)
    }

    pub(super) fn is_taken_over(&self) -> bool {
        self.last().and_then(|session| session.live()).is_some_and(|live| live.user_has_control())
    }

    /// How long no call has held it. The registry's own reference is the only one then.
    pub(super) fn idle(self: &Arc<Self>) -> Duration {
        if Arc::strong_count(self) > 1 || self.is_taken_over() {
            self.touch();
        }
        self.last_used().elapsed()
    }

    pub(super) async fn close(&self) {
        let mut closed = self.closed.lock().await;
        *closed = true;
        let Some(session) = lock(&self.session).take() else { return };
        lock(&session.watch).take();
        let browser = session.context.browser();
        if self.setup.sharing().is_some() || !browser.is_ours() {
            session.context.close().await;
        }
        if self.setup.sharing().is_none() && self.setup.attach.is_empty() {
            browser.close().await;
        }
    }
}
