//! Deciding from its activity whether a page has settled. Pure: times come in as numbers, in milliseconds.
//!
//! We wait for all new work, except what provably descends from work older than the action (the tracker leaves that
//! out). Unknown work then costs time, not correctness.

use crate::clip;
use crate::script::{Work, WorkKind};

/// After this we answer with what there is, and say what is still busy.
const SETTLE_TIMEOUT: f64 = 3000.0;
/// A document that is still arriving gets this long while it shows nothing, or keeps growing.
const BLANK_PAGE_TIMEOUT: f64 = 10_000.0;
/// A timer or animation that ends later than this is taken to be the page's own, not the action's result.
const MAX_TIMER_DELAY: f64 = 1050.0;
/// How long to wait for each piece of work once a new document shows content: any of it may be a long poll.
const GRACE: f64 = 600.0;
/// How long to wait for an open request once the page is polling.
const POLLING_GRACE: f64 = 200.0;
/// How long to wait for a new document's frames and scripts, which always end.
const LOADING_GRACE: f64 = 1500.0;
/// A server that draws the page over a socket answers in many messages. After this long without one, it has finished.
const SOCKET_IDLE: f64 = 250.0;
/// Without a tracker, this long without a change must stand for "no timer is due".
const QUIET_PERIOD: f64 = 150.0;
/// A frame that is out of view never runs its animation frame callbacks, so they are awaited only this long.
const ANIMATION_FRAME_TIMEOUT: f64 = 200.0;
/// A timer up to this long only yields to the event loop.
const YIELD_DELAY: f64 = 20.0;
/// The shortest time that is assumed between two steps of a scripted animation.
const MIN_ANIMATION_STEP: f64 = 25.0;
const MAX_BUSY_NAMES: usize = 4;

/// The state of a tab after a frame and a task.
#[derive(Clone, Debug, Default)]
pub(super) struct Activity {
    /// Since the action, or since the document arrived.
    pub elapsed: f64,
    pub new_document: bool,
    pub tracked: bool,
    pub parsing: bool,
    /// Whether the load event is still to come.
    pub loading: bool,
    /// Whether it is an empty shell, or has begun to say that it is loading.
    pub unready: bool,
    /// A count of its changes.
    pub changes: u64,
    pub work: Vec<Work>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Wait,
    /// Answer now, and mention what is still busy.
    Settled(Vec<String>),
}

/// Judges one document after one action.
#[derive(Default)]
pub(super) struct SettleCheck {
    changes: Option<u64>,
    last_change: f64,
}

impl SettleCheck {
    pub fn verdict(&mut self, activity: &Activity) -> Verdict {
        if self.changes.replace(activity.changes) != Some(activity.changes) {
            self.last_change = activity.elapsed;
        }
        let quiet = activity.elapsed - self.last_change;
        let awaited: Vec<_> = activity.work.iter().filter(|work| is_awaited(work, activity, quiet)).collect();
        let awaits_quiet = !activity.tracked && quiet < QUIET_PERIOD && activity.elapsed < MAX_TIMER_DELAY;
        let arriving = activity.new_document && (activity.parsing || (activity.loading && activity.elapsed < GRACE));
        let limit = if (activity.unready && activity.loading) || (activity.parsing && quiet < MAX_TIMER_DELAY) {
            BLANK_PAGE_TIMEOUT
        } else {
            SETTLE_TIMEOUT
        };
        if (activity.unready || arriving || awaits_quiet || !awaited.is_empty()) && activity.elapsed < limit {
            return Verdict::Wait;
        }
        let is_open = |work: &&Work| matches!(work.kind, WorkKind::Request | WorkKind::Resource) && work.repeats < 2;
        let mut busy: Vec<_> = activity.work.iter().filter(is_open).chain(awaited).map(Work::name).collect();
        if activity.parsing {
            busy.push("the document is still arriving".into());
        }
        if activity.unready {
            busy.push("the page is empty or says that it is loading".into());
        }
        busy.sort();
        busy.dedup();
        busy.truncate(MAX_BUSY_NAMES);
        Verdict::Settled(busy)
    }
}

fn is_awaited(work: &Work, activity: &Activity, quiet: f64) -> bool {
    let Work { kind, age, delay, repeats, .. } = *work;
    let shows_content = activity.new_document && !activity.unready;
    let max_repeats = match kind {
        WorkKind::Request => 3,
        WorkKind::Timer if delay > YIELD_DELAY => 1,
        _ => 2,
    };
    if repeats >= max_repeats {
        // A chain that reschedules itself is a scripted animation while it changes the page, and noise otherwise.
        return !shows_content
            && activity.elapsed < MAX_TIMER_DELAY
            && delay <= MAX_TIMER_DELAY / 4.0
            && quiet <= 2.0 * delay.max(MIN_ANIMATION_STEP);
    }
    match kind {
        WorkKind::Timer | WorkKind::Animation if shows_content => {
            delay <= GRACE && activity.elapsed - age + delay <= MAX_TIMER_DELAY
        }
        WorkKind::Timer | WorkKind::Animation => delay <= MAX_TIMER_DELAY,
        WorkKind::Request if shows_content => {
            let polls = activity.work.iter().any(|work| work.again);
            !work.again && age < if polls { POLLING_GRACE } else { GRACE }
        }
        WorkKind::Resource if shows_content && !activity.loading => age < GRACE,
        WorkKind::Resource if shows_content => age < LOADING_GRACE,
        WorkKind::Request | WorkKind::Resource => true,
        WorkKind::Frame => age < ANIMATION_FRAME_TIMEOUT,
        WorkKind::Message => age < SOCKET_IDLE && delay < if shows_content { GRACE } else { 2.0 * MAX_TIMER_DELAY },
        WorkKind::Stream => age < GRACE,
        WorkKind::Task | WorkKind::Reply => age < if shows_content { GRACE } else { MAX_TIMER_DELAY },
    }
}

