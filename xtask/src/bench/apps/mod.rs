//! Whole jobs on applications that others wrote, each checked through the application's own data.

mod dashboards;
mod gitea;
mod job;
mod wagtail;

use super::django;
use crate::Result;

type App = (&'static str, fn() -> Result);

const APPS: &[App] = &[
    ("django", django::browse),
    ("gitea", gitea::run),
    ("wagtail", wagtail::run),
    ("streamlit", dashboards::streamlit),
    ("gradio", dashboards::gradio),
];

/// `words` name the applications; otherwise all are used.
pub fn run(words: &[String]) -> Result {
    if let Some(unknown) = words.iter().find(|word| APPS.iter().all(|(name, _)| name != word)) {
        return Err(format!("there is no application {unknown}").into());
    }
    let mut failed = Vec::new();
    for (name, run) in APPS.iter().filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name)) {
        if let Err(error) = run() {
            println!("{name} failed: {error}");
            failed.push(*name);
        }
    }
    if failed.is_empty() { Ok(()) } else { Err(format!("these jobs failed: {}", failed.join(", ")).into()) }
}
