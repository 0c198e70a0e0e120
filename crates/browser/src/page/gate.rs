//! The policy, applied to what a tab loads.
//!
//! A document's name is checked before its request leaves, at every redirect hop. The address that the browser really
//! connected to is checked when it answers, and a document that fails then is never shown.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use url::Url;
use webrain_cdp::Session;
use webrain_policy::{AddressPolicy, Source, Zone};

use super::Page;
use super::state::State;
use crate::{Error, Result, clip, text};

const MOST_PASSAGES: usize = 200;
const HEAVY_KINDS: [&str; 3] = ["Image", "Media", "Font"];
const TRACKERS: &str = "doubleclick.net googlesyndication.com googleadservices.com google-analytics.com \
    googletagmanager.com googletagservices.com adservice.google.com connect.facebook.net analytics.tiktok.com \
    ads-twitter.com snap.licdn.com bat.bing.com clarity.ms hotjar.com fullstory.com mouseflow.com mixpanel.com \
    amplitude.com segment.io heapanalytics.com scorecardresearch.com quantserve.com chartbeat.com mc.yandex.ru \
    amazon-adsystem.com adnxs.com adsrvr.org criteo.com criteo.net pubmatic.com rubiconproject.com openx.net \
    casalemedia.com taboola.com outbrain.com moatads.com demdex.net omtrdc.net";

/// Says whether a local file may be loaded, and if not, why not and what to do.
pub type FileRule = Arc<dyn Fn(&Path) -> Result<(), String> + Send + Sync>;

/// What a tab leaves unloaded, to save time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Blocking {
    /// Images, media and fonts.
    pub resources: bool,
    /// The best-known advertising and analytics hosts.
    pub trackers: bool,
}

/// The navigations of one tab, as the policy sees them.
#[derive(Default)]
pub(crate) struct Gate {
    /// The address that we have sent the top frame to, and who named it. A page that sets off elsewhere meanwhile does
    /// not get that trust.
    pub named: Option<(String, Source)>,
    /// Why the top frame's last navigation was stopped.
    pub refusal: Option<Error>,
    /// Where the popup that the page last asked for is bound.
    pub popup_url: Option<String>,
    /// When the page said that it will refresh within a second.
    pub refresh_due: Option<Instant>,
    passages: VecDeque<Passage>,
    /// The requests that have been given a password, and whether the proxy's or the server's.
    signed: VecDeque<[Value; 2]>,
    /// The origins whose challenges this tab hears.
    pub heard: Vec<String>,
}

/// The latest hop of one document's request.
struct Passage {
    loader: String,
    source: Source,
    zone: Result<Zone>,
}

impl Gate {
    fn passage(&mut self, loader: &str) -> Option<&mut Passage> {
        self.passages.iter_mut().rfind(|passage| passage.loader == loader)
    }

    fn pass(&mut self, passage: Passage) {
        if self.passages.len() == MOST_PASSAGES {
            self.passages.pop_front();
        }
        self.passages.push_back(passage);
    }

    /// Judges a document by the address that it came from, since a name can resolve differently for the browser than it
    /// did for us. One that a service worker or a prefetch gives was never held, so its name is judged only now.
    fn answered(&mut self, policy: &AddressPolicy, loader: String, url: &Url, source: Source, ip: Option<IpAddr>) {
        if self.passage(&loader).is_none() {
            let zone = policy.check_url(url, source).map(|zone| zone.unwrap_or(Zone::Public)).map_err(Error::from);
            self.pass(Passage { loader: loader.clone(), source, zone });
        }
        if let Some((passage, ip)) = self.passage(&loader).filter(|passage| passage.zone.is_ok()).zip(ip) {
            passage.zone = policy.check_ip(ip, passage.source).map_err(Error::from);
        }
    }

    /// Why the document with this loader must not be shown, if so.
    pub fn refusal_of(&mut self, loader: &str) -> Option<Error> {
        self.passage(loader)?.zone.clone().err()
    }

    /// Where the document with this loader is allowed to come from.
    pub fn zone_of(&mut self, loader: &str) -> Option<Zone> {
        self.passage(loader)?.zone.clone().ok()
    }

