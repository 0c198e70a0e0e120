//! Adding and removing a context's mocks.

use std::sync::Arc;

use futures_util::future::join_all;

use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::intercept;
use crate::{Capability, Context, Error, Mock, Result};

const MAX_MOCKS: usize = 100;

impl Context {
    /// Its mocks, oldest first. Where several match a request, the latest takes it.
    pub fn mocks(&self) -> Vec<Arc<Mock>> {
        self.state().mocks.clone()
    }

    /// Adds a mock for all its tabs, in place of any with the same pattern.
    pub async fn add_mock(&self, mock: Mock) -> Result<()> {
        self.browser().engine().require(Capability::NetworkControl)?;
        {
            let mocks = &mut self.state().mocks;
            mocks.retain(|earlier| earlier.pattern != mock.pattern);
            if mocks.len() == MAX_MOCKS {
                return Err(Error::Invalid(format!("a session has at most {MAX_MOCKS} mocks; clear some")));
            }
            mocks.push(Arc::new(mock));
        }
        self.apply_mocks().await;
        Ok(())
    }

    /// Removes the mock with this pattern, or with `None` all of them. Returns how many were removed.
    pub async fn remove_mocks(&self, pattern: Option<&str>) -> usize {
        let is_named = |mock: &mut Arc<Mock>| pattern.is_none_or(|pattern| mock.pattern == pattern);
        let removed = self.state().mocks.extract_if(.., is_named).count();
        if removed > 0 {
            self.apply_mocks().await;
        }
        removed
    }

    async fn apply_mocks(&self) {
        let mut replies = Vec::new();
        for page in self.tab_list.pages() {
            page.update_workers();
            let params = intercept::fetch_params(&page);
            let sessions = page.state().sessions();
            for session in sessions {
                page.update_bypasses(&session);
                replies.push(session.call("Fetch.enable", params.clone()).timeout(FRAME_TIMEOUT).into_future());
            }
        }
        // A frame that has gone needs no mocks, and one that is busy takes them before its next request.
        join_all(replies).await;
    }
}
