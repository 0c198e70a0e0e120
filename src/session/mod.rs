//! Sessions: each has cookies, tabs and a history of its own. Its browser starts when it is first needed.

mod registry;
mod setup;
mod tools;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use webrain_browser::{Context, Tab};

use self::registry::Owner;
pub use self::registry::Sessions;
pub(crate) use self::registry::Slot;
pub use self::setup::{Setup, parse_cdp_url, program, scratch, start_browser};
pub(crate) use self::tools::TOOLS;
use crate::tools::browse::History;
use crate::{Call, Error, Result};

/// What a caller's own session is called.
const DEFAULT: &str = "default";
const LOST: &str = "the browser exited or its connection was lost, and with it the session's tabs, its refs, and any \
    cookies that no profile keeps; nothing was repeated";
const EXPIRED: &str = "the session lay idle for too long, and was closed with its tabs and cookies";

/// One agent's cookies, tabs and refs.
pub struct Session {
    /// Its tabs and cookies.
    pub context: Context,
    history: Mutex<History>,
}

impl Session {
    /// The actions taken so far.
    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn unknown(id: &str, call: &Call) -> Error {
    let idle = call.settings().idle().as_secs();
    Error::new(format!("there is no session \"{id:.80}\": it was never opened, was closed, or lay idle for {idle} s"))
        .next("open_session, or list_sessions, or leave session_id out")
}

impl Call {
    /// The place of the call's session, which does not expire while the call lasts. An unknown name is an error.
    fn slot(&self) -> Result<Option<Arc<Slot>>> {
        if let Some(slot) = self.lease.get() {
            return Ok(Some(Arc::clone(slot)));
        }
        let sessions = &self.app().sessions;
        let slot = match self.session_id().filter(|id| *id != DEFAULT) {
            Some(id) => Some(sessions.named(id).ok_or_else(|| unknown(id, self))?),
            None => Sessions::default_of(&sessions.slots(), &self.caller().client, &Setup::of(self.settings())?),
        };
        if let Some(slot) = &slot {
            let wanted = self.addresses();
            if wanted != Default::default() && wanted != slot.setup.policy {
                return Err(Error::new("that session was opened under other rules for addresses").next("open another"));
            }
            slot.touch();
            self.lease.get_or_init(|| Arc::clone(slot));
        }
        Ok(slot)
    }

    /// What the call's session runs on, or would run on.
    pub fn setup(&self) -> Result<Setup> {
        self.slot()?.map_or_else(|| Setup::of(self.settings()), |slot| Ok(slot.setup.clone()))
    }

    /// The proxy that the call's own requests must go through: its session's, with the password.
    pub fn proxy(&self) -> Result<Option<String>> {
        Ok(self.setup()?.proxy.map(|proxy| proxy.full()))
    }

    /// The call's session, if it has a browser already.
    pub async fn running_session(&self) -> Result<Option<Arc<Session>>> {
        Ok(self.slot()?.and_then(|slot| slot.running()))
    }

    /// The call's session, starting a browser if need be.
    pub async fn session(&self) -> Result<Arc<Session>> {
        let sessions = &self.app().sessions;
        let slot = match self.slot()? {
            Some(slot) => slot,
            None => sessions.add(Owner::Client(self.caller().client.clone()), Setup::of(self.settings())?, self)?,
        };
        let session = sessions.start(&slot, self.settings()).await?;
        self.lease.get_or_init(|| slot);
        Ok(session)
    }

    /// The current tab of the call's session. It is an error if no page has been opened.
    pub async fn tab(&self) -> Result<Tab> {
        match self.slot()?.and_then(|slot| slot.last()) {
            Some(session) if session.context.browser().is_gone() => {
                Err(Error::new(LOST).next("navigate to start again"))
            }
            None if self.app().sessions.has_expired(&self.caller().client) => {
                Err(Error::new(EXPIRED).next("navigate to start again; --idle-seconds sets the limit"))
            }
            session => session
                .and_then(|session| session.context.current())
                .ok_or_else(|| Error::new("no page is open").next("navigate to one")),
        }
    }
}