    /// The zone of a document that has arrived, if it came from anywhere, and why it must not be shown, if so.
    pub fn verdict(&mut self, loader: &str, url: &str, files: Option<&FileRule>) -> (Option<Zone>, Option<Error>) {
        let file = Url::parse(url).ok().filter(|url| url.scheme() == "file");
        match file.map(|url| check_file(&url, files)).or_else(|| Some(self.passage(loader)?.zone.clone())) {
            Some(Ok(zone)) => (Some(zone), None),
            Some(Err(refusal)) => (Some(Zone::Public), Some(refusal)),
            None if url.starts_with("data:") => (Some(Zone::Public), None),
            None => (None, None),
        }
    }
}

pub(crate) fn check_file(url: &Url, files: Option<&FileRule>) -> Result<Zone> {
    let (Ok(path), Some(rule)) = (url.to_file_path(), files) else {
        return Err(Error::Blocked("a page cannot lead to a local file; navigate to the file yourself".into()));
    };
    rule(&path).map(|()| Zone::Private).map_err(Error::Blocked)
}

/// The requests that must wait for our word. Each costs a round trip, so all are held only if the policy needs it.
pub(crate) fn patterns(page: &Page, blocking: Blocking) -> Value {
    let answers = super::viewer::pattern(page).into_iter();
    // A password can be asked for only on a request that is held.
    let (by_proxy, origins) =
        (page.proxy.as_ref().is_some_and(|proxy| proxy.password().is_some()), page.state().gate.heard.clone());
    let signs_in = by_proxy || !origins.is_empty();
    if by_proxy || page.policy.refuse_private || !page.policy.allow_domains.is_empty() {
        let all: Vec<_> = answers.chain([json!({ "urlPattern": "*" })]).collect();
        return json!({ "patterns": all, "handleAuthRequests": signs_in });
    }
    let always = ["file:*", "*://169.254.*", "*://100.100.100.200*", "*://[*", "*://metadata*"].map(String::from);
    let trackers = TRACKERS.split_whitespace().filter(|_| blocking.trackers).map(|host| format!("*{host}/*"));
    let challenging = origins.iter().map(|origin| format!("{origin}/*"));
    let by_address =
        always.into_iter().chain(trackers).chain(challenging).map(|pattern| json!({ "urlPattern": pattern }));
    let kinds = HEAVY_KINDS.into_iter().filter(|_| blocking.resources).chain(["Document"]);
    let by_kind = kinds.map(|kind| json!({ "resourceType": kind }));
    json!({ "patterns": by_address.chain(by_kind).chain(answers).collect::<Vec<_>>(), "handleAuthRequests": signs_in })
}

fn is_tracker(url: &Url) -> bool {
    let host = format!(".{}", url.host_str().unwrap_or_default());
    TRACKERS.split_whitespace().any(|tracker| host.strip_suffix(tracker).is_some_and(|rest| rest.ends_with('.')))
}

/// A redirect is the word of the hop before it. Anything else that a frame asks for has the trust of the least trusted
/// document that holds it.
fn source_of(state: &mut State, frame: &str, loader: &str, top_url: Option<&str>) -> Source {
    if let Some(hop) = state.gate.passage(loader) {
        return Source::Content(hop.zone.clone().unwrap_or(Zone::Public));
    }
    let public = state.lineage(frame).chain([state.top()]).any(|frame| frame.zone == Zone::Public);
    let named = state.gate.named.take_if(|(url, _)| url.split('#').next() == top_url).map(|(_, source)| source);
    named.unwrap_or(Source::Content(if public { Zone::Public } else { Zone::Private }))
}

