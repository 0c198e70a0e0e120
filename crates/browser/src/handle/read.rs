//! Reading a tab's view across its frames.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use tokio::time::timeout;

use super::tab::FRAME_TIMEOUT;
use crate::page::frame::Frame;
use crate::page::lines::LastRead;
use crate::page::memory::Memory;
use crate::page::world::World;
use crate::script::{self, DocumentView, NodeId, ViewLine};
use crate::view::FrameView;
use crate::{Error, Metrics, Result, Tab, View, lock};

const MAX_FRAMES_PER_DOCUMENT: usize = 50;
/// Hidden frames are not read, but each must be looked up to learn that it is hidden.
const MAX_FRAME_LOOKUPS: usize = 500;
pub(crate) const MAX_FRAME_DEPTH: usize = 8;
/// How often a read starts again because the page navigated during it.
const MAX_READ_ATTEMPTS: usize = 10;

impl Tab {
    /// The sizes of the window and the page.
    pub async fn metrics(&self) -> Result<Metrics> {
        self.call_script(&*self.top_world().await?, script::metrics()).await
    }

    /// Reads what the tab shows now.
    pub async fn view(&self) -> Result<Arc<View>> {
        let mut attempts = 0;
        let (read, status) = loop {
            attempts += 1;
            let document = self.document_id();
            match self.read_top().await {
                Err(Error::Navigated) if attempts < MAX_READ_ATTEMPTS => self.wait_for_commit(document).await,
                other => break other?,
            }
        };
        let url = self.url();
        let Memory { refs, last_reported, last_read, last_frames, .. } = &mut *lock(&self.page.memory);
        if let Some(last) = last_read
            && (&last.url, last.status) == (&url, status)
            && *last_frames == read
        {
            return Ok(last.clone());
        }
        let mut view = View::build(&url, status, &read, &last_read.clone().unwrap_or_default());
        refs.bind(&mut view, last_reported.as_deref());
        *last_frames = read;
        Ok(last_read.insert(Arc::new(view)).clone())
    }

    /// Makes the next view a read of every element, and says whether it would not have been. A few changes of style
    /// escape the cache of a large page, so this comes before saying that something is missing or nothing has changed.
    pub(crate) async fn clear_view_cache(&self) -> bool {
        let is_cached = self.worlds().iter().any(|world| lock(&world.last_read).is_cached);
        if is_cached {
            self.tell_worlds(script::clear_view_cache()).await;
        }
        is_cached
    }

    /// The last view that was read if the DOM has not changed since, else a new one. Its styles and values may be out
    /// of date, so it is good for finding an element but not for a report.
    pub(crate) async fn last_view_if_clean(&self) -> Result<Arc<View>> {
        let top = self.top().await?;
        let Some(last) = lock(&self.page.memory).last_read.clone() else { return self.view().await };
        let has_frames = self.page.state().frames.len() > 1;
        if has_frames || last.document != top.document || last.url != self.url() {
            return self.view().await;
        }
        let unread = async { self.call_script(&*self.world(&top).await?, script::is_dirty()).await };
        match self.in_document(&top, unread).await {
            Ok(false) => Ok(last),
            _ => self.view().await,
        }
    }

    /// What the top frame shows, and its HTTP status.
    async fn read_top(&self) -> Result<(FrameView, Option<u16>)> {
        let top = self.top().await?;
        let read = if top.is_empty_error_page() {
            FrameView { document: top.document, ..FrameView::default() }
        } else {
            self.in_document(&top, self.read_frame(top.clone(), None, 0)).await?
        };
        Ok((read, top.response.map(|response| response.status)))
    }

    /// One element's part of the view.
    pub(crate) async fn view_of(&self, node: NodeId, whole: &View) -> Result<View> {
        let world = self.world_of(node)?;
        let frame = self.page.state().frames.get(&world.frame).cloned().ok_or(Error::Gone)?;
        let read = self.read_frame(frame, Some(node), 0).await?;
        let mut part = View::build(&whole.url, whole.status, &read, &View::default());
        lock(&self.page.memory).refs.bind_part(&mut part, whole);
        Ok(part)
    }

    fn read_frame(&self, frame: Frame, only: Option<NodeId>, depth: usize) -> BoxFuture<'_, Result<FrameView>> {
        async move {
            let world = self.world(&frame).await?;
            let children = self.children_of(&frame);
            let ids: Vec<_> = children.keys().take(MAX_FRAME_LOOKUPS).cloned().collect();
            self.unless_stopped(world.learn_hints(&ids).map(Ok::<_, Error>)).await?;
            let (mut content, lines) = match only {
                Some(node) => {
                    let mut content = self.call_script_on(script::read_part(node)).await?;
                    let lines = LastRead::default().followed_by(&mut content)?.lines;
                    (content, lines)
                }
                None => self.read_document(&world).await?,
            };
            std::mem::take(&mut content.passwords).iter().for_each(|password| self.page.passwords.add(password));
            lock(&self.page.memory).record_messages(&std::mem::take(&mut content.messages));
            let links = lines.iter().filter_map(|line| line.frame.as_ref());
            let shown = links.filter_map(|link| children.get(&link.id)).enumerate();
            let read = shown.map(|(index, child)| self.read_child(child, index, depth + 1));
            let frames = join_all(read.collect::<Vec<_>>()).await.into_iter().collect();
            Ok(FrameView { document: world.document, content, lines, frames })
        }
        .boxed()
    }

    async fn read_document(&self, world: &World) -> Result<(DocumentView, Arc<Vec<Arc<ViewLine>>>)> {
        let last = lock(&world.last_read).clone();
        let mut content = self.call_script(world, script::read_view(last.number)).await?;
        if let Some(patch) = &content.patch {
            self.unless_stopped(world.learn_style_sheets(&patch.missing_sheets).map(Ok::<_, Error>)).await?;
        }
        let read = last.followed_by(&mut content)?;
        *lock(&world.last_read) = read.clone();
        Ok((content, read.lines))
    }

    pub(crate) fn children_of(&self, frame: &Frame) -> HashMap<String, Frame> {
        let state = self.page.state();
        let children = state.frames.values().filter(|child| child.parent.as_ref() == Some(&frame.id));
        children.map(|child| (child.id.clone(), child.clone())).collect()
    }

    async fn read_child(&self, frame: &Frame, index: usize, depth: usize) -> (String, Result<FrameView, String>) {
        let read = if index >= MAX_FRAMES_PER_DOCUMENT || depth > MAX_FRAME_DEPTH {
            Err("not read: too many frames".into())
        } else if frame.pending.is_some() {
            Err("not loaded".into())
        } else {
            match timeout(FRAME_TIMEOUT, self.read_frame(frame.clone(), None, depth)).await {
                Ok(Ok(read)) => Ok(read),
                Ok(Err(error)) if frame.error.is_some() => Err(format!("not loaded: {error}")),
                _ => Err("not loaded".into()),
            }
        };
        (frame.id.clone(), read)
    }
}
