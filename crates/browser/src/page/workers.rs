//! A tab's workers, whose console, and the requests that mocks and an emulated network change, are in sessions of their own.

use serde_json::{Value, json};
use webrain_cdp::Session;

use super::tab::Page;

pub(crate) const SET_NETWORK: &str = "Network.emulateNetworkConditions";

impl Page {
    fn emulated_network(&self) -> Option<Value> {
        let state = self.state();
        let (_, params) = state.emulation.iter().find(|(method, _)| *method == SET_NETWORK)?;
        Some(params.clone())
    }

    /// The parameters of `Target.setAutoAttach` for its frames and workers.
    pub fn auto_attach_params(&self) -> Value {
        // An attached service worker never sleeps, and in the user's own browser it serves their tabs too.
        let needs_service_workers = self.emulated_network().is_some() && !self.context.browser.is_users_own();
        // Other workers pause along with frames whatever the filter says, so they must attach too, to be resumed.
        let filter = json!([{ "type": "service_worker", "exclude": !needs_service_workers }, {}]);
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
    }

    /// Sets up a worker that has attached, and resumes it.
    pub fn add_worker(&self, worker: Session) {
        let has_mocks = !self.context.state().mocks.is_empty();
        if has_mocks || self.emulated_network().is_some() {
            self.update_worker(&worker);
        }
        if !self.options.uninstrumented && !self.options.background {
            worker.send("Runtime.enable", json!({}));
        }
        worker.send("Runtime.runIfWaitingForDebugger", json!({}));
        self.state().workers.push(worker);
    }

    /// Brings the running workers up to date, after the mocks or the emulated network have changed.
    pub fn update_workers(&self) {
        let workers = self.state().workers.clone();
        for worker in &workers {
            self.update_worker(worker);
        }
    }

    fn update_worker(&self, worker: &Session) {
        worker.send("Network.enable", json!({ "maxTotalBufferSize": 0 }));
        self.update_bypasses(worker);
        if let Some(params) = self.emulated_network() {
            worker.send(SET_NETWORK, params);
        }
    }
}
