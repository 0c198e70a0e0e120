//! Waiting for the work that an action started: the page's activity is read here, and judged in [`rules`].

mod rules;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::time::timeout;

use self::rules::{Activity, SettleCheck, Verdict};
use crate::handle::tab::{FRAME_TIMEOUT, NAVIGATION_TIMEOUT};
use crate::page::attach::CHANNEL;
use crate::page::frame::Frame;
use crate::page::state::MAX_REFRESH_DELAY_SECONDS;
use crate::page::world::World;
use crate::script::{self, Call, DocumentReadyState, Work, WorkKind};
use crate::{Error, Result, Tab};

/// How long a frame may take over a probe before it is left out of that round.
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_PROBED_FRAMES: usize = 20;
/// How much longer than the page's own timer we wait for it to fire.
const TIMER_SLACK: Duration = Duration::from_millis(50);

/// The moment before an action.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub at: Instant,
    /// The top document then.
    pub document: u64,
}

#[derive(Default)]
pub(crate) struct Settled {
    pub busy: Vec<String>,
    /// Whether the document was changed at all, if only in its appearance.
    pub dom_changed: bool,
}

fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

impl Tab {
    /// Marks what the page is doing now as older than the action that follows.
    pub(crate) async fn arm(&self) -> Mark {
        self.tell_worlds(script::start_tracking(&CHANNEL)).await;
        self.mark()
    }

    /// Calls one of our scripts in every frame that has them. A frame that is busy or gone holds nothing up.
    pub(crate) async fn tell_worlds(&self, call: Call<()>) {
        let told = self.worlds().into_iter().map(|world| timeout(PROBE_TIMEOUT, world.call(call.clone())));
        let _ = self.unless_stopped(async { Ok::<_, Error>(join_all(told).await) }).await;
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { at: Instant::now(), document: self.document_id() }
    }

    /// Waits until the work since `mark` is done, following the tab through any new documents.
    pub(crate) async fn settle(&self, mark: Mark) -> Result<Settled> {
        let mut checks = HashMap::<u64, SettleCheck>::new();
        while mark.at.elapsed() < NAVIGATION_TIMEOUT || checks.is_empty() {
            let top = self.top().await?;
            let check = checks.entry(top.document).or_default();
            if top.error.is_some() {
                return Ok(Settled::default());
            }
            let activity = match self.in_document(&top, self.read_activity(&top, mark)).await {
                Err(Error::Navigated) => {
                    self.wait_for_commit(top.document).await;
                    continue;
                }
                other => other?,
            };
            if let Verdict::Settled(busy) = check.verdict(&activity) {
                return Ok(Settled { busy, dom_changed: activity.changes > 0 });
            }
        }
        Ok(Settled { busy: vec!["the page keeps loading other pages".into()], dom_changed: true })
    }

