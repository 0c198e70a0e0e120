//! Setting up a tab or a cross-site frame. It attaches paused, gets one batch of commands, and is resumed last.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use serde_json::json;
use webrain_cdp::Session;

use super::state::AttachedTarget;
use super::tab::Page;
use super::{certificates, intercept, lightpanda, obscura};
use crate::{Capability, Engine, text};

/// The name of the events between the tracker and our isolated world. Pages cannot guess it.
pub(crate) static CHANNEL: LazyLock<String> = LazyLock::new(|| format!("{:x}", RandomState::new().hash_one(0)));

static TRACKER: LazyLock<String> = LazyLock::new(|| {
    let (tracker, wrappers) = (include_str!("../../page/tracker.js"), include_str!("../../page/wrappers.js"));
    format!("(() => {{ 'use strict';\n{tracker}\n{wrappers}\nwrapApis(track('{}')) }})()", *CHANNEL)
});

static PICKERS: LazyLock<String> = LazyLock::new(|| {
    format!("(() => {{ 'use strict';\n{}\nreplacePickers() }})()", include_str!("../../page/pickers.js"))
});

/// How much the browser keeps of response bodies, for `network` to show.
const BODY_BUFFER_BYTES: u32 = 20 << 20;
const MAX_POST_DATA_BYTES: u32 = 64 << 10;

pub(crate) fn tab(page: &Arc<Page>) {
    page.session.send("Inspector.enable", json!({}));
    page.session.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
    if page.engine().is_chromium() {
        super::world::preload(&page.session);
        certificates::set_up(&page.session);
    }
    set_up(page, &page.session);
}

pub(crate) fn frame(page: &Arc<Page>, target: &AttachedTarget) {
    let parent = Some(text(&target.info["parentFrameId"])).filter(|id| !id.is_empty());
    page.update(|state| state.attach_frame(&target.id(), parent, &target.session));
    set_up(page, &target.session);
}

fn set_up(page: &Arc<Page>, session: &Session) {
    let context = &page.context;
    session.send("Page.enable", json!({}));
    match page.engine() {
        Engine::Lightpanda => lightpanda::set_up(session),
        Engine::Obscura => obscura::set_up(session),
        Engine::Chrome | Engine::HeadlessShell => {}
    }
    let tree = session.call("Page.getFrameTree", json!({}));
    let buffers = json!({ "maxTotalBufferSize": BODY_BUFFER_BYTES, "maxPostDataSize": MAX_POST_DATA_BYTES });
    session.send("Network.enable", buffers);
    let auth_origins = context.state().credentials.origins();
    page.state().auth_origins = auth_origins;
    intercept::enable(page, session);
    let has_mocks = !context.state().mocks.is_empty();
    if has_mocks {
        page.update_bypasses(session);
    }
    if !page.options.uninstrumented {
        session.send("Runtime.enable", json!({}));
        session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": *TRACKER }));
    }
    if !page.options.uninstrumented && !context.browser.interactive && page.engine().can(Capability::Files) {
        session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": *PICKERS }));
    }
    // A person at a visible window needs the real file chooser.
    session.send("Page.setInterceptFileChooserDialog", json!({ "enabled": !context.browser.interactive }));
    let presets = context.state().presets.clone();
    let emulation = page.state().emulation.clone();
    for (method, params) in presets.into_iter().chain(emulation) {
        session.send(method, params);
    }
    session.send("Target.setAutoAttach", page.auto_attach_params());
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
    let page = page.clone();
    let session = session.clone();
    tokio::spawn(async move {
        if let Ok(tree) = tree.await {
            page.add_existing_frames(&session, &tree);
        }
    });
}