impl Work {
    pub fn new(kind: WorkKind, label: &str, age: f64, delay: f64) -> Self {
        Self { kind, label: label.into(), age, delay, repeats: 0, again: false }
    }

    fn name(&self) -> String {
        match self.kind {
            WorkKind::Request | WorkKind::Resource if self.label.is_empty() => "a request".into(),
            WorkKind::Request | WorkKind::Resource => crate::quote(&clip(&self.label, 80)),
            WorkKind::Animation => "an animation".into(),
            _ => "the page's scripts".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Probes every 20 ms, and gives the time of the answer with what it calls busy.
    fn settle(page: impl Fn(f64, &mut Activity)) -> (u32, Vec<String>) {
        let mut check = SettleCheck::default();
        let verdict = |ms: u32| {
            let mut activity = Activity { elapsed: ms.into(), tracked: true, ..Activity::default() };
            page(ms.into(), &mut activity);
            match check.verdict(&activity) {
                Verdict::Settled(busy) => Some((ms, busy)),
                Verdict::Wait => None,
            }
        };
        (0..20_000).step_by(20).find_map(verdict).expect("every page settles")
    }

    fn request(now: f64, from: f64, to: f64) -> Option<Work> {
        (from..to).contains(&now).then(|| Work::new(WorkKind::Request, "/stock", now - from, 0.0))
    }

    #[test]
    fn an_action_with_no_work_is_answered_at_once() {
        assert_eq!(settle(|_, _| {}), (0, vec![]));
    }

    #[test]
    fn a_debounce_and_the_request_that_follows_it_are_awaited() {
        let page = |now, activity: &mut Activity| {
            activity.work.extend(
                (now < 300.0).then(|| Work::new(WorkKind::Timer, "", now, 300.0)).or(request(now, 300.0, 1700.0)),
            );
        };
        assert_eq!(settle(page), (1700, vec![]));
    }

    #[test]
    fn socket_messages_are_awaited_until_they_pause_or_time_out() {
        let page = |last: f64| {
            move |now: f64, activity: &mut Activity| {
                activity.work.push(Work::new(WorkKind::Message, "", (now - last).max(0.0), now.min(last)))
            }
        };
        assert_eq!([400.0, 9e9].map(|last| settle(page(last))), [(660, vec![]), (2100, vec![])]);
    }

    #[test]
    fn a_distant_timer_is_not_awaited() {
        assert_eq!(settle(|now, activity| activity.work.push(Work::new(WorkKind::Timer, "", now, 5000.0))).0, 0);
    }

    #[test]
    fn an_actions_endless_request_gets_the_full_wait_and_is_named() {
        assert_eq!(
            settle(|now, activity| activity.work.extend(request(now, 0.0, 9e9))),
            (3000, vec![r#""/stock""#.into()])
        );
    }

    #[test]
    fn a_new_documents_long_poll_gets_a_grace_unless_the_page_is_a_shell() {
        let page = |shell: bool| {
            move |now, activity: &mut Activity| {
                activity.new_document = true;
                activity.unready = shell && now < 2000.0;
                activity.work.extend(request(now, 0.0, 9e9));
            }
        };
        assert_eq!((settle(page(false)).0, settle(page(true)).0), (600, 2000));
    }

    #[test]
    fn a_new_document_that_polls_gets_a_shorter_grace() {
        let page = |now, activity: &mut Activity| {
            activity.new_document = true;
            activity.work.extend(request(now, 0.0, 9e9));
            activity.work.extend(request(now, 100.0, 9e9).map(|poll| Work { repeats: 1, again: true, ..poll }));
        };
        assert_eq!(settle(page).0, 200);
    }

    #[test]
    fn a_chain_is_awaited_only_while_it_changes_the_page() {
        let page = |changing_until: f64| {
            move |now: f64, activity: &mut Activity| {
                activity.changes = now.min(changing_until) as u64;
                activity.work.push(Work { repeats: 5, ..Work::new(WorkKind::Frame, "", 0.0, 0.0) });
            }
        };
        assert_eq!([0.0, 400.0, 9e9].map(|until| settle(page(until)).0), [60, 460, 1060]);
    }

    #[test]
    fn without_a_tracker_a_quiet_period_is_awaited() {
        assert_eq!(
            settle(|now, activity| (activity.tracked, activity.changes) = (false, now.min(100.0) as u64)).0,
            260
        );
    }
}
