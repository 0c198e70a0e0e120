//! Request interception: applying the address policy, blocking resources, mocking, and answering HTTP authentication.

use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;
use webrain_cdp::Session;
use webrain_policy::{Source, WATCH_PATH, Zone};

use super::mocks;
use super::policy::check_file;
use super::state::State;
use super::tab::Page;
use crate::{Engine, Error, Proxy, clip, text};

/// Storage can be reached only from a document of its origin. We serve an empty one at this path ourselves.
pub(crate) const BLANK_DOCUMENT_PATH: &str = "/.well-known/webrain-storage";
const MAX_ANSWERED_CHALLENGES: usize = 200;
/// Local files, and the link-local and metadata addresses of cloud hosts.
const ALWAYS_CHECKED: [&str; 5] = ["file:*", "*://169.254.*", "*://100.100.100.200*", "*://[*", "*://metadata*"];
const HEAVY_RESOURCE_TYPES: [&str; 3] = ["Image", "Media", "Font"];
const TRACKERS: &str = "doubleclick.net googlesyndication.com googleadservices.com google-analytics.com \
    googletagmanager.com googletagservices.com adservice.google.com connect.facebook.net analytics.tiktok.com \
    ads-twitter.com snap.licdn.com bat.bing.com clarity.ms hotjar.com fullstory.com mouseflow.com mixpanel.com \
    amplitude.com segment.io heapanalytics.com scorecardresearch.com quantserve.com chartbeat.com mc.yandex.ru \
    amazon-adsystem.com adnxs.com adsrvr.org criteo.com criteo.net pubmatic.com rubiconproject.com openx.net \
    casalemedia.com taboola.com outbrain.com moatads.com demdex.net omtrdc.net";

/// Has the browser pause the requests that we must judge, in place of any that it paused before.
pub(crate) fn enable(page: &Page, session: &Session) {
    if page.engine() != Engine::Obscura {
        return session.send("Fetch.enable", fetch_params(page));
    }
    // Obscura cannot pause a request, and would block all that those patterns match. It gets only what may be blocked.
    let mut urls = ALWAYS_CHECKED.map(String::from).to_vec();
    urls.push(format!("*{WATCH_PATH}*"));
    if page.state().blocking.trackers {
        urls.extend(tracker_patterns());
    }
    session.send("Network.setBlockedURLs", json!({ "urls": urls }));
}

fn tracker_patterns() -> impl Iterator<Item = String> {
    TRACKERS.split_whitespace().map(|host| format!("*{host}/*"))
}

/// The parameters of `Fetch.enable`. Each paused request costs a round trip, so only those that need it are paused.
pub(crate) fn fetch_params(page: &Page) -> Value {
    let mocks = page.context.state().mocks.clone();
    let state = page.state();
    let mut patterns = Vec::new();
    // Only Chrome has a PDF viewer, whose responses we copy.
    if page.engine() == Engine::Chrome && !page.options.background {
        patterns.push(json!({ "resourceType": "Document", "requestStage": "Response" }));
    }
    // The browser asks for a password only on a request that was paused.
    let proxy_has_password = page.context.options.proxy.as_ref().and_then(Proxy::password).is_some();
    let is_confined = page.policy().refuse_private || !page.policy().allow_domains.is_empty();
    if proxy_has_password || is_confined || state.blocking.writes || state.blocking.actions.is_some() {
        patterns.push(json!({ "urlPattern": "*" }));
    } else {
        patterns.push(json!({ "resourceType": "Document" }));
        patterns.extend(ALWAYS_CHECKED.map(|pattern| json!({ "urlPattern": pattern })));
        patterns.push(json!({ "urlPattern": format!("*{WATCH_PATH}*") }));
        patterns.extend(state.auth_origins.iter().map(|origin| json!({ "urlPattern": format!("{origin}/*") })));
        patterns.extend(mocks.iter().map(|mock| json!({ "urlPattern": mock.fetch_pattern() })));
        if state.blocking.trackers {
            patterns.extend(tracker_patterns().map(|pattern| json!({ "urlPattern": pattern })));
        }
        if state.blocking.resources {
            patterns.extend(HEAVY_RESOURCE_TYPES.map(|kind| json!({ "resourceType": kind })));
        }
    }
    json!({ "patterns": patterns, "handleAuthRequests": proxy_has_password || !state.auth_origins.is_empty() })
}

fn is_tracker(url: &Url) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default());
    TRACKERS.split_whitespace().any(|tracker| host.strip_suffix(tracker).is_some_and(|rest| rest.ends_with('.')))
}

/// Who asked for an address. `top_url` is the address if the request is for the tab's top document.
fn source_of(state: &mut State, frame: &str, loader: &str, top_url: Option<&str>) -> Source {
    // A redirect has the trust of the server that sent it.
    if let Some(previous_hop) = state.checks.result_of(loader) {
        return Source::Content(previous_hop.unwrap_or(Zone::Public));
    }
    if let Some((_, source)) = state.checks.requested.take_if(|(url, _)| url.split('#').next() == top_url) {
        return source;
    }
    // Anything else has the trust of the least trusted document around the frame.
    let is_public = state.ancestors(frame).chain([state.top()]).any(|frame| frame.zone == Zone::Public);
    Source::Content(if is_public { Zone::Public } else { Zone::Private })
}

fn fail_request(session: &Session, id: &str, reason: &str) {
    session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
}

