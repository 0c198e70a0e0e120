//! Answering a page's `alert`, `confirm`, `prompt` and `beforeunload` dialogs.

use serde_json::json;
use tokio::time::timeout;

use super::result::{ActionResult, delivered};
use crate::handle::tab::FRAME_TIMEOUT;
use crate::{Error, Result, Tab};

/// Whether a prompt names a secret anywhere, as in "Enter the API key for staging".
fn asks_for_secret(message: &str) -> bool {
    let words: Vec<_> = message.split(|c: char| !c.is_alphanumeric()).collect();
    words.contains(&"PIN")
        || (1..=2).flat_map(|n| words.windows(n)).any(|name| webrain_redact::is_secret_name(&name.join(" ")))
}

impl Tab {
    /// Accepts or dismisses the open dialog. A prompt gets `reply`, or else its own default.
    pub async fn answer_dialog(&self, accept: bool, reply: Option<&str>) -> Result<ActionResult> {
        let dialog = self.page.state().dialog.clone().ok_or(Error::NoDialog)?;
        let mark = self.mark();
        self.page.record_user_gesture();
        // The next dialog may open before the reply comes, so this one is forgotten first.
        self.page.update(|state| state.close_dialog(accept));
        let params = json!({ "accept": accept, "promptText": reply.unwrap_or(&dialog.default) });
        delivered(self.command("Page.handleJavaScriptDialog", params).await)?;
        if accept && dialog.kind == "beforeunload" {
            let _ = timeout(FRAME_TIMEOUT, self.page.wait_until(|state| state.top().is_leaving(mark.document))).await;
        }
        let verb = if accept { "accepted" } else { "dismissed" };
        let secret = reply.is_some() && asks_for_secret(&dialog.message);
        let result = ActionResult { secret, ..ActionResult::new(format!("{verb} the {} dialog", dialog.kind)) };
        self.finish(mark, result, None).await
    }

    /// Dismisses the open dialog, if there is one, without waiting for what the page does next.
    pub(crate) fn dismiss_dialog(&self) {
        if self.page.update(|state| state.dialog.take()).is_some() {
            self.page.session.send("Page.handleJavaScriptDialog", json!({ "accept": false }));
        }
    }
}