    async fn read_activity(&self, top: &Frame, mark: Mark) -> Result<Activity> {
        let world = self.world(top).await?;
        let runs_scripts = self.page.state().top().runs_scripts();
        let own = self.ask(&world, script::read_activity(&CHANNEL, runs_scripts)).await?;
        if own.looks_loading {
            // What looks like an empty shell may be drawn in a closed shadow root.
            world.learn_closed_roots().await;
        }
        let frames =
            self.page.state().frames.values().filter(|frame| frame.parent.is_some()).cloned().collect::<Vec<_>>();
        let probe =
            async |frame: &Frame| self.ask(&*self.world(frame).await?, script::read_activity(&CHANNEL, false)).await;
        // A frame matters if it has been read, or if it is new and may be about to be.
        let matters = |frame: &&Frame| {
            frame.pending.is_none()
                && (frame.world.initialized() || (frame.committed > mark.at && frame.response.is_some()))
        };
        let inner = join_all(frames.iter().filter(matters).take(MAX_PROBED_FRAMES).map(|frame| async move {
            (frame, timeout(if frame.world.initialized() { PROBE_TIMEOUT } else { FRAME_TIMEOUT }, probe(frame)).await)
        }));
        let inner: Vec<_> =
            inner.await.into_iter().filter_map(|(frame, probe)| Some((frame, probe.ok()?.ok()?))).collect();
        let new_document = top.document != mark.document;
        let mut activity = Activity {
            elapsed: ms(if new_document { top.committed } else { mark.at }.elapsed()),
            new_document,
            tracked: own.work.is_some() || !runs_scripts,
            parsing: new_document && own.ready_state == DocumentReadyState::Loading,
            loading: new_document && own.ready_state != DocumentReadyState::Complete,
            unready: own.looks_loading,
            ..Activity::default()
        };
        for (frame, probe) in inner.into_iter().chain([(top, own)]) {
            let is_new = frame.parent.is_some() && frame.committed > mark.at;
            let age = ms(frame.committed.elapsed());
            activity.changes += probe.changes;
            if is_new && probe.ready_state == DocumentReadyState::Loading {
                activity.work.push(Work::new(WorkKind::Resource, &frame.url, age, 0.0));
            }
            activity.work.extend(probe.animations.iter().map(|&left| Work::new(WorkKind::Animation, "", 0.0, left)));
            activity.work.extend(probe.work.into_iter().flatten());
        }
        activity.work.extend(self.work_seen_by_browser(mark, activity.tracked));
        Ok(activity)
    }

    /// What the tracker cannot see: frames, scripts and style sheets on their way, and all requests if there is none.
    fn work_seen_by_browser(&self, mark: Mark, tracked: bool) -> Vec<Work> {
        let state = self.page.state();
        let mut work = Vec::new();
        for request in state.network.open().filter(|request| request.started > mark.at) {
            let kind = match &*request.kind {
                "script" | "stylesheet" if !request.loader.is_empty() => WorkKind::Resource,
                "fetch" | "xhr" if !tracked => WorkKind::Request,
                _ => continue,
            };
            work.push(Work::new(kind, &request.url, ms(request.started.elapsed()), 0.0));
        }
        for pending in state.frames.values().filter_map(|frame| frame.pending.as_ref()) {
            if pending.started > mark.at {
                work.push(Work::new(WorkKind::Resource, &pending.url, ms(pending.started.elapsed()), 0.0));
            }
        }
        if let Some(scheduled) = state.refresh_scheduled {
            // Its age counts from when it is due at the latest.
            let age = ms(scheduled.elapsed()) - MAX_REFRESH_DELAY_SECONDS * 1000.0;
            work.push(Work::new(WorkKind::Task, "", age, 0.0));
        }
        if let Some(started) = state.network.connecting
            && started > mark.at
        {
            work.push(Work::new(WorkKind::Reply, "", ms(started.elapsed()), 0.0));
        }
        work
    }

    /// Waits for the page's next change or frame, or at most `max_wait`. Retry loops use it to pace themselves.
    pub async fn wait_for_change(&self, max_wait: Duration) {
        let Ok(top) = self.top().await else { return };
        let changed = async |world: Arc<World>| {
            world.call(script::next_change(ms(max_wait))).await?;
            world.call(script::next_frame()).await
        };
        let in_page = async { self.unless_stopped(changed(self.world(&top).await?)).await };
        let moved =
            self.page.wait_until(|state| state.top().document != top.document || state.interruption().is_some());
        // A page that cannot answer at all must not turn the caller's loop into a spin.
        let _ = timeout(max_wait + TIMER_SLACK, async {
            if self.in_document(&top, in_page).await.is_err() {
                moved.await;
            }
        })
        .await;
    }

    /// Waits until the page has drawn once more.
    pub(crate) async fn next_frame(&self) {
        let top = self.page.state().top().clone();
        let drawn = async { self.ask(&*self.world(&top).await?, script::next_frame()).await };
        let _ = timeout(PROBE_TIMEOUT, self.in_document(&top, drawn)).await;
    }
}
