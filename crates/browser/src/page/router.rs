//! Routes each event to the tab or context that it concerns. It runs on the connection's reading task and never waits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use serde_json::{Value, json};
use webrain_cdp::{Connection, Event, Listener, Session};

use super::context::ContextData;
use super::state::{AttachedTarget, EndReason};
use super::tab::Page;
use super::tab_list::{PagesBySession, TabList};
use super::{attach, download_limit, events, intercept, user_agent};
use crate::{lock, text};

pub(crate) struct Router {
    /// Whether every tab of the default context is ours, as it is in a browser that we launched.
    pub owns_browser: bool,
    /// The user agent override for a headless browser of ours.
    pub user_agent: OnceLock<Value>,
    pages: PagesBySession,
    contexts: Mutex<Vec<Weak<TabList>>>,
    new_tabs: Mutex<NewTabs>,
    /// In the user's own browser: the tab of ours that opened each popup, by the popup's target id.
    openers: Mutex<HashMap<String, Arc<Page>>>,
}

/// A tab attaches before `Target.createTarget` returns its id, so while any such call is pending, new tabs wait here.
#[derive(Default)]
struct NewTabs {
    pending_calls: usize,
    /// The target ids of the user's tabs that are being adopted.
    adopting: Vec<String>,
    unclaimed: Vec<AttachedTarget>,
}

/// Held while a tab is being created.
pub(crate) struct PendingTab<'a>(&'a Router);

impl PendingTab<'_> {
    /// Takes the tab with this target id, if it has attached.
    pub fn claim(&self, id: &str) -> Option<AttachedTarget> {
        lock(&self.0.new_tabs).unclaimed.extract_if(.., |target| target.id() == id).next()
    }
}

impl Drop for PendingTab<'_> {
    fn drop(&mut self) {
        let mut new_tabs = lock(&self.0.new_tabs);
        new_tabs.pending_calls -= 1;
        if new_tabs.pending_calls > 0 {
            return;
        }
        new_tabs.adopting.clear();
        let unclaimed = std::mem::take(&mut new_tabs.unclaimed);
        drop(new_tabs);
        for target in unclaimed {
            self.0.assign_popup(target);
        }
    }
}

impl Router {
    pub fn new(owns_browser: bool) -> Self {
        Self {
            owns_browser,
            user_agent: OnceLock::new(),
            pages: PagesBySession::default(),
            contexts: Mutex::default(),
            new_tabs: Mutex::default(),
            openers: Mutex::default(),
        }
    }

    /// Starts routing events to a context, for as long as the returned list is kept.
    pub fn add_context(&self, context: Arc<ContextData>) -> Arc<TabList> {
        let tabs = Arc::new(TabList::new(context, self.pages.clone()));
        let mut contexts = lock(&self.contexts);
        contexts.retain(|known| known.strong_count() > 0);
        contexts.push(Arc::downgrade(&tabs));
        tabs
    }

