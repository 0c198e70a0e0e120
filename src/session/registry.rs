//! The one registry of sessions and of the browsers that they share: opening, recovery, expiry and closing.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use webrain_browser::{Browser, Context, ContextOptions};
use webrain_policy::AddressPolicy;

use super::attached::Attached;
use super::history::History;
use super::loss::Loss;
use super::setup::{Setup, Sharing, start_browser};
use super::slot::{Session, Slot, lock};
use crate::settings::Settings;
use crate::{Caller, Error, Result};

/// What a caller's own session is called.
pub const DEFAULT_SESSION: &str = "default";
const MAX_SESSIONS: usize = 64;
/// Some clients connect anew for each task and never disconnect. Their default sessions give way after this.
const ABANDONED_AFTER: Duration = Duration::from_secs(120);
const MAX_EXPIRIES_KEPT: usize = 1_000;
const CHECK_IDLE_EVERY: Duration = Duration::from_secs(15);

/// Every session of this process.
#[derive(Default)]
pub struct Sessions {
    slots: Mutex<Vec<Arc<Slot>>>,
    browsers: tokio::sync::Mutex<Vec<(Sharing, Browser)>>,
    /// The user's own browsers.
    pub(crate) attached: Attached,
    idle_check: OnceLock<()>,
    /// The clients whose default session has expired, and who have no new one yet, the latest first.
    expired: Mutex<VecDeque<(String, Arc<Loss>)>>,
}

/// Finding sessions.
impl Sessions {
    /// The slot of the session `id`, or without one of the caller's default session. An unknown id is an error.
    pub(crate) fn find(&self, id: Option<&str>, caller: &Caller) -> Result<Option<Arc<Slot>>> {
        let slot = match id.filter(|id| *id != DEFAULT_SESSION) {
            Some(id) => self.named(id).ok_or_else(|| unknown(id, &caller.settings))?,
            None => match default_of(&lock(&self.slots), &caller.client, &Setup::of(&caller.settings)?) {
                Some(slot) => slot,
                None => return Ok(None),
            },
        };
        let wanted = caller.settings.addresses();
        if wanted != AddressPolicy::default() && wanted != slot.setup.policy {
            return Err(Error::new("that session was opened under other rules for addresses").next("open another"));
        }
        slot.touch();
        Ok(Some(slot))
    }

    fn named(&self, id: &str) -> Option<Arc<Slot>> {
        lock(&self.slots).iter().find(|slot| slot.name.as_deref() == Some(id)).cloned()
    }

    /// Every slot, with the time for which it has been idle.
    pub(crate) fn list(&self) -> Vec<(Duration, Arc<Slot>)> {
        lock(&self.slots).iter().map(|slot| (slot.idle(), Arc::clone(slot))).collect()
    }

    /// Whether there is a session named `id`.
    pub fn has(&self, id: &str) -> bool {
        self.named(id).is_some()
    }

    /// Whether `client` has a default session.
    pub fn has_default(&self, client: &str) -> bool {
        lock(&self.slots).iter().any(|slot| slot.is_default_of(client))
    }

    /// Whether any client but this one has opened a session that is still there.
    pub fn has_sessions_of_others(&self, client: &str) -> bool {
        lock(&self.slots).iter().any(|slot| slot.client != client)
    }

    /// Whether a session is attached to the running browser at `cdp_url`.
    pub fn is_attached_to(&self, cdp_url: &str) -> bool {
        lock(&self.slots).iter().any(|slot| slot.setup.cdp_url.as_deref() == Some(cdp_url))
    }

    /// Whether a person may be at work in a session: on a lasting profile, in their own browser, or by taking over.
    pub fn is_attended(&self) -> bool {
        lock(&self.slots).iter().any(|slot| {
            let is_users = slot.setup.profile.is_some() || !slot.setup.attach.is_empty();
            (is_users && slot.running().is_some()) || slot.is_taken_over()
        })
    }

    /// How the session in `slot`, or without one the client's default session, lost its tabs and cookies, if it has.
    pub(crate) fn loss(&self, slot: Option<&Slot>, client: &str) -> Option<Arc<Loss>> {
        if let Some(session) = slot.and_then(Slot::last) {
            return session.context.browser().is_gone().then(|| Arc::clone(&session.crash));
        }
        if slot.is_some_and(|slot| slot.name.is_some()) {
            return None;
        }
        lock(&self.expired).iter().find(|(whose, _)| whose == client).map(|(_, loss)| Arc::clone(loss))
    }
}

