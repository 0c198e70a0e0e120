//! A context's local storage and IndexedDB, read and written with no request to any site.

use serde_json::json;
use url::Url;

use crate::page::context::MAX_ORIGINS;
use crate::page::intercept::BLANK_DOCUMENT_PATH;
use crate::script::{self, Call, Storage};
use crate::{Capability, Context, Error, Result, Tab, TabOptions, Visit};

/// A background tab through which storage is reached. It closes when dropped.
struct StorageTab(Tab);

impl Drop for StorageTab {
    fn drop(&mut self) {
        self.0.discard();
    }
}

impl StorageTab {
    async fn open(context: &Context) -> Result<Self> {
        context.browser().engine().require(Capability::Storage)?;
        let tab = Self(context.new_tab(TabOptions { background: true, ..TabOptions::default() }).await?);
        tab.0.command("Network.setBypassServiceWorker", json!({ "bypass": true })).await?;
        Ok(tab)
    }

    async fn call_script<T: serde::de::DeserializeOwned>(&self, origin: &str, call: Call<T>) -> Result<T> {
        let url = Url::parse(origin)
            .and_then(|url| url.join(BLANK_DOCUMENT_PATH))
            .ok()
            .filter(|url| url.scheme().starts_with("http"));
        let url =
            url.ok_or_else(|| Error::Invalid(format!("{} is not an origin; correct the file", crate::quote(origin))))?;
        self.0.navigate(&Visit::to(url)).await?;
        self.0.call_script(&*self.0.top_world().await?, call).await
    }
}

impl Context {
    /// Counts an origin among those that may have stored something. In the user's own profile only a visit does that.
    fn record_unvisited(&self, origin: &str) {
        if !self.is_users_profile() {
            self.data.record_origin(origin.into());
        }
    }

    /// The storage of the last 200 origins that its tabs have visited, and of `extra_origins`. Empty ones are left out.
    pub async fn storage(&self, extra_origins: &[String]) -> Result<Vec<Storage>> {
        for origin in extra_origins {
            self.record_unvisited(origin);
        }
        let origins = self.state().origins.clone();
        let tab = StorageTab::open(self).await?;
        let mut found = Vec::new();
        for origin in origins.into_iter().take(MAX_ORIGINS) {
            match tab.call_script(&origin, script::dump_storage()).await {
                Ok(stored) if stored.local.is_empty() && stored.databases.is_empty() => {}
                Err(Error::Refused(_)) => {}
                stored => found.push(Storage { origin, ..stored? }),
            }
        }
        Ok(found)
    }

    /// What to tell the user if [`Context::storage`] does not reach every origin that was visited.
    pub fn storage_left_out(&self) -> Option<String> {
        if self.state().origins.len() <= MAX_ORIGINS {
            return None;
        }
        Some(format!("only the storage of the last {MAX_ORIGINS} origins is kept; earlier ones are left out"))
    }

    /// Adds to each origin's storage, replacing items and records of the same key.
    pub async fn add_storage(&self, storage: &[Storage]) -> Result<()> {
        if storage.is_empty() {
            return Ok(());
        }
        let tab = StorageTab::open(self).await?;
        for stored in storage {
            tab.call_script(&stored.origin, script::load_storage(stored)).await?;
            self.record_unvisited(&stored.origin);
        }
        Ok(())
    }
}
