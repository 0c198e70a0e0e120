//! A tab, and reading its view.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::page::state::{End, Frame, State};
use crate::page::world::World;
use crate::page::{Memory, Page};
use crate::view::{NodeId, ReadFrame, Reading};
use crate::{Context, Error, Result, View, clip, lock};

/// How long a document that is on its way is waited for.
pub(crate) const NAVIGATION_LIMIT: Duration = Duration::from_secs(25);
/// How long one frame may hold up the view.
pub(crate) const FRAME_LIMIT: Duration = Duration::from_secs(3);
const MOST_FRAMES_A_DOCUMENT: usize = 50;
pub(crate) const DEEPEST_FRAME: usize = 8;

/// A tab's number in its context, written `t1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TabId(pub(crate) u32);

impl fmt::Display for TabId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "t{}", self.0)
    }
}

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
        let info =
            self.context.0.browser.0.root.call("Target.getTargetInfo", json!({ "targetId": self.page.target })).await?;
        Ok(crate::text(&info["targetInfo"]["title"]))
    }

    /// Asks the browser to close it, without waiting. For where nothing can be awaited, as in `Drop`.
    pub fn discard(&self) {
        self.context.0.browser.0.root.send("Target.closeTarget", json!({ "targetId": self.page.target }));
    }

    /// Closes it, and says whether it has gone.
    pub async fn close(self) -> bool {
        self.discard();
        timeout(FRAME_LIMIT * 2, self.page.until(|state| state.end.filter(|end| *end != End::Crashed))).await.is_ok()
    }

    /// Sends a command to the tab and waits for its result.
    pub(crate) async fn command(&self, method: &'static str, params: Value) -> Result<Value> {
        self.unless_stopped(self.page.session.call(method, params)).await
    }

    /// Refuses, by name, what its engine cannot do.
    pub fn require(&self, ability: crate::Ability) -> Result<()> {
        self.context.browser().engine().require(ability)
    }

    /// The top frame, once no other document is on its way: until then the browser holds back what we send the page.
    pub(crate) async fn top(&self) -> Result<Frame> {
        let asked = Instant::now();
        loop {
            let arrived =
                self.page.until(|state| state.top().leaving.is_none().then(|| Ok::<_, Error>(state.top().clone())));
            if let Ok(top) = timeout(Duration::from_secs(1), self.unless_stopped(arrived)).await {
                return top;
            }
            self.page.update(State::forget_idle_navigation);
            let leaving = self.page.state().top().leaving.clone();
            if let Some((_, url)) =
                leaving.filter(|(since, _)| since.elapsed() > NAVIGATION_LIMIT && asked.elapsed() > FRAME_LIMIT)
            {
                return Err(Error::StillLoading(clip(&url, 300)));
            }
        }
    }

    pub(crate) async fn world(&self, frame: &Frame) -> Result<Arc<World>> {
        if let Some(fault) = &frame.fault {
            return Err(fault.clone());
        }
        let install = frame.world.get_or_try_init(async || World::install(frame).await.map(Arc::new));
        self.unless_stopped(install).await.cloned()
    }

    pub(crate) async fn top_world(&self) -> Result<Arc<World>> {
        self.world(&self.top().await?).await
    }

    /// The worlds that readings have set up so far, the top one first.
    pub(crate) fn worlds(&self) -> Vec<Arc<World>> {
        let state = self.page.state();
        let ready = state.frames.values().filter(|frame| frame.leaving.is_none());
        let mut worlds: Vec<_> = ready.filter_map(|frame| frame.world.get().cloned()).collect();
        worlds.sort_by_key(|world| (world.frame != self.page.target, world.document));
        worlds
    }

    pub(crate) fn world_of(&self, node: NodeId) -> Result<Arc<World>> {
        self.worlds().into_iter().find(|world| world.document == node.document).ok_or(Error::Gone)
    }

    /// Calls one of our scripts.
    pub(crate) async fn ask<T: DeserializeOwned>(&self, world: &World, name: &str, args: Value) -> Result<T> {
        self.unless_stopped(world.call(name, args)).await
    }

    /// Calls one of our scripts about an element, which is its first argument.
    pub(crate) async fn ask_of<T: DeserializeOwned>(&self, node: NodeId, name: &str, rest: &[Value]) -> Result<T> {
        let args = [node.number.into()].into_iter().chain(rest.iter().cloned()).collect();
        self.ask(&*self.world_of(node)?, name, args).await
    }

    /// Reads what the tab shows now.
    pub async fn view(&self) -> Result<Arc<View>> {
        let mut tries = 0;
        let mut view = loop {
            tries += 1;
            let document = self.mark().document;
            match self.read_top().await {
                Err(Error::Navigated) if tries < 10 => self.await_commit(document).await,
                other => break other?,
            }
        };
        let Memory { refs, told, latest, .. } = &mut *lock(&self.page.memory);
        refs.bind(&mut view, told.as_deref());
        Ok(latest.insert(Arc::new(view)).clone())
    }

    /// The latest view if no document has changed since, else a new one. Styles and values may be out of date, so it is
    /// good for finding a ref's element and not for telling.
    pub(crate) async fn view_of_refs(&self) -> Result<Arc<View>> {
        let top = self.top().await?;
        let Some(latest) = lock(&self.page.memory).latest.clone().filter(|view| view.document == top.document) else {
            return self.view().await;
        };
        let alone = self.page.state().frames.len() == 1 && latest.url == self.url();
        let unread = async { self.ask::<bool>(&*self.world(&top).await?, "isUnread", json!([])).await };
        if alone && matches!(self.in_document(&top, unread).await, Ok(false)) { Ok(latest) } else { self.view().await }
    }

    /// A call can fail because its document has gone a moment before the event that says so.
    pub(crate) async fn await_commit(&self, known: u64) {
        let moved =
            self.page.until(|state| (state.top().document != known || state.top().leaving.is_some()).then_some(()));
        if timeout(Duration::from_millis(200), moved).await.is_err() {
            self.page.update(State::renew_documents);
        }
    }

    async fn read_top(&self) -> Result<View> {
        let top = self.top().await?;
        let read = match top.is_bare_error() {
            true => ReadFrame { document: top.document, ..ReadFrame::default() },
            false => self.in_document(&top, self.read_frame(top.clone(), None, 0)).await?,
        };
        Ok(View::build(&self.url(), top.response.map(|response| response.status), read))
    }

    /// One element's part of the view.
    pub(crate) async fn view_of(&self, node: NodeId, whole: &View) -> Result<View> {
        let world = self.world_of(node)?;
        let frame = self.page.state().frames.get(&world.frame).cloned().ok_or(Error::Gone)?;
        let mut part = View::build(&whole.url, whole.status, self.read_frame(frame, Some(node.number), 0).await?);
        lock(&self.page.memory).refs.bind_part(&mut part, whole);
        Ok(part)
    }

    fn read_frame(&self, frame: Frame, only: Option<u32>, depth: usize) -> BoxFuture<'_, Result<ReadFrame>> {
        async move {
            let world = self.world(&frame).await?;
            let children = self.children_of(&frame);
            let ids: Vec<_> = children.keys().take(10 * MOST_FRAMES_A_DOCUMENT).cloned().collect();
            self.unless_stopped(world.learn_hints(&ids).map(Ok::<_, Error>)).await?;
            let reading: Reading = self.ask(&world, "read", json!([only])).await?;
            reading.passwords.iter().for_each(|password| self.page.passwords.add(password));
            lock(&self.page.memory).note_messages(&reading.messages);
            let shown = reading.frame_ids().filter_map(|id| children.get(id)).enumerate();
            let read = shown.map(|(index, child)| self.read_child(child, index, depth + 1));
            let frames = join_all(read.collect::<Vec<_>>()).await.into_iter().collect();
            Ok(ReadFrame { document: world.document, reading, frames })
        }
        .boxed()
    }

    pub(crate) fn children_of(&self, frame: &Frame) -> HashMap<String, Frame> {
        let state = self.page.state();
        let children = state.frames.values().filter(|child| child.parent.as_ref() == Some(&frame.id));
        children.map(|child| (child.id.clone(), child.clone())).collect()
    }

    async fn read_child(&self, frame: &Frame, index: usize, depth: usize) -> (String, Result<ReadFrame, String>) {
        let read = if index >= MOST_FRAMES_A_DOCUMENT || depth > DEEPEST_FRAME {
            Err("not read: too many frames".into())
        } else if frame.leaving.is_some() {
            Err("not loaded".into())
        } else {
            match timeout(FRAME_LIMIT, self.read_frame(frame.clone(), None, depth)).await {
                Ok(Ok(read)) => Ok(read),
                Ok(Err(fault)) if frame.fault.is_some() => Err(format!("not loaded: {fault}")),
                _ => Err("not loaded".into()),
            }
        };
        (frame.id.clone(), read)
    }
}
