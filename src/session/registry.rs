//! The one registry of sessions and of the browsers that they share: opening, recovery, expiry and closing.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use webrain_browser::{Browser, ContextOptions};

use super::setup::{Setup, Sharing, start_browser};
use super::{EXPIRED, LOST, Session};
use crate::settings::Settings;
use crate::{Call, Error, Result};

const MOST_SESSIONS: usize = 64;
/// Some clients connect anew for each task and never say goodbye. Their default sessions give way after this.
const ABANDONED_AFTER: Duration = Duration::from_secs(120);
const MOST_REMEMBERED: usize = 1_000;
const SWEEP_EVERY: Duration = Duration::from_secs(15);

/// Every session of this process.
#[derive(Default)]
pub struct Sessions {
    slots: Mutex<Vec<Arc<Slot>>>,
    browsers: tokio::sync::Mutex<Vec<(Sharing, Browser)>>,
    sweeper: OnceLock<()>,
    /// The clients whose default session has expired, and who have no new one yet.
    expired: Mutex<Vec<String>>,
}

/// Whose a session is.
#[derive(Clone, PartialEq)]
pub(super) enum Owner {
    /// It is the default session of this client.
    Client(String),
    /// Anyone may use it by this name.
    Name(String),
}

/// A session's place, which outlasts a crash of its browser. A call holds it for as long as it runs.
pub(crate) struct Slot {
    pub(super) owner: Owner,
    pub(super) setup: Setup,
    idle_limit: Duration,
    state: Mutex<(Option<Arc<Session>>, Instant)>,
    /// Held while its browser starts. True once it is closed.
    closed: tokio::sync::Mutex<bool>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    /// Its session, even if the browser has since gone.
    pub(super) fn last(&self) -> Option<Arc<Session>> {
        lock(&self.state).0.clone()
    }

    pub(super) fn running(&self) -> Option<Arc<Session>> {
        self.last().filter(|session| !session.context.browser().is_gone())
    }

    fn is_default_of(&self, client: &str) -> bool {
        matches!(&self.owner, Owner::Client(owner) if owner == client)
    }

    pub(super) fn touch(&self) {
        lock(&self.state).1 = Instant::now();
    }

    /// How long no call has held it.
    pub(super) fn idle(self: &Arc<Self>) -> Duration {
        if Arc::strong_count(self) > 1 {
            self.touch();
        }
        lock(&self.state).1.elapsed()
    }

    async fn close(&self) {
        let mut closed = self.closed.lock().await;
        *closed = true;
        let Some(session) = lock(&self.state).0.take() else { return };
        let browser = session.context.browser();
        if self.setup.sharing().is_some() || !browser.is_ours() {
            session.context.close().await;
        }
        if self.setup.sharing().is_none() {
            browser.close().await;
        }
    }
}