    pub fn expect_tab(&self) -> PendingTab<'_> {
        lock(&self.new_tabs).pending_calls += 1;
        PendingTab(self)
    }

    pub fn expect_user_tab(&self, target: &str) -> PendingTab<'_> {
        let pending = self.expect_tab();
        lock(&self.new_tabs).adopting.push(target.into());
        pending
    }

    /// Whether some context has the tab with this target id.
    pub fn has_tab(&self, target: &str) -> bool {
        self.find_page(|page| page.target == target).is_some()
    }

    fn tab_lists(&self) -> Vec<Arc<TabList>> {
        lock(&self.contexts).iter().filter_map(Weak::upgrade).collect()
    }

    fn find_tab_list(&self, matches: impl Fn(&ContextData) -> bool) -> Option<Arc<TabList>> {
        self.tab_lists().into_iter().find(|tabs| matches(&tabs.context))
    }

    fn tab_list_of(&self, page: &Page) -> Option<Arc<TabList>> {
        self.find_tab_list(|context| std::ptr::eq(context, &*page.context))
    }

    fn find_page(&self, matches: impl Fn(&Page) -> bool) -> Option<Arc<Page>> {
        lock(&self.pages).values().find(|page| matches(page)).cloned()
    }

    fn on_attached(&self, target: AttachedTarget, parent: Option<Arc<Page>>) {
        match (target.info["type"].as_str(), parent) {
            (Some("iframe"), Some(page)) => {
                lock(&self.pages).insert(target.session_id(), page.clone());
                attach::frame(&page, &target);
            }
            (Some("page"), _) => {
                let mut new_tabs = lock(&self.new_tabs);
                let is_popup = !target.info["openerId"].is_null() || lock(&self.openers).contains_key(&target.id());
                if new_tabs.pending_calls > 0 && (!is_popup || new_tabs.adopting.contains(&target.id())) {
                    return new_tabs.unclaimed.push(target);
                }
                drop(new_tabs);
                self.assign_popup(target);
            }
            (Some("worker" | "service_worker"), Some(page)) => page.add_worker(target.session),
            (Some("shared_worker" | "service_worker"), _) => {
                user_agent::set_up_worker(&target.session, self.user_agent.get());
            }
            _ => resume_and_detach(&target.session),
        }
    }

    /// Gives a tab that we did not create to its context, or leaves it alone if it is the user's own.
    fn assign_popup(&self, target: AttachedTarget) {
        let opener = self.find_page(|page| target.info["openerId"] == *page.target);
        let opener = opener.or_else(|| lock(&self.openers).get(&target.id()).cloned());
        let context_id = text(&target.info["browserContextId"]);
        let tabs = opener
            .as_ref()
            .and_then(|opener| self.tab_list_of(opener))
            .or_else(|| self.find_tab_list(|context| context.id.as_ref() == Some(&context_id)))
            .or_else(|| self.find_tab_list(|context| context.id.is_none() && self.owns_browser));
        match tabs {
            Some(tabs) => tabs.add_popup(&target, opener.as_deref()),
            None => resume_and_detach(&target.session),
        }
    }

    /// In the user's own browser no tab attaches by itself, so we attach to those that our work has opened.
    fn on_target_created(&self, info: &Value) {
        if let Some(opener) = self.find_page(|page| info["openerId"] == *page.target) {
            self.follow_popup(text(&info["targetId"]), opener);
        }
    }

    fn follow_popup(&self, target: String, opener: Arc<Page>) {
        let browser = opener.context.browser.clone();
        // The user goes on working in a tab that we have adopted.
        if browser.popup_gate.is_some_and(|gate| !opener.is_adopted || gate.has_gesture()) {
            lock(&self.openers).insert(target.clone(), opener);
            browser.root.send("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        }
    }

    /// Handles a request that the popup gate has held. Only the first document of a popup of ours is checked here.
    fn on_held_request(&self, root: Session, params: Value) {
        let (target, url) = (text(&params["frameId"]), text(&params["request"]["url"]));
        let is_known = lock(&self.openers).contains_key(&target)
            || self.find_page(|page| page.state().frames.contains_key(&target)).is_some();
        // A link that is opened with a modifier key names no opener.
        if !is_known && let Some(opener) = self.find_page(|page| page.state().awaits_popup_at(&url)) {
            self.follow_popup(target.clone(), opener);
        }
        let has_loaded = self.find_page(|page| page.target == target && page.state().top().response.is_some());
        let opener = lock(&self.openers).get(&target).cloned().filter(|_| has_loaded.is_none());
        match opener {
            Some(opener) => intercept::on_popup_request(opener, root, params),
            None => root.send("Fetch.continueRequest", json!({ "requestId": params["requestId"] })),
        }
    }

    fn on_detached(&self, session: &str) {
        let Some(page) = lock(&self.pages).remove(session) else { return };
        if page.session.id() != Some(session) {
            return page.update(|state| state.on_frame_session_ended(session));
        }
        lock(&self.pages).retain(|_, other| !Arc::ptr_eq(other, &page));
        page.update(|state| state.ended = Some(EndReason::Closed));
        if let Some(tabs) = self.tab_list_of(&page) {
            tabs.remove(&page);
        }
    }

    fn on_download_start(&self, event: &Value) {
        let frame = text(&event["frameId"]);
        if let Some(page) = self.find_page(|page| page.state().frames.contains_key(&frame)) {
            download_limit::on_download_start(page.clone(), event);
            page.update(|state| state.on_download_start(&frame));
        } else {
            for tabs in self.tab_lists() {
                download_limit::on_orphan_download_start(&tabs.context, event);
            }
        }
    }
}

fn resume_and_detach(session: &Session) {
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
    session.connection().root().send("Target.detachFromTarget", json!({ "sessionId": session.id() }));
}

impl Listener for Router {
    fn event(&self, connection: &Connection, event: &Event<'_>) {
        let page = event.session.and_then(|id| lock(&self.pages).get(id).cloned());
        match event.method {
            "Target.attachedToTarget" => {
                let mut params = event.value();
                let session = connection.session(&text(&params["sessionId"]));
                self.on_attached(AttachedTarget { session, info: params["targetInfo"].take() }, page);
            }
            "Target.detachedFromTarget" => {
                let session = text(&event.value()["sessionId"]);
                if let Some(parent) = page {
                    parent.state().workers.retain(|worker| worker.id() != Some(&session));
                }
                self.on_detached(&session);
            }
            "Target.targetCreated" => self.on_target_created(&event.value()["targetInfo"]),
            "Target.targetDestroyed" => drop(lock(&self.openers).remove(&text(&event.value()["targetId"]))),
            "Fetch.requestPaused" if event.session.is_none() => self.on_held_request(connection.root(), event.value()),
            "Browser.downloadWillBegin" => self.on_download_start(&event.value()),
            "Browser.downloadProgress" => {
                let params = event.value();
                for tabs in self.tab_lists() {
                    tabs.context.on_download_progress(&params);
                }
            }
            method => {
                let is_its_worker = |page: &Page| page.state().workers.iter().any(|it| it.id() == event.session);
                let page = match method {
                    "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" if page.is_none() => {
                        self.find_page(is_its_worker)
                    }
                    _ => page,
                };
                if let Some(page) = page {
                    events::handle(&page, &connection.session(event.session.unwrap_or_default()), event);
                }
            }
        }
    }

    fn closed(&self) {
        let pages = std::mem::take(&mut *lock(&self.pages));
        for page in pages.values() {
            page.update(|state| state.ended = Some(EndReason::BrowserGone));
        }
    }
}
