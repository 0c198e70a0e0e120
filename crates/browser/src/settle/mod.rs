//! Waiting for the work that an action started: the facts are gathered here, and weighed in [`judge`].

mod judge;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use tokio::time::timeout;

use self::judge::{Facts, Judge, Verdict};
use crate::handle::tab::{FRAME_TIMEOUT, NAVIGATION_TIMEOUT};
use crate::page::attach::CHANNEL;
use crate::page::frame::Frame;
use crate::page::world::World;
use crate::script::{self, Call, DocumentReadyState, Work, WorkKind};
use crate::{Error, Result, Tab};

/// How long a frame may take over a probe before it is left out of that round.
const PROBE_LIMIT: Duration = Duration::from_millis(500);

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
    /// Whether the document was altered at all, if only in its look.
    pub altered: bool,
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
        let told = self.worlds().into_iter().map(|world| timeout(PROBE_LIMIT, world.call(call.clone())));
        let _ = self.unless_stopped(async { Ok::<_, Error>(join_all(told).await) }).await;
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { at: Instant::now(), document: self.page.state().top().document }
    }

    /// Waits until the work since `mark` is done, following the tab through any new documents.
    pub(crate) async fn settle(&self, mark: Mark) -> Result<Settled> {
        let mut judges = HashMap::<u64, Judge>::new();
        while mark.at.elapsed() < NAVIGATION_TIMEOUT || judges.is_empty() {
            let top = self.top().await?;
            let judge = judges.entry(top.document).or_default();
            if top.error.is_some() {
                return Ok(Settled::default());
            }
            let facts = match self.in_document(&top, self.gather(&top, mark)).await {
                Err(Error::Navigated) => {
                    self.wait_for_commit(top.document).await;
                    continue;
                }
                other => other?,
            };
            if let Verdict::Settled(busy) = judge.weigh(&facts) {
                return Ok(Settled { busy, altered: facts.changes > 0 });
            }
        }
        Ok(Settled { busy: vec!["the page keeps loading other pages".into()], altered: true })
    }

    async fn gather(&self, top: &Frame, mark: Mark) -> Result<Facts> {
        let world = self.world(top).await?;
        let draws = self.page.state().top().runs_scripts();
        let own = self.ask(&world, script::read_activity(&CHANNEL, draws)).await?;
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
        let inner = join_all(frames.iter().filter(matters).take(20).map(|frame| async move {
            (frame, timeout(if frame.world.initialized() { PROBE_LIMIT } else { FRAME_TIMEOUT }, probe(frame)).await)
        }));
        let inner: Vec<_> =
            inner.await.into_iter().filter_map(|(frame, probe)| Some((frame, probe.ok()?.ok()?))).collect();
        let new_document = top.document != mark.document;
        let mut facts = Facts {
            elapsed: ms(if new_document { top.committed } else { mark.at }.elapsed()),
            new_document,
            tracked: own.work.is_some() || !draws,
            parsing: new_document && own.ready_state == DocumentReadyState::Loading,
            loading: new_document && own.ready_state != DocumentReadyState::Complete,
            unready: own.looks_loading,
            ..Facts::default()
        };
        for (frame, probe) in inner.into_iter().chain([(top, own)]) {
            let is_new = frame.parent.is_some() && frame.committed > mark.at;
            let age = ms(frame.committed.elapsed());
            facts.changes += probe.changes;
            facts.work.extend(
                (is_new && probe.ready_state == DocumentReadyState::Loading)
                    .then(|| Work::new(WorkKind::Resource, &frame.url, age, 0.0)),
            );
            facts.work.extend(probe.animations.iter().map(|&left| Work::new(WorkKind::Animation, "", 0.0, left)));
            facts.work.extend(probe.work.into_iter().flatten());
        }
        facts.work.extend(self.work_seen_by_browser(mark, facts.tracked));
        Ok(facts)
    }

    /// What the tracker cannot see: frames, scripts and style sheets on their way, and all requests if there is none.
    fn work_seen_by_browser(&self, mark: Mark, tracked: bool) -> Vec<Work> {
        let state = self.page.state();
        let requests = state.network.open().filter(|request| request.started > mark.at).filter_map(|request| {
            let kind = match &*request.kind {
                "script" | "stylesheet" if !request.loader.is_empty() => WorkKind::Resource,
                "fetch" | "xhr" if !tracked => WorkKind::Request,
                _ => return None,
            };
            Some(Work::new(kind, &request.url, ms(request.started.elapsed()), 0.0))
        });
        let leaving = state
            .frames
            .values()
            .filter_map(|frame| frame.pending.as_ref())
            .filter(|pending| pending.started > mark.at);
        let frames =
            leaving.map(|pending| Work::new(WorkKind::Resource, &pending.url, ms(pending.started.elapsed()), 0.0));
        let refresh =
            state.refresh_scheduled.map(|since| Work::new(WorkKind::Task, "", ms(since.elapsed()) - 1000.0, 0.0));
        let connecting = state.network.connecting.filter(|since| *since > mark.at);
        let socket = connecting.map(|since| Work::new(WorkKind::Answer, "", ms(since.elapsed()), 0.0));
        requests.chain(frames).chain(refresh).chain(socket).collect()
    }

    /// Waits for the page's next change or frame, or at most `most`. This paces whatever must be tried again.
    pub async fn wait_for_change(&self, most: Duration) {
        let Ok(top) = self.top().await else { return };
        let changed = async |world: Arc<World>| {
            world.call(script::next_change(ms(most))).await?;
            world.call(script::next_frame()).await
        };
        let in_page = async { self.unless_stopped(changed(self.world(&top).await?)).await };
        let moved = self
            .page
            .wait_for(|state| (state.top().document != top.document || state.interruption().is_some()).then_some(()));
        // A page that cannot answer at all must not turn the caller's loop into a spin.
        let _ = timeout(most + Duration::from_millis(50), async {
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
        let _ = timeout(PROBE_LIMIT, self.in_document(&top, drawn)).await;
    }
}