pub(crate) fn request_paused(page: &Arc<Page>, session: &Session, params: &Value) {
    let [id, kind, frame, loader] =
        ["requestId", "resourceType", "frameId", "networkId"].map(|name| text(&params[name]));
    let (is_document, is_top) = (kind == "Document", kind == "Document" && frame == page.target);
    let url = Url::parse(&text(&params["request"]["url"])).ok();
    let mut state = page.state();
    let (source, files, blocking) = (
        source_of(&mut state, &frame, &loader, params["request"]["url"].as_str().filter(|_| is_top)),
        state.files.clone(),
        state.blocking,
    );
    drop(state);
    let heavy = blocking.resources && HEAVY_KINDS.contains(&&*kind);
    let Some(url) = url.filter(|url| is_top || !(heavy || (blocking.trackers && is_tracker(url)))) else {
        return session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": "BlockedByClient" }));
    };
    let (page, session) = (page.clone(), session.clone());
    tokio::spawn(async move {
        let zone = match url.scheme() {
            "file" => check_file(&url, files.as_ref()),
            _ => page.policy.resolve(&url, source).await.map_err(Error::from),
        };
        if is_document {
            page.state().gate.pass(Passage { loader, source, zone: zone.clone() });
        }
        let Err(refusal) = zone else { return session.send("Fetch.continueRequest", json!({ "requestId": id })) };
        if is_top {
            page.announce(format!("{} was not loaded: {refusal}", clip(url.as_str(), 200)));
            page.state().gate.refusal = Some(refusal);
        }
        // An aborted navigation leaves the page as it was; a blocked one would replace it with an error page.
        let reason = if is_top { "Aborted" } else { "BlockedByClient" };
        session.send("Fetch.failRequest", json!({ "requestId": id, "errorReason": reason }));
    });
}

/// A request that is challenged again had the wrong password, and would be for ever.
pub(crate) fn auth_required(page: &Page, session: &Session, params: &Value) {
    let (id, challenge) = (&params["requestId"], &params["authChallenge"]);
    let repeated = {
        let (asked, signed) = ([id.clone(), challenge["source"].clone()], &mut page.state().gate.signed);
        let repeated = signed.contains(&asked);
        signed.push_front(asked);
        signed.truncate(MOST_PASSAGES);
        repeated
    };
    let given = page.context.upgrade().and_then(|context| context.state().credentials.answer(challenge, repeated));
    let answer = given.or_else(|| Some(page.proxy.as_ref()?.answer(challenge, repeated)));
    let answer = answer.unwrap_or_else(|| json!({ "response": "Default" }));
    session.send("Fetch.continueWithAuth", json!({ "requestId": id, "authChallengeResponse": answer }));
}

pub(crate) fn document_answered(page: &Page, params: &Value) {
    let (response, frame, loader) = (&params["response"], text(&params["frameId"]), text(&params["requestId"]));
    let Some(url) = Url::parse(&text(&response["url"])).ok().filter(|url| url.scheme().starts_with("http")) else {
        return;
    };
    // Another port means a proxy, and the address is the proxy's.
    let direct = url.port_or_known_default().map(u64::from) == response["remotePort"].as_u64();
    let ip = text(&response["remoteIPAddress"]).trim_matches(['[', ']']).parse().ok().filter(|_| direct);
    let mut state = page.state();
    let source = source_of(&mut state, &frame, &loader, Some(url.as_str()).filter(|_| frame == page.target));
    state.gate.answered(&page.policy, loader, &url, source, ip);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_that_was_never_held_is_judged_when_it_answers() {
        let verdict = |url: &str, source, ip: Option<&str>| {
            let (mut gate, ip) = (Gate::default(), ip.map(|ip| ip.parse().unwrap()));
            gate.answered(&AddressPolicy::default(), "1".into(), &url.parse().unwrap(), source, ip);
            let (zone, refusal) = gate.verdict("1", url, None);
            (zone.unwrap(), refusal.is_some())
        };
        let public = Source::Content(Zone::Public);
        assert_eq!(verdict("https://app.example/", Source::Caller, None), (Zone::Public, false));
        assert_eq!(verdict("https://wiki.example/", Source::Caller, Some("10.0.0.7")), (Zone::Private, false));
        assert_eq!(verdict("http://localhost:3000/", Source::Caller, None), (Zone::Private, false));
        assert!(verdict("http://localhost:3000/", public, None).1);
        assert!(verdict("https://wiki.example/", public, Some("10.0.0.7")).1);
    }
}
