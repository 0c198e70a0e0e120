//! The state that outlives calls, and the life of a call from its name to its answer.

use std::panic::AssertUnwindSafe;
use std::sync::atomic::Ordering;

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::output::Format;
use crate::registry::{Arguments, Invocation};
use crate::{Answer, Call, Error, Reply, Result, Shared, tools};

/// What the calls of one process share.
#[derive(Default)]
pub struct App {
    /// Cancelled when the process is about to end, which cancels every call.
    pub stopping: CancellationToken,
    /// The calls that went on after their answer.
    pub jobs: crate::jobs::Jobs,
    /// The browser and its sessions.
    pub sessions: crate::session::Sessions,
    /// Open profiles, and sign-ins that wait for a person.
    pub accounts: tools::account::Accounts,
}

impl App {
    /// Ends all work, and closes what was opened.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        self.jobs.wind_down().await;
        self.sessions.close_all().await;
    }
}

/// Runs the tool `name` and renders its reply. Every way in comes through here.
pub async fn answer(mut call: Call, name: String, mut arguments: Arguments) -> Answer {
    crate::secrets::learn(call.settings());
    if let Some(answer) = tools::account::route(&call, &name, &mut arguments).await.transpose() {
        let answer = answer.unwrap_or_else(|error| Answer::from_error(&error, call.way()));
        let kept = || if answer.code == 0 { Ok(Reply::text(&answer.text)) } else { Err(Error::new(&answer.text)) };
        call.results().end(kept, call.cancellation().is_cancelled());
        return answer;
    }
    let invocation = tools::find_enabled(&name, call.settings()).and_then(|spec| spec.prepare(arguments));
    let reply = match invocation {
        Ok(invocation) => invoke(&mut call, invocation).await,
        Err(error) => Err(error),
    };
    call.results().end(|| reply.clone(), call.cancellation().is_cancelled());
    reply.and_then(|reply| reply.render(&call)).unwrap_or_else(|error| Answer::from_error(&error, call.way()))
}

/// Runs a decoded call, and writes its reply to `output` if that was asked for.
pub(crate) async fn invoke(call: &mut Call, invocation: Invocation) -> Result<Reply> {
    let Invocation { spec, mut shared, start } = invocation;
    shared.session_id = shared.session_id.filter(|id| !id.is_empty()).or(call.shared.session_id.take());
    shared.output = shared.output.filter(|path| !path.as_os_str().is_empty());
    call.shared = shared;
    let call = &*call;

    // Checked first, so that no work is done for a file that cannot be written.
    let output = if spec.shared.contains(&Shared::Output) { call.output()? } else { None };
    if let Some(output) = &output {
        Format::of(&output.path)?;
        output.check()?;
    }
    let is_cut_off = async {
        call.cancellation().cancelled().await;
        !(spec.winds_down || call.winds_down.load(Ordering::Relaxed))
    };
    let reply = tokio::select! {
        biased;
        true = is_cut_off => return Err(Error::cancelled()),
        outcome = AssertUnwindSafe(start(call)).catch_unwind() => outcome.map_err(|_| {
            Error::new(format!("{} hit a bug in webrain", spec.name)).next("report it, with the log on stderr")
        })??,
    };
    let was_cut_short = call.winds_down.load(Ordering::Relaxed) && call.cancellation().is_cancelled();
    let reply = if was_cut_short { reply.failed() } else { reply }.masked();
    match output {
        Some(output) => reply.save(&output),
        None => Ok(reply),
    }
}
