//! Whole jobs on applications that others wrote, each checked through the application's own data.

mod dashboards;
mod gitea;
mod job;
pub mod recording;
mod wagtail;

use std::path::Path;

use self::job::Job;
use super::django;
use crate::{Result, shell};

type App = (&'static str, fn(&mut Job) -> Result);

const APPS: &[App] = &[
    ("gitea", gitea::run),
    ("wagtail", wagtail::run),
    ("streamlit", dashboards::streamlit),
    ("gradio", dashboards::gradio),
];
/// It makes its own calls, and is not compared between builds.
const DJANGO: &str = "django";

/// `words` name the applications, or else all are used. `--beside WEBRAIN` after them compares the reply text, and
/// `--replay` runs each job's recording on fresh instances.
pub fn run(words: &[String]) -> Result {
    let replays = words.last().is_some_and(|flag| flag == "--replay");
    let (names, other) = match &words[..words.len() - usize::from(replays)] {
        [names @ .., flag, other] if flag == "--beside" => (names, Some(std::path::absolute(other)?)),
        names => (names, None),
    };
    if let Some(unknown) = names.iter().find(|word| *word != DJANGO && APPS.iter().all(|(name, _)| name != word)) {
        return Err(format!("there is no application {unknown}").into());
    }
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|word| word == name);
    let mut failed = Vec::new();
    let mut note = |name: &'static str, outcome: Result| {
        if let Err(error) = outcome {
            println!("{name} failed: {error}");
            failed.push(name);
        }
    };
    if is_wanted(DJANGO) {
        note(DJANGO, if replays { django::replay() } else { django::browse() });
    }
    for (name, run) in APPS.iter().filter(|(name, _)| is_wanted(name)) {
        note(name, if replays { replay_job(*run) } else { run_job(*run, other.as_deref()) });
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("these jobs failed: {}", failed.join(", ")).into()) }
}

fn replay_job(run: fn(&mut Job) -> Result) -> Result {
    let webrain = shell::webrain()?;
    let mut job = Job::start(&webrain, false);
    run(&mut job)?;
    let recordings = job.into_recordings()?;
    recordings.into_iter().try_for_each(|recording| run(&mut Job::replaying(&webrain, recording)))
}

fn run_job(run: fn(&mut Job) -> Result, other: Option<&Path>) -> Result {
    let mut job = Job::start(&shell::webrain()?, false);
    run(&mut job)?;
    if let Some(other) = other {
        let mut other_job = Job::start(other, true);
        if run(&mut other_job).is_err() {
            println!("  the other build did not finish the job");
        }
        job.compare(&other_job);
    }
    Ok(())
}
