//! Judging one piece of pending work: whether to wait for it, only to tell of it, or neither. Times are in milliseconds.

use super::facts::{Facts, SETTLE_TIMEOUT, WaitMode};
use crate::script::{Work, WorkKind};

/// Work that is due within this time is simply part of an action's answer.
pub(super) const PROMPT: f64 = 1050.0;
/// Once an action has shown a result, a timer this long is taken to be clearing up after it.
const CLEAN_UP_DELAY: f64 = 5000.0;
/// The same if that result is a toast.
const TOAST_DELAY: f64 = 2000.0;
/// A longer timer, or a longer silence on a connection, is idle.
const IDLE_DELAY: f64 = 10_000.0;
/// For this long, work is followed that a later action has overtaken, and so is the pause before a retry.
const MEMORY: f64 = 30_000.0;
/// How long to wait for each piece of work once a new document shows content: any of it may be a long poll.
pub(super) const GRACE: f64 = 600.0;
/// The same once the page is seen to poll.
const POLLING_GRACE: f64 = 200.0;
/// How long to wait for a new document's frames and scripts, which always end.
const LOADING_GRACE: f64 = 1500.0;
/// Requests with such pauses between them are a poll, even if they add to the page.
const POLL_PAUSE: f64 = 1000.0;
/// A socket has no end of an answer. It has ended after this many times its longest gap, and no less than the next.
const GAPS_OF_SILENCE: f64 = 2.5;
const MIN_SILENCE: f64 = 700.0;
/// The same for a caller who has asked to wait.
const MIN_PATIENT_SILENCE: f64 = 2000.0;
/// The same after a message that changed nothing.
const MESSAGE_SILENCE: f64 = 250.0;
/// A frame that is out of view never runs its animation frame callbacks, so they are awaited only this long.
const ANIMATION_FRAME_TIMEOUT: f64 = 200.0;
/// A timer up to this long only yields to the event loop.
const YIELD_DELAY: f64 = 20.0;
/// The times between two steps of a scripted animation.
const MIN_ANIMATION_STEP: f64 = 25.0;
const MAX_ANIMATION_STEP: f64 = 260.0;
/// A script that has slept this often with no effect is looping.
const MAX_SLEEPS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum WorkStatus {
    /// The page's own, or as good as ended.
    Idle,
    /// Unfinished. An answer names it, and only `wait` waits for it.
    Busy,
    Awaited,
}

use WorkStatus::{Awaited, Busy, Idle};

fn awaited_if(condition: bool, otherwise: WorkStatus) -> WorkStatus {
    if condition { Awaited } else { otherwise }
}

fn busy_if(condition: bool) -> WorkStatus {
    if condition { Busy } else { Idle }
}

/// For work of the latest action or, before any, of the page's loading. `quiet` is the time since the page changed.
pub(super) fn of_latest(work: &Work, facts: &Facts, quiet: f64) -> WorkStatus {
    if work.from_load {
        return of_loading(work, facts);
    }
    match of_action(work, facts, quiet) {
        // A reader has not started it, and waits only for what is adding to the page or has just been asked for.
        status @ (Awaited | Busy) if facts.mode == WaitMode::Reading => {
            let is_fresh = status == Awaited && work.lineage_age < SETTLE_TIMEOUT;
            awaited_if(is_fresh || (uses_network(work) && is_growing(work, facts)), busy_if(uses_network(work)))
        }
        status => status,
    }
}

/// For work that a later action has overtaken. No action waits for it.
pub(super) fn of_earlier(work: &Work, facts: &Facts) -> WorkStatus {
    let is_following = matches!(facts.mode, WaitMode::Following(_));
    if work.from_load {
        let is_arriving = uses_network(work) && is_growing(work, facts) && of_loading(work, facts) != Idle;
        return busy_if(is_following && is_arriving);
    }
    if work.lineage_age > MEMORY && !(uses_network(work) && is_growing(work, facts)) {
        return Idle;
    }
    let unaffected = Facts { elapsed: work.lineage_age, mode: facts.mode, changes: 1, ..Facts::default() };
    match of_action(work, &unaffected, f64::INFINITY) {
        Idle => Idle,
        _ => busy_if(is_following || uses_network(work)),
    }
}

