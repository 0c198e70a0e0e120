//! A tab's frames, navigations, dialog and logs, as its events have reported them.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use webrain_cdp::Session;
use webrain_policy::Zone;

use super::console::Console;
use super::frame::{Frame, PendingNavigation, Response};
use super::logs::{Network, explain_network_error};
use super::policy::{Blocking, FileRule, PolicyChecks};
use super::scripts::ScriptList;
use crate::{Error, clip, quote, text};

/// A refresh that the page schedules for later than this is not part of its loading.
pub(crate) const MAX_REFRESH_DELAY_SECONDS: f64 = 1.0;
/// Addresses of other schemes, such as `mailto:`, are handed to other programs.
const LOADED_SCHEMES: [&str; 5] = ["http", "file:", "blob:", "data:", "about:"];

/// A tab's number in its context, written `t1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TabId(pub(crate) u32);

impl TabId {
    /// Whether a caller who writes `name` means this tab.
    pub fn is_named(self, name: &str) -> bool {
        name.trim().trim_start_matches(['t', 'T']).parse() == Ok(self.0)
    }
}

impl fmt::Display for TabId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}

/// A CDP target that has attached, and is paused until it is set up.
pub(crate) struct AttachedTarget {
    pub session: Session,
    pub info: Value,
}

impl AttachedTarget {
    pub fn id(&self) -> String {
        text(&self.info["targetId"])
    }

    pub fn session_id(&self) -> String {
        self.session.id().unwrap_or_default().into()
    }
}

#[derive(Default)]
pub(crate) struct State {
    top_id: String,
    pub frames: HashMap<String, Frame>,
    pub dialog: Option<Dialog>,
    pub file_chooser: Option<FileChooser>,
    pub ended: Option<EndReason>,
    /// When the page asked for a new tab that has not attached yet.
    pub popup_requested: Option<Instant>,
    /// The address of the new tab that the page last asked for.
    popup_url: Option<String>,
    /// When the page scheduled a prompt refresh.
    pub refresh_scheduled: Option<Instant>,
    /// When a download last started.
    pub last_download: Option<Instant>,
    pub console: Console,
    pub network: Network,
    pub scripts: ScriptList,
    pub workers: Vec<Session>,
    pub checks: PolicyChecks,
    /// The origins whose HTTP authentication challenges are intercepted.
    pub auth_origins: Vec<String>,
    /// The id of each request that was given a password, and whether its proxy or its server asked.
    pub answered_challenges: VecDeque<(String, String)>,
    /// The loader id and bytes of a PDF that is about to be shown.
    pub incoming_pdf: Option<(String, Arc<[u8]>)>,
    /// The bytes of the PDF that the tab shows.
    pub pdf: Option<Arc<[u8]>>,
    pub files: Option<FileRule>,
    pub blocking: Blocking,
    /// The commands that `emulate` has sent, for frames and popups that come later.
    pub emulation: Vec<(&'static str, Value)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EndReason {
    Closed,
    Crashed,
    BrowserGone,
}

#[derive(Clone, Debug)]
pub(crate) struct Dialog {
    pub kind: String,
    pub message: String,
    /// The text that a prompt starts with.
    pub default: String,
}

/// A file chooser that a click has opened, and that we have intercepted.
#[derive(Clone)]
pub(crate) struct FileChooser {
    pub session: Session,
    /// The backend node id of its input.
    pub input: Value,
    pub multiple: bool,
    pub reported: bool,
}

impl fmt::Display for Dialog {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = quote(&clip(&self.message, 500));
        match &*self.kind {
            "beforeunload" => out.write_str("a beforeunload dialog (leave this page?)"),
            "alert" => write!(out, "an alert dialog {message}"),
            kind => write!(out, "a {kind} dialog {message}"),
        }
    }
}

impl State {
    pub fn new(target: &AttachedTarget, opener: Option<&State>) -> Self {
        let mut state = Self { top_id: target.id(), ..Self::default() };
        let mut top = Frame::new(&target.id(), None, &target.session, Zone::Private);
        if let Some(opener) = opener {
            top.zone = opener.top().zone;
            // A popup's first navigation starts before we can get its events.
            top.pending = opener.popup_url.clone().map(|url| PendingNavigation { url, started: Instant::now() });
            state.files = opener.files.clone();
            state.blocking = opener.blocking;
            state.emulation = opener.emulation.clone();
        }
        state.frames.insert(target.id(), top);
        state
    }

    /// Records where a tab is that was open before we came.
    pub fn adopt(&mut self, url: &str, zone: Zone) {
        for frame in self.frames.values_mut() {
            frame.zone = zone;
            if frame.id == self.top_id {
                frame.url = url.into();
            }
        }
    }

    /// Whether the page has just asked for a new tab at `url`.
    pub fn awaits_popup_at(&self, url: &str) -> bool {
        self.popup_requested.is_some() && self.popup_url.as_deref().and_then(|it| it.split('#').next()) == Some(url)
    }

    pub fn top(&self) -> &Frame {
        &self.frames[&self.top_id]
    }

