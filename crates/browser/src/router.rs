//! Hands each event to the tab or context that it concerns. It runs on the connection's reading task and never waits.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use serde_json::{Value, json};
use webrain_cdp::{Connection, Event, Listener, Session};

use crate::context::ContextInner;
use crate::page::state::End;
use crate::page::{Page, attach};
use crate::{lock, text};

pub(crate) struct Router {
    /// Whether every tab of the default context is ours, as it is in a browser that we launched.
    pub owns_browser: bool,
    /// What a headless browser of ours says that it is.
    pub identity: std::sync::OnceLock<Value>,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    /// By CDP session: a tab has one of its own, and one for each of its cross-site frames.
    pages: HashMap<String, Arc<Page>>,
    contexts: Vec<Weak<ContextInner>>,
    /// A tab attaches before `createTarget` says which it is, so while any is being created, new ones wait here.
    creating: usize,
    unclaimed: Vec<Arrival>,
}

/// A target that has attached, and is paused until it is set up.
pub(crate) struct Arrival {
    pub session: Session,
    pub info: Value,
}

impl Arrival {
    pub fn target(&self) -> String {
        text(&self.info["targetId"])
    }
}

/// Held while a tab is being created.
pub(crate) struct Creating<'a>(&'a Router);

impl Creating<'_> {
    pub fn claim(&self, target: &str) -> Option<Arrival> {
        lock(&self.0.routes).unclaimed.extract_if(.., |arrival| arrival.target() == target).next()
    }
}

impl Drop for Creating<'_> {
    fn drop(&mut self) {
        let mut routes = lock(&self.0.routes);
        routes.creating -= 1;
        let left = if routes.creating == 0 { std::mem::take(&mut routes.unclaimed) } else { Vec::new() };
        drop(routes);
        left.into_iter().for_each(|arrival| self.0.place(arrival));
    }
}

impl Router {
    pub fn new(owns_browser: bool) -> Self {
        Self { owns_browser, identity: Default::default(), routes: Mutex::default() }
    }

    pub fn add_context(&self, context: &Arc<ContextInner>) {
        let mut routes = lock(&self.routes);
        routes.contexts.retain(|known| known.strong_count() > 0);
        routes.contexts.push(Arc::downgrade(context));
    }

    pub fn add_session(&self, session: &Session, page: &Arc<Page>) {
        lock(&self.routes).pages.insert(session.id().unwrap_or_default().into(), page.clone());
    }

    pub fn creating(&self) -> Creating<'_> {
        lock(&self.routes).creating += 1;
        Creating(self)
    }

    fn contexts(&self) -> Vec<Arc<ContextInner>> {
        lock(&self.routes).contexts.iter().filter_map(Weak::upgrade).collect()
    }

    fn page_where(&self, matches: impl Fn(&Page) -> bool) -> Option<Arc<Page>> {
        lock(&self.routes).pages.values().find(|page| matches(page)).cloned()
    }

    fn attached(&self, arrival: Arrival, parent: Option<Arc<Page>>) {
        match (arrival.info["type"].as_str(), parent) {
            (Some("iframe"), Some(page)) => {
                self.add_session(&arrival.session, &page);
                attach::frame(&page, &arrival);
            }
            (Some("page"), _) => {
                let mut routes = lock(&self.routes);
                if routes.creating > 0 && arrival.info["openerId"].is_null() {
                    return routes.unclaimed.push(arrival);
                }
                drop(routes);
                self.place(arrival);
            }
            (Some("shared_worker" | "service_worker"), _) => {
                crate::presentation::set_up_worker(&arrival.session, self.identity.get());
            }
            _ => release(&arrival.session),
        }
    }

    /// Gives a tab that we did not ask for to the context of its opener, or leaves it alone if it is the user's own.
    fn place(&self, arrival: Arrival) {
        let opener = self.page_where(|page| arrival.info["openerId"] == *page.target);
        let contexts = self.contexts();
        let own = contexts
            .iter()
            .find(|context| context.id.as_deref().is_some_and(|id| arrival.info["browserContextId"] == id));
        let default = || contexts.iter().find(|context| context.id.is_none() && self.owns_browser);
        match opener.as_ref().and_then(|page| page.context.upgrade()).or_else(|| own.or_else(default).cloned()) {
            Some(context) => context.adopt_popup(&arrival, opener.as_deref()),
            None => release(&arrival.session),
        }
    }

    fn detached(&self, session: &str) {
        let Some(page) = lock(&self.routes).pages.remove(session) else { return };
        if page.session.id() == Some(session) {
            lock(&self.routes).pages.retain(|_, other| !Arc::ptr_eq(other, &page));
            page.update(|state| state.end = Some(End::Closed));
            page.context.upgrade().inspect(|context| context.tab_closed(&page));
        } else {
            page.update(|state| state.session_ended(session));
        }
    }
}

fn release(session: &Session) {
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
    session.connection().root().send("Target.detachFromTarget", json!({ "sessionId": session.id() }));
}

impl Listener for Router {
    fn event(&self, connection: &Connection, event: &Event<'_>) {
        let page = event.session.and_then(|id| lock(&self.routes).pages.get(id).cloned());
        match (event.method, page) {
            ("Target.attachedToTarget", parent) => {
                let mut params = event.value();
                let session = connection.session(&text(&params["sessionId"]));
                self.attached(Arrival { session, info: params["targetInfo"].take() }, parent);
            }
            ("Target.detachedFromTarget", _) => self.detached(&text(&event.value()["sessionId"])),
            ("Browser.downloadWillBegin", _) => {
                let params = event.value();
                let frame = text(&params["frameId"]);
                if let Some(page) = self.page_where(|page| page.state().frames.contains_key(&frame)) {
                    page.context.upgrade().inspect(|context| context.download_began(&params));
                    page.update(|state| state.download_began(&frame));
                }
            }
            ("Browser.downloadProgress", _) => {
                self.contexts().iter().for_each(|context| context.download_went_on(&event.value()));
            }
            (_, Some(page)) => page.handle(&connection.session(event.session.unwrap_or_default()), event),
            (_, None) => {}
        }
    }

    fn closed(&self) {
        let pages = std::mem::take(&mut lock(&self.routes).pages);
        pages.values().for_each(|page| page.update(|state| state.end = Some(End::BrowserGone)));
    }
}
