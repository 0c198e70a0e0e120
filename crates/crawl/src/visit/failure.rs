//! What becomes of a task that fails: another try, a wait for its host, or the end.

use std::time::Duration;

use url::Url;
use webrain_net::HeaderMap;
use webrain_net::retry::{MAX_RETRY_AFTER, RetryCause};

use super::{Visitor, page};
use crate::frontier::{Kind, Outcome, Task};
use crate::report::Skip;
use crate::throttle::Signal;

impl Visitor {
    /// For a last try, makes sure that the host is up, by a page that it has answered well. Gives the cause if not.
    pub(super) async fn outage(&self, task: &Task) -> Option<RetryCause> {
        if !task.is_last_try || task.host_answers_others {
            return None;
        }
        let witness = task.witness.clone().or_else(|| task.url.join("/robots.txt").ok())?;
        let cause = match self.loader(&witness).client.hop(&self.request_for(witness.clone(), task)).await {
            Ok(response) => cause_of(response.status, &response.headers),
            Err(error) => RetryCause::of_error(&error),
        };
        if cause.is_none() {
            keep_delay(task).await;
        }
        cause
    }

    /// Whether a kept first page that answers `status` shows the whole site to be missing, as in a broken deployment.
    pub(super) fn missing_site(task: &Task, url: &Url, status: u16) -> Option<Outcome> {
        (task.is_kept && task.depth == 0 && task.witness.is_some() && matches!(status, 404 | 410))
            .then(|| Outcome::Closed(format!("its first page {url} answers {status}, so no page was taken to be gone")))
    }
}

/// Waits out the host's `Crawl-delay` between two requests of one task.
pub(super) async fn keep_delay(task: &Task) {
    if task.delay_ms > 0 {
        tokio::time::sleep(Duration::from_millis(task.delay_ms as u64)).await;
    }
}

/// The cause that a status gives for another try. A crawl has the time to try any error of the server again.
pub(super) fn cause_of(status: u16, headers: &HeaderMap) -> Option<RetryCause> {
    RetryCause::of_status(status, headers).or((status >= 500).then_some(RetryCause::ServerError))
}

/// What a failure that may pass shows of the host.
pub(super) fn signal_of(task: &Task, cause: RetryCause) -> Signal {
    match cause {
        RetryCause::ServerError if task.attempts > 0 && task.kind != Kind::Robots => Signal::FailedAgain,
        cause => cause.into(),
    }
}

/// How a task goes on after a failure, unless the failure is final.
pub(super) fn retry(task: &Task, cause: Option<RetryCause>) -> Option<Outcome> {
    let (cause, attempts) = (cause?, task.attempts as u32);
    if matches!(cause, RetryCause::RateLimited(asked) if asked > Some(MAX_RETRY_AFTER)) {
        return None;
    }
    let delay = cause.delay(attempts);
    let is_out_of_tries = if task.kind == Kind::Robots { delay.is_none() } else { task.is_last_try };
    if !is_out_of_tries {
        let wait_ms = delay.unwrap_or_default().as_millis() as i64;
        return Some(Outcome::Retry { wait_ms, is_last: cause.delay(attempts + 1).is_none() });
    }
    let says_later = matches!(cause, RetryCause::RateLimited(_) | RetryCause::Unavailable(_));
    let is_outage = match task.kind {
        // A host that has never answered is more likely a wrong address than one that is coming back.
        Kind::Robots => says_later || task.witness.is_some(),
        // A robots.txt is often served while the application behind it is down, so only a page shows that it is up.
        Kind::Page => task.witness.is_none() && (says_later || cause == RetryCause::Connection),
        Kind::Sitemap | Kind::GuessedSitemap => false,
    };
    is_outage.then_some(Outcome::Outage)
}

pub(super) fn give_up(task: &Task, error: &webrain_net::Error) -> Outcome {
    use webrain_net::Error::{Certificate, Connect, Refused};
    match (task.kind, error) {
        (Kind::Page, Refused(_)) if task.depth > 0 => Outcome::Skipped(Skip::Refused),
        (Kind::Robots, Connect { .. } | Certificate { .. } | Refused(_)) => Outcome::Closed(error.to_string()),
        (Kind::Page, _) => page::unread(task, error.to_string(), RetryCause::of_error(error).is_some()),
        _ if RetryCause::of_error(error).is_some() => failure_for_now(task, error.to_string()),
        _ => failure(task, error.to_string()),
    }
}

/// The same as [`failure`], but a sitemap is left for the next run to try again.
pub(super) fn failure_for_now(task: &Task, cause: String) -> Outcome {
    match failure(task, cause) {
        Outcome::Listed(warning) => Outcome::Unlisted(warning),
        outcome => outcome,
    }
}

/// How each kind of task fails for good.
pub(super) fn failure(task: &Task, cause: String) -> Outcome {
    match task.kind {
        Kind::Page => page::unread(task, cause, false),
        Kind::Sitemap => Outcome::Listed(Some(format!("the sitemap {} was not read: {cause}", task.url))),
        Kind::GuessedSitemap => Outcome::Listed(None),
        Kind::Robots => Outcome::Closed(format!("its robots.txt cannot be read, which forbids crawling: {cause}")),
    }
}
