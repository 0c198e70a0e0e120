//! Runs other programs, and installs under target/ the packages that only a chore needs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

/// The top folder of the project.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the project")
}

/// Cargo, in the top folder.
pub fn cargo() -> Command {
    let mut command = Command::new("cargo");
    command.current_dir(root());
    command
}

/// Runs a program that must succeed.
pub fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} ended with {status}").into()) }
}

/// The stdout of a program that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let ended =
        command.stderr(Stdio::inherit()).output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !ended.status.success() {
        return Err(format!("{command:?} ended with {}", ended.status).into());
    }
    Ok(String::from_utf8(ended.stdout)?)
}

/// The program to measure: the one that `WEBRAIN` names, or else a fresh release build.
pub fn webrain() -> Result<PathBuf> {
    if let Some(program) = std::env::var_os("WEBRAIN") {
        return Ok(std::path::absolute(program)?);
    }
    run(cargo().args(["build", "--release", "--quiet"]))?;
    Ok(root().join(format!("target/release/webrain{}", std::env::consts::EXE_SUFFIX)))
}

/// A Python environment with the pinned `packages`. Gives the folder of its programs.
pub fn venv(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    let folder = install(&format!("venv-{name}"), packages, |folder| {
        run(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        run(Command::new(folder.join(programs).join("pip")).args(["install", "--quiet"]).args(packages))
    })?;
    Ok(folder.join(programs))
}

/// The pinned npm `packages`. Gives their `node_modules`.
pub fn npm(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install(&format!("npm-{name}"), packages, |folder| {
        run(Command::new("npm")
            .args(["install", "--silent", "--ignore-scripts", "--prefix"])
            .arg(folder)
            .args(packages))
    })?;
    Ok(folder.join("node_modules"))
}

/// The pinned conda-forge `packages`, installed by micromamba. Gives the folder of their programs.
pub fn conda(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install(&format!("conda-{name}"), packages, |folder| {
        let mut create = Command::new("micromamba");
        create.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(folder.join("env"));
        run(create.args(packages))
    })?;
    Ok(folder.join("env/bin"))
}

fn install(name: &str, packages: &[&str], fill: impl FnOnce(&Path) -> Result) -> Result<PathBuf> {
    let folder = root().join("target").join(name);
    let (stamp, wanted) = (folder.join("installed.txt"), packages.join("\n"));
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        std::fs::create_dir_all(&folder)?;
        fill(&folder)?;
        std::fs::write(stamp, wanted)?;
    }
    Ok(folder)
}