fn of_action(work: &Work, facts: &Facts, quiet: f64) -> WorkStatus {
    let expects_more = facts.changes == 0 || facts.shows_progress || facts.unready;
    match work.kind {
        WorkKind::Request if work.may_be_beacon => {
            let is_following = matches!(facts.mode, WaitMode::Following(_));
            awaited_if(work.age < if is_following { SETTLE_TIMEOUT } else { GRACE }, Idle)
        }
        WorkKind::Request | WorkKind::Resource => Awaited,
        WorkKind::Stream => awaited_if(expects_more || work.age.min(work.since_change) < PROMPT, Busy),
        WorkKind::Message | WorkKind::Push => of_messages(work, facts),
        WorkKind::Reply => awaited_if(work.age < PROMPT, busy_if(expects_more && work.age < IDLE_DELAY)),
        WorkKind::Task => awaited_if(work.age < PROMPT, Idle),
        WorkKind::Animation => awaited_if(work.delay <= PROMPT, Idle),
        WorkKind::Frame if work.age >= ANIMATION_FRAME_TIMEOUT => Idle,
        _ if is_scripted_loop(work) => of_scripted_loop(work, facts, quiet),
        WorkKind::Frame => Awaited,
        WorkKind::Timer | WorkKind::Sleep | WorkKind::Interval => of_timer(work, facts, expects_more),
    }
}

fn of_timer(work: &Work, facts: &Facts, expects_more: bool) -> WorkStatus {
    if work.delay <= PROMPT {
        return Awaited;
    }
    let is_work = if work.retry {
        work.delay <= MEMORY
    } else if work.idle {
        false
    } else if expects_more || work.kind != WorkKind::Timer || work.fed {
        work.delay <= IDLE_DELAY
    } else {
        work.delay < if facts.shows_toast { TOAST_DELAY } else { CLEAN_UP_DELAY }
    };
    let is_due_in_time = facts.elapsed + work.delay - work.age < SETTLE_TIMEOUT;
    awaited_if(is_work && is_due_in_time && (expects_more || work.retry), busy_if(is_work))
}

/// Whether it is a timer or frame callback that keeps scheduling itself, with no request in between.
fn is_scripted_loop(work: &Work) -> bool {
    let max_repeats = match work.kind {
        WorkKind::Sleep if !work.writes && f64::from(work.repeats) * work.delay < SETTLE_TIMEOUT => MAX_SLEEPS,
        _ if work.delay > YIELD_DELAY => 1,
        _ => 2,
    };
    work.repeats >= max_repeats && !work.fed
}

/// It is an animation, a countdown or a progress bar while it changes the page, and noise otherwise.
fn of_scripted_loop(work: &Work, facts: &Facts, quiet: f64) -> WorkStatus {
    let step = work.delay.max(MIN_ANIMATION_STEP);
    let is_animation = work.delay <= MAX_ANIMATION_STEP;
    if is_animation && facts.elapsed < PROMPT && quiet <= 2.0 * step {
        return Awaited;
    }
    // A busy machine delays the next step, so only the time before that step was set counts.
    let is_changing = work.since_change - work.age <= (2.0 * step.max(work.gap)).max(MESSAGE_SILENCE);
    let has_yet_to_draw = work.kind == WorkKind::Frame && facts.changes == 0 && work.lineage_age < SETTLE_TIMEOUT;
    let is_promised = has_yet_to_draw || (facts.shows_progress && work.lineage_age < IDLE_DELAY);
    busy_if(work.delay <= IDLE_DELAY && (is_promised || (is_changing && (work.writes || is_animation))))
}

fn of_messages(work: &Work, facts: &Facts) -> WorkStatus {
    let is_answered = work.since_change < work.lineage_age;
    let is_asked = work.kind == WorkKind::Message;
    let is_flowing = is_asked && work.repeats > 0 && work.age < MESSAGE_SILENCE && work.lineage_age < 2.0 * PROMPT;
    if is_flowing || (is_answered && work.since_change < silence(work, facts)) {
        return Awaited;
    }
    let silent_for = work.since_change.min(work.lineage_age);
    if facts.shows_progress || facts.unready {
        return awaited_if(silent_for < if facts.unready { MEMORY } else { IDLE_DELAY }, Idle);
    }
    let is_following = matches!(facts.mode, WaitMode::Following(_));
    let may_be_answered = is_asked && (work.repeats == 0 || (is_following && silent_for < SETTLE_TIMEOUT));
    let is_outstanding = may_be_answered || facts.changes == 0;
    if is_answered || !(is_asked || is_outstanding) {
        return Idle;
    }
    awaited_if(silent_for < PROMPT, busy_if(is_outstanding && silent_for < IDLE_DELAY))
}

/// How long a connection must have left the page alone for its answer to be over.
fn silence(work: &Work, facts: &Facts) -> f64 {
    if facts.has_just_finished {
        return MIN_SILENCE;
    }
    let is_patient = matches!(facts.mode, WaitMode::Following(_) | WaitMode::Reading);
    (GAPS_OF_SILENCE * work.gap).clamp(if is_patient { MIN_PATIENT_SILENCE } else { MIN_SILENCE }, SETTLE_TIMEOUT)
}

