//! What the tabs of one context share.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tokio::sync::watch;
use webrain_cdp::Session;
use webrain_policy::AddressPolicy;

use super::downloads::Downloads;
use super::state::TabId;
use crate::credentials::Credentials;
use crate::{Engine, Proxy, lock};

const MAX_NOTICES: usize = 20;
/// How many of the origins that were visited last have their storage read.
pub(crate) const MAX_ORIGINS: usize = 200;

/// How a context is set up.
#[derive(Clone, Debug, Default)]
pub struct ContextOptions {
    /// The folder that downloads go to. Without one, the browser's own setting holds.
    pub downloads: Option<PathBuf>,
    /// A proxy for all its traffic.
    pub proxy: Option<Proxy>,
}

/// What a context needs to know of its browser.
#[derive(Clone)]
pub(crate) struct BrowserInfo {
    /// The CDP session of the browser itself.
    pub root: Session,
    pub engine: Engine,
    pub policy: AddressPolicy,
    /// Whether a person may be using its windows too.
    pub interactive: bool,
}

/// The settings and state that a context's tabs share.
pub(crate) struct ContextData {
    pub browser: BrowserInfo,
    /// The browser's id for the context; `None` for the default context.
    pub id: Option<String>,
    pub options: ContextOptions,
    pub last_ref: Arc<AtomicU64>,
    /// Signals any change in the context or its tabs.
    pub changed: watch::Sender<()>,
    state: Mutex<ContextState>,
}

#[derive(Default)]
pub(crate) struct ContextState {
    pub downloads: Downloads,
    /// What the next report must mention.
    pub notices: VecDeque<String>,
    /// Commands that every new tab and frame gets before it runs.
    pub presets: Vec<(&'static str, Value)>,
    /// The origins that its tabs have visited, the latest first.
    pub origins: Vec<String>,
    pub secrets: Secrets,
    pub credentials: Credentials,
}

/// Which tabs hold a secret, or may soon.
#[derive(Default)]
pub(crate) struct Secrets {
    pub guards: Vec<Guard>,
    /// The tabs that have been given a secret.
    pub given_to: Vec<TabId>,
}

/// A sign-in in progress, whose tab may yet receive a secret.
pub(crate) struct Guard {
    pub tab: TabId,
    pub origins: Vec<String>,
}

impl ContextData {
    pub fn new(browser: BrowserInfo, id: Option<String>, options: ContextOptions) -> Self {
        Self { browser, id, options, last_ref: Arc::default(), changed: Default::default(), state: Mutex::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, ContextState> {
        lock(&self.state)
    }

    /// Adds this context's id to the parameters of a command for the browser.
    pub fn scoped(&self, mut params: Value) -> Value {
        if let Some(id) = &self.id {
            params["browserContextId"] = id.as_str().into();
        }
        params
    }

    /// Queues a notice for the next report.
    pub fn add_notice(&self, notice: String) {
        let notices = &mut self.state().notices;
        if notices.contains(&notice) {
            return;
        }
        if notices.len() == MAX_NOTICES {
            notices.pop_front();
        }
        notices.push_back(notice);
    }

    /// Remembers that an origin may have stored something.
    pub fn record_origin(&self, origin: String) {
        if !origin.starts_with("http") {
            return;
        }
        let origins = &mut self.state().origins;
        origins.retain(|known| *known != origin);
        origins.insert(0, origin);
        // The extra entry shows that the limit was passed.
        origins.truncate(MAX_ORIGINS + 1);
    }

    /// Tells the browser where to save downloads, and to report them.
    pub fn set_download_behavior(&self) {
        let behavior = match &self.options.downloads {
            Some(folder) => {
                json!({ "behavior": "allowAndName", "downloadPath": folder.to_string_lossy(), "eventsEnabled": true })
            }
            None => json!({ "behavior": "default", "eventsEnabled": true }),
        };
        self.browser.root.send("Browser.setDownloadBehavior", self.scoped(behavior));
    }

    /// Handles `Browser.downloadProgress`, if the download is one of this context's.
    pub fn on_download_progress(&self, event: &Value) {
        let notice = self.state().downloads.update(event, self.options.downloads.as_deref());
        if let Some(notice) = notice {
            self.add_notice(notice);
            self.changed.send_replace(());
        }
    }
}
