//! A tab's frames, navigations, dialog and logs, folded from its events.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde_json::Value;
use tokio::sync::OnceCell;
use webrain_cdp::Session;
use webrain_policy::Zone;

use super::gate::{Blocking, FileRule, Gate};
use super::logs::{Console, Network};
use super::viewer::Viewer;
use super::world::World;
use crate::router::Arrival;
use crate::{Error, clip, quote, text};

pub(crate) struct State {
    top: String,
    pub frames: HashMap<String, Frame>,
    pub dialog: Option<Dialog>,
    pub chooser: Option<Chooser>,
    pub end: Option<End>,
    /// When a page asked for a tab that has not yet arrived.
    pub popup_due: Option<Instant>,
    /// When a download last took the place of a navigation.
    pub last_download: Option<Instant>,
    pub console: Console,
    pub network: Network,
    pub gate: Gate,
    pub viewer: Viewer,
    pub files: Option<FileRule>,
    pub blocking: Blocking,
    /// The commands that `emulate` has sent, for frames and popups that come later.
    pub emulation: Vec<(&'static str, Value)>,
}

#[derive(Clone)]
pub(crate) struct Frame {
    pub id: String,
    pub parent: Option<String>,
    pub session: Session,
    pub url: String,
    /// A serial number for its document.
    pub document: u64,
    pub committed: Instant,
    /// Since when, and where, it has been on its way to another document.
    pub leaving: Option<(Instant, String)>,
    pub response: Option<Response>,
    pub zone: Zone,
    /// Why its document must not be shown: it failed to load, or the policy refuses it.
    pub fault: Option<Error>,
    pub world: Arc<OnceCell<Arc<World>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub status: u16,
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Closed,
    Crashed,
    BrowserGone,
}

#[derive(Clone, Debug)]
pub(crate) struct Dialog {
    pub kind: String,
    message: String,
    pub default: String,
}

/// A file chooser that a click has opened, and that no window shows.
#[derive(Clone)]
pub(crate) struct Chooser {
    pub session: Session,
    pub input: Value,
    pub multiple: bool,
    pub announced: bool,
}

impl fmt::Display for Dialog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.kind {
            "beforeunload" => out.write_str("a beforeunload dialog (leave this page?)"),
            kind => write!(
                out,
                "{} {kind} dialog {}",
                if kind == "alert" { "an" } else { "a" },
                quote(&clip(&self.message, 500))
            ),
        }
    }
}

fn next_document() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed) + 1
}

impl Frame {
    /// Whether it is the page that Chrome draws for an error status with no body.
    pub fn is_bare_error(&self) -> bool {
        matches!(self.fault, Some(Error::Load { .. }))
            && self.response.as_ref().is_some_and(|response| response.status >= 400)
    }

    /// A sandboxed document runs no timers or frame callbacks, not even ours.
    pub fn runs_scripts(&self) -> bool {
        let headers = self.response.iter().flat_map(|response| &response.headers);
        let mut policies = headers
            .filter(|(name, _)| name == "content-security-policy")
            .flat_map(|(_, value)| value.split([';', '\n']));
        !policies.any(|directive| directive.trim().starts_with("sandbox") && !directive.contains("allow-scripts"))
    }

    fn new(id: &str, parent: Option<String>, session: &Session, zone: Zone) -> Self {
        Self {
            id: id.into(),
            parent,
            session: session.clone(),
            url: "about:blank".into(),
            document: next_document(),
            committed: Instant::now(),
            leaving: None,
            response: None,
            zone,
            fault: None,
            world: Arc::default(),
        }
    }
}

impl State {
    pub fn new(arrival: &Arrival, opener: Option<&State>) -> Self {
        let zone = opener.map_or(Zone::Private, |opener| opener.top().zone);
        let mut frame = Frame::new(&arrival.target(), None, &arrival.session, zone);
        // A popup's first navigation began before we could hear of it.
        let due = opener.and_then(|opener| opener.gate.popup_url.clone()).filter(|url| url != "about:blank");
        frame.leaving = due.map(|url| (Instant::now(), url));
        Self {
            top: arrival.target(),
            frames: HashMap::from([(arrival.target(), frame)]),
            dialog: None,
            chooser: None,
            end: None,
            popup_due: None,
            last_download: None,
            console: Console::default(),
            network: Network::default(),
            gate: Gate::default(),
            viewer: Viewer::default(),
            files: opener.and_then(|opener| opener.files.clone()),
            blocking: opener.map(|opener| opener.blocking).unwrap_or_default(),
            emulation: opener.map(|opener| opener.emulation.clone()).unwrap_or_default(),
        }
    }

    pub fn top(&self) -> &Frame {
        &self.frames[&self.top]
    }

