//! A set of tabs that share cookies and refs, one of which is current.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::watch;

use crate::download::Download;
use crate::page::{Page, attach};
use crate::router::Arrival;
use crate::tab::{Tab, TabId};
use crate::{Ability, Browser, Error, Proxy, Result, lock, text};

const MOST_TABS: usize = 100;
const MOST_NEWS: usize = 20;
/// The window around a viewport of about 1280 by 720.
const WINDOW: (u32, u32) = (1280, 860);

/// How a context is set up.
#[derive(Clone, Debug, Default)]
pub struct ContextOptions {
    /// The folder that downloads go to. Without one, the browser's own setting holds.
    pub downloads: Option<PathBuf>,
    /// A proxy for all its traffic.
    pub proxy: Option<Proxy>,
}

/// How a tab is set up.
#[derive(Clone, Copy, Debug, Default)]
pub struct TabOptions {
    /// Add no tracker to its pages, so that they find nothing altered. Settling then waits for a quiet period.
    pub unaltered: bool,
    /// Keep it out of the list of tabs and never make it current: it is for work of our own.
    pub aside: bool,
}

/// Tabs with cookies in common.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<ContextInner>);

pub(crate) struct ContextInner {
    pub browser: Browser,
    /// The browser's id for it; `None` for the default context.
    pub id: Option<String>,
    pub options: ContextOptions,
    pub last_ref: Arc<AtomicU64>,
    last_tab: AtomicU32,
    state: Mutex<ContextState>,
    /// Signals any change in the context or its tabs.
    pub changed: watch::Sender<()>,
    turn: tokio::sync::Mutex<()>,
    opening: tokio::sync::Mutex<()>,
}

#[derive(Default)]
pub(crate) struct ContextState {
    pub pages: Vec<Arc<Page>>,
    current: Option<TabId>,
    pub downloads: Vec<Download>,
    /// The latest download to finish, and when it did.
    pub saved: Option<(std::time::Instant, PathBuf)>,
    /// What the next report must say.
    pub news: VecDeque<String>,
    /// Commands that every new tab and frame gets before it runs.
    pub presets: Vec<(&'static str, Value)>,
    /// The origins that its tabs have shown, the latest first.
    pub origins: Vec<String>,
    pub secrets: crate::secrets::Secrets,
    pub credentials: crate::credentials::Credentials,
}

impl Context {
    pub(crate) fn new(browser: Browser, id: Option<String>, options: ContextOptions) -> Self {
        let inner = Arc::new(ContextInner {
            browser,
            id,
            options,
            last_ref: Arc::default(),
            last_tab: AtomicU32::default(),
            state: Mutex::default(),
            changed: watch::Sender::default(),
            turn: tokio::sync::Mutex::default(),
            opening: tokio::sync::Mutex::default(),
        });
        inner.browser.0.router.add_context(&inner);
        let identity = inner.browser.0.router.identity.get().cloned();
        inner.state().presets.extend(identity.map(|identity| ("Emulation.setUserAgentOverride", identity)));
        inner.state().news.extend(inner.browser.0.too_old.get().cloned());
        inner.direct_downloads();
        Self(inner)
    }

    /// The browser that it is in.
    pub fn browser(&self) -> &Browser {
        &self.0.browser
    }

    /// Goes on where a lost context ended, so that none of its refs and tabs is named again.
    pub fn take_over(&self, lost: &Self) {
        self.0.last_ref.store(lost.0.last_ref.load(Ordering::Relaxed), Ordering::Relaxed);
        self.0.last_tab.store(lost.0.last_tab.load(Ordering::Relaxed), Ordering::Relaxed);
    }

    /// Keeps something for the next report.
    pub fn announce(&self, news: String) {
        self.0.announce(news);
    }

    /// Waits until no other action is under way in this context. Hold it from an action to its report.
    pub async fn turn(&self) -> impl Drop + '_ {
        self.0.turn.lock().await
    }

    /// The current tab, if any is open.
    pub fn current(&self) -> Option<Tab> {
        let current = self.0.state().current;
        self.tabs().into_iter().find(|tab| Some(tab.id()) == current)
    }

    /// The current tab, opening one if there is none.
    pub async fn tab(&self) -> Result<Tab> {
        let _opening = self.0.opening.lock().await;
        match self.current() {
            Some(tab) => Ok(tab),
            None => self.new_tab(TabOptions::default()).await,
        }
    }

    /// The open tabs, oldest first.
    pub fn tabs(&self) -> Vec<Tab> {
        let pages = self.0.state().pages.clone();
        pages.into_iter().filter(|page| !page.options.aside).map(|page| Tab { context: self.clone(), page }).collect()
    }

    /// The tab that replies call `id`.
    pub fn tab_named(&self, id: &str) -> Result<Tab> {
        let tabs = self.tabs();
        let open = tabs.iter().map(|tab| tab.id().to_string()).collect::<Vec<_>>().join(" ");
        let wanted = format!("t{}", id.trim().trim_start_matches(['t', 'T']));
        let found = tabs.into_iter().find(|tab| tab.id().to_string() == wanted);
        found.ok_or(Error::NoSuchTab { id: crate::quote(id), open: if open.is_empty() { "none".into() } else { open } })
    }

    /// Makes a tab the current one.
    pub fn switch_to(&self, tab: &Tab) {
        self.0.state().current = Some(tab.id());
        tab.page.session.send("Page.bringToFront", json!({}));
    }

