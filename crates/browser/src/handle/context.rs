//! A context: a set of tabs that share cookies and refs.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard};
use std::time::Instant;

use serde_json::json;
use url::Url;
use webrain_cdp::Session;

use crate::page::context::{ContextData, ContextState};
use crate::page::tab_list::TabList;
use crate::{Browser, Capability, ContextOptions, Engine, Error, Proxy, Result, text};

/// Tabs with cookies in common, one of which is current.
#[derive(Clone)]
pub struct Context {
    browser: Browser,
    pub(crate) data: Arc<ContextData>,
    pub(crate) tab_list: Arc<TabList>,
    /// Held while the first tab is opened, so that two callers do not open one each.
    pub(super) opening: Arc<tokio::sync::Mutex<()>>,
}

impl Browser {
    /// A context with cookies and storage of its own, which are never written to disk.
    pub async fn new_context(&self, options: ContextOptions) -> Result<Context> {
        if !options.policy.as_ref().unwrap_or(&self.0.info.policy).allow_domains.is_empty() {
            self.engine().require(Capability::AllowList)?;
        }
        // Obscura takes a proxy only when it starts, and ignores that of a context.
        if options.proxy.is_some() && self.engine() == Engine::Obscura && !self.is_ours() {
            return Err(Error::Unsupported { engine: self.engine().name(), action: "take a proxy once it is running" });
        }
        self.create_context(options).await
    }

    pub(super) async fn create_context(&self, options: ContextOptions) -> Result<Context> {
        let mut params = json!({ "disposeOnDetach": true });
        if let Some(proxy) = &options.proxy {
            if self.engine().is_chromium() {
                params["proxyServer"] = proxy.for_chromium()?.into();
                params["proxyBypassList"] = Proxy::NO_BYPASS.into();
            } else {
                params["proxyServer"] = proxy.full().into();
            }
        }
        let created = self.0.info.root.call("Target.createBrowserContext", params).await?;
        Ok(Context::new(self.clone(), Some(text(&created["browserContextId"])), options))
    }

    /// The context of the profile itself, with whatever it is signed in to.
    pub fn default_context(&self, options: ContextOptions) -> Context {
        Context::new(self.clone(), None, options)
    }
}

impl Context {
    /// The first line of each uncaught exception that any of its pages has had, up to 100.
    pub fn exceptions(&self) -> Vec<String> {
        self.data.state().exceptions.clone()
    }

    fn new(browser: Browser, id: Option<String>, options: ContextOptions) -> Self {
        let data = Arc::new(ContextData::new(browser.0.info.clone(), id, options));
        if let Some(user_agent) = browser.0.router.user_agent.get() {
            data.state().presets.push(("Emulation.setUserAgentOverride", user_agent.clone()));
        }
        if let Some(warning) = browser.0.version_warning.get() {
            data.add_notice(warning.clone());
        }
        let tab_list = browser.0.router.add_context(data.clone());
        data.set_download_behavior();
        Self { browser, data, tab_list, opening: Arc::default() }
    }

    /// The browser that it is in.
    pub fn browser(&self) -> &Browser {
        &self.browser
    }

    /// The CDP session of the browser itself.
    pub(crate) fn root(&self) -> &Session {
        &self.data.browser.root
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, ContextState> {
        self.data.state()
    }

    /// Numbers refs and tabs from where a lost context stopped, so that no name is used twice.
    pub fn continue_numbering_from(&self, lost: &Self) {
        self.data.last_ref.store(lost.data.last_ref.load(Ordering::Relaxed), Ordering::Relaxed);
        self.tab_list.last_id.store(lost.tab_list.last_id.load(Ordering::Relaxed), Ordering::Relaxed);
    }

    /// Queues a notice for the next report.
    pub fn add_notice(&self, notice: String) {
        self.data.add_notice(notice);
    }

    /// The file of the latest download, if it finished after `start`.
    pub fn saved_since(&self, start: Instant) -> Option<PathBuf> {
        self.state().downloads.saved_since(start)
    }

    /// An address with user name and password for each origin that has accepted them as HTTP Basic credentials.
    pub fn basic_credentials(&self) -> Vec<Url> {
        self.state().credentials.accepted_as_basic()
    }
}