/// The client's default session. Commands with different flags have several: the last one with a page goes on.
fn default_of(slots: &[Arc<Slot>], client: &str, wanted: &Setup) -> Option<Arc<Slot>> {
    let fitting = slots.iter().filter(|slot| slot.is_default_of(client) && slot.setup.serves(wanted));
    fitting.max_by_key(|slot| (slot.has_page(), slot.last_used())).cloned()
}

fn unknown(id: &str, settings: &Settings) -> Error {
    let idle = settings.idle().as_secs();
    Error::new(format!("there is no session \"{id:.80}\": it was never opened, was closed, or lay idle for {idle} s"))
        .next("leave session_id out, or use `open_session`")
}

/// Opening sessions.
impl Sessions {
    /// Opens the session `id`, and starts its browser.
    pub async fn open(self: &Arc<Self>, id: &str, setup: Setup, caller: &Caller) -> Result<Arc<Session>> {
        let slot = {
            let mut slots = lock(&self.slots);
            if slots.iter().any(|slot| slot.name.as_deref() == Some(id)) {
                let error = Error::new(format!("the session {id:?} is already open"));
                return Err(error.next("use it, or `close_session` first"));
            }
            self.add(&mut slots, Some(id.to_owned()), setup, caller)?
        };
        self.start(&slot, &caller.settings).await
    }

    /// Makes a slot for the caller's default session, unless another call has just done so.
    pub(crate) fn add_default(self: &Arc<Self>, caller: &Caller) -> Result<Arc<Slot>> {
        let setup = Setup::of(&caller.settings)?;
        let mut slots = lock(&self.slots);
        match default_of(&slots, &caller.client, &setup) {
            Some(slot) => Ok(slot),
            None => self.add(&mut slots, None, setup, caller),
        }
    }

    fn add(
        self: &Arc<Self>,
        slots: &mut Vec<Arc<Slot>>,
        name: Option<String>,
        setup: Setup,
        caller: &Caller,
    ) -> Result<Arc<Slot>> {
        let limit = caller.settings.max_sessions.unwrap_or(MAX_SESSIONS);
        if slots.len() >= limit {
            let abandoned =
                (0..slots.len()).filter(|at| slots[*at].name.is_none() && slots[*at].idle() > ABANDONED_AFTER);
            let Some(oldest) = abandoned.max_by_key(|at| slots[*at].idle()) else {
                let error = Error::new(format!("{limit} sessions are open, which is the limit"));
                return Err(error.next("use `close_session`, or raise --max-sessions"));
            };
            let slot = slots.remove(oldest);
            self.note_expiry(&slot);
            tokio::spawn(async move { slot.close().await });
        }
        let idle_limit = caller.settings.idle();
        let slot = Arc::new(Slot::new(name, caller.client.clone(), setup, idle_limit));
        slots.push(Arc::clone(&slot));
        self.idle_check.get_or_init(|| {
            tokio::spawn(close_idle(Arc::downgrade(self), (idle_limit / 4).min(CHECK_IDLE_EVERY)));
        });
        Ok(slot)
    }

    /// The slot's session, on a new browser if the last one has exited. A session that never started is forgotten.
    pub(crate) async fn start(&self, slot: &Arc<Slot>, settings: &Settings) -> Result<Arc<Session>> {
        let closed = slot.closed.lock().await;
        if let Some(session) = slot.running() {
            return Ok(session);
        }
        if *closed {
            return Err(Error::new("the session was closed during the call").next("call again"));
        }
        let crashed = slot.last();
        if let Some(crashed) = &crashed {
            crashed.context.browser().close().await;
        }
        let context = self.new_context(&slot.setup, settings).await.inspect_err(|_| {
            // The registry and this call hold it. Any further call that does will try for itself.
            let is_awaited = Arc::strong_count(slot) > 2;
            if crashed.is_none() && !is_awaited {
                lock(&self.slots).retain(|other| !Arc::ptr_eq(other, slot));
            }
        })?;
        let mut history = History::default();
        if let Some(crashed) = crashed {
            context.continue_numbering_from(&crashed.context);
            history = std::mem::take(&mut *crashed.history());
        }
        if let Some(loss) = self.loss(Some(slot), &slot.client) {
            context.add_notice(loss.notice());
        }
        lock(&self.expired).retain(|(client, _)| !slot.is_default_of(client));
        let session = Arc::new(Session::new(context, history));
        slot.fill(Arc::clone(&session));
        Ok(session)
    }

