//! The jobs of one server, and the state of each.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::results::Results;
use crate::{Error, Result};

/// How many jobs that have ended are remembered.
const MAX_ENDED: usize = 64;
/// How long cancelled jobs get to close their files.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

/// How far a call has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    /// Units of work done.
    pub done: u64,
    /// Units in all, if known.
    pub total: Option<u64>,
    /// What is being done.
    pub message: String,
}

impl Progress {
    /// Whether there is no work to count, and the message says what the user has to do.
    pub fn waits_for_user(&self) -> bool {
        self.total == Some(0) && !self.message.is_empty()
    }
}

/// A call that can be asked about after its answer.
#[derive(Clone)]
pub struct Job {
    pub(crate) tool: &'static str,
    pub(crate) client: String,
    pub(crate) started: Instant,
    pub(crate) cancel: CancellationToken,
    pub(crate) progress: watch::Receiver<Progress>,
    /// What it has made.
    pub results: Arc<Results>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum JobState {
    Running,
    Cancelled,
    Done,
    Failed,
}

/// What `job` says of a job.
#[derive(Serialize)]
pub struct JobStatus {
    id: String,
    tool: &'static str,
    state: JobState,
    seconds: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    progress: Option<Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

/// The jobs of one server, oldest first.
#[derive(Default)]
pub struct Jobs(Mutex<VecDeque<Job>>);

impl Jobs {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a job and gives it an id, unless it has one already.
    pub(crate) fn add(&self, job: Job) {
        let mut jobs = self.lock();
        // Random, so that an id from before a restart never leads to another job.
        if job.results.id.set(format!("j{:08x}", rand::random::<u32>())).is_err() {
            return;
        }
        let mut surplus = jobs.iter().filter(|job| job.results.has_ended()).count().saturating_sub(MAX_ENDED - 1);
        while surplus > 0
            && let Some(oldest) = jobs.iter().position(|job| job.results.has_ended())
        {
            jobs.remove(oldest);
            surplus -= 1;
        }
        jobs.push_back(job);
    }

    /// How many of the client's jobs are running.
    pub fn running(&self, client: &str) -> usize {
        self.lock().iter().filter(|job| job.client == client && !job.results.has_ended()).count()
    }

    /// The client's jobs, oldest first.
    pub fn list(&self, client: &str) -> Vec<Job> {
        self.lock().iter().filter(|job| job.client == client).cloned().collect()
    }

    /// The job `id`, or without one the client's latest.
    pub fn find(&self, id: Option<&str>, client: &str) -> Result<Job> {
        let (found, cause) = match id {
            Some(id) => {
                (self.lock().iter().find(|job| job.id() == id).cloned(), format!("there is no job \"{id:.40}\""))
            }
            None => (self.list(client).pop(), "there are no jobs".to_owned()),
        };
        found.ok_or_else(|| {
            Error::new(format!("{cause}: an MCP server keeps the last {MAX_ENDED} that have ended, until it stops"))
                .next("`job` list shows those that there are; a crawl with a crawldir resumes when it is run again")
        })
    }

    /// Waits for the jobs, which have been cancelled, to put their files in order.
    pub async fn wait_for_cancelled(&self) {
        let jobs: Vec<_> = self.lock().iter().cloned().collect();
        futures_util::future::join_all(jobs.iter().map(|job| job.wait(TIME_TO_STOP))).await;
    }
}

impl Job {
    fn id(&self) -> &str {
        self.results.id.get().map_or("", String::as_str)
    }

    /// Waits for the job to end, for at most `limit`.
    pub async fn wait(&self, limit: Duration) {
        let _ = tokio::time::timeout(limit, self.results.ended()).await;
    }

    /// Stops the job, and gives it a moment to say what it had done.
    pub async fn cancel(&self) {
        self.cancel.cancel();
        self.wait(TIME_TO_STOP).await;
    }

    /// Its id, tool and state.
    pub fn brief_status(&self) -> JobStatus {
        let ending = self.results.ending();
        let state = match &ending {
            None => JobState::Running,
            Some(ending) if ending.cancelled => JobState::Cancelled,
            Some(ending) if ending.reply.as_ref().is_ok_and(|reply| reply.failure().is_none()) => JobState::Done,
            Some(_) => JobState::Failed,
        };
        let lasted = ending.map_or_else(Instant::now, |ending| ending.at) - self.started;
        JobStatus {
            id: self.id().to_owned(),
            tool: self.tool,
            state,
            seconds: lasted.as_secs(),
            progress: None,
            next: None,
            summary: None,
            error: None,
        }
    }

    /// Its brief status, with its progress while it runs and its summary or error afterwards.
    pub fn status(&self) -> JobStatus {
        let mut status = self.brief_status();
        if matches!(status.state, JobState::Running) {
            let progress = self.progress.borrow().clone();
            if progress != Progress::default() {
                status.progress = Some(progress);
            }
            status.next = Some("it goes on: call `job` with this id for status (wait_ms waits), results or cancel");
        } else if let Some(summary) = self.results.summary.get() {
            status.summary = Some(summary.clone());
        } else if let Some(Err(error)) = self.results.ending().as_ref().map(|ending| &ending.reply) {
            status.error = Some(error.in_one_line());
        }
        status
    }
}
