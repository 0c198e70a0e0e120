//! Opening, listing and switching a context's tabs.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::json;

use crate::page::router::PendingTab;
use crate::page::state::AttachedTarget;
use crate::page::tab::Page;
use crate::page::tab_list::MAX_TABS;
use crate::{Capability, Context, Error, Result, Tab, TabOptions, quote, text};

/// The window around a viewport of about 1280 by 720.
const WINDOW_WIDTH: u32 = 1280;
const WINDOW_HEIGHT: u32 = 860;

impl Context {
    fn handle_to(&self, page: Arc<Page>) -> Tab {
        Tab { context: self.clone(), page }
    }

    /// The current tab, if any is open.
    pub fn current(&self) -> Option<Tab> {
        self.tab_list.current().map(|page| self.handle_to(page))
    }

    /// The current tab, opening one if there is none.
    pub async fn tab(&self) -> Result<Tab> {
        let _opening = self.opening.lock().await;
        match self.current() {
            Some(tab) => Ok(tab),
            None => self.new_tab(TabOptions::default()).await,
        }
    }

    /// The open tabs, oldest first.
    pub fn tabs(&self) -> Vec<Tab> {
        let pages = self.tab_list.pages().into_iter();
        pages.filter(|page| !page.options.background).map(|page| self.handle_to(page)).collect()
    }

    /// The tab that replies call `id`.
    pub fn tab_named(&self, id: &str) -> Result<Tab> {
        let mut names = Vec::new();
        for tab in self.tabs() {
            let name = tab.id().to_string();
            if tab.id().is_named(id) {
                return Ok(tab);
            }
            names.push(name);
        }
        let open = if names.is_empty() { "none".into() } else { names.join(" ") };
        Err(Error::NoSuchTab { id: quote(id), open })
    }

    /// Makes a tab the current one. In the user's own browser it stays where it is.
    pub fn switch_to(&self, tab: &Tab) {
        self.tab_list.set_current(tab.id());
        if self.data.browser.popup_gate.is_none() {
            tab.show_to_user();
        }
    }

    /// Opens a blank tab, which becomes the current one unless it is a background tab.
    pub async fn new_tab(&self, options: TabOptions) -> Result<Tab> {
        let engine = self.browser().engine();
        if options.background && !engine.can(Capability::Tabs) {
            // It gets a connection of its own with a copy of the cookies, which ends when the tab is dropped.
            let separate = self.browser().connect_again().await?.create_context(self.data.options.clone()).await?;
            separate.set_cookies(&self.cookies().await?).await?;
            return separate.create_tab(options).await;
        }
        if !self.tab_list.pages().is_empty() {
            engine.require(Capability::Tabs)?;
        }
        self.create_tab(options).await
    }

    async fn create_tab(&self, options: TabOptions) -> Result<Tab> {
        if self.tab_list.is_full() {
            return Err(Error::TooManyTabs(MAX_TABS));
        }
        let mut params = self.data.scoped(json!({ "url": "about:blank" }));
        if !self.data.browser.interactive {
            // A tab that is behind another is not drawn, so each gets a window of its own.
            params["newWindow"] = true.into();
            params["width"] = WINDOW_WIDTH.into();
            params["height"] = WINDOW_HEIGHT.into();
        }
        if self.data.browser.popup_gate.is_some() {
            params["background"] = true.into();
        }
        let pending = self.browser().0.router.expect_tab();
        let id = text(&self.root().call("Target.createTarget", params).await?["targetId"]);
        let tab = self.handle_to(self.tab_list.add(&self.attach_to(&pending, &id).await?, options, None));
        // Chrome's renderer can crash if a navigation overtakes the set-up of its first, blank document.
        tab.command("Page.getFrameTree", json!({})).await?;
        Ok(tab)
    }

    /// The tab with this id, attached to unless that has happened by itself.
    pub(super) async fn attach_to(&self, pending: &PendingTab<'_>, id: &str) -> Result<AttachedTarget> {
        if let Some(target) = pending.claim(id) {
            return Ok(target);
        }
        self.root().call("Target.attachToTarget", json!({ "targetId": id, "flatten": true })).await?;
        pending.claim(id).ok_or(Error::TabClosed)
    }

    /// Closes its tabs and forgets its cookies. Of the default context, only the tabs that we opened are closed.
    pub async fn close(&self) {
        if let Some(id) = &self.data.id {
            let _ = self.root().call("Target.disposeBrowserContext", json!({ "browserContextId": id })).await;
            return;
        }
        join_all(self.tab_list.pages().into_iter().map(|page| self.handle_to(page).close())).await;
    }
}

impl Tab {
    /// The newest tab that this tab has opened and that is still open, or else this tab.
    pub fn frontmost(&self) -> Self {
        self.context.tabs().into_iter().rfind(|tab| tab.page.opener == Some(self.id())).unwrap_or_else(|| self.clone())
    }
}
