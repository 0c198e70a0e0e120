//! Waiting for the work that an action started: the page's activity is read here, and judged in [`rules`].

mod facts;
mod motion;
mod rules;
mod status;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{join_all, select_all};
use tokio::time::{sleep, timeout};

use self::facts::Facts;
pub(crate) use self::facts::WaitMode;
pub use self::rules::Unfinished;
use self::rules::{SettleCheck, Verdict};
use crate::handle::tab::{FRAME_TIMEOUT, NAVIGATION_TIMEOUT, PROBE_TIMEOUT};
use crate::page::attach::CHANNEL;
use crate::page::frame::Frame;
use crate::page::state::{MAX_REFRESH_DELAY_SECONDS, State};
use crate::script::{self, Activity, DocumentReadyState, Pause, Work, WorkKind};
use crate::{Error, Result, Tab, lock};

const MAX_PROBED_FRAMES: usize = 20;
/// How much longer than the page's own timer we wait for it to fire.
const TIMER_SLACK: Duration = Duration::from_millis(50);
/// The pause between two probes of work that has outlasted its action.
const FOLLOWING_INTERVAL: Duration = Duration::from_millis(100);

/// The moment before an action.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub at: Instant,
    /// The top document then.
    pub document: u64,
}

#[derive(Default)]
pub(crate) struct Settled {
    pub unfinished: Unfinished,
    /// Whether the document was changed at all, if only in its appearance.
    pub dom_changed: bool,
    /// How many of the requests since the action were sent by older work.
    pub older_requests: usize,
}