    /// Opens a blank tab, which becomes the current one unless it is set aside.
    pub async fn new_tab(&self, options: TabOptions) -> Result<Tab> {
        let engine = self.browser().engine();
        if options.aside && !engine.can(Ability::Tabs) {
            // It gets a connection of its own with a copy of the cookies, which ends when the tab is dropped.
            let apart = self.browser().connect_again().await?.new_context(self.0.options.clone()).await?;
            apart.set_cookies(&self.cookies().await?).await?;
            return apart.create_tab(options).await;
        } else if !self.0.state().pages.is_empty() {
            engine.require(Ability::Tabs)?;
        }
        self.create_tab(options).await
    }

    async fn create_tab(&self, options: TabOptions) -> Result<Tab> {
        if self.0.state().pages.len() >= MOST_TABS {
            return Err(Error::TooManyTabs(MOST_TABS));
        }
        let browser = &self.0.browser.0;
        let mut params = self.0.scoped(json!({ "url": "about:blank" }));
        if !browser.shared {
            // In a window of its own a tab is never in the background, where it would not be drawn.
            (params["newWindow"], params["width"], params["height"]) = (true.into(), WINDOW.0.into(), WINDOW.1.into());
        }
        let creating = browser.router.creating();
        let target = text(&browser.root.call("Target.createTarget", params).await?["targetId"]);
        let mut arrival = creating.claim(&target);
        if arrival.is_none() {
            browser.root.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true })).await?;
            arrival = creating.claim(&target);
        }
        let page = self.0.add_page(&arrival.ok_or(Error::TabClosed)?, options, None);
        let tab = Tab { context: self.clone(), page };
        // Chrome's renderer can crash if a navigation overtakes the set-up of its first, blank document.
        tab.command("Page.getFrameTree", json!({})).await?;
        Ok(tab)
    }

    /// Closes its tabs and forgets its cookies. Of the default context, only the tabs that we opened are closed.
    pub async fn close(&self) {
        if let Some(id) = &self.0.id {
            let _ = self.0.browser.0.root.call("Target.disposeBrowserContext", json!({ "browserContextId": id })).await;
            return;
        }
        let pages = self.0.state().pages.clone();
        futures_util::future::join_all(pages.into_iter().map(|page| Tab { context: self.clone(), page }.close())).await;
    }
}

impl ContextInner {
    pub fn state(&self) -> std::sync::MutexGuard<'_, ContextState> {
        lock(&self.state)
    }

    /// Adds this context's id to the parameters of a command for the browser.
    pub fn scoped(&self, mut params: Value) -> Value {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        params
    }

    /// Keeps something for the next report.
    pub fn announce(&self, news: String) {
        let mut state = self.state();
        if state.news.len() == MOST_NEWS {
            state.news.pop_front();
        }
        if !state.news.contains(&news) {
            state.news.push_back(news);
        }
    }

    fn add_page(self: &Arc<Self>, arrival: &Arrival, options: TabOptions, opener: Option<&Page>) -> Arc<Page> {
        let id = TabId(if options.aside { 0 } else { self.last_tab.fetch_add(1, Ordering::Relaxed) + 1 });
        let page = Arc::new(Page::new(self, id, arrival, options, opener));
        self.browser.0.router.add_session(&arrival.session, &page);
        let mut state = self.state();
        state.pages.push(page.clone());
        if !options.aside {
            state.current = Some(id);
        }
        drop(state);
        attach::tab(&page);
        page
    }

    /// Takes in a tab that a page or a person opened.
    pub fn adopt_popup(self: &Arc<Self>, arrival: &Arrival, opener: Option<&Page>) {
        let options = opener.map(|opener| opener.options).unwrap_or_default();
        if options.aside || self.state().pages.len() >= MOST_TABS {
            if !options.aside {
                self.announce(format!("a new tab was closed again: {}", Error::TooManyTabs(MOST_TABS)));
            }
            // Its opener waits until it runs. Its requests are held, and nobody lets them go.
            arrival.session.send("Fetch.enable", json!({}));
            arrival.session.send("Runtime.runIfWaitingForDebugger", json!({}));
            return self.browser.0.root.send("Target.closeTarget", json!({ "targetId": arrival.target() }));
        }
        // A link that is opened with a modifier key names no opener.
        let current = self.state().current;
        let current = self.state().pages.iter().find(|page| Some(page.id) == current).cloned();
        let opener = opener.or(current.as_deref());
        let page = self.add_page(arrival, options, opener);
        opener.inspect(|opener| opener.update(|state| state.popup_due = None));
        self.announce(format!("tab {} opened and is now the current tab", page.id));
    }

    pub fn tab_closed(&self, page: &Page) {
        let mut state = self.state();
        state.pages.retain(|other| other.target != page.target);
        if state.current == Some(page.id) {
            let listed = || state.pages.iter().filter(|other| !other.options.aside).map(|other| other.id);
            let next = listed().find(|&id| Some(id) == page.opener).or_else(|| listed().next_back());
            state.current = next;
            drop(state);
            let now = next.map_or("no tab is open".into(), |id| format!("the current tab is {id}"));
            self.announce(format!("tab {} closed; {now}", page.id));
        }
        self.changed.send_replace(());
    }
}
