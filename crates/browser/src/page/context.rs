//! What the tabs of one context share.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tokio::sync::watch;
use webrain_cdp::Session;
use webrain_policy::AddressPolicy;

use super::downloads::{Downloads, Permission};
use super::popup_gate::PopupGate;
use super::state::TabId;
use crate::credentials::Credentials;
use crate::{Engine, Mock, Proxy, lock};

const MAX_EXCEPTIONS: usize = 100;
const MAX_EXCEPTION_CHARS: usize = 300;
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
    /// The addresses that its pages may reach, if not those that its browser was given.
    pub policy: Option<AddressPolicy>,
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
    /// Only the user's own browser has one.
    pub popup_gate: Option<Arc<PopupGate>>,
}

impl BrowserInfo {
    /// Whether it is the user's own, in which they go on working.
    pub fn is_users_own(&self) -> bool {
        self.popup_gate.is_some()
    }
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
    /// The first few uncaught exceptions of all its pages.
    pub exceptions: Vec<String>,
    pub credentials: Credentials,
    /// Oldest first.
    pub mocks: Vec<Arc<Mock>>,
    /// What has been said about certificates, which is said once for each host.
    pub certificate_notes: HashSet<String>,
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

impl ContextState {
    fn add_notice(&mut self, notice: String) {
        if self.notices.contains(&notice) {
            return;
        }
        if self.notices.len() == MAX_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back(notice);
    }
}

impl ContextData {
    pub fn new(mut browser: BrowserInfo, id: Option<String>, options: ContextOptions) -> Self {
        browser.policy = options.policy.clone().unwrap_or(browser.policy);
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
        self.state().add_notice(notice);
    }

    /// Remembers an uncaught exception from the parameters of its event.
    pub fn record_exception(&self, params: &Value) {
        let exceptions = &mut self.state().exceptions;
        if exceptions.len() < MAX_EXCEPTIONS {
            let details = &params["exceptionDetails"];
            let thrown = ["description", "value"].iter().find_map(|key| details["exception"][key].as_str());
            let text = thrown.or(details["text"].as_str()).unwrap_or_default();
            exceptions.push(crate::clip(text.lines().next().unwrap_or_default(), MAX_EXCEPTION_CHARS));
        }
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

    /// Lets a download that has begun go on, or cancels it.
    pub fn set_download_permission(&self, id: &str, permission: Permission) {
        if permission != Permission::Granted {
            self.browser.root.send("Browser.cancelDownload", self.scoped(json!({ "guid": id })));
        }
        self.state().downloads.set_permission(id, permission);
        self.finish_downloads();
    }

    /// Handles `Browser.downloadProgress`, if the download is one of this context's.
    pub fn on_download_progress(&self, event: &Value) {
        self.state().downloads.update(event);
        self.finish_downloads();
    }

    fn finish_downloads(&self) {
        let mut state = self.state();
        for notice in state.downloads.finish_ended(self.options.downloads.as_deref()) {
            state.add_notice(notice);
        }
        drop(state);
        self.changed.send_replace(());
    }
}
