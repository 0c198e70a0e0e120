//! Where Obscura differs from what CDP describes.
//!
//! It runs every script in the top page's own world, whatever context a command names. It cannot pause a request, and
//! reports a document's response only after the document.

use serde_json::{Value, json};
use url::Url;
use webrain_cdp::{Event, Session};
use webrain_policy::{AddressPolicy, Source, Zone};

use super::frame::Response;
use super::tab::Page;
use super::world::{World, result_of};
use crate::{Error, Result, clip, quote, script, text};

const DIALOG_BINDING: &str = "webrainDialog";

pub(super) fn set_up(session: &Session) {
    session.send("Runtime.addBinding", json!({ "name": DIALOG_BINDING }));
    let dialogs = include_str!("../../page/obscura/dialogs.js");
    let source = format!("(() => {{\n{dialogs}\nreportDialogs('{DIALOG_BINDING}') }})()");
    session.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
}

impl World {
    /// Installs our scripts in the top page's own world.
    pub async fn install_in_obscura(session: &Session, frame: &str, document: u64) -> Result<Self> {
        let (interfaces, source) = (include_str!("../../page/obscura/interfaces.js"), script::SOURCE);
        let expression =
            format!("(() => {{\n{interfaces}\nwith (standardInterfaces()) return (function () {{ {source} }})() }})()");
        let exports = result_of(session.call("Runtime.evaluate", json!({ "expression": expression })).await?)?;
        // It gives an object id for `undefined` too.
        if exports["type"] != "object" {
            return Err(Error::Protocol("the page could not be read".into()));
        }
        Ok(Self::new(session, frame, document, text(&exports["objectId"])))
    }

    /// Clicks an element by script.
    pub async fn click_in_obscura(&self, number: u32) -> Result<()> {
        let click = include_str!("../../page/obscura/click.js");
        let declaration = format!("function (number) {{\n{click}\nclickElement(this.nodeApi.elementOf(number)) }}");
        let params = json!({
            "objectId": self.exports, "functionDeclaration": declaration, "arguments": [{ "value": number }],
            "returnByValue": true,
        });
        result_of(self.session.call("Runtime.callFunctionOn", params).await?).map(drop)
    }
}

/// Does what an event needs before its usual handling. Returns whether it is to get no other.
pub(super) fn handle_first(page: &Page, event: &Event<'_>) -> bool {
    match event.method {
        // A command for a frame would run in the top page, so frames are not known at all.
        "Page.frameAttached" => return true,
        "Page.frameNavigated" if event.value()["frame"]["id"] != *page.target => return true,
        "Page.frameNavigated" => check_document(page, &event.value()["frame"]),
        "Network.responseReceived" => record_late_response(page, &event.value()),
        "Runtime.bindingCalled" => report_dialog(page, &text(&event.value()["payload"])),
        _ => {}
    }
    false
}

/// Applies the address policy to a document that has arrived already, so that one which it refuses is never shown.
fn check_document(page: &Page, frame: &Value) {
    let Some(url) = Url::parse(&text(&frame["url"])).ok().filter(|url| url.scheme().starts_with("http")) else {
        return;
    };
    let mut state = page.state();
    let requested = state.checks.requested.take();
    let (source, zone) = judge(page.policy(), &url, requested, state.top().zone);
    state.checks.record(text(&frame["loaderId"]), source, zone);
}

/// Who led to `url` from a document in `previous`, and its zone or why it is refused. `requested` is what we asked for.
fn judge(
    policy: &AddressPolicy,
    url: &Url,
    requested: Option<(String, Source)>,
    previous: Zone,
) -> (Source, Result<Zone>) {
    let zone_of = |url: &Url, source| policy.check_url(url, source).map(|zone| zone.unwrap_or(Zone::Public));
    let source = match requested.and_then(|(url, source)| Some((Url::parse(&url).ok()?, source))) {
        Some((requested, source)) if requested.origin() == url.origin() => source,
        // A redirect has the trust of the server that sent it.
        Some((requested, source)) => Source::Content(zone_of(&requested, source).unwrap_or(Zone::Public)),
        None => Source::Content(previous),
    };
    (source, zone_of(url, source).map_err(Error::from))
}

fn record_late_response(page: &Page, params: &Value) {
    let response = &params["response"];
    let (Some(status), Some(headers)) = (response["status"].as_u64(), response["headers"].as_object()) else { return };
    let is_top_document = params["type"] == "Document" && params["frameId"] == *page.target;
    if is_top_document && let Some(top) = page.state().frames.get_mut(&page.target) {
        let headers = headers.iter().map(|(name, value)| (name.to_lowercase(), text(value))).collect();
        top.response = Some(Response { status: status as u16, headers });
    }
}

fn report_dialog(page: &Page, payload: &str) {
    let Ok([kind, message]) = serde_json::from_str::<[String; 2]>(payload) else { return };
    let message = quote(&clip(&message, 300));
    page.add_notice(match kind.as_str() {
        "open" => format!("the page asked for a second tab at {message}, which obscura cannot open; `navigate` there"),
        "alert" | "confirm" | "prompt" => {
            format!("the {kind} dialog {message} was dismissed, because obscura cannot wait for an answer")
        }
        // The page can call the binding by itself.
        _ => return,
    });
}

#[test]
fn a_private_document_is_shown_only_if_nothing_public_led_to_it() {
    let is_shown = |requested: Option<&str>, previous| {
        let requested = requested.map(|url| (url.to_owned(), Source::Caller));
        judge(&AddressPolicy::default(), &"http://localhost:3000/in".parse().unwrap(), requested, previous).1.is_ok()
    };
    assert!(is_shown(Some("http://localhost:3000/"), Zone::Public));
    assert!(is_shown(None, Zone::Private));
    assert!(!is_shown(Some("https://shop.example/"), Zone::Private));
    assert!(!is_shown(None, Zone::Public));
}
