//! Reading and extraction: labelled pages beside trafilatura, and a real Django admin list.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::json;

use crate::mcp::Client;
use crate::{Result, shell};

pub fn corpus(words: &[String]) -> Result {
    let [corpus] = words else { return Err("name the folder of labelled pages".into()) };
    let programs = shell::venv("reading", &["trafilatura==2.4.0", "lxml_html_clean==0.4.9"])?;
    let webrain = shell::webrain()?;
    shell::run(shell::cargo().args(["build", "--release", "--quiet", "--workspace", "--example", "time_reading"]))?;
    let timer = shell::root().join("target/release/examples/time_reading");
    let script = shell::root().join("xtask/reading/measure.py");
    shell::run(Command::new(programs.join("python")).arg(script).arg(corpus).arg(webrain).arg(timer))
}

pub fn django(_: &[String]) -> Result {
    let (programs, webrain, home) =
        (shell::venv("django", &["django==5.2.20"])?, shell::webrain()?, tempfile::tempdir()?);
    let mut command = Command::new(programs.join("python"));
    command.arg(shell::root().join("xtask/reading/admin.py")).arg(home.path());
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut origin = String::new();
    BufReader::new(server.stdout.take().ok_or("Django has no stdout")?).read_line(&mut origin)?;
    let outcome = export_users(&webrain, home.path(), origin.trim());
    server.kill()?;
    server.wait()?;
    outcome
}

#[expect(clippy::print_stdout, reason = "the result")]
fn export_users(webrain: &Path, home: &Path, origin: &str) -> Result {
    let mut client =
        Client::start(Command::new(webrain).arg("mcp").env("WEBRAIN_HOME", home.join("state")).current_dir(home))?;
    let list = format!("{origin}/admin/auth/user/");
    client.call(
        "run",
        json!({"steps": [format!("navigate {list}"), "type Username user000", "type Password benchmark --submit"]}),
    )?;
    for (name, url) in [("from the current tab", ""), ("over HTTP", &list)] {
        let start = Instant::now();
        let reply = client.call("table", json!({"url": url, "pages": 10, "output": "users.csv", "overwrite": true}))?;
        let seconds = start.elapsed().as_secs_f64();
        let csv = std::fs::read_to_string(home.join("users.csv"))?;
        let expected = (0..350).map(|n| format!("user{n:03},-,-,-,{}", if n % 7 == 0 { "True" } else { "False" }));
        let right = csv.lines().skip(1).zip(expected).filter(|(line, expected)| line == expected).count();
        println!(
            "{name}: {right} of 350 rows right in {seconds:.2} s, under {:?}",
            csv.lines().next().unwrap_or_default()
        );
        if right != 350 || csv.lines().count() != 351 {
            return Err(format!("the export is wrong: {reply}").into());
        }
    }
    Ok(())
}
