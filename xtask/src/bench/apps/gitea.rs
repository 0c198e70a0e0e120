//! Gitea: make a repository, and an issue with two labels.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::job::Job;
use crate::app_server::{AppServer, PASSWORD};
use crate::{Result, shell};

const SETTINGS: &str = "[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n\
    [server]\nHTTP_ADDR = 127.0.0.1\nOFFLINE_MODE = true\nDISABLE_SSH = true\n\
    [cron.update_checker]\nENABLED = false\n[log]\nLEVEL = Warn\n";

fn gitea(programs: &Path, folder: &Path) -> Command {
    let mut command = Command::new(programs.join("gitea"));
    command.arg("--work-path").arg(folder).arg("--config").arg(folder.join("app.ini"));
    // It runs in a folder of its own, on loopback, so root (as in a container) does no harm.
    command.env("HOME", folder).env("GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT", "true");
    command
}

pub fn run(job: &mut Job) -> Result {
    let (programs, folder) = (shell::conda("gitea", &["gitea=1.25.5"])?, tempfile::tempdir()?);
    let folder = folder.path();
    std::fs::write(folder.join("app.ini"), SETTINGS)?;
    shell::output(gitea(&programs, folder).arg("migrate"))?;
    let user = ["--username=ann", "--email=ann@harbour.test", "--must-change-password=false", "--password", PASSWORD];
    shell::output(gitea(&programs, folder).args(["admin", "user", "create"]).args(user))?;
    let server = AppServer::start(folder, |port| {
        let mut command = gitea(&programs, folder);
        command.args(["web", "--port", &port.to_string()]);
        command
    })?;

    job.steps(&[
        &format!("navigate {}", server.url("/user/login")),
        "type 'Username or Email Address' ann",
        &format!("type 'textbox \"Password\"' '{PASSWORD}' --submit"),
        &format!("navigate {}", server.url("/repo/create")),
        "type 'Repository Name' harbour",
        "select 'Issue Labels' Default",
        "check 'Initialize Repository'",
        "click 'button \"Create Repository\"'",
        "click 'link \"Issues\" #2'",
        "click 'New Issue'",
        "type Title 'The quay light is out'",
        "type 'Leave a comment' 'Since Friday, at **berth 4**.'",
        "select Labels 'bug, help wanted'",
        "click 'button \"Create Issue\"'",
    ])?;

    let api = server.url("/api/v1/repos/ann/harbour/issues/1");
    let issue: Value = serde_json::from_str(&shell::output(Command::new("curl").args(["--silent", "--fail", &api]))?)?;
    let labels: Vec<_> = issue["labels"].as_array().into_iter().flatten().map(|label| &label["name"]).collect();
    let found = json!([issue["title"], issue["body"], labels]);
    let wanted = json!(["The quay light is out", "Since Friday, at **berth 4**.", ["bug", "help wanted"]]);
    job.finish("Gitea: a repository, and an issue with two labels", found, wanted)
}
