//! Runs other programs, and installs under target/ the packages that only a chore needs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const VENV_PROGRAMS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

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

/// The program to measure or pack: the one that `WEBRAIN` names, or else a fresh release build.
pub fn webrain() -> Result<PathBuf> {
    if let Some(program) = std::env::var_os("WEBRAIN") {
        return Ok(std::path::absolute(program)?);
    }
    run(cargo().args(["build", "--release", "--locked", "--quiet"]))?;
    Ok(root().join(format!("target/release/webrain{}", std::env::consts::EXE_SUFFIX)))
}

/// A program that Node runs, such as `npm`. On Windows it is a batch file.
pub fn node_tool(name: impl AsRef<Path>) -> Command {
    Command::new(name.as_ref().with_extension(if cfg!(windows) { "cmd" } else { "" }))
}

/// A Python environment with the pinned `packages`. Gives the folder of its programs.
pub fn venv(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install(&format!("venv-{name}"), packages, |folder| make_venv(folder, packages).map(drop))?;
    Ok(folder.join(VENV_PROGRAMS))
}

/// The same, made anew in `folder`.
pub fn make_venv(folder: &Path, packages: &[&str]) -> Result<PathBuf> {
    run(Command::new(PYTHON).args(["-m", "venv"]).arg(folder))?;
    let programs = folder.join(VENV_PROGRAMS);
    run(Command::new(programs.join("pip")).args(["install", "--quiet", "--disable-pip-version-check"]).args(packages))?;
    Ok(programs)
}

/// The pinned npm `packages`. Gives their `node_modules`.
pub fn npm(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let folder = install(&format!("npm-{name}"), packages, |folder| {
        run(node_tool("npm").args(["install", "--silent", "--ignore-scripts", "--prefix"]).arg(folder).args(packages))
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
