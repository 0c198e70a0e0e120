//! Setting a tab or a cross-site frame up. It arrives paused, gets one batch of commands, and is resumed last.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use serde_json::json;
use webrain_cdp::Session;

use super::Page;
use crate::router::Arrival;
use crate::text;

/// The name of the events between the tracker and our isolated world. Pages cannot guess it.
pub(crate) static CHANNEL: LazyLock<String> = LazyLock::new(|| format!("{:x}", RandomState::new().hash_one(0)));

static TRACKER: LazyLock<String> = LazyLock::new(|| {
    format!("(() => {{ 'use strict';\n{}\ntrack('{}') }})()", include_str!("../../page/tracker.js"), *CHANNEL)
});

/// What the browser keeps of response bodies, for `network` to show.
const BODY_BUFFER_BYTES: u32 = 20 << 20;

pub(crate) fn tab(page: &Arc<Page>) {
    page.session.send("Inspector.enable", json!({}));
    page.session.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    if page.engine.is_chromium() {
        super::world::stock(&page.session);
    }
    set_up(page, &page.session);
}

pub(crate) fn frame(page: &Arc<Page>, arrival: &Arrival) {
    let parent = Some(text(&arrival.info["parentFrameId"])).filter(|id| !id.is_empty());
    page.update(|state| state.frame_moved(&arrival.target(), parent, &arrival.session));
    set_up(page, &arrival.session);
}

fn set_up(page: &Arc<Page>, session: &Session) {
    let Some(context) = page.context.upgrade() else { return };
    session.send("Page.enable", json!({}));
    if page.engine == crate::Engine::Lightpanda {
        crate::lightpanda::set_up(session);
    }
    let tree = session.call("Page.getFrameTree", json!({}));
    session.send("Network.enable", json!({ "maxTotalBufferSize": BODY_BUFFER_BYTES, "maxPostDataSize": 1 << 16 }));
    let (blocking, origins) = (page.state().blocking, context.state().credentials.origins());
    page.state().gate.heard = origins;
    session.send("Fetch.enable", super::gate::patterns(page, blocking));
    if !page.options.unaltered {
        session.send("Runtime.enable", json!({}));
        session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": *TRACKER }));
    }
    // A person at a visible window needs the real file chooser.
    session.send("Page.setInterceptFileChooserDialog", json!({ "enabled": !context.browser.0.shared }));
    let presets = context.state().presets.clone();
    let emulation = page.state().emulation.clone();
    presets.into_iter().chain(emulation).for_each(|(method, params)| session.send(method, params));
    // Workers pause along with frames whatever the filter says, so they must attach too, to be resumed.
    let filter = json!([{ "type": "service_worker", "exclude": true }, {}]);
    let children = json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
    session.send("Target.setAutoAttach", children);
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
    let (page, session) = (page.clone(), session.clone());
    tokio::spawn(async move {
        if let Ok(tree) = tree.await {
            page.update(|state| state.learn_frames(&session, &tree["frameTree"]));
        }
    });
}
