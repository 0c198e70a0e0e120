//! A bounded pool of sessions for work over many addresses.
//!
//! Each address that needs a tab gets a whole session, so every tool works in it unchanged, on any engine, and none
//! sees the current tab or the refs of another.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::session::{self, Session, Setup};
use crate::{Call, Error, Result};

/// The pool. Sessions are opened when they are first needed, and closed when it is dropped.
pub struct SessionPool {
    call: Call,
    /// The cookies and storage that each session starts with.
    given: session::State,
    permits: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The browsers that new sessions are opened on, in turn. One that fails is left out from then on.
    browsers: Vec<Setup>,
    /// How many have been opened, which picks the next browser.
    opened: usize,
    idle: Vec<(String, Arc<Session>)>,
    /// Every session that was opened.
    ids: Vec<String>,
    failures: Vec<Error>,
}

/// A session that is this holder's alone until it is dropped.
pub struct PooledSession<'a> {
    pub session: Arc<Session>,
    id: String,
    pool: &'a SessionPool,
    _permit: SemaphorePermit<'a>,
}

impl SessionPool {
    /// At most `size` sessions over `browsers`, each of which starts with the cookies and storage in `given`.
    pub fn new(call: &Call, browsers: Vec<Setup>, size: usize, given: session::State) -> Self {
        let state = Mutex::new(State { browsers, ..State::default() });
        Self { call: call.clone(), given, permits: Semaphore::new(size), state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a free session. It is an error only if none of the browsers can be used.
    pub async fn take(&self) -> Result<PooledSession<'_>> {
        let (permit, sessions) = (self.permits.acquire().await?, &self.call.app().sessions);
        loop {
            let idle = self.state().idle.pop();
            let (id, session) = match idle {
                Some(pooled) => pooled,
                None => match self.open().await? {
                    Some(pooled) => pooled,
                    None => continue,
                },
            };
            if sessions.has(&id) && !session.context.browser().is_gone() {
                return Ok(PooledSession { session, id, pool: self, _permit: permit });
            }
            sessions.close(&id).await;
        }
    }

    /// Opens a session on the next browser, or gives `None` if that one failed and there are others.
    async fn open(&self) -> Result<Option<(String, Arc<Session>)>> {
        let id = format!("pool-{:08x}", rand::random::<u32>());
        let setup = {
            let mut state = self.state();
            state.ids.push(id.clone());
            state.opened += 1;
            state.browsers[state.opened % state.browsers.len()].clone()
        };
        match self.call.app().sessions.open(&id, setup.clone(), self.call.caller()).await {
            Ok(session) => {
                if !self.given.cookies.is_empty() {
                    session.context.set_cookies(&self.given.cookies).await?;
                }
                session.context.add_storage(&self.given.storage).await?;
                Ok(Some((id, session)))
            }
            Err(error) => {
                let mut state = self.state();
                if state.browsers.iter().all(|browser| *browser == setup) {
                    return Err(error);
                } else if state.browsers.contains(&setup) {
                    state.browsers.retain(|browser| *browser != setup);
                    state.failures.push(error);
                }
                Ok(None)
            }
        }
    }

    /// Why browsers were left out.
    pub fn failures(&self) -> Vec<String> {
        self.state().failures.iter().map(Error::in_one_line).collect()
    }

    /// Closes the sessions, for a caller that wants their tabs gone before it answers.
    pub async fn close(&self) {
        let ids = std::mem::take(&mut self.state().ids);
        futures_util::future::join_all(ids.iter().map(|id| self.call.app().sessions.close(id))).await;
    }
}

impl Drop for SessionPool {
    fn drop(&mut self) {
        for id in std::mem::take(&mut self.state().ids) {
            let app = Arc::clone(self.call.app());
            tokio::spawn(async move { app.sessions.close(&id).await });
        }
    }
}

impl PooledSession<'_> {
    /// A call that works in this session.
    pub fn call(&self) -> Call {
        self.pool.call.child().in_session(Some(self.id.clone()))
    }

    /// Closes its tabs, so that a page that hangs, or has opened others, does not trouble the next.
    pub async fn clear(&self) {
        futures_util::future::join_all(self.session.context.tabs().into_iter().map(|tab| tab.close())).await;
    }
}

impl Drop for PooledSession<'_> {
    fn drop(&mut self) {
        self.pool.state().idle.push((self.id.clone(), Arc::clone(&self.session)));
    }
}
