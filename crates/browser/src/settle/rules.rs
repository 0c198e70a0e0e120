//! Deciding from the facts whether a tab has settled. Pure: times come in as numbers, in milliseconds.
//!
//! We wait for all new work, except what provably descends from work older than the action. Unknown work then costs
//! time, not correctness. A budget ends the waiting, but not the telling.

use super::facts::{Facts, SETTLE_TIMEOUT, WaitMode};
use super::status::{self, GRACE, PROMPT, WorkStatus};
use crate::script::{Work, WorkKind};
use crate::{clip, quote};

/// For a document that is still arriving while it shows nothing or keeps growing, and for one that is to be read.
const LOADING_TIMEOUT: f64 = 10_000.0;
const BRIEF_TIMEOUT: f64 = 500.0;
/// Without a tracker, this long without a change must stand for "no timer is due".
const QUIET_PERIOD: f64 = 150.0;
/// Changes this soon after a loading indicator was last seen are part of its going.
const FINISHING_TIME: f64 = 400.0;
const MAX_BUSY_NAMES: usize = 4;
const MAX_LABEL_CHARS: usize = 80;

/// What a page has yet to finish when waiting ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unfinished {
    /// Each thing in a few words. Empty if the page has settled.
    pub names: Vec<String>,
    /// Whether time ran out on work that was being waited for.
    pub is_cut_short: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Wait,
    Answer(Unfinished),
}

/// Judges one document through one wait.
#[derive(Default)]
pub(super) struct SettleCheck {
    changes: Option<u64>,
    last_change: f64,
    /// When it was last seen to be loading.
    last_unready: Option<f64>,
}

impl SettleCheck {
    pub fn verdict(&mut self, facts: &mut Facts) -> Verdict {
        if self.changes.replace(facts.changes) != Some(facts.changes) {
            self.last_change = facts.elapsed;
        }
        if facts.says_loading && !facts.is_bare() {
            self.last_unready = Some(facts.elapsed);
        }
        facts.has_just_finished = self.last_unready.is_some_and(|at| self.last_change - at < FINISHING_TIME);
        let facts = &*facts;
        let quiet = facts.elapsed - self.last_change;
        let latest = facts.work.iter().map(|work| (work, status::of_latest(work, facts, quiet)));
        let earlier = facts.earlier.iter().map(|work| (work, status::of_earlier(work, facts)));
        let unfinished: Vec<_> = latest.chain(earlier).filter(|(_, status)| *status != WorkStatus::Idle).collect();

        let is_following = matches!(facts.mode, WaitMode::Following(_));
        let awaits_work = unfinished.iter().any(|(_, status)| is_following || *status == WorkStatus::Awaited);
        let awaits_quiet = !facts.tracked && quiet < QUIET_PERIOD && facts.elapsed < PROMPT;
        let awaits_load = facts.parsing || (facts.loading && facts.elapsed < GRACE);
        // An indicator with no work behind it may be there for good.
        let awaits_indicator = facts.unready && (is_following || facts.loading || facts.elapsed < SETTLE_TIMEOUT);
        if (awaits_work || awaits_quiet || awaits_load || awaits_indicator) && has_time(facts, quiet) {
            return Verdict::Wait;
        }

        let mut names: Vec<_> = unfinished.iter().filter_map(|(work, _)| name(work)).collect();
        if facts.parsing {
            names.push("the document is still arriving".into());
        }
        if facts.unready {
            names.push("the page is empty or says that it is loading".into());
        }
        if names.is_empty() && !unfinished.is_empty() {
            names.push("the page's scripts".into());
        }
        names.sort();
        names.dedup();
        names.truncate(MAX_BUSY_NAMES);
        Verdict::Answer(Unfinished { names, is_cut_short: awaits_work || facts.parsing })
    }
}

fn has_time(facts: &Facts, quiet: f64) -> bool {
    let is_arriving = (facts.unready && facts.loading) || (facts.parsing && quiet < PROMPT);
    match facts.mode {
        WaitMode::Action if is_arriving => facts.elapsed < LOADING_TIMEOUT,
        WaitMode::Action => facts.elapsed < SETTLE_TIMEOUT,
        WaitMode::Brief => facts.waited < BRIEF_TIMEOUT,
        WaitMode::Following(limit) => facts.waited < limit,
        WaitMode::Reading => facts.waited < LOADING_TIMEOUT,
    }
}

/// `None` for the small steps of a script.
fn name(work: &Work) -> Option<String> {
    let address = quote(&clip(&work.label, MAX_LABEL_CHARS));
    let seconds = ((work.delay - work.age) / 1000.0).ceil().max(1.0);
    Some(match work.kind {
        WorkKind::Request | WorkKind::Resource if work.label.is_empty() => "a request".into(),
        WorkKind::Request | WorkKind::Resource => address,
        WorkKind::Stream if work.label.is_empty() => "a stream".into(),
        WorkKind::Stream => format!("the stream {address}"),
        WorkKind::Message | WorkKind::Push => "an answer on an open connection".into(),
        WorkKind::Animation => "an animation".into(),
        WorkKind::Task | WorkKind::Reply | WorkKind::Frame => return None,
        _ if work.retry => format!("another try in {seconds} s"),
        _ if work.fed => "a poll".into(),
        _ if work.repeats > 0 => "a script that keeps changing the page".into(),
        _ => format!("a timer that is due in {seconds} s"),
    })
}

#[cfg(test)]
mod tests;
