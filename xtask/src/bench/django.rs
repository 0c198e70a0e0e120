//! Real pages that others wrote: Django's admin, and Python's reference.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use webrain_testkit::Home;

use super::apps::recording::{Recording, origin_in};
use crate::blocking::{Server, block_on};
use crate::{Result, shell};

/// Where Debian's `python3.11-doc` puts it.
const PYTHON_REFERENCE: &str = "/usr/share/doc/python3.11/html";

/// Runs `work` with a client that is signed in to a fresh admin site, and the address of its list of users.
fn with_admin<T>(work: impl FnOnce(&Server, &str) -> Result<T>) -> Result<T> {
    let programs = shell::venv("django", &["django==5.2.20"])?;
    let home = Home::with_binary(shell::webrain()?);
    // Debian's pages link to scripts in a folder beside theirs.
    let client = Server::start(&home, "--allow-path /usr/share");
    let mut command = Command::new(programs.join("python"));
    command.arg(shell::root().join("xtask/admin.py")).arg(home.path(""));
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut origin = String::new();
    BufReader::new(server.stdout.take().ok_or("Django has no stdout")?).read_line(&mut origin)?;
    let origin = origin.trim();
    let steps = [&format!("navigate {origin}/admin/"), "type Username user000", "type Password benchmark --submit"];
    let signed_in = client.call("run", json!({"steps": steps}));
    let outcome = signed_in.and_then(|_| work(&client, &format!("{origin}/admin/auth/user/")));
    server.kill()?;
    server.wait()?;
    outcome
}

/// Makes each call, checks that its reply shows what the next one needs, and prints the cost.
fn job(name: &str, client: &Server, calls: &[(&str, Value, &str)]) -> Result {
    let mut bytes = 0;
    for (tool, arguments, needed) in calls {
        let reply = client.call(tool, arguments.clone())?;
        if !reply.contains(needed) {
            return Err(format!("{tool} did not show {needed:?}:\n{reply}").into());
        }
        bytes += reply.len();
    }
    println!("{name}: {} calls, {:.1} KB", calls.len(), bytes as f64 / 1000.0);
    Ok(())
}

fn edit_user(client: &Server, list: &str) -> Result {
    let edit = ["type 'First name' Zoë", "select Groups 'Crew 17'", "click 'button \"Save and continue editing\"'"];
    let calls = [
        ("navigate", json!({"url": list}), "By staff status"),
        ("click", json!({"target": "link \"Yes\" #1"}), "link \"user014\""),
        ("click", json!({"target": "link \"user014\""}), "combobox \"Groups\""),
        ("run", json!({"steps": edit}), "was changed successfully"),
    ];
    job("Django's admin: filter the list, and edit a record with an autocomplete", client, &calls)?;
    job("(the check that it was saved)", client, &[("find", json!({"query": "Crew 17"}), "] Crew 17")])
}

/// Records the edit, and replays it on fresh sites.
pub fn replay() -> Result {
    let record =
        |client: &Server, list: &str| edit_user(client, list).and_then(|()| Recording::both_ways(client, "benchmark"));
    for recording in with_admin(record)? {
        with_admin(|client, list| {
            let home = &client.0.home;
            recording.replay(home, &origin_in(list)?)?;
            let saved = block_on(home.run("nav reload")).ok() + &block_on(home.run("find Zoë")).ok();
            let groups = block_on(home.run("find 'Crew 17'")).ok();
            if !saved.contains("= \"Zoë\"") || !groups.contains("] Crew 17") {
                return Err(format!("the replay did not save the user: {saved}{groups}").into());
            }
            println!("{}", recording.success());
            Ok(())
        })?;
    }
    Ok(())
}

pub fn browse() -> Result {
    with_admin(|client, list| {
        edit_user(client, list)?;
        // In the page, "maxsplit" is in italics.
        let calls = [
            ("navigate", json!({"url": format!("{PYTHON_REFERENCE}/library/stdtypes.html")}), "String Methods"),
            ("find", json!({"query": "if maxsplit is not specified"}), "there is no limit on the number of splits"),
        ];
        job("stdtypes.html: find one fact", client, &calls)
    })
}

pub fn table(_: &[String]) -> Result {
    with_admin(|client, list| {
        client.call("navigate", json!({"url": list}))?;
        for (name, url) in [("from the current tab", ""), ("over HTTP", list)] {
            let start = Instant::now();
            let reply =
                client.call("table", json!({"url": url, "pages": 10, "output": "users.csv", "overwrite": true}))?;
            let seconds = start.elapsed().as_secs_f64();
            let csv = client.0.home.read("users.csv");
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
    })
}
