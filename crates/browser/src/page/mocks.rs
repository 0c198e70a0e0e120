//! Applying a context's mocks to a tab's requests.

use std::sync::Arc;

use serde_json::{Value, json};
use webrain_cdp::Session;

use super::tab::Page;
use crate::mock::{Mock, MockEffect, MockResponse};
use crate::text;
use crate::util::url_matches;

impl Page {
    /// Whether it may be part of a sign-in in progress. A mock could plant a script there, or redirect the password.
    fn is_signing_in(&self) -> bool {
        self.options.uninstrumented && !self.context.state().secrets.guards.is_empty()
    }

    /// The latest mock that matches an address.
    fn mock_for(&self, url: &str) -> Option<Arc<Mock>> {
        if self.is_signing_in() {
            return None;
        }
        let matches = |mock: &&Arc<Mock>| match &mock.route {
            Some((tab, address)) => *tab == self.target && address.is_match(url),
            None => url_matches(url, &mock.pattern),
        };
        self.context.state().mocks.iter().rfind(matches).cloned()
    }

    /// Sends requests past service workers and the cache where those would keep them from being intercepted.
    pub fn update_bypasses(&self, session: &Session) {
        let state = self.context.state();
        let has_mocks = !state.mocks.is_empty();
        let is_guarded = state.secrets.guards.iter().any(|guard| guard.tab == self.id);
        session.send("Network.setBypassServiceWorker", json!({ "bypass": has_mocks || is_guarded }));
        session.send("Network.setCacheDisabled", json!({ "cacheDisabled": has_mocks }));
    }
}

/// Lets a paused request go on, unless a mock takes it. The address policy must have allowed it.
pub(super) async fn answer_or_continue(page: &Page, session: &Session, paused: &Value) {
    let (id, request) = (&paused["requestId"], &paused["request"]);
    let go_on = || session.send("Fetch.continueRequest", json!({ "requestId": id }));
    let respond = |response: &MockResponse| session.send("Fetch.fulfillRequest", response.fulfil_params(paused));
    let url = text(&request["url"]);
    let Some(mock) = page.mock_for(&url) else { return go_on() };

    let preflight = MockResponse::for_preflight(request);
    if preflight.is_some() && matches!(mock.effect, MockEffect::Forward) {
        return go_on();
    }
    page.state().network.mark_mocked(&text(&paused["networkId"]), &url);
    if let Some(preflight) = preflight {
        return respond(&preflight);
    }
    mock.count_hit();
    tokio::time::sleep(mock.delay).await;
    match &mock.effect {
        MockEffect::Respond(response) => respond(response),
        MockEffect::Abort => session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Failed" })),
        MockEffect::Forward => go_on(),
    }
}
