//! Which source map each of a tab's scripts names.

use futures_util::future::join_all;
use serde_json::json;

use crate::handle::tab::FRAME_TIMEOUT;
use crate::page::scripts::ScriptList;
use crate::{Script, Tab};

impl Tab {
    /// The live scripts whose address is one of `urls`, oldest first.
    ///
    /// A debugger slows a page down, so it is on only for the moment in which it lists them.
    pub async fn scripts(&self, urls: Vec<String>) -> Vec<Script> {
        if urls.is_empty() || !self.page.engine().is_chromium() {
            return Vec::new();
        }
        let sessions = {
            let mut state = self.page.state();
            state.scripts = ScriptList { wanted: urls, found: Vec::new() };
            state.sessions()
        };
        let mut replies = Vec::new();
        for session in sessions {
            replies.push(session.call("Debugger.enable", json!({})).timeout(FRAME_TIMEOUT).into_future());
            session.send("Debugger.disable", json!({}));
        }
        // Without the scripts of a frame that is busy or gone, its messages keep the places that the browser gave.
        let _ = self.unless_stopped(async { Ok::<_, crate::Error>(join_all(replies).await) }).await;
        std::mem::take(&mut self.page.state().scripts).found
    }
}