pub(super) fn on_request_paused(page: &Arc<Page>, session: &Session, params: Value) {
    let [id, kind, frame, loader] =
        ["requestId", "resourceType", "frameId", "networkId"].map(|name| text(&params[name]));
    let address = text(&params["request"]["url"]);
    let is_document = kind == "Document";
    let is_top = is_document && frame == page.target;

    let mut state = page.state();
    let source = source_of(&mut state, &frame, &loader, is_top.then_some(&address));
    let files = state.files.clone();
    let blocking = state.blocking;
    drop(state);

    let Ok(url) = Url::parse(&address) else { return fail_request(session, &id, "BlockedByClient") };
    let is_blocked_resource = blocking.resources && HEAVY_RESOURCE_TYPES.contains(&&*kind);
    let is_blocked_tracker = blocking.trackers && is_tracker(&url);
    let is_safe_method = matches!(params["request"]["method"].as_str(), Some("GET" | "HEAD" | "OPTIONS"));
    let is_action = source != Source::Caller && blocking.actions.is_some_and(|is_action| is_action(&url));
    if is_action || (blocking.writes && !is_safe_method) {
        return fail_request(session, &id, "Aborted");
    } else if !is_top && (is_blocked_resource || is_blocked_tracker) {
        return fail_request(session, &id, "BlockedByClient");
    }
    let page = page.clone();
    let session = session.clone();
    tokio::spawn(async move {
        let zone = match url.scheme() {
            "file" => check_file(&url, files.as_ref()),
            _ => page.policy().resolve(&url, source).await.map_err(Error::from),
        };
        if is_document {
            page.state().checks.record(loader, source, zone.clone());
        }
        match zone {
            Ok(_) => mocks::answer_or_continue(&page, &session, &params).await,
            Err(refusal) if is_top => {
                page.add_notice(format!("{} was not loaded: {refusal}", clip(url.as_str(), 200)));
                page.state().checks.refusal = Some(refusal);
                // An aborted navigation leaves the page as it was; a blocked one would replace it with an error page.
                fail_request(&session, &id, "Aborted");
            }
            Err(_) => fail_request(&session, &id, "BlockedByClient"),
        }
    });
}

/// Checks a request for the first document of a popup that did not wait for us. One that is refused is closed.
pub(super) fn on_popup_request(opener: Arc<Page>, root: Session, params: Value) {
    let [id, target] = ["requestId", "frameId"].map(|name| text(&params[name]));
    let Ok(url) = Url::parse(&text(&params["request"]["url"])) else { return fail_request(&root, &id, "Aborted") };
    let source = Source::Content(opener.state().top().zone);
    tokio::spawn(async move {
        // By the time of this reply the popup has attached and been set up, so its own requests are checked too.
        let _ = root.call("Target.getTargetInfo", json!({ "targetId": target })).await;
        match opener.policy().resolve(&url, source).await {
            Ok(_) => root.send("Fetch.continueRequest", json!({ "requestId": id })),
            Err(refusal) => {
                opener.add_notice(format!("{} was not loaded: {refusal}", clip(url.as_str(), 200)));
                fail_request(&root, &id, "Aborted");
                root.send("Target.closeTarget", json!({ "targetId": target }));
            }
        }
    });
}

pub(super) fn on_auth_required(page: &Page, session: &Session, params: &Value) {
    let id = &params["requestId"];
    let challenge = &params["authChallenge"];
    // A request that is challenged twice had the wrong password. Answering again would loop for ever.
    let key = (text(id), text(&challenge["source"]));
    let mut state = page.state();
    let repeated = state.answered_challenges.contains(&key);
    state.answered_challenges.push_front(key);
    state.answered_challenges.truncate(MAX_ANSWERED_CHALLENGES);
    drop(state);

    let for_server = page.context.state().credentials.answer(challenge, repeated);
    let answer = match (for_server, &page.context.options.proxy) {
        (Some(answer), _) => answer,
        (None, Some(proxy)) => proxy.answer(challenge, repeated),
        (None, None) => json!({ "response": "Default" }),
    };
    session.send("Fetch.continueWithAuth", json!({ "requestId": id, "authChallengeResponse": answer }));
}

pub(super) fn on_document_response(page: &Page, params: &Value) {
    let response = &params["response"];
    let Ok(url) = Url::parse(&text(&response["url"])) else { return };
    if !url.scheme().starts_with("http") {
        return;
    }
    // A different port means a proxy, whose IP address says nothing about the document.
    let is_direct = url.port_or_known_default().map(u64::from) == response["remotePort"].as_u64();
    let ip = if is_direct { text(&response["remoteIPAddress"]).trim_matches(['[', ']']).parse().ok() } else { None };
    let frame = text(&params["frameId"]);
    let loader = text(&params["requestId"]);
    let mut state = page.state();
    let source = source_of(&mut state, &frame, &loader, (frame == page.target).then_some(url.as_str()));
    state.checks.check_response(page.policy(), loader, &url, source, ip);
}

pub(super) fn is_for_blank_document(page: &Page, params: &Value) -> bool {
    page.options.background && text(&params["request"]["url"]).ends_with(BLANK_DOCUMENT_PATH)
}

pub(super) fn serve_blank_document(session: &Session, params: &Value) {
    let headers =
        json!([{ "name": "Content-Type", "value": "text/html" }, { "name": "Cache-Control", "value": "no-store" }]);
    // `<link rel=icon href=data:,>.` in Base64. Without the link, the browser would ask the site for an icon.
    let body = "PGxpbmsgcmVsPWljb24gaHJlZj1kYXRhOiw+Lg==";
    session.send(
        "Fetch.fulfillRequest",
        json!({ "requestId": params["requestId"], "responseCode": 200, "responseHeaders": headers, "body": body }),
    );
}
