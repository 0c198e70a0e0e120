//! When to ask again, and how to work through a list of addresses without crowding any host.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::{Stream, StreamExt, stream};
use tokio::sync::Semaphore;
use webrain_scrape::http::{self, Client, HeaderMap, Request, Response, header};

use crate::throttle::{MAX_PAUSE_MS, Signal};
use crate::{address, robots};

/// How many results may wait for an earlier one, which bounds memory while a slow address holds up the order.
const WINDOW: usize = 512;
const FIRST_WAIT_MS: i64 = 250;

/// A request that may go better later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setback {
    pub signal: Signal,
    tries: i64,
}

impl Setback {
    pub fn of_status(status: u16, headers: &HeaderMap) -> Option<Self> {
        let (signal, tries) = match status {
            429 => (Signal::Busy(retry_after(headers)), 6),
            503 => (Signal::Busy(retry_after(headers)), 4),
            408 | 502 | 504 | 520..=524 => (Signal::Silent, 4),
            500 => (Signal::Erred, 4),
            _ => return None,
        };
        Some(Self { signal, tries })
    }

    pub fn of_error(error: &http::Error) -> Option<Self> {
        let tries = if matches!(error, http::Error::Timeout { .. }) { 2 } else { 4 };
        error.is_transient().then_some(Self { signal: Signal::Silent, tries })
    }

    /// How long to wait before the next try, after `attempts` earlier failures, unless this one was the last.
    pub fn wait_ms(self, attempts: i64) -> Option<i64> {
        let asked = if let Signal::Busy(Some(pause)) = self.signal { pause } else { 0 };
        (attempts + 1 < self.tries && asked <= MAX_PAUSE_MS).then(|| asked.max(FIRST_WAIT_MS << attempts))
    }
}

/// `Retry-After`, in milliseconds.
pub fn retry_after(headers: &HeaderMap) -> Option<i64> {
    let date = |name| httpdate::parse_http_date(headers.get(name)?.to_str().ok()?).ok();
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse::<f64>().ok().or_else(|| {
        // By the server's own clock, which may not be ours.
        let now = date(header::DATE).unwrap_or_else(SystemTime::now);
        Some(date(header::RETRY_AFTER)?.duration_since(now).ok()?.as_secs_f64())
    })?;
    Some((seconds.clamp(0.0, 1e9) * 1000.0) as i64)
}

/// An HTTP status as an error, with its usual name.
pub fn status_error(status: u16) -> String {
    let name = http::StatusCode::from_u16(status).ok().and_then(|code| code.canonical_reason()).unwrap_or_default();
    format!("HTTP {status} {name}").trim_end().to_owned()
}

/// How often one address outside a crawl has been put off by a busy host. It is tried twice more.
#[derive(Debug, Default)]
pub struct Patience(i64);

impl Patience {
    /// Takes the pause that this answer calls for, and says whether to ask again.
    pub async fn waits_out(&mut self, status: u16, headers: &HeaderMap) -> bool {
        let Some(pause) = self.pause_ms(status, headers) else { return false };
        tokio::time::sleep(Duration::from_millis(pause.unsigned_abs())).await;
        true
    }

    fn pause_ms(&mut self, status: u16, headers: &HeaderMap) -> Option<i64> {
        let busy = Setback::of_status(status, headers).filter(|it| matches!(it.signal, Signal::Busy(_)))?;
        // Counting from 1 makes the two pauses outlast a limit that is kept by the second.
        self.0 += 1;
        busy.wait_ms(self.0).filter(|_| self.0 <= 2)
    }
}

/// Sends a request, and again while the host says that it is busy.
pub async fn send(client: &Client, request: Request) -> Result<Response, http::Error> {
    let mut patience = Patience::default();
    loop {
        let response = client.send(request.clone()).await?;
        if !patience.waits_out(response.status, &response.headers).await {
            return Ok(response);
        }
    }
}

/// The first `limit` bytes of a body.
pub(crate) async fn start_of_body(response: &mut Response, limit: usize) -> Result<Vec<u8>, http::Error> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Some(chunk) = response.chunk().await?
    {
        body.extend_from_slice(&chunk);
    }
    body.truncate(limit);
    Ok(body)
}

/// The text of a robots.txt, as far as it is read.
pub(crate) async fn robots_text(response: &mut Response) -> Result<String, http::Error> {
    let mut body = start_of_body(response, robots::MAX_BYTES).await?;
    if body.len() == robots::MAX_BYTES {
        // Half of a rule would be another rule.
        body.truncate(body.iter().rposition(|byte| b"\r\n".contains(byte)).unwrap_or(0));
    }
    Ok(encoding_rs::UTF_8.decode(&body).0.into_owned())
}

/// Does `work` for each address, at most `per_host` at once on a host and `in_all` over all, and gives the results in
/// the order of the list.
pub fn spread<T, F: Future<Output = T>>(
    addresses: Vec<String>,
    per_host: usize,
    in_all: usize,
    work: impl Fn(usize, String) -> F,
) -> impl Stream<Item = T> {
    let (all, mut hosts) = (Arc::new(Semaphore::new(in_all)), HashMap::new());
    let jobs = addresses.into_iter().enumerate().map(move |(index, typed)| {
        let site = http::parse_address(&typed).map(|url| address::site(&url).to_owned()).unwrap_or_default();
        let host = Arc::clone(hosts.entry(site).or_insert_with(|| Arc::new(Semaphore::new(per_host))));
        let (all, job) = (Arc::clone(&all), work(index, typed));
        async move {
            // The host's first, so that a crowded host does not sit on the shared slots.
            let _slots = (host.acquire().await, all.acquire().await);
            job.await
        }
    });
    stream::iter(jobs).buffered(WINDOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waits(status: u16, headers: &[&str]) -> Vec<i64> {
        let setback = Setback::of_status(status, &http::parse_headers(headers).unwrap());
        (0..).map_while(|attempts| setback?.wait_ms(attempts)).collect()
    }

    #[test]
    fn retries_back_off_and_end() {
        assert_eq!(waits(500, &[]), [250, 500, 1000]);
        assert!(waits(404, &[]).is_empty());
    }

    #[test]
    fn outside_a_crawl_only_a_busy_host_is_asked_again_and_only_twice() {
        let pauses = |status, headers: &[&str]| {
            let (mut patience, headers) = (Patience::default(), http::parse_headers(headers).unwrap());
            std::iter::from_fn(|| patience.pause_ms(status, &headers)).collect::<Vec<_>>()
        };
        assert_eq!(pauses(429, &[]), [500, 1000]);
        assert_eq!(pauses(503, &["Retry-After: 60"]), [60_000; 2]);
        assert!(pauses(429, &["Retry-After: 61"]).is_empty() && pauses(500, &[]).is_empty());
    }

    #[test]
    fn retry_after_is_read_as_seconds_or_a_date_and_is_never_cut_short() {
        assert_eq!(waits(429, &["Retry-After: 2"]), [2000, 2000, 2000, 2000, 4000]);
        let dated = ["Date: Sun, 06 Nov 1994 08:49:37 GMT", "Retry-After: Sun, 06 Nov 1994 08:49:47 GMT"];
        assert_eq!(waits(503, &dated), [10_000; 3]);
        assert!(waits(429, &["Retry-After: 86400"]).is_empty());
        assert_eq!(waits(503, &["Retry-After: soon"]), [250, 500, 1000]);
    }
}