pub(crate) fn ms(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

impl Tab {
    /// Marks what the page is doing now as older than the action that follows.
    pub(crate) async fn begin_action(&self) -> Mark {
        self.tell_worlds(script::start_tracking(&CHANNEL)).await;
        let mark = self.mark();
        lock(&self.page.memory).begin_action(mark.at);
        mark
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { at: Instant::now(), document: self.document_id() }
    }

    /// The moment before the latest action, or that at which the document came.
    pub(crate) fn latest_mark(&self) -> Mark {
        let committed = self.page.state().top().committed;
        let at = lock(&self.page.memory).acted.map_or(committed, |acted| acted.max(committed));
        Mark { at, document: self.document_id() }
    }

    /// Waits until the work since `mark` is done, following the tab through any new documents.
    pub(crate) async fn settle(&self, mark: Mark) -> Result<Settled> {
        self.settle_with(mark, WaitMode::Action).await
    }

    /// Waits until the page has all its content, and gives what it has still not finished by then.
    pub async fn wait_for_content(&self) -> Result<Unfinished> {
        Ok(self.settle_with(self.latest_mark(), WaitMode::Reading).await?.unfinished)
    }

    pub(crate) async fn settle_with(&self, mark: Mark, mode: WaitMode) -> Result<Settled> {
        let started = if mode == WaitMode::Action { mark.at } else { Instant::now() };
        let max_wait = match mode {
            WaitMode::Following(limit) => ms(NAVIGATION_TIMEOUT + FRAME_TIMEOUT).max(limit + ms(FRAME_TIMEOUT)),
            _ => ms(NAVIGATION_TIMEOUT),
        };
        let mut checks = HashMap::<u64, SettleCheck>::new();
        while ms(started.elapsed()) < max_wait || checks.is_empty() {
            let top = self.top().await?;
            let pause = match mode {
                _ if checks.contains_key(&top.document) => Pause::Change,
                // A reader has sent no input, whose effect would take a turn to show.
                WaitMode::Reading => Pause::None,
                _ => Pause::Turn,
            };
            let check = checks.entry(top.document).or_default();
            if top.error.is_some() {
                return Ok(Settled::default());
            }
            let mut facts = match self.in_document(&top, self.read_facts(&top, mark, pause)).await {
                Err(Error::Navigated) => {
                    self.wait_for_commit(top.document).await;
                    continue;
                }
                other => Facts { mode, waited: ms(started.elapsed()), ..other? },
            };
            if let Verdict::Answer(unfinished) = check.verdict(&mut facts) {
                let Facts { changes, older_requests, .. } = facts;
                return Ok(Settled { unfinished, dom_changed: changes > 0, older_requests });
            }
            if mode != WaitMode::Action {
                sleep(FOLLOWING_INTERVAL).await;
            }
        }
        let unfinished = Unfinished { names: vec!["the page keeps loading other pages".into()], is_cut_short: true };
        Ok(Settled { unfinished, dom_changed: true, older_requests: 0 })
    }

    async fn read_facts(&self, top: &Frame, mark: Mark, pause: Pause) -> Result<Facts> {
        let world = self.world(top).await?;
        let runs_scripts = self.page.state().top().runs_scripts();
        let probe = script::read_activity_and_indicators(&CHANNEL, if runs_scripts { pause } else { Pause::None });
        let own = self.call_script(&world, probe).await?;
        if own.is_blank {
            // What looks like an empty shell may be drawn in a closed shadow root.
            world.learn_closed_roots().await;
        }
        let frames =
            self.page.state().frames.values().filter(|frame| frame.parent.is_some()).cloned().collect::<Vec<_>>();
        let probe =
            async |frame: &Frame| self.call_script(&*self.world(frame).await?, script::read_activity(&CHANNEL)).await;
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
        let new_document = !own.had_action;
        let mut facts = Facts {
            elapsed: ms(if top.document == mark.document { mark.at } else { top.committed }.elapsed()),
            new_document,
            tracked: own.work.is_some() || !runs_scripts,
            parsing: new_document && own.ready_state == DocumentReadyState::Loading,
            loading: new_document && own.ready_state != DocumentReadyState::Complete,
            unready: (own.is_blank || own.looks_loading) && runs_scripts,
            says_loading: own.looks_loading,
            shows_progress: own.shows_progress,
            shows_toast: own.shows_toast,
            text_length: own.text_length,
            ..Facts::default()
        };
        let mut untracked = self.work_seen_by_browser(mark, facts.tracked);
        for (frame, probe) in inner.into_iter().chain([(top, own)]) {
            let Activity { work, earlier, older_requests, animations, changes, ready_state, has_motion, .. } = probe;
            if has_motion {
                lock(&self.page.memory).has_motion = true;
            }
            let is_new = frame.parent.is_some() && frame.committed > mark.at;
            if is_new && ready_state == DocumentReadyState::Loading {
                untracked.push(Work::new(WorkKind::Resource, &frame.url, ms(frame.committed.elapsed()), 0.0));
            }
            untracked.extend(animations.iter().map(|&left| Work::new(WorkKind::Animation, "", 0.0, left)));
            facts.changes += changes;
            facts.older_requests += older_requests;
            facts.work.extend(work.into_iter().flatten());
            facts.earlier.extend(earlier);
        }
        facts.work.extend(untracked.into_iter().map(|work| Work { from_load: new_document, ..work }));
        Ok(facts)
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
        self.wait_for_next(max_wait, false).await;
    }

    /// The same, but the page's own motion does not end it.
    pub(crate) async fn wait_for_news(&self, max_wait: Duration) {
        self.wait_for_next(max_wait, true).await;
    }

    async fn wait_for_next(&self, max_wait: Duration, news_only: bool) {
        if self.top_world().await.is_err() {
            // A page that cannot answer at all must not turn the caller's loop into a spin.
            return self.next_change(max_wait, news_only).await;
        }
        let drawn = async {
            self.next_change(max_wait, news_only).await;
            self.next_frame().await;
        };
        let _ = timeout(max_wait + TIMER_SLACK, drawn).await;
    }

    /// Ends when a frame changes or navigates, or after `max_wait`. It watches from now, not from when it is polled.
    pub(crate) fn next_change(&self, max_wait: Duration, news_only: bool) -> impl Future<Output = ()> {
        let places = |state: &State| {
            let mut documents: Vec<_> = state.frames.values().map(|frame| frame.document).collect();
            documents.sort_unstable();
            (state.top().url.clone(), documents, state.interruption().is_some())
        };
        let before = places(&self.page.state());
        let mut signals = vec![self.page.wait_until(move |state| places(state) != before).boxed()];
        for world in self.worlds().into_iter().take(MAX_PROBED_FRAMES) {
            let changed = world.call(script::next_change(ms(max_wait), news_only));
            signals.push(Box::pin(async {
                if changed.await.is_err() {
                    std::future::pending::<()>().await;
                }
            }));
        }
        timeout(max_wait, select_all(signals)).map(drop)
    }

    /// Waits until the page has drawn once more.
    pub(crate) async fn next_frame(&self) {
        let top = self.page.state().top().clone();
        let drawn = async { self.call_script(&*self.world(&top).await?, script::next_frame()).await };
        let _ = timeout(PROBE_TIMEOUT, self.in_document(&top, drawn)).await;
    }
}
