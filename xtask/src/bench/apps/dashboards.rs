//! Streamlit and Gradio: set the widgets, and export a data frame of 200 rows.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::job::{Job, python_programs};
use crate::app_server::AppServer;
use crate::{Result, shell};

const SET_WIDGETS: [&str; 8] = [
    "type Crew 7",
    "select Colours 'Red, Blue'",
    "type 'Sailing day' 2027-03-04",
    "select Load 65",
    "select Fuel Sail",
    "check Insured",
    "type Skipper 'Zoë Yamada'",
    "select Port Lagos",
];

pub fn streamlit(job: &mut Job) -> Result {
    let (programs, folder) = (python_programs()?, tempfile::tempdir()?);
    let server = AppServer::start(folder.path(), |port| {
        let mut command = Command::new(programs.join("streamlit"));
        command.arg("run").arg(shell::root().join("xtask/apps/streamlit_app.py"));
        command.args(["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]);
        command.arg(format!("--server.port={port}"));
        command
    })?;
    set_and_export(job, "Streamlit", &server, folder.path(), &[])
}

pub fn gradio(job: &mut Job) -> Result {
    let (programs, folder) = (python_programs()?, tempfile::tempdir()?);
    let server = AppServer::start(folder.path(), |port| {
        let mut command = Command::new(programs.join("python"));
        command.arg(shell::root().join("xtask/apps/gradio_app.py")).arg(port.to_string());
        command.env("GRADIO_ANALYTICS_ENABLED", "False");
        command
    })?;
    set_and_export(job, "Gradio", &server, folder.path(), &["click 'button \"Save\"'"])
}

/// `submit` are the steps that send the widgets' values to the server, if it does not get them at once.
fn set_and_export(job: &mut Job, name: &str, server: &AppServer, folder: &Path, submit: &[&str]) -> Result {
    job.steps(&[&format!("navigate {}", server.url("/")), "wait Insured --timeout-ms 25000"])?;
    job.steps(&SET_WIDGETS)?;
    job.steps(submit)?;
    job.steps(&["wait 'Zoë Yamada sails to Lagos'", "table --output parts.csv"])?;

    let state: Value = serde_json::from_slice(&std::fs::read(folder.join("state.json"))?)?;
    let wanted_state = json!({
        "name": "Zoë Yamada", "crew": 7, "port": "Lagos", "colours": ["Red", "Blue"], "day": "2027-03-04", "load": 65,
        "fuel": "Sail", "insured": true,
    });
    let wanted_rows: String = (1..=200).map(|n| format!("Shackle {n},{}\n", 100 + n)).collect();
    let found = (state, std::fs::read_to_string(job.home.path("parts.csv"))?);
    job.finish(
        &format!("{name}: set eight widgets, export 200 rows"),
        found,
        (wanted_state, format!("Part,Stock\n{wanted_rows}")),
    )
}
