//! Jobs: any call over MCP that outlasts its time goes on in the background, and `job` follows it.
//!
//! A tool needs to know nothing of this. One that makes many rows hands them to [`Rows`] as they come, and its job
//! can then show them before it ends.

mod results;
mod rows;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::results::Results;
pub use self::rows::{Rows, in_one_line};
use crate::call::Progress;
use crate::registry::Arguments;
use crate::{Answer, Call, Error, Reply, Result, app, tools};

/// After the deadline that tools keep by themselves, and before the 35 s that clients are promised.
const JOB_AFTER: Duration = Duration::from_secs(32);
/// How many jobs that have ended are remembered.
const KEPT: usize = 64;
/// How many of one client's jobs may be running before its further calls are refused.
const MOST_RUNNING: usize = 64;
/// How long cancelled jobs get to close their files.
const WIND_DOWN: Duration = Duration::from_secs(5);

/// The jobs of one server.
#[derive(Default)]
pub struct Jobs(Mutex<VecDeque<Job>>);

/// A call that can be asked about after its answer.
#[derive(Clone)]
pub struct Job {
    id: String,
    tool: &'static str,
    client: String,
    started: Instant,
    cancel: CancellationToken,
    progress: watch::Receiver<Progress>,
    /// What it has made.
    pub results: Arc<Results>,
}

/// Runs a call, and answers with its job if it has not ended in time.
pub async fn answer(call: Call, name: String, arguments: Arguments) -> Answer {
    let (started, tool) = (Instant::now(), tools::find(&name).map_or("", |spec| spec.name));
    if tool != "job" && call.app().jobs.running(&call) >= MOST_RUNNING {
        let full = Error::new(format!("{MOST_RUNNING} jobs are running, which is the limit"));
        return Answer::from_error(&full.next("wait for some with job, or cancel them"), call.way());
    }
    let patience = call.settings().job_after_ms.map_or(JOB_AFTER, Duration::from_millis).min(JOB_AFTER);
    let mut work = tokio::spawn(app::answer(call.clone(), name, arguments));
    let crashed = |error| Answer::from_error(&Error::from(error), crate::Way::Mcp);
    // `job` bounds its own wait, and a job of it would only hide the first.
    let patience = if tool == "job" { Duration::MAX } else { patience };
    if let Ok(answer) = tokio::time::timeout(patience, &mut work).await {
        return answer.unwrap_or_else(crashed);
    }
    let job = call.app().jobs.adopt(&call, tool, started);
    let results = Arc::clone(&job.results);
    // The reply is kept where it is made, so that it can be paged. This is for a call that did not get that far.
    let cancel = job.cancel.clone();
    tokio::spawn(async move {
        let answer = work.await.unwrap_or_else(crashed);
        results.end(|| Ok(Reply::from(answer)), cancel.is_cancelled());
    });
    let reply = job.results.page(job.status(), 0, call.text_chars());
    reply.and_then(|reply| reply.render(&call)).unwrap_or_else(|error| Answer::from_error(&error, call.way()))
}

impl Jobs {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a job of a call, unless it is one already.
    fn adopt(&self, call: &Call, tool: &'static str, started: Instant) -> Job {
        let (mut jobs, results) = (self.lock(), Arc::clone(call.results()));
        if let Some(job) = jobs.iter().find(|job| Arc::ptr_eq(&job.results, &results)) {
            return job.clone();
        }
        let mut surplus = jobs.iter().filter(|job| job.results.has_ended()).count().saturating_sub(KEPT - 1);
        jobs.retain(|job| {
            let dropped = surplus > 0 && job.results.has_ended();
            surplus -= usize::from(dropped);
            !dropped
        });
        // Random, so that an id from before a restart never leads to another job.
        let id = results.id.get_or_init(|| format!("j{:08x}", rand::random::<u32>())).clone();
        let (client, cancel, progress) =
            (call.caller().client.clone(), call.cancellation().clone(), call.watch_progress());
        let job = Job { id, tool, client, started, cancel, progress, results };
        jobs.push_back(job.clone());
        job
    }

    fn running(&self, call: &Call) -> usize {
        self.lock().iter().filter(|job| job.client == call.caller().client && !job.results.has_ended()).count()
    }

    /// The caller's jobs, oldest first.
    pub fn list(&self, call: &Call) -> Vec<Job> {
        self.lock().iter().filter(|job| job.client == call.caller().client).cloned().collect()
    }

    /// The job `id`, or without one the caller's latest.
    pub fn find(&self, id: Option<&str>, call: &Call) -> Result<Job> {
        let found = match id {
            Some(id) => self.lock().iter().find(|job| job.id == id).cloned(),
            None => self.list(call).pop(),
        };
        found.ok_or_else(|| {
            let cause = id.map_or_else(|| "there are no jobs".to_owned(), |id| format!("there is no job \"{id:.40}\""));
            Error::new(format!("{cause}: an MCP server keeps the last {KEPT} that have ended, until it stops"))
                .next("job list shows those that there are; a crawl with a crawldir resumes when it is run again")
        })
    }

    /// Waits for the jobs, which have been cancelled, to put their files in order.
    pub async fn wind_down(&self) {
        let jobs: Vec<_> = self.lock().iter().cloned().collect();
        futures_util::future::join_all(jobs.iter().map(|job| job.wait(WIND_DOWN))).await;
    }
}

impl Job {
    /// Waits for the job to end, for at most `limit`.
    pub async fn wait(&self, limit: Duration) {
        let _ = tokio::time::timeout(limit, self.results.ended()).await;
    }

    /// Stops the job, and gives it a moment to say what it had done.
    pub async fn cancel(&self) {
        self.cancel.cancel();
        self.wait(WIND_DOWN).await;
    }

    /// Its id, tool and state.
    pub fn heading(&self) -> Value {
        let ending = self.results.ending();
        let state = match &ending {
            None => "running",
            Some(ending) if ending.cancelled => "cancelled",
            Some(ending) if ending.reply.as_ref().is_ok_and(|reply| reply.failure().is_none()) => "done",
            Some(_) => "failed",
        };
        let lasted = ending.map_or_else(Instant::now, |ending| ending.at) - self.started;
        json!({"id": self.id, "tool": self.tool, "state": state, "seconds": lasted.as_secs()})
    }

    /// Its heading, with its progress while it runs and its summary or error afterwards.
    pub fn status(&self) -> Value {
        let mut status = self.heading();
        if status["state"] == "running" {
            let Progress { done, total, message } = self.progress.borrow().clone();
            if done > 0 || !message.is_empty() {
                status["progress"] = json!({"done": done, "total": total, "message": message});
            }
            status["next"] = "it goes on: call job with this id for status (wait_ms waits), results or cancel".into();
        } else if let Some(summary) = self.results.summary.get() {
            status["summary"] = summary.clone();
        } else if let Some(Err(error)) = self.results.ending().as_ref().map(|ending| &ending.reply) {
            status["error"] = in_one_line(error).into();
        }
        status
    }
}
