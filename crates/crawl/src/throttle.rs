//! How fast one host is asked. Pure: it is given the time, in milliseconds, and what the host did.

use serde::{Deserialize, Serialize};
use webrain_net::retry::{MAX_RETRY_AFTER, RetryCause};

/// A host that answers within this time shows no sign of load.
const QUICK_MS: i64 = 100;
const MAX_LATENCY_GAP_MS: i64 = 5_000;
/// The first and the widest gap after an error, and after a request to slow down.
const ERROR_GAPS_MS: (i64, i64) = (50, 1_000);
const BUSY_GAPS_MS: (i64, i64) = (250, 2_000);
/// The longest pause that a `Retry-After` gets.
const MAX_PAUSE_MS: i64 = MAX_RETRY_AFTER.as_millis() as i64;

/// What a request showed of its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    /// No request was made.
    None,
    /// It answered after this many milliseconds.
    Answered(i64),
    /// It refused, or answered with a challenge.
    Refused,
    /// It answered with status 500.
    Failed,
    /// It did so again for one page, which says more of the page than of the host's load.
    FailedAgain,
    /// It asked for fewer requests, and perhaps for a pause of this many milliseconds.
    Busy(Option<i64>),
    /// It, or the server behind it, did not answer.
    NoResponse,
}

impl From<RetryCause> for Signal {
    fn from(cause: RetryCause) -> Self {
        match cause {
            RetryCause::RateLimited(asked) | RetryCause::Unavailable(asked) => {
                Self::Busy(asked.map(|pause| pause.as_millis() as i64))
            }
            RetryCause::ServerError => Self::Failed,
            RetryCause::Connection | RetryCause::Timeout => Self::NoResponse,
        }
    }
}

/// The pace of one host, shared by all workers through the store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Throttle {
    /// The earliest start of the next request.
    pub due: i64,
    /// The host's `Crawl-delay`.
    pub delay: i64,
    gap: i64,
    last_latency: i64,
    widened_at: i64,
}

impl Throttle {
    /// How many requests may be open at once.
    pub fn slots(&self, concurrency: usize) -> usize {
        if self.delay > 0 { 1 } else { concurrency }
    }

    /// How many requests may start from `now` to `horizon`.
    pub fn available_starts(&self, now: i64, horizon: i64) -> usize {
        let Ok(span) = usize::try_from(horizon - self.due.max(now)) else { return 0 };
        span.checked_div(self.gap as usize).map_or(usize::MAX, |more| more + 1)
    }

    /// Schedules the next request, and gives its start.
    pub fn schedule(&mut self, now: i64) -> i64 {
        let start = self.due.max(now);
        self.due = start + self.gap;
        start
    }

    /// Learns from a request that ended at `now`.
    pub fn observe(&mut self, signal: Signal, now: i64, concurrency: usize) {
        match signal {
            Signal::None => return,
            Signal::Answered(latency) => {
                // One slow answer says something of its page; two in a row, of the host.
                let usual = latency.min(std::mem::replace(&mut self.last_latency, latency));
                // This gap keeps `concurrency` requests open. A rise applies at once, and a fall goes halfway.
                let target = ((usual - QUICK_MS) / concurrency as i64).clamp(0, MAX_LATENCY_GAP_MS);
                self.gap = target.max((self.gap + target) / 2);
            }
            Signal::FailedAgain => self.gap /= 2,
            Signal::Refused | Signal::Failed | Signal::NoResponse => self.widen(ERROR_GAPS_MS, now),
            Signal::Busy(pause) => {
                self.widen(BUSY_GAPS_MS, now);
                self.due = self.due.max(now + pause.unwrap_or(0).min(MAX_PAUSE_MS));
            }
        }
        // Counted from the end of a request, so that no wait on our side can bring two closer than asked.
        self.due = self.due.max(now + self.delay);
    }

    fn widen(&mut self, (first, widest): (i64, i64), now: i64) {
        // Requests that were open together fail together, and that is one sign, not many.
        if now >= self.widened_at + self.gap || self.gap < first {
            self.gap = self.gap.max((self.gap * 2).clamp(first, widest));
            self.widened_at = now;
        }
        self.due = self.due.max(now + self.gap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(signals: &[Signal]) -> Throttle {
        let mut throttle = Throttle::default();
        for (signal, second) in signals.iter().zip(1..) {
            throttle.observe(*signal, second * 10_000, 4);
        }
        throttle
    }

    #[test]
    fn a_quick_host_is_not_paced_and_one_slow_page_does_not_change_that() {
        let throttle = after(&[Signal::Answered(20), Signal::Answered(9_000), Signal::Answered(20)]);
        assert_eq!(throttle.available_starts(30_000, 30_000), usize::MAX);
    }

    #[test]
    fn a_rise_in_latency_applies_at_once_and_a_fall_goes_halfway() {
        let slow = [Signal::Answered(2_100); 2];
        assert_eq!(after(&slow).gap, 500);
        let mut throttle = after(&[slow[0], slow[1], Signal::Answered(10)]);
        assert_eq!(throttle.available_starts(30_000, 30_600), 3);
        assert_eq!([throttle.schedule(30_000), throttle.schedule(30_000)], [30_000, 30_250]);
    }

    #[test]
    fn errors_double_the_gap_once_a_burst_and_never_lower_it() {
        assert_eq!(after(&[Signal::Failed; 3]).gap, 200);
        let mut burst = Throttle::default();
        (0..32).for_each(|_| burst.observe(Signal::NoResponse, 1_000, 32));
        assert_eq!(burst.gap, 50);
        assert_eq!(after(&[Signal::Answered(12_100), Signal::Answered(12_100), Signal::Failed]).gap, 3_000);
    }

    #[test]
    fn retry_after_is_obeyed_up_to_its_cap() {
        assert_eq!(after(&[Signal::Busy(Some(7_000))]).due, 17_000);
        assert_eq!(after(&[Signal::Busy(Some(86_400_000))]).due, 10_000 + MAX_PAUSE_MS);
        assert_eq!(after(&[Signal::Busy(None)]).available_starts(10_000, 10_100), 0);
    }

    #[test]
    fn crawl_delay_means_one_request_at_a_time_with_that_pause_between() {
        let mut throttle = Throttle { delay: 3_000, ..Throttle::default() };
        throttle.observe(Signal::Answered(5), 1_000, 8);
        assert_eq!((throttle.slots(8), throttle.schedule(1_001)), (1, 4_000));
    }
}
