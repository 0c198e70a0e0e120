//! Packs one build of webrain for npm, PyPI, desktop clients and a release page. Each format's own tool does the packing.

mod bundle;
pub mod check;
mod crates;
mod npm;
mod platform;
pub mod release;
mod wheel;

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use self::platform::Platform;
use crate::Result;
use crate::shell::{self, output, root};

const LICENSE: &str = env!("CARGO_PKG_LICENSE");
/// What an archive holds beside the program.
const ARCHIVED: [&str; 6] = ["LICENSE", "README.md", "CHANGELOG.md", "docs", "examples", "skills"];

/// The program that is packed, and what the packages say of it.
struct Build {
    program: PathBuf,
    version: String,
    platform: &'static Platform,
    description: String,
    /// Its name in the MCP registry, which lists only packages that carry it.
    registry_name: String,
}

/// The files that were made.
struct Packages {
    launcher: PathBuf,
    npm_program: PathBuf,
    wheel: PathBuf,
    archive: PathBuf,
    bundle: PathBuf,
}

pub fn run(_: &[String]) -> Result {
    let Packages { launcher, npm_program, wheel, archive, bundle } = make_all()?;
    for file in [launcher, npm_program, wheel, archive, bundle] {
        println!("{:6.1} MB  {}", file.metadata()?.len() as f64 / 1e6, file.display());
    }
    Ok(())
}

/// Where the packages go.
fn folder() -> PathBuf {
    root().join("target/packages")
}

/// The entry for the MCP registry.
fn server_json() -> Value {
    serde_json::from_str(include_str!("../../../server.json")).expect("server.json is JSON")
}

fn make_all() -> Result<Packages> {
    let build = Build::of(shell::webrain()?)?;
    if folder().exists() {
        fs::remove_dir_all(folder())?;
    }
    fs::create_dir_all(folder())?;
    Ok(Packages {
        launcher: npm::pack_launcher(&build)?,
        npm_program: npm::pack_program(&build)?,
        wheel: wheel::pack(&build)?,
        archive: pack_archive(&build)?,
        bundle: bundle::pack(&build)?,
    })
}

impl Build {
    fn of(program: PathBuf) -> Result<Self> {
        let said = output(Command::new(&program).arg("--version"))?;
        let version = said.trim().strip_prefix("webrain ").ok_or(format!("{} is not webrain", program.display()))?;
        let listed = |key: &str| server_json()[key].as_str().unwrap_or_default().to_owned();
        Ok(Self {
            version: version.to_owned(),
            program,
            platform: Platform::this_one()?,
            description: listed("description"),
            registry_name: listed("name"),
        })
    }

    /// A temporary folder with the program in its subfolder `place`.
    fn stage(&self, place: &str) -> Result<TempDir> {
        let staged = TempDir::new()?;
        fs::create_dir_all(staged.path().join(place))?;
        fs::copy(&self.program, staged.path().join(place).join(program_name()))?;
        Ok(staged)
    }
}

fn program_name() -> String {
    format!("webrain{EXE_SUFFIX}")
}

fn write_json(file: PathBuf, value: &Value) -> Result {
    Ok(fs::write(file, format!("{value:#}\n"))?)
}

/// Copies a file or a folder of the project into the folder `to`.
fn copy_from_project(name: &str, to: &Path) -> Result {
    fn copy(from: &Path, to: &Path) -> Result {
        if from.is_file() {
            fs::copy(from, to)?;
            return Ok(());
        }
        fs::create_dir(to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
        Ok(())
    }
    copy(&root().join(name), &to.join(name))
}

fn pack_archive(build: &Build) -> Result<PathBuf> {
    let top = build.platform.release_name(&build.version);
    let staged = build.stage(&top)?;
    for name in ARCHIVED {
        copy_from_project(name, &staged.path().join(&top))?;
    }
    let archive = folder().join(build.platform.archive_name(&build.version));
    // With `-a`, the archive's name chooses its format. Windows has a tar that writes zip files.
    shell::run(Command::new("tar").arg("-caf").arg(&archive).arg(top).current_dir(staged.path()))?;
    Ok(archive)
}

#[test]
fn server_json_has_the_projects_version() {
    let server = server_json();
    for entry in server["packages"].as_array().unwrap().iter().chain([&server]) {
        assert_eq!(entry["version"], env!("CARGO_PKG_VERSION"));
    }
}
