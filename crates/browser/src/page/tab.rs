//! One tab's record: its settings, its state, and waiting for that state to change.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use webrain_cdp::Session;
use webrain_policy::{AddressPolicy, Source, has_credentials, without_credentials};

use super::context::ContextData;
use super::memory::Memory;
use super::state::{AttachedTarget, State, TabId};
use crate::{Engine, lock, text};

/// How a tab is set up.
#[derive(Clone, Copy, Debug, Default)]
pub struct TabOptions {
    /// Inject no tracker, so that its pages find nothing altered. Settling then waits for a quiet period.
    pub uninstrumented: bool,
    /// Keep it out of the list of tabs and never make it current: it is for our own work.
    pub background: bool,
}

/// What a tab has drawn.
#[derive(PartialEq, Serialize)]
pub struct Picture {
    /// A JPEG, in Base64.
    pub jpeg: String,
    /// The viewport's width in CSS pixels.
    pub width: f64,
    /// Its height.
    pub height: f64,
}

/// What is known of a tab. Events update it, and a [`Tab`](crate::Tab) handle reads it.
pub(crate) struct Page {
    pub id: TabId,
    /// The browser's id for the tab, and for its top frame.
    pub target: String,
    pub session: Session,
    pub context: Arc<ContextData>,
    pub opener: Option<TabId>,
    pub opened: Instant,
    pub options: TabOptions,
    /// Whether it is one of the user's own, which we must not close.
    pub is_adopted: bool,
    pub memory: Mutex<Memory>,
    /// Its latest picture, while somebody watches.
    pub picture: watch::Sender<Option<Arc<Picture>>>,
    /// What its password fields have held, to be masked in its addresses and logs. Its text is not masked, since a
    /// password may be an ordinary word.
    pub passwords: webrain_redact::Redactor,
    /// Whether it may start a download. Shared with its popups, so that opening tabs gains a page nothing.
    may_download: Arc<AtomicBool>,
    state: Mutex<State>,
}

impl Page {
    pub fn new(
        context: &Arc<ContextData>,
        id: TabId,
        target: &AttachedTarget,
        options: TabOptions,
        opener: Option<&Page>,
    ) -> Self {
        let state = State::new(target, opener.map(Page::state).as_deref());
        Self {
            id,
            target: target.id(),
            session: target.session.clone(),
            context: context.clone(),
            opener: opener.map(|opener| opener.id),
            opened: Instant::now(),
            options,
            is_adopted: false,
            memory: Mutex::new(Memory::new(context.last_ref.clone())),
            picture: watch::Sender::default(),
            passwords: Default::default(),
            may_download: opener.map(|opener| opener.may_download.clone()).unwrap_or_default(),
            state: Mutex::new(state),
        }
    }

    pub fn engine(&self) -> Engine {
        self.context.browser.engine
    }

    pub fn policy(&self) -> &AddressPolicy {
        &self.context.browser.policy
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// An address without its credentials, and with any password masked in its query, where a GET form puts it.
    pub fn without_passwords(&self, url: &str) -> String {
        let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let query = self.passwords.text(query);
        if let Ok(parsed) = base.parse()
            && has_credentials(&parsed)
        {
            return format!("{}{query}", without_credentials(&parsed));
        }
        format!("{base}{query}")
    }

    /// Records input or a navigation by the caller, which allows the page one download.
    pub fn record_user_gesture(&self) {
        self.state().console.note_gesture();
        self.may_download.store(true, Ordering::Relaxed);
        if let Some(gate) = &self.context.browser.popup_gate {
            gate.note_gesture(self.policy());
        }
    }

    /// Adds the frames in a result of `Page.getFrameTree`. They loaded before we came, so the policy is applied now.
    pub fn add_existing_frames(&self, session: &Session, tree: &Value) {
        self.update(|state| {
            state.add_existing_frames(session, &tree["frameTree"]);
            for frame in state.frames.values_mut().filter(|frame| frame.url.starts_with("http")) {
                if let Ok(Err(refusal)) = frame.url.parse().map(|url| self.policy().check_url(&url, Source::Caller)) {
                    frame.error = Some(refusal.into());
                }
            }
        });
    }

    /// Uses up the download that the last gesture allowed, and returns whether it was still there.
    pub fn take_download_allowance(&self) -> bool {
        self.may_download.swap(false, Ordering::Relaxed)
    }

    /// Handles `Page.screencastFrame`. A picture that is the same as the last wakes nobody.
    pub fn on_picture(&self, params: &Value) {
        self.session.send("Page.screencastFrameAck", json!({ "sessionId": params["sessionId"] }));
        let [width, height] = ["deviceWidth", "deviceHeight"].map(|it| params["metadata"][it].as_f64().unwrap_or(0.0));
        let picture = Some(Arc::new(Picture { jpeg: text(&params["data"]), width, height }));
        self.picture.send_if_modified(|last| std::mem::replace(last, picture) != *last);
    }

    /// Changes the state and wakes whoever waits on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.context.changed.send_replace(());
        result
    }

    /// Waits until `read` returns a value.
    pub async fn wait_for<T>(&self, read: impl Fn(&State) -> Option<T>) -> T {
        let mut changes = self.context.changed.subscribe();
        loop {
            if let Some(found) = read(&self.state()) {
                return found;
            }
            // We hold the sender, so this cannot fail.
            let _ = changes.changed().await;
        }
    }

    /// Waits until `condition` holds.
    pub async fn wait_until(&self, condition: impl Fn(&State) -> bool) {
        self.wait_for(|state| condition(state).then_some(())).await;
    }

    /// Queues a notice for the next report, unless this is a background tab.
    pub fn add_notice(&self, notice: String) {
        if !self.options.background {
            self.context.add_notice(notice);
        }
    }
}
