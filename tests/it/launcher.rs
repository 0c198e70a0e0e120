//! The npm package's launcher, laid out as npm installs it.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use webrain_testkit::packages::project;

use crate::support::processes::{descendants, ended, eventually, signal};
use crate::support::{Home, Output, assert_has};

/// The launcher, with `program` in this platform's package.
fn launcher(home: &Home, program: &Path) -> Command {
    let os = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let cpu = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let package = home.write(&format!("node_modules/@webrain/{os}-{cpu}/package.json"), "{}");
    let _ = symlink(program, package.with_file_name("webrain"));
    let source = std::fs::read(project("packaging/launcher.mjs")).unwrap();
    let mut node = home.program("node");
    node.arg(home.write("node_modules/webrain/launcher.mjs", source));
    node
}

#[tokio::test]
async fn it_passes_on_arguments_streams_signals_and_the_ending() {
    let home = Home::new();
    let script =
        "#!/bin/sh\ntrap 'exit 3' INT\nread -r line\necho \"$1 $line\"\necho warning >&2\nwhile :; do sleep 0.05; done";
    let program = home.write("program", script);
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    for (name, code, fatal) in [("INT", Some(3), None), ("TERM", None, Some(15))] {
        let mut running = launcher(&home, &program).arg("a  'b'").spawn().unwrap();
        running.stdin.take().unwrap().write_all(b"typed\n").await.unwrap();
        let said = BufReader::new(running.stdout.take().unwrap()).lines().next_line().await.unwrap();
        let warned = BufReader::new(running.stderr.take().unwrap()).lines().next_line().await.unwrap();
        assert_eq!((said.unwrap(), warned.unwrap()), ("a  'b' typed".into(), "warning".into()));
        signal(running.id().unwrap(), name);
        let status = running.wait().await.unwrap();
        assert_eq!((status.code(), status.signal()), (code, fatal));
    }
}

#[tokio::test]
async fn nothing_outlives_a_launcher_that_is_killed() {
    let home = Home::new();
    // Over HTTP, the server does not end with its stdin.
    let mut running = launcher(&home, home.binary()).args(["mcp", "--http", "0"]).spawn().unwrap();
    BufReader::new(running.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let pid = running.id().unwrap();
    eventually("the watcher runs", async || descendants(pid).len() == 2).await;
    let started = descendants(pid);
    signal(pid, "KILL");
    ended(&started).await;
}

#[tokio::test]
async fn a_missing_platform_package_is_named() {
    let home = Home::new();
    let ran = launcher(&home, Path::new("/nonexistent")).output().await.unwrap();
    assert_has(&Output::from(ran).fails(1), "the package @webrain/");
}
