//! Running one test.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::report;
use crate::arguments::{Script, read_text_file};
use crate::dispatch::Dispatcher;
use crate::session::Setup;
use crate::{Call, Caller, Error, Result, secrets};

/// The comment by which a file allows uncaught exceptions.
const ALLOW_EXCEPTIONS: &str = "# allow exceptions";

/// How a test ended.
pub(super) struct TestResult {
    /// Its place among the tests.
    pub number: usize,
    /// Its path, as it was given.
    pub name: String,
    pub seconds: f64,
    pub failure: Option<Failure>,
}

pub(super) struct Failure {
    cause: Error,
    /// The page that shows it, or why that could not be written. A test that could not start has none.
    page: Option<Result<PathBuf>>,
}

impl TestResult {
    /// Why it failed, and where to see more.
    pub fn details(&self) -> Option<String> {
        let Failure { cause, page } = self.failure.as_ref()?;
        let mut details = match page {
            Some(Ok(path)) => format!("{cause}\nreport: {}", path.display()),
            Some(Err(error)) => format!("{cause}\nno report: {}", error.in_one_line()),
            None => cause.to_string(),
        };
        let path_start = details.rfind("\nreport: ").unwrap_or(details.len());
        let path = details.split_off(path_start);
        secrets::mask_reply(&mut details);
        Some(details + &path)
    }
}

/// Runs the steps of `file` with the values of `script`.
pub(super) async fn test(
    dispatcher: &Dispatcher,
    suite: &Call,
    number: usize,
    file: &Path,
    script: Script<'_>,
) -> TestResult {
    let started = Instant::now();
    let name = file.strip_prefix(".").unwrap_or(file).display().to_string();
    // As a client of its own, it shares no session with another test, and all that it opens is closed after it.
    let id = format!("test-{number}");
    let caller = Arc::new(Caller { client: id.clone(), ..Caller::clone(suite.caller()) });
    let call = Call::new(Arc::clone(suite.app()), suite.dispatcher(), caller).in_session(Some(id.clone()));
    let failure = run_steps(dispatcher, &call, &name, file, script)
        .await
        .unwrap_or_else(|cause| Some(Failure { cause, page: None }));
    let seconds = started.elapsed().as_secs_f64();
    call.app().sessions.close_opened_by(&id).await;
    TestResult { number, name, seconds, failure }
}

async fn run_steps(
    dispatcher: &Dispatcher,
    call: &Call,
    name: &str,
    file: &Path,
    script: Script<'_>,
) -> Result<Option<Failure>> {
    let text = [read_text_file(file)?];
    let plan = dispatcher.plan(call, Script { steps: &text, ..script })?;
    plan.steps.iter().flat_map(|step| &step.secrets).for_each(|secret| webrain_redact::global().add(secret));
    let setup = Setup { isolated: true, ..Setup::of(call.settings())? };
    let opening = call.app().sessions.open(&call.caller().client, setup, call.caller());
    let session = call.unless_cancelled(opening).await?;

    let run = dispatcher.run_plan(call, &plan).await;
    let allows_exceptions = text[0].lines().any(|line| line.trim().eq_ignore_ascii_case(ALLOW_EXCEPTIONS));
    let exceptions = if allows_exceptions { Vec::new() } else { session.context.exceptions() };
    let thrown = exceptions
        .first()
        .map(|first| format!("the page had an uncaught exception: {}", webrain_browser::quote(first)));
    let cause = match (&run.failure, thrown) {
        (None, None) => return Ok(None),
        (Some(failure), None) => failure.clone(),
        (Some(failure), Some(thrown)) => Error::new(format!("{failure}\n{thrown}")),
        (None, Some(thrown)) => Error::new(thrown).next(format!("fix it, or add the line: {ALLOW_EXCEPTIONS}")),
    };
    session.history().secrets().for_each(|secret| webrain_redact::global().add(secret));
    let page = report::save(call, name, &cause, &plan, &run).await;
    Ok(Some(Failure { cause, page: Some(page) }))
}
