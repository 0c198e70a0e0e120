//! Whether a host is up. Pure: it is given the time, in milliseconds, and what the host did.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::throttle::Signal;

/// How long a host gets to come back.
const MAX_OUTAGE_MS: i64 = 120_000;
/// Fewer failures in a row may all be one slow page's.
const MIN_FAILURES: i64 = 3;

/// What is known of one host's failures, shared by all workers through the store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Health {
    /// The page that it last answered well. Asking for that tells a broken page from a host that is down.
    pub witness: Option<Url>,
    /// In a row.
    failures: i64,
    failing_since: i64,
    /// The address of those failures, if they all have the same.
    only_failing: Option<i64>,
    /// It has failed for several addresses in a row before, so its last answer says little of its next.
    was_down: bool,
}

impl Health {
    /// Learns from a request for the address `key` that was leased at `since` and ended at `now`.
    pub fn observe(&mut self, signal: Signal, key: i64, since: i64, now: i64) {
        match signal {
            Signal::None | Signal::Refused => {}
            // An answer that was already on its way when the failures began does not end them.
            Signal::Answered(_) if since < self.failing_since => {}
            Signal::Answered(_) => self.recover(),
            Signal::Failed | Signal::FailedAgain | Signal::Busy(_) | Signal::NoResponse => {
                if self.failures == 0 {
                    (self.failing_since, self.only_failing) = (now, Some(key));
                } else if self.only_failing != Some(key) {
                    self.only_failing = None;
                }
                self.failures += 1;
                self.was_down |= self.only_failing.is_none() && self.failures >= MIN_FAILURES;
            }
        }
    }

    /// Forgets the failures.
    pub fn recover(&mut self) {
        *self = Self { witness: self.witness.take(), was_down: self.was_down, ..Self::default() };
    }

    /// Whether the host has answered others since the address `key` began its so many `attempts`, and failed none since.
    pub fn answers_others(&self, key: i64, attempts: i64) -> bool {
        !self.was_down && (self.failures == 0 || (self.only_failing == Some(key) && self.failures < attempts))
    }

    /// Why the host should be left alone for this run, once it has done nothing but fail for long enough.
    pub fn exhausted(&self, now: i64) -> Option<String> {
        let lasted = now - self.failing_since;
        (self.failures >= MIN_FAILURES && lasted >= MAX_OUTAGE_MS)
            .then(|| format!("{} requests in a row failed or were turned away in {} s", self.failures, lasted / 1000))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_gets_two_minutes_and_only_a_later_request_can_show_that_it_is_back() {
        let mut health = Health::default();
        (0..50).for_each(|key| health.observe(Signal::NoResponse, key, 900, 1_000));
        health.observe(Signal::Answered(5), 99, 900, 1_001);
        assert_eq!((health.exhausted(120_999), health.answers_others(1, 3)), (None, false));
        assert!(health.exhausted(121_000).is_some());
        health.observe(Signal::Answered(5), 99, 121_000, 121_005);
        assert_eq!((health.exhausted(900_000), health.answers_others(1, 3)), (None, false));
    }

    #[test]
    fn a_page_is_to_blame_only_if_another_was_answered_between_its_failures() {
        let mut health = Health::default();
        (1..=2).for_each(|second| health.observe(Signal::Failed, 7, second * 1_000, second * 1_000));
        assert!(!health.answers_others(7, 2));
        health.observe(Signal::Answered(5), 8, 2_500, 2_505);
        health.observe(Signal::FailedAgain, 7, 3_000, 3_000);
        assert!(health.answers_others(7, 3));
    }
}
