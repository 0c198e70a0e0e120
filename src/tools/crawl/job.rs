//! `job`: work that outlasted its call.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::given;
use crate::jobs::{self, JobStatus};
use crate::reply::Status;
use crate::rows::Rows;
use crate::{Call, Effects, Error, Reply, Result, Shared, Tool};

const MAX_WAIT_MS: u64 = 30_000;

/// Follow a call that outlasted its time.
///
/// Over MCP any call that takes over 32 s answers with an `id` and what it has so far, and goes on. `results` gives
/// the rows of `spider`, `batch` and `validate_urls` from `offset` while they run, and any other tool's answer once it
/// has ended. `cancel` keeps what was done.
#[derive(Deserialize, JsonSchema)]
pub struct Job {
    action: Action,
    /// Otherwise the latest.
    id: Option<String>,
    /// The first row or character.
    offset: Option<usize>,
    /// Wait for its end, up to 30000.
    wait_ms: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Status,
    Results,
    Cancel,
    List,
}

#[derive(Serialize)]
struct JobList {
    jobs: Vec<JobStatus>,
}

impl Tool for Job {
    type Output = Reply;

    const NAME: &str = "job";
    const EFFECTS: Effects = Effects::CHANGES;
    const STARRED: bool = true;
    const SHARED: &[Shared] = &[Shared::Budget, Shared::OwnOutput];
    const POSITIONAL: &[&str] = &["id"];
    const RARE: &[&str] = &["overwrite"];

    async fn run(self, call: &Call) -> Result<Reply> {
        let (jobs, client) = (&call.app().jobs, &call.caller().client);
        if self.action == Action::List {
            return Reply::own_data(JobList { jobs: jobs.list(client).iter().map(jobs::Job::brief_status).collect() });
        }
        let job = jobs.find(given(&self.id).map(str::trim), client)?;
        match self.action {
            Action::Cancel => job.cancel().await,
            _ => job.wait(Duration::from_millis(self.wait_ms.unwrap_or(0).min(MAX_WAIT_MS))).await,
        }
        match self.action {
            Action::Results => results(&job, self.offset.unwrap_or(0), call),
            _ => Reply::own_data(job.status()),
        }
    }
}

fn results(job: &jobs::Job, offset: usize, call: &Call) -> Result<Reply> {
    // Taken before the rows, so that a job that says it is done has none still to come.
    let (status, ending) = (job.status(), job.results.ending());
    match (ending, job.results.columns.get(), call.output()?) {
        (Some(ending), None, Some(output)) => ending.reply.clone()?.save(&output),
        (Some(ending), None, None) => Ok(ending.reply.clone()?.starting_at(offset)),
        (_, Some(columns), Some(_)) => {
            let mut file = Rows::new(call, Job::NAME, columns, None)?;
            (offset..job.results.count()).try_for_each(|index| file.push(&job.results.row(index)?))?;
            file.finish(status, Status::Whole)
        }
        (None, None, Some(_)) => {
            Err(Error::new("the job has not ended, so there is nothing to write").next("give wait_ms"))
        }
        (.., None) => job.results.page(status, offset, call.text_chars()),
    }
}
