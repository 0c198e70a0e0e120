//! The open tabs of one context, and which of them is current.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;

use super::attach;
use super::context::ContextData;
use super::state::{AttachedTarget, TabId};
use super::tab::{Page, TabOptions};
use crate::{Error, lock};

pub(crate) const MAX_TABS: usize = 100;

/// A browser's tabs by CDP session id. A tab has one session of its own, and one for each cross-site frame.
pub(crate) type PagesBySession = Arc<Mutex<HashMap<String, Arc<Page>>>>;

pub(crate) struct TabList {
    pub context: Arc<ContextData>,
    /// The number of the latest tab.
    pub last_id: AtomicU32,
    by_session: PagesBySession,
    open: Mutex<OpenTabs>,
    /// The numbers of the user's own tabs that have been listed, by target id.
    user_tabs: Mutex<HashMap<String, TabId>>,
}

#[derive(Default)]
struct OpenTabs {
    pages: Vec<Arc<Page>>,
    current: Option<TabId>,
}

impl TabList {
    pub fn new(context: Arc<ContextData>, by_session: PagesBySession) -> Self {
        Self { context, last_id: AtomicU32::default(), by_session, open: Mutex::default(), user_tabs: Mutex::default() }
    }

    /// Every tab, background ones too, oldest first.
    pub fn pages(&self) -> Vec<Arc<Page>> {
        lock(&self.open).pages.clone()
    }

    pub fn is_full(&self) -> bool {
        lock(&self.open).pages.len() >= MAX_TABS
    }

    pub fn current(&self) -> Option<Arc<Page>> {
        let open = lock(&self.open);
        open.pages.iter().find(|page| Some(page.id) == open.current && !page.options.background).cloned()
    }

    pub fn set_current(&self, id: TabId) {
        lock(&self.open).current = Some(id);
    }

    fn next_id(&self) -> TabId {
        TabId(self.last_id.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// The number of one of the user's own tabs.
    pub fn number_user_tab(&self, target: &str) -> TabId {
        *lock(&self.user_tabs).entry(target.into()).or_insert_with(|| self.next_id())
    }

    /// Sets up a tab that has attached, and makes it current unless it is a background tab.
    pub fn add(&self, target: &AttachedTarget, options: TabOptions, opener: Option<&Page>) -> Arc<Page> {
        let users_id = lock(&self.user_tabs).get(&target.id()).copied();
        let id = if options.background { TabId(0) } else { users_id.unwrap_or_else(|| self.next_id()) };
        let mut page = Page::new(&self.context, id, target, options, opener);
        page.is_adopted = users_id.is_some();
        let page = Arc::new(page);
        lock(&self.by_session).insert(target.session_id(), page.clone());
        let mut open = lock(&self.open);
        open.pages.push(page.clone());
        if !options.background {
            open.current = Some(id);
        }
        drop(open);
        attach::tab(&page);
        page
    }

    /// Adds a tab that a page or a person opened.
    pub fn add_popup(&self, target: &AttachedTarget, opener: Option<&Page>) {
        let options = opener.map(|opener| opener.options).unwrap_or_default();
        if options.background {
            return self.close_unseen(target);
        }
        if self.is_full() {
            self.context.add_notice(format!("a new tab was closed again: {}", Error::TooManyTabs(MAX_TABS)));
            return self.close_unseen(target);
        }
        // A link that is opened with a modifier key names no opener.
        let current = self.current();
        let opener = opener.or(current.as_deref());
        let page = self.add(target, options, opener);
        if let Some(opener) = opener {
            opener.update(|state| state.popup_requested = None);
        }
        self.context.add_notice(format!("tab {} opened and is now the current tab", page.id));
    }

    /// Closes a new tab before it loads anything.
    fn close_unseen(&self, target: &AttachedTarget) {
        // Its opener is blocked until it runs, so it is resumed, but with every request paused.
        target.session.send("Fetch.enable", json!({}));
        target.session.send("Runtime.runIfWaitingForDebugger", json!({}));
        self.context.browser.root.send("Target.closeTarget", json!({ "targetId": target.id() }));
    }

    /// Forgets a tab that has closed. If it was current, its opener or else the newest tab becomes current.
    pub fn remove(&self, page: &Page) {
        let mut open = lock(&self.open);
        open.pages.retain(|other| other.target != page.target);
        if open.current == Some(page.id) {
            let listed: Vec<_> =
                open.pages.iter().filter(|other| !other.options.background).map(|other| other.id).collect();
            let next = match page.opener {
                Some(opener) if listed.contains(&opener) => Some(opener),
                _ => listed.last().copied(),
            };
            open.current = next;
            drop(open);
            self.context.add_notice(match next {
                Some(next) => format!("tab {} closed; the current tab is {next}", page.id),
                None => format!("tab {} closed; no tab is open", page.id),
            });
        }
        self.context.changed.send_replace(());
    }
}