    async fn new_context(&self, setup: &Setup, settings: &Settings) -> Result<Context> {
        let browser = match setup.sharing() {
            None if !setup.attach.is_empty() => self.attached.browser(&setup.attach, |_| {}).await?,
            None => start_browser(setup, settings).await?,
            Some(sharing) => self.shared_browser(sharing, setup, settings).await?,
        };
        let is_users_own =
            !browser.is_ours() && browser.engine().is_chromium() && !setup.isolated && setup.proxy.is_none();
        let policy = Some(setup.policy.clone());
        if is_users_own {
            return Ok(browser.default_context(ContextOptions { policy, ..ContextOptions::default() }));
        }
        let options =
            ContextOptions { downloads: Some(settings.folders.output.clone()), proxy: setup.proxy.clone(), policy };
        if setup.profile.is_some() {
            return Ok(browser.default_context(options));
        }
        Ok(browser.new_context(options).await?)
    }

    async fn shared_browser(&self, sharing: Sharing, setup: &Setup, settings: &Settings) -> Result<Browser> {
        let mut browsers = self.browsers.lock().await;
        let exited: Vec<_> = browsers.extract_if(.., |(_, browser)| browser.is_gone()).collect();
        join_all(exited.iter().map(|(_, browser)| browser.close())).await;
        if let Some((_, browser)) = browsers.iter().find(|(other, _)| *other == sharing) {
            return Ok(browser.clone());
        }
        let browser = start_browser(setup, settings).await?;
        browsers.push((sharing, browser.clone()));
        Ok(browser)
    }
}

async fn close_idle(sessions: Weak<Sessions>, period: Duration) {
    let mut checks = tokio::time::interval(period);
    loop {
        checks.tick().await;
        let Some(sessions) = sessions.upgrade() else { return };
        sessions.close_unused_browsers().await;
        let has_expired = |slot: &Arc<Slot>| {
            let has_expired = slot.setup.profile.is_none() && slot.idle() > slot.idle_limit;
            if has_expired {
                sessions.note_expiry(slot);
            }
            has_expired
        };
        sessions.close_where(has_expired).await;
    }
}

/// Closing sessions.
impl Sessions {
    /// Remembers to tell a client that its default session was closed behind its back.
    fn note_expiry(&self, slot: &Slot) {
        if slot.name.is_none() {
            let mut expired = lock(&self.expired);
            expired.push_front((slot.client.clone(), Arc::new(Loss::expired())));
            expired.truncate(MAX_EXPIRIES_KEPT);
        }
    }

    /// Closes the session `id`, and says whether there was one.
    pub async fn close(&self, id: &str) -> bool {
        let closed = self.close_where(|slot| slot.name.as_deref() == Some(id)).await;
        self.close_unused_browsers().await;
        closed
    }

    /// Closes the session that the caller knows as `id`, which may be its default one.
    pub async fn close_for(&self, id: &str, caller: &Caller) -> Result<()> {
        let closed = if id == DEFAULT_SESSION {
            let closed = self.close_default(&caller.client).await;
            self.close_unused_browsers().await;
            closed
        } else {
            self.close(id).await
        };
        if closed { Ok(()) } else { Err(unknown(id, &caller.settings)) }
    }

    /// Closes a client's default session, and says whether there was one. Its browser waits a while for the next client.
    pub async fn close_default(&self, client: &str) -> bool {
        self.close_where(|slot| slot.is_default_of(client)).await
    }

    /// Closes every session that `client` has opened.
    pub async fn close_opened_by(&self, client: &str) {
        self.close_where(|slot| slot.client == client).await;
        self.close_unused_browsers().await;
        lock(&self.expired).retain(|(whose, _)| whose != client);
    }

    /// Closes every session and browser.
    pub async fn close_all(&self) {
        let browsers = std::mem::take(&mut *self.browsers.lock().await);
        tokio::join!(join_all(browsers.iter().map(|(_, browser)| browser.close())), self.close_where(|_| true));
        self.attached.close().await;
    }

    async fn close_where(&self, chosen: impl Fn(&Arc<Slot>) -> bool) -> bool {
        let slots: Vec<_> = lock(&self.slots).extract_if(.., |slot| chosen(slot)).collect();
        join_all(slots.iter().map(|slot| slot.close())).await;
        !slots.is_empty()
    }

    async fn close_unused_browsers(&self) {
        let mut browsers = self.browsers.lock().await;
        let needed: Vec<_> = lock(&self.slots).iter().filter_map(|slot| slot.setup.sharing()).collect();
        let unused: Vec<_> = browsers.extract_if(.., |(sharing, _)| !needed.contains(sharing)).collect();
        join_all(unused.iter().map(|(_, browser)| browser.close())).await;
    }
}
