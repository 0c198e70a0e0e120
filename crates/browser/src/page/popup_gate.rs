//! Keeping popups under the address policy in the user's own browser.
//!
//! Elsewhere every new tab waits for us before its first request. That would attach us to each of the user's tabs, and
//! wake those that sleep. So here a popup starts by itself, and its first request is held at the level of the browser.
//! A popup needs a gesture, so that is done only for a moment after each of ours.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use tokio::time::Instant;
use webrain_cdp::Session;
use webrain_policy::AddressPolicy;

use crate::lock;

/// Chrome lets a page open a popup for 5 s after a gesture.
const GESTURE_LIFE: Duration = Duration::from_secs(6);

pub(crate) struct PopupGate {
    root: Session,
    state: Mutex<GateState>,
}

#[derive(Default)]
struct GateState {
    /// When the last gesture expires, unless it has.
    gesture_ends: Option<Instant>,
    /// A site may be allowed to open popups with no gesture, which a stricter policy than the default cannot risk.
    stays_on: bool,
}

impl PopupGate {
    pub fn new(root: Session) -> Self {
        Self { root, state: Mutex::default() }
    }

    /// Whether a gesture of ours may still open a popup.
    pub fn has_gesture(&self) -> bool {
        lock(&self.state).gesture_ends.is_some()
    }

    /// Holds requests for documents until the gesture that is about to be sent has expired.
    pub fn note_gesture(self: &Arc<Self>, policy: &AddressPolicy) {
        let mut state = lock(&self.state);
        state.stays_on |= *policy != AddressPolicy::default();
        if state.gesture_ends.replace(Instant::now() + GESTURE_LIFE).is_none() {
            self.root.send("Fetch.enable", json!({ "patterns": [{ "resourceType": "Document" }] }));
            tokio::spawn(Arc::clone(self).release_when_expired());
        }
    }

    async fn release_when_expired(self: Arc<Self>) {
        while let Some(end) = self.release_if_expired() {
            tokio::time::sleep_until(end).await;
        }
    }

    /// Gives the end of the gesture if that is yet to come.
    fn release_if_expired(&self) -> Option<Instant> {
        let mut state = lock(&self.state);
        if state.gesture_ends.take_if(|end| *end <= Instant::now()).is_some() && !state.stays_on {
            self.root.send("Fetch.disable", json!({}));
        }
        state.gesture_ends
    }
}