/// A page's loading owns all its work, polls and clocks included, so that is judged by its effect.
fn of_loading(work: &Work, facts: &Facts) -> WorkStatus {
    let is_reading = facts.mode == WaitMode::Reading;
    let is_first_round = work.repeats == 0;
    match work.kind {
        WorkKind::Request if facts.awaits_content() => Awaited,
        WorkKind::Request if is_poll(work) => Idle,
        WorkKind::Request => {
            let grace = if is_reading {
                SETTLE_TIMEOUT
            } else if facts.polls() && is_first_round {
                POLLING_GRACE
            } else {
                GRACE
            };
            let is_needed = facts.unready || (is_reading && facts.is_bare()) || !facts.new_document;
            let is_next_part = !is_first_round && work.since_growth < SETTLE_TIMEOUT;
            let is_streaming = work.since_change < work.age && is_growing(work, facts);
            awaited_if(work.age < grace || is_needed || is_next_part || is_streaming, Busy)
        }
        WorkKind::Resource => {
            let grace = if facts.loading || is_reading { LOADING_GRACE } else { GRACE };
            awaited_if(work.age < grace || facts.unready || !facts.new_document, Busy)
        }
        WorkKind::Stream | WorkKind::Message | WorkKind::Push => {
            let is_new = work.kind == WorkKind::Message && work.lineage_age < GRACE;
            let is_talking = is_new && (is_first_round || work.age < MESSAGE_SILENCE);
            let has_sent_unseen = work.kind == WorkKind::Stream && !is_first_round;
            let is_early = !work.writes && work.lineage_age < SETTLE_TIMEOUT;
            let may_fill = is_reading && is_early && (facts.is_sparse() || has_sent_unseen);
            let is_undrawn = facts.text_length == Some(0) || (facts.is_bare() && !work.writes);
            let must_fill = facts.awaits_content() || (is_reading && is_undrawn);
            awaited_if(is_talking || may_fill || must_fill || is_growing(work, facts), Idle)
        }
        WorkKind::Task | WorkKind::Reply => awaited_if(work.age < GRACE, Idle),
        WorkKind::Animation => awaited_if(work.delay <= GRACE && facts.elapsed + work.delay <= PROMPT, Idle),
        WorkKind::Frame => awaited_if(work.repeats < 2 && work.age < ANIMATION_FRAME_TIMEOUT, Idle),
        WorkKind::Timer | WorkKind::Sleep | WorkKind::Interval => of_loading_timer(work, facts),
    }
}

fn of_loading_timer(work: &Work, facts: &Facts) -> WorkStatus {
    let is_reading = facts.mode == WaitMode::Reading;
    let due = work.lineage_age - work.age + work.delay;
    if work.retry && work.delay <= IDLE_DELAY && (facts.is_sparse() || facts.unready) {
        return awaited_if(is_reading, of_timer(work, facts, true));
    }
    if work.fed {
        let awaits_job = facts.awaits_content() && work.delay <= IDLE_DELAY;
        return awaited_if(awaits_job || !is_poll(work), Idle);
    }
    if work.repeats > u32::from(work.delay <= YIELD_DELAY) {
        // Rows that a timer adds may be a long list that is drawn in parts, or a feed that never ends.
        let adds = work.writes && work.since_growth < 2.0 * work.delay.max(MESSAGE_SILENCE);
        return if is_reading && adds { awaited_if(work.lineage_age < SETTLE_TIMEOUT, Busy) } else { Idle };
    }
    let is_prompt = work.delay <= GRACE && due <= PROMPT && facts.elapsed - work.age <= PROMPT;
    let may_be_paging = work.delay < POLL_PAUSE && work.kind == WorkKind::Sleep && work.since_growth < work.age + GRACE;
    let may_fill = is_reading && (facts.is_sparse() || facts.unready || work.kind == WorkKind::Sleep) && !work.idle;
    let max_due = if facts.unready && facts.is_sparse() { IDLE_DELAY } else { 2.0 * PROMPT };
    awaited_if(is_prompt || may_be_paging || (may_fill && due <= max_due), Idle)
}

/// Whether a request of the page's loading, or the pause before one, is a round of a poll and not the next part of a list.
fn is_poll(work: &Work) -> bool {
    if work.repeats == 0 {
        return false;
    }
    let is_paused = work.pause > YIELD_DELAY;
    let last_round_added = work.since_growth < work.age + work.pause + GRACE;
    if work.again {
        is_paused || !last_round_added || work.age > GRACE
    } else {
        work.pause >= POLL_PAUSE || (is_paused && !last_round_added)
    }
}

fn is_growing(work: &Work, facts: &Facts) -> bool {
    work.since_growth < silence(work, facts)
}

fn uses_network(work: &Work) -> bool {
    use WorkKind::{Message, Push, Request, Stream};
    work.fed || work.retry || matches!(work.kind, Request | Stream | Message | Push)
}
