//! `webrain test`: step files as tests, each in a fresh session, side by side.

mod files;
mod junit;
mod markup;
mod report;
mod run;

use std::path::{Path, PathBuf};
use std::time::Instant;

use futures_util::StreamExt;

use self::run::TestResult;
use crate::arguments::Script;
use crate::dispatch::Dispatcher;
use crate::output::Output;
use crate::session::Setup;
use crate::{Call, Error, Result};

/// What to run, and how.
pub struct Suite<'a> {
    /// Step files, and folders of them.
    pub paths: &'a [PathBuf],
    /// The values of variables, as for `run`.
    pub var: &'a [String],
    /// The rows of values, as for `run`.
    pub each: Option<&'a Path>,
    /// How many tests run at once.
    pub workers: usize,
    /// Where to write JUnit XML.
    pub junit: Option<&'a Path>,
}

/// Runs the tests, gives `print` a line as each ends, and says whether all passed.
pub async fn run(dispatcher: &Dispatcher, call: &Call, suite: &Suite<'_>, print: impl Fn(&str)) -> Result<bool> {
    let started = Instant::now();
    let files = files::find(suite.paths)?;
    let junit =
        suite.junit.map(|path| call.files().write(path)).transpose()?.map(|path| Output { path, overwrite: true });
    if let Some(junit) = &junit {
        junit.check()?;
        if files::is_steps(&junit.path) {
            return Err(
                Error::usage(format!("the report would replace {}", junit.path.display())).next("name an .xml file")
            );
        }
    }
    // This session opens no page. It keeps the browser running between the tests.
    call.app().sessions.open("tests", Setup { isolated: true, ..Setup::of(call.settings())? }, call.caller()).await?;

    let script = Script { steps: &[], var: suite.var, each: suite.each };
    let tests = files.iter().enumerate().map(|(number, file)| run::test(dispatcher, call, number, file, script));
    let ended =
        futures_util::stream::iter(tests).buffer_unordered(suite.workers).inspect(|result| print(&line(result)));
    let mut results: Vec<_> = ended.collect().await;
    results.sort_by_key(|result| result.number);

    let seconds = started.elapsed().as_secs_f64();
    let failed = results.iter().filter(|result| result.failure.is_some()).count();
    print(&format!("{} passed, {failed} failed in {seconds:.1} s", results.len() - failed));
    if let Some(junit) = junit {
        junit.write(junit::write(&results, seconds).as_bytes())?;
    }
    Ok(failed == 0)
}

fn line(result: &TestResult) -> String {
    let TestResult { name, seconds, .. } = result;
    match result.details() {
        None => format!("ok   {name} ({seconds:.1} s)"),
        Some(details) => format!("FAIL {name} ({seconds:.1} s)\n     {}", details.replace('\n', "\n     ")),
    }
}
