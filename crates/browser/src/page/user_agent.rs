//! Gives a headless browser the user agent of the same version with a window, so that sites do not refuse a sign-in.

use serde_json::{Value, json};
use webrain_cdp::Session;

use crate::text;

const WORKER_SCRIPT: &str = include_str!("../../page/worker.js");

/// The parameters of `Emulation.setUserAgentOverride`, if the result of `Browser.getVersion` says "headless".
pub(crate) fn override_for(version: &Value) -> Option<Value> {
    let user_agent = text(&version["userAgent"]);
    if !user_agent.contains("HeadlessChrome") {
        return None;
    }
    let platform = if user_agent.contains("Windows") {
        "Windows"
    } else if user_agent.contains("Macintosh") {
        "macOS"
    } else {
        "Linux"
    };
    let architecture = if cfg!(target_arch = "aarch64") { "arm" } else { "x86" };
    let mut hints = json!({
        "platform": platform, "platformVersion": "", "architecture": architecture, "model": "", "mobile": false,
    });
    // Only the headless shell names itself in its brands too. Left out, they stay the browser's own.
    if let Some(full_version) = text(&version["product"]).strip_prefix("HeadlessChrome/") {
        hints["brands"] = brands(full_version.split('.').next()?, "8");
        hints["fullVersionList"] = brands(full_version, "8.0.0.0");
    }
    Some(json!({ "userAgent": user_agent.replace("HeadlessChrome", "Chrome"), "userAgentMetadata": hints }))
}

fn brands(chromium_version: &str, placeholder_version: &str) -> Value {
    json!([
        { "brand": "Not:A-Brand", "version": placeholder_version },
        { "brand": "Chromium", "version": chromium_version },
    ])
}

/// Shared and service workers belong to no tab, and the override that tabs get does not reach their `navigator`.
pub(crate) fn set_up_worker(session: &Session, user_agent: Option<&Value>) {
    if let Some(user_agent) = user_agent {
        session.send("Network.enable", json!({ "maxTotalBufferSize": 0 }));
        session.send("Network.setExtraHTTPHeaders", json!({ "headers": { "User-Agent": user_agent["userAgent"] } }));
        session.send("Runtime.evaluate", json!({ "expression": WORKER_SCRIPT }));
    }
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
}
