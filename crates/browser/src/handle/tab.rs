//! A handle to a tab: sending it commands, and calling our scripts in its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::page::frame::Frame;
use crate::page::state::{EndReason, State};
use crate::page::tab::Page;
use crate::page::world::World;
use crate::script::{Call, ElementCall, NodeId};
use crate::{Capability, Context, Engine, Error, Result, TabId, View, clip, text};

/// How long a navigation may take to commit.
pub(crate) const NAVIGATION_TIMEOUT: Duration = Duration::from_secs(25);
/// How long one frame may hold up the view.
pub(crate) const FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a frame may take over a probe before it is left out of that round.
pub(crate) const PROBE_TIMEOUT: Duration = Duration::from_millis(500);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(6);
/// How often a pending navigation is checked for having been cancelled by the page.
const NAVIGATION_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// How far the event for a new document may lag behind a command that failed because of it.
const COMMIT_EVENT_TIMEOUT: Duration = Duration::from_millis(200);

/// A handle to a tab.
#[derive(Clone)]
pub struct Tab {
    pub(crate) context: Context,
    pub(crate) page: Arc<Page>,
}

impl Tab {
    /// Its number.
    pub fn id(&self) -> TabId {
        self.page.id
    }

    /// The address of its top document.
    pub fn url(&self) -> String {
        let url = self.page.state().top().url.clone();
        self.page.without_passwords(&url)
    }

    /// Its title, as the browser knows it. This works while a dialog is open.
    pub async fn title(&self) -> Result<String> {
        let info = self.context.root().call("Target.getTargetInfo", json!({ "targetId": self.page.target })).await?;
        Ok(text(&info["targetInfo"]["title"]))
    }

    /// Whether the tab is still open.
    pub fn is_open(&self) -> bool {
        self.page.state().ended.is_none()
    }

    /// The dialog that its page has open, in words.
    pub fn open_dialog(&self) -> Option<String> {
        self.page.state().dialog.as_ref().map(ToString::to_string)
    }

    /// Whether its pages get no tracker.
    pub fn is_uninstrumented(&self) -> bool {
        self.page.options.uninstrumented
    }

    /// Whether `view` is of the tab's current document, and no navigation is pending.
    pub fn still_shows(&self, view: &View) -> bool {
        !self.page.state().top().is_leaving(view.document)
    }

    /// Asks the browser to close it, without waiting. For where nothing can be awaited, as in `Drop`.
    ///
    /// One of the user's own is only let go.
    pub fn discard(&self) {
        if self.page.is_adopted {
            return self.context.root().send("Target.detachFromTarget", json!({ "sessionId": self.page.session.id() }));
        }
        self.context.root().send("Target.closeTarget", json!({ "targetId": self.page.target }));
    }

    /// Closes it, and returns whether it has gone.
    pub async fn close(self) -> bool {
        self.discard();
        let closed = self.page.wait_until(|state| state.ended.is_some_and(|reason| reason != EndReason::Crashed));
        timeout(CLOSE_TIMEOUT, closed).await.is_ok()
    }

    /// Fails if its engine lacks the capability.
    pub fn require(&self, capability: Capability) -> Result<()> {
        self.page.engine().require(capability)
    }

    /// Waits for `work`, unless a dialog opens, the tab ends, or a script freezes the page first.
    pub(crate) fn unless_stopped<T, E: Into<Error>>(
        &self,
        work: impl IntoFuture<Output = Result<T, E>>,
    ) -> impl Future<Output = Result<T>> {
        self.page.unless_stopped(work)
    }

    /// Sends a command to the tab and waits for its result.
    pub(crate) async fn command(&self, method: &'static str, params: Value) -> Result<Value> {
        self.unless_stopped(self.page.session.call(method, params)).await
    }

    /// Calls one of our scripts in every frame that has them. A frame that is busy or gone holds nothing up.
    pub(crate) async fn tell_worlds(&self, call: Call<()>) {
        let told = self.worlds().into_iter().map(|world| timeout(PROBE_TIMEOUT, world.call(call.clone())));
        let _ = self.unless_stopped(async { Ok::<_, Error>(join_all(told).await) }).await;
    }

    /// The serial number of its top document.
    pub(crate) fn document_id(&self) -> u64 {
        self.page.state().top().document
    }

    /// The top frame, once no navigation is pending: until then the browser holds back our commands to the page.
    pub(crate) async fn top(&self) -> Result<Frame> {
        let started = Instant::now();
        loop {
            let ready = self.page.wait_for(|state| match state.top().pending {
                None => Some(Ok::<_, Error>(state.top().clone())),
                Some(_) => None,
            });
            if let Ok(top) = timeout(NAVIGATION_CHECK_INTERVAL, self.unless_stopped(ready)).await {
                return top;
            }
            self.page.update(State::forget_idle_navigation);
            if let Some(pending) = &self.page.state().top().pending
                && pending.started.elapsed() > NAVIGATION_TIMEOUT
                && started.elapsed() > FRAME_TIMEOUT
            {
                return Err(Error::StillLoading(clip(&pending.url, 300)));
            }
        }
    }

    /// Waits for `work`, unless the top frame starts to leave its document first.
    pub(crate) async fn in_document<T>(&self, top: &Frame, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.page.wait_until(|state| state.top().is_leaving(top.document)) => Err(Error::Navigated),
            result = work => result,
        }
    }

    /// Waits for the event that says that `document` was replaced, after a command has failed for that reason.
    pub(crate) async fn wait_for_commit(&self, document: u64) {
        let replaced = self.page.wait_until(|state| state.top().is_leaving(document));
        if timeout(COMMIT_EVENT_TIMEOUT, replaced).await.is_err() {
            self.page.update(State::reset_documents);
        }
    }

    /// Our scripts in a frame, installed on first use.
    pub(crate) async fn world(&self, frame: &Frame) -> Result<Arc<World>> {
        if let Some(error) = &frame.error {
            return Err(error.clone());
        }
        let Frame { session, id, document, parent, .. } = frame;
        let install = async || match self.page.engine() {
            Engine::Obscura => World::install_in_obscura(session, id, *document).await.map(Arc::new),
            _ => World::install(session, id, *document, parent.is_none()).await.map(Arc::new),
        };
        self.unless_stopped(frame.world.get_or_try_init(install)).await.cloned()
    }

    pub(crate) async fn top_world(&self) -> Result<Arc<World>> {
        self.world(&self.top().await?).await
    }

    /// The worlds that have been installed so far, the top one first.
    pub(crate) fn worlds(&self) -> Vec<Arc<World>> {
        let state = self.page.state();
        let ready = state.frames.values().filter(|frame| frame.pending.is_none());
        let mut worlds: Vec<_> = ready.filter_map(|frame| frame.world.get().cloned()).collect();
        worlds.sort_by_key(|world| (world.frame != self.page.target, world.document));
        worlds
    }

    pub(crate) fn world_of(&self, node: NodeId) -> Result<Arc<World>> {
        self.worlds().into_iter().find(|world| world.document == node.document).ok_or(Error::Gone)
    }

    /// Calls one of our scripts.
    pub(crate) async fn call_script<T: DeserializeOwned>(&self, world: &World, call: Call<T>) -> Result<T> {
        self.unless_stopped(world.call(call)).await
    }

    /// Calls one of our scripts about an element, in that element's document.
    pub(crate) async fn call_script_on<T: DeserializeOwned>(
        &self,
        ElementCall { node, call }: ElementCall<T>,
    ) -> Result<T> {
        self.call_script(&*self.world_of(node)?, call).await
    }
}
