//! Deciding from the facts whether a page has settled. Pure: times come in as numbers, in milliseconds.
//!
//! We wait for all new work, except what provably descends from work older than the action (the tracker leaves that
//! out). Unknown work then costs time, not correctness.

use crate::clip;
use crate::script::{Work, WorkKind};

/// After this we answer with what there is, and say what is still busy.
const LIMIT: f64 = 3000.0;
/// A document that is still arriving is worth more patience while it shows nothing, or keeps growing.
const BLANK_LIMIT: f64 = 10_000.0;
/// A timer or animation that ends later than this is not the action's result but a clock of the page's own.
const SOON: f64 = 1050.0;
/// What a new document that shows content gives to each piece of its work: any of it may be a long poll.
const GRACE: f64 = 600.0;
/// What it gives once it is seen to poll: it is past its loading, and what stays open is most likely more of the same.
const POLLING_GRACE: f64 = 200.0;
/// What it gives to its frames and scripts, which always end.
const LOADING_GRACE: f64 = 1500.0;
/// A server that draws the page over a socket answers in many messages. After this long without one, it has finished.
const LULL: f64 = 250.0;
/// Without a tracker, this long without a change must stand for "no timer is due".
const QUIET: f64 = 150.0;

/// The state of a tab after a frame and a task.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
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
pub(super) struct Judge {
    changes: Option<u64>,
    last_change: f64,
}

impl Judge {
    pub fn weigh(&mut self, facts: &Facts) -> Verdict {
        if self.changes.replace(facts.changes) != Some(facts.changes) {
            self.last_change = facts.elapsed;
        }
        let quiet = facts.elapsed - self.last_change;
        let awaited: Vec<_> = facts.work.iter().filter(|work| is_awaited(work, facts, quiet)).collect();
        let unsure = !facts.tracked && quiet < QUIET && facts.elapsed < SOON;
        let arriving = facts.new_document && (facts.parsing || (facts.loading && facts.elapsed < GRACE));
        let limit =
            if (facts.unready && facts.loading) || (facts.parsing && quiet < SOON) { BLANK_LIMIT } else { LIMIT };
        if (facts.unready || arriving || unsure || !awaited.is_empty()) && facts.elapsed < limit {
            return Verdict::Wait;
        }
        let is_open = |work: &&Work| matches!(work.kind, WorkKind::Request | WorkKind::Resource) && work.repeats < 2;
        let mut busy: Vec<_> = facts.work.iter().filter(is_open).chain(awaited).map(Work::name).collect();
        busy.extend(facts.parsing.then(|| "the document is still arriving".into()));
        busy.extend(facts.unready.then(|| "the page is empty or says that it is loading".into()));
        busy.sort();
        busy.dedup();
        busy.truncate(4);
        Verdict::Settled(busy)
    }
}

fn is_awaited(work: &Work, facts: &Facts, quiet: f64) -> bool {
    let Work { kind, age, delay, repeats, .. } = *work;
    let shows_content = facts.new_document && !facts.unready;
    let rounds = match kind {
        WorkKind::Request => 3,
        WorkKind::Timer if delay > 20.0 => 1,
        _ => 2,
    };
    if repeats >= rounds {
        // A chain that keeps rescheduling itself is a scripted animation while it changes the page, and noise otherwise.
        return !shows_content && facts.elapsed < SOON && delay <= SOON / 4.0 && quiet <= 2.0 * delay.max(25.0);
    }
    match kind {
        WorkKind::Timer | WorkKind::Animation if shows_content => delay <= GRACE && facts.elapsed - age + delay <= SOON,
        WorkKind::Timer | WorkKind::Animation => delay <= SOON,
        WorkKind::Request if shows_content => {
            let polls = facts.work.iter().any(|work| work.again);
            !work.again && age < if polls { POLLING_GRACE } else { GRACE }
        }
        WorkKind::Resource if shows_content && !facts.loading => age < GRACE,
        WorkKind::Resource if shows_content => age < LOADING_GRACE,
        WorkKind::Request | WorkKind::Resource => true,
        // A frame that is out of view draws nothing.
        WorkKind::Frame => age < 200.0,
        WorkKind::Talk => age < LULL && delay < if shows_content { GRACE } else { 2.0 * SOON },
        WorkKind::Stream => age < GRACE,
        WorkKind::Task | WorkKind::Answer => age < if shows_content { GRACE } else { SOON },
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
    fn settle(page: impl Fn(f64, &mut Facts)) -> (u32, Vec<String>) {
        let mut judge = Judge::default();
        let verdict = |ms: u32| {
            let mut facts = Facts { elapsed: ms.into(), tracked: true, ..Facts::default() };
            page(ms.into(), &mut facts);
            match judge.weigh(&facts) {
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
        let page = |now, facts: &mut Facts| {
            facts.work.extend(
                (now < 300.0).then(|| Work::new(WorkKind::Timer, "", now, 300.0)).or(request(now, 300.0, 1700.0)),
            );
        };
        assert_eq!(settle(page), (1700, vec![]));
    }

    #[test]
    fn a_sockets_answer_is_heard_out_unless_it_never_ends() {
        let page = |last: f64| {
            move |now: f64, facts: &mut Facts| {
                facts.work.push(Work::new(WorkKind::Talk, "", (now - last).max(0.0), now.min(last)))
            }
        };
        assert_eq!([400.0, 9e9].map(|last| settle(page(last))), [(660, vec![]), (2100, vec![])]);
    }

    #[test]
    fn a_distant_timer_is_not_awaited() {
        assert_eq!(settle(|now, facts| facts.work.push(Work::new(WorkKind::Timer, "", now, 5000.0))).0, 0);
    }

    #[test]
    fn an_actions_endless_request_gets_the_full_wait_and_is_named() {
        assert_eq!(settle(|now, facts| facts.work.extend(request(now, 0.0, 9e9))), (3000, vec![r#""/stock""#.into()]));
    }

    #[test]
    fn a_new_documents_long_poll_gets_a_grace_unless_the_page_is_a_shell() {
        let page = |shell: bool| {
            move |now, facts: &mut Facts| {
                (facts.new_document, facts.unready) = (true, shell && now < 2000.0);
                facts.work.extend(request(now, 0.0, 9e9));
            }
        };
        assert_eq!((settle(page(false)).0, settle(page(true)).0), (600, 2000));
    }

    #[test]
    fn a_new_document_that_polls_is_past_its_loading() {
        let page = |now, facts: &mut Facts| {
            facts.new_document = true;
            facts.work.extend(request(now, 0.0, 9e9));
            facts.work.extend(request(now, 100.0, 9e9).map(|poll| Work { repeats: 1, again: true, ..poll }));
        };
        assert_eq!(settle(page).0, 200);
    }

    #[test]
    fn a_chain_is_awaited_only_while_it_changes_the_page() {
        let page = |changing_until: f64| {
            move |now: f64, facts: &mut Facts| {
                facts.changes = now.min(changing_until) as u64;
                facts.work.push(Work { repeats: 5, ..Work::new(WorkKind::Frame, "", 0.0, 0.0) });
            }
        };
        assert_eq!([0.0, 400.0, 9e9].map(|until| settle(page(until)).0), [60, 460, 1060]);
    }

    #[test]
    fn without_a_tracker_a_quiet_period_stands_in() {
        assert_eq!(settle(|now, facts| (facts.tracked, facts.changes) = (false, now.min(100.0) as u64)).0, 260);
    }
}