    /// A frame and its ancestors, innermost first.
    pub fn lineage(&self, id: &str) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.frames.get(id), |frame| self.frames.get(frame.parent.as_ref()?))
    }

    /// One session for the tab, and one for each cross-site frame.
    pub fn sessions(&self) -> Vec<Session> {
        let by_id: HashMap<_, _> = self.frames.values().map(|frame| (frame.session.id(), &frame.session)).collect();
        by_id.into_values().cloned().collect()
    }

    /// Why the page cannot answer now, if it cannot.
    pub fn obstacle(&self) -> Option<Error> {
        match self.end {
            Some(End::Closed) => Some(Error::TabClosed),
            Some(End::Crashed) => Some(Error::Crashed),
            Some(End::BrowserGone) => Some(Error::BrowserGone),
            None => self.dialog.as_ref().map(|dialog| Error::DialogOpen(dialog.to_string())),
        }
    }

    pub fn page_event(&mut self, session: &Session, method: &str, params: &Value) {
        let id = text(&params["frameId"]);
        let in_this_tab = params["disposition"] == "currentTab";
        let same_document = text(&params["navigationType"]).to_lowercase().contains("samedocument");
        match method {
            "Page.frameAttached" => self.frame_moved(&id, Some(text(&params["parentFrameId"])), session),
            "Page.frameDetached" if params["reason"] != "swap" => self.remove_frames(|frame| frame.id == id),
            "Page.frameNavigated" => self.commit(session, &params["frame"]),
            "Page.frameRequestedNavigation" if in_this_tab => self.leave(&id, Some(&params["url"])),
            "Page.frameStartedNavigating" if !same_document => self.leave(&id, Some(&params["url"])),
            "Page.frameStoppedLoading" => self.stopped_loading(&id),
            "Page.navigatedWithinDocument" => {
                if let Some(frame) = self.frames.get_mut(&id) {
                    frame.url = text(&params["url"]);
                    frame.leaving.take_if(|(_, url)| *url == frame.url);
                }
            }
            "Page.frameScheduledNavigation"
                if params["reason"] == "metaTagRefresh" || params["reason"] == "httpHeaderRefresh" =>
            {
                self.gate.refresh_due = (id == self.top && params["delay"].as_f64() <= Some(1.0)).then(Instant::now);
            }
            "Page.windowOpen" | "Page.frameRequestedNavigation" if params["disposition"] != "download" => {
                self.popup_due = Some(Instant::now());
                self.gate.popup_url = Some(text(&params["url"])).filter(|url| url.starts_with("http"));
            }
            "Page.javascriptDialogOpening" => {
                let [kind, message, default] = ["type", "message", "defaultPrompt"].map(|name| text(&params[name]));
                self.dialog = Some(Dialog { kind, message, default });
            }
            "Page.javascriptDialogClosed" => self.dialog_closed(params["result"] == true),
            "Page.fileChooserOpened" => {
                let (input, multiple) = (params["backendNodeId"].clone(), params["mode"] == "selectMultiple");
                self.chooser = Some(Chooser { session: session.clone(), input, multiple, announced: false });
            }
            "Inspector.targetCrashed" if session.id() == self.top().session.id() => self.end = Some(End::Crashed),
            "Inspector.targetReloadedAfterCrash" => drop(self.end.take_if(|end| *end == End::Crashed)),
            _ => {}
        }
    }

    pub fn dialog_closed(&mut self, accepted: bool) {
        if self.dialog.take().is_some_and(|dialog| dialog.kind == "beforeunload") && !accepted {
            self.leave(&self.top.clone(), None);
        }
    }

    /// A page can call a navigation off without a word. One with no request under way is taken to have been.
    pub fn forget_idle_navigation(&mut self) {
        self.stopped_loading(&self.top.clone());
    }

    pub fn network_event(&mut self, session: &Session, method: &str, params: &Value) {
        let Some(request) = self.network.record(session, method, params) else { return };
        // A navigation that ends with no document (an empty reply, a refusal, a download) is reported only here.
        if request.kind == "document" && request.failure.as_deref() == Some("net::ERR_ABORTED") {
            let (frame, started) = (request.frame.clone(), request.started);
            self.frames.get_mut(&frame).and_then(|frame| frame.leaving.take_if(|(since, _)| *since <= started));
        }
    }

    pub fn leave(&mut self, id: &str, url: Option<&Value>) {
        let url = url.map(text);
        // Other schemes, such as mailto:, are handed to other programs.
        let loads =
            |url: &String| ["http", "file:", "blob:", "data:", "about:"].iter().any(|start| url.starts_with(start));
        if let Some(frame) = self.frames.get_mut(id) {
            frame.leaving = url.filter(loads).map(|url| (Instant::now(), url));
        }
    }

    /// The last document may report the end of its own loading after the next has been asked for.
    fn stopped_loading(&mut self, id: &str) {
        if !self.network.open().any(|request| request.kind == "document" && request.frame == id) {
            self.leave(id, None);
        }
    }

    pub fn download_began(&mut self, frame: &str) {
        self.last_download = Some(Instant::now());
        self.leave(frame, None);
    }

    /// Notes that a frame exists, and which session now speaks for it.
    pub fn frame_moved(&mut self, id: &str, parent: Option<String>, session: &Session) {
        let zone = parent.as_ref().and_then(|parent| self.frames.get(parent)).unwrap_or(self.top()).zone;
        let frame = self.frames.entry(id.into()).or_insert_with(|| Frame::new(id, parent, session, zone));
        if frame.session.id() != session.id() {
            (frame.session, frame.document, frame.world) = (session.clone(), next_document(), Arc::default());
        }
    }

    /// For documents that were replaced with no event to say so, as by a `javascript:` address.
    pub fn renew_documents(&mut self) {
        self.frames.values_mut().for_each(|frame| (frame.document, frame.world) = (next_document(), Arc::default()));
    }

    /// Fills in the frames that were there before we attached.
    pub fn learn_frames(&mut self, session: &Session, tree: &Value) {
        let mut trees = vec![tree];
        while let Some(tree) = trees.pop() {
            let (id, url) = (text(&tree["frame"]["id"]), text(&tree["frame"]["url"]));
            let parent = tree["frame"]["parentId"].as_str().map(String::from);
            if !self.frames.contains_key(&id) && parent.is_some() {
                self.frame_moved(&id, parent.clone(), session);
            }
            if let Some(frame) = self.frames.get_mut(&id) {
                frame.parent = frame.parent.take().or(parent);
                if frame.url == "about:blank" && url.contains(':') && url != ":" {
                    (frame.url, frame.leaving) =
                        (url, frame.leaving.take().filter(|_| tree["frame"]["url"] == "about:blank"));
                }
            }
            trees.extend(tree["childFrames"].as_array().into_iter().flatten());
        }
    }

    pub fn session_ended(&mut self, session: &str) {
        // The frame at the session's root may only be moving to another process.
        let of_session = |frame: &Frame| frame.session.id() == Some(session);
        let parents: Vec<_> =
            self.frames.values().filter(|frame| of_session(frame)).map(|frame| frame.id.clone()).collect();
        self.remove_frames(|frame| of_session(frame) && frame.parent.as_ref().is_some_and(|id| parents.contains(id)));
    }

    fn remove_frames(&mut self, matches: impl Fn(&Frame) -> bool) {
        let doomed = self.frames.keys().filter(|&id| *id != self.top && self.lineage(id).any(&matches));
        for id in doomed.cloned().collect::<Vec<_>>() {
            self.frames.remove(&id);
            self.network.abandon(&id, "");
        }
    }

    fn commit(&mut self, session: &Session, committed: &Value) {
        let [id, loader, url, fragment] = ["id", "loaderId", "url", "urlFragment"].map(|name| text(&committed[name]));
        let parent = committed["parentId"].as_str().map(String::from);
        self.remove_frames(|frame| frame.parent.as_ref() == Some(&id));
        self.network.abandon(&id, &loader);
        // A document that a script made (blank, data, blob) has the trust of whoever made it.
        let maker = self.lineage(&id).map(|frame| frame.zone).find(|&zone| zone == Zone::Public);
        let (zone, refusal) = self.gate.verdict(&loader, &url, self.files.as_ref());
        let mut frame = Frame::new(&id, parent, session, zone.or(maker).unwrap_or(Zone::Private));
        let request = self.network.find(&loader);
        frame.response = request
            .and_then(|request| Some(Response { status: request.status?, headers: request.response_headers.clone() }));
        frame.url = committed["unreachableUrl"].as_str().map_or(url + &fragment, String::from);
        let failed = committed["unreachableUrl"].is_string().then(|| {
            let failure = request.and_then(|request| request.failure.clone());
            Error::Load { url: clip(&frame.url, 300), cause: explain(&failure.unwrap_or_default()) }
        });
        frame.fault = refusal.or(failed);
        if id == self.top {
            (self.chooser, self.gate.refresh_due) = (None, None);
            self.end.take_if(|end| *end == End::Crashed);
            self.console.begin_page();
            self.network.begin_page(&loader);
            self.viewer.begin_page(&loader);
        }
        self.frames.insert(id, frame);
    }
}

/// Chrome's name for a network failure, with plain words for the usual ones.
pub(crate) fn explain(failure: &str) -> String {
    let words = match failure.trim_start_matches("net::ERR_") {
        "NAME_NOT_RESOLVED" => "the host name is unknown",
        "CONNECTION_REFUSED" => "nothing listens there",
        "EMPTY_RESPONSE" | "CONNECTION_RESET" | "CONNECTION_CLOSED" | "CONNECTION_ABORTED" | "SOCKET_NOT_CONNECTED" => {
            "the server dropped the connection"
        }
        "TOO_MANY_REDIRECTS" => "it redirects in a loop",
        "UNSAFE_PORT" => "browsers refuse that port",
        "INVALID_AUTH_CREDENTIALS" => "its server wants a user name and password in the address",
        "FILE_NOT_FOUND" => "there is no such file",
        "PROXY_CONNECTION_FAILED" => "the proxy was not reached (--allow-domains, if given, must name it too)",
        code if code.starts_with("CERT_") => "its certificate is not trusted",
        "" => return "the browser gave no reason".into(),
        _ => return failure.into(),
    };
    format!("{words} ({failure})")
}
