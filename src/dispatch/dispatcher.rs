//! The life of a call, from its ticket to its answer.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::claims::claims;
use super::invoke::invoke;
use super::report::Detail;
use super::respond::respond;
use super::step::{self, Plan};
use super::steps::{self, Run};
use crate::arguments::{Arguments, Script};
use crate::call::Dispatch;
use crate::queue::Ticket;
use crate::registry::{Catalog, Invocation};
use crate::{Answer, Call, Error, Reply, Result, secrets};

/// After the deadline that tools keep by themselves, and before the 35 s that clients are promised.
const JOB_AFTER: Duration = Duration::from_secs(32);
/// How many of one client's jobs may be running before its further calls are refused.
const MAX_RUNNING_JOBS: usize = 64;
/// The tool that follows jobs. It bounds its own wait, and is never refused for their number.
const JOB_TOOL: &str = "job";

/// Runs the tools of a catalog. Every frontend comes through here.
pub struct Dispatcher {
    /// The tools.
    pub catalog: Catalog,
}

impl Dispatcher {
    /// Answers an MCP client's call. One that has not ended in time goes on as a job, and is answered with that.
    pub async fn answer_or_start_job(
        &'static self,
        call: Call,
        ticket: Ticket,
        tool: String,
        arguments: Arguments,
    ) -> Answer {
        let name = self.catalog.find(&tool).map_or("", |spec| spec.name);
        if name == JOB_TOOL {
            return self.answer_with(self.execute(call, ticket, tool, arguments).await);
        }
        if call.app().jobs.running(&call.caller().client) >= MAX_RUNNING_JOBS {
            let error = Error::new(format!("{MAX_RUNNING_JOBS} jobs are running, which is the limit"));
            return respond(self.catalog, &call, Err(error.next("wait for some with `job`, or cancel them")));
        }
        let job_after = call.settings().job_after_ms.map_or(JOB_AFTER, Duration::from_millis).min(JOB_AFTER);
        let mut work = tokio::spawn(self.execute(call.clone(), ticket, tool, arguments));
        if let Ok(ended) = tokio::time::timeout(job_after, &mut work).await {
            return self.answer_with(ended.unwrap_or_else(|crash| Executed::crashed(&call, crash)));
        }
        let job = call.become_job(name);
        let so_far = job.results.page(job.status(), 0, call.text_chars());
        let answer = respond(self.catalog, &call, so_far);
        tokio::spawn(async move {
            let ended = work.await.unwrap_or_else(|crash| Executed::crashed(&call, crash));
            call.results().end(|| ended.reply, call.cancellation().is_cancelled());
        });
        answer
    }

    /// Checks a script, for a caller that wants more of its steps than one reply.
    pub(crate) fn plan(&self, call: &Call, script: Script<'_>) -> Result<Plan> {
        step::plan(self.catalog, call, script)
    }

    /// Runs the steps up to the first that fails. No other call may be using their sessions.
    pub(crate) async fn run_plan(&self, call: &Call, plan: &Plan) -> Run {
        steps::run_plan(self.catalog, call, plan).await
    }

    /// Decodes a call, waits for its turn and runs it. The turn ends when `ticket` is dropped.
    async fn execute(&self, mut call: Call, ticket: Ticket, tool: String, arguments: Arguments) -> Executed {
        secrets::learn(call.settings());
        let reply = async {
            let invocation = self.prepare(&call, &tool, arguments)?;
            let claims = claims(self.catalog, &call, &invocation)?;
            call.unless_cancelled(ticket.wait_for_turn(claims)).await?;
            call.start_clock();
            Ok(invoke(&mut call, invocation, Detail::Changes).await?.reply)
        }
        .await;
        Executed { call, reply }
    }

    fn prepare(&self, call: &Call, tool: &str, arguments: Arguments) -> Result<Invocation> {
        self.catalog.find_enabled(tool, call.settings())?.prepare(arguments)
    }

    fn answer_with(&self, Executed { call, reply }: Executed) -> Answer {
        // A call whose rows do not fit its answer has become a job, through which the rest can be had.
        call.results().end(|| reply.clone(), call.cancellation().is_cancelled());
        respond(self.catalog, &call, reply)
    }
}

/// A call that has ended, with the shared arguments by which its reply is to be rendered.
struct Executed {
    call: Call,
    reply: Result<Reply>,
}

impl Executed {
    fn crashed(call: &Call, crash: tokio::task::JoinError) -> Self {
        Self { call: call.clone(), reply: Err(crash.into()) }
    }
}

impl Dispatch for Dispatcher {
    fn answer(&'static self, call: Call, tool: String, arguments: Arguments) -> BoxFuture<'static, Answer> {
        let ticket = call.app().queue.ticket(&call.caller().client);
        Box::pin(async move { self.answer_with(self.execute(call, ticket, tool, arguments).await) })
    }

    fn check(&self, call: &Call, tool: &str, arguments: Arguments) -> Result<()> {
        match self.prepare(call, tool, arguments)?.tool.steps() {
            Some(script) => step::plan(self.catalog, call, script).map(drop),
            None => Ok(()),
        }
    }

    fn run_tool<'a>(&'a self, mut call: Call, tool: &'a str, arguments: Arguments) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async move {
            let invocation = self.prepare(&call, tool, arguments)?;
            Ok(invoke(&mut call, invocation, Detail::Changes).await?.reply)
        })
    }

    fn run_steps<'a>(&'a self, call: &'a Call, script: Script<'a>) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(steps::run(self.catalog, call, script))
    }
}
