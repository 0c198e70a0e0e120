//! Makes a headless browser say what the same version says with a window, so that its user's sign-ins are not refused.

use serde_json::{Value, json};
use webrain_cdp::Session;

use crate::{Browser, Result, text};

/// Chrome sets `navigator.webdriver` whenever it is driven over a pipe.
pub(crate) const FLAG: &str = "--disable-blink-features=AutomationControlled";
/// The headless screen would be 800 by 600, smaller than the window on it.
pub(crate) const HEADLESS_FLAG: &str = "--screen-info={1920x1080}";

const FOR_WORKERS: &str = include_str!("../page/worker.js");

impl Browser {
    /// The user agent that its pages send.
    pub async fn user_agent(&self) -> Result<String> {
        match self.0.router.identity.get() {
            Some(identity) => Ok(text(&identity["userAgent"])),
            None => Ok(text(&self.0.root.call("Browser.getVersion", json!({})).await?["userAgent"])),
        }
    }
}

/// The parameters of `Emulation.setUserAgentOverride`, if the browser's own `version` needs correcting.
pub(crate) fn identity(version: &Value) -> Option<Value> {
    let own = Some(text(&version["userAgent"])).filter(|own| own.contains("HeadlessChrome"))?;
    let platform = [("Windows", "Windows"), ("Macintosh", "macOS")].into_iter().find(|(word, _)| own.contains(word));
    let architecture = if cfg!(target_arch = "aarch64") { "arm" } else { "x86" };
    // The brands that are left out stay the browser's own.
    let mut hints = json!({
        "platform": platform.map_or("Linux", |(_, name)| name), "platformVersion": "", "architecture": architecture,
        "model": "", "mobile": false,
    });
    // Only the headless shell names itself in its brands too.
    if let Some(full) = text(&version["product"]).strip_prefix("HeadlessChrome/") {
        let brands = |own: &str, other: &str| json!([{ "brand": "Not:A-Brand", "version": other }, { "brand": "Chromium", "version": own }]);
        (hints["brands"], hints["fullVersionList"]) = (brands(full.split('.').next()?, "8"), brands(full, "8.0.0.0"));
    }
    Some(json!({ "userAgent": own.replace("HeadlessChrome", "Chrome"), "userAgentMetadata": hints }))
}

/// Shared and service workers belong to no tab, and the override that tabs get does not reach their `navigator`.
pub(crate) fn set_up_worker(session: &Session, identity: Option<&Value>) {
    if let Some(identity) = identity {
        session.send("Network.enable", json!({ "maxTotalBufferSize": 0 }));
        session.send("Network.setExtraHTTPHeaders", json!({ "headers": { "User-Agent": identity["userAgent"] } }));
        session.send("Runtime.evaluate", json!({ "expression": FOR_WORKERS }));
    }
    session.send("Runtime.runIfWaitingForDebugger", json!({}));
}