    /// A frame and its ancestors, innermost first.
    pub fn ancestors(&self, id: &str) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.frames.get(id), |frame| self.frames.get(frame.parent.as_ref()?))
    }

    /// One session for the tab, and one for each cross-site frame.
    pub fn sessions(&self) -> Vec<Session> {
        let by_id: HashMap<_, _> = self.frames.values().map(|frame| (frame.session.id(), &frame.session)).collect();
        by_id.into_values().cloned().collect()
    }

    /// The zone of the least trusted document that a session's events may come from.
    pub fn zone_of_session(&self, session: &Session) -> Zone {
        let mut frames = self.frames.values().filter(|frame| frame.session.id() == session.id());
        if frames.any(|frame| frame.zone == Zone::Public) { Zone::Public } else { self.top().zone }
    }

    /// Why the page cannot answer commands now, if it cannot.
    pub fn interruption(&self) -> Option<Error> {
        match self.ended {
            Some(EndReason::Closed) => Some(Error::TabClosed),
            Some(EndReason::Crashed) => Some(Error::Crashed),
            Some(EndReason::BrowserGone) => Some(Error::BrowserGone),
            None => self.dialog.as_ref().map(|dialog| Error::DialogOpen(dialog.to_string())),
        }
    }

    /// A crashed tab works again once it loads a page.
    pub fn clear_crash(&mut self) {
        if self.ended == Some(EndReason::Crashed) {
            self.ended = None;
        }
    }

    pub fn on_page_event(&mut self, session: &Session, method: &str, params: &Value) {
        let id = text(&params["frameId"]);
        let url = text(&params["url"]);
        let in_this_tab = params["disposition"] == "currentTab";
        let same_document = text(&params["navigationType"]).to_lowercase().contains("samedocument");
        let is_refresh = params["reason"] == "metaTagRefresh" || params["reason"] == "httpHeaderRefresh";
        match method {
            "Page.frameAttached" => self.attach_frame(&id, Some(text(&params["parentFrameId"])), session),
            "Page.frameDetached" if params["reason"] != "swap" => self.remove_frames(|frame| frame.id == id),
            "Page.frameNavigated" => self.commit(session, &params["frame"]),
            "Page.frameRequestedNavigation" if in_this_tab => self.start_navigation(&id, url),
            "Page.frameStartedNavigating" if !same_document => self.start_navigation(&id, url),
            "Page.frameStoppedLoading" => self.end_navigation_if_idle(&id),
            "Page.navigatedWithinDocument" => {
                if let Some(frame) = self.frames.get_mut(&id) {
                    frame.pending.take_if(|pending| pending.url == url);
                    frame.url = url;
                }
            }
            "Page.frameScheduledNavigation" if is_refresh => {
                let is_prompt = id == self.top_id && params["delay"].as_f64() <= Some(MAX_REFRESH_DELAY_SECONDS);
                self.refresh_scheduled = is_prompt.then(Instant::now);
            }
            "Page.windowOpen" | "Page.frameRequestedNavigation" if params["disposition"] != "download" => {
                self.popup_requested = Some(Instant::now());
                self.popup_url = url.starts_with("http").then_some(url);
            }
            "Page.javascriptDialogOpening" => {
                let [kind, message, default] = ["type", "message", "defaultPrompt"].map(|name| text(&params[name]));
                self.dialog = Some(Dialog { kind, message, default });
            }
            "Page.javascriptDialogClosed" => self.close_dialog(params["result"] == true),
            "Page.fileChooserOpened" => {
                self.file_chooser = Some(FileChooser {
                    session: session.clone(),
                    input: params["backendNodeId"].clone(),
                    multiple: params["mode"] == "selectMultiple",
                    reported: false,
                });
            }
            "Inspector.targetCrashed" if session.id() == self.top().session.id() => {
                self.ended = Some(EndReason::Crashed);
            }
            "Inspector.targetReloadedAfterCrash" => self.clear_crash(),
            _ => {}
        }
    }

    pub fn close_dialog(&mut self, accepted: bool) {
        if let Some(dialog) = self.dialog.take()
            && dialog.kind == "beforeunload"
            && !accepted
        {
            self.end_navigation(&self.top_id.clone());
        }
    }

    /// A page can cancel a navigation with no event to say so. One with no open request is taken to be cancelled.
    pub fn forget_idle_navigation(&mut self) {
        self.end_navigation_if_idle(&self.top_id.clone());
    }

    pub fn on_network_event(&mut self, session: &Session, method: &str, params: &Value) {
        let Some(request) = self.network.record(session, method, params) else { return };
        // A navigation that ends with no document (an empty reply, a refusal, a download) is reported only here.
        if request.kind == "document"
            && request.failure.as_deref() == Some("net::ERR_ABORTED")
            && let Some(frame) = self.frames.get_mut(&request.frame)
        {
            frame.pending.take_if(|pending| pending.started <= request.started);
        }
    }

    fn start_navigation(&mut self, id: &str, url: String) {
        if !LOADED_SCHEMES.iter().any(|scheme| url.starts_with(scheme)) {
            self.end_navigation(id);
        } else if let Some(frame) = self.frames.get_mut(id) {
            frame.pending = Some(PendingNavigation { url, started: Instant::now() });
        }
    }

    fn end_navigation(&mut self, id: &str) {
        if let Some(frame) = self.frames.get_mut(id) {
            frame.pending = None;
        }
    }

    /// The old document may report the end of its own loading after the next one has been requested.
    fn end_navigation_if_idle(&mut self, id: &str) {
        if !self.network.open().any(|request| request.kind == "document" && request.frame == id) {
            self.end_navigation(id);
        }
    }

    pub fn on_download_start(&mut self, frame: &str) {
        self.last_download = Some(Instant::now());
        self.end_navigation(frame);
    }

    /// Records that a frame exists, and which session it now belongs to.
    pub fn attach_frame(&mut self, id: &str, parent: Option<String>, session: &Session) {
        let zone = parent.as_ref().and_then(|parent| self.frames.get(parent)).unwrap_or(self.top()).zone;
        let frame = self.frames.entry(id.into()).or_insert_with(|| Frame::new(id, parent, session, zone));
        if frame.session.id() != session.id() {
            frame.session = session.clone();
            frame.reset_document();
        }
    }

    /// For documents that were replaced with no event to say so, as by a `javascript:` address.
    pub fn reset_documents(&mut self) {
        self.frames.values_mut().for_each(Frame::reset_document);
    }

    /// Adds the frames that were there before we attached.
    pub fn add_existing_frames(&mut self, session: &Session, tree: &Value) {
        let mut trees = vec![tree];
        while let Some(tree) = trees.pop() {
            let id = text(&tree["frame"]["id"]);
            let url = text(&tree["frame"]["url"]);
            let parent = tree["frame"]["parentId"].as_str().map(String::from);
            if !self.frames.contains_key(&id) && parent.is_some() {
                self.attach_frame(&id, parent.clone(), session);
            }
            if let Some(frame) = self.frames.get_mut(&id) {
                if frame.parent.is_none() {
                    frame.parent = parent;
                }
                // A frame that has committed nothing yet has the address "" or ":".
                let has_committed = url.contains(':') && url != ":" && url != "about:blank";
                if frame.url == "about:blank" && has_committed {
                    frame.url = url;
                    frame.pending = None;
                }
            }
            trees.extend(tree["childFrames"].as_array().into_iter().flatten());
        }
    }

    pub fn on_frame_session_ended(&mut self, session: &str) {
        // The frame at the session's root is kept: it may only be moving to another process.
        let in_session = |frame: &Frame| frame.session.id() == Some(session);
        let parents: Vec<_> =
            self.frames.values().filter(|frame| in_session(frame)).map(|frame| frame.id.clone()).collect();
        self.remove_frames(|frame| in_session(frame) && frame.parent.as_ref().is_some_and(|id| parents.contains(id)));
    }

    /// Removes the frames that match, and their descendants.
    fn remove_frames(&mut self, matches: impl Fn(&Frame) -> bool) {
        let removed = self.frames.keys().filter(|&id| *id != self.top_id && self.ancestors(id).any(&matches));
        for id in removed.cloned().collect::<Vec<_>>() {
            self.frames.remove(&id);
            self.network.abandon(&id, "");
        }
    }

    /// Records a frame's new document.
    fn commit(&mut self, session: &Session, committed: &Value) {
        let [id, loader, url, fragment] = ["id", "loaderId", "url", "urlFragment"].map(|name| text(&committed[name]));
        let parent = committed["parentId"].as_str().map(String::from);
        self.remove_frames(|frame| frame.parent.as_ref() == Some(&id));
        self.network.abandon(&id, &loader);

        // A document that a script made (blank, data, blob) has the trust of the document that made it.
        let creator_is_public = self.ancestors(&id).any(|frame| frame.zone == Zone::Public);
        let creator_zone = if creator_is_public { Zone::Public } else { Zone::Private };
        let (zone, refusal) = self.checks.verdict(&loader, &url, self.files.as_ref());
        let mut frame = Frame::new(&id, parent, session, zone.unwrap_or(creator_zone));
        frame.url = url + &fragment;
        let request = self.network.find(&loader);
        frame.response = request
            .and_then(|request| Some(Response { status: request.status?, headers: request.response_headers.clone() }));
        if let Some(unreachable) = committed["unreachableUrl"].as_str() {
            let failure = request.and_then(|request| request.failure.as_deref()).unwrap_or_default();
            frame.url = unreachable.into();
            frame.error = Some(Error::Load { url: clip(unreachable, 300), cause: explain_network_error(failure) });
        }
        if refusal.is_some() {
            frame.error = refusal;
        }

        if id == self.top_id {
            self.file_chooser = None;
            self.refresh_scheduled = None;
            self.clear_crash();
            self.console.begin_page(self.network.find(&loader).map_or_else(Instant::now, |request| request.started));
            self.network.begin_page(&loader);
            self.pdf = match self.incoming_pdf.take() {
                Some((pdf_loader, bytes)) if pdf_loader == loader => Some(bytes),
                _ => None,
            };
        }
        self.frames.insert(id, frame);
    }
}
