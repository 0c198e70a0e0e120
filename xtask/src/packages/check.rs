//! Installs webrain in each way that the manual gives, outside the checkout, and has an MCP client open a first page.

use std::env::{join_paths, split_paths, var_os};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::json;
use tempfile::TempDir;
use url::Url;
use webrain_testkit::{Home, Site};

use super::{crates, make_all, program_name};
use crate::Result;
use crate::blocking::{Server, block_on};
use crate::shell::{self, cargo, node_tool, root};

/// `prebuilt` makes the packages and tries them. `git` and `crates` each compile webrain again. The default is all three.
///
/// `--no-install` only checks that the packaged crates agree with their lock file.
pub fn run(words: &[String]) -> Result {
    let all = ["prebuilt", "git", "crates"].map(String::from);
    for way in if words.is_empty() { &all } else { words } {
        let outside = TempDir::new()?;
        let outside = outside.path();
        match way.as_str() {
            "prebuilt" => try_packages(outside)?,
            "git" => {
                let url = Url::from_file_path(root()).map_err(|()| "the checkout has no file: address")?;
                let program = cargo_install(&["--git".as_ref(), url.as_str().as_ref(), "webrain".as_ref()], outside)?;
                try_program("a git address", &program)?;
            }
            "crates" => {
                let source = crates::unpack_and_check(outside)?;
                try_program("the crates", &cargo_install(&["--path".as_ref(), source.as_ref()], outside)?)?;
            }
            "--no-install" => drop(crates::unpack_and_check(outside)?),
            _ => return Err(format!("there is no way {way:?}; name prebuilt, git or crates").into()),
        }
    }
    Ok(())
}

fn cargo_install(source: &[&OsStr], outside: &Path) -> Result<PathBuf> {
    let mut install = cargo();
    install.args(["install", "--locked"]).args(source).arg("--root").arg(outside);
    // The dependencies that are built there already are not built again.
    shell::run(install.arg("--target-dir").arg(root().join("target")))?;
    Ok(outside.join("bin").join(program_name()))
}

fn try_packages(outside: &Path) -> Result {
    let packages = make_all()?;

    let mut npx = node_tool("npx");
    npx.args(["--yes", "--offline", "--cache"]).arg(outside.join("npm"));
    npx.arg("--package").arg(packages.launcher).arg("--package").arg(packages.npm_program).arg("webrain");
    first_page("npx", &npx, "npx webrain")?;

    let mut uvx = Command::new(shell::venv("uv", &["uv==0.13.8"])?.join("uvx"));
    uvx.args(["--quiet", "--offline", "--cache-dir"]).arg(outside.join("uv"));
    first_page("uvx", uvx.arg("--from").arg(&packages.wheel).arg("webrain"), "uvx webrain")?;

    let scripts = shell::make_venv(&outside.join("venv"), &[&packages.wheel.to_string_lossy()])?;
    try_program("pip", &scripts.join(program_name()))?;

    let unpacked = outside.join("archive");
    fs::create_dir(&unpacked)?;
    shell::run(
        Command::new("tar").arg("-xf").arg(packages.archive).arg("--strip-components=1").current_dir(&unpacked),
    )?;
    try_program("the archive", &unpacked.join(program_name()))
}

fn try_program(way: &str, program: &Path) -> Result {
    first_page(way, &Command::new(program), &program_name())
}

/// `webrain` is the command that starts it, and `typed` is how its messages must tell the user to do that.
fn first_page(way: &str, webrain: &Command, typed: &str) -> Result {
    let without_rust = split_paths(&var_os("PATH").unwrap_or_default())
        .filter(|folder| !folder.join("cargo").with_extension(std::env::consts::EXE_EXTENSION).exists())
        .collect::<Vec<_>>();
    let home = Home::with_binary(webrain.get_program()).env("PATH", join_paths(without_rust)?);
    let site = block_on(Site::page("<p id=sum></p><script>sum.textContent = 'The answer is ' + 6 * 7</script>"));

    let started = Instant::now();
    let mut command = home.program(webrain.get_program());
    command.args(webrain.get_args()).arg("mcp");
    let server = Server(block_on(home.mcp_from(command)));
    let page = server.call("navigate", json!({"url": site.url("/")}))?;
    if !page.contains("The answer is 42") {
        return Err(format!("installed from {way}, it shows: {page}").into());
    }
    println!("{way}: a first page after {:.1} s", started.elapsed().as_secs_f64());

    // Few machines have this engine.
    if let Err(advice) = server.call("open_session", json!({"session_id": "other", "engine": "obscura"}))
        && !advice.to_string().contains(&format!("{typed} install"))
    {
        return Err(format!("installed from {way}, it says: {advice}").into());
    }
    Ok(())
}
