//! The retry policy: which failures are worth another attempt, how many, and after what delay.
//!
//! A crawl schedules its retries through its queue with [`RetryCause::delay`]. All other work waits in place, with a
//! [`Backoff`].

use std::time::{Duration, SystemTime};

use reqwest::header::{self, HeaderMap};

use crate::Error;

/// The longest `Retry-After` that is waited for. A server that asks for more gets no retry.
pub const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const FIRST_DELAY: Duration = Duration::from_millis(250);
/// The most retries of work that waits in place, since its caller waits too.
const MAX_RETRIES_IN_PLACE: u32 = 2;
/// A longer `Retry-After` is read as this many seconds, which fit a [`Duration`].
const MAX_STATED_SECONDS: f64 = 1e9;

/// A failure that may not happen again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryCause {
    /// Status 429, with its `Retry-After`.
    RateLimited(Option<Duration>),
    /// Status 503, with its `Retry-After`.
    Unavailable(Option<Duration>),
    /// Status 500.
    ServerError,
    /// The connection failed or broke off, either ours or that of a gateway on the way.
    Connection,
    /// The request ran out of time.
    Timeout,
}

impl RetryCause {
    /// The cause that a response gives, if it is worth a retry.
    pub fn of_status(status: u16, headers: &HeaderMap) -> Option<Self> {
        match status {
            429 => Some(Self::RateLimited(retry_after(headers))),
            503 => Some(Self::Unavailable(retry_after(headers))),
            500 => Some(Self::ServerError),
            408 | 502 | 504 | 520..=524 => Some(Self::Connection),
            _ => None,
        }
    }

    /// The same, but only if the server itself asks us to come back later.
    pub fn of_busy_status(status: u16, headers: &HeaderMap) -> Option<Self> {
        Self::of_status(status, headers).filter(|cause| matches!(cause, Self::RateLimited(_) | Self::Unavailable(_)))
    }

    /// The cause that an error gives, if it is worth a retry.
    pub fn of_error(error: &Error) -> Option<Self> {
        match error {
            Error::Connect { .. } | Error::Broken { .. } => Some(Self::Connection),
            Error::Timeout { .. } => Some(Self::Timeout),
            _ => None,
        }
    }

    /// How long to wait before the next attempt, after so many earlier `retries`. `None` means to give up.
    pub fn delay(self, retries: u32) -> Option<Duration> {
        let (max_retries, asked) = match self {
            Self::RateLimited(asked) => (5, asked),
            Self::Unavailable(asked) => (3, asked),
            Self::ServerError | Self::Connection => (3, None),
            Self::Timeout => (1, None),
        };
        if retries >= max_retries || asked > Some(MAX_RETRY_AFTER) {
            return None;
        }
        Some(asked.unwrap_or_default().max(FIRST_DELAY * (1 << retries)))
    }
}

/// The retries so far of one request that waits in place.
#[derive(Debug, Default)]
pub struct Backoff {
    retries: u32,
}

impl Backoff {
    /// Waits as long as `cause` calls for, and returns whether to try again.
    pub async fn wait(&mut self, cause: Option<RetryCause>) -> bool {
        let Some(delay) = cause.and_then(|cause| self.next_delay(cause)) else { return false };
        tokio::time::sleep(delay).await;
        true
    }

    fn next_delay(&mut self, cause: RetryCause) -> Option<Duration> {
        if self.retries == MAX_RETRIES_IN_PLACE {
            return None;
        }
        let delay = cause.delay(self.retries)?;
        self.retries += 1;
        // One step longer than in a crawl, so that the two delays together outlast a limit on requests per second.
        Some(delay.max(FIRST_DELAY * (1 << self.retries)))
    }
}

/// The `Retry-After` header, which holds seconds or a date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse::<f64>() {
        return Duration::try_from_secs_f64(seconds.clamp(0.0, MAX_STATED_SECONDS)).ok();
    }
    // A date is compared with the server's own clock, which may differ from ours.
    let server_time = headers.get(header::DATE).and_then(|date| httpdate::parse_http_date(date.to_str().ok()?).ok());
    httpdate::parse_http_date(value).ok()?.duration_since(server_time.unwrap_or_else(SystemTime::now)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(status: u16, headers: &[&str]) -> Option<RetryCause> {
        RetryCause::of_status(status, &crate::parse_headers(headers).unwrap())
    }

    fn delays_ms(status: u16, headers: &[&str]) -> Vec<u128> {
        (0..).map_while(|retries| Some(cause(status, headers)?.delay(retries)?.as_millis())).collect()
    }

    #[test]
    fn retries_back_off_and_end() {
        assert_eq!(delays_ms(500, &[]), [250, 500, 1000]);
        assert!(delays_ms(404, &[]).is_empty());
    }

    #[test]
    fn work_that_waits_in_place_retries_twice() {
        let delays_ms = |status, headers: &[&str]| {
            let mut backoff = Backoff::default();
            std::iter::from_fn(|| Some(backoff.next_delay(cause(status, headers)?)?.as_millis())).collect::<Vec<_>>()
        };
        assert_eq!(delays_ms(429, &[]), [500, 1000]);
        assert_eq!(delays_ms(503, &["Retry-After: 60"]), [60_000; 2]);
        assert!(delays_ms(429, &["Retry-After: 61"]).is_empty());
        assert_eq!(RetryCause::of_busy_status(500, &HeaderMap::new()), None);
    }

    #[test]
    fn retry_after_is_read_as_seconds_or_a_date_and_is_never_cut_short() {
        assert_eq!(delays_ms(429, &["Retry-After: 2"]), [2000, 2000, 2000, 2000, 4000]);
        let dated = ["Date: Sun, 06 Nov 1994 08:49:37 GMT", "Retry-After: Sun, 06 Nov 1994 08:49:47 GMT"];
        assert_eq!(delays_ms(503, &dated), [10_000; 3]);
        assert!(delays_ms(429, &["Retry-After: 86400"]).is_empty());
        for unreadable in ["Retry-After: soon", "Retry-After: NaN"] {
            assert_eq!(delays_ms(503, &[unreadable]), [250, 500, 1000]);
        }
    }
}