impl Sessions {
    pub(super) fn slots(&self) -> MutexGuard<'_, Vec<Arc<Slot>>> {
        lock(&self.slots)
    }

    pub(super) fn named(&self, id: &str) -> Option<Arc<Slot>> {
        self.slots().iter().find(|slot| matches!(&slot.owner, Owner::Name(name) if name == id)).cloned()
    }

    /// The client's default session. Commands with different flags have several: the last one with a page goes on.
    pub(super) fn default_of(slots: &[Arc<Slot>], client: &str, wanted: &Setup) -> Option<Arc<Slot>> {
        let fits = |slot: &&Arc<Slot>| slot.is_default_of(client) && slot.setup.serves(wanted);
        let has_page = |slot: &Slot| slot.last().is_some_and(|session| session.context.current().is_some());
        slots.iter().filter(fits).max_by_key(|slot| (has_page(slot), lock(&slot.state).1)).cloned()
    }

    /// Whether there is a session named `id`.
    pub fn has(&self, id: &str) -> bool {
        self.named(id).is_some()
    }

    /// Whether `client` has a default session.
    pub fn has_default(&self, client: &str) -> bool {
        self.slots().iter().any(|slot| slot.is_default_of(client))
    }

    /// Whether a session on a lasting profile is running.
    pub fn keeps_profile(&self) -> bool {
        self.slots().iter().any(|slot| slot.setup.profile.is_some() && slot.running().is_some())
    }

    /// Makes a place for a session, unless the client has a fitting default one by now.
    pub(super) fn add(&self, owner: Owner, setup: Setup, call: &Call) -> Result<Arc<Slot>> {
        let mut slots = self.slots();
        match &owner {
            Owner::Client(client) => {
                if let Some(slot) = Self::default_of(&slots, client, &setup) {
                    return Ok(slot);
                }
            }
            Owner::Name(id) if slots.iter().any(|slot| slot.owner == owner) => {
                return Err(
                    Error::new(format!("the session {id:?} is already open")).next("use it, or close_session first")
                );
            }
            Owner::Name(_) => {}
        }
        let most = call.settings().max_sessions.unwrap_or(MOST_SESSIONS);
        if slots.len() >= most {
            let abandoned = |slot: &Arc<Slot>| matches!(slot.owner, Owner::Client(_)) && slot.idle() > ABANDONED_AFTER;
            let oldest = (0..slots.len()).filter(|at| abandoned(&slots[*at])).max_by_key(|at| slots[*at].idle());
            let full = || Error::new(format!("{most} sessions are open, which is the limit"));
            let slot = slots.remove(oldest.ok_or_else(|| full().next("close_session, or raise --max-sessions"))?);
            tokio::spawn(async move { slot.close().await });
        }
        let (idle_limit, state) = (call.settings().idle(), Mutex::new((None, Instant::now())));
        let slot = Arc::new(Slot { owner, setup, idle_limit, state, closed: false.into() });
        slots.push(Arc::clone(&slot));
        self.sweeper.get_or_init(|| {
            let app = Arc::clone(call.app());
            tokio::spawn(async move {
                let mut sweeps = tokio::time::interval((idle_limit / 4).min(SWEEP_EVERY));
                while app.stopping.run_until_cancelled(sweeps.tick()).await.is_some() {
                    app.sessions.close_unused_browsers().await;
                    app.sessions.close_where(|slot| app.sessions.expires(slot)).await;
                }
            });
        });
        Ok(slot)
    }

    /// Whether the slot has been idle for too long. If so, that is kept to tell its client.
    fn expires(&self, slot: &Arc<Slot>) -> bool {
        let expires = slot.setup.profile.is_none() && slot.idle() > slot.idle_limit;
        if let (true, Owner::Client(client)) = (expires, &slot.owner) {
            let mut expired = lock(&self.expired);
            expired.insert(0, client.clone());
            expired.truncate(MOST_REMEMBERED);
        }
        expires
    }

    pub(super) fn has_expired(&self, client: &str) -> bool {
        lock(&self.expired).iter().any(|other| other == client)
    }

    /// Opens the session `id`, and starts its browser.
    pub async fn open(&self, id: &str, setup: Setup, call: &Call) -> Result<Arc<Session>> {
        self.start(&self.add(Owner::Name(id.to_owned()), setup, call)?, call.settings()).await
    }

    /// The slot's session, on a new browser if the last one has gone. A session that never started is forgotten.
    pub(super) async fn start(&self, slot: &Arc<Slot>, settings: &Settings) -> Result<Arc<Session>> {
        let closed = slot.closed.lock().await;
        if let Some(session) = slot.running() {
            return Ok(session);
        } else if *closed {
            return Err(Error::new("the session was closed during the call").next("call again"));
        }
        let before = slot.last();
        if let Some(before) = &before {
            before.context.browser().close().await;
        }
        let context = self.new_context(&slot.setup, settings).await.inspect_err(|_| {
            // Another call that waits for this slot will try for itself.
            self.slots().retain(|other| !Arc::ptr_eq(other, slot) || before.is_some() || Arc::strong_count(slot) > 2);
        })?;
        if let Owner::Client(client) = &slot.owner
            && lock(&self.expired).extract_if(.., |other| other == client).count() > 0
        {
            context.add_notice(format!("{EXPIRED}; this is a new one"));
        }
        let history = before.map(|before| {
            context.continue_numbering_from(&before.context);
            context.add_notice(format!("{LOST}; this is a new one"));
            std::mem::take(&mut *before.history())
        });
        let session = Arc::new(Session { context, history: history.unwrap_or_default().into() });
        *lock(&slot.state) = (Some(Arc::clone(&session)), Instant::now());
        Ok(session)
    }

    async fn new_context(&self, setup: &Setup, settings: &Settings) -> Result<webrain_browser::Context> {
        let browser = match setup.sharing() {
            None => start_browser(setup, settings).await?,
            Some(sharing) => {
                let mut browsers = self.browsers.lock().await;
                let gone: Vec<_> = browsers.extract_if(.., |(_, browser)| browser.is_gone()).collect();
                join_all(gone.iter().map(|(_, browser)| browser.close())).await;
                match browsers.iter().find(|(other, _)| *other == sharing) {
                    Some((_, browser)) => browser.clone(),
                    None => browsers.push_mut((sharing, start_browser(setup, settings).await?)).1.clone(),
                }
            }
        };
        let options = ContextOptions { downloads: Some(settings.folders.output.clone()), proxy: setup.proxy.clone() };
        let users_own =
            !browser.is_ours() && browser.engine().is_chromium() && !setup.isolated && setup.proxy.is_none();
        Ok(match (users_own, &setup.profile) {
            (true, _) => browser.default_context(ContextOptions::default()),
            (_, Some(_)) => browser.default_context(options),
            _ => browser.new_context(options).await?,
        })
    }

    /// Closes the session `id`, and says whether there was one.
    pub async fn close(&self, id: &str) -> bool {
        self.close_owned(&Owner::Name(id.to_owned())).await
    }

    pub(super) async fn close_owned(&self, owner: &Owner) -> bool {
        let closed = self.close_where(|slot| slot.owner == *owner).await;
        self.close_unused_browsers().await;
        closed
    }

    /// Closes the default session of a client that has left. Its browser waits a while for the next client.
    pub async fn client_left(&self, client: &str) {
        self.close_where(|slot| slot.is_default_of(client)).await;
    }

    /// Closes what we opened.
    pub async fn close_all(&self) {
        let browsers = std::mem::take(&mut *self.browsers.lock().await);
        tokio::join!(join_all(browsers.iter().map(|(_, browser)| browser.close())), self.close_where(|_| true));
    }

    async fn close_where(&self, chosen: impl Fn(&Arc<Slot>) -> bool) -> bool {
        let slots: Vec<_> = self.slots().extract_if(.., |slot| chosen(slot)).collect();
        !join_all(slots.iter().map(|slot| slot.close())).await.is_empty()
    }

    async fn close_unused_browsers(&self) {
        let mut browsers = self.browsers.lock().await;
        let needed: Vec<_> = self.slots().iter().filter_map(|slot| slot.setup.sharing()).collect();
        let unused: Vec<_> = browsers.extract_if(.., |(sharing, _)| !needed.contains(sharing)).collect();
        join_all(unused.iter().map(|(_, browser)| browser.close())).await;
    }
}
