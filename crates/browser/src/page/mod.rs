//! What we know of one tab, kept up to date from its events.
//!
//! Nothing here waits for a reply, so a frozen page cannot hold back the event that reports its dialog.

pub(crate) mod attach;
pub(crate) mod gate;
pub(crate) mod logs;
pub(crate) mod state;
pub(crate) mod viewer;
pub(crate) mod world;

use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Instant;

use tokio::sync::watch;
use webrain_cdp::{Event, Session};
use webrain_policy::AddressPolicy;

use self::state::State;
use crate::context::{ContextInner, TabOptions};
use crate::router::Arrival;
use crate::tab::TabId;
use crate::view::Refs;
use crate::{Point, Scan, View, lock};

/// The part of a tab that its events reach.
pub(crate) struct Page {
    pub id: TabId,
    /// The browser's id for the tab, and for its top frame.
    pub target: String,
    pub session: Session,
    pub context: Weak<ContextInner>,
    pub opener: Option<TabId>,
    pub opened: Instant,
    pub options: TabOptions,
    pub policy: AddressPolicy,
    pub engine: crate::Engine,
    pub proxy: Option<crate::Proxy>,
    pub memory: Mutex<Memory>,
    /// What its password fields have held, to be masked in its addresses and logs. Not in its text, since a password
    /// may be an ordinary word.
    pub passwords: webrain_redact::Redactor,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

/// What the caller has been told of the tab.
pub(crate) struct Memory {
    pub refs: Refs,
    /// The view that the last report showed, with which the next is compared.
    pub told: Option<Arc<View>>,
    /// The view after the last action, even if its report was only a brief one.
    pub passed: Option<Arc<View>>,
    /// The latest reading.
    pub latest: Option<Arc<View>>,
    pub scan: Option<Scan>,
    /// Where the pointer was left.
    pub pointer: Option<Point>,
    /// The short texts that have appeared since the last report, and whether each is marked as a message.
    pub messages: Vec<(String, bool)>,
}

impl Memory {
    pub fn note_messages(&mut self, messages: &[(String, bool)]) {
        self.messages.extend_from_slice(messages);
        self.messages.drain(..self.messages.len().saturating_sub(20));
    }

    /// Notes that the caller has been shown a view, and gives the one that was shown before.
    pub fn tell(&mut self, view: &Arc<View>) -> Option<Arc<View>> {
        self.passed = Some(view.clone());
        self.told.replace(view.clone())
    }
}

impl Page {
    pub fn new(
        context: &Arc<ContextInner>,
        id: TabId,
        arrival: &Arrival,
        options: TabOptions,
        opener: Option<&Page>,
    ) -> Self {
        let state = State::new(arrival, opener.map(Page::state).as_deref());
        Self {
            id,
            target: arrival.target(),
            session: arrival.session.clone(),
            context: Arc::downgrade(context),
            opener: opener.map(|opener| opener.id),
            opened: Instant::now(),
            options,
            policy: context.browser.0.policy.clone(),
            engine: context.browser.engine(),
            proxy: context.options.proxy.clone(),
            memory: Mutex::new(Memory {
                refs: Refs::new(context.last_ref.clone()),
                told: None,
                passed: None,
                latest: None,
                scan: None,
                pointer: None,
                messages: Vec::new(),
            }),
            passwords: Default::default(),
            state: Mutex::new(state),
            changed: context.changed.clone(),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// An address with any password masked in its query, where a form that is sent by GET puts it.
    pub fn without_passwords(&self, url: &str) -> String {
        let (place, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        let bare = place
            .parse()
            .ok()
            .filter(webrain_policy::has_credentials)
            .map(|url| webrain_policy::without_credentials(&url));
        format!("{}{}", bare.as_ref().map_or(place, url::Url::as_str), self.passwords.text(query))
    }

    /// Changes the state and wakes whoever waits on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.send_replace(());
        result
    }

    /// Waits until `read` finds what it looks for.
    pub async fn until<T>(&self, read: impl Fn(&State) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = read(&self.state()) {
                return found;
            }
            // The sender is ours, so this cannot fail.
            let _ = changes.changed().await;
        }
    }

    pub fn handle(self: &Arc<Self>, session: &Session, event: &Event<'_>) {
        match event.method {
            "Fetch.requestPaused" if self.options.aside && crate::storage::answer_blank(session, &event.value()) => {}
            "Fetch.requestPaused" => {
                let params = event.value();
                if !viewer::answer_paused(self, session, &params) {
                    gate::request_paused(self, session, &params);
                }
            }
            _ if self.engine == crate::Engine::Lightpanda && crate::lightpanda::explain(self, event) => {}
            "Fetch.authRequired" => gate::auth_required(self, session, &event.value()),
            "Network.dataReceived" | "Network.requestServedFromCache" | "Network.policyUpdated" => {}
            method if method.starts_with("Network.") => {
                let params = event.value();
                self.update(|state| state.network_event(session, method, &params));
                if method == "Network.responseReceived" && params["type"] == "Document" {
                    gate::document_answered(self, &params);
                }
            }
            "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => {
                let console = &mut self.state().console;
                console.record(event);
                // The browser keeps every logged object alive for a debugger that we never use.
                if console.count.is_multiple_of(200) {
                    session.send("Runtime.discardConsoleEntries", serde_json::json!({}));
                }
            }
            method if method.starts_with("Page.") || method.starts_with("Inspector.") => {
                let params = event.value();
                self.update(|state| state.page_event(session, method, &params));
                if params["frame"]["id"] == *self.target && !self.options.aside {
                    self.context
                        .upgrade()
                        .inspect(|it| it.note_origin(crate::text(&params["frame"]["securityOrigin"])));
                }
            }
            _ => {}
        }
    }

    /// Keeps something for the next report, unless the tab is set aside.
    pub fn announce(&self, news: String) {
        self.context.upgrade().filter(|_| !self.options.aside).inspect(|context| context.announce(news));
    }
}
